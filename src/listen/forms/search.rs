//! Finds where in a schema a goal can be said, and builds a whole value round it.

use optotype_base::pattern;
use serde_json::{Map, Value, json};

use super::filler::{list_after, present, required_fields};
use super::goal::{DESCRIPTION, DONE, Goal};
use super::names::{names_a_description, names_an_element, names_another_input, spaced};
use super::schema::{Document, Schema};
use super::{coordinates, element, further};

pub struct Search<'a> {
    document: Document<'a>,
    goal: &'a Goal,
}

/// What an object's own fields say about which action it is.
enum Selector {
    Absent,
    /// This field, with this value, makes it the goal.
    Selects(String, Value),
    /// It can only be some other action.
    Excludes,
}

impl<'a> Search<'a> {
    pub fn new(schema: &'a Value, goal: &'a Goal) -> Self {
        Self {
            document: Document::new(schema),
            goal,
        }
    }

    /// The goal must be named: by the tool whose schema this is, or by a key or a choice in it.
    pub fn as_action(&self, tool: Option<&str>) -> Option<Value> {
        let is_named = tool.is_some_and(|name| self.goal.is_named(name));
        self.reach(&self.document.root(), is_named)
    }

    /// For a schema that only asks where something is.
    pub fn as_location(&self) -> Option<Value> {
        self.reach(&self.document.root(), true)
    }

    /// `is_named` if something above this part has already named the goal.
    fn reach(&self, schema: &Schema<'_>, is_named: bool) -> Option<Value> {
        let variants = schema.variants();
        if !variants.is_empty() {
            return self.reach_in_union(schema, &variants, is_named);
        }
        if schema.is("array") {
            let item = self.reach(&schema.item(0), is_named)?;
            return Some(list_after(vec![item], schema));
        }
        if schema.is("object") || !schema.properties().is_empty() {
            return self.reach_in_object(schema, is_named).map(Value::Object);
        }
        if !is_named || schema.is("null") {
            return None;
        }
        match self.goal {
            Goal::Click(_) | Goal::Move(_) | Goal::Press | Goal::Describe | Goal::Pick(_) => None,
            goal if goal.is_further_action() => None,
            Goal::Open(url) => schema.is("string").then(|| json!(url)),
            // Any of these would be a count of steps that are done, or the like.
            Goal::Finish if schema.is("integer") || schema.is("number") => None,
            _ if schema.is("boolean") => Some(json!(true)),
            _ => Some(present(schema)),
        }
    }

