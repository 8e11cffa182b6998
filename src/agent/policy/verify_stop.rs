//! Checks a `done` before accepting it: by a model's judgement, after LocalLSTC, or by reading the
//! device again. Neither the agent nor the verifier is ever shown the task's checks.

use optotype_base::grammar::{Grammar, Piece};
use optotype_base::pattern;

use super::seam::{Heard, Order, Past, Policy, Question};
use super::settings::PolicySpec;
use super::text::{listed, shortened};
use crate::agent::rows::trial::InterventionKind;
use crate::agent::tools::action::Action;
use crate::editions::Wording;

pub struct VerifyStop {
    wording: &'static Wording,
    by_device: bool,
    rejections_left: usize,
}

impl VerifyStop {
    pub fn new(spec: &PolicySpec, wording: &'static Wording) -> Self {
        Self {
            wording,
            by_device: spec.by_device,
            rejections_left: spec.get("rejections"),
        }
    }

    fn question(&self, past: &Past<'_>, answer: &str) -> Question {
        let words = &self.wording.verify_stop;
        let pass = vec![Piece::word("pass")];
        let fail = vec![Piece::word("fail(\""), Piece::Text, Piece::word("\")")];
        Question {
            system: words.verifier,
            text: words.question.fill(&[
                ("steps", &listed(past.steps.iter(), &self.wording.steps)),
                ("answer", &format!("{answer:?}")),
            ]),
            with_first_screen: true,
            grammar: Grammar(vec![pass, fail]),
        }
    }

    /// Anything but a clear pass fails.
    fn objection_in(&self, reply: &str) -> Option<String> {
        if pattern!(r"(?i)(?:^|\n)\W*pass\W*$").is_match(reply) {
            return None;
        }
        let words = &self.wording.verify_stop;
        let Some(found) = pattern!(r#"(?i)fail\s*\(\s*"?(.*?)"?\s*\)"#).captures(reply) else {
            return Some(words.unfinished.into());
        };
        let reason = shortened(&found[1], words.most_reason_characters);
        Some(words.unfinished_because.fill(&[("reason", &reason)]))
    }
}

impl Policy for VerifyStop {
    fn before_action(&mut self, past: &Past<'_>, action: &Action) -> Vec<Order> {
        let Action::Done { answer } = action else {
            return Vec::new();
        };
        let order = if self.rejections_left == 0 {
            Order::Log(InterventionKind::Unchecked, "no rejection is left".into())
        } else if self.by_device {
            Order::ReadDevice
        } else {
            Order::Ask(self.question(past, answer))
        };
        vec![order]
    }

    fn hear(&mut self, heard: Heard<'_>) -> Vec<Order> {
        let objection = match heard {
            Heard::DeviceIsReady(true) => None,
            Heard::DeviceIsReady(false) => Some(self.wording.verify_stop.unfinished.into()),
            Heard::Reply(reply) => self.objection_in(reply),
        };
        let Some(objection) = objection else {
            return vec![Order::Log(InterventionKind::Accepted, String::new())];
        };
        self.rejections_left -= 1;
        vec![
            Order::Log(InterventionKind::Rejected, objection.clone()),
            Order::Refuse(objection),
        ]
    }
}
