//! Whether a plan has enough tasks to decide what it asks.

use optotype_base::finding::{Finding, finding};
use optotype_stats::{Side, equivalence_power, mcnemar_power, pairs_for_power};
use serde::Serialize;

use super::stopping::{Forecast, StopRule};
use super::wording::written_alpha;
use crate::agent::endpoints::Endpoint;
use crate::experiment::plan::MOST_PAIRS;
use crate::experiment::plan::condition::Form;
use crate::experiment::registration::Frozen;

const USUAL_POWER: f64 = 0.8;

/// A large effect, for a plan that expects none in particular.
const FALLBACK_RATES: [f64; 2] = [0.3, 0.8];

/// phoneshell's unperturbed rerun changed 12 of 144 outcomes.
const FALLBACK_FLIPS: f64 = 12.0 / 144.0;

finding! {
    /// The plan has too few tasks for a power of 0.8 in its primary test or an equivalence rule.
    /// Add tasks. Repeats of a task do not count, since they may all come out alike.
    Underpowered(shortfall: String, enough_pairs: Option<usize>) = "underpowered", Note at Analysis;
    message("{shortfall}");
    fix("Add tasks. {}", advice(enough_pairs));
}

/// The chance that the primary test detects a difference between two pass rates.
#[derive(Serialize)]
pub struct TestPower {
    pub power: f64,
    pub pairs: usize,
    pub rates: [f64; 2],
    /// Two-sided.
    pub alpha: f64,
    pub pairs_for_80_percent: Option<usize>,
    /// `None` unless the plan may stop early.
    #[serde(flatten)]
    pub stopping: Option<Stopping>,
}

/// What stopping early saves and costs. The pairs are the primary stratum's, with its repeats.
#[derive(Clone, Copy, Serialize)]
pub struct Stopping {
    pub most_pairs: usize,
    pub expected_pairs: f64,
    /// If both arms pass at the mean of the two rates.
    pub expected_pairs_if_alike: f64,
    pub power_without_stop: f64,
}

impl TestPower {
    pub fn of(rates: [f64; 2], pairs: usize, alpha: f64) -> Self {
        Self {
            power: mcnemar_power(rates, pairs, alpha),
            pairs,
            rates,
            alpha,
            pairs_for_80_percent: pairs_for_power(rates, alpha, USUAL_POWER, MOST_PAIRS),
            stopping: None,
        }
    }

    /// The same plan under a rule for stopping.
    pub fn stopped_by(self, rule: &StopRule) -> Self {
        let [a, b] = self.rates;
        let ahead = if a > b { Side::A } else { Side::B };
        // A run soon gives up on a difference that no rule asks about.
        let is_backwards = !rule.asks_about(ahead) && rule.asks_about(ahead.other());
        let rates = if is_backwards { [b, a] } else { [a, b] };
        let forecast = Forecast::of(rule, rates);
        Self {
            power: forecast.power,
            rates,
            pairs_for_80_percent: self.enough_with_a_stop(),
            stopping: Some(Stopping {
                most_pairs: rule.tasks * rule.repeats,
                expected_pairs: forecast.expected_pairs,
                expected_pairs_if_alike: Forecast::of(rule, [a.midpoint(b); 2]).expected_pairs,
                power_without_stop: self.power,
            }),
            ..self
        }
    }

    /// It takes at least as many as a fixed size does. Sizes are tried a tenth apart.
    fn enough_with_a_stop(&self) -> Option<usize> {
        let larger = |pairs: &usize| Some(pairs + pairs.div_ceil(10));
        let sizes = std::iter::successors(self.pairs_for_80_percent, larger);
        sizes
            .take_while(|&pairs| pairs <= MOST_PAIRS)
            .find(|&pairs| {
                let rule = StopRule::of_one_test(pairs, self.alpha);
                Forecast::of(&rule, self.rates).power >= USUAL_POWER
            })
    }

