//! A reviewer looks at the steps now and then, or when the agent asks, and may undo them from one
//! that it chooses. What was abandoned is remembered as a reflection.
//! After Rollback-Induced Reflection (arXiv 2609.18304).

use optotype_base::grammar::{Grammar, Piece};
use optotype_base::pattern;

use super::seam::{Heard, Order, Past, Policy, Question};
use super::settings::PolicySpec;
use super::text::{listed, shortened};
use crate::agent::rows::trial::InterventionKind;
use crate::agent::tools::action::Action;
use crate::editions::Wording;

pub struct Rollback {
    wording: &'static Wording,
    /// Steps between reviews.
    horizon: usize,
    rollbacks_left: usize,
    reviewed_at: usize,
    /// The agent's reason, from its request until the verdict.
    request: Option<String>,
    under_review: Vec<ReviewedStep>,
    undone_steps: Vec<usize>,
    reflections: Vec<String>,
}

struct ReviewedStep {
    /// In the trial, where undone steps count too.
    index: usize,
    description: String,
}

enum Verdict<'a> {
    Continue,
    /// `from` is a place in the list that the reviewer was shown, counting from 0.
    Undo {
        from: usize,
        lesson: &'a str,
    },
    Unusable,
}

impl Rollback {
    pub fn new(spec: &PolicySpec, wording: &'static Wording) -> Self {
        Self {
            wording,
            horizon: spec.get("horizon"),
            rollbacks_left: spec.get("budget"),
            reviewed_at: 0,
            request: None,
            under_review: Vec::new(),
            undone_steps: Vec::new(),
            reflections: Vec::new(),
        }
    }

    fn reflection_notes(&self) -> Vec<Order> {
        self.reflections.iter().cloned().map(Order::Note).collect()
    }

    fn begin_review(&mut self, past: &Past<'_>) {
        self.reviewed_at = past.steps.len();
        self.under_review.clear();
        for (index, step) in past.steps.iter().enumerate() {
            let is_request = matches!(step.action, Some(Action::Rollback { .. }));
            if !is_request && !self.undone_steps.contains(&index) {
                let description = step.described_in(&self.wording.steps);
                self.under_review.push(ReviewedStep { index, description });
            }
        }
    }

    fn question(&self, past: &Past<'_>) -> Question {
        let words = &self.wording.rollback;
        let steps = self.under_review.iter().map(|step| &past.steps[step.index]);
        let mut parts = self.reflections.clone();
        parts.push(listed(steps, &self.wording.steps));
        if let Some(reason) = &self.request {
            parts.push(words.request.fill(&[("reason", &format!("{reason:?}"))]));
        }
        Question {
            system: words.reviewer,
            text: parts.join(self.wording.conversation.separator),
            with_first_screen: false,
            grammar: verdict_grammar(),
        }
    }

    fn undo(&mut self, from: usize, lesson: &str) -> Vec<Order> {
        let words = &self.wording.rollback;
        let abandoned = &self.under_review[from..];
        let steps: Vec<&str> = abandoned.iter().map(|step| &*step.description).collect();
        self.reflections.push(words.reflection.fill(&[
            ("steps", &steps.join(words.between_steps)),
            ("lesson", &shortened(lesson, words.most_lesson_characters)),
        ]));
        let step = abandoned[0].index;
        let depth = abandoned.len();
        self.undone_steps.extend(step..self.reviewed_at);
        self.rollbacks_left -= 1;
        vec![
            Order::Restore { step, depth },
            Order::Hide(self.undone_steps.clone()),
        ]
    }

    fn go_on(&self, kind: InterventionKind) -> Vec<Order> {
        let mut orders = vec![Order::Log(kind, String::new())];
        if self.request.is_some() {
            orders.push(Order::Note(self.wording.rollback.go_on.into()));
        }
        orders
    }
}

impl Policy for Rollback {
    fn before_request(&mut self, past: &Past<'_>) -> Vec<Order> {
        let is_due = self.request.is_some() || past.steps.len() >= self.reviewed_at + self.horizon;
        if !is_due || self.rollbacks_left == 0 {
            return self.reflection_notes();
        }
        self.begin_review(past);
        vec![Order::Ask(self.question(past))]
    }

    fn before_action(&mut self, _past: &Past<'_>, action: &Action) -> Vec<Order> {
        let Action::Rollback { reason } = action else {
            return Vec::new();
        };
        let words = &self.wording.rollback;
        if self.rollbacks_left == 0 {
            return vec![
                Order::Log(InterventionKind::Refused, words.spent.into()),
                Order::Refuse(words.spent.into()),
            ];
        }
        self.request = Some(reason.clone());
        vec![
            Order::Log(InterventionKind::Asked, reason.clone()),
            Order::Answer(words.asked.into()),
        ]
    }

    fn hear(&mut self, heard: Heard<'_>) -> Vec<Order> {
        let Heard::Reply(reply) = heard else {
            return Vec::new();
        };
        let mut orders = match verdict_in(reply, self.under_review.len()) {
            Verdict::Undo { from, lesson } => self.undo(from, lesson),
            Verdict::Continue => self.go_on(InterventionKind::Continue),
            Verdict::Unusable => self.go_on(InterventionKind::UnusableVerdict),
        };
        self.request = None;
        orders.extend(self.reflection_notes());
        orders
    }
}

fn verdict_grammar() -> Grammar {
    let undo = vec![
        Piece::word("rollback("),
        Piece::Number,
        Piece::word(", \""),
        Piece::Text,
        Piece::word("\")"),
    ];
    Grammar(vec![vec![Piece::word("continue")], undo])
}

/// The last line that is a verdict counts.
fn verdict_in(reply: &str, steps_shown: usize) -> Verdict<'_> {
    let verdict = pattern!(
        r#"(?im)^\W*(?:continue\W*$|rollback\s*\(\s*(\d+)\s*(?:,\s*"?(.*?)"?\s*)?\)\W*$)"#
    );
    let Some(found) = verdict.captures_iter(reply).last() else {
        return Verdict::Unusable;
    };
    let Some(number) = found.get(1) else {
        return Verdict::Continue;
    };
    match number.as_str().parse::<usize>() {
        Ok(number) if (1..=steps_shown).contains(&number) => Verdict::Undo {
            from: number - 1,
            lesson: found.get(2).map_or("", |lesson| lesson.as_str()),
        },
        _ => Verdict::Unusable,
    }
}