    fn reach_in_union(
        &self,
        union: &Schema<'_>,
        variants: &[Schema<'_>],
        is_named: bool,
    ) -> Option<Value> {
        let mut variants = variants.iter();
        let Some(mut value) = variants.find_map(|variant| self.reach(variant, is_named)) else {
            // Its variants may only say which of its own fields are required.
            let has_fields = !union.properties().is_empty();
            let fields = has_fields.then(|| self.reach_in_object(union, is_named))?;
            return fields.map(Value::Object);
        };
        if let Value::Object(fields) = &mut value {
            for (name, shared) in required_fields(union) {
                fields.entry(name).or_insert(shared);
            }
        }
        Some(value)
    }

    fn reach_in_object(&self, schema: &Schema<'_>, is_named: bool) -> Option<Map<String, Value>> {
        let properties = schema.properties();
        let mut given = Map::new();
        let is_named = match self.selector(&properties) {
            Selector::Absent => is_named,
            Selector::Excludes => false,
            Selector::Selects(name, value) => {
                given.insert(name, value);
                true
            }
        };
        let here = is_named.then(|| self.arguments(schema, &properties));
        match here.flatten() {
            Some(arguments) => given.extend(arguments),
            None => given.extend([self.reach_below(&properties, is_named)?]),
        }
        let mut fields = required_fields(schema);
        fields.extend(given);
        Some(fields)
    }

    fn reach_below(
        &self,
        properties: &[(&str, Schema<'_>)],
        is_named: bool,
    ) -> Option<(String, Value)> {
        properties.iter().find_map(|(name, property)| {
            let is_inherited = is_named && !names_another_input(name);
            let is_named = is_inherited || self.is_key_of_goal(name, property);
            Some((name.to_string(), self.reach(property, is_named)?))
        })
    }

    /// A text or a list that is named after the goal, such as `screenshot_description`, only talks
    /// about it.
    fn is_key_of_goal(&self, name: &str, property: &Schema<'_>) -> bool {
        let is_prose = property.may_be("string") || property.may_be("array");
        let is_one_word = !spaced(name).contains(' ');
        let takes_a_point = matches!(
            self.goal,
            Goal::Click(_) | Goal::Move(_) | Goal::DoubleClick(Some(_))
        );
        let is_fitting = !is_prose || is_one_word || takes_a_point;
        is_fitting && self.goal.is_named(name)
    }

    fn selector(&self, properties: &[(&str, Schema<'_>)]) -> Selector {
        let mut selector = Selector::Absent;
        // A key called `end` is no way to finish.
        for (name, property) in properties.iter().filter(|(name, _)| *name != "key") {
            let says_which_action = pattern!(
                r"^(action|type|kind|variant|name|op|operation|command|method|tool)( (type|name))?$"
            )
            .is_match(&spaced(name));
            let choices = property.choices();
            let words = Vec::from_iter(choices.iter().filter_map(|choice| choice.as_str()));
            // The shortest is the plainest, as `click` is beside `click_element`.
            let fitting = words.iter().filter(|word| self.goal.is_named(word));
            if let Some(word) = fitting.min_by_key(|word| word.len()) {
                return Selector::Selects(name.to_string(), json!(word));
            }
            if !says_which_action {
                continue;
            }
            if words.iter().any(|word| names_some_action(word)) {
                selector = Selector::Excludes;
            } else if words.is_empty()
                && let Some(word) = self.described_word(property)
            {
                return Selector::Selects(name.to_string(), json!(word));
            }
        }
        selector
    }

    /// For a field of free text, whose description lists the actions.
    fn described_word<'s>(&self, property: &Schema<'s>) -> Option<&'s str> {
        if !property.is("string") && !property.get("type").is_null() {
            return None;
        }
        let description = property.get("description").as_str()?;
        let words = pattern!(r"\w+").find_iter(description);
        words
            .map(|word| word.as_str())
            .find(|word| self.goal.is_named(word))
    }

    /// The goal's own fields, if this object can take them.
    fn arguments(
        &self,
        schema: &Schema<'_>,
        properties: &[(&str, Schema<'_>)],
    ) -> Option<Map<String, Value>> {
        match self.goal {
            Goal::Click(at) | Goal::DoubleClick(Some(at)) | Goal::ClickTwice(Some(at)) => {
                let fields = coordinates::fields_for(at, properties)?;
                let given = |name: &str| fields.contains_key(name);
                if properties
                    .iter()
                    .any(|(name, it)| given(name) && is_only_for_moves(it))
                {
                    return None;
                }
                further::with_count(self.goal, fields, properties)
            }
            Goal::Move(at) => coordinates::fields_for(at, properties),
            Goal::Press | Goal::Describe | Goal::DoubleClick(None) | Goal::ClickTwice(None)
                if picks_an_element(properties) =>
            {
                None
            }
            Goal::Press | Goal::DoubleClick(None) | Goal::ClickTwice(None) => {
                further::with_count(self.goal, Map::new(), properties)
            }
            Goal::Drag(from, to) => coordinates::drag(from.as_deref(), to, properties),
            Goal::Scroll(scroll) => further::scroll(scroll, schema, properties),
            Goal::Zoom(region) => coordinates::region(region, properties),
            Goal::Resize(size) => {
                coordinates::size([size.width, size.height].map(i64::from), properties)
            }
            Goal::Describe => {
                let mut texts = properties.iter().filter(|(_, it)| it.may_be("string"));
                let (name, _) = texts.find(|(name, _)| names_a_description(name))?;
                Some(Map::from_iter([(name.to_string(), json!(DESCRIPTION))]))
            }
            Goal::Pick(handle) => element::fields_for(handle, properties),
            Goal::Open(url) => {
                let mut names = properties.iter().map(|(name, _)| name);
                let name = names.find(|name| name.to_lowercase().contains("url"))?;
                Some(Map::from_iter([(name.to_string(), json!(url))]))
            }
            Goal::Finish => Some(happy_ending(schema, properties)),
            Goal::AnyClick | Goal::List | Goal::Look | Goal::Wait => Some(Map::new()),
        }
    }
}

/// As in copies of Claude's first computer tool.
fn is_only_for_moves(point: &Schema<'_>) -> bool {
    let about = point.get("description").as_str().unwrap_or_default();
    pattern!(r"\bonly\b.*move").is_match(about) && !pattern!(r"click(s|ing)?\b").is_match(about)
}

fn picks_an_element(properties: &[(&str, Schema<'_>)]) -> bool {
    properties.iter().any(|(name, property)| {
        let about = property.get("description").as_str().unwrap_or_default();
        names_an_element(name) || (names_a_description(name) && names_an_element(about))
    })
}

/// A list of choices that holds none of these is of something else, such as kinds of target.
fn names_some_action(word: &str) -> bool {
    let common = pattern!(r"click|\b(tap|type|key|press|wait|zoom|input|select|navigate|done)\b");
    names_another_input(word) || common.is_match(&spaced(word))
}

fn happy_ending(schema: &Schema<'_>, properties: &[(&str, Schema<'_>)]) -> Map<String, Value> {
    let mut fields = Map::new();
    for (name, property) in properties {
        let words = spaced(name);
        let is_wanted = schema.requires(name) || words == "success";
        let is_free_text = property.is("string") && property.choices().is_empty();
        let says_how = pattern!(r"success|done|finished|complete").is_match(&words);
        let says_what = pattern!(r"^(text|answer|result|message|summary)$").is_match(&words);
        if is_wanted && says_how && property.may_be("boolean") {
            fields.insert(name.to_string(), json!(true));
        } else if is_wanted && says_what && is_free_text {
            fields.insert(name.to_string(), json!(DONE));
        }
    }
    fields
}
