//! Whether a plan's claims hold: yes, no, or not decided by the data.

#[cfg(test)]
mod tests;

use optotype_stats::{Estimate, written_p};
use serde::Serialize;

use crate::analysis::arms::Pairs;
use crate::analysis::contrast::{Contrast, Level, PairedAmounts};
use crate::analysis::wording::{Unit, written_estimate};
use crate::schema::condition::{Claim, Comparison, Condition, Endpoint, Form};
use crate::schema::plan::Plan;

/// Resampling fewer tasks than this, all alike, gives an interval of no width that means nothing.
const FEWEST_ALIKE: usize = 30;
/// The level that matches a 95% interval.
const INTERVAL_ALPHA: f64 = 0.05;

#[derive(Clone, Debug, Serialize)]
pub struct Judged {
    pub name: String,
    /// `None` when an interval, or missing pairs, leave it open.
    pub holds: Option<bool>,
    pub evidence: String,
    #[serde(skip)]
    pub open_by_interval: bool,
}

/// The ruling on one condition.
struct Ruling {
    holds: Option<bool>,
    evidence: String,
    open_by_interval: bool,
}

impl Ruling {
    fn by_count(holds: Option<bool>, evidence: String) -> Self {
        Self {
            holds,
            evidence,
            open_by_interval: false,
        }
    }

    fn by_interval(holds: Option<bool>, evidence: String) -> Self {
        Self {
            holds,
            evidence,
            open_by_interval: holds.is_none(),
        }
    }
}

pub fn judge(claim: &Claim, plan: &Plan, pairs: &Pairs<'_>, tests: &[Contrast]) -> Judged {
    let rulings: Vec<Ruling> = claim
        .when
        .iter()
        .map(|condition| rule_on(condition, plan, pairs, tests))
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

fn rule_on(condition: &Condition, plan: &Plan, pairs: &Pairs<'_>, tests: &[Contrast]) -> Ruling {
    let primary = plan.primary_comparison();
    let stratum = condition.stratum(&primary);
    let Some(form) = condition.form(&primary) else {
        return Ruling::by_count(None, "this release cannot read the condition".into());
    };
    match form {
        Form::Count(arm) => counted(condition, pairs, arm, stratum),
        Form::Better(claimed) => better(&claimed, tests, plan.alpha),
        Form::BetterBy(claimed, share) => better_by(&claimed, &pairs.amounts(&claimed), share),
        Form::Same(claimed, margin) => same(&claimed, &pairs.amounts(&claimed), margin),
        Form::Level(arm, endpoint, bounds) => {
            let level = pairs.level(arm, stratum, endpoint);
            level_within(&level, arm, endpoint, bounds)
        }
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

/// Yes if the interval is wholly inside the bounds, and no if it is wholly outside.
fn inside([low, high]: [f64; 2], [least, most]: [f64; 2]) -> Option<bool> {
    if high < least || low > most {
        Some(false)
    } else if low > least && high < most {
        Some(true)
    } else {
        None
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

fn better_by(claimed: &Comparison, amounts: &PairedAmounts, share: f64) -> Ruling {
    let [a, b] = &claimed.arms;
    let endpoint = claimed.endpoint;
    let relative = amounts.relative();
    let test = amounts.test();
    let clears_share =
        relative.and_then(|change| inside(improvement(change, endpoint), [share, f64::MAX]));
    let arms_ever_differ = test.only_a + test.only_b > 0;
    let holds = match clears_share {
        // A change in a handful of tasks can have a narrow interval, so the exact test must agree.
        Some(true) if test.p <= INTERVAL_ALPHA => Some(true),
        Some(false) if arms_ever_differ || amounts.tasks() >= FEWEST_ALIKE => Some(false),
        _ => None,
    };
    let written = written_estimate(relative, Unit::Percent);
    let p = written_p(test.p);
    Ruling::by_interval(
        holds,
        format!("{endpoint}, {b} against {a}: {written}, p = {p}"),
    )
}

/// The interval of a change, turned so that more is better.
fn improvement(change: Estimate, endpoint: Endpoint) -> [f64; 2] {
    let sign = if endpoint.more_is_better() { 1.0 } else { -1.0 };
    // An end with no bound must still lie inside a range that stops at `f64::MAX`.
    let [one, other] = change.interval.map(|end| (sign * end).min(f64::MAX / 2.0));
    [one.min(other), one.max(other)]
}

fn better(claimed: &Comparison, tests: &[Contrast], alpha: f64) -> Ruling {
    let registered = tests
        .iter()
        .find(|test| test.comparison.is_same_test(claimed) && test.pairs > 0);
    let Some(test) = registered else {
        return Ruling::by_count(None, "no pairs".into());
    };
    let is_same_order = test.comparison.arms == claimed.arms;
    let wins = if is_same_order {
        test.only_b
    } else {
        test.only_a
    };
    let losses = test.only_a + test.only_b - wins;
    let p = test.p_holm.unwrap_or(test.p);
    let evidence = format!(
        "{} better in {wins}, worse in {losses}, p = {}",
        claimed.arms[1],
        written_p(p)
    );
    Ruling::by_count(Some(p <= alpha && wins > losses), evidence)
}

fn counted(condition: &Condition, pairs: &Pairs<'_>, arm: &str, stratum: &str) -> Ruling {
    let passed = pairs.passed(arm, stratum);
    let at_worst = passed.k;
    let at_best = passed.k + pairs.missing(stratum);
    let mut bounds_met = Vec::new();
    if let Some(least) = condition.at_least {
        bounds_met.push(settled(at_worst >= least, at_best >= least));
    }
    if let Some(most) = condition.at_most {
        bounds_met.push(settled(at_worst <= most, at_best <= most));
    }
    if let Some(least) = condition.rate_at_least {
        bounds_met.push(passed.value.map(|rate| rate >= least));
    }
    if let Some(most) = condition.rate_at_most {
        bounds_met.push(passed.value.map(|rate| rate <= most));
    }
    let evidence = format!("{arm} passed {}/{} {stratum}", passed.k, passed.n);
    Ruling::by_count(all_of(&bounds_met), evidence)
}

/// A count is settled only if it would stand however the missing pairs had come out.
fn settled(if_all_failed: bool, if_all_passed: bool) -> Option<bool> {
    (if_all_failed == if_all_passed).then_some(if_all_failed)
}
