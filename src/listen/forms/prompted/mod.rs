//! The forms of text that a prompt describes in place of tools or a schema.

mod form;
pub mod location;
mod shapes;

use self::form::TextForm;
pub use self::form::whole_prompt;
use super::goal::Goal;
use crate::api::table::table_of_files;

// The first in which the prompt shows a click is used.
table_of_files! {
    FORMS: TextForm = FORM in
    action_tags,
    tool_call_tags,
    json_shape,
    example_call,
    command_word,
}

pub struct Prompted {
    form: &'static TextForm,
    prompt: String,
}

impl Prompted {
    pub fn of(prompt: String) -> Option<Self> {
        let ways = [
            Goal::Click(Box::default()),
            Goal::Move(Box::default()),
            Goal::Describe,
        ];
        let form_of = |way| FORMS.iter().find(|form| (form.say)(&prompt, way).is_some());
        let form = ways.iter().find_map(form_of)?;
        Some(Self { form, prompt })
    }

    pub fn say(&self, goal: &Goal) -> Option<String> {
        (self.form.say)(&self.prompt, goal)
    }
}
