//! Writes a goal as a call to one of the functions that a text shows.

use std::cmp::Reverse;

use optotype_base::json::items;
use optotype_base::pattern;
use regex::Captures;
use serde_json::{Map, Value};

use super::coordinates::lists_corners;
use super::goal::{DESCRIPTION, DONE, Goal};
use super::names::{
    End, end_named, names_a_count, names_a_description, names_an_element, side_named, spaced,
};
use super::point::WrittenPoint;
use super::scroll::{Parameter, Scroll};
use crate::stack::actions::ScrollUnit;

/// A model knows this library, so a prompt only names it.
const PYAUTOGUI: &str = "pyautogui.click(x, y)";
const MORE_OF_PYAUTOGUI: &str =
    "pyautogui.doubleClick(x, y) pyautogui.moveTo(x, y) pyautogui.dragTo(x, y, 0.5)";

/// A call or a signature, as the text has it.
struct Shown<'a> {
    /// Such as `await page.mouse.`.
    receiver: &'a str,
    name: &'a str,
    arguments: Vec<Argument<'a>>,
    is_definition: bool,
    /// It starts a block of code, and so is surely meant to be written.
    is_fenced: bool,
}

struct Argument<'a> {
    name: Option<&'a str>,
    /// What an example passes. A signature's defaults are left out.
    value: Option<&'a str>,
    has_default: bool,
    /// It says which action a general function does, as in `do(action="Tap")` or `act("tap")`.
    is_selector: bool,
}

/// `None` if the text shows no function that does it.
pub fn call_for(text: &str, goal: &Goal) -> Option<String> {
    let mut shown = calls_in(text);
    if text.contains("pyautogui") {
        shown.extend(calls_in(PYAUTOGUI));
        // Its `move` is by a distance, and its wheel turns upwards.
        shown.retain(|it| !(it.receiver == "pyautogui." && it.name == "move"));
        let click = || call_for(text, &Goal::Click(Box::default()));
        let is_examined = goal.is_further_action() || matches!(goal, Goal::Move(_));
        if is_examined && click().is_some_and(|it| it.starts_with("pyautogui.")) {
            if let Goal::Scroll(scroll) = goal {
                let notches = -scroll.sign() * scroll.notches;
                let WrittenPoint { x, y, .. } = &scroll.at;
                let can = scroll.way.axis() == 1 && scroll.may_be_in(ScrollUnit::Unstated);
                return can.then(|| format!("pyautogui.scroll({notches}, x={x}, y={y})"));
            }
            shown.extend(calls_in(MORE_OF_PYAUTOGUI));
        }
    }
    // Only an example shows how a method is reached.
    let is_defined = |name: &str| shown.iter().any(|it| it.is_definition && it.name == name);
    let mut examples = shown.iter().filter(|it| !it.is_definition);
    let of_methods = examples.find(|it| is_defined(it.name));
    let of_methods = of_methods.map_or("", |it| it.receiver);

    let mut fitting = Vec::from_iter(shown.iter().filter(|call| call.does(goal)));
    // One that is named in passing may not exist.
    let uses = |name: &str| shown.iter().filter(|it| it.name == name).count();
    fitting.sort_by_cached_key(|it| (it.is_definition, Reverse(uses(it.name)), !it.is_fenced));
    fitting.into_iter().find_map(|call| {
        let receiver = if call.is_definition {
            of_methods
        } else {
            call.receiver
        };
        let arguments = call.arguments_for(goal)?;
        Some(format!("{receiver}{}({arguments})", call.name))
    })
}

/// Adds what tools and schemas say of themselves.
pub fn add_descriptions(declared: &Value, text: &mut String) {
    if let Some(description) = declared["description"].as_str() {
        *text += &format!("\n{description}");
    }
    let fields = declared.as_object().into_iter().flat_map(Map::values);
    for part in items(declared).iter().chain(fields) {
        add_descriptions(part, text);
    }
}

