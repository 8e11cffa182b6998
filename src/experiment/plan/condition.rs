//! The statements that gates, decisions and predictions are made of.

use std::num::NonZeroUsize;

use optotype_base::error::{Result, reject};
use optotype_stats::Side;
use serde::{Deserialize, Serialize};

use crate::agent::endpoints::Endpoint;
use crate::agent::task::definition::Definition;

/// It holds when all of its conditions do.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Claim {
    pub name: String,
    pub when: Vec<Condition>,
    /// As a verdict, it gives exit status 1.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub fail: bool,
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
    /// Counts only this many tasks of the stratum, in the plan's order.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub of_first: Option<NonZeroUsize>,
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
        let has_same_arms = self.arms.iter().all(|arm| other.arms.contains(arm));
        has_same_arms && self.stratum == other.stratum && self.endpoint == other.endpoint
    }

    /// `None` for an arm that is not one of the two.
    pub fn side_of(&self, arm: &str) -> Option<Side> {
        let place = self.arms.iter().position(|name| name == arm)?;
        Some([Side::A, Side::B][place])
    }
}

impl Condition {
    pub fn stratum<'a>(&'a self, primary: &'a Comparison) -> &'a str {
        self.stratum.as_deref().unwrap_or(&primary.stratum)
    }

    /// Whether so many passes are within its bounds on a count and on a rate.
    pub fn allows(&self, passes: usize, trials: usize) -> bool {
        let rate = passes as f64 / trials as f64;
        self.at_least.is_none_or(|least| passes >= least)
            && self.at_most.is_none_or(|most| passes <= most)
            && self.rate_at_least.is_none_or(|least| rate >= least)
            && self.rate_at_most.is_none_or(|most| rate <= most)
    }

    /// `None` unless its keys are exactly those of one form, and its numbers are in range.
    pub fn form(&self, primary: &Comparison) -> Option<Form<'_>> {
        let endpoint = self.endpoint.unwrap_or(primary.endpoint);
        if !self.is_in_range(endpoint) {
            return None;
        }
        let between = |a: &str, b: &str| Comparison {
            arms: [a.into(), b.into()],
            stratum: self.stratum(primary).into(),
            endpoint,
        };
        match (self.key_family()?, &self.arm) {
            (KeyFamily::Count, Some(arm)) if self.endpoint.is_none() => Some(Form::Count(arm)),
            (KeyFamily::Level, Some(arm)) => {
                let least = self.above.unwrap_or(f64::MIN);
                let most = self.below.unwrap_or(f64::MAX);
                Some(Form::Level(arm, endpoint, [least, most]))
            }
            (KeyFamily::Better, None) => {
                let comparison = between(self.than.as_ref()?, self.better.as_ref()?);
                Some(match self.by_at_least {
                    Some(share) => Form::BetterBy(comparison, share),
                    None => Form::Better(comparison),
                })
            }
            (KeyFamily::Same, None) => {
                let [a, b] = self.same.as_ref()?;
                Some(Form::Same(between(a, b), self.within?))
            }
            _ => None,
        }
    }

    /// `None` if it has keys of several families, or of none.
    fn key_family(&self) -> Option<KeyFamily> {
        let bounds_count = self.at_least.is_some() || self.at_most.is_some();
        let bounds_rate = self.rate_at_least.is_some() || self.rate_at_most.is_some();
        let mut families = Vec::new();
        if bounds_count || bounds_rate {
            families.push(KeyFamily::Count);
        }
        if self.above.is_some() || self.below.is_some() {
            families.push(KeyFamily::Level);
        }
        if self.better.is_some() || self.than.is_some() || self.by_at_least.is_some() {
            families.push(KeyFamily::Better);
        }
        if self.same.is_some() || self.within.is_some() {
            families.push(KeyFamily::Same);
        }
        match families[..] {
            [KeyFamily::Count] => Some(KeyFamily::Count),
            [only] if self.of_first.is_none() => Some(only),
            _ => None,
        }
    }

    fn is_in_range(&self, endpoint: Endpoint) -> bool {
        let most_level = if endpoint.is_share() { 1.0 } else { f64::MAX };
        // Nothing can fall by more than all of it.
        let most_change = if endpoint.more_is_better() {
            f64::MAX
        } else {
            1.0
        };
        let limits = [
            (self.rate_at_least, 1.0),
            (self.rate_at_most, 1.0),
            (self.above, most_level),
            (self.below, most_level),
            (self.within, most_level),
            (self.by_at_least, most_change),
        ];
        limits
            .into_iter()
            .all(|(value, most)| value.is_none_or(|value| (0.0..=most).contains(&value)))
    }

    /// The arms and the stratum that it names. `None` if it has no form.
    fn subject(&self, primary: &Comparison) -> Option<(Vec<String>, String)> {
        let arms = match self.form(primary)? {
            Form::Count(arm) | Form::Level(arm, ..) => vec![arm.to_owned()],
            Form::Better(test) | Form::BetterBy(test, _) | Form::Same(test, _) => test.arms.into(),
        };
        Some((arms, self.stratum(primary).to_owned()))
    }
}

/// Keys that go together, and never with those of another family.
#[derive(Clone, Copy)]
enum KeyFamily {
    Count,
    Level,
    Better,
    Same,
}

impl Claim {
    pub fn check_first_tasks(&self, primary: &Comparison, tasks: &[Definition]) -> Result<()> {
        for condition in &self.when {
            let Some(wanted) = condition.of_first else {
                continue;
            };
            let stratum = condition.stratum(primary);
            let available = tasks.iter().filter(|task| task.stratum == stratum).count();
            if wanted.get() > available {
                reject!(
                    "`{}` counts the first {wanted} tasks of `{stratum}`, which has {available}; \
                     lower `of_first`, or remove it",
                    self.name
                );
            }
        }
        Ok(())
    }

    /// The arms and the stratum that each condition names, once its form is checked.
    pub fn subjects(&self, primary: &Comparison) -> Result<Vec<(Vec<String>, String)>> {
        let subjects: Option<Vec<_>> = self
            .when
            .iter()
            .map(|condition| condition.subject(primary))
            .collect();
        match subjects {
            Some(subjects) if !subjects.is_empty() => Ok(subjects),
            _ => reject!(
                "`when` of `{}` must list conditions such as {{ arm = \"512\", at_least = 8 }}, \
                 {{ better = \"1536\", than = \"512\" }} or \
                 {{ same = [\"a\", \"b\"], within = 0.03 }}; shares are from 0 to 1",
                self.name
            ),
        }
    }
}
