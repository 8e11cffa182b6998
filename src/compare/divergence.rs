//! Where two trials of one task parted, and why. Steps are numbered from 1.

use std::ops::RangeInclusive;

use serde::Serialize;

use crate::agent::rows::trial::{StepRow, Trial};

#[derive(Serialize)]
pub struct Divergence {
    /// The first step whose action, or the screen after it, differs. `None` if none does.
    pub step: Option<usize>,
    pub cause: String,
}

impl Divergence {
    pub fn of(a: &Trial, b: &Trial) -> Self {
        if a.own_agent.is_some() || b.own_agent.is_some() {
            let cause = "unknown: a command's steps are not recorded".into();
            return Self { step: None, cause };
        }
        for (number, (in_a, in_b)) in (1..).zip(a.steps.iter().zip(&b.steps)) {
            if in_a.signature != in_b.signature {
                return Self::of_screens(a, b, number);
            }
            if in_a.action != in_b.action {
                return Self::of_actions(a, b, number);
            }
        }
        Self::of_endings(a, b)
    }

    fn at(step: usize, cause: impl Into<String>) -> Self {
        Self {
            step: Some(step),
            cause: cause.into(),
        }
    }

    /// The screens differ at the start of this step, so the step before it is to blame.
    fn of_screens(a: &Trial, b: &Trial, step: usize) -> Self {
        if step == 1 {
            return Self::at(1, "the first screens differ");
        }
        let before = step - 1;
        let cause = treated_apart(a, b, before..=before, Until::AfterAction)
            .or_else(|| treated_apart(a, b, step..=step, Until::Decision))
            .unwrap_or_else(|| "unknown: the same action led to another screen".into());
        Self::at(before, cause)
    }

    fn of_actions(a: &Trial, b: &Trial, step: usize) -> Self {
        match treated_apart(a, b, 1..=step, Until::Decision) {
            Some(cause) => Self::at(step, cause),
            None => Self::at(step, why_chosen_differently(a, b, step)),
        }
    }

    /// The trials agree for as long as both went on.
    fn of_endings(a: &Trial, b: &Trial) -> Self {
        let last = a.steps.len().min(b.steps.len()).max(1);
        if let Some(cause) = treated_apart(a, b, last..=last + 1, Until::Decision) {
            return Self::at(last, cause);
        }
        if a.steps.len() != b.steps.len() {
            let cause = format!("A ended as {}, and B as {}", a.outcome, b.outcome);
            return Self::at(last, cause);
        }
        let cause = treated_apart(a, b, 1..=last, Until::AfterAction)
            .unwrap_or_else(|| "unknown: every step was the same".into());
        Self { step: None, cause }
    }
}

fn why_chosen_differently(a: &Trial, b: &Trial, step: usize) -> &'static str {
    let so_far = || a.steps.iter().zip(&b.steps).take(step);
    if a.steps[step - 1].reply.model != b.steps[step - 1].reply.model {
        "another model answered"
    } else if so_far().any(|(in_a, in_b)| image_file(in_a) != image_file(in_b)) {
        "the images sent differ"
    } else if a.system != b.system || so_far().any(|(in_a, in_b)| in_a.sent_text != in_b.sent_text)
    {
        "the text sent differs"
    } else {
        "the model chose differently on the same screens and text"
    }
}

fn image_file(step: &StepRow) -> Option<&str> {
    Some(&step.image.as_ref()?.file)
}

/// How much of a step counts. Its noise comes with its action, after the model has decided.
#[derive(Clone, Copy, PartialEq)]
enum Until {
    Decision,
    AfterAction,
}

/// What one trial had and the other did not, at the latest of these steps where there is any.
/// `until` bears on the last step only; the earlier ones count whole.
fn treated_apart(
    a: &Trial,
    b: &Trial,
    steps: RangeInclusive<usize>,
    until: Until,
) -> Option<String> {
    let last = *steps.end();
    for step in steps.rev() {
        let until = if step == last {
            until
        } else {
            Until::AfterAction
        };
        let in_a = treatments(a, step, until);
        let in_b = treatments(b, step, until);
        let only_a = in_a.iter().filter(|had| !in_b.contains(had));
        let only_b = in_b.iter().filter(|had| !in_a.contains(had));
        let mut differences = Vec::new();
        differences.extend(only_a.map(|had| format!("{had} in A")));
        differences.extend(only_b.map(|had| format!("{had} in B")));
        if !differences.is_empty() {
            return Some(format!("{}, at step {step}", differences.join(" and ")));
        }
    }
    None
}

/// The interventions and the noise that a trial met at a step.
fn treatments(trial: &Trial, step: usize, until: Until) -> Vec<String> {
    let mut met: Vec<String> = trial
        .interventions
        .iter()
        .filter(|made| made.step == step)
        .map(|made| format!("{}: {}", made.policy, made.kind))
        .collect();
    if until == Until::AfterAction
        && let Some(row) = trial.steps.get(step - 1)
        && let Some(noise) = row.noise
    {
        met.push(format!("noise: {noise}"));
    }
    met
}
