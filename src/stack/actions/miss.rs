//! The simplest account of how a few points missed their places.

use optotype_base::geom::{OnScreen, Point};

use super::action::At;
use crate::stack::clicks::Landing;

#[derive(Clone, Copy)]
pub enum Miss {
    Shift([f64; 2]),
    /// From the screenshot's corner.
    Scale([f64; 2]),
    /// There is only one point, or they agree on neither.
    Unexplained(Landing),
}

impl Miss {
    /// `corner` is that of the screenshot.
    pub fn of(points: &[Landing], corner: Point<OnScreen>, slack_pt: f64) -> Option<Self> {
        let worst = points
            .iter()
            .max_by(|a, b| a.miss_pt().total_cmp(&b.miss_pt()))?;
        let from_corner = |at: Point<OnScreen>| [at.x - corner.x, at.y - corner.y];
        let pairs = |axis: usize| {
            let pair =
                move |one: &Landing| [one.intended, one.landed].map(|at| from_corner(at)[axis]);
            points.iter().map(pair)
        };
        let sum = |axis, term: fn([f64; 2]) -> f64| pairs(axis).map(term).sum::<f64>();
        let shift = [0, 1].map(|axis| sum(axis, |[from, to]| to - from) / points.len() as f64);
        let gain = [0, 1]
            .map(|axis| sum(axis, |[from, to]| from * to) / sum(axis, |[from, _]| from * from));
        let error = |gain: [f64; 2], shift: [f64; 2]| {
            let errors = |axis: usize| {
                pairs(axis).map(move |[from, to]| (gain[axis] * from + shift[axis] - to).abs())
            };
            errors(0).chain(errors(1)).fold(0.0, f64::max)
        };
        let (as_shift, as_scale) = (error([1.0; 2], shift), error(gain, [0.0; 2]));
        let moves_both_ways = gain.iter().all(|&gain| gain > 0.0);
        Some(if points.len() < 2 || as_shift.min(as_scale) > slack_pt {
            Self::Unexplained(*worst)
        } else if as_shift <= as_scale {
            Self::Shift(shift)
        } else if moves_both_ways {
            Self::Scale(gain)
        } else {
            Self::Unexplained(*worst)
        })
    }

    /// It follows "they land".
    pub fn told(self) -> String {
        match self {
            Self::Shift(by) => format!("{} pt off", pair(by)),
            Self::Scale([across, down]) => format!(
                "at {:.0}% of their target across and {:.0}% down",
                100.0 * across,
                100.0 * down
            ),
            Self::Unexplained(one) => {
                format!("at {} pt in place of {}", At(one.landed), At(one.intended))
            }
        }
    }

    /// A sentence's end that mends it, if a figure does.
    pub fn remedy(self) -> String {
        match self {
            Self::Shift(by) => format!(": add {} pt", pair(by.map(|by| -by))),
            Self::Scale([across, down]) => format!(
                ": multiply by {:.3} across and {:.3} down",
                1.0 / across,
                1.0 / down
            ),
            Self::Unexplained(_) => String::new(),
        }
    }
}

fn pair([x, y]: [f64; 2]) -> At<OnScreen> {
    At(Point::new(x, y))
}
