//! A user's command: a list of words with placeholders, which never meets a shell.

use std::fmt;
use std::path::{Path, PathBuf};
use std::str::FromStr;

use optotype_base::error::{Error, Result, reject};
use optotype_base::{pattern, shell};
use regex::{Captures, Regex};
use reqwest::Url;
use serde::{Deserialize, Serialize};

use crate::api::header::Header;
use crate::secrets::{MASK, remember_command, word_without_secrets};

const SHELL_OPERATORS: [&str; 7] = ["|", "<", ">", ">>", "&&", "||", ";"];

/// Stored and shown without anything that looks like a key.
#[derive(Clone, Debug, PartialEq, Deserialize)]
#[serde(try_from = "Written")]
pub struct CommandLine(Vec<String>);

/// An MCP server that is already running. It is written in the place of a command, as
/// `URL --header 'Name: value'`.
pub struct ServerAddress {
    pub url: Url,
    pub headers: Vec<Header>,
}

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
        let Some(words) = shell::split(line) else {
            reject!("the command has an unclosed quote; close it")
        };
        for word in &words {
            if SHELL_OPERATORS.contains(&word.as_str()) {
                reject!(
                    "the command is run without a shell, so `{word}` cannot work; \
                     put it in a script"
                );
            }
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
        f.write_str(&self.masked().join(" "))
    }
}

impl CommandLine {
    pub fn new(words: Vec<String>) -> Result<Self> {
        if words.first().is_none_or(|program| program.is_empty()) {
            reject!("the command is empty; name a program");
        }
        let is_for_powershell = pattern!("(?i)powershell|pwsh").is_match(&words[0]);
        if !is_for_powershell && words.iter().any(|word| word == "-encodedCommand") {
            reject!("PowerShell took a placeholder for a script; quote it, as in \"{{url}}\"");
        }
        remember_command(&words);
        Ok(Self(words))
    }

    pub fn words(&self) -> &[String] {
        &self.0
    }

    /// The file that would be started in this folder.
    pub fn program_from(&self, folder: &Path) -> Option<PathBuf> {
        let folder = std::path::absolute(folder).unwrap_or_default();
        let find = |name: &Path| which::which_in(name, std::env::var_os("PATH"), &folder).ok();
        let name = Path::new(&self.0[0]);
        // Windows' users name a script in the working folder without `.\`.
        let nearby = cfg!(windows).then(|| folder.join(name));
        find(name).or_else(|| find(&nearby?))
    }

    pub fn is_address(&self) -> bool {
        pattern!("(?i)^https?://").is_match(&self.0[0])
    }

    /// `None` for a command.
    pub fn address(&self) -> Result<Option<ServerAddress>> {
        if !self.is_address() {
            return Ok(None);
        }
        let Ok(url) = Url::parse(&self.0[0]) else {
            reject!("the server's address is not valid; write it as in http://127.0.0.1:8931/mcp");
        };
        let mut headers = Vec::new();
        for pair in self.0[1..].chunks(2) {
            match pair {
                [flag, text] if flag == "--header" || flag == "-H" => {
                    headers.push(Header::parse(text, "the server's --header")?);
                }
                _ => reject!("only --header 'Name: value' may follow a server's address"),
            }
        }
        Ok(Some(ServerAddress { url, headers }))
    }

    pub fn mentions(&self, placeholder: &str) -> bool {
        let braced = format!("{{{placeholder}}}");
        self.0.iter().any(|word| word.contains(&braced))
    }

    /// With each `{name}` replaced. One that is listed with no value is an error, and one that is
    /// not listed is the command's own.
    pub fn filled(&self, values: &[(&str, Option<String>)]) -> Result<Self> {
        for (name, value) in values {
            if value.is_none() && self.mentions(name) {
                reject!("`{self}` uses {{{name}}}, which has no value here; set one, or remove it");
            }
        }
        Ok(self.replacing(pattern!(r"\{(\w+)\}"), |wanted| {
            let (_, value) = values.iter().find(|(name, _)| *name == wanted)?;
            value.clone()
        }))
    }

    /// With each `${NAME}` taken from the environment, so that a plan need hold no key and no
    /// machine's path.
    pub fn with_environment(&self) -> Result<Self> {
        let variable = pattern!(r"\$\{([A-Z][A-Z0-9_]*)\}");
        for found in self.0.iter().flat_map(|word| variable.captures_iter(word)) {
            let name = &found[1];
            if std::env::var(name).is_err() {
                reject!("`{self}` needs the environment variable {name}; set it");
            }
        }
        let filled = self.replacing(variable, |name| std::env::var(name).ok());
        remember_command(&filled.0);
        Ok(filled)
    }

    /// `value_of` is given the first group of each match. A match with no value stays as it is.
    fn replacing(&self, placeholder: &Regex, value_of: impl Fn(&str) -> Option<String>) -> Self {
        let replacement = |found: &Captures<'_>| value_of(&found[1]).unwrap_or(found[0].into());
        let words = self.0.iter();
        let words = words.map(|word| placeholder.replace_all(word, replacement).into());
        Self(words.collect())
    }

    fn masked(&self) -> Vec<String> {
        let mut masked = Vec::new();
        let mut before = "";
        for word in &self.0 {
            masked.push(word_without_secrets(before, word));
            before = word;
        }
        if self.is_address() {
            // Every header's value is a secret, whatever its name.
            for word in masked
                .iter_mut()
                .skip(1)
                .filter(|word| !word.starts_with('-'))
            {
                let name = word.split_once(':').map_or("", |(name, _)| name);
                *word = format!("{name}: {MASK}");
            }
        }
        masked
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
    fn what_powershell_makes_of_a_bare_placeholder_is_refused() {
        let arguments = "-encodedCommand dQByAGwA -inputFormat xml -outputFormat text";
        let refusal = format!("python agent.py {arguments}").parse::<CommandLine>();
        assert!(refusal.unwrap_err().to_string().contains(r#""{url}""#));
        assert!(format!("pwsh {arguments}").parse::<CommandLine>().is_ok());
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
    }

    #[test]
    fn settings_that_are_named_like_keys_are_stored() {
        let written = "s --sort-key name --hotkey=F5 --max-token 5 sort_key=name";
        let line: CommandLine = written.parse().unwrap();
        assert_eq!(line.to_string(), written);
    }
}
