//! One row of text fields, and the words that say how a task came out.

use std::fmt::{self, Display};

use optotype_base::error::Result;
use optotype_base::files::composed;

use crate::compare::scoresheet::Name;

/// Takes each row in turn, so that a large file's rows are never all in memory.
pub type Visit<'a> = dyn FnMut(&Row<'_>) -> Result<()> + 'a;

/// Where a row is in its file, as an error would say it.
#[derive(Clone, Copy)]
pub enum Place {
    Line(usize),
    Row(usize),
}

impl Display for Place {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Line(number) => write!(formatter, "line {number}"),
            Self::Row(number) => write!(formatter, "row {number}"),
        }
    }
}

pub struct Row<'a> {
    pub place: Place,
    /// Each [`normalised`] name, with its value.
    pub fields: Vec<(&'a str, &'a str)>,
}

impl Row<'_> {
    /// Empty if the row has no such field.
    pub fn field(&self, wanted: &str) -> &str {
        let field = self.fields.iter().rfind(|(name, _)| *name == wanted);
        field.map_or("", |(_, value)| value.trim())
    }

    /// The first of these fields that is not empty.
    pub fn first_of(&self, names: &[&str]) -> &str {
        let mut values = names.iter().map(|name| self.field(name));
        values.find(|value| !value.is_empty()).unwrap_or_default()
    }
}

/// A field's name in lower case, with only its letters and digits.
pub fn normalised(name: &str) -> Name {
    let mut name = lower_case(name);
    if !name.chars().all(char::is_alphanumeric) {
        name.retain(char::is_alphanumeric);
    }
    name
}

pub fn lower_case(text: &str) -> Name {
    if !text.is_ascii() {
        return text.to_lowercase().into();
    }
    let mut text = Name::from(text);
    text.make_ascii_lowercase();
    text
}

/// With one spelling for accented letters.
pub fn name_of(text: &str) -> Name {
    if text.is_ascii() {
        return text.into();
    }
    composed(text).into()
}

/// `None` if the text is no word for true or false.
pub fn truth(text: &str) -> Option<bool> {
    match lower_case(text).as_str() {
        "true" | "1" | "1.0" | "1,0" | "1.00" | "yes" | "y" | "pass" | "passed" | "wahr"
        | "vrai" | "verdadero" => Some(true),
        "false" | "0" | "0.0" | "0,0" | "0.00" | "no" | "n" | "fail" | "failed" | "falsch"
        | "faux" | "falso" => Some(false),
        _ => None,
    }
}

pub fn says_skipped(text: &str) -> bool {
    lower_case(text).starts_with("skip")
}
