//! What a model may call at one step, and what each tool takes.

use std::ops::Not;

use serde::{Deserialize, Serialize};

use super::action::ToolName;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Offer {
    pub tools: Vec<ToolName>,
    /// All that `open_url` may be given. If it is empty, any address may be.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub addresses: Vec<String>,
    /// The model is shown no element's id, so no tool takes one.
    #[serde(default, skip_serializing_if = "Not::not")]
    pub without_ids: bool,
}

impl Offer {
    /// These tools, each with all that it can take.
    pub fn of(tools: &[ToolName]) -> Self {
        Self {
            tools: tools.to_vec(),
            ..Self::default()
        }
    }
}

#[derive(Clone, Copy, PartialEq)]
pub enum ValueKind {
    Integer,
    Number,
    Text,
    Flag,
    Direction,
    OfferedAddress,
}

pub struct Parameter {
    pub name: &'static str,
    pub kind: ValueKind,
    pub is_required: bool,
}

/// In the order in which the plain-text protocol writes them.
pub fn parameters(tool: ToolName, offer: &Offer) -> Vec<Parameter> {
    match tool {
        ToolName::Observe | ToolName::Back => Vec::new(),
        ToolName::Tap => vec![required("id", ValueKind::Integer)],
        ToolName::Click => vec![
            required("x", ValueKind::Number),
            required("y", ValueKind::Number),
        ],
        ToolName::Type if offer.without_ids => vec![
            required("text", ValueKind::Text),
            optional("submit", ValueKind::Flag),
        ],
        ToolName::Type => vec![
            required("text", ValueKind::Text),
            optional("id", ValueKind::Integer),
            optional("submit", ValueKind::Flag),
        ],
        ToolName::Swipe => vec![required("direction", ValueKind::Direction)],
        ToolName::OpenUrl if !offer.addresses.is_empty() => {
            vec![required("url", ValueKind::OfferedAddress)]
        }
        ToolName::OpenUrl => vec![required("url", ValueKind::Text)],
        ToolName::Done => vec![required("answer", ValueKind::Text)],
        ToolName::Rollback => vec![required("reason", ValueKind::Text)],
        ToolName::Advance => vec![required("evidence", ValueKind::Text)],
        ToolName::AnswerDialog => vec![
            required("accept", ValueKind::Flag),
            optional("text", ValueKind::Text),
        ],
    }
}

fn required(name: &'static str, kind: ValueKind) -> Parameter {
    Parameter {
        name,
        kind,
        is_required: true,
    }
}

fn optional(name: &'static str, kind: ValueKind) -> Parameter {
    Parameter {
        name,
        kind,
        is_required: false,
    }
}
