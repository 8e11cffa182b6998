//! Finds replies whose units are not the same on both axes, or from one reply to the next.

use std::fmt;

use optotype_base::geom::Size;

use super::fit::{FEWEST_POINTS, Fit};
use super::sample::Sample;
use crate::stack::pointing::{Convention, Order};

/// As shares of the diagonal: a point this near is on its marker, and one this far has strayed.
const ON_MARKER: f64 = 0.02;
const ASTRAY: f64 = 0.04;
/// A simpler way of reading is taken if it places this share of what the best one does.
const NEARLY_AS_MANY: f64 = 0.9;
const FEWEST_EXPLAINED: usize = 4;

/// Whether one other way of reading puts too many of the misses right for that to be chance.
pub fn explains_misses(put_right: usize, misses: usize) -> bool {
    put_right >= FEWEST_EXPLAINED && 3 * put_right >= misses
}

/// A way to read a reply as sent pixels.
#[derive(Clone, Copy, Debug)]
pub struct Units {
    /// Across and down. `None` if the gains were fitted.
    conventions: Option<[Convention; 2]>,
    order: Order,
    gain: [f64; 2],
    offset: [f64; 2],
}

impl Units {
    /// Those that are the same on both axes come first.
    fn named(sent: Size) -> Vec<Self> {
        let mut all = Vec::new();
        for order in [Order::Xy, Order::Yx] {
            for across in Convention::UNITS {
                all.extend(Convention::UNITS.map(|down| Self {
                    conventions: Some([across, down]),
                    order,
                    gain: [across.unit(sent)[0], down.unit(sent)[1]],
                    offset: [0.0; 2],
                }));
            }
        }
        all.sort_by_key(Self::differ_by_axis);
        all
    }

    /// The simplest that places the most points, and how many it places.
    fn best_for(samples: &[Sample], sent: Size) -> Option<(Self, usize)> {
        let fitted = Fit::of(samples, sent).map(|fit| Self {
            conventions: None,
            order: fit.order,
            gain: fit.axes.map(|axis| axis.gain),
            offset: fit.axes.map(|axis| axis.offset),
        });
        let with_count = |units: Self| {
            let is_placed = |sample: &&Sample| units.miss(sample, sent) <= ON_MARKER;
            (units, samples.iter().filter(is_placed).count())
        };
        let mut counted = Vec::from_iter(Self::named(sent).into_iter().map(with_count));
        // Four fitted terms can be made to place a few points of any kind.
        counted.extend(
            fitted
                .map(with_count)
                .filter(|&(_, placed)| placed >= FEWEST_POINTS),
        );
        let most = counted.iter().map(|&(_, placed)| placed).max()?;
        let enough = NEARLY_AS_MANY * most as f64;
        counted
            .into_iter()
            .find(|&(_, placed)| placed as f64 >= enough)
    }

    /// As a share of the diagonal.
    fn miss(&self, sample: &Sample, sent: Size) -> f64 {
        let said = sample.said_xy(self.order);
        let [across, down] = [0, 1]
            .map(|axis| said[axis] * self.gain[axis] + self.offset[axis] - sample.truth_xy()[axis]);
        let [width, height] = sent.sides();
        across.hypot(down) / width.hypot(height)
    }

    fn differ_by_axis(&self) -> bool {
        self.conventions
            .is_some_and(|[across, down]| across != down)
    }
}

impl fmt::Display for Units {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let [across, down] = self.gain.map(f64::recip);
        match self.conventions {
            Some([across, down]) if across == down => write!(f, "{across}")?,
            Some([across, down]) => write!(f, "{across} across and {down} down")?,
            None => write!(f, "pixels scaled by {across:.3} across and {down:.3} down")?,
        }
        match self.order {
            Order::Xy => Ok(()),
            Order::Yx => write!(f, ", y first"),
        }
    }
}

/// The units that a setting's points came in, each with its number of points, commonest first.
#[derive(Debug)]
pub struct MixedUnits(pub Vec<(Units, usize)>);

impl MixedUnits {
    /// `None` if the points are in one kind of unit, or follow none.
    pub fn of(samples: &[Sample], sent: Size) -> Option<Self> {
        let (usual, placed) = Units::best_for(samples, sent)?;
        if !explains_misses(placed, samples.len()) {
            return None;
        }
        let mut strays = samples.to_vec();
        strays.retain(|sample| usual.miss(sample, sent) > ASTRAY);
        let other = Units::best_for(&strays, sent)
            .filter(|&(_, put_right)| explains_misses(put_right, strays.len()));
        let all = [(usual, placed)].into_iter().chain(other).collect();
        (other.is_some() || usual.differ_by_axis()).then_some(Self(all))
    }
}
