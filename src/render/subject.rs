//! What a report is of. It is read far from the command line that made it.

use std::collections::BTreeSet;

use maud::{Markup, html};

use crate::model::spec::ModelName;

pub struct Subject {
    /// As in `calibrate`.
    pub command: &'static str,
    /// What it was given to run, each under a name such as `Plan`.
    pub given: Vec<(&'static str, String)>,
    /// The device, screen, pages or files.
    pub on: String,
    /// It starts with `none` if no model was called.
    pub model: String,
}

impl Subject {
    pub fn html(&self, started: &str) -> Markup {
        html! {
            dl.subject {
                dt { "Run" }
                dd { "optotype " (self.command) ", started " (started) }
                @for (name, value) in &self.given { dt { (name) } dd { (value) } }
                dt { "On" }
                dd { (self.on) }
                dt { "Model" }
                dd { (self.model) }
            }
        }
    }
}

/// The models that were asked for, and the names in their replies where those say more.
pub fn models<'a>(
    asked: impl IntoIterator<Item = &'a ModelName>,
    answered: impl IntoIterator<Item = &'a String>,
) -> String {
    let asked = Vec::from_iter(asked);
    let answered = BTreeSet::from_iter(answered.into_iter().map(String::as_str));
    let is_examinee = |name: &&ModelName| matches!(name, ModelName::Examinee(_));
    if answered.is_empty() && asked.iter().all(is_examinee) {
        return "an examinee, which did not name its model".into();
    }
    let names = BTreeSet::from_iter(asked.into_iter().map(ModelName::in_words));
    let is_named = |own: &&str| names.iter().any(|name| name.ends_with(&format!("/{own}")));
    let says_no_more = answered.iter().all(is_named);
    let names = Vec::from_iter(names).join(", ");
    if says_no_more {
        return names;
    }
    let answered = Vec::from_iter(answered).join(", ");
    format!("{names}, answering as {answered}")
}
