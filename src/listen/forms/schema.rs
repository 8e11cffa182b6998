//! Reads a JSON schema, or Gemini's dialect of one.

use std::cell::Cell;

use optotype_base::json::items;
use serde_json::{Map, Value};

use crate::api::request::field;

/// A schema may refer to itself, so a walk stops at these.
const MOST_DEPTH: usize = 32;
const MOST_VISITS: usize = 50_000;

/// A whole schema, and how much more of it may be walked.
pub struct Document<'a> {
    root: &'a Value,
    visits: Cell<usize>,
}

impl<'a> Document<'a> {
    pub fn new(root: &'a Value) -> Self {
        Self {
            root,
            visits: Cell::new(0),
        }
    }

    pub fn root(&self) -> Schema<'_> {
        Schema::at(self.root, self, 0)
    }
}

/// One part of a schema. Past the limits it is empty.
#[derive(Clone)]
pub struct Schema<'a> {
    /// The part as written, then all that it refers to or must also fit.
    layers: Vec<&'a Value>,
    document: &'a Document<'a>,
    depth: usize,
}

impl<'a> Schema<'a> {
    fn at(written: &'a Value, document: &'a Document<'a>, depth: usize) -> Self {
        let mut layers = Vec::new();
        let mut unread = vec![written];
        while let Some(layer) = unread.pop() {
            let visits = document.visits.get() + 1;
            document.visits.set(visits);
            if depth > MOST_DEPTH || visits > MOST_VISITS || layers.len() > MOST_DEPTH {
                break;
            }
            layers.push(layer);
            unread.extend(items(&layer["allOf"]));
            let pointer = layer["$ref"].as_str().and_then(|to| to.strip_prefix('#'));
            unread.extend(pointer.and_then(|pointer| document.root.pointer(pointer)));
        }
        Self {
            layers,
            document,
            depth,
        }
    }

    fn within(&self, written: &'a Value) -> Self {
        Self::at(written, self.document, self.depth + 1)
    }

    /// A keyword, named in snake case.
    pub fn get(&self, keyword: &str) -> &'a Value {
        let mut values = self.layers.iter().map(|layer| field(layer, keyword));
        let found = values.find(|value| !value.is_null());
        found.unwrap_or(&Value::Null)
    }

    /// A keyword that is a number. Gemini writes some as text.
    pub fn number(&self, keyword: &str) -> Option<f64> {
        let value = self.get(keyword);
        value.as_f64().or_else(|| value.as_str()?.parse().ok())
    }

    pub fn is(&self, kind: &str) -> bool {
        let written = self.get("type");
        let mut kinds = items(written).iter().chain([written]);
        kinds.any(|one| {
            one.as_str()
                .is_some_and(|one| one.eq_ignore_ascii_case(kind))
        })
    }

    /// The schemas of which a value must fit one; none if this is not a union.
    pub fn variants(&self) -> Vec<Self> {
        let written = [self.get("any_of"), self.get("one_of")];
        let variants = written.into_iter().flat_map(items);
        variants.map(|variant| self.within(variant)).collect()
    }

    /// Whether it, or one of its variants, is of this type.
    pub fn may_be(&self, kind: &str) -> bool {
        self.is(kind) || self.variants().iter().any(|variant| variant.may_be(kind))
    }

    /// The only values that it allows; none if it lists none.
    pub fn choices(&self) -> Vec<&'a Value> {
        let mut choices = Vec::from_iter(items(self.get("enum")));
        choices.extend(Some(self.get("const")).filter(|only| !only.is_null()));
        choices.extend(self.variants().iter().flat_map(Self::choices));
        choices
    }

    pub fn properties(&self) -> Vec<(&'a str, Self)> {
        let maps = self.layers.iter().map(|layer| &layer["properties"]);
        let all = maps.filter_map(Value::as_object).flat_map(Map::iter);
        all.map(|(name, schema)| (name.as_str(), self.within(schema)))
            .collect()
    }

    pub fn requires(&self, property: &str) -> bool {
        let mut required = self.layers.iter().flat_map(|each| items(&each["required"]));
        required.any(|name| name == property)
    }

    /// The schema of a list's item at this place.
    pub fn item(&self, place: usize) -> Self {
        let for_all = self.get("items");
        let for_place = self.get("prefix_items").get(place).or(for_all.get(place));
        self.within(for_place.unwrap_or(for_all))
    }
}
