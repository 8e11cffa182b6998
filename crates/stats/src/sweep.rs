//! Which setting of a fixed sweep to recommend, from what was read at the needed size.
//!
//! No curve has a vote here. The costly mistake is a setting too small, so a few calls must show
//! a margin as well.

use crate::betting::{AIM, CONFIRMATION_ALPHA, evidence_for};
use crate::tally::{Tally, total};

/// With this much evidence at the needed size no margin is asked for. Ten clean calls give it.
const ENOUGH_EVIDENCE: f64 = 4.0;

/// What one setting read.
#[derive(Clone, Debug)]
pub struct SweptSetting {
    /// The strings of the needed size, call by call in the order of their charts.
    pub at_need: Vec<Tally>,
    /// All those of the next smaller size, if the ladder has one.
    pub next_smaller: Option<Tally>,
}

/// What a recommendation rests on.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Grounds {
    Confirmed,
    ManyCalls,
    /// A search found that a larger image does no better.
    Ceiling,
    /// Few calls, which also read the next smaller size.
    Margin,
    /// Few calls with no margin, at the costliest setting, so that there is none safer.
    NoMargin,
}

/// The place of the setting to recommend among `settings`, which are cheapest first.
pub fn recommend(settings: &[SweptSetting]) -> Option<(usize, Grounds)> {
    let alpha = CONFIRMATION_ALPHA / settings.len() as f64;
    for (place, setting) in settings.iter().enumerate() {
        if let Some(grounds) = setting.grounds(alpha) {
            return Some((place, grounds));
        }
    }
    let costliest = settings.last()?;
    (costliest.total().share() >= AIM).then_some((settings.len() - 1, Grounds::NoMargin))
}

impl SweptSetting {
    pub fn total(&self) -> Tally {
        total(&self.at_need)
    }

    fn grounds(&self, alpha: f64) -> Option<Grounds> {
        let total = self.total();
        let evidence: f64 = self
            .at_need
            .iter()
            .map(|call| evidence_for(call.share()))
            .product();
        if total.share() >= AIM && evidence >= 1.0 / alpha {
            return Some(Grounds::Confirmed);
        }
        if total.share() >= AIM && evidence >= ENOUGH_EVIDENCE {
            return Some(Grounds::ManyCalls);
        }
        // Under ten strings, one stray miss is below the aim and yet says little. It is forgiven
        // only where the smaller strings, which are harder, bring the share back up.
        let smaller = self.next_smaller?;
        let reads_need = total.share() >= AIM || total.missed <= 1;
        let both: Tally = [total, smaller].into_iter().sum();
        (reads_need && smaller.share() >= AIM && both.share() >= AIM).then_some(Grounds::Margin)
    }
}
