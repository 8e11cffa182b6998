//! Takes one frame's rows through each path's resize and encoder.

use std::time::Instant;

use optotype_base::error::Result;
use optotype_base::geom::{Size, Transform};

use crate::cores;
use crate::encoder::Encoder;
use crate::path::ImagePath;
use crate::relay::Relay;
use crate::resample::Resize;
use crate::resizers::Resizers;
use crate::rows::{Rows, reduced};
use crate::shrunk::{Shrunk, StageTimes};
use crate::strips::Strip;
use crate::window::Window;

/// A smaller frame is nearly done by the time that a thread has started.
const LEAST_AREA_TO_OVERLAP: u64 = 400_000;

#[derive(Clone, Copy, Debug, Default)]
pub(crate) enum Overlap {
    #[default]
    IfACoreIsFree,
    Never,
    #[cfg(test)]
    Always,
}

impl Overlap {
    pub fn suits(self, size: Size) -> bool {
        match self {
            Self::IfACoreIsFree => size.area() >= LEAST_AREA_TO_OVERLAP && cores::one_is_free(),
            Self::Never => false,
            #[cfg(test)]
            Self::Always => true,
        }
    }
}

/// One frame's work.
#[derive(Clone, Copy)]
pub(crate) struct Job<'a> {
    pub paths: &'a [ImagePath],
    /// When its decoding began.
    pub started: Instant,
    pub is_overlapped: bool,
}

#[derive(Default)]
pub(crate) struct Stages {
    pub window: Window,
    resizers: Resizers,
    /// One for each path.
    encoders: Vec<Encoder>,
}

impl Stages {
    /// `unpack` fills the bands that `rows` reads. `None` if that gave up.
    pub fn run<R: Rows>(
        &mut self,
        job: Job<'_>,
        rows: &R,
        mut unpack: impl FnMut(&mut R::Band) -> Option<()> + Send,
    ) -> Result<Option<Vec<Shrunk>>> {
        job.paths.iter().try_for_each(ImagePath::validate)?;
        let resizes = self.start_encoders(job.paths, rows);
        let instructions = self.window.instructions;
        let starts_with_blue = rows.starts_with_blue();
        let mut encode = |strip: &mut Strip| {
            let resize = strip.resize;
            // The filter treats all channels alike, so only the fewer pixels need be put in order.
            if starts_with_blue {
                let (pixels, _) = strip.pixels().as_chunks_mut::<3>();
                pixels.iter_mut().for_each(|pixel| pixel.swap(0, 2));
            }
            for encoder in self.encoders.iter_mut().filter(|it| it.resize == resize) {
                encoder.add_strip(instructions, strip.pixels());
            }
        };
        let outcome = Relay::new(&mut unpack, &mut encode).run(job.is_overlapped, |relay| {
            let decoded = reduced(rows.size(), rows.draft_scale());
            let depth = self.resizers.choose(&resizes);
            self.window.start(decoded, rows.channels(), depth);
            self.resizers.restart(&self.window);
            let next_band = |used| relay.next_band(used);
            rows.read(next_band, &mut self.window, |window| {
                self.resizers.advance(window, |strip| relay.send(strip));
            })
        });
        outcome.map(|()| self.finish(job, &resizes)).transpose()
    }

    /// Gives the distinct resizes that they take their strips from.
    fn start_encoders(&mut self, paths: &[ImagePath], rows: &impl Rows) -> Vec<Resize> {
        let mut earlier = std::mem::take(&mut self.encoders).into_iter();
        let mut resizes = Vec::new();
        for path in paths {
            let resize = Resize::of(path, rows.size(), rows.draft_scale());
            let known = resizes.iter().position(|&other| other == resize);
            let place = known.unwrap_or_else(|| {
                resizes.push(resize);
                resizes.len() - 1
            });
            let encoder = Encoder::new(*path, place, resize.to, earlier.next());
            self.encoders.push(encoder);
        }
        resizes
    }

    fn finish(&mut self, job: Job<'_>, resizes: &[Resize]) -> Result<Vec<Shrunk>> {
        // The stages take turns, so decoding gets the time that is left over.
        let encoding = self.encoders.iter().map(|encoder| encoder.spent).sum();
        let others = self.resizers.spent().saturating_add(encoding);
        let decode = job.started.elapsed().saturating_sub(others);
        let finished = self.encoders.iter_mut().map(|encoder| {
            let Resize { from, to, .. } = resizes[encoder.resize];
            Ok(Shrunk {
                image: encoder.finish()?,
                transparency: None,
                transform: Transform::resizing(from.sides(), to.sides()),
                times: StageTimes {
                    decode,
                    resize: self.resizers.spent_by(encoder.resize),
                    encode: encoder.spent,
                },
            })
        });
        finished.collect()
    }
}
