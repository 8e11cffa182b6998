//! The action that a model's reply stands for.

use super::prompts;
use crate::reply::action::call_in_text;
use crate::reply::without_thinking;
use crate::schema::action::Action;
use crate::schema::arm::{Arm, LoopRules, Protocol};
use crate::schema::reply::{Reply, Stop};

/// The error is a problem to tell the model about.
pub fn action_in(
    _edition: crate::editions::Edition,
    arm: &Arm,
    reply: &Reply,
    rules: &LoopRules,
) -> Result<Action, String> {
    let written = || call_in_text(&reply.text).filter(|_| arm.protocol() == Protocol::Text);
    match reply.calls.first().cloned().or_else(written) {
        Some(call) => Action::from_call(&call, &arm.tools(rules)),
        None if reply.stop == Stop::Truncated => Err(prompts::CUT_OFF.into()),
        None => Ok(Action::Done {
            answer: without_thinking(&reply.text).trim().to_owned(),
        }),
    }
}
