//! Mapping files, format 1: which of a server's tools does what, and how its replies read.

use std::collections::BTreeMap;
use std::path::Path;

use optotype_base::error::{AtPath, Result, reject};
use optotype_base::files::sha256;
use optotype_base::format::{MAPPING, first_format};
use optotype_base::pattern;
use optotype_image::ImagePath;
use regex::{Regex, RegexBuilder};
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value, json};

use super::command_line::CommandLine;
use super::gesture::{DRAG, PLACE, REGION};
use super::spoiled::Mishap;
use crate::editions::{Edition, names};
use crate::secrets::{
    MASK, is_secret_argument, is_secret_variable, text_without_secrets, word_without_secrets,
};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Mapping {
    #[serde(default = "first_format")]
    format: u32,
    #[serde(default)]
    pub whole_screen: bool,
    /// An action's reply holds the next screenshot and table.
    #[serde(default)]
    pub actions_return_screen: bool,
    /// As NAME=value.
    #[serde(default)]
    pub environment: Vec<String>,
    /// Arguments that are left out for a version whose tool does not list them.
    #[serde(default)]
    pub optional: Vec<String>,
    /// The server's flags that limit a screenshot's width and height.
    size_flags: Option<[String; 2]>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub isolation: Option<Isolation>,
    pub tools: Tools,
    #[serde(default)]
    pub variables: BTreeMap<String, Variable>,
    #[serde(default)]
    pub text: Text,
    #[serde(default)]
    pub spoiler: Vec<Spoiler>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Tools {
    /// Without it, a command must open the pages.
    pub open: Option<Call>,
    pub screenshot: Call,
    pub click: Option<Call>,
    pub resize: Option<Call>,
    pub size: Option<Call>,
    pub blank: Option<Call>,
    pub tree: Option<Call>,
    pub tap: Option<Call>,
    #[serde(rename = "type")]
    pub type_text: Option<Call>,
    pub enter: Option<Call>,
    pub swipe: Option<Call>,
    pub back: Option<Call>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub dialog: Option<Call>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub double_click: Option<Call>,
    #[serde(rename = "move", skip_serializing_if = "Option::is_none")]
    pub move_to: Option<Call>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub drag: Option<Call>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub zoom: Option<Call>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub turn: Option<Call>,
}

/// How to have a server's browser start with nothing stored.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Isolation {
    pub flag: String,
    /// Matches a word by which a command chooses its browser or profile itself.
    pub unless: Pattern,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Call {
    pub tool: String,
    #[serde(default)]
    pub arguments: Map<String, Value>,
}

/// A placeholder whose value is the first group of `pattern` in a tool's reply.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Variable {
    pub tool: String,
    pub pattern: Pattern,
    #[serde(default)]
    pub number: bool,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Text {
    pub element: Vec<Pattern>,
    pub url: Option<Pattern>,
    pub screenshot_size: Option<Pattern>,
    pub click_size: Option<Pattern>,
    pub refusal: Option<Pattern>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub dialog: Vec<Pattern>,
    /// Tells Android's table from iOS's, where roles come without their package.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub android: Option<Pattern>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Spoiler {
    pub pattern: Pattern,
    pub code: Mishap,
    pub message: String,
    pub fix: String,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub struct Pattern(pub Regex);

impl TryFrom<String> for Pattern {
    type Error = regex::Error;

    fn try_from(text: String) -> Result<Self, regex::Error> {
        RegexBuilder::new(&text)
            .multi_line(true)
            .crlf(true)
            .build()
            .map(Self)
    }
}

impl From<Pattern> for String {
    fn from(pattern: Pattern) -> Self {
        pattern.0.as_str().into()
    }
}

impl PartialEq for Pattern {
    fn eq(&self, other: &Self) -> bool {
        self.0.as_str() == other.0.as_str()
    }
}

impl Pattern {
    pub fn first_group<'a>(&self, text: &'a str) -> Option<&'a str> {
        Some(self.0.captures(text)?.get(1)?.as_str())
    }
}

/// The names in braces anywhere in an argument.
pub fn placeholders(argument: &Value) -> Vec<String> {
    pattern!(r"\{(\w+)\}")
        .captures_iter(&argument.to_string())
        .map(|found| found[1].into())
        .collect()
}

