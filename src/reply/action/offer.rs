//! The three forms in which a tool is offered: a schema, a line of instructions, and a grammar.

use optotype_base::grammar::{Grammar, Piece};
use serde_json::{Map, Value, json};

use super::parameters::{Parameter, ValueKind, parameters};
use crate::editions::ToolWording;
use crate::model::Tool;
use crate::schema::action::ToolName;

const DIRECTIONS: &[&str] = &["up", "down", "left", "right"];

fn description(tool: ToolName, words: &ToolWording) -> &'static str {
    let descriptions = &words.descriptions;
    match tool {
        ToolName::Observe => descriptions.observe,
        ToolName::Tap => descriptions.tap,
        ToolName::Click => descriptions.click,
        ToolName::Type => descriptions.type_text,
        ToolName::Swipe => descriptions.swipe,
        ToolName::OpenUrl => descriptions.open_url,
        ToolName::Back => descriptions.back,
        ToolName::Done => descriptions.done,
        ToolName::Rollback => descriptions.rollback,
        ToolName::Advance => descriptions.advance,
    }
}

/// For an API's own tool calls.
pub fn schema(tool: ToolName, words: &ToolWording) -> Tool {
    let mut properties = Map::new();
    let mut required = Vec::new();
    for parameter in parameters(tool) {
        properties.insert(parameter.name.into(), value_schema(parameter.kind));
        if parameter.is_required {
            required.push(parameter.name);
        }
    }
    Tool {
        name: tool.to_string(),
        description: description(tool, words),
        parameters: json!({"type": "object", "properties": properties, "required": required}),
    }
}

fn value_schema(kind: ValueKind) -> Value {
    match kind {
        ValueKind::Integer => json!({"type": "integer"}),
        ValueKind::Number => json!({"type": "number"}),
        ValueKind::Text => json!({"type": "string"}),
        ValueKind::Flag => json!({"type": "boolean"}),
        ValueKind::Direction => json!({"type": "string", "enum": DIRECTIONS}),
    }
}

/// One line of the plain-text protocol's instructions.
pub fn usage(tool: ToolName, words: &ToolWording) -> String {
    let shown = |parameter: &Parameter| match parameter.kind {
        ValueKind::Text | ValueKind::Direction => words.any_string,
        ValueKind::Integer | ValueKind::Number | ValueKind::Flag => parameter.name,
    };
    let parameters: Vec<&str> = parameters(tool).iter().map(shown).collect();
    words.usage.fill(&[
        ("tool", tool.word()),
        ("parameters", &parameters.join(", ")),
        ("description", description(tool, words)),
    ])
}

/// Exactly one call to one of `tools`.
pub fn grammar(tools: &[ToolName]) -> Grammar {
    Grammar(tools.iter().copied().map(call_pieces).collect())
}

fn call_pieces(tool: ToolName) -> Vec<Piece> {
    let quoted = |piece| [Piece::word("\""), piece, Piece::word("\"")];
    let mut pieces = vec![Piece::Literal(format!("{tool}("))];
    for (index, parameter) in parameters(tool).iter().enumerate() {
        if index > 0 {
            pieces.push(Piece::word(", "));
        }
        match parameter.kind {
            ValueKind::Integer | ValueKind::Number => pieces.push(Piece::Number),
            ValueKind::Flag => pieces.push(Piece::OneOf(&["true", "false"])),
            ValueKind::Text => pieces.extend(quoted(Piece::Text)),
            ValueKind::Direction => pieces.extend(quoted(Piece::OneOf(DIRECTIONS))),
        }
    }
    pieces.push(Piece::word(")"));
    pieces
}
