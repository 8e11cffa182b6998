//! Recorded steps, turned back into the request that followed them.

use optotype_image::Encoded;

use super::history::{History, Sight};
use super::policy::{self, Detector, Order, Past};
use super::prompts;
use crate::editions::Edition;
use crate::model::Request;
use crate::schema::arm::{Arm, LoopRules};
use crate::schema::policy::PolicySpec;
use crate::schema::task::Definition;
use crate::schema::trial::StepRow;

/// Only an unchanged repeat has one action to propose again.
const REPEATED: Detector = Detector {
    after: 2,
    cycles: usize::MAX / 2,
};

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
    _edition: Edition,
    arm: &Arm,
    rules: &LoopRules,
    task: &Definition,
    recorded: &[StepRow],
    images: Vec<Option<Encoded>>,
    policy: Option<&PolicySpec>,
) -> Request {
    let mut history = History::new(arm, rules, prompts::task(task, rules));
    for (step, image) in recorded.iter().zip(images) {
        let text = history.screen_text(step).into();
        history.sights.push(Sight { text, image });
    }
    let (now, steps) = recorded.split_last().expect("a step was recorded");
    let past = Past {
        steps,
        signature: &now.signature,
    };
    let mut hidden = Vec::new();
    let mut notes = Vec::new();
    if let Some(spec) = policy {
        for order in policy::build(spec).before_request(&past) {
            match order {
                Order::Hide(steps) => hidden = steps,
                Order::Note(note) => notes.push(note),
                _ => {}
            }
        }
    }
    let screen = &history.sights[steps.len()];
    history.request(steps, &hidden, &notes, screen).0
}
