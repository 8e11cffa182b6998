//! What the endpoint answers, in no API's format.

use std::fmt;

use serde_json::Value;

pub enum Answer {
    Text(String),
    Call(Call),
}

pub struct Call {
    pub purpose: Purpose,
    /// `None` for the computer tool of the Responses API.
    pub name: Option<String>,
    /// The one of Anthropic's that it belongs to.
    pub toolset: Option<&'static str>,
    pub arguments: Value,
}

/// Why a tool is called. It goes in the call's id, where a later request shows it again.
#[derive(Clone, Copy, PartialEq)]
pub enum Purpose {
    Click,
    /// The pointer is moved, and the click follows.
    Move,
    Look,
    Other,
}

impl Purpose {
    fn mark(self) -> &'static str {
        match self {
            Self::Click => "optotype_click",
            Self::Move => "optotype_move",
            Self::Look => "optotype_look",
            Self::Other => "optotype_step",
        }
    }

    pub fn marked_in(call_id: &str) -> Option<Self> {
        let mut all = [Self::Click, Self::Move, Self::Look, Self::Other].into_iter();
        all.find(|purpose| call_id.contains(purpose.mark()))
    }
}

impl Call {
    /// `prefix` is the one that the API's own ids have; `number` is the request's.
    pub fn id(&self, prefix: &str, number: u64) -> String {
        format!("{prefix}_{}_{number}", self.purpose.mark())
    }
}

impl fmt::Display for Answer {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Text(text) => f.write_str(text),
            Self::Call(call) => {
                let name = call.name.as_deref().unwrap_or("computer");
                write!(f, "{name} {}", call.arguments)
            }
        }
    }
}