    pub fn advice(&self) -> String {
        advice(self.pairs_for_80_percent)
    }

    /// Whether even the largest possible effect would go undetected.
    fn is_hopeless(&self) -> bool {
        mcnemar_power([0.0, 1.0], self.pairs, self.alpha) < 0.5
    }
}

/// The chance of showing that two equal pass rates are within a margin of each other.
pub struct EquivalencePower {
    pub power: f64,
    pub margin: f64,
    /// The share of pairs that disagree by chance.
    pub flips: f64,
    pairs: usize,
}

impl EquivalencePower {
    fn finding(&self) -> Option<Finding> {
        if self.power >= USUAL_POWER {
            return None;
        }
        let enough = (1..=MOST_PAIRS)
            .find(|&pairs| equivalence_power(self.flips, pairs, self.margin) >= USUAL_POWER);
        let message = format!(
            "With {}, the plan is too small to decide its equivalence rule reliably.",
            in_tasks(self.pairs)
        );
        Some(Underpowered(message, enough).raise())
    }
}

pub struct PlanPower {
    /// `None` unless the primary endpoint is the pass rate.
    pub primary: Option<TestPower>,
    /// One for each rule that pass rates are the same.
    pub equivalences: Vec<EquivalencePower>,
    pub findings: Vec<Finding>,
}

impl PlanPower {
    /// Repeats of a task may all come out alike, so only tasks are counted.
    pub fn of(frozen: &Frozen) -> Self {
        let plan = &frozen.plan;
        let primary = plan.primary_comparison();
        let mut test = TestPower::of(
            plan.primary.expected_rates.unwrap_or(FALLBACK_RATES),
            frozen.tasks_in(&primary.stratum),
            plan.alpha / plan.tests().len() as f64,
        );
        if let Some(rule) = StopRule::of(frozen) {
            test = test.stopped_by(&rule);
        }
        let tests_pass_rate = primary.endpoint == Endpoint::Passed;
        let equivalences = equivalences(frozen);

        let mut findings = Vec::new();
        findings.extend(primary_finding(&test, tests_pass_rate));
        findings.extend(equivalences.iter().filter_map(EquivalencePower::finding));
        Self {
            primary: tests_pass_rate.then_some(test),
            equivalences,
            findings,
        }
    }
}

fn equivalences(frozen: &Frozen) -> Vec<EquivalencePower> {
    let flips = frozen.plan.primary.expected_flips.unwrap_or(FALLBACK_FLIPS);
    let mut equivalences = Vec::new();
    for form in frozen.plan.forms() {
        if let Form::Same(compared, margin) = form
            && compared.endpoint == Endpoint::Passed
        {
            let pairs = frozen.tasks_in(&compared.stratum);
            equivalences.push(EquivalencePower {
                power: equivalence_power(flips, pairs, margin),
                margin,
                flips,
                pairs,
            });
        }
    }
    equivalences
}

fn primary_finding(test: &TestPower, tests_pass_rate: bool) -> Option<Finding> {
    let message = if test.is_hopeless() {
        format!(
            "With {} no result at all can reach p <= {}: the plan is too small to decide.",
            in_tasks(test.pairs),
            written_alpha(test.alpha)
        )
    } else if tests_pass_rate && test.power < USUAL_POWER {
        format!(
            "With power {:.3}, the plan is too small for its primary test to decide reliably.",
            test.power
        )
    } else {
        return None;
    };
    Some(Underpowered(message, test.pairs_for_80_percent).raise())
}

fn advice(enough_pairs: Option<usize>) -> String {
    match enough_pairs {
        Some(pairs) => format!("{pairs} pairs give {USUAL_POWER}."),
        None => format!("Even {MOST_PAIRS} pairs would not give {USUAL_POWER}."),
    }
}

fn in_tasks(pairs: usize) -> String {
    match pairs {
        1 => "1 task".into(),
        _ => format!("{pairs} tasks"),
    }
}
