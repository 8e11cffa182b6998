//! The statements that gates, decisions and predictions are made of.

use optotype_base::error::{Result, reject};
use optotype_base::keywords;
use serde::{Deserialize, Serialize};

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
    pub const ALL: [Self; 11] = {
        use Endpoint::*;
        [
            Passed,
            Steps,
            Tokens,
            Seconds,
            Repeats,
            FalseClaims,
            Converted,
            Rollbacks,
            RollbackDepth,
            EarlyStops,
            StepLimit,
        ]
    };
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

/// It holds when all of its conditions do.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Claim {
    pub name: String,
    pub when: Vec<Condition>,
}

/// As written: the keys of one [`Form`].
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Condition {
    stratum: Option<String>,
    arm: Option<String>,
    pub at_least: Option<usize>,
    pub at_most: Option<usize>,
    pub rate_at_least: Option<f64>,
    pub rate_at_most: Option<f64>,
    better: Option<String>,
    than: Option<String>,
    endpoint: Option<Endpoint>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    by_at_least: Option<f64>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    same: Option<[String; 2]>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    within: Option<f64>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    above: Option<f64>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    below: Option<f64>,
}

/// In a comparison, B is the arm that is claimed to be better.
pub enum Form<'a> {
    /// Bounds on an arm's passes as they were counted.
    Count(&'a str),
    /// The interval of an arm's endpoint lies within bounds.
    Level(&'a str, Endpoint, [f64; 2]),
    Better(Comparison),
    /// By at least a share of A's level.
    BetterBy(Comparison, f64),
    /// The interval of the difference lies within a margin.
    Same(Comparison, f64),
}

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Comparison {
    /// A, then B.
    pub arms: [String; 2],
    pub stratum: String,
    pub endpoint: Endpoint,
}

impl Comparison {
    /// Tests are two-sided, so the order of the arms does not make another.
    pub fn is_same_test(&self, other: &Self) -> bool {
        (&self.stratum, self.endpoint) == (&other.stratum, other.endpoint)
            && self.arms.iter().all(|arm| other.arms.contains(arm))
    }
}

impl Condition {
    pub fn stratum<'a>(&'a self, primary: &'a Comparison) -> &'a str {
        self.stratum.as_deref().unwrap_or(&primary.stratum)
    }

    /// `None` unless its keys are exactly those of one form, and its numbers are in range.
    pub fn form(&self, primary: &Comparison) -> Option<Form<'_>> {
        let endpoint = self.endpoint.unwrap_or(primary.endpoint);
        let of = |arms: [&String; 2]| Comparison {
            arms: arms.map(String::clone),
            stratum: self.stratum(primary).into(),
            endpoint,
        };
        let (rates, levels) = (
            [self.rate_at_least, self.rate_at_most],
            [self.above, self.below],
        );
        let up_to = |most: f64, values: &[Option<f64>]| {
            values
                .iter()
                .flatten()
                .all(|value| (0.0..=most).contains(value))
        };
        let most = if endpoint.is_share() { 1.0 } else { f64::MAX };
        let most_change = if endpoint.more_is_better() {
            f64::MAX
        } else {
            1.0
        };
        (up_to(1.0, &rates)
            && up_to(most, &levels)
            && up_to(most, &[self.within])
            && up_to(most_change, &[self.by_at_least]))
        .then_some(())?;
        let (counts, bounds) = (
            self.at_least.or(self.at_most).is_some() || rates != [None; 2],
            levels != [None; 2],
        );
        Some(
            match (
                &self.arm,
                counts,
                bounds,
                [&self.than, &self.better],
                self.by_at_least,
                &self.same,
                self.within,
            ) {
                (Some(arm), true, false, [None, None], None, None, None)
                    if self.endpoint.is_none() =>
                {
                    Form::Count(arm)
                }
                (Some(arm), false, true, [None, None], None, None, None) => Form::Level(
                    arm,
                    endpoint,
                    [
                        self.above.unwrap_or(f64::MIN),
                        self.below.unwrap_or(f64::MAX),
                    ],
                ),
                (None, false, false, [Some(a), Some(b)], None, None, None) => {
                    Form::Better(of([a, b]))
                }
                (None, false, false, [Some(a), Some(b)], Some(share), None, None) => {
                    Form::BetterBy(of([a, b]), share)
                }
                (None, false, false, [None, None], None, Some(arms), Some(margin)) => {
                    Form::Same(of(arms.each_ref()), margin)
                }
                _ => return None,
            },
        )
    }
}

impl Claim {
    /// The arms and the stratum that each condition names, once its form is checked.
    pub(super) fn subjects(&self, primary: &Comparison) -> Result<Vec<(Vec<String>, String)>> {
        let subject = |condition: &Condition| {
            let arms = match condition.form(primary)? {
                Form::Count(arm) | Form::Level(arm, ..) => vec![arm.to_owned()],
                Form::Better(test) | Form::BetterBy(test, _) | Form::Same(test, _) => {
                    test.arms.into()
                }
            };
            Some((arms, condition.stratum(primary).to_owned()))
        };
        match self.when.iter().map(subject).collect::<Option<Vec<_>>>() {
            Some(subjects) if !subjects.is_empty() => Ok(subjects),
            _ => reject!(
                "`when` of `{}` must list conditions such as {{ arm = \"512\", at_least = 8 }}, \
                 {{ better = \"1536\", than = \"512\" }} or {{ same = [\"a\", \"b\"], within = 0.03 }}; \
                 shares are from 0 to 1",
                self.name
            ),
        }
    }
}
