//! Whether a plan has enough tasks to decide what it asks.

use optotype_base::finding::{Finding, finding};
use optotype_stats::{equivalence_power, mcnemar_power, pairs_for_power};
use serde::Serialize;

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

/// The chance that McNemar's exact test detects a difference between two pass rates.
#[derive(Serialize)]
pub struct TestPower {
    pub power: f64,
    pub pairs: usize,
    pub rates: [f64; 2],
    /// Two-sided.
    pub alpha: f64,
    pub pairs_for_80_percent: Option<usize>,
}

impl TestPower {
    pub fn of(rates: [f64; 2], pairs: usize, alpha: f64) -> Self {
        Self {
            power: mcnemar_power(rates, pairs, alpha),
            pairs,
            rates,
            alpha,
            pairs_for_80_percent: pairs_for_power(rates, alpha, USUAL_POWER, MOST_PAIRS),
        }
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
    pub fn of(frozen: &Frozen) -> Self {
        let plan = &frozen.plan;
        let primary = plan.primary_comparison();
        let test = TestPower::of(
            plan.primary.expected_rates.unwrap_or(FALLBACK_RATES),
            independent_pairs(frozen, &primary.stratum),
            plan.alpha / plan.tests().len() as f64,
        );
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
            let pairs = independent_pairs(frozen, &compared.stratum);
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

/// Repeats of a task may all come out alike, so only tasks are counted.
fn independent_pairs(frozen: &Frozen, stratum: &str) -> usize {
    let tasks = frozen.tasks.iter();
    tasks.filter(|task| task.stratum == stratum).count()
}

fn primary_finding(test: &TestPower, tests_pass_rate: bool) -> Option<Finding> {
    let message = if test.is_hopeless() {
        format!(
            "With {} no result at all can reach p <= {}: the plan is too small to decide.",
            in_tasks(test.pairs),
            test.alpha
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
