//! Keeps a record of subgoals and their evidence outside the conversation, and routes each step by
//! it. A planner sets the next subgoal from the record at the start, after an advance and after a
//! stall. After LocalLSTC (arXiv 2608.25777).

use optotype_base::grammar::{Grammar, Piece};
use optotype_base::pattern;

use super::seam::{Heard, Order, Past, Policy, Question};
use super::settings::PolicySpec;
use super::text::shortened;
use crate::agent::rows::trial::InterventionKind;
use crate::agent::tools::action::Action;
use crate::editions::{StepWording, SubgoalWording, Wording};

pub struct Subgoal {
    words: &'static SubgoalWording,
    step_words: &'static StepWording,
    stall_after: usize,
    /// Closed subgoals, and feedback, a line each.
    record: String,
    current: String,
    /// The first step under the current subgoal.
    current_since: usize,
}

impl Subgoal {
    pub fn new(spec: &PolicySpec, wording: &'static Wording) -> Self {
        Self {
            words: &wording.subgoal,
            step_words: &wording.steps,
            stall_after: spec.get("stall"),
            record: String::new(),
            current: String::new(),
            current_since: 0,
        }
    }

    fn shown_record(&self) -> &str {
        if self.record.is_empty() {
            self.words.empty_record
        } else {
            &self.record
        }
    }

    fn note(&self) -> Order {
        let values = [("record", self.shown_record()), ("subgoal", &self.current)];
        Order::Note(self.words.note.fill(&values))
    }

    fn ask_planner(&mut self, past: &Past<'_>) -> Order {
        self.current_since = past.steps.len();
        let call = vec![Piece::word("subgoal(\""), Piece::Text, Piece::word("\")")];
        Order::Ask(Question {
            system: self.words.planner,
            text: self.words.question.fill(&[("record", self.shown_record())]),
            with_first_screen: false,
            grammar: Grammar(vec![call]),
        })
    }

    /// Adds what became of the current subgoal to the record.
    fn write_down(&mut self, kind: InterventionKind, result: String) -> Order {
        let values = [("subgoal", &*self.current), ("result", &result)];
        self.record += &self.words.entry.fill(&values);
        Order::Log(kind, result)
    }

    fn unchanged_steps(&self, past: &Past<'_>) -> usize {
        let backwards = past.steps[self.current_since..].iter().rev();
        backwards
            .take_while(|step| step.signature == past.signature)
            .count()
    }
}

impl Policy for Subgoal {
    fn before_request(&mut self, past: &Past<'_>) -> Vec<Order> {
        let words = self.words;
        let Some(last) = past.steps.last() else {
            return vec![self.ask_planner(past)];
        };
        if let Some(Action::Advance { evidence }) = &last.action {
            let evidence = shortened(evidence, words.most_characters);
            let result = words.achieved.fill(&[("evidence", &evidence)]);
            let log = self.write_down(InterventionKind::Advance, result);
            return vec![log, self.ask_planner(past)];
        }
        let step = last.described_in(self.step_words);
        let unchanged = self.unchanged_steps(past);
        if unchanged >= self.stall_after {
            let count = unchanged.to_string();
            let result = words.stalled.fill(&[("count", &count), ("step", &step)]);
            let log = self.write_down(InterventionKind::Stall, result);
            return vec![log, self.ask_planner(past)];
        }
        let log = if last.refused {
            let effect = last.effect.as_deref().unwrap_or_default();
            let result = words.failed.fill(&[("step", &step), ("effect", effect)]);
            self.write_down(InterventionKind::Error, result)
        } else {
            Order::Log(InterventionKind::Continue, self.current.clone())
        };
        vec![log, self.note()]
    }

    fn before_action(&mut self, _past: &Past<'_>, action: &Action) -> Vec<Order> {
        match action {
            Action::Advance { .. } => vec![Order::Answer(self.words.recorded.into())],
            Action::Done { .. } => vec![Order::Log(InterventionKind::Finish, self.current.clone())],
            _ => Vec::new(),
        }
    }

    fn hear(&mut self, heard: Heard<'_>) -> Vec<Order> {
        let Heard::Reply(reply) = heard else {
            return Vec::new();
        };
        let subgoal = subgoal_in(reply).unwrap_or(self.words.fallback);
        self.current = shortened(subgoal, self.words.most_characters);
        let log = Order::Log(InterventionKind::Subgoal, self.current.clone());
        vec![log, self.note()]
    }
}

/// That of the last call, or else the last line.
fn subgoal_in(reply: &str) -> Option<&str> {
    let call = pattern!(r#"(?i)subgoal\s*\(\s*"?(.*?)"?\s*\)\W*(?:\n|$)"#);
    match call.captures_iter(reply).last() {
        Some(found) => Some(found.get(1)?.as_str()),
        None => reply.trim().lines().last(),
    }
}
