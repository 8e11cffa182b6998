//! Checks a `done` before accepting it: by a model's judgement, after LocalLSTC, or by reading the device again.
//! Neither the agent nor the verifier is ever shown the task's checks.

use optotype_base::grammar::{Grammar, Piece};
use optotype_base::pattern;

use crate::agent::policy::{Heard, Order, Past, Policy, Question, listed};
use crate::schema::action::Action;

pub const VERIFIER: &str = "An agent that operates a web browser says that it has finished. You see its first screen, its steps \
    and its last screen. If the task is clearly complete, reply: pass\nOtherwise reply: fail(\"what is missing\")";
pub const UNFINISHED: &str = "a check found that the task is not complete";

pub struct VerifyStop {
    pub by_device: bool,
    pub rejections_left: usize,
}

impl Policy for VerifyStop {
    fn before_action(&mut self, past: &Past<'_>, action: &Action) -> Vec<Order> {
        match action {
            Action::Done { .. } if self.rejections_left == 0 => {
                vec![Order::Log("unchecked", "no rejection is left".into())]
            }
            Action::Done { .. } if self.by_device => vec![Order::ReadDevice],
            Action::Done { answer } => {
                let grammar = Grammar(vec![
                    vec![Piece::word("pass")],
                    vec![Piece::word("fail(\""), Piece::Text, Piece::word("\")")],
                ]);
                let text = format!("{}\n\nIts answer: {answer:?}", listed(past.steps.iter()));
                vec![Order::Ask(Question {
                    system: VERIFIER,
                    text,
                    with_first_screen: true,
                    grammar,
                })]
            }
            _ => Vec::new(),
        }
    }

    fn hear(&mut self, heard: Heard<'_>) -> Vec<Order> {
        let objection = match heard {
            Heard::DeviceIsReady(ready) => (!ready).then(String::new),
            // Anything but a clear pass fails.
            Heard::Reply(reply) if pattern!(r"(?i)(?:^|\n)\W*pass\W*$").is_match(reply) => None,
            Heard::Reply(reply) => {
                let reason = pattern!(r#"(?i)fail\s*\(\s*"?(.*?)"?\s*\)"#).captures(reply);
                Some(
                    reason
                        .map(|reason| format!(": {:.300}", &reason[1]))
                        .unwrap_or_default(),
                )
            }
        };
        let Some(objection) = objection else {
            return vec![Order::Log("accepted", String::new())];
        };
        self.rejections_left -= 1;
        let reason = format!("{UNFINISHED}{objection}");
        vec![
            Order::Log("rejected", reason.clone()),
            Order::Refuse(reason),
        ]
    }
}
