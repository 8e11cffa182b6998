//! The agent's tools: their schemas, their plain-text form, and the actions that calls to them become.

use std::fmt;

use optotype_base::grammar::{Grammar, Piece};
use optotype_base::pattern;
use serde_json::{Map, Value, json};

use crate::model::Tool;
use crate::reply::without_thinking;
use crate::schema::action::{Action, ToolName};
use crate::schema::reply::ToolCall;

const DIRECTIONS: &[&str] = &["up", "down", "left", "right"];

#[derive(Clone, Copy, PartialEq)]
enum Kind {
    Integer,
    Number,
    Text,
    Flag,
    Direction,
}

/// A name, a kind, and whether it is required.
type Parameter = (&'static str, Kind, bool);

impl ToolName {
    fn describe(self) -> (&'static str, &'static [Parameter]) {
        match self {
            Self::Observe => ("Look at the screen again.", &[]),
            Self::Tap => (
                "Tap the element with this id.",
                &[("id", Kind::Integer, true)],
            ),
            Self::Click => (
                "Click at these pixel coordinates of the screenshot.",
                &[("x", Kind::Number, true), ("y", Kind::Number, true)],
            ),
            Self::Type => (
                "Replace the text of the field with this id, or of the focused field; submit presses Enter.",
                &[
                    ("text", Kind::Text, true),
                    ("id", Kind::Integer, false),
                    ("submit", Kind::Flag, false),
                ],
            ),
            Self::Swipe => (
                "Scroll to what lies up, down, left or right.",
                &[("direction", Kind::Direction, true)],
            ),
            Self::OpenUrl => ("Open a web address.", &[("url", Kind::Text, true)]),
            Self::Back => ("Go back one page.", &[]),
            Self::Rollback => (
                "Ask a reviewer to undo your recent steps, and say why.",
                &[("reason", Kind::Text, true)],
            ),
            Self::Advance => (
                "Say that the subgoal is achieved, and what on the screen shows it.",
                &[("evidence", Kind::Text, true)],
            ),
            Self::Done => (
                "Finish the task with your answer.",
                &[("answer", Kind::Text, true)],
            ),
        }
    }

    pub fn schema(self) -> Tool {
        let (description, parameters) = self.describe();
        let property = |&(name, kind, _): &Parameter| {
            let schema = match kind {
                Kind::Integer => json!({"type": "integer"}),
                Kind::Number => json!({"type": "number"}),
                Kind::Text => json!({"type": "string"}),
                Kind::Flag => json!({"type": "boolean"}),
                Kind::Direction => json!({"type": "string", "enum": DIRECTIONS}),
            };
            (name.to_owned(), schema)
        };
        let required: Vec<&str> = parameters
            .iter()
            .filter(|parameter| parameter.2)
            .map(|parameter| parameter.0)
            .collect();
        let parameters = json!({"type": "object", "properties": parameters.iter().map(property).collect::<Map<_, _>>(), "required": required});
        Tool {
            name: self.to_string(),
            description,
            parameters,
        }
    }

    /// One line of the plain-text protocol's instructions. Strings are shown as dots, since a small model copies a name.
    pub fn usage(self) -> String {
        let (description, parameters) = self.describe();
        let shown = |&(name, kind, _): &Parameter| {
            if matches!(kind, Kind::Text | Kind::Direction) {
                "\"...\""
            } else {
                name
            }
        };
        format!(
            "{self}({}): {description}",
            parameters.iter().map(shown).collect::<Vec<_>>().join(", ")
        )
    }
}

/// Exactly one call to one of `tools`.
pub fn grammar(tools: &[ToolName]) -> Grammar {
    let literal = Piece::word;
    let call = |tool: &ToolName| {
        let mut pieces = vec![Piece::Literal(format!("{tool}("))];
        for (index, (_, kind, _)) in tool.describe().1.iter().enumerate() {
            pieces.extend((index > 0).then(|| literal(", ")));
            pieces.extend(match kind {
                Kind::Integer | Kind::Number => vec![Piece::Number],
                Kind::Flag => vec![Piece::OneOf(&["true", "false"])],
                Kind::Text => vec![literal("\""), Piece::Text, literal("\"")],
                Kind::Direction => vec![literal("\""), Piece::OneOf(DIRECTIONS), literal("\"")],
            });
        }
        pieces.push(literal(")"));
        pieces
    };
    Grammar(tools.iter().map(call).collect())
}

/// The last line of a plain-text reply that is a call, as in `type("cats", 3, true)` or `Action: tap(id=3)`.
pub fn call_in_text(reply: &str) -> Option<ToolCall> {
    let call = pattern!(
        r"(?im)^[\s`*>-]*(?:action\W*)?(observe|tap|click|type|swipe|open_url|back|done|rollback|advance)(?:[ \t]*\((.*)\)|(\(.*))?[\s`*.;]*$"
    );
    let found = call
        .captures_iter(without_thinking(reply))
        .filter(|found| {
            found.iter().skip(2).any(|part| part.is_some())
                || matches!(&found[1], "observe" | "back")
        })
        .last()?;
    let tool: ToolName = found[1].parse().ok()?;
    // An unclosed call is a malformed action, not a final answer.
    let arguments = found.get(3).map_or_else(
        || arguments(tool, found.get(2).map_or("", |written| written.as_str())),
        |open| open.as_str().into(),
    );
    Some(ToolCall {
        id: None,
        name: tool.to_string(),
        arguments,
    })
}

fn arguments(tool: ToolName, written: &str) -> Value {
    let parameters = tool.describe().1;
    let argument =
        pattern!(r#"\s*(?:(\w+)\s*=\s*)?(?:("(?:[^"\\]|\\.)*")|'([^']*)'|([^,]+))\s*(?:,|$)"#);
    let found: Vec<_> = argument.captures_iter(written).collect();
    if let [(only, Kind::Text, _)] = parameters
        && found.len() > 1
    {
        return json!({*only: written.trim().trim_matches('"')});
    }
    let named = found.iter().zip(parameters).map(|(found, parameter)| {
        let quoted = found.get(2).map(|text| {
            serde_json::from_str(text.as_str())
                .unwrap_or_else(|_| text.as_str().trim_matches('"').into())
        });
        let plain = || {
            found
                .get(3)
                .map(|text| text.as_str())
                .or(found.get(4).map(|text| text.as_str().trim()))
                .into()
        };
        (
            found
                .get(1)
                .map_or(parameter.0, |name| name.as_str())
                .to_owned(),
            quoted.unwrap_or_else(plain),
        )
    });
    Value::Object(named.collect())
}

impl Action {
    /// The error is told to the model, so it says how to put the call right.
    pub fn from_call(call: &ToolCall, offered: &[ToolName]) -> Result<Self, String> {
        let tool = call
            .name
            .parse::<ToolName>()
            .ok()
            .filter(|tool| offered.contains(tool))
            .ok_or(format!("there is no tool `{}`", call.name))?;
        let misuse = |cause: &dyn fmt::Display| format!("{cause}; the form is {}", tool.usage());
        let given = call
            .arguments
            .as_object()
            .ok_or_else(|| misuse(&"its arguments are malformed"))?;
        let mut fields = Map::from_iter([("tool".to_owned(), tool.to_string().into())]);
        for &(name, kind, _) in tool.describe().1 {
            // Models quote numbers and leave digits unquoted.
            let value = match (given.get(name), kind) {
                (None | Some(Value::Null), _) => continue,
                (Some(Value::String(text)), Kind::Integer | Kind::Number | Kind::Flag) => {
                    serde_json::from_str(&text.to_lowercase().replace("none", "null"))
                        .unwrap_or_else(|_| text.as_str().into())
                }
                (Some(Value::Number(number)), Kind::Text) => number.to_string().into(),
                (Some(other), _) => other.clone(),
            };
            let whole = value
                .as_f64()
                .filter(|number| kind == Kind::Integer && *number >= 0.0 && number.fract() == 0.0);
            fields.insert(
                name.into(),
                whole.map_or(value, |number| (number as u64).into()),
            );
        }
        serde_json::from_value(fields.into()).map_err(|cause| misuse(&cause))
    }
}

#[cfg(test)]
mod tests {
    use optotype_base::grammar::Fit;
    use proptest::prelude::*;

    use super::*;
    use crate::schema::action::Direction;

    fn parse(reply: &str) -> Option<Result<Action, String>> {
        call_in_text(reply).map(|call| Action::from_call(&call, &ToolName::ALL))
    }

    #[test]
    fn calls_are_read_as_models_write_them() {
        for (reply, action) in [
            ("I will tap it.\n```\ntap(3)\n```", "tap(3)"),
            ("Action: tap(id=3)", "tap(3)"),
            ("type('a, b', submit=True)", r#"type("a, b", null, true)"#),
            ("swipe(Down)", r#"swipe("down")"#),
            ("back", "back()"),
            ("done(007)", r#"done("007")"#),
            ("done(Paris, France)", r#"done("Paris, France")"#),
            (
                "open_url(http://a.test/?q=1)",
                r#"open_url("http://a.test/?q=1")"#,
            ),
        ] {
            assert_eq!(parse(reply).unwrap().unwrap().to_string(), action);
        }
    }

    #[test]
    fn prose_is_an_answer_and_a_broken_call_is_an_error() {
        assert_eq!(parse("The type (serif) is bold, so I am done."), None);
        assert_eq!(parse("Done."), None);
        for broken in [
            "tap(first)",
            "click(3)",
            "type(\"ab",
            "swipe(\"sideways\")",
            "tap(-1)",
        ] {
            assert!(
                parse(broken).unwrap().unwrap_err().contains("the form is"),
                "{broken}"
            );
        }
    }

    proptest! {
        #[test]
        fn any_text_survives_the_plain_protocol(text in r"\PC*", id in 0..500usize, submit: bool) {
            let action = Action::Type { text, id: Some(id), submit };
            prop_assert_eq!(parse(&action.to_string()), Some(Ok(action)));
        }

        #[test]
        fn whatever_the_grammar_completes_is_an_action(
            reply in r#"(tap|click|type|swipe|done|back)\((([0-9]{1,2}|"[a-z),' ]{0,3}"|"up"|true)(, )?){0,3}\)"#,
        ) {
            let grammar = grammar(&ToolName::ALL);
            if grammar.fit(&reply) == Fit::Complete {
                prop_assert!(matches!(parse(&reply), Some(Ok(_))));
                prop_assert!((0..reply.len()).all(|end| grammar.fit(&reply[..end]) == Fit::Unfinished));
            }
        }
    }
}
