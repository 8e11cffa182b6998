//! The hot path: screenshot bytes in, model-ready bytes and their transform out.

use std::time::{Duration, Instant};

use image::{ImageFormat, RgbImage};
use optotype_base::error::Result;
use optotype_base::finding::Finding;
use optotype_base::geom::{Captured, Delivered, Size, Transform};

use crate::decoding::{check_size, decode_turned, size_of_image};
use crate::encoding::Encoded;
use crate::inflate::Inflater;
use crate::jpeg::JpegWriter;
use crate::path::ImagePath;
use crate::png_rows::PngRows;
use crate::resample::{Resampler, Resize};
use crate::settings::{Chroma, Format};
use crate::transparency;
use crate::window::Window;

/// Pushes screenshots through paths, keeping its buffers and filter weights from one to the next.
///
/// ```
/// use optotype::{Chart, ImagePath, Point, Shrinker, Spec};
///
/// let screenshot = Chart::new(&Spec::load("digits")?, "1920x1080@1".parse()?, 1, 11.0)?.png();
/// let mut path = ImagePath::default();
/// path.max_edge = Some(960);
///
/// let mut shrinker = Shrinker::new();
/// let sent = shrinker.shrink(&path, &screenshot)?;
/// let click = sent.transform().inverse().apply(Point::new(100.0, 50.0));
/// assert_eq!((click.x, click.y), (200.0, 100.0));
/// # Ok::<(), optotype::Error>(())
/// ```
#[derive(Default)]
pub struct Shrinker {
    inflater: Inflater,
    jpeg: JpegWriter,
    pub(crate) window: Window,
    resamplers: Vec<TimedResampler>,
}

struct TimedResampler {
    resampler: Resampler,
    /// The time that it has spent on the current image.
    spent: Duration,
}

/// A screenshot after the path.
#[derive(Clone, Debug)]
pub struct Shrunk {
    #[doc(hidden)]
    pub image: Encoded,
    /// Names the transparent pixels that turned black, if any did.
    #[doc(hidden)]
    pub transparency: Option<Finding>,
    transform: Transform<Captured, Delivered>,
    times: StageTimes,
}

/// How long each stage took. In a sweep, decoding is shared by all paths, and a resize by those
/// that need the same one.
#[derive(Clone, Copy, Debug, Default)]
#[non_exhaustive]
pub struct StageTimes {
    /// From the file to rows of pixels, with the search for flat areas.
    pub decode: Duration,
    /// Both passes of the filter.
    pub resize: Duration,
    /// From the resized pixels to the file.
    pub encode: Duration,
}

impl Shrunk {
    /// The encoded file.
    pub fn bytes(&self) -> &[u8] {
        &self.image.bytes
    }

    /// Its size in pixels.
    pub fn size(&self) -> Size {
        self.image.size
    }

    /// The map from the screenshot's pixels, once upright, to its pixels.
    pub fn transform(&self) -> Transform<Captured, Delivered> {
        self.transform
    }

    /// Where the time went.
    pub fn times(&self) -> StageTimes {
        self.times
    }
}

impl ImagePath {
    /// Pushes a PNG, JPEG or WebP file through the path. For many files, a [`Shrinker`] is faster.
    pub fn shrink(&self, file: &[u8]) -> Result<Shrunk> {
        Shrinker::new().shrink(self, file)
    }

    /// Pushes pixels through the path.
    #[doc(hidden)]
    pub fn deliver(&self, pixels: &RgbImage) -> Result<Shrunk> {
        let mut sent = Shrinker::new().sweep_pixels(&[*self], pixels, Instant::now())?;
        Ok(sent.remove(0))
    }
}

impl Shrinker {
    /// One with no buffers yet.
    pub fn new() -> Self {
        Self::default()
    }

    /// Pushes a PNG, JPEG or WebP file through a path.
    pub fn shrink(&mut self, path: &ImagePath, file: &[u8]) -> Result<Shrunk> {
        Ok(self.sweep(&[*path], file)?.remove(0))
    }

