//! The forms of text that a prompt describes in place of tools or a schema.

mod form;

use serde_json::json;

use self::form::{TextForm, location};
use super::goal::Goal;
use crate::api::request::Request;
use crate::api::table::table_of_files;
use crate::stack::pointing::Convention;

// The first that the prompt describes is used.
table_of_files! {
    FORMS: TextForm = FORM in
    action_tags,
    tool_call_tags,
    example_call,
}

pub struct Prompted {
    form: &'static TextForm,
    prompt: String,
}

impl Prompted {
    pub fn of(request: &Request) -> Option<Self> {
        let prompt = format!("{}{}", request.instructions, request.texts.join("\n"));
        let form = FORMS.iter().find(|form| (form.is_described_in)(&prompt))?;
        Some(Self { form, prompt })
    }

    pub fn say(&self, goal: &Goal) -> Option<String> {
        (self.form.say)(&self.prompt, goal)
    }

    pub fn convention(&self) -> Option<Convention> {
        self.form.convention
    }
}

/// Only the system prompt is read, so a user's own question about points gets the list of them.
pub fn as_location(request: &Request, goal: &Goal) -> Option<String> {
    let Goal::Click(at) = goal else { return None };
    let (key, place) = location(&request.instructions, at)?;
    Some(json!({key: place}).to_string())
}
