//! The three forms in which a tool is offered: a schema, a line of instructions, and a grammar.

use optotype_base::grammar::{Grammar, Piece};
use serde_json::{Map, Value, json};

use super::action::ToolName;
use super::offered::{Offer, Parameter, ValueKind, parameters};
use crate::editions::ToolWording;
use crate::model::Tool;

const DIRECTIONS: &[&str] = &["up", "down", "left", "right"];

fn description(tool: ToolName, offer: &Offer, words: &ToolWording) -> &'static str {
    let descriptions = &words.descriptions;
    match tool {
        ToolName::Observe => descriptions.observe,
        ToolName::Tap => descriptions.tap,
        ToolName::Click => descriptions.click,
        ToolName::Type if offer.without_ids => descriptions.type_into_focused,
        ToolName::Type => descriptions.type_text,
        ToolName::Swipe => descriptions.swipe,
        ToolName::OpenUrl => descriptions.open_url,
        ToolName::Back => descriptions.back,
        ToolName::Done => descriptions.done,
        ToolName::Rollback => descriptions.rollback,
        ToolName::Advance => descriptions.advance,
        ToolName::AnswerDialog => descriptions.answer_dialog,
    }
}

/// For an API's own tool calls.
pub fn schema(tool: ToolName, offer: &Offer, words: &ToolWording) -> Tool {
    let mut properties = Map::new();
    let mut required = Vec::new();
    for parameter in parameters(tool, offer) {
        properties.insert(parameter.name.into(), value_schema(parameter.kind, offer));
        if parameter.is_required {
            required.push(parameter.name);
        }
    }
    Tool {
        name: tool.to_string(),
        description: description(tool, offer, words),
        parameters: json!({"type": "object", "properties": properties, "required": required}),
    }
}

fn value_schema(kind: ValueKind, offer: &Offer) -> Value {
    match kind {
        ValueKind::Integer => json!({"type": "integer"}),
        ValueKind::Number => json!({"type": "number"}),
        ValueKind::Text => json!({"type": "string"}),
        ValueKind::Flag => json!({"type": "boolean"}),
        ValueKind::Direction => json!({"type": "string", "enum": DIRECTIONS}),
        ValueKind::OfferedAddress => json!({"type": "string", "enum": offer.addresses}),
    }
}

/// A tool's line in the plain-text protocol's instructions.
pub fn usage(tool: ToolName, offer: &Offer, words: &ToolWording) -> String {
    let shown = |parameter: &Parameter| match parameter.kind {
        ValueKind::Text | ValueKind::Direction => words.any_string.into(),
        ValueKind::Integer | ValueKind::Number => parameter.name.into(),
        ValueKind::Flag => match words.flag {
            Some(flag) => flag.fill(&[("name", parameter.name)]),
            None => parameter.name.into(),
        },
        ValueKind::OfferedAddress => quoted_addresses(offer).join(words.between_choices),
    };
    let parameters: Vec<String> = parameters(tool, offer).iter().map(shown).collect();
    words.usage.fill(&[
        ("tool", tool.word()),
        ("parameters", &parameters.join(", ")),
        ("description", description(tool, offer, words)),
    ])
}

fn quoted_addresses(offer: &Offer) -> Vec<String> {
    let addresses = offer.addresses.iter();
    addresses.map(|url| json!(url).to_string()).collect()
}

/// Exactly one of the calls on offer.
pub fn grammar(offer: &Offer) -> Grammar {
    let forms = offer.tools.iter().flat_map(|&tool| call_forms(tool, offer));
    Grammar(forms.collect())
}

/// One, or one for each address.
fn call_forms(tool: ToolName, offer: &Offer) -> Vec<Vec<Piece>> {
    let quoted = |piece| vec![Piece::word("\""), piece, Piece::word("\"")];
    let mut pieces = vec![Piece::Literal(format!("{tool}("))];
    for (index, parameter) in parameters(tool, offer).iter().enumerate() {
        if index > 0 {
            pieces.push(Piece::word(", "));
        }
        match parameter.kind {
            ValueKind::Integer | ValueKind::Number => pieces.push(Piece::Number),
            ValueKind::Flag => pieces.push(Piece::OneOf(&["true", "false"])),
            ValueKind::Text => pieces.extend(quoted(Piece::Text)),
            ValueKind::Direction => pieces.extend(quoted(Piece::OneOf(DIRECTIONS))),
            ValueKind::OfferedAddress => {
                let whole_call = |url| vec![Piece::Literal(format!("{tool}({url})"))];
                return quoted_addresses(offer)
                    .into_iter()
                    .map(whole_call)
                    .collect();
            }
        }
    }
    pieces.push(Piece::word(")"));
    vec![pieces]
}
