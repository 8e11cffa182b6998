//! One resampler for each distinct resize of a sweep, kept from one frame to the next.

use std::time::{Duration, Instant};

use crate::resample::{Resampler, Resize};
use crate::strips::{STRIP_ROWS, Strip};
use crate::window::Window;

/// Frames often come from a few screens in turn, and weights take as long as a tenth of a frame.
const MOST_IDLE: usize = 3;

#[derive(Default)]
pub(crate) struct Resizers {
    active: Vec<Resizer>,
    /// Those of earlier images, the latest last.
    idle: Vec<Resampler>,
    spare: Strip,
}

struct Resizer {
    resampler: Resampler,
    /// The time that it has spent on the current image.
    spent: Duration,
}

impl Resizers {
    /// Readies a resampler for each, and says how many distinct rows they need at a time.
    pub fn choose(&mut self, resizes: &[Resize]) -> usize {
        let earlier = self.active.drain(..).map(|resizer| resizer.resampler);
        self.idle.extend(earlier);
        for &resize in resizes {
            let started = Instant::now();
            let is_same = |idle: &mut Resampler| idle.resize == resize;
            let kept = self.idle.extract_if(.., is_same).next();
            self.active.push(Resizer {
                resampler: kept.unwrap_or_else(|| Resampler::new(resize)),
                spent: started.elapsed(),
            });
        }
        self.idle.drain(..self.idle.len().saturating_sub(MOST_IDLE));
        let depths = self.active.iter().map(|it| it.resampler.rows_needed());
        depths.max().unwrap_or(1)
    }

    /// Starts an image, whose rows will arrive in `window`.
    pub fn restart(&mut self, window: &Window) {
        for resizer in &mut self.active {
            resizer.resampler.restart(window);
        }
    }

    /// Lets each use the rows that have arrived. `send` takes each strip, and gives a spare one.
    pub fn advance(&mut self, window: &Window, mut send: impl FnMut(Strip) -> Strip) {
        for (place, Resizer { resampler, spent }) in self.active.iter_mut().enumerate() {
            // Most rows complete no resized row, and then the clock is not read.
            if !resampler.can_advance(window) {
                continue;
            }
            let started = Instant::now();
            resampler.advance(window);
            *spent += started.elapsed();

            let whole_strip = STRIP_ROWS * resampler.resize.to.width as usize * 3;
            let is_done = resampler.is_done();
            let made = resampler.made();
            let waiting = made.pixels().len();
            let ready = waiting - if is_done { 0 } else { waiting % whole_strip };
            if ready > 0 {
                let mut strip = made.split_off_front(ready, std::mem::take(&mut self.spare));
                strip.resize = place;
                self.spare = send(strip);
            }
        }
    }

    pub fn spent_by(&self, place: usize) -> Duration {
        self.active[place].spent
    }

    pub fn spent(&self) -> Duration {
        self.active.iter().map(|resizer| resizer.spent).sum()
    }
}
