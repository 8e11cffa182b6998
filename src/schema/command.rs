//! A user's command: a list of words with placeholders, which never meets a shell.

use std::fmt;
use std::str::FromStr;

use optotype_base::error::{Error, Result, reject};
use optotype_base::pattern;
use regex::Captures;
use serde::{Deserialize, Serialize};

use super::secrets::{SECRET, without_secrets};

/// Stored and shown without anything that looks like a key.
#[derive(Clone, Debug, PartialEq, Deserialize)]
#[serde(try_from = "Written")]
pub struct CommandLine(Vec<String>);

#[derive(Deserialize)]
#[serde(untagged, expecting = "a command, as a list of words or one string")]
enum Written {
    Words(Vec<String>),
    Line(String),
}

impl TryFrom<Written> for CommandLine {
    type Error = Error;

    fn try_from(written: Written) -> Result<Self> {
        match written {
            Written::Words(words) => Self::new(words),
            Written::Line(line) => line.parse(),
        }
    }
}

impl FromStr for CommandLine {
    type Err = Error;

    fn from_str(line: &str) -> Result<Self> {
        let Some(words) = shlex::split(line) else {
            reject!("the command has an unclosed quote; close it")
        };
        if let Some(operator) = words
            .iter()
            .find(|word| ["|", "<", ">", ">>", "&&", "||", ";"].contains(&word.as_str()))
        {
            reject!(
                "the command is run without a shell, so `{operator}` cannot work; put it in a script"
            );
        }
        Self::new(words)
    }
}

impl Serialize for CommandLine {
    fn serialize<S: serde::Serializer>(&self, to: S) -> Result<S::Ok, S::Error> {
        to.collect_seq(self.masked())
    }
}

impl fmt::Display for CommandLine {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.masked().collect::<Vec<_>>().join(" "))
    }
}

impl CommandLine {
    pub fn new(words: Vec<String>) -> Result<Self> {
        if words.first().is_none_or(|program| program.is_empty()) {
            reject!("the command is empty; name a program");
        }
        Ok(Self(words))
    }

    pub fn words(&self) -> &[String] {
        &self.0
    }

    pub fn mentions(&self, placeholder: &str) -> bool {
        self.0
            .iter()
            .any(|word| word.contains(&format!("{{{placeholder}}}")))
    }

    /// With each `{name}` replaced. One that is listed with no value is an error; others are the command's own.
    pub fn filled(&self, values: &[(&str, Option<String>)]) -> Result<Self> {
        if let Some((name, _)) = values
            .iter()
            .find(|(name, value)| value.is_none() && self.mentions(name))
        {
            reject!("`{self}` uses {{{name}}}, which has no value here; set one, or remove it");
        }
        let value = |found: &Captures<'_>| {
            values
                .iter()
                .find(|(name, _)| *name == &found[1])
                .and_then(|(_, value)| value.clone())
                .unwrap_or(found[0].into())
        };
        Ok(Self(
            self.0
                .iter()
                .map(|word| pattern!(r"\{(\w+)\}").replace_all(word, value).into())
                .collect(),
        ))
    }

    /// With each `${NAME}` taken from the environment, so that a plan need hold no key and no machine's path.
    pub fn with_environment(&self) -> Result<Self> {
        let variable = pattern!(r"\$\{([A-Z][A-Z0-9_]*)\}");
        if let Some(unset) = self
            .0
            .iter()
            .flat_map(|word| variable.captures_iter(word))
            .find(|found| std::env::var(&found[1]).is_err())
        {
            reject!(
                "`{self}` needs the environment variable {}; set it",
                &unset[1]
            );
        }
        let value = |found: &Captures<'_>| std::env::var(&found[1]).unwrap_or_default();
        Ok(Self(
            self.0
                .iter()
                .map(|word| variable.replace_all(word, value).into())
                .collect(),
        ))
    }

    fn masked(&self) -> impl Iterator<Item = String> {
        let before = [""].into_iter().chain(self.0.iter().map(String::as_str));
        before.zip(&self.0).map(|(before, word)| {
            let is_secret = pattern!(format!(r"(?i)^-[\w-]*{SECRET}$")).is_match(before);
            if is_secret {
                "***".into()
            } else {
                without_secrets(word)
            }
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_value_stays_one_word_and_is_not_filled_again() {
        let line: CommandLine = "run --in={in} '{out}' {other}".parse().unwrap();
        let filled = line
            .filled(&[
                ("in", Some("a b; {out}".into())),
                ("out", Some("$(x)".into())),
            ])
            .unwrap();
        assert_eq!(
            filled.words(),
            ["run", "--in=a b; {out}", "$(x)", "{other}"]
        );
    }

    #[test]
    fn keys_are_not_stored() {
        let line: CommandLine = "s --api-key k1 --token=k2 wss://me:k3@host/?apiKey=k4 --size 5"
            .parse()
            .unwrap();
        assert_eq!(
            line.to_string(),
            "s --api-key *** --token=*** wss://***@host/?apiKey=*** --size 5"
        );
        assert_eq!(without_secrets("  passcode: '123456'"), "  passcode: '***'");
    }
}
