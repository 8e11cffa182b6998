//! Recorded steps, turned back into the request that followed them.

use optotype_image::Encoded;

use crate::agent::arm::{Arm, LoopRules};
use crate::agent::history::{History, Sight};
use crate::agent::policy;
use crate::agent::policy::settings::PolicySpec;
use crate::agent::policy::{Order, Past, StuckDetector};
use crate::agent::rows::trial::StepRow;
use crate::agent::task::definition::Definition;
use crate::editions::Edition;
use crate::model::Request;

/// Only an unchanged repeat has one action to propose again.
const REPEATED: StuckDetector = StuckDetector {
    after: 2,
    cycles: usize::MAX / 2,
};

/// How a screen begins within the sent text of a row that has no screen text of its own. All such
/// rows are of edition 1, so this never follows a later edition's wording.
const START_OF_SCREEN: &str = "\n\nURL: ";

/// The index of the first step that began with the agent stuck, repeating the step before it.
pub fn first_stuck_step(steps: &[StepRow]) -> Option<usize> {
    (1..steps.len()).find(|&now| {
        let past = Past {
            steps: &steps[..now],
            signature: &steps[now].signature,
        };
        REPEATED.find(&past, 0).is_some()
    })
}

/// What `policy` would have had sent at the last of the `recorded` steps, given all before it.
/// `images` holds each step's screenshot.
pub fn request_at(
    edition: Edition,
    arm: &Arm,
    rules: &LoopRules,
    task: &Definition,
    recorded: &[StepRow],
    images: Vec<Option<Encoded>>,
    policy: Option<&PolicySpec>,
) -> Request {
    let wording = &edition.contents().wording;
    let mut history = History::new(arm, rules, task, wording);
    for (step, image) in recorded.iter().zip(images) {
        let text = screen_text(step, &history.task_prompt).into();
        history.sights.push(Sight {
            text,
            image,
            offer: step.offered.clone(),
        });
    }
    let (now, steps) = recorded.split_last().expect("a step was recorded");
    let past = Past {
        steps,
        signature: &now.signature,
    };
    let mut hidden = Vec::new();
    let mut notes = Vec::new();
    if let Some(spec) = policy {
        for order in policy::build(spec, wording).before_request(&past) {
            match order {
                Order::Hide(steps) => hidden = steps,
                Order::Note(note) => notes.push(note),
                _ => {}
            }
        }
    }
    let screen = &history.sights[steps.len()];
    history.prompt(steps, &hidden, &notes, screen).request
}

pub fn screen_text<'a>(step: &'a StepRow, task_prompt: &str) -> &'a str {
    if let Some(text) = &step.screen_text {
        return text;
    }
    let sent = step.sent_text.as_str();
    let before_task = sent.strip_suffix(task_prompt).unwrap_or(sent).trim_end();
    match before_task.rfind(START_OF_SCREEN) {
        Some(start) => before_task[start..].trim_start(),
        None => before_task,
    }
}
