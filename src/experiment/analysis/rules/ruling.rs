//! The ruling on one condition, from a test or an interval.

use optotype_stats::{Estimate, is_significant, stated_p};

use crate::agent::endpoints::Endpoint;
use crate::experiment::analysis::contrast::Contrast;
use crate::experiment::analysis::wording::{Unit, written_estimate};
use crate::experiment::plan::condition::Comparison;

/// Resampling fewer tasks than this, all alike, gives an interval of no width that means nothing.
pub const FEWEST_ALIKE: usize = 30;

pub struct Ruling {
    pub holds: Option<bool>,
    pub evidence: String,
    pub open_by_interval: bool,
}

impl Ruling {
    pub fn by_count(holds: Option<bool>, evidence: String) -> Self {
        Self {
            holds,
            evidence,
            open_by_interval: false,
        }
    }

    pub fn by_interval(holds: Option<bool>, evidence: String) -> Self {
        Self {
            holds,
            evidence,
            open_by_interval: holds.is_none(),
        }
    }
}

/// A registered test, seen from the arm that is claimed to be better.
pub struct Tested {
    pub wins: usize,
    pub losses: usize,
    pub p_holm: f64,
}

impl Tested {
    pub fn of(claimed: &Comparison, test: &Contrast) -> Self {
        let is_same_order = test.comparison.arms == claimed.arms;
        let wins = if is_same_order {
            test.only_b
        } else {
            test.only_a
        };
        Self {
            wins,
            losses: test.only_a + test.only_b - wins,
            p_holm: test.p_holm.unwrap_or(test.p),
        }
    }

    pub fn shows_better(&self, alpha: f64) -> bool {
        is_significant(self.p_holm, alpha) && self.wins > self.losses
    }
}

pub fn better_by(test: &Contrast, share: f64, alpha: f64) -> Ruling {
    let claimed = &test.comparison;
    let [a, b] = &claimed.arms;
    let endpoint = claimed.endpoint;
    let relative = test.relative;
    let tested = Tested::of(claimed, test);
    let clears_share =
        relative.and_then(|change| inside(improvement(change, endpoint), [share, f64::MAX]));
    let arms_ever_differ = test.only_a + test.only_b > 0;
    let holds = match clears_share {
        // A change in a handful of tasks can have a narrow interval, so the exact test must agree.
        Some(true) if tested.shows_better(alpha) => Some(true),
        Some(false) if arms_ever_differ || test.tasks >= FEWEST_ALIKE => Some(false),
        _ => None,
    };
    let written = written_estimate(relative, Unit::Percent);
    let p = stated_p(tested.p_holm);
    Ruling::by_interval(
        holds,
        format!("{endpoint}, {b} against {a}: {written}, {p}"),
    )
}

/// Yes if the interval is wholly inside the bounds, and no if it is wholly outside.
pub fn inside([low, high]: [f64; 2], [least, most]: [f64; 2]) -> Option<bool> {
    if high < least || low > most {
        Some(false)
    } else if low > least && high < most {
        Some(true)
    } else {
        None
    }
}

/// The interval of a change, turned so that more is better.
pub fn improvement(change: Estimate, endpoint: Endpoint) -> [f64; 2] {
    let sign = if endpoint.more_is_better() { 1.0 } else { -1.0 };
    // An end with no bound must still lie inside a range that stops at `f64::MAX`.
    let [one, other] = change.interval.map(|end| (sign * end).min(f64::MAX / 2.0));
    [one.min(other), one.max(other)]
}
