//! The `Policy` seam: changes to the loop that an experiment can switch on. A policy does no I/O; it gives orders.

mod budget;
mod build;
mod notice;
mod r3;
mod reset;
mod rollback;
mod selective_reset;
mod stuck;
mod subgoal;
mod verify_stop;

use optotype_base::grammar::Grammar;

pub use self::build::{build, words};
pub use self::stuck::Detector;
use crate::schema::action::Action;
use crate::schema::trial::StepRow;

pub struct Past<'a> {
    /// Those that have ended.
    pub steps: &'a [StepRow],
    /// That of the screen now.
    pub signature: &'a str,
}

pub trait Policy {
    fn before_request(&mut self, _past: &Past<'_>) -> Vec<Order> {
        Vec::new()
    }
    fn before_action(&mut self, _past: &Past<'_>, _action: &Action) -> Vec<Order> {
        Vec::new()
    }
    /// What came of its own `Ask` or `ReadDevice`.
    fn hear(&mut self, _heard: Heard<'_>) -> Vec<Order> {
        Vec::new()
    }
}

pub enum Order {
    /// A kind and a detail, for the record.
    Log(&'static str, String),
    /// A line for the next request alone.
    Note(String),
    /// All the steps that this policy keeps out of the history from now on.
    Hide(Vec<usize>),
    /// The action is not carried out, and the model is told why.
    Refuse(String),
    /// The action was the policy's own tool, and this is its result.
    Answer(String),
    Ask(Question),
    /// Whether the device is in the state that the task wants.
    ReadDevice,
    /// Back to the screen that a step began on.
    Restore {
        step: usize,
        depth: usize,
    },
    End,
}

/// For the arm's model, in a conversation of its own. It is also given the task and the screen.
pub struct Question {
    pub system: &'static str,
    pub text: String,
    pub with_first_screen: bool,
    pub grammar: Grammar,
}

pub enum Heard<'a> {
    Reply(&'a str),
    DeviceIsReady(bool),
}

/// Steps as another model is shown them.
fn listed<'a>(steps: impl Iterator<Item = &'a StepRow>) -> String {
    let line = |(number, step): (usize, &StepRow)| {
        format!(
            "\n{number}. {}: {}",
            step.described(),
            step.effect.as_deref().unwrap_or_default()
        )
    };
    format!(
        "Steps so far:{}",
        Some((1..).zip(steps).map(line).collect::<String>())
            .filter(|all| !all.is_empty())
            .unwrap_or(" none".into())
    )
}
