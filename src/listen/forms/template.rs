//! The user's own form for a click.

use std::str::FromStr;

use optotype_base::error::{Error, Result, reject};
use optotype_base::pattern;
use regex::Captures;

use super::point::WrittenPoint;

#[derive(Clone)]
pub struct Template(String);

impl FromStr for Template {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let has_all = |blanks: &[&str]| blanks.iter().all(|blank| text.contains(blank));
        if !has_all(&["{x}", "{y}"]) && !has_all(&["{x1}", "{y1}", "{x2}", "{y2}"]) {
            reject!(
                "it needs {{x}} and {{y}}, or {{x1}}, {{y1}}, {{x2}} and {{y2}}, \
                 as in 'CLICK {{x}} {{y}}'"
            );
        }
        Ok(Self(text.to_owned()))
    }
}

impl Template {
    pub(super) fn filled(&self, at: &WrittenPoint) -> String {
        let [left, top, right, bottom] = &at.sides;
        let value = |blank: &Captures<'_>| match &blank[1] {
            "x" => at.x.to_string(),
            "y" => at.y.to_string(),
            "x1" => left.to_string(),
            "y1" => top.to_string(),
            "x2" => right.to_string(),
            "y2" => bottom.to_string(),
            _ => at.label.clone(),
        };
        let blanks = pattern!(r"\{([xy][12]?|label)\}");
        blanks.replace_all(&self.0, value).into_owned()
    }
}
