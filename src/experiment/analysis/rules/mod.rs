//! Whether a plan's claims hold: yes, no, or not decided by the data.

mod attainable;
mod ruling;
#[cfg(test)]
mod tests;
mod tipping;

use optotype_stats::{Estimate, stated_p};
use serde::Serialize;

pub use self::attainable::unattainable_rule;
use self::ruling::{FEWEST_ALIKE, Ruling, Tested, better_by, inside};
use self::tipping::could_tip;
use super::arms::Pairs;
use super::contrast::{Contrast, Level, PairedAmounts};
use super::stopping::Stop;
use super::wording::{Unit, written_estimate};
use crate::agent::endpoints::Endpoint;
use crate::experiment::plan::Plan;
use crate::experiment::plan::condition::{Claim, Comparison, Condition, Form};

#[derive(Clone, Debug, Serialize)]
pub struct Judged {
    pub name: String,
    /// `None` when an interval, or missing pairs, leave it open.
    pub holds: Option<bool>,
    pub evidence: String,
    #[serde(skip)]
    pub open_by_interval: bool,
}

pub fn judge(
    claim: &Claim,
    plan: &Plan,
    pairs: &Pairs<'_>,
    tests: &[Contrast],
    stop: Option<&Stop>,
) -> Judged {
    let rulings: Vec<Ruling> = claim
        .when
        .iter()
        .map(|condition| {
            let stopped = stop.and_then(|stop| at_the_stop(condition, plan, tests, stop));
            stopped.unwrap_or_else(|| rule_on(condition, plan, pairs, tests))
        })
        .collect();
    let holds: Vec<Option<bool>> = rulings.iter().map(|ruling| ruling.holds).collect();
    let evidence: Vec<&str> = rulings.iter().map(|ruling| &*ruling.evidence).collect();
    Judged {
        name: claim.name.clone(),
        holds: all_of(&holds),
        evidence: evidence.join("; "),
        open_by_interval: rulings.iter().any(|ruling| ruling.open_by_interval),
    }
}

/// `None` if the stop does not bear on it. A count already allows for pairs that were not run.
fn at_the_stop(
    condition: &Condition,
    plan: &Plan,
    tests: &[Contrast],
    stop: &Stop,
) -> Option<Ruling> {
    let primary = plan.primary_comparison();
    if condition.stratum(&primary) != stop.stratum {
        return None;
    }
    match condition.form(&primary)? {
        Form::Count(_) => None,
        Form::Better(claimed) if claimed.is_same_test(&primary) => {
            let holds = stop.is_better(primary.side_of(&claimed.arms[1])?);
            let evidence = better(&claimed, tests, plan.alpha).evidence;
            Some(Ruling::by_count(holds, evidence))
        }
        _ => {
            let evidence = "it needs every task, and the run stopped early";
            Some(Ruling::by_count(None, evidence.into()))
        }
    }
}

fn rule_on(condition: &Condition, plan: &Plan, pairs: &Pairs<'_>, tests: &[Contrast]) -> Ruling {
    let primary = plan.primary_comparison();
    let stratum = condition.stratum(&primary);
    let Some(form) = condition.form(&primary) else {
        return Ruling::by_count(None, "this release cannot read the condition".into());
    };
    let ruling = match &form {
        Form::Count(arm) => counted(condition, pairs, arm, stratum),
        Form::Better(claimed) => better(claimed, tests, plan.alpha),
        Form::BetterBy(claimed, share) => match registered(claimed, tests) {
            Some(test) => better_by(&in_order(claimed, test, pairs), *share, plan.alpha),
            None => Ruling::by_count(None, "no pairs".into()),
        },
        Form::Same(claimed, margin) => same(claimed, &pairs.amounts(claimed), *margin),
        Form::Level(arm, endpoint, bounds) => {
            let level = pairs.level(arm, stratum, *endpoint);
            level_within(&level, arm, *endpoint, *bounds)
        }
    };
    match ruling.holds {
        Some(holds) if could_tip(&form, holds, stratum, pairs, tests, plan.alpha) => {
            let evidence = format!(
                "{}, but trials with no result could tip it",
                ruling.evidence
            );
            Ruling::by_count(None, evidence)
        }
        _ => ruling,
    }
}

fn registered<'a>(claimed: &Comparison, tests: &'a [Contrast]) -> Option<&'a Contrast> {
    tests
        .iter()
        .find(|test| test.comparison.is_same_test(claimed))
}

/// A registered test's figures, with the arms in the order of the claim.
fn in_order(claimed: &Comparison, test: &Contrast, pairs: &Pairs<'_>) -> Contrast {
    if test.comparison == *claimed {
        return test.clone();
    }
    Contrast {
        p_holm: test.p_holm,
        ..pairs.contrast(claimed)
    }
}

fn all_of(parts: &[Option<bool>]) -> Option<bool> {
    if parts.contains(&Some(false)) {
        Some(false)
    } else if parts.contains(&None) {
        None
    } else {
        Some(true)
    }
}

/// The estimate, unless its interval has no width only because it rests on so few things.
fn usable(estimate: Option<Estimate>, count: usize) -> Option<Estimate> {
    estimate.filter(|estimate| estimate.interval[0] < estimate.interval[1] || count >= FEWEST_ALIKE)
}

fn level_within(level: &Level, arm: &str, endpoint: Endpoint, bounds: [f64; 2]) -> Ruling {
    let estimate = usable(level.estimate, level.out_of as usize);
    let holds = estimate.and_then(|estimate| inside(estimate.interval, bounds));
    let written = written_estimate(estimate, Unit::of_level(endpoint));
    Ruling::by_interval(holds, format!("{endpoint} in {arm}: {written}"))
}

fn same(claimed: &Comparison, amounts: &PairedAmounts, margin: f64) -> Ruling {
    let [a, b] = &claimed.arms;
    let endpoint = claimed.endpoint;
    let difference = usable(amounts.difference(), amounts.tasks());
    let holds = difference.and_then(|difference| inside(difference.interval, [-margin, margin]));
    let written = written_estimate(difference, Unit::of_difference(endpoint));
    Ruling::by_interval(holds, format!("{endpoint}, {b} less {a}: {written}"))
}

fn better(claimed: &Comparison, tests: &[Contrast], alpha: f64) -> Ruling {
    let Some(test) = registered(claimed, tests).filter(|test| test.pairs > 0) else {
        return Ruling::by_count(None, "no pairs".into());
    };
    let tested = Tested::of(claimed, test);
    let evidence = format!(
        "{} better in {}, worse in {}, {}",
        claimed.arms[1],
        tested.wins,
        tested.losses,
        stated_p(tested.p_holm)
    );
    Ruling::by_count(Some(tested.shows_better(alpha)), evidence)
}

fn counted(condition: &Condition, pairs: &Pairs<'_>, arm: &str, stratum: &str) -> Ruling {
    let count = pairs.count(arm, stratum, condition.of_first);
    let missing = count.planned - count.included;
    // It is settled only if it would stand however the missing pairs had come out.
    let mut possible = count.passed..=count.passed + missing;
    let as_it_is = condition.allows(count.passed, count.planned);
    let is_settled = possible.all(|passes| condition.allows(passes, count.planned) == as_it_is);
    let mut evidence = format!("{arm} passed {}/{} {stratum}", count.passed, count.included);
    if let Some(tasks) = condition.of_first {
        evidence += &format!(" of the first {tasks} tasks");
    }
    Ruling::by_count(is_settled.then_some(as_it_is), evidence)
}