impl Tools {
    /// Each call that is mapped, with the placeholders that it can be given.
    fn calls(&mut self) -> impl Iterator<Item = (&mut Call, &'static [&'static str])> {
        let calls: [(Option<&mut Call>, &[&str]); 18] = [
            (self.open.as_mut(), &["url", "choice"]),
            (Some(&mut self.screenshot), &["edge"]),
            (self.click.as_mut(), PLACE),
            (self.resize.as_mut(), &["width", "height", "scale"]),
            (self.size.as_mut(), &[]),
            (self.blank.as_mut(), &[]),
            (self.tree.as_mut(), &[]),
            (self.tap.as_mut(), &["handle", "number"]),
            (self.type_text.as_mut(), &["handle", "number", "text"]),
            (self.enter.as_mut(), &[]),
            (
                self.swipe.as_mut(),
                &["direction", "finger", "key", "dx", "dy", "x", "y"],
            ),
            (self.back.as_mut(), &["choice"]),
            (self.dialog.as_mut(), &["accept", "choice", "text"]),
            (self.double_click.as_mut(), PLACE),
            (self.move_to.as_mut(), PLACE),
            (self.drag.as_mut(), DRAG),
            (self.zoom.as_mut(), REGION),
            (self.turn.as_mut(), &["orientation"]),
        ];
        calls
            .into_iter()
            .filter_map(|(call, known)| Some((call?, known)))
    }
}

impl Call {
    fn placeholders(&self) -> impl Iterator<Item = String> {
        self.arguments.values().flat_map(placeholders)
    }

    pub fn takes(&self, placeholder: &str) -> bool {
        self.placeholders().any(|name| name == placeholder)
    }
}

/// What a server's own flags allow a screenshot.
#[derive(Default, PartialEq)]
struct SizeLimits {
    width: Option<u32>,
    height: Option<u32>,
}

impl Mapping {
    /// A preset, or a file relative to `folder`.
    pub fn load(name: &str, folder: &Path, edition: Edition) -> Result<Self> {
        let path = folder.join(name);
        let presets = edition.presets.servers;
        let preset = presets
            .iter()
            .find(|(preset, _)| preset.eq_ignore_ascii_case(name));
        let mapping: Self = match preset {
            Some((_, text)) => MAPPING.parse_toml(text)?,
            None if path.exists() => MAPPING.read_toml(&path)?,
            None => reject!(
                "`{name}` is neither a mapping file nor one of: {}",
                names(presets).join(", ")
            ),
        };
        mapping.checked().at(&path)
    }

    /// A variable keeps its spelling if a tool uses that. Otherwise it answers to its name in lower
    /// case, which is how the hashes in registrations spell it.
    fn settle_variable_names(&mut self) {
        let calls = self.tools.calls();
        let used: Vec<String> = calls.flat_map(|(call, _)| call.placeholders()).collect();
        let written: Vec<String> = self.variables.keys().cloned().collect();
        for name in written {
            let lowercase = name.to_lowercase();
            if !used.contains(&name)
                && !self.variables.contains_key(&lowercase)
                && let Some(variable) = self.variables.remove(&name)
            {
                self.variables.insert(lowercase, variable);
            }
        }
    }

    fn checked(mut self) -> Result<Self> {
        self.settle_variable_names();
        for (call, known) in self.tools.calls() {
            for name in call.placeholders() {
                if !known.contains(&name.as_str()) && !self.variables.contains_key(&name) {
                    reject!(
                        "`{}` cannot be given {{{name}}}; use a [variables] entry or one of: {}",
                        call.tool,
                        known.join(", ")
                    );
                }
            }
        }
        for setting in &self.environment {
            if !setting.contains('=') {
                reject!("`environment` holds `{setting}`; write NAME=value");
            }
        }
        Ok(self)
    }

    /// Of the mapping as it was written, keys and all. Registrations hold it, so it never changes.
    pub fn hash(&self) -> String {
        sha256(json!(self).to_string())
    }

    /// As it is stored, with no key in its environment or its tools' arguments.
    pub fn masked(&self) -> Self {
        let mut masked = self.clone();
        for setting in &mut masked.environment {
            *setting = masked_setting(setting);
        }
        for (call, _) in masked.tools.calls() {
            for (name, argument) in &mut call.arguments {
                mask_argument(&[name], argument);
            }
        }
        masked
    }

