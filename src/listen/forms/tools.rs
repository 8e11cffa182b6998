//! The tools that an agent offers, whether it describes them or they are built into an API.

use serde_json::{Value, json};

use super::filler::WORD;
use super::goal::Goal;
use super::search::Search;
use crate::api::answer::{Call, Purpose};
use crate::api::request::field;

pub struct OfferedTool<'a> {
    declaration: &'a Value,
    name: Option<&'a str>,
    /// Null for a tool that is built into the API.
    pub schema: &'a Value,
}

#[derive(Clone, Copy)]
enum BuiltIn {
    OpenAiComputer,
    AnthropicComputer,
    ComputerToolset,
    BrowserToolset,
    GeminiComputer,
}

impl<'a> OfferedTool<'a> {
    /// Reads a declaration in any of the APIs' formats.
    pub fn read(declaration: &'a Value) -> Self {
        let about = declaration.get("function").unwrap_or(declaration);
        let places = ["parameters", "input_schema", "parameters_json_schema"];
        let mut schemas = places.into_iter().map(|place| field(about, place));
        Self {
            declaration,
            name: about["name"].as_str(),
            schema: schemas
                .find(|schema| schema.is_object())
                .unwrap_or(&Value::Null),
        }
    }

    /// `None` if this tool cannot do it.
    pub fn call_for(&self, goal: &Goal) -> Option<Call> {
        let call = match self.built_in() {
            Some(built_in) => self.call_of_built_in(built_in, goal)?,
            None => self.call_with(self.arguments_for(goal)?),
        };
        Some(Call {
            purpose: goal.purpose(),
            ..call
        })
    }

    pub fn call_with(&self, arguments: Value) -> Call {
        Call {
            purpose: Purpose::Other,
            name: self.name.map(str::to_owned),
            toolset: None,
            arguments,
        }
    }

    fn arguments_for(&self, goal: &Goal) -> Option<Value> {
        let anything = json!({"type": "object"});
        let is_described = self.schema.as_object().is_some_and(|keys| !keys.is_empty());
        let schema = if is_described { self.schema } else { &anything };
        let search = Search::new(schema, goal);
        let found = search.as_action(self.name);
        if found.is_some() || self.name != Some("computer") {
            return found;
        }
        // A tool of this name is after Anthropic's, though its schema may not list the actions.
        let (mut arguments, action) = match goal {
            Goal::Click(_) => (search.as_location()?, "left_click"),
            Goal::Look => (search.as_location()?, "screenshot"),
            _ => return None,
        };
        if arguments["action"] == WORD || arguments["action"].is_null() {
            arguments["action"] = action.into();
        }
        Some(arguments)
    }

    fn built_in(&self) -> Option<BuiltIn> {
        let kind = self.declaration["type"].as_str().unwrap_or_default();
        if kind.starts_with("computer_toolset") {
            Some(BuiltIn::ComputerToolset)
        } else if kind.starts_with("browser_toolset") {
            Some(BuiltIn::BrowserToolset)
        } else if kind.starts_with("computer") && self.name.is_none() {
            Some(BuiltIn::OpenAiComputer)
        } else if field(self.declaration, "computer_use").is_object() {
            Some(BuiltIn::GeminiComputer)
        } else if self.name == Some("computer") && self.schema.is_null() {
            Some(BuiltIn::AnthropicComputer)
        } else {
            None
        }
    }

    fn call_of_built_in(&self, built_in: BuiltIn, goal: &Goal) -> Option<Call> {
        let (member, arguments) = built_in.action(goal)?;
        let mut call = self.call_with(arguments);
        if let Some(member) = member {
            if self.declaration["configs"][member]["enabled"] == false {
                return None;
            }
            call.name = Some(member.into());
        }
        call.toolset = built_in.toolset();
        Some(call)
    }
}

impl BuiltIn {
    /// The name to call, if it is not the tool's own, and the arguments.
    fn action(self, goal: &Goal) -> Option<(Option<&'static str>, Value)> {
        Some(match (self, goal) {
            (Self::OpenAiComputer, Goal::Look) => (None, json!({"type": "screenshot"})),
            (Self::OpenAiComputer, Goal::Click(at)) => (
                None,
                json!({"type": "click", "button": "left", "x": at.x, "y": at.y}),
            ),
            (Self::AnthropicComputer, Goal::Look) => (None, json!({"action": "screenshot"})),
            (Self::AnthropicComputer, Goal::Click(at)) => {
                (None, json!({"action": "left_click", "coordinate": at.pair}))
            }
            (Self::ComputerToolset | Self::BrowserToolset, Goal::Look) => {
                (Some("screenshot"), json!({}))
            }
            (Self::ComputerToolset, Goal::Click(at)) => {
                (Some("left_click"), json!({"coordinate": at.pair}))
            }
            (Self::BrowserToolset, Goal::Click(at)) => {
                let target = json!({"type": "coordinate", "x": at.x, "y": at.y});
                (Some("left_click"), json!({"target": target}))
            }
            (Self::BrowserToolset | Self::GeminiComputer, Goal::Open(url)) => {
                (Some("navigate"), json!({"url": url}))
            }
            (Self::GeminiComputer, Goal::Look) => (Some("open_web_browser"), json!({})),
            (Self::GeminiComputer, Goal::Click(at)) => {
                (Some("click_at"), json!({"x": at.x, "y": at.y}))
            }
            _ => return None,
        })
    }

    fn toolset(self) -> Option<&'static str> {
        match self {
            Self::ComputerToolset => Some("computer"),
            Self::BrowserToolset => Some("browser"),
            _ => None,
        }
    }
}
