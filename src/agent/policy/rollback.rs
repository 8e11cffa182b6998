//! A reviewer looks at the steps now and then, or when the agent asks, and may undo them from one that it chooses.
//! What was abandoned is remembered as a reflection. After Rollback-Induced Reflection (arXiv 2609.18304).

use optotype_base::grammar::{Grammar, Piece};
use optotype_base::pattern;

use crate::agent::policy::{Heard, Order, Past, Policy, Question, listed};
use crate::schema::action::Action;

const REVIEWER: &str = "You review an agent that operates a web browser. If it is on course, reply: continue\n\
    If a step was a mistake that is best undone, reply: rollback(N, \"what went wrong and what to do instead\")\n\
    That undoes step N and all later ones. Choose the latest N that removes the cause.";
const REFLECTION: &str =
    "An earlier attempt was undone. It was: {steps}. The reviewer said: {lesson}";
const ASKED: &str = "A review was asked for.";
const GO_ON: &str = "The reviewer says to continue.";
const SPENT: &str = "no rollback is left";
pub const WORDS: [&str; 5] = [REVIEWER, REFLECTION, ASKED, GO_ON, SPENT];

#[derive(Default)]
pub struct Rollback {
    horizon: usize,
    left: usize,
    reviewed_at: usize,
    /// The agent's reason, from its request until the verdict.
    request: Option<String>,
    /// The steps under review, each with what it did.
    shown: Vec<(usize, String)>,
    undone: Vec<usize>,
    reflections: Vec<String>,
}

impl Rollback {
    pub fn new(horizon: usize, budget: usize) -> Self {
        Self {
            horizon,
            left: budget,
            ..Self::default()
        }
    }

    fn reflections(&self) -> Vec<Order> {
        self.reflections.iter().cloned().map(Order::Note).collect()
    }
}

impl Policy for Rollback {
    fn before_request(&mut self, past: &Past<'_>) -> Vec<Order> {
        let now = past.steps.len();
        if self.left == 0 || (self.request.is_none() && now < self.reviewed_at + self.horizon) {
            return self.reflections();
        }
        let stands = |index: &usize| {
            !self.undone.contains(index)
                && !matches!(past.steps[*index].action, Some(Action::Rollback { .. }))
        };
        self.shown = (0..now)
            .filter(stands)
            .map(|index| (index, past.steps[index].described()))
            .collect();
        self.reviewed_at = now;
        let asked = self
            .request
            .iter()
            .map(|reason| format!("The agent asks for a rollback: {reason:?}"));
        let steps = listed(self.shown.iter().map(|(index, _)| &past.steps[*index]));
        let text = self
            .reflections
            .iter()
            .cloned()
            .chain([steps])
            .chain(asked)
            .collect::<Vec<_>>()
            .join("\n\n");
        let undo = vec![
            Piece::word("rollback("),
            Piece::Number,
            Piece::word(", \""),
            Piece::Text,
            Piece::word("\")"),
        ];
        let grammar = Grammar(vec![vec![Piece::word("continue")], undo]);
        vec![Order::Ask(Question {
            system: REVIEWER,
            text,
            with_first_screen: false,
            grammar,
        })]
    }

    fn before_action(&mut self, _past: &Past<'_>, action: &Action) -> Vec<Order> {
        match action {
            Action::Rollback { .. } if self.left == 0 => {
                vec![
                    Order::Log("refused", SPENT.into()),
                    Order::Refuse(SPENT.into()),
                ]
            }
            Action::Rollback { reason } => {
                self.request = Some(reason.clone());
                vec![
                    Order::Log("asked", reason.clone()),
                    Order::Answer(ASKED.into()),
                ]
            }
            _ => Vec::new(),
        }
    }

    fn hear(&mut self, heard: Heard<'_>) -> Vec<Order> {
        let (Heard::Reply(reply), was_asked) = (heard, self.request.take().is_some()) else {
            return Vec::new();
        };
        let verdict = pattern!(
            r#"(?im)^\W*(?:continue\W*$|rollback\s*\(\s*(\d+)\s*(?:,\s*"?(.*?)"?\s*)?\)\W*$)"#
        )
        .captures_iter(reply)
        .last();
        let number = verdict
            .as_ref()
            .and_then(|verdict| verdict.get(1)?.as_str().parse::<usize>().ok());
        let mut orders = match number.and_then(|number| self.shown.get(number.checked_sub(1)?..)) {
            Some(abandoned @ [(first, _), ..]) => {
                let steps = abandoned
                    .iter()
                    .map(|(_, what)| what.as_str())
                    .collect::<Vec<_>>()
                    .join("; ");
                let lesson = verdict
                    .as_ref()
                    .and_then(|verdict| verdict.get(2))
                    .map_or("", |lesson| lesson.as_str());
                self.reflections.push(
                    REFLECTION
                        .replace("{steps}", &steps)
                        .replace("{lesson}", &format!("{lesson:.500}")),
                );
                self.undone.extend(*first..self.reviewed_at);
                self.left -= 1;
                vec![
                    Order::Restore {
                        step: *first,
                        depth: abandoned.len(),
                    },
                    Order::Hide(self.undone.clone()),
                ]
            }
            _ => {
                let kind = if verdict.is_some() && number.is_none() {
                    "continue"
                } else {
                    "unusable_verdict"
                };
                [Order::Log(kind, String::new())]
                    .into_iter()
                    .chain(was_asked.then(|| Order::Note(GO_ON.into())))
                    .collect()
            }
        };
        orders.extend(self.reflections());
        orders
    }
}
