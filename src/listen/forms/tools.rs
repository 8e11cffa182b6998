//! The tools that an agent offers, whether it describes them or they are built into an API.

use optotype_base::json::items;
use serde_json::{Value, json};

use super::built_in::{BuiltIn, Declared, TOOLS};
use super::filler::WORD;
use super::goal::Goal;
use super::search::Search;
use crate::api::answer::{Call, Purpose};
use crate::api::request::{Request, field};

pub struct OfferedTool<'a> {
    declaration: &'a Value,
    name: Option<&'a str>,
    /// What a built-in tool can do may depend on it.
    model: &'a str,
    /// Null for a tool that is built into the API.
    pub schema: &'a Value,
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
            model: "",
            schema: schemas
                .find(|schema| schema.is_object())
                .unwrap_or(&Value::Null),
        }
    }

    pub fn all_of(request: &'a Request) -> impl Iterator<Item = Self> {
        request.tools.iter().map(|declaration| Self {
            model: request.model.as_deref().unwrap_or_default(),
            ..Self::read(declaration)
        })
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

    pub fn built_in(&self) -> Option<&'static BuiltIn> {
        let declared = self.declared();
        TOOLS.iter().find(|tool| (tool.is_declared)(&declared))
    }

    fn declared(&self) -> Declared<'a> {
        Declared {
            whole: self.declaration,
            kind: self.declaration["type"].as_str().unwrap_or_default(),
            name: self.name,
            model: self.model,
            has_schema: !self.schema.is_null(),
        }
    }

    fn call_of_built_in(&self, built_in: &BuiltIn, goal: &Goal) -> Option<Call> {
        if matches!(goal, Goal::Scroll(scroll) if !scroll.may_be_in(built_in.scrolls_by)) {
            return None;
        }
        let (member, arguments) = (built_in.action)(goal, &self.declared())?;
        let mut call = self.call_with(arguments);
        if let Some(member) = member {
            let settings =
                Some(field(self.declaration, "computer_use")).filter(|it| it.is_object());
            let excluded = field(
                settings.unwrap_or(self.declaration),
                "excluded_predefined_functions",
            );
            let is_excluded = items(excluded).iter().any(|name| name == member);
            if is_excluded || self.declaration["configs"][member]["enabled"] == false {
                return None;
            }
            call.name = Some(member.into());
        }
        call.toolset = built_in.toolset;
        Some(call)
    }
}
