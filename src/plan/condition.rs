//! The statements that gates, decisions and predictions are made of.

use serde::{Deserialize, Serialize};

use crate::error::{Result, reject};
use crate::keyword::keywords;

keywords! {
    /// What is compared. More passes are better; less of anything else is.
    #[derive(Default)]
    pub enum Endpoint {
        #[default]
        Passed = "passed",
        Steps = "steps",
        Tokens = "tokens",
        Seconds = "seconds",
    }
}

/// It holds when all of its conditions do.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Claim {
    pub name: String,
    pub when: Vec<Condition>,
}

/// Either bounds on one `arm`'s passes, or a test that one arm is `better` `than` another.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Condition {
    stratum: Option<String>,
    pub arm: Option<String>,
    pub at_least: Option<usize>,
    pub at_most: Option<usize>,
    pub rate_at_least: Option<f64>,
    pub rate_at_most: Option<f64>,
    better: Option<String>,
    than: Option<String>,
    endpoint: Option<Endpoint>,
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

    /// For a test: the comparison in which B is claimed to be the better arm.
    pub fn comparison(&self, primary: &Comparison) -> Option<Comparison> {
        let arms = [self.than.clone()?, self.better.clone()?];
        Some(Comparison {
            arms,
            stratum: self.stratum(primary).into(),
            endpoint: self.endpoint.unwrap_or(primary.endpoint),
        })
    }
}

impl Claim {
    /// The arms and the stratum that each condition names, once its form is checked.
    pub(super) fn subjects(&self, primary: &Comparison) -> Result<Vec<(Vec<String>, String)>> {
        let subject = |condition: &Condition| {
            let rates: Vec<f64> = [condition.rate_at_least, condition.rate_at_most].into_iter().flatten().collect();
            let bounded = condition.at_least.or(condition.at_most).is_some() || !rates.is_empty();
            let tests = condition.better.is_some() || condition.than.is_some() || condition.endpoint.is_some();
            let arms = match (&condition.arm, condition.comparison(primary)) {
                (Some(arm), None) if bounded && !tests && rates.iter().all(|rate| (0.0..=1.0).contains(rate)) => {
                    vec![arm.clone()]
                }
                (None, Some(test)) if !bounded => test.arms.into(),
                _ => return None,
            };
            Some((arms, condition.stratum(primary).to_owned()))
        };
        match self.when.iter().map(subject).collect::<Option<Vec<_>>>() {
            Some(subjects) if !subjects.is_empty() => Ok(subjects),
            _ => reject!(
                "`when` of `{}` must list conditions such as {{ arm = \"512\", at_least = 8 }}, \
                 {{ arm = \"512\", rate_at_most = 0.3 }} or {{ better = \"1536\", than = \"512\" }}",
                self.name
            ),
        }
    }
}
