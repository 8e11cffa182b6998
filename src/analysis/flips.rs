//! Two of our own runs side by side: the pairs whose outcome differs, and where each pair parted.

use std::collections::BTreeMap;

use serde::Serialize;

use crate::schema::episodes::{Design, TrialRow};
use crate::schema::trial::Trial;
use crate::store::foreign::{Amount, Finished, Results};

#[derive(Debug, Serialize)]
pub struct Flip {
    pub task: String,
    pub passed_in: &'static str,
    /// The first step whose action, or the screen after it, differs. `None` if none does.
    pub step: Option<usize>,
    pub cause: String,
}

/// Each trial's last row, by a name that tells it from the others.
pub fn named<'a>(
    rows: &'a [TrialRow],
    arm: Option<&str>,
    with_arm: bool,
) -> BTreeMap<String, &'a TrialRow> {
    let name = |row: &TrialRow| {
        let repeat = if row.repeat > 0 {
            format!(" #{}", row.repeat + 1)
        } else {
            String::new()
        };
        format!(
            "{}{repeat}{}",
            row.task,
            if with_arm {
                format!(" [{}]", row.arm)
            } else {
                String::new()
            }
        )
    };
    rows.iter()
        .filter(|row| arm.is_none_or(|arm| arm == row.arm))
        .map(|row| (name(row), row))
        .collect()
}

/// A trial that was lost to an error counts as skipped.
pub fn results(trials: &BTreeMap<String, &TrialRow>, design: &Design) -> Results {
    let finished = |TrialRow { task, trial, .. }: &TrialRow| {
        let amounts = [
            ("steps", Some(trial.steps.len() as f64)),
            ("tokens", trial.tokens()),
            ("seconds", Some(trial.seconds())),
        ];
        (!trial.outcome.is_error()).then(|| Finished {
            passed: trial.passed(),
            cluster: Some(task.clone()),
            stratum: design
                .tasks
                .iter()
                .find(|known| known.id == *task)
                .map(|known| known.stratum.clone()),
            amounts: amounts
                .into_iter()
                .filter_map(|(name, amount)| Some((name, Amount::Known(amount?))))
                .collect(),
        })
    };
    trials
        .iter()
        .map(|(name, row)| (name.clone(), finished(row)))
        .collect()
}

pub fn between(a: &BTreeMap<String, &TrialRow>, b: &BTreeMap<String, &TrialRow>) -> Vec<Flip> {
    let pairs = a
        .iter()
        .filter_map(|(name, row)| Some((name, &row.trial, &b.get(name)?.trial)));
    let flipped = pairs.filter(|(_, a, b)| {
        a.passed() != b.passed() && !a.outcome.is_error() && !b.outcome.is_error()
    });
    let flip = |(name, a, b): (&String, &Trial, &Trial)| {
        let (step, cause) = divergence(a, b);
        Flip {
            task: name.clone(),
            passed_in: if a.passed() { "A" } else { "B" },
            step,
            cause,
        }
    };
    flipped.map(flip).collect()
}

/// What one trial had in these steps and the other did not.
fn treated_apart(
    a: &Trial,
    b: &Trial,
    steps: std::ops::RangeInclusive<usize>,
    with_noise: bool,
) -> Option<String> {
    let met = |trial: &Trial, step: usize| {
        let made = trial
            .interventions
            .iter()
            .filter(|made| made.step == step)
            .map(|made| format!("{}: {}", made.policy, made.kind));
        let noise = trial
            .steps
            .get(step - 1)
            .and_then(|step| step.noise)
            .filter(|_| with_noise || step < *steps.end());
        Vec::from_iter(made.chain(noise.map(|kind| format!("noise: {kind}"))))
    };
    steps.clone().rev().find_map(|step| {
        let (in_a, in_b) = (met(a, step), met(b, step));
        let only_a = in_a
            .iter()
            .filter(|one| !in_b.contains(one))
            .map(|one| format!("{one} in A"));
        let only_b = in_b
            .iter()
            .filter(|one| !in_a.contains(one))
            .map(|one| format!("{one} in B"));
        let all: Vec<String> = only_a.chain(only_b).collect();
        (!all.is_empty()).then(|| format!("{}, at step {step}", all.join(" and ")))
    })
}

fn divergence(a: &Trial, b: &Trial) -> (Option<usize>, String) {
    for (index, (one, other)) in a.steps.iter().zip(&b.steps).enumerate() {
        let number = index + 1;
        if one.signature != other.signature {
            let Some(before) = Some(index).filter(|&before| before > 0) else {
                return (Some(1), "the first screens differ".into());
            };
            let cause = treated_apart(a, b, before..=before, true).or(treated_apart(
                a,
                b,
                number..=number,
                false,
            ));
            return (
                Some(before),
                cause.unwrap_or("unknown: the same action led to another screen".into()),
            );
        }
        if one.action != other.action {
            let so_far = || a.steps.iter().zip(&b.steps).take(number);
            let file = |step: &crate::schema::trial::StepRow| {
                step.image.as_ref().map(|image| image.file.clone())
            };
            let cause = treated_apart(a, b, 1..=number, false).unwrap_or_else(|| match () {
                () if one.reply.model != other.reply.model => "another model answered".into(),
                () if so_far().any(|(one, other)| file(one) != file(other)) => {
                    "the images sent differ".into()
                }
                () if a.system != b.system
                    || so_far().any(|(one, other)| one.sent_text != other.sent_text) =>
                {
                    "the text sent differs".into()
                }
                () => "the model chose differently on the same screens and text".into(),
            });
            return (Some(number), cause);
        }
    }
    let shorter = a.steps.len().min(b.steps.len()).max(1);
    match treated_apart(a, b, shorter..=shorter + 1, false) {
        Some(cause) => (Some(shorter), cause),
        None if a.steps.len() != b.steps.len() => (
            Some(shorter),
            format!("A ended as {}, and B as {}", a.outcome, b.outcome),
        ),
        None => (
            None,
            treated_apart(a, b, 1..=shorter, true)
                .unwrap_or("unknown: every step was the same".into()),
        ),
    }
}
