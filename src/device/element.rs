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

pub fn tidied(text: &str) -> String {
    text.split_whitespace()
        .collect::<Vec<_>>()
        .join(" ")
        .chars()
        .take(MOST_CHARACTERS)
        .collect()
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
        let kind = self
            .kind
            .rsplit('.')
            .next()?
            .trim_start_matches("XCUIElementType")
            .to_lowercase();
        let role = match kind.as_str() {
            // A text view is a label on Android, and a field on iOS.
            "textview" if self.kind.contains('.') => "text",
            "textfield" | "securetextfield" | "searchfield" | "textview" | "edittext" => "textbox",
            "statictext" | "paragraph" | "generic" | "view" | "other" => "text",
            "radiobutton" => "radio",
            "application" | "window" | "rootwebarea" | "webview" => return None,
            other => other,
        };
        let editable = matches!(role, "textbox" | "searchbox");
        let toggles = matches!(role, "switch" | "checkbox" | "radio");
        let shown = self.value.map(tidied).filter(|value| !value.is_empty());
        let (name, shown) = match tidied(self.name) {
            name if name.is_empty() && !editable && !toggles => (shown.unwrap_or_default(), None),
            name => (name, shown),
        };
        if name.is_empty() && !editable && !toggles && !matches!(role, "button" | "link") {
            return None;
        }
        let on = self.flags.contains(&"checked") || shown.as_deref() == Some("1");
        let value = shown
            .filter(|value| !toggles && *value != name)
            .map(|value| format!("value={value:?}"));
        let toggle = toggles.then_some(if on { "checked" } else { "unchecked" });
        let flags = toggle
            .into_iter()
            .chain(self.flags.iter().copied().filter(|&flag| flag != "checked"));
        Some(Element {
            state: value
                .into_iter()
                .chain(flags.map(str::to_owned))
                .collect::<Vec<_>>()
                .join(" "),
            bounds: match (self.bounds, screen) {
                (Some(bounds), Some(screen)) => bounds.intersection(&screen)?,
                (bounds, _) => bounds.unwrap_or_default(),
            },
            value: self
                .value
                .filter(|_| editable && kind != "securetextfield")
                .map(str::to_owned),
            handle: self.handle.map(str::to_owned),
            role: role.into(),
            name,
            editable,
        })
    }
}
