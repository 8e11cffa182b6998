//! The conversation so far, and the next request made from it.
//!
//! A step leaves the history whole, with its call and that call's result, so every API's pairing stays valid.

use optotype_image::Encoded;

use crate::agent::prompts;
use crate::model::{Request, ToolResult, Turn};
use crate::reply::action::grammar;
use crate::schema::arm::{Arm, LoopRules, Protocol};
use crate::schema::trial::StepRow;

/// What the model is shown of one screen.
#[derive(Clone)]
pub struct Sight {
    pub text: String,
    pub image: Option<Encoded>,
}

pub struct History {
    empty: Request,
    keep_images: usize,
    task: String,
    /// The screen that each step began on.
    pub sights: Vec<Sight>,
}

impl History {
    pub fn new(arm: &Arm, rules: &LoopRules, task: String) -> Self {
        let (tools, native) = (arm.tools(rules), arm.protocol() == Protocol::Tools);
        let empty = Request {
            system: Some(prompts::system(arm, rules)),
            turns: Vec::new(),
            tools: tools
                .iter()
                .filter(|_| native)
                .map(|tool| tool.schema())
                .collect(),
            grammar: (!native).then(|| grammar(&tools)),
            max_tokens: arm.model.max_tokens(),
        };
        Self {
            empty,
            keep_images: rules.keep_images,
            task,
            sights: Vec::new(),
        }
    }

    /// The request that follows `steps`, less those in `hidden`, and all the text that is new in it.
    pub fn request(
        &self,
        steps: &[StepRow],
        hidden: &[usize],
        notes: &[String],
        now: &Sight,
    ) -> (Request, String) {
        let (mut turns, mut before) = (Vec::new(), None);
        for (_, (step, sight)) in steps
            .iter()
            .zip(&self.sights)
            .enumerate()
            .filter(|(index, _)| !hidden.contains(index))
        {
            // APIs refuse an empty turn, which a reply cut off in its thinking would be.
            let (reply, is_empty) = (
                &step.reply,
                step.reply.calls.is_empty() && step.reply.text.trim().is_empty(),
            );
            let text = if is_empty {
                "...".into()
            } else {
                reply.text.clone()
            };
            turns.extend([
                self.user_turn(before, &[], sight).0,
                Turn::Assistant {
                    text,
                    raw: reply.raw.clone().filter(|_| !is_empty),
                },
            ]);
            before = Some(step);
        }
        let (last, sent) = self.user_turn(before, notes, now);
        turns.push(last);
        let pictured = turns
            .iter_mut()
            .rev()
            .filter(|turn| matches!(turn, Turn::User { image: Some(_), .. }));
        for turn in pictured.skip(self.keep_images) {
            if let Turn::User { text, image, .. } = turn {
                (*text, *image) = (format!("{}\n{text}", prompts::IMAGE_DROPPED), None);
            }
        }
        (
            Request {
                turns,
                ..self.empty.clone()
            },
            sent,
        )
    }

    fn user_turn(
        &self,
        before: Option<&StepRow>,
        notes: &[String],
        sight: &Sight,
    ) -> (Turn, String) {
        let (calls, effect) = (
            before.map_or(&[][..], |step| &step.reply.calls),
            before.and_then(|step| step.effect.clone()),
        );
        // Every call must be answered, even those that were not carried out.
        let answers = [effect.clone().unwrap_or_default()]
            .into_iter()
            .chain(std::iter::repeat(prompts::ONE_AT_A_TIME.into()));
        let results: Vec<_> = calls
            .iter()
            .cloned()
            .zip(answers)
            .map(|(call, text)| ToolResult { call, text })
            .collect();
        // The task is said last, every time: a small model follows only what it read most recently.
        let parts = effect
            .iter()
            .filter(|_| calls.is_empty())
            .chain(notes)
            .chain([&sight.text, &self.task]);
        let text = parts.map(String::as_str).collect::<Vec<_>>().join("\n\n");
        let sent = results
            .iter()
            .map(|result| result.text.as_str())
            .chain([text.as_str()])
            .collect::<Vec<_>>()
            .join("\n\n");
        (
            Turn::User {
                results,
                text,
                image: sight.image.clone(),
            },
            sent,
        )
    }

    /// The screen's part of a step's recorded text.
    pub fn screen_text<'a>(&self, step: &'a StepRow) -> &'a str {
        let text = step
            .sent_text
            .strip_suffix(&self.task)
            .unwrap_or(&step.sent_text)
            .trim_end();
        &text[text.rfind("\n\nURL: ").map_or(0, |at| at + 2)..]
    }
}
