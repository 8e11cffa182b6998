//! Whether a plan's claims hold: yes, no, or not decided by the data.

use optotype_stats::{Estimate, written_p};
use serde::Serialize;

use crate::analysis::arms::{ArmResult, Pairs};
use crate::analysis::contrast::Contrast;
use crate::schema::condition::{Claim, Comparison, Condition, Form};
use crate::schema::plan::Plan;

/// Resampling fewer tasks than this, all alike, gives an interval of no width that means nothing.
const FEWEST_ALIKE: usize = 30;

#[derive(Clone, Debug, Serialize)]
pub struct Judged {
    pub name: String,
    /// `None` when an interval, or missing pairs, leave it open.
    pub holds: Option<bool>,
    pub evidence: String,
    #[serde(skip)]
    pub open_by_interval: bool,
}

type Ruling = (Option<bool>, String);

pub fn judge(claim: &Claim, plan: &Plan, pairs: &Pairs<'_>, tests: &[Contrast]) -> Judged {
    let (primary, mut open_by_interval) = (plan.primary_comparison(), false);
    let one = |condition: &Condition| {
        let stratum = condition.stratum(&primary);
        let ruling = match condition.form(&primary) {
            None => return (None, "this release cannot read the condition".into()),
            Some(Form::Count(arm)) => return counted(condition, &pairs.result(arm, stratum)),
            Some(Form::Better(claimed)) => return tested(&claimed, tests, plan.alpha),
            Some(Form::BetterBy(claimed, share)) => better_by(&pairs.contrast(&claimed), share),
            Some(Form::Same(claimed, margin)) => {
                let Contrast {
                    difference, tasks, ..
                } = pairs.contrast(&claimed);
                let what = format!(
                    "{}, {} less {}",
                    claimed.endpoint, claimed.arms[1], claimed.arms[0]
                );
                between(
                    &what,
                    claimed.endpoint.is_share().then_some(" points"),
                    difference,
                    tasks,
                    [-margin, margin],
                )
            }
            Some(Form::Level(arm, endpoint, bounds)) => {
                let level = pairs.level(arm, stratum, endpoint);
                between(
                    &format!("{endpoint} in {arm}"),
                    endpoint.is_share().then_some("%"),
                    level.estimate,
                    level.out_of as usize,
                    bounds,
                )
            }
        };
        open_by_interval |= ruling.0.is_none();
        ruling
    };
    let (holds, evidence): (Vec<Option<bool>>, Vec<String>) = claim.when.iter().map(one).unzip();
    Judged {
        name: claim.name.clone(),
        holds: all_of(&holds),
        evidence: evidence.join("; "),
        open_by_interval,
    }
}

fn all_of(parts: &[Option<bool>]) -> Option<bool> {
    if parts.contains(&Some(false)) {
        Some(false)
    } else {
        (!parts.contains(&None)).then_some(true)
    }
}

/// Yes if the interval is wholly inside the bounds, and no if it is wholly outside.
fn inside([low, high]: [f64; 2], [least, most]: [f64; 2]) -> Option<bool> {
    if high < least || low > most {
        Some(false)
    } else {
        (low > least && high < most).then_some(true)
    }
}

/// With a `unit`, it is in hundredths.
fn written(what: &str, estimate: Option<Estimate>, unit: Option<&str>) -> String {
    let (scale, unit) = unit.map_or((1.0, ""), |unit| (100.0, unit));
    estimate.map_or(
        format!("{what}: too little data"),
        |Estimate {
             value,
             interval: [low, high],
         }| {
            format!(
                "{what}: {:.1}{unit} [{:.1}, {:.1}]",
                value * scale,
                low * scale,
                high * scale
            )
        },
    )
}

fn between(
    what: &str,
    unit: Option<&str>,
    estimate: Option<Estimate>,
    count: usize,
    bounds: [f64; 2],
) -> Ruling {
    let usable = estimate
        .filter(|estimate| estimate.interval[0] < estimate.interval[1] || count >= FEWEST_ALIKE);
    (
        usable.and_then(|estimate| inside(estimate.interval, bounds)),
        written(what, usable, unit),
    )
}

