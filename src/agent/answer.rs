//! The action that a model's reply stands for.

use super::arm::{Arm, LoopRules, Protocol};
use super::tools::action::{Action, ToolName};
use super::tools::{action_of_call, call_in_text};
use crate::editions::Edition;
use crate::model::reply::{Reply, Stop};
use crate::reply::without_thinking;

/// The error is a problem to tell the model about.
pub fn action_in(
    edition: Edition,
    arm: &Arm,
    reply: &Reply,
    rules: &LoopRules,
) -> Result<Action, String> {
    let words = &edition.wording.tools;
    let mut offer = arm.offer(rules);
    offer.tools.push(ToolName::AnswerDialog);
    let mut call = reply.calls.first().cloned();
    if call.is_none() && arm.protocol() == Protocol::Text {
        call = call_in_text(&reply.text, &offer);
    }
    match call {
        Some(call) => action_of_call(&call, &offer, words),
        None if matches!(reply.stop, Stop::Truncated | Stop::Other) => Err(words.cut_off.into()),
        None if reply.stop == Stop::Malformed => Err(words.unreadable_call.into()),
        None => Ok(Action::Done {
            answer: without_thinking(&reply.text).trim().to_owned(),
        }),
    }
}
