//! The simplest scale and shift that put some places where they belong.

use std::fmt;

use optotype_base::geom::{Point, Transform};
use optotype_stats::Line;

/// A place that a tool gave, and the true one.
pub type Pair<S> = (Point<S>, Point<S>);

/// A factor, and then a shift.
#[derive(Clone, Copy)]
pub struct Correction {
    pub factor: [f64; 2],
    pub shift: [f64; 2],
}

impl Correction {
    pub const NONE: Self = Self::shifting([0.0; 2]);

    pub const fn shifting(shift: [f64; 2]) -> Self {
        Self {
            factor: [1.0; 2],
            shift,
        }
    }

    pub fn scaling(factor: [f64; 2]) -> Self {
        Self {
            factor,
            shift: [0.0; 2],
        }
    }

    /// `None` if no scale and shift bring every place within `slack` of the truth.
    pub fn simplest<S: Copy>(pairs: &[Pair<S>], slack: f64) -> Option<Self> {
        let [across, down] = [0, 1].map(|axis| along(pairs, axis));
        let shift_after = |factor: [f64; 2]| Self {
            factor,
            shift: [mean_gap(&across, factor[0]), mean_gap(&down, factor[1])],
        };
        let mut candidates = vec![
            Self::NONE,
            Self::scaling([ratio(&[&across[..], &down].concat()); 2]),
            shift_after([1.0; 2]),
            Self::scaling([ratio(&across), ratio(&down)]),
        ];
        // Two places would fit any of these.
        if pairs.len() > 2
            && let (Some(wide), Some(tall)) = (slope(&across), slope(&down))
        {
            candidates.push(shift_after([wide.midpoint(tall); 2]));
            candidates.push(shift_after([wide, tall]));
        }
        // A factor magnifies the rounding of what was given.
        let fits = |it: &Self| it.worst_miss(pairs) <= slack + it.factor[0].abs();
        candidates.into_iter().find(fits)
    }

    pub fn is_none(&self) -> bool {
        !self.scales() && !self.shifts()
    }

    pub fn worst_miss<S: Copy>(&self, pairs: &[Pair<S>]) -> f64 {
        let map = Transform::<S, S>::per_axis(self.factor, self.shift);
        let misses = pairs
            .iter()
            .map(|&(at, truth)| map.apply(at).distance(truth));
        // A NaN must not pass for a fit.
        misses.map(f64::abs).max_by(f64::total_cmp).unwrap_or(0.0)
    }

    /// What is wrong with the places, to follow "are".
    pub fn symptom(&self) -> String {
        let [across, down] = self.factor.map(f64::recip);
        let scaled = if self.factor[0] == self.factor[1] {
            format!("at {across:.2} times their true place and size")
        } else {
            format!("at {across:.2} times their true place across, and {down:.2} times down")
        };
        let [right, lower] = self.shift.map(|by| -by.round() as i64);
        match (self.scales(), self.shifts()) {
            (true, true) => format!("{scaled}, from another origin"),
            (true, false) => scaled,
            (false, _) => format!("off by ({right}, {lower})"),
        }
    }

    fn scales(&self) -> bool {
        self.factor != [1.0; 2]
    }

    fn shifts(&self) -> bool {
        self.shift != [0.0; 2]
    }
}

/// As an instruction.
impl fmt::Display for Correction {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let [across, down] = self.factor;
        let [x, y] = self.shift.map(|by| by.round() as i64);
        if !self.scales() {
            return write!(f, "Add ({x}, {y}) to their places");
        }
        write!(f, "Multiply their coordinates by {across:.3}")?;
        if across != down {
            write!(f, " across and {down:.3} down")?;
        }
        if self.shifts() {
            write!(f, ", and then add ({x}, {y})")?;
        }
        Ok(())
    }
}

fn along<S>(pairs: &[Pair<S>], axis: usize) -> Vec<(f64, f64)> {
    let on_axis = |(at, truth): &Pair<S>| [(at.x, truth.x), (at.y, truth.y)][axis];
    pairs.iter().map(on_axis).collect()
}

fn ratio(pairs: &[(f64, f64)]) -> f64 {
    let products: f64 = pairs.iter().map(|(at, truth)| at * truth).sum();
    let squares: f64 = pairs.iter().map(|(at, _)| at * at).sum();
    products / squares
}

fn slope(pairs: &[(f64, f64)]) -> Option<f64> {
    Some(Line::through(pairs.iter().copied())?.slope)
}

fn mean_gap(pairs: &[(f64, f64)], factor: f64) -> f64 {
    let gaps: f64 = pairs.iter().map(|(at, truth)| truth - factor * at).sum();
    gaps / pairs.len() as f64
}
