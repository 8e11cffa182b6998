//! What one arm's trials would send and take, worked out without a request.

use super::registration::{Frozen, FrozenArm};
use crate::agent::arm::Protocol;
use crate::agent::prompts;
use crate::agent::task::definition::Definition;
use crate::agent::tools::schema;
use crate::device::{MOST_CHARACTERS, MOST_ELEMENTS};
use crate::model::provider::Rule;
use crate::model::volume::{Volume, predict_image, text_tokens};

/// One call of a tool, with no thinking.
const SHORT_REPLY_TOKENS: u64 = 30;
/// Beside its name, an element's row has an id, a role and a state.
const OTHER_CHARACTERS_OF_A_ROW: usize = 40;

/// The parts of a trial's requests, in tokens.
pub struct TrialShape {
    /// The system prompt and the tools.
    preamble: u64,
    task: u64,
    image: u64,
    longest_table: u64,
    longest_reply: u64,
    keep_images: u64,
    /// A policy's own calls count as steps.
    max_steps: u64,
}

impl TrialShape {
    pub fn of(frozen: &Frozen, arm: &FrozenArm, task: &Definition, rule: Option<&Rule>) -> Self {
        let rules = &frozen.plan.rules;
        let longest_table = if arm.settings.screenshot_only {
            0
        } else {
            MOST_ELEMENTS * (MOST_CHARACTERS + OTHER_CHARACTERS_OF_A_ROW)
        };
        let image = arm.delivers.map(|size| predict_image(size, rule).tokens);
        Self {
            preamble: text_tokens(preamble_length(frozen, arm)),
            task: text_tokens(prompts::task(task, rules, &frozen.edition.wording).len()),
            image: image.unwrap_or(0),
            longest_table: text_tokens(longest_table),
            longest_reply: arm.settings.model.max_tokens().into(),
            keep_images: rules.keep_images as u64,
            max_steps: rules.max_steps as u64,
        }
    }

    /// With short replies, one step and all of them; then all of them at their longest.
    ///
    /// Only the last counts element tables, whose size is not known until a page is open.
    pub fn volumes(&self) -> [Volume; 3] {
        let short_reply = SHORT_REPLY_TOKENS.min(self.longest_reply);
        [
            self.volume(1, 0, short_reply),
            self.volume(self.max_steps, 0, short_reply),
            self.volume(self.max_steps, self.longest_table, self.longest_reply),
        ]
    }

    /// Each request repeats the steps before it, but for their older images.
    fn volume(&self, steps: u64, table: u64, reply: u64) -> Volume {
        let mut volume = Volume::default();
        for step in 1..=steps {
            let screens = step * (self.task + table) + step.min(self.keep_images) * self.image;
            let earlier_replies = (step - 1) * reply;
            volume += Volume::of_call(self.preamble + screens + earlier_replies, reply);
        }
        volume
    }
}

fn preamble_length(frozen: &Frozen, arm: &FrozenArm) -> usize {
    let wording = &frozen.edition.wording;
    let offer = arm.settings.offer(&frozen.plan.rules);
    let mut length = prompts::system(&arm.settings, &offer, wording).len();
    if arm.settings.protocol() == Protocol::Tools {
        for &name in &offer.tools {
            length += schema(name, &offer, &wording.tools).text_bytes();
        }
    }
    length
}
