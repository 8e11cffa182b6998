//! Text with `{placeholders}`.

use optotype_base::pattern;
use regex::Captures;
use serde::Serialize;

#[derive(Clone, Copy, Debug, Serialize)]
pub struct Template(pub &'static str);

impl Template {
    /// In one pass, so that braces in a value stay text. Braces around any other name are the
    /// template's own.
    pub fn fill(self, values: &[(&str, &str)]) -> String {
        let value = |found: &Captures<'_>| {
            let named = values.iter().find(|(name, _)| *name == &found[1]);
            named.map_or(&found[0], |(_, value)| value).to_owned()
        };
        pattern!(r"\{(\w+)\}")
            .replace_all(self.0, value)
            .into_owned()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_placeholder_in_a_value_is_not_filled() {
        let filled = Template("{a} and {b}, not {c}").fill(&[("a", "{b}"), ("b", "2")]);
        assert_eq!(filled, "{b} and 2, not {c}");
    }
}
