//! Turns the shapes that a prompt shows into JSON schemas. A shape may be an example, a schema, or
//! a type as TypeScript or BAML writes it.

use optotype_base::pattern;
use regex::Regex;
use serde_json::{Map, Value, json};

const MOST_DEPTH: usize = 24;
/// Brackets that never close would have the text read again from each of them.
const MOST_READINGS: usize = 8;

/// Every shape that is not part of another, in the prompt's order.
pub fn schemas_in(prompt: &str) -> Vec<Value> {
    let start = pattern!(r"\btype ([A-Z]\w*) *=|(?:\b([A-Z]\w*) *)?(\{|\[\s*\{)");
    let mut reader = Reader {
        rest: prompt,
        steps_left: MOST_READINGS * prompt.len(),
    };
    let mut shapes = Vec::new();
    let mut named = Map::new();
    while let Some(found) = start.captures(reader.rest) {
        let from = found
            .get(3)
            .map_or(found.get_match().end(), |it| it.start());
        let text = &reader.rest[from..];
        reader.rest = text;
        let Some(schema) = reader.written_schema().or_else(|| reader.union(0)) else {
            reader.rest = text.strip_prefix(['{', '[']).unwrap_or(text);
            continue;
        };
        let name = found.get(1).or(found.get(2)).map(|name| name.as_str());
        named.extend(name.map(|name| (name.to_owned(), schema.clone())));
        shapes.push(schema);
    }
    if !named.is_empty() {
        let referring = shapes.iter_mut().filter(|it| it.get("$defs").is_none());
        for shape in referring.filter(|it| it.to_string().contains("$ref")) {
            shape["$defs"] = named.clone().into();
        }
    }
    shapes
}

struct Reader<'a> {
    rest: &'a str,
    steps_left: usize,
}

impl<'a> Reader<'a> {
    /// Takes what a pattern, anchored at the start, matches after any space and comments.
    fn take(&mut self, wanted: &Regex) -> Option<&'a str> {
        let gap = pattern!(r"^(?:\s|//.*|# .*|/\*(?s:.{0,2000}?)\*/)*").find(self.rest)?;
        self.steps_left = self.steps_left.checked_sub(1)?;
        let text = &self.rest[gap.end()..];
        let found = wanted.find(text)?;
        self.rest = &text[found.end()..];
        Some(found.as_str())
    }

    /// A JSON schema needs no turning.
    fn written_schema(&mut self) -> Option<Value> {
        let mut values = serde_json::Deserializer::from_str(self.rest).into_iter::<Value>();
        let value = values.next()?.ok()?;
        let has_fields = value["properties"].is_object() || value["items"].is_object();
        if !has_fields && !value["anyOf"].is_array() && !value["oneOf"].is_array() {
            return None;
        }
        self.rest = &self.rest[values.byte_offset()..];
        Some(value)
    }

    fn union(&mut self, depth: usize) -> Option<Value> {
        self.take(pattern!(r"^\|"));
        let mut variants = vec![self.single(depth)?];
        loop {
            let before = self.rest;
            let or = self.take(pattern!(r"^(?:\||or\b)"));
            match or.and_then(|_| self.single(depth)) {
                Some(variant) => variants.push(variant),
                None => {
                    self.rest = before;
                    return Some(any_of(variants));
                }
            }
        }
    }

    fn single(&mut self, depth: usize) -> Option<Value> {
        if depth > MOST_DEPTH {
            return None;
        }
        let mut schema = match self.take(pattern!(r"^(?:[{\[(]|(?:Array|[Ll]ist)[<\[])")) {
            Some("{") => self.object(depth + 1)?,
            Some("(") => match self.items(depth + 1)? {
                mut one if one.len() == 1 => one.remove(0),
                several => list_of(several),
            },
            Some(_) => list_of(self.items(depth + 1)?),
            None => self.plain()?,
        };
        if let Some(rest) = self.rest.strip_prefix("[]") {
            self.rest = rest;
            schema = list_of(vec![schema]);
        }
        Some(schema)
    }

    fn object(&mut self, depth: usize) -> Option<Value> {
        let key = pattern!(r#"^(?:"[^"\n]+"|'[^'\n]+'|\w+)\?? *:"#);
        let mut properties = Map::new();
        let mut required = Vec::new();
        while self.take(pattern!(r"^\}")).is_none() {
            if self.take(pattern!(r"^(?:[,;]|\.\.\.|…)")).is_some() {
                continue;
            }
            let key = self.take(key)?.trim_end_matches([':', ' ']);
            let name = key.trim_matches(['"', '\'', '?']);
            properties.insert(name.to_owned(), self.union(depth)?);
            if !key.ends_with('?') {
                required.push(name);
            }
            self.skip_remark();
        }
        Some(json!({"type": "object", "properties": properties, "required": required}))
    }

    /// Up to the bracket that closes them.
    fn items(&mut self, depth: usize) -> Option<Vec<Value>> {
        let mut items = Vec::new();
        while self.take(pattern!(r"^[\])>]")).is_none() {
            if self.take(pattern!(r"^(?:,|\.\.\.|…)")).is_none() {
                items.push(self.union(depth)?);
            }
        }
        Some(items)
    }

    /// Words after a field's value, as in `x: int (from the left)`.
    fn skip_remark(&mut self) {
        let remark = pattern!(r"^(?: *(?://|# ).*|(?:\([^()\n]*\)|[^,;{}\[\]\n])*)");
        let end = remark.find(self.rest).map_or(0, |found| found.end());
        self.rest = &self.rest[end..];
    }

    fn plain(&mut self) -> Option<Value> {
        if let Some(quoted) = self.take(pattern!(r#"^(?:"(?:[^"\\\n]|\\.)*"|'[^'\n]*')"#)) {
            return Some(of_text(&quoted[1..quoted.len() - 1]));
        }
        let word = self.take(pattern!(r"^(?:<[^<>\n]*>|-?[\w.][\w.-]*(?:<[^<>\n]*>)?)"))?;
        if let Ok(number) = word.parse::<serde_json::Number>() {
            return Some(json!({"type": "number", "default": number}));
        }
        let kind = match word.trim_matches(['<', '>']).to_lowercase().as_str() {
            "int" | "integer" => "integer",
            "number" | "float" => "number",
            "bool" | "boolean" | "true" | "false" => "boolean",
            "null" | "none" | "undefined" => "null",
            "string" | "str" => "string",
            _ if pattern!(r"^[A-Z]\w+$").is_match(word) => {
                return Some(json!({"$ref": format!("#/$defs/{word}")}));
            }
            _ => return Some(json!({"description": word})),
        };
        Some(json!({"type": kind}))
    }
}

/// One word, or several between bars, is a value to give. Other text says what to give.
fn of_text(text: &str) -> Value {
    let choices = Vec::from_iter(text.trim_matches(['<', '>']).split('|').map(str::trim));
    let is_word = |choice: &&str| pattern!(r"^[A-Za-z][\w:.-]*$").is_match(choice);
    if choices.iter().all(is_word) {
        json!({"type": "string", "enum": choices})
    } else {
        json!({"type": "string", "description": text})
    }
}

fn any_of(mut variants: Vec<Value>) -> Value {
    match variants.len() {
        1 => variants.remove(0),
        _ => json!({"anyOf": variants}),
    }
}

fn list_of(items: Vec<Value>) -> Value {
    json!({"type": "array", "items": any_of(items)})
}
