//! Finds a page's dialog in what a server says.

use serde_json::{Value, json};

use crate::device::dialog::{Dialog, DialogKind};
use crate::device::mapping::{Call, Text};

pub struct Reported {
    pub dialog: Dialog,
    /// A call whose dialog the server has dismissed by itself, with its placeholders. To accept is
    /// to make it again.
    pub dismissed_in: Option<(Call, Value)>,
}

pub fn reported_in(reply: &str, text: &Text, call: &Call, given: &Value) -> Option<Reported> {
    let mut patterns = text.dialog.iter();
    let found = patterns.find_map(|pattern| pattern.0.captures(reply))?;
    let group = |name| found.name(name).map_or("", |group| group.as_str());
    let is_dismissed = found.name("dismissed").is_some();
    Some(Reported {
        dialog: Dialog {
            kind: DialogKind::named(group("kind")),
            message: group("message").into(),
            suggestion: group("suggestion").into(),
        },
        dismissed_in: is_dismissed.then(|| (call.clone(), given.clone())),
    })
}

/// The placeholders of the tool that answers one.
pub fn answer(accept: bool, text: &str) -> Value {
    let choice = if accept { "accept" } else { "dismiss" };
    json!({"accept": accept, "choice": choice, "text": text})
}
