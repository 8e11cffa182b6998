//! Says what the script wants in the form that the request asks for.

mod actions;
mod built_in;
mod code;
mod coordinates;
mod element;
mod filler;
mod further;
mod goal;
mod names;
mod point;
mod prompted;
mod schema;
mod scroll;
mod search;
mod template;
#[cfg(test)]
mod tests;
mod tools;
mod units;

use optotype_base::keywords;
use serde_json::{Value, json};

pub use self::goal::{DESCRIPTION, DONE, Goal};
pub use self::point::WrittenPoint;
use self::prompted::Prompted;
use self::search::Search;
pub use self::template::Template;
use self::tools::OfferedTool;
pub use self::units::asked_units;
use crate::api::answer::{Answer, Call};
use crate::api::request::Request;

pub const LOOKED_FOR: &str = "It was looked for in tools and a JSON schema, and in the prompt as a shape \
    of JSON, a function, a command, tags or a question of where something is";

keywords! {
    /// How a request wants its answer.
    pub enum Form {
        Template = "the reply template",
        Tool = "a tool call",
        ForcedTool = "the one tool that it requires",
        Schema = "its JSON schema",
        Prompted = "the text that its prompt describes",
        MoveThenPress = "a move of the pointer and then a press",
        /// A planner's. The point is given when its grounder asks.
        Description = "words that say what to click",
        /// It asks only where something is, and has no way to be told that it is done.
        Location = "the box or point that it asks for",
        List = "a list of points, since it offers no known way to click",
    }
}

pub struct Forms<'a> {
    pub request: &'a Request,
    pub template: Option<&'a Template>,
    /// It is known to ask where something is, whatever its words.
    pub is_grounders: bool,
    /// It may be a critic's, so the clicks in its messages show no form of its own.
    pub may_quote_answers: bool,
}

impl Forms<'_> {
    /// `None` if the request offers no way to say this.
    pub fn say(&self, goal: &Goal) -> Option<(Answer, Form)> {
        if let (Some(template), Goal::Click(at)) = (self.template, goal) {
            return Some((Answer::Text(template.filled(at)), Form::Template));
        }
        let declared = self.fitting(
            |tool| tool.call_for(goal),
            |schema| Search::new(schema, goal).as_action(None),
        );
        if let Some(said) = declared.or_else(|| self.as_code(goal)) {
            return Some(said);
        }
        if self.request.is_structured() {
            return None;
        }
        let text = Prompted::of(self.prompt())?.say(goal)?;
        Some((Answer::Text(text), Form::Prompted))
    }

    /// The first answer of a click at this point. After a move, `Goal::Press` must follow.
    pub fn click(&self, at: WrittenPoint) -> Option<(Answer, Form)> {
        let click = Goal::Click(at.clone().into());
        let by_halves = || {
            self.say(&Goal::Press)?;
            let (answer, _) = self.say(&Goal::Move(at.clone().into()))?;
            Some((answer, Form::MoveThenPress))
        };
        let by_words = || Some((self.say(&Goal::Describe)?.0, Form::Description));
        let as_place = || Some((self.location(&at)?, Form::Location));
        let said = self.say(&click).or_else(by_halves);
        said.or_else(by_words).or_else(as_place)
    }

    /// How a click would be given.
    pub fn of_click(&self) -> Option<Form> {
        let (_, form) = self.click(WrittenPoint::default())?;
        Some(form)
    }

    /// For a request that only asks where something is.
    fn location(&self, at: &WrittenPoint) -> Option<Answer> {
        if self.clicks_by_element() {
            return None;
        }
        if self.request.is_structured() {
            let goal = Goal::Click(at.clone().into());
            return self.required(|schema| Search::new(schema, &goal).as_location());
        }
        prompted::location::say(self.request, at, self.is_grounders).map(Answer::Text)
    }

    /// A call in the field of a tool or a schema that takes code, if code is a way to click.
    fn as_code(&self, goal: &Goal) -> Option<(Answer, Form)> {
        let shown = self.all_words();
        code::call_for(&shown, &Goal::Click(Box::default()))?;
        let call = code::call_for(&shown, goal)?;
        let by_tool = |tool: &OfferedTool<'_>| {
            Some(Call {
                purpose: goal.purpose(),
                ..tool.call_with(filler::with_code(tool.schema, &call)?)
            })
        };
        self.fitting(by_tool, |schema| filler::with_code(schema, &call))
    }

    /// A call to the first tool that will do, or else a value of the reply's schema.
    fn fitting(
        &self,
        by_tool: impl Fn(&OfferedTool<'_>) -> Option<Call>,
        by_schema: impl Fn(&Value) -> Option<Value>,
    ) -> Option<(Answer, Form)> {
        if let Some(call) = self.tools().find_map(|tool| by_tool(&tool)) {
            let form = if self.request.forces_its_tool {
                Form::ForcedTool
            } else {
                Form::Tool
            };
            return Some((Answer::Call(call), form));
        }
        let value = by_schema(self.request.reply_schema.as_ref()?)?;
        Some((Answer::Text(value.to_string()), Form::Schema))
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
            None => self.any_answer(),
        }
    }

    /// `None` if any text will do.
    pub fn any_answer(&self) -> Option<Answer> {
        self.required(|schema| Some(filler::valid_for(schema)))
    }

    /// The prompt, and what tools and schemas say of themselves.
    fn all_words(&self) -> String {
        let declared = json!([self.request.tools, self.request.reply_schema]);
        let mut words = self.prompt();
        code::add_descriptions(&declared, &mut words);
        words
    }

    fn prompt(&self) -> String {
        if self.may_quote_answers {
            return self.request.instructions.clone();
        }
        prompted::whole_prompt(self.request)
    }

    fn tools(&self) -> impl Iterator<Item = OfferedTool<'_>> {
        OfferedTool::all_of(self.request)
    }

    /// An answer for the schema that the request insists on, if it has one.
    fn required(&self, fill: impl Fn(&Value) -> Option<Value>) -> Option<Answer> {
        if self.request.forces_its_tool {
            let tool = self.tools().next()?;
            return Some(Answer::Call(tool.call_with(fill(tool.schema)?)));
        }
        let value = fill(self.request.reply_schema.as_ref()?)?;
        Some(Answer::Text(value.to_string()))
    }
}
