//! What a policy is told, and the orders that it can give.

use optotype_base::grammar::Grammar;

use crate::agent::rows::trial::{InterventionKind, StepRow};
use crate::agent::tools::action::Action;

/// What a policy knows of the trial.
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
    /// With a detail, for the record.
    Log(InterventionKind, String),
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
        /// How many steps that undoes.
        depth: usize,
    },
    /// The trial ends early.
    GiveUp,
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