fn calls_in(text: &str) -> Vec<Shown<'_>> {
    let call = pattern!(concat!(
        r"(\bdef |\bfunction )?((?:\bawait )?(?:\b\w+\.)*)\b([A-Za-z_]\w*)",
        r"\(((?:[^()]|\([^()\n]*\))*)\)"
    ));
    let argument = pattern!(r#"(?:"[^"]*"|'[^']*'|\[[^\]]*\]|\([^)]*\)|\{[^}]*\}|[^,])+"#);
    let mut shown = Vec::new();
    let mut from = 0;
    while let Some(found) = call.captures_at(text, from) {
        let part = |place| found.get(place).map_or("", |it| it.as_str());
        let is_definition = found.get(1).is_some();
        let written = argument.find_iter(part(4)).map(|it| it.as_str().trim());
        let written = written.filter(|it| !matches!(*it, "" | "self" | "*" | "..."));
        let mut arguments = Vec::from_iter(written.map(|it| Argument::read(it, is_definition)));
        let is_specific = pattern!("(?i)click|tap|type|press|write|key|find|search|print|fill");
        if let Some(first) = arguments.first_mut()
            && !is_specific.is_match(part(3))
        {
            let is_word = |value| pattern!(r#"^["']\w+["']$"#).is_match(value);
            first.is_selector |= first.name.is_none() && first.value.is_some_and(is_word);
        }
        let before = text[..found.get_match().start()].strip_suffix('\n');
        let line_above = before.and_then(|lines| lines.rsplit('\n').next());
        shown.push(Shown {
            receiver: part(2),
            name: part(3),
            arguments,
            is_fenced: line_above.is_some_and(|line| pattern!(r"^```\w").is_match(line)),
            is_definition,
        });
        // Another call may be among its arguments.
        from = found.get(4).map_or(text.len(), |it| it.start());
    }
    shown
}

impl<'a> Argument<'a> {
    fn read(written: &'a str, is_definition: bool) -> Self {
        let named = pattern!(r"(?s)^<?([A-Za-z_]\w*)>?(\??\s*:[^=]*)?\s*(?:=\s*(.*))?$");
        let Some(found) = named.captures(written) else {
            return Self {
                name: None,
                value: Some(written),
                has_default: false,
                is_selector: false,
            };
        };
        let is_signature = is_definition || found.get(2).is_some();
        let value = found.get(3).map(|it| it.as_str());
        let name = found.get(1).map(|it| it.as_str());
        Self {
            name,
            is_selector: matches!(name, Some("action" | "action_type" | "type")),
            value: value.filter(|_| !is_signature),
            has_default: is_signature && value.is_some(),
        }
    }

    /// By keyword if the example has it so.
    fn given(&self, value: &str) -> String {
        match (self.name, self.value) {
            (Some(name), Some(_)) => format!("{name}={value}"),
            _ => value.to_owned(),
        }
    }

    fn as_shown(&self) -> Option<String> {
        Some(self.given(self.value?))
    }

    fn is_text(&self) -> bool {
        self.value.is_some_and(|it| it.starts_with(['"', '\'']))
    }

    fn takes_a_description(&self) -> bool {
        let is_sentence = self.is_text() && self.value.is_some_and(|it| it.contains(' '));
        match self.name {
            // It is an earlier answer of ours.
            _ if self.value.is_some_and(|it| it.contains(DESCRIPTION)) => false,
            Some(name) if names_an_element(name) => false,
            Some(name) => names_a_description(name),
            None => is_sentence,
        }
    }

    fn selects(&self, goal: &Goal) -> bool {
        let action = self.value.filter(|_| self.is_selector);
        action.is_some_and(|action| goal.is_named(action.trim_matches(['"', '\''])))
    }

    fn with_point(&self, at: &WrittenPoint) -> Option<String> {
        let name = spaced(self.name.unwrap_or_default());
        Some(self.given(&self.point_as(&name, at)?))
    }

    fn point_as(&self, name: &str, at: &WrittenPoint) -> Option<String> {
        Some(match self.value {
            _ if pattern!(r"\bx$").is_match(name) => at.x.to_string(),
            _ if pattern!(r"\by$").is_match(name) => at.y.to_string(),
            Some(example) => with_numbers(example, at)?,
            None if pattern!(r"\b(coord(inate)?s?|point|position)$").is_match(name) => {
                at.pair.to_string()
            }
            None => return None,
        })
    }

    /// An example may pass a direction under any name, and may list those that there are.
    fn as_parameter(&self) -> Parameter<'a> {
        let about = self.value.unwrap_or_default();
        let is_a_way = pattern!(r#"^["'<](?:up|down|left|right)\b"#).is_match(about);
        Parameter {
            name: if is_a_way {
                "direction"
            } else {
                self.name.unwrap_or_default()
            },
            about,
            choices: Vec::new(),
        }
    }

    /// A text is in the example's own quotes.
    fn written(&self, value: &Value) -> String {
        match (value.as_str(), self.value) {
            (Some(word), Some(example)) if example.starts_with('\'') => format!("'{word}'"),
            _ => value.to_string(),
        }
    }
}

impl Shown<'_> {
    fn does(&self, goal: &Goal) -> bool {
        let is_wheel = self.name == "wheel" && goal.is_named("mouse wheel");
        is_wheel || goal.is_named(self.name) || self.arguments.iter().any(|it| it.selects(goal))
    }

    fn arguments_for(&self, goal: &Goal) -> Option<String> {
        let first = self.arguments.iter().position(|it| !it.selects(goal));
        let first = first.map(|place| (place, &self.arguments[place]));
        let needed = first.filter(|(_, it)| !it.has_default);
        let own = match goal {
            Goal::Click(at) | Goal::Move(at) | Goal::DoubleClick(Some(at)) => {
                return self.with_point(at);
            }
            Goal::ClickTwice(at) => return self.twice(at.as_deref()),
            Goal::Drag(from, to) => return self.drag(from.as_deref(), to),
            Goal::Scroll(scroll) => return self.scroll(scroll),
            Goal::Zoom(region) => return self.zoom(region),
            Goal::Resize(size) => {
                let sides = [size.width, size.height];
                return self.filled(2, |it| Some(sides[side_named(it.name?)?].to_string()));
            }
            Goal::Describe if first?.1.takes_a_description() => Some(format!("\"{DESCRIPTION}\"")),
            Goal::Describe | Goal::Pick(_) | Goal::List => return None,
            Goal::Press | Goal::DoubleClick(None) if needed.is_some() => return None,
            Goal::Open(url) => Some(first.map(|_| format!("\"{url}\""))?),
            Goal::Wait => needed
                .filter(|(_, it)| it.value.is_none())
                .map(|_| "1".into()),
            Goal::Finish => needed
                .filter(|(_, it)| it.name != Some("status"))
                .filter(|(_, it)| it.is_text() || it.value.is_none())
                .map(|_| format!("'{DONE}'")),
            Goal::Press | Goal::DoubleClick(None) | Goal::AnyClick | Goal::Look => None,
        };
        let written = self
            .arguments
            .iter()
            .enumerate()
            .map(|(place, it)| match &own {
                Some(own) if first.is_some_and(|(first, _)| first == place) => Some(it.given(own)),
                _ => it.as_shown(),
            });
        Some(Vec::from_iter(written.flatten()).join(", "))
    }

    /// `None` unless at least `fewest` arguments get a value, and the rest can do without one.
    fn filled(
        &self,
        fewest: usize,
        value_of: impl Fn(&Argument<'_>) -> Option<String>,
    ) -> Option<String> {
        let (mut written, mut count) = (Vec::new(), 0);
        for (place, argument) in self.arguments.iter().enumerate() {
            let value = value_of(argument);
            count += usize::from(value.is_some());
            let follows_a_gap = written.len() < place;
            written.extend(match value {
                Some(value) if follows_a_gap => Some(format!("{}={value}", argument.name?)),
                Some(value) => Some(argument.given(&value)),
                None if argument.has_default => None,
                None => Some(argument.as_shown()?),
            });
        }
        (count >= fewest).then(|| written.join(", "))
    }

    fn twice(&self, at: Option<&WrittenPoint>) -> Option<String> {
        let mut names = self.arguments.iter().filter_map(|it| it.name);
        let count = names.find(|name| names_a_count(name))?;
        self.filled(1 + usize::from(at.is_some()), |it| match it.name? {
            name if name == count => Some("2".into()),
            name => it.point_as(&spaced(name), at?),
        })
    }

    fn drag(&self, from: Option<&WrittenPoint>, to: &WrittenPoint) -> Option<String> {
        let has = |end| {
            self.arguments.iter().any(|it| {
                let (its_end, plain) = end_named(it.name.unwrap_or_default());
                its_end == end && it.point_as(&plain, to).is_some()
            })
        };
        let unmarked = match (from, has(Some(End::Start)), has(Some(End::Finish))) {
            (Some(_), true, true) => None,
            (Some(_), true, false) | (None, false, false) if has(None) => Some(to),
            (Some(from), false, true) if has(None) => Some(from),
            _ => return None,
        };
        self.filled(1, |it| match end_named(it.name.unwrap_or_default()) {
            (Some(End::Start), plain) => it.point_as(&plain, from?),
            (Some(End::Finish), plain) => it.point_as(&plain, to),
            (None, plain) => it.point_as(&plain, unmarked?),
        })
    }

    fn scroll(&self, scroll: &Scroll) -> Option<String> {
        let values = scroll.values(&Vec::from_iter(
            self.arguments.iter().map(Argument::as_parameter),
        ))?;
        self.filled(0, |it| {
            let name = it.as_parameter().name;
            match values.iter().find(|(known, _)| *known == name) {
                Some((_, value)) => Some(it.written(value)),
                None => it.point_as(&spaced(name), &scroll.at),
            }
        })
    }

    fn zoom(&self, region: &WrittenPoint) -> Option<String> {
        let names = Vec::from_iter(self.arguments.iter().filter_map(|it| it.name));
        let by_sides = names.len() >= 4 && lists_corners(&names[..4].join(", "));
        self.filled(1, |it| match it.value {
            _ if by_sides => {
                let side = names[..4].iter().position(|name| Some(*name) == it.name)?;
                Some(region.sides[side].to_string())
            }
            Some(example) if lists_corners(example) => with_numbers(example, region),
            _ => None,
        })
    }

    fn with_point(&self, at: &WrittenPoint) -> Option<String> {
        let placed = Vec::from_iter(self.arguments.iter().map(|it| it.with_point(at)));
        let has_place = placed.iter().any(Option::is_some);
        let all = placed.into_iter().zip(&self.arguments);
        let written = all.filter_map(|(placed, it)| placed.or_else(|| it.as_shown()));
        let written = Vec::from_iter(written).join(", ");
        if has_place {
            return Some(written);
        }
        // Two numbers, each an argument of its own.
        let pair = pattern!(r"^[\d.]+, [\d.]+").find(&written)?;
        Some(format!("{}, {}{}", at.x, at.y, &written[pair.end()..]))
    }
}

/// An example of a point or a box, with this one's numbers in place of its own or of the axes' names.
pub fn with_numbers(example: &str, at: &WrittenPoint) -> Option<String> {
    let number =
        pattern!(r"<[xy][0-4]?>|\b(?:[xy](?:[0-4]|[-_](?:axis|coord\w*))?|\d+(?:\.\d+)?)\b");
    let found = Vec::from_iter(number.find_iter(example));
    let is_gap = |pair: &[regex::Match<'_>]| {
        pattern!(r"^[\s,()\[\]]+$").is_match(&example[pair[0].end()..pair[1].start()])
    };
    let values = match found.len() {
        _ if !found.windows(2).all(is_gap) => return None,
        2 if found[0].as_str().contains('y') => vec![&at.y, &at.x],
        2 => vec![&at.x, &at.y],
        4 => Vec::from_iter(at.corners.as_array().map_or(&at.sides[..], Vec::as_slice)),
        _ => return None,
    };
    let mut values = values.into_iter();
    let next = |_: &Captures<'_>| values.next().map(ToString::to_string).unwrap_or_default();
    Some(number.replace_all(example, next).into_owned())
}
