//! Reads the element table out of a server's text.

use optotype_base::geom::{OnScreen, Rect};
use optotype_base::pattern;
use regex::Captures;

use crate::device::element::{Element, MOST_ELEMENTS, Node};
use crate::schema::mapping::Pattern;

/// Each line is one element, by the first pattern that fits it.
pub fn elements(text: &str, patterns: &[Pattern], screen: Option<Rect<OnScreen>>) -> Vec<Element> {
    let row = |line: &str| {
        let (found, pattern) = patterns
            .iter()
            .find_map(|pattern| Some((pattern.0.captures(line)?, &pattern.0)))?;
        element(
            &found,
            pattern.capture_names().any(|name| name == Some("value")),
            screen,
        )
    };
    text.lines().filter_map(row).take(MOST_ELEMENTS).collect()
}

fn element(
    found: &Captures<'_>,
    shows_values: bool,
    screen: Option<Rect<OnScreen>>,
) -> Option<Element> {
    let part = |name: &str| found.name(name).map(|part| part.as_str());
    let number = |name: &str| part(name)?.parse::<f64>().ok();
    let unquoted =
        |text: &str| serde_json::from_str(text).unwrap_or_else(|_| text.replace("\\\"", "\""));
    let span = |start: &str, centre: &str, length: &str| {
        let start = number(start).or_else(|| Some(number(centre)? - number(length)? / 2.0))?;
        Some((start, start + number(length)?))
    };
    let bounds = span("x", "cx", "width").zip(span("y", "cy", "height"));
    let said = [part("flags"), part("more")]
        .map(Option::unwrap_or_default)
        .join(" ")
        .to_lowercase();
    let has = |words: &[&str]| {
        pattern!(r"[\w=]+")
            .find_iter(&said)
            .any(|word| words.contains(&word.as_str()))
    };
    let flags = [
        ("checked", &["checked", "on"][..]),
        ("disabled", &["disabled"]),
        ("focused", &["focused", "active"]),
    ];
    let (name, value) = (
        unquoted(part("name").unwrap_or_default()),
        unquoted(part("value").unwrap_or_default()),
    );
    Node {
        kind: part("role").unwrap_or("text"),
        name: &name,
        value: shows_values.then_some(&value),
        flags: flags
            .iter()
            .filter(|(_, words)| has(words))
            .map(|(flag, _)| *flag)
            .collect(),
        bounds: bounds.map(|((left, right), (top, bottom))| Rect::new(left, top, right, bottom)),
        handle: part("handle"),
    }
    .listed(screen)
}

#[cfg(test)]
mod tests {
    use crate::schema::mapping::Mapping;

    #[test]
    fn the_phone_presets_read_their_servers_rows() {
        let mobile = "@e5 android.widget.Switch text=\"Wi-Fi\" at=10,20 size=100x40 checked\n@e6 TextField label=\"City\" value=\"Oslo\" at=0,0 size=9x9 focused";
        let phoneshell = "id\ttype\ttext\tcentre\tsize\tflags\n5\tSwitch\tWi-Fi\t60,40\t100x40\ton\n6\tTextField\tCity\t4,4\t9x9\tFOCUSED";
        for (preset, text, field) in [
            ("mobile", mobile, "value=\"Oslo\" focused"),
            ("phoneshell", phoneshell, "focused"),
        ] {
            let rows = super::elements(
                text,
                &Mapping::load(preset, "".as_ref(), crate::editions::Edition::FIRST)
                    .unwrap()
                    .text
                    .element,
                None,
            );
            let words: Vec<_> = rows
                .iter()
                .map(|row| (&*row.role, &*row.name, &*row.state))
                .collect();
            assert_eq!(
                words,
                [("switch", "Wi-Fi", "checked"), ("textbox", "City", field)]
            );
            assert_eq!((rows[0].bounds.left, rows[0].bounds.bottom), (10.0, 60.0));
        }
    }
}