    /// Pushes a file through several paths, decoding it once.
    pub fn sweep(&mut self, paths: &[ImagePath], file: &[u8]) -> Result<Vec<Shrunk>> {
        let started = Instant::now();
        if let Some(png) = PngRows::open(file) {
            check_size(png.size)?;
            self.start(paths, png.size, png.channels)?;
            let arrived = |window: &Window| advance(&mut self.resamplers, window);
            let outcome = png.read(&mut self.inflater, &mut self.window, arrived);
            if outcome.is_some() {
                return self.encode_all(paths, png.size, started);
            }
        }
        let decoded = decode_turned(file)?;
        let mut sent = self.sweep_pixels(paths, &decoded.pixels, started)?;
        for shrunk in &mut sent {
            shrunk.transparency = decoded.transparency.clone();
        }
        Ok(sent)
    }

    /// As [`Self::sweep`], for pixels whose decoding began at `started`.
    #[doc(hidden)]
    pub fn sweep_pixels(
        &mut self,
        paths: &[ImagePath],
        pixels: &RgbImage,
        started: Instant,
    ) -> Result<Vec<Shrunk>> {
        let size = size_of_image(pixels);
        self.start(paths, size, 3)?;
        for source in pixels.chunks_exact(size.width as usize * 3) {
            self.window.push_row(|row, _| row.copy_from_slice(source));
            advance(&mut self.resamplers, &self.window);
        }
        self.encode_all(paths, size, started)
    }

    /// Readies one resampler for each distinct resize, and the window that they read from.
    fn start(&mut self, paths: &[ImagePath], size: Size, channels: usize) -> Result<()> {
        paths.iter().try_for_each(ImagePath::validate)?;
        let wanted: Vec<Resize> = paths.iter().map(|path| resize_of(path, size)).collect();
        self.resamplers
            .retain(|kept| wanted.contains(&kept.resampler.resize));
        for kept in &mut self.resamplers {
            kept.resampler.restart();
            kept.spent = Duration::ZERO;
        }
        for resize in wanted {
            if resampler_for(&self.resamplers, resize).is_none() {
                let started = Instant::now();
                let resampler = Resampler::new(resize);
                let spent = started.elapsed();
                self.resamplers.push(TimedResampler { resampler, spent });
            }
        }
        let rows_needed = self
            .resamplers
            .iter()
            .map(|timed| timed.resampler.rows_needed())
            .max();
        self.window.start(size, channels, rows_needed.unwrap_or(1));
        Ok(())
    }

    /// Encodes each path's resized pixels, once every row of the `source` has been read.
    fn encode_all(
        &mut self,
        paths: &[ImagePath],
        source: Size,
        started: Instant,
    ) -> Result<Vec<Shrunk>> {
        // Decoding and resizing take turns, so decoding gets the time that is left over.
        let resizing = self.resamplers.iter().map(|timed| timed.spent).sum();
        let decoding = started.elapsed().saturating_sub(resizing);
        paths
            .iter()
            .map(|path| self.encode(path, source, decoding))
            .collect()
    }

    fn encode(&mut self, path: &ImagePath, source: Size, decoding: Duration) -> Result<Shrunk> {
        let resize = resize_of(path, source);
        let started = Instant::now();
        let timed = resampler_for(&self.resamplers, resize).expect("each path has one");
        let pixels = &timed.resampler.pixels;
        let image = if path.format == Format::Jpeg && path.chroma == Chroma::Quarter {
            let instructions = self.window.instructions;
            let bytes = self
                .jpeg
                .write(instructions, pixels, resize.to, path.quality);
            Encoded::new(bytes, ImageFormat::Jpeg, resize.to)
        } else {
            path.encode(pixels, resize.to)?
        };
        Ok(Shrunk {
            image,
            transparency: transparency::finding(self.window.blackened, source),
            transform: Transform::resizing(source.sides(), resize.to.sides()),
            times: StageTimes {
                decode: decoding,
                resize: timed.spent,
                encode: started.elapsed(),
            },
        })
    }
}

fn resize_of(path: &ImagePath, from: Size) -> Resize {
    Resize {
        from,
        to: path.output_size(from),
        filter: path.filter,
    }
}

fn resampler_for(resamplers: &[TimedResampler], resize: Resize) -> Option<&TimedResampler> {
    resamplers
        .iter()
        .find(|timed| timed.resampler.resize == resize)
}

/// Lets each resampler use the rows that have arrived.
fn advance(resamplers: &mut [TimedResampler], window: &Window) {
    for timed in resamplers {
        // Most rows complete no resized row, and then the clock is not read.
        if timed.resampler.can_advance(window) {
            let started = Instant::now();
            timed.resampler.advance(window);
            timed.spent += started.elapsed();
        }
    }
}
