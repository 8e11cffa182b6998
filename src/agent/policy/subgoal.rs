//! Keeps a record of subgoals and their evidence outside the conversation, and routes each step by it. A planner sets
//! the next subgoal from the record at the start, after an advance and after a stall. After LocalLSTC (arXiv 2608.25777).

use optotype_base::grammar::{Grammar, Piece};
use optotype_base::pattern;

use crate::agent::policy::{Heard, Order, Past, Policy, Question};
use crate::schema::action::Action;

pub const PLANNER: &str = "You plan for an agent that operates a web browser. From the record and the screen, give the one \
    thing that it should achieve next. Reply: subgoal(\"...\")";
pub const RECORD: &str = "Record:{record}\nSubgoal now: {subgoal}\nCall advance when the screen shows that it is achieved.";
pub const RECORDED: &str = "Recorded.";

#[derive(Default)]
pub struct Subgoal {
    stall_after: usize,
    /// Closed subgoals, and feedback, a line each.
    record: String,
    current: String,
    /// The first step under the current subgoal.
    since: usize,
}

impl Subgoal {
    pub fn new(stall_after: usize) -> Self {
        Self {
            stall_after,
            ..Self::default()
        }
    }

    fn record(&self) -> &str {
        if self.record.is_empty() {
            " empty"
        } else {
            &self.record
        }
    }

    fn note(&self) -> Order {
        Order::Note(
            RECORD
                .replace("{record}", self.record())
                .replace("{subgoal}", &self.current),
        )
    }

    fn plan(&mut self, now: usize) -> Order {
        self.since = now;
        let grammar = Grammar(vec![vec![
            Piece::word("subgoal(\""),
            Piece::Text,
            Piece::word("\")"),
        ]]);
        Order::Ask(Question {
            system: PLANNER,
            text: format!("Record:{}", self.record()),
            with_first_screen: false,
            grammar,
        })
    }
}

impl Policy for Subgoal {
    fn before_request(&mut self, past: &Past<'_>) -> Vec<Order> {
        let now = past.steps.len();
        let Some(last) = past.steps.last() else {
            return vec![self.plan(now)];
        };
        let unchanged = past.steps[self.since..]
            .iter()
            .rev()
            .take_while(|step| step.signature == past.signature)
            .count();
        let (route, written) = match &last.action {
            Some(Action::Advance { evidence }) => {
                ("advance", format!("achieved; evidence: {evidence:.300}"))
            }
            _ if unchanged >= self.stall_after => (
                "stall",
                format!(
                    "stalled; {unchanged} steps changed nothing, the last being {}",
                    last.described()
                ),
            ),
            _ if last.refused => (
                "error",
                format!(
                    "{} failed. {}",
                    last.described(),
                    last.effect.as_deref().unwrap_or_default()
                ),
            ),
            _ => return vec![Order::Log("continue", self.current.clone()), self.note()],
        };
        self.record += &format!("\n- {}: {written}", self.current);
        vec![
            Order::Log(route, written),
            if route == "error" {
                self.note()
            } else {
                self.plan(now)
            },
        ]
    }

    fn before_action(&mut self, _past: &Past<'_>, action: &Action) -> Vec<Order> {
        match action {
            Action::Advance { .. } => vec![Order::Answer(RECORDED.into())],
            Action::Done { .. } => vec![Order::Log("finish", self.current.clone())],
            _ => Vec::new(),
        }
    }

    fn hear(&mut self, heard: Heard<'_>) -> Vec<Order> {
        let Heard::Reply(reply) = heard else {
            return Vec::new();
        };
        let called = pattern!(r#"(?i)subgoal\s*\(\s*"?(.*?)"?\s*\)\W*(?:\n|$)"#)
            .captures_iter(reply)
            .last()
            .and_then(|found| found.get(1));
        let subgoal = called
            .map(|found| found.as_str())
            .or(reply.trim().lines().last())
            .unwrap_or("finish the task");
        self.current = format!("{subgoal:.300}");
        vec![Order::Log("subgoal", self.current.clone()), self.note()]
    }
}
