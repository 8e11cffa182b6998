//! Checks that a trial got the treatment of its arm, and nothing else.

use std::collections::HashMap;

use optotype_base::geom::Size;
use serde_json::json;

use super::own_agents;
use crate::agent::rows::episodes::{Episodes, TrialRow};
use crate::agent::rows::trial::{StepRow, Trial};
use crate::agent::task::definition::Definition;
use crate::agent::task::has_word;
use crate::experiment::registration::{Frozen, FrozenArm};
use crate::model::provider::FEWEST_IMAGE_TOKENS;
use crate::model::provider::Rule;
use crate::stack::delivery::Delivery;

/// A plan's arms and tasks, ready to hold many trials against.
pub struct Treatments<'a> {
    arms: &'a [FrozenArm],
    tasks: HashMap<&'a str, &'a Definition>,
}

impl<'a> Treatments<'a> {
    pub fn of(frozen: &'a Frozen) -> Self {
        Self {
            arms: &frozen.arms,
            tasks: frozen.tasks.iter().map(|task| (&*task.id, task)).collect(),
        }
    }

    /// The first way in which the trial's treatment was wrong.
    pub fn violation(&self, episodes: &Episodes, row: &TrialRow) -> Option<String> {
        let arm = self.arms.iter().find(|arm| arm.settings.name == row.arm);
        match arm.zip(self.tasks.get(&*row.task)) {
            Some((arm, task)) => violation(arm, task, episodes, row),
            None => Some(format!(
                "{} in arm {} is not in the plan",
                row.task, row.arm
            )),
        }
    }
}

fn violation(
    arm: &FrozenArm,
    task: &Definition,
    episodes: &Episodes,
    row: &TrialRow,
) -> Option<String> {
    let place = format!("{}, arm {}", row.task, row.arm);
    if let Some(spoiled) = &row.trial.spoiled {
        let fix = spoiled.fix.trim_end_matches('.');
        return Some(format!("{place}: {} {fix}", spoiled.message));
    }

    if let Some(run) = &row.trial.own_agent
        && !row.trial.was_cut_short()
    {
        let problem = own_agents::violation(&arm.settings, run)?;
        return Some(format!("{place}: {problem}"));
    }

    let provider_rule = episodes.rules.get(&row.arm);
    let mut models_own_words = String::new();
    for (number, step) in (1..).zip(&row.trial.steps) {
        for consult in &row.trial.consults {
            if consult.step == number {
                models_own_words += &format!(" {}", consult.reply.text);
            }
        }
        if let Some(problem) = wrong_image(arm, provider_rule, step) {
            return Some(format!("{place}, step {number}: {problem}"));
        }
        if leaks_answer(task, &row.trial, step, &models_own_words) {
            let problem = "the pixels-only answer was in text that the harness sent";
            return Some(format!("{place}, step {number}: {problem}"));
        }
        models_own_words += &format!(" {} {}", step.reply.text, json!(step.reply.calls));
    }
    None
}

fn wrong_image(arm: &FrozenArm, provider_rule: Option<&Rule>, step: &StepRow) -> Option<String> {
    let sent = step.image.as_ref().map(|image| image.size);
    match (arm.delivers, sent) {
        (None, None) => None,
        (None, Some(_)) => Some("an image was sent to the no-image arm".into()),
        (Some(_), None) => Some("no image was sent".into()),
        (Some(wanted), Some(sent)) if !is_right_size(arm, sent, wanted) => {
            Some(format!("the image was {sent}, not the arm's {wanted}"))
        }
        (Some(_), Some(sent)) => too_few_tokens(provider_rule, step, sent),
    }
}

fn is_right_size(arm: &FrozenArm, sent: Size, wanted: Size) -> bool {
    if arm.settings.delivery() != Delivery::Server {
        return sent == wanted;
    }
    // A server rounds in its own way, and one that is given no limit may send any size.
    let has_no_limit = arm.settings.path.is_some_and(|path| !path.limits_size());
    let is_close =
        sent.width.abs_diff(wanted.width) <= 1 && sent.height.abs_diff(wanted.height) <= 1;
    has_no_limit || is_close
}

fn too_few_tokens(provider_rule: Option<&Rule>, step: &StepRow, sent: Size) -> Option<String> {
    let fewest = provider_rule.map_or(FEWEST_IMAGE_TOKENS, |rule| rule.fewest_tokens(sent));
    let usage = &step.reply.usage;
    let reported = usage.counted_image_tokens().or(usage.input_tokens)?;
    // Some servers report zero for a count that they do not keep.
    if reported == 0 || reported >= fewest {
        return None;
    }
    Some(format!(
        "the model reported {reported} input tokens, too few for the image to have arrived"
    ))
}

/// What the model itself said may come back to it, and is no leak.
fn leaks_answer(task: &Definition, trial: &Trial, step: &StepRow, models_own_words: &str) -> bool {
    task.pixels_only.iter().any(|answer| {
        let was_sent = has_word(&trial.system, answer) || has_word(&step.sent_text, answer);
        was_sent && !has_word(models_own_words, answer)
    })
}
