//! One row of the element table, in the same words whichever device it came from.

use optotype_base::geom::{OnScreen, Rect};

pub const MOST_ELEMENTS: usize = 200;
pub const MOST_CHARACTERS: usize = 200;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Element {
    pub role: String,
    pub name: String,
    /// Its value and states, such as `checked`.
    pub state: String,
    pub editable: bool,
    /// The part of it that is on the screen; empty if the device does not say.
    pub bounds: Rect<OnScreen>,
    /// What a field holds, if the device shows it.
    pub value: Option<String>,
    /// A server's own name for it.
    pub handle: Option<String>,
}

/// On one line, and no longer than a row of the table.
pub fn tidied(text: &str) -> String {
    let words: Vec<&str> = text.split_whitespace().collect();
    words.join(" ").chars().take(MOST_CHARACTERS).collect()
}

/// What a phone's or a server's tree says of one node.
#[derive(Default)]
pub struct Node<'a> {
    pub kind: &'a str,
    pub name: &'a str,
    pub value: Option<&'a str>,
    /// Of `checked`, `selected`, `disabled` and `focused`.
    pub flags: Vec<&'a str>,
    pub bounds: Option<Rect<OnScreen>>,
    pub handle: Option<&'a str>,
}

impl Node<'_> {
    /// `None` for a mere container, or a node outside `screen`.
    pub fn listed(self, screen: Option<Rect<OnScreen>>) -> Option<Element> {
        let kind = self.plain_kind();
        let role = self.role(&kind)?;
        let editable = matches!(role, "textbox" | "searchbox");
        let holds_input = editable || toggles(role);
        let mut name = tidied(self.name);
        let mut shown = tidied(self.value.unwrap_or_default());
        if name.is_empty() && !holds_input {
            name = std::mem::take(&mut shown);
            if name.is_empty() && !matches!(role, "button" | "link") {
                return None;
            }
        }
        let bounds = match (self.bounds, screen) {
            (Some(bounds), Some(screen)) => bounds.intersection(&screen)?,
            (bounds, _) => bounds.unwrap_or_default(),
        };
        let value = if editable && kind != "securetextfield" {
            self.value.map(str::to_owned)
        } else {
            None
        };
        Some(Element {
            role: role.into(),
            state: self.state(role, &name, &shown),
            name,
            editable,
            bounds,
            value,
            handle: self.handle.map(str::to_owned),
        })
    }

    /// In lower case, and without Android's package or iOS's prefix.
    fn plain_kind(&self) -> String {
        let class = self.kind.rsplit('.').next().unwrap_or_default();
        class.trim_start_matches("XCUIElementType").to_lowercase()
    }

    fn role<'k>(&self, plain_kind: &'k str) -> Option<&'k str> {
        Some(match plain_kind {
            // A text view is a label on Android, and a field on iOS.
            "textview" if self.kind.contains('.') => "text",
            "textfield" | "securetextfield" | "searchfield" | "textview" | "edittext" => "textbox",
            "statictext" | "paragraph" | "generic" | "view" | "other" => "text",
            "radiobutton" => "radio",
            "application" | "window" | "rootwebarea" | "webview" => return None,
            other => other,
        })
    }

    fn state(&self, role: &str, name: &str, shown: &str) -> String {
        let mut words = Vec::new();
        if toggles(role) {
            let is_on = self.flags.contains(&"checked") || shown == "1";
            words.push(if is_on { "checked" } else { "unchecked" }.to_owned());
        } else if !shown.is_empty() && shown != name {
            words.push(format!("value={shown:?}"));
        }
        for &flag in &self.flags {
            if flag != "checked" {
                words.push(flag.to_owned());
            }
        }
        words.join(" ")
    }
}

fn toggles(role: &str) -> bool {
    matches!(role, "switch" | "checkbox" | "radio")
}
