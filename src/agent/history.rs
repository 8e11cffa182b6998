//! The conversation so far, and the next request made from it.

use super::observation::Observation;
use super::{Arm, Protocol, Rules, prompts};
use crate::model::{Request, ToolResult, Turn};
use crate::record::trial::StepRow;
use crate::reply::action::grammar;

pub struct History {
    request: Request,
    keep_images: usize,
    task: String,
    /// What came of the last action: as tool results, or as text.
    results: Vec<ToolResult>,
    effect: Option<String>,
}

impl History {
    pub fn new(arm: &Arm, rules: &Rules, system: String, task: String) -> Self {
        let (tools, native) = (arm.tools(rules), arm.protocol() == Protocol::Tools);
        let request = Request {
            system: Some(system),
            turns: Vec::new(),
            tools: tools.iter().filter(|_| native).map(|tool| tool.schema()).collect(),
            grammar: (!native).then(|| grammar(&tools)),
            max_tokens: arm.model.max_tokens(),
        };
        Self { request, keep_images: rules.keep_images, task, results: Vec::new(), effect: None }
    }

    /// The request, and all the text that is new in it.
    pub fn next_request(&mut self, seen: &Observation, notes: Vec<String>) -> (Request, String) {
        // The task is said last, every time: a small model follows only what it read most recently.
        let parts = self.effect.take().into_iter().chain(notes).chain([seen.text.clone(), self.task.clone()]);
        let (text, results) = (parts.collect::<Vec<_>>().join("\n\n"), std::mem::take(&mut self.results));
        let sent =
            results.iter().map(|result| result.text.as_str()).chain([text.as_str()]).collect::<Vec<_>>().join("\n\n");
        self.request.turns.push(Turn::User { results, text, image: seen.image.clone() });

        let pictured =
            self.request.turns.iter_mut().rev().filter(|turn| matches!(turn, Turn::User { image: Some(_), .. }));
        for turn in pictured.skip(self.keep_images) {
            if let Turn::User { text, image, .. } = turn {
                (*text, *image) = (format!("{}\n{text}", prompts::IMAGE_DROPPED), None);
            }
        }
        (self.request.clone(), sent)
    }

    pub fn record(&mut self, step: &StepRow) {
        let (reply, effect) = (&step.reply, step.effect.clone().unwrap_or_default());
        // APIs refuse an empty turn, which a reply cut off in its thinking would be.
        let empty = reply.calls.is_empty() && reply.text.trim().is_empty();
        let text = if empty { "...".into() } else { reply.text.clone() };
        self.request.turns.push(Turn::Assistant { text, raw: reply.raw.clone().filter(|_| !empty) });
        // Every call must be answered, even those that were not carried out.
        let texts = [effect.clone()].into_iter().chain(std::iter::repeat(prompts::ONE_AT_A_TIME.to_owned()));
        self.results = reply.calls.iter().cloned().zip(texts).map(|(call, text)| ToolResult { call, text }).collect();
        self.effect = reply.calls.is_empty().then_some(effect);
    }
}
