//! The figures by which arms are compared, and what one trial contributes to each.

use optotype_base::keywords;
use optotype_stats::Total;

use crate::agent::rows::trial::{Outcome, Trial};
use crate::agent::tools::action::Action;

keywords! {
    /// What is compared.
    #[derive(Default)]
    pub enum Endpoint {
        #[default]
        Passed = "passed",
        Steps = "steps",
        Tokens = "tokens",
        Seconds = "seconds",
        /// Unchanged repeats, of taps and types.
        Repeats = "repeats",
        /// Trials that ended in a `done` whose checks failed.
        FalseClaims = "false_claims",
        /// Trials that passed, of those with a false `done` at any step.
        Converted = "converted",
        Rollbacks = "rollbacks",
        RollbackDepth = "rollback_depth",
        /// Trials that a policy ended.
        EarlyStops = "early_stops",
        StepLimit = "step_limit",
    }
}

impl Endpoint {
    pub const ALL: [Self; 11] = [
        Self::Passed,
        Self::Steps,
        Self::Tokens,
        Self::Seconds,
        Self::Repeats,
        Self::FalseClaims,
        Self::Converted,
        Self::Rollbacks,
        Self::RollbackDepth,
        Self::EarlyStops,
        Self::StepLimit,
    ];
    /// The rest of `ALL` are about the loop.
    pub const OF_ANY_PLAN: usize = 4;

    pub fn is_yes_or_no(self) -> bool {
        matches!(
            self,
            Self::Passed | Self::FalseClaims | Self::EarlyStops | Self::StepLimit
        )
    }

    pub fn is_share(self) -> bool {
        self.is_yes_or_no() || matches!(self, Self::Repeats | Self::Converted)
    }

    pub fn more_is_better(self) -> bool {
        matches!(self, Self::Passed | Self::Converted)
    }
}

/// An amount, and how many things it is out of.
#[derive(Clone, Copy, Debug, Default)]
pub struct Measured {
    pub amount: f64,
    pub out_of: f64,
}

impl Measured {
    pub fn per_trial(amount: f64) -> Self {
        Self {
            amount,
            out_of: 1.0,
        }
    }

    pub fn yes_or_no(is_yes: bool) -> Self {
        Self::per_trial(f64::from(is_yes))
    }

    pub fn counted(amount: usize, out_of: usize) -> Self {
        Self {
            amount: amount as f64,
            out_of: out_of as f64,
        }
    }

    pub fn total(parts: impl IntoIterator<Item = Self>) -> Self {
        parts.into_iter().fold(Self::default(), Self::plus)
    }

    pub fn is_yes(self) -> bool {
        self.amount == 1.0
    }

    /// `None` if it is out of nothing.
    pub fn ratio(self) -> Option<f64> {
        (self.out_of > 0.0).then(|| self.amount / self.out_of)
    }
}

impl Total for Measured {
    fn plus(self, other: Self) -> Self {
        Self {
            amount: self.amount + other.amount,
            out_of: self.out_of + other.out_of,
        }
    }

    fn less(self, other: Self) -> Self {
        Self {
            amount: self.amount - other.amount,
            out_of: self.out_of - other.out_of,
        }
    }
}

/// `None` if the record lacks it.
pub fn measure(trial: &Trial, endpoint: Endpoint) -> Option<Measured> {
    let ended_as = |outcome: Outcome| Measured::yes_or_no(trial.outcome == outcome);
    let depths = trial.interventions.iter().filter_map(|made| made.depth);
    Some(match endpoint {
        Endpoint::Passed => ended_as(Outcome::Passed),
        Endpoint::FalseClaims => ended_as(Outcome::Failed),
        Endpoint::EarlyStops => ended_as(Outcome::EndedEarly),
        Endpoint::StepLimit => ended_as(Outcome::StepLimit),
        Endpoint::Steps => Measured::per_trial(trial.step_count()?),
        Endpoint::Tokens => Measured::per_trial(trial.tokens()?),
        Endpoint::Seconds => Measured::per_trial(trial.seconds()),
        Endpoint::Rollbacks => Measured::per_trial(depths.count() as f64),
        Endpoint::RollbackDepth => Measured::counted(depths.clone().sum(), depths.count()),
        Endpoint::Repeats => repeats(trial),
        Endpoint::Converted => converted(trial),
    })
}

fn repeats(trial: &Trial) -> Measured {
    let steps = trial.steps.iter();
    let repeats = Repeats::among(steps.map(|step| (step.action.as_ref(), step.changed)));
    Measured::counted(repeats.unchanged, repeats.actions)
}

/// A pass, out of the trials that made a false claim on the way.
fn converted(trial: &Trial) -> Measured {
    let claimed_falsely = trial
        .steps
        .iter()
        .any(|step| step.claim_held == Some(false));
    if claimed_falsely {
        Measured::yes_or_no(trial.passed())
    } else {
        Measured::counted(0, 0)
    }
}

#[derive(Default)]
pub struct Repeats {
    /// Actions that were the same as the one before, when neither changed the screen.
    pub unchanged: usize,
    /// The taps and types that they are counted among.
    pub actions: usize,
}

impl Repeats {
    /// From each step's action, and whether the screen then changed.
    pub fn among<'a>(steps: impl Iterator<Item = (Option<&'a Action>, Option<bool>)>) -> Self {
        let mut repeats = Self::default();
        let mut before = None;
        for step in steps {
            let (action, changed) = step;
            if action.is_some_and(is_tap_or_type) {
                repeats.actions += 1;
                if before == Some(step) && changed == Some(false) {
                    repeats.unchanged += 1;
                }
            }
            before = Some(step);
        }
        repeats
    }
}

fn is_tap_or_type(action: &Action) -> bool {
    matches!(
        action,
        Action::Tap { .. } | Action::Click { .. } | Action::Type { .. }
    )
}
