//! The conversation so far, and the next request made from it.
//!
//! A step leaves the history whole, with its call and that call's result, so every API's pairing
//! stays valid.

use optotype_image::Encoded;

use super::arm::{Arm, LoopRules, Protocol};
use super::policy::Question;
use super::prompts;
use super::rows::trial::StepRow;
use super::task::definition::Definition;
use super::tools::offered::Offer;
use super::tools::{grammar, schema};
use crate::editions::{ConversationWording, Wording};
use crate::model::reply::Reply;
use crate::model::request::Part;
use crate::model::{Request, ToolResult, Turn};

/// What the model is shown of one screen.
#[derive(Clone)]
pub struct Sight {
    /// Empty for an arm that gets the screenshot alone.
    pub text: String,
    pub image: Option<Encoded>,
    /// What can be called on it, if that is less than all of the arm's tools.
    pub offer: Option<Offer>,
}

pub struct Prompt {
    pub request: Request,
    /// All the text in it that no earlier request held.
    pub new_text: String,
}

pub struct History<'a> {
    arm: &'a Arm,
    rules: &'a LoopRules,
    wording: &'static Wording,
    pub task_prompt: String,
    /// The screen that each step began on.
    pub sights: Vec<Sight>,
}

impl<'a> History<'a> {
    pub fn new(
        arm: &'a Arm,
        rules: &'a LoopRules,
        task: &Definition,
        wording: &'static Wording,
    ) -> Self {
        Self {
            arm,
            rules,
            wording,
            task_prompt: prompts::task(task, rules, wording),
            sights: Vec::new(),
        }
    }

    /// The request that follows `steps`, less those in `hidden`.
    pub fn prompt(
        &self,
        steps: &[StepRow],
        hidden: &[usize],
        notes: &[String],
        now: &Sight,
    ) -> Prompt {
        let mut turns = Vec::new();
        let mut previous = None;
        for (index, (step, sight)) in steps.iter().zip(&self.sights).enumerate() {
            if hidden.contains(&index) {
                continue;
            }
            turns.push(self.user_turn(previous, &[], sight));
            turns.push(self.assistant_turn(&step.reply));
            previous = Some(step);
        }
        let newest = self.user_turn(previous, notes, now);
        let new_text = self.text_of(&newest);
        turns.push(newest);
        self.drop_old_images(&mut turns);
        let request = match &now.offer {
            Some(offer) => self.offering(offer, turns),
            None => self.offering(&self.arm.offer(self.rules), turns),
        };
        Prompt { request, new_text }
    }

    fn offering(&self, offer: &Offer, turns: Vec<Turn>) -> Request {
        let mut request = Request {
            system: Some(prompts::system(self.arm, offer, self.wording)),
            turns,
            max_tokens: self.arm.model.max_tokens(),
            ..Request::default()
        };
        match self.arm.protocol() {
            Protocol::Tools => {
                let tools = offer.tools.iter();
                let schemas = tools.map(|&tool| schema(tool, offer, &self.wording.tools));
                request.tools = schemas.collect();
            }
            Protocol::Text => request.grammar = Some(grammar(offer)),
        }
        request
    }

    /// A policy's question, in a conversation of its own.
    pub fn side_prompt(&self, question: Question, notes: &[String], now: &Sight) -> Prompt {
        let showing = |text: &str, sight: &Sight| Turn::User {
            results: Vec::new(),
            text: text.into(),
            image: sight.image.clone(),
        };
        let mut turns = Vec::new();
        if question.with_first_screen
            && let Some(first) = self.sights.first()
        {
            turns.push(showing(&first.text, first));
            // Some APIs want the two sides to take turns.
            turns.push(Turn::Assistant {
                text: self.words().acknowledgement.into(),
                calls: Vec::new(),
                raw: None,
            });
        }
        let new_text = self.turn_text(Some(&question.text), notes, now);
        turns.push(showing(&new_text, now));
        let request = Request {
            system: Some(question.system.into()),
            turns,
            tools: Vec::new(),
            grammar: Some(question.grammar),
            max_tokens: self.arm.model.max_tokens(),
        };
        Prompt { request, new_text }
    }

    fn words(&self) -> &'static ConversationWording {
        &self.wording.conversation
    }

    fn user_turn(&self, previous: Option<&StepRow>, notes: &[String], sight: &Sight) -> Turn {
        let calls = previous.map_or(&[][..], |step| &step.reply.calls);
        let mut effect = previous.and_then(|step| step.effect.as_deref());
        // Every call must be answered, even those that were not carried out.
        let mut results = Vec::new();
        for call in calls {
            let text = if results.is_empty() {
                effect.take().unwrap_or_default()
            } else {
                self.words().one_at_a_time
            };
            results.push(ToolResult {
                call: call.clone(),
                text: text.into(),
            });
        }
        Turn::User {
            results,
            text: self.turn_text(effect, notes, sight),
            image: sight.image.clone(),
        }
    }

    /// The task is said last, every time: a small model follows only what it read most recently.
    fn turn_text(&self, opening: Option<&str>, notes: &[String], sight: &Sight) -> String {
        let mut parts = Vec::from_iter(opening);
        parts.extend(notes.iter().map(String::as_str));
        if !sight.text.is_empty() {
            parts.push(&sight.text);
        }
        parts.push(&self.task_prompt);
        parts.join(self.words().separator)
    }

    fn assistant_turn(&self, reply: &Reply) -> Turn {
        // APIs refuse an empty turn, which a reply cut off in its thinking would be.
        if reply.calls.is_empty() && reply.text.trim().is_empty() {
            return Turn::Assistant {
                text: self.words().empty_reply.into(),
                calls: Vec::new(),
                raw: None,
            };
        }
        Turn::Assistant {
            text: reply.text.clone(),
            calls: reply.calls.clone(),
            raw: reply.raw.clone(),
        }
    }

    fn text_of(&self, turn: &Turn) -> String {
        match turn {
            Turn::User { results, text, .. } => {
                let mut parts: Vec<&str> = results.iter().map(|result| &*result.text).collect();
                parts.push(text);
                parts.join(self.words().separator)
            }
            Turn::Parts(parts) => parts.iter().filter_map(Part::text).collect(),
            Turn::Assistant { text, .. } => text.clone(),
        }
    }

    fn drop_old_images(&self, turns: &mut [Turn]) {
        let newest_first = turns.iter_mut().rev();
        let pictured =
            newest_first.filter(|turn| matches!(turn, Turn::User { image: Some(_), .. }));
        for turn in pictured.skip(self.rules.keep_images) {
            if let Turn::User { text, image, .. } = turn {
                *text = format!("{}\n{text}", self.words().image_dropped);
                *image = None;
            }
        }
    }
}
