//! Reads the element table out of a server's text.

use optotype_base::geom::{OnScreen, Rect};
use optotype_base::pattern;
use regex::Captures;

use crate::device::element::{Element, MOST_ELEMENTS, Node};
use crate::device::mapping::{Pattern, Text};

/// Each line is one element, by the first pattern that fits it.
pub fn elements(
    text: &str,
    mapped: &Text,
    screen: Option<Rect<OnScreen>>,
) -> impl Iterator<Item = Element> {
    let sign_of_android = mapped.android.as_ref();
    let is_android = sign_of_android.is_some_and(|sign| sign.0.is_match(text));
    text.lines()
        .filter_map(move |line| Row::read(line, &mapped.element)?.element(screen, is_android))
        .take(MOST_ELEMENTS)
}

/// A line of text, in the parts that a pattern's groups name.
struct Row<'a> {
    parts: Captures<'a>,
    /// The pattern has a place for a value, so a field without one is empty.
    shows_values: bool,
}

impl<'a> Row<'a> {
    fn read(line: &'a str, patterns: &[Pattern]) -> Option<Self> {
        patterns.iter().find_map(|Pattern(pattern)| {
            Some(Self {
                parts: pattern.captures(line)?,
                shows_values: pattern.capture_names().any(|name| name == Some("value")),
            })
        })
    }

    fn part(&self, name: &str) -> Option<&'a str> {
        Some(self.parts.name(name)?.as_str())
    }

    fn number(&self, name: &str) -> Option<f64> {
        self.part(name)?.parse().ok()
    }

    fn unquoted(&self, name: &str) -> String {
        let text = self.part(name).unwrap_or_default();
        serde_json::from_str(text).unwrap_or_else(|_| text.replace("\\\"", "\""))
    }

    /// A server gives either the top left corner or the centre.
    fn bounds(&self) -> Option<Rect<OnScreen>> {
        let width = self.number("width")?;
        let height = self.number("height")?;
        let left = self
            .number("x")
            .or_else(|| Some(self.number("cx")? - width / 2.0))?;
        let top = self
            .number("y")
            .or_else(|| Some(self.number("cy")? - height / 2.0))?;
        Some(Rect::new(left, top, left + width, top + height))
    }

    fn flags(&self) -> Vec<&'static str> {
        let flags = self.part("flags").unwrap_or_default();
        let more = self.part("more").unwrap_or_default();
        let said = format!("{flags} {more}").to_lowercase();
        let words = pattern!(r"[\w=]+").find_iter(&said);
        let words: Vec<&str> = words.map(|word| word.as_str()).collect();
        let mut flags = Vec::new();
        if words.contains(&"checked") || words.contains(&"on") {
            flags.push("checked");
        }
        if words.contains(&"disabled") {
            flags.push("disabled");
        }
        if words.contains(&"focused") || words.contains(&"active") {
            flags.push("focused");
        }
        flags
    }

    /// As Android names it in full, since one word can mean a label there and a field on iOS.
    fn android_class(&self) -> String {
        match self.part("role").unwrap_or("text") {
            role if role.ends_with("EditText") || role.ends_with("AutoCompleteTextView") => {
                "android.widget.EditText".into()
            }
            role if role.ends_with("TextView") => "android.widget.TextView".into(),
            role => format!("android.widget.{role}"),
        }
    }

    fn element(&self, screen: Option<Rect<OnScreen>>, is_android: bool) -> Option<Element> {
        let class = is_android.then(|| self.android_class());
        let name = self.unquoted("name");
        let value = self.unquoted("value");
        let node = Node {
            kind: class.as_deref().or(self.part("role")).unwrap_or("text"),
            name: &name,
            value: self.shows_values.then_some(&value),
            flags: self.flags(),
            bounds: self.bounds(),
            handle: self.part("handle"),
        };
        node.listed(screen)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::device::mapping::Mapping;
    use crate::editions::Edition;

    #[track_caller]
    fn assert_reads_switch_and_field(preset: &str, lines: &[&str], field_state: &str) {
        let mapping = Mapping::load(preset, "".as_ref(), Edition::FIRST).unwrap();
        let rows: Vec<_> = elements(&lines.join("\n"), &mapping.text, None).collect();
        let words: Vec<_> = rows
            .iter()
            .map(|row| (&*row.role, &*row.name, &*row.state))
            .collect();
        assert_eq!(
            words,
            [
                ("switch", "Wi-Fi", "checked"),
                ("textbox", "City", field_state)
            ]
        );
        assert_eq!(rows[0].bounds.left, 10.0);
        assert_eq!(rows[0].bounds.bottom, 60.0);
    }

    #[test]
    fn the_mobile_preset_reads_its_servers_rows() {
        let lines = [
            r#"@e5 android.widget.Switch text="Wi-Fi" at=10,20 size=100x40 checked"#,
            r#"@e6 TextField label="City" value="Oslo" at=0,0 size=9x9 focused"#,
        ];
        assert_reads_switch_and_field("mobile", &lines, r#"value="Oslo" focused"#);
    }

    #[test]
    fn the_phoneshell_preset_reads_its_servers_rows() {
        let lines = [
            "id\ttype\ttext\tcentre\tsize\tflags",
            "5\tSwitch\tWi-Fi\t60,40\t100x40\ton",
            "6\tTextField\tCity\t4,4\t9x9\tFOCUSED",
        ];
        assert_reads_switch_and_field("phoneshell", &lines, "focused");
    }
}
