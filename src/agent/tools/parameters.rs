//! What each tool takes.

use super::action::ToolName;
use super::offered::Offer;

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
