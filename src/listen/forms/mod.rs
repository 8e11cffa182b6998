//! Says what the script wants in the form that the request asks for.

mod built_in;
mod coordinates;
mod filler;
mod goal;
mod prompted;
mod schema;
mod search;
mod template;
#[cfg(test)]
mod tests;
mod tools;
mod units;

use optotype_base::keywords;

pub use self::goal::{DONE, Goal, WrittenPoint};
use self::prompted::Prompted;
use self::search::Search;
pub use self::template::Template;
use self::tools::OfferedTool;
pub use self::units::asked_units;
use crate::api::answer::Answer;
use crate::api::request::Request;

keywords! {
    /// How a request wants its answer.
    pub enum Form {
        Template = "the reply template",
        Tool = "a tool call",
        ForcedTool = "the one tool that it requires",
        Schema = "its JSON schema",
        Prompted = "the text that its prompt describes",
        /// It asks only where something is, and has no way to be told that it is done.
        Location = "the box or point that it asks for",
        List = "a list of points, since it offers no known way to click",
    }
}

pub struct Forms<'a> {
    pub request: &'a Request,
    pub template: Option<&'a Template>,
}

impl Forms<'_> {
    /// `None` if the request offers no way to say this.
    pub fn say(&self, goal: &Goal) -> Option<(Answer, Form)> {
        if let (Some(template), Goal::Click(at)) = (self.template, goal) {
            return Some((Answer::Text(template.filled(at)), Form::Template));
        }
        if let Some(call) = self.tools().find_map(|tool| tool.call_for(goal)) {
            let form = if self.request.forces_its_tool {
                Form::ForcedTool
            } else {
                Form::Tool
            };
            return Some((Answer::Call(call), form));
        }
        if let Some(schema) = &self.request.reply_schema
            && let Some(value) = Search::new(schema, goal).as_action(None)
        {
            return Some((Answer::Text(value.to_string()), Form::Schema));
        }
        if let Goal::Click(_) = goal
            && !self.clicks_by_element()
            && let Some(answer) = self.required(|schema| Search::new(schema, goal).as_location())
        {
            return Some((answer, Form::Location));
        }
        if self.request.is_structured() {
            return None;
        }
        let (text, form) = match Prompted::of(self.request) {
            Some(prompted) => (prompted.say(goal)?, Form::Prompted),
            None => (prompted::as_location(self.request, goal)?, Form::Location),
        };
        Some((Answer::Text(text), form))
    }

    /// How a click would be given.
    pub fn of_click(&self) -> Option<Form> {
        let (_, form) = self.say(&Goal::Click(Box::default()))?;
        Some(form)
    }

    /// Whether it offers a click at all, with coordinates or without.
    pub fn clicks_by_element(&self) -> bool {
        let goal = Goal::AnyClick;
        let schema = self.request.reply_schema.as_ref();
        self.tools().any(|tool| tool.call_for(&goal).is_some())
            || schema.is_some_and(|schema| Search::new(schema, &goal).as_action(None).is_some())
    }

    /// The request's own way of saying that all is done, or else any answer that it must accept.
    pub fn finish(&self) -> Option<Answer> {
        match self.say(&Goal::Finish) {
            Some((answer, _)) => Some(answer),
            None => self.required(|schema| Some(filler::valid_for(schema))),
        }
    }

    fn tools(&self) -> impl Iterator<Item = OfferedTool<'_>> {
        self.request.tools.iter().map(OfferedTool::read)
    }

    /// An answer for the schema that the request insists on, if it has one.
    fn required(
        &self,
        fill: impl Fn(&serde_json::Value) -> Option<serde_json::Value>,
    ) -> Option<Answer> {
        if self.request.forces_its_tool {
            let tool = self.tools().next()?;
            return Some(Answer::Call(tool.call_with(fill(tool.schema)?)));
        }
        let value = fill(self.request.reply_schema.as_ref()?)?;
        Some(Answer::Text(value.to_string()))
    }
}