fn better_by(contrast: &Contrast, share: f64) -> Ruling {
    let Comparison {
        arms: [a, b],
        endpoint,
        ..
    } = &contrast.comparison;
    let sign = if endpoint.more_is_better() { 1.0 } else { -1.0 };
    let holds = contrast.relative.and_then(|relative| {
        let gains = relative
            .interval
            .map(|end| (sign * end).min(f64::MAX / 2.0));
        inside(
            [gains[0].min(gains[1]), gains[0].max(gains[1])],
            [share, f64::MAX],
        )
    });
    // A change in a handful of tasks can have a narrow interval, so the exact test must agree.
    let is_shown = |&holds: &bool| {
        if holds {
            contrast.p <= 0.05
        } else {
            contrast.only_a + contrast.only_b > 0 || contrast.tasks >= FEWEST_ALIKE
        }
    };
    (
        holds.filter(is_shown),
        format!(
            "{}, p = {}",
            written(
                &format!("{endpoint}, {b} against {a}"),
                contrast.relative,
                Some("%")
            ),
            written_p(contrast.p)
        ),
    )
}

fn tested(claimed: &Comparison, tests: &[Contrast], alpha: f64) -> Ruling {
    let Some(test) = tests
        .iter()
        .find(|test| test.comparison.is_same_test(claimed) && test.pairs > 0)
    else {
        return (None, "no pairs".into());
    };
    let (wins, losses) = if test.comparison.arms == claimed.arms {
        (test.only_b, test.only_a)
    } else {
        (test.only_a, test.only_b)
    };
    let p = test.p_holm.unwrap_or(test.p);
    (
        Some(p <= alpha && wins > losses),
        format!(
            "{} better in {wins}, worse in {losses}, p = {}",
            claimed.arms[1],
            written_p(p)
        ),
    )
}

fn counted(condition: &Condition, result: &ArmResult) -> Ruling {
    let (passed, at_best) = (result.passed.k, result.passed.k + result.missing);
    // A count is settled only if it would stand however the missing pairs had come out.
    let settled = |worst: bool, best: bool| (worst == best).then_some(worst);
    let bounds = [
        condition
            .at_least
            .map(|least| settled(passed >= least, at_best >= least)),
        condition
            .at_most
            .map(|most| settled(at_best <= most, passed <= most)),
        condition
            .rate_at_least
            .map(|least| result.passed.value.map(|rate| rate >= least)),
        condition
            .rate_at_most
            .map(|most| result.passed.value.map(|rate| rate <= most)),
    ];
    (
        all_of(&bounds.into_iter().flatten().collect::<Vec<_>>()),
        format!(
            "{} passed {passed}/{} {}",
            result.arm, result.passed.n, result.stratum
        ),
    )
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::schema::condition::Endpoint;

    #[test]
    fn equivalence_is_open_until_the_interval_is_inside_or_outside() {
        let same = |only_a: usize, only_b: usize, pairs: usize| {
            let counts = optotype_stats::PairCounts {
                only_a,
                only_b,
                both: pairs / 2 - only_a,
                neither: pairs / 2 - only_b,
            };
            between("", None, counts.difference(), pairs, [-0.03, 0.03]).0
        };
        assert_eq!(
            [
                same(4, 4, 100),
                same(42, 42, 1014),
                same(30, 60, 1014),
                same(20, 90, 1014)
            ],
            [None, Some(true), None, Some(false)]
        );
    }

    #[test]
    fn a_relative_change_is_open_until_its_interval_clears_the_share() {
        let fell = |tasks: usize, kept: f64| {
            let pair = |task: usize| {
                vec![[
                    [(task % 7) as f64, 10.0],
                    [kept * (task * 3 % 7) as f64, 10.0],
                ]]
            };
            let comparison = Comparison {
                arms: Default::default(),
                stratum: String::new(),
                endpoint: Endpoint::Repeats,
            };
            better_by(
                &Contrast::of(&comparison, &Vec::from_iter((0..tasks).map(pair)), 1),
                0.3,
            )
            .0
        };
        assert_eq!(
            [
                fell(700, 0.5),
                fell(700, 0.7),
                fell(700, 0.9),
                fell(7, 0.5),
                fell(5, 0.0)
            ],
            [Some(true), None, Some(false), None, None]
        );
    }
}
