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
use serde_json::{Map, Value};

use crate::editions::{Edition, names};
use crate::schema::command::CommandLine;
use crate::schema::spoiled::Mishap;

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
    pub open: Call,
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

impl Mapping {
    /// A preset, or a file relative to `folder`.
    pub fn load(name: &str, folder: &Path, edition: Edition) -> Result<Self> {
        let path = folder.join(name);
        let mapping: Self = match edition
            .presets
            .servers
            .iter()
            .find(|(preset, _)| preset.eq_ignore_ascii_case(name))
        {
            Some((_, text)) => MAPPING.parse_toml(text)?,
            None if path.exists() => MAPPING.read_toml(&path)?,
            None => reject!(
                "`{name}` is neither a mapping file nor one of: {}",
                names(edition.presets.servers).join(", ")
            ),
        };
        mapping.check().at(&path).map(|()| mapping)
    }

    fn check(&self) -> Result<()> {
        let tools = &self.tools;
        let calls: [(Option<&Call>, &[&str]); 12] = [
            (Some(&tools.open), &["url"]),
            (Some(&tools.screenshot), &["edge"]),
            (tools.click.as_ref(), &["x", "y"]),
            (tools.resize.as_ref(), &["width", "height", "scale"]),
            (tools.size.as_ref(), &[]),
            (tools.blank.as_ref(), &[]),
            (tools.tree.as_ref(), &[]),
            (tools.tap.as_ref(), &["handle", "number"]),
            (tools.type_text.as_ref(), &["handle", "number", "text"]),
            (tools.enter.as_ref(), &[]),
            (
                tools.swipe.as_ref(),
                &["direction", "finger", "key", "dx", "dy"],
            ),
            (tools.back.as_ref(), &[]),
        ];
        for (call, known) in calls
            .into_iter()
            .filter_map(|(call, known)| Some((call?, known)))
        {
            let mut used = call.arguments.values().flat_map(placeholders);
            if let Some(name) = used
                .find(|name| !known.contains(&name.as_str()) && !self.variables.contains_key(name))
            {
                reject!(
                    "`{}` cannot be given {{{name}}}; use a [variables] entry or one of: {}",
                    call.tool,
                    known.join(", ")
                );
            }
        }
        if let Some(setting) = self
            .environment
            .iter()
            .find(|setting| !setting.contains('='))
        {
            reject!("`environment` holds `{setting}`; write NAME=value");
        }
        Ok(())
    }

    pub fn hash(&self) -> String {
        sha256(serde_json::json!(self).to_string())
    }

    pub fn takes_edge(&self) -> bool {
        self.size_flags.is_some()
            || self
                .tools
                .screenshot
                .arguments
                .values()
                .flat_map(placeholders)
                .any(|name| name == "edge")
    }

    /// The flags that ask for `edge`, unless the command has its own.
    pub fn flags_for(&self, edge: Option<u32>, server: &CommandLine) -> Vec<String> {
        let wanted = self
            .size_flags
            .as_ref()
            .zip(edge)
            .filter(|_| self.limits_in(server) == [None; 2]);
        wanted
            .into_iter()
            .flat_map(|(flags, edge)| flags.clone().map(|flag| format!("{flag}={edge}")))
            .collect()
    }

    fn limits_in(&self, server: &CommandLine) -> [Option<u32>; 2] {
        let plain = |flag: &str| flag.replace('-', "").to_lowercase();
        let words: Vec<&str> = server
            .words()
            .iter()
            .flat_map(|word| word.splitn(2, '='))
            .collect();
        let value = |flag: &String| {
            words.windows(2).rfind(|two| plain(two[0]) == plain(flag))?[1]
                .parse()
                .ok()
        };
        self.size_flags
            .as_ref()
            .map_or([None; 2], |flags| flags.each_ref().map(value))
    }

    /// The limit that a command's own flags set.
    pub fn asked_by(&self, server: &CommandLine) -> Option<ImagePath> {
        let [width, height] = self.limits_in(server);
        let max_edge = width.zip(height).map(|(width, height)| width.max(height));
        let mut path = ImagePath::default().with_max_edge(max_edge);
        path.max_width = Some(width?).filter(|&width| Some(width) != max_edge);
        Some(path)
    }
}