    pub fn tool_takes_edge(&self) -> bool {
        self.tools.screenshot.takes("edge")
    }

    pub fn has_size_flags(&self) -> bool {
        self.size_flags.is_some()
    }

    /// The flags that ask for `edge`, unless the command has its own.
    pub fn flags_for(&self, edge: Option<u32>, server: &CommandLine) -> Vec<String> {
        if let Some(flags) = &self.size_flags
            && let Some(edge) = edge
            && self.limits_in(server) == SizeLimits::default()
        {
            return flags.iter().map(|flag| format!("{flag}={edge}")).collect();
        }
        Vec::new()
    }

    fn limits_in(&self, server: &CommandLine) -> SizeLimits {
        let Some([width_flag, height_flag]) = &self.size_flags else {
            return SizeLimits::default();
        };
        SizeLimits {
            width: number_after(width_flag, server),
            height: number_after(height_flag, server),
        }
    }

    /// The limit that a command's own flags set.
    pub fn asked_by(&self, server: &CommandLine) -> Option<ImagePath> {
        let limits = self.limits_in(server);
        let width = limits.width?;
        let max_edge = limits.height.map(|height| height.max(width));
        let mut path = ImagePath::default().with_max_edge(max_edge);
        if max_edge != Some(width) {
            path.max_width = Some(width);
        }
        Some(path)
    }
}

/// The last value given to a flag, whether that is spelled `--max-width` or `--maxWidth`.
fn number_after(flag: &str, server: &CommandLine) -> Option<u32> {
    let plain = |flag: &str| flag.replace('-', "").to_lowercase();
    let words = server.words().iter();
    let words: Vec<&str> = words.flat_map(|word| word.splitn(2, '=')).collect();
    let pair = words
        .windows(2)
        .rfind(|pair| plain(pair[0]) == plain(flag))?;
    pair[1].parse().ok()
}

fn masked_setting(setting: &str) -> String {
    match setting.split_once('=') {
        Some((name, value)) if is_secret_variable(name, value) => format!("{name}={MASK}"),
        Some((name, value)) => format!("{name}={}", text_without_secrets(value)),
        None => text_without_secrets(setting),
    }
}

/// `names` are those of the argument and of all the tables that hold it.
fn mask_argument(names: &[&str], argument: &mut Value) {
    let is_secret = |value: &str| names.iter().any(|name| is_secret_argument(name, value));
    match argument {
        Value::String(text) if is_secret(text) => *argument = MASK.into(),
        Value::String(text) => *text = text_without_secrets(text),
        Value::Number(number) if is_secret(&number.to_string()) => *argument = MASK.into(),
        Value::Array(items) => {
            // A list may be a command's words.
            let mut before = String::new();
            for item in items {
                let word = item.as_str().unwrap_or_default().to_owned();
                if item.is_string() {
                    *item = word_without_secrets(&before, &word).into();
                }
                mask_argument(names, item);
                before = word;
            }
        }
        Value::Object(fields) => {
            for (name, field) in fields {
                mask_argument(&[names, &[name]].concat(), field);
            }
        }
        _ => {}
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn with_variable(name: &str, used_as: &str) -> Result<Mapping> {
        let text = format!(
            "[tools]\n\
             open = {{ tool = 'go', arguments = {{ url = '{{url}}', On = '{{{used_as}}}' }} }}\n\
             screenshot = {{ tool = 'look' }}\n\
             [variables.{name}]\n\
             Tool = 'list'\n\
             pattern = '(.+)'"
        );
        MAPPING.parse_toml::<Mapping>(&text)?.checked()
    }

    #[test]
    fn a_variable_keeps_the_letter_case_in_which_it_is_used() {
        let mapping = with_variable("deviceId", "deviceId").unwrap();
        assert_eq!(mapping.variables["deviceId"].tool, "list");
        assert!(with_variable("deviceId", "DEVICEID").is_err());
    }

    #[test]
    fn a_variable_used_in_lower_case_or_not_at_all_is_hashed_in_lower_case() {
        for used_as in ["deviceid", "url"] {
            let mixed = with_variable("DeviceId", used_as).unwrap();
            let lowercase = with_variable("deviceid", used_as).unwrap();
            assert_eq!(mixed.hash(), lowercase.hash());
        }
    }
}
