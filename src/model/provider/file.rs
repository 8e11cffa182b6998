//! A file of provider rules, and the choice of one for a model.

use std::collections::BTreeMap;
use std::path::Path;
use std::sync::{LazyLock, Mutex, PoisonError};

use optotype_base::error::{Result, reject};
use optotype_base::format::PROVIDER_FILE;
use optotype_base::pattern;
use regex::{Regex, RegexBuilder};
use serde::Deserialize;

use super::pointing::{Convention, OwnPointing};
use super::rule::Rule;
use super::server::Server;
use crate::model::spec::ModelSpec;

const BUILT_IN: &str = include_str!("../../../calibration/providers.toml");
/// That is 5 MB of base64, by Anthropic's vision guide.
const MOST_BYTES_ON_A_CLOUD: usize = 3_750_000;

/// What vendors and gateways append to a name without making it another model.
const TAGS: &str = r"(?ix) (
      -20[0-9]{2}-?[0-9]{2}-?[0-9]{2} (:.*)?     # a date, and the owner of a fine-tune
    | -[01][0-9]-(20)?[0-9]{2} | -[01][0-9]{2,3} # Google's and Alibaba's snapshots
    | -v[0-9] | :[0-9]+k?                        # Bedrock's versions
    | @[a-z0-9]+                                 # Vertex's
    | :[a-z]+[0-9]?                              # a router's variant, but not a size such as :1b
    | -(latest|exp|fast|think|thinking|low|medium|high)
)+ $";

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct ProviderRules {
    #[serde(default, rename = "format")]
    _format: u32,
    #[serde(default)]
    pub rule: Vec<Rule>,
    #[serde(default)]
    pointing: Vec<OwnPointing>,
    #[serde(default)]
    server: Vec<Server>,
    /// How many of the first rules are the user's.
    #[serde(skip)]
    own: usize,
}

impl ProviderRules {
    /// The user's rules, if any, ahead of the built-in ones.
    pub fn load(file: Option<&Path>) -> Result<Self> {
        let mut rules: Self = PROVIDER_FILE.parse_toml(BUILT_IN)?;
        if let Some(file) = file {
            let own: Self = PROVIDER_FILE.read_toml(file)?;
            own.pointing.iter().try_for_each(check_pointing)?;
            own.server.iter().try_for_each(check_server)?;
            rules.own = own.rule.len();
            rules.rule.splice(0..0, own.rule);
            rules.pointing.splice(0..0, own.pointing);
            rules.server.splice(0..0, own.server);
        }
        Ok(rules)
    }

    pub fn is_users(&self, rule: &Rule) -> bool {
        self.rule[..self.own].contains(rule)
    }

    pub fn named(&self, name: &str) -> Result<Rule> {
        let mut rules = self.rule.iter();
        match rules.find(|rule| rule.name.eq_ignore_ascii_case(name)) {
            Some(rule) => Ok(rule.clone()),
            None => reject!("unknown provider rule `{name}`; `optotype presets` lists them"),
        }
    }

    /// The first rule that is for this model at its setting.
    pub fn for_model(&self, model: &ModelSpec) -> Result<Option<Rule>> {
        let name = model.name.to_string();
        let names = [name.as_str(), without_tags(&name)];
        let setting = image_setting(model);
        for rule in &self.rule {
            if is_for_model(rule, names)? && is_for_setting(rule, setting) {
                return Ok(Some(on_its_platform(rule.clone(), &name)));
            }
        }
        Ok(None)
    }

    /// The first that is for a model of this name, or for the models of this rule.
    pub fn pointing(&self, model: Option<&str>, rule: Option<&Rule>) -> Option<&OwnPointing> {
        let rule = rule.map(|rule| rule.name.as_str());
        let mut all = self.pointing.iter();
        all.find(|each| is_found(&each.models, model) || is_found(&each.rules, rule))
    }

    /// The first that serves a model of this name or this rule, or this API.
    pub fn server(
        &self,
        model: Option<&str>,
        rule: Option<&Rule>,
        api: Option<&str>,
    ) -> Option<&Server> {
        let rule = rule.map(|rule| rule.name.as_str());
        self.server.iter().find(|each| {
            is_found(&each.models, model)
                || is_found(&each.rules, rule)
                || is_found(&each.apis, api)
        })
    }
}

fn is_found(pattern: &Option<String>, name: Option<&str>) -> bool {
    let both = pattern.as_deref().zip(name);
    both.is_some_and(|(pattern, name)| compiled(pattern).is_some_and(|it| it.is_match(name)))
}

/// Bedrock and Google Cloud take smaller images, and are known by how they spell Claude's names.
fn on_its_platform(mut rule: Rule, model: &str) -> Rule {
    if pattern!(r"anthropic\.claude|claude.*@\w+$").is_match(model) {
        let limit = &mut rule.limits.max_bytes;
        *limit = limit.map(|bytes| bytes.min(MOST_BYTES_ON_A_CLOUD));
    }
    rule
}

fn check_pointing(pointing: &OwnPointing) -> Result<()> {
    let patterns = Vec::from_iter(pointing.models.iter().chain(&pointing.rules));
    if patterns.is_empty() || patterns.iter().any(|it| compiled(it).is_none()) {
        reject!("each [[pointing]] needs a regular expression in `models` or `rules`; correct it");
    }
    if pointing.convention == Convention::Ambiguous {
        reject!("`convention` of a [[pointing]] must be pixels, 0-1000, 0-100 or 0-1");
    }
    Ok(())
}

fn check_server(server: &Server) -> Result<()> {
    let patterns = [&server.models, &server.rules, &server.apis];
    let patterns = Vec::from_iter(patterns.into_iter().flatten());
    if patterns.is_empty() || patterns.iter().any(|it| compiled(it).is_none()) {
        reject!(
            "each [[server]] needs a regular expression in `models`, `rules` or `apis`; correct it"
        );
    }
    Ok(())
}

/// Each is compiled once, since `listen` looks its server up for every request.
fn compiled(pattern: &str) -> Option<Regex> {
    static KNOWN: Mutex<BTreeMap<String, Option<Regex>>> = Mutex::new(BTreeMap::new());
    let compile = || {
        RegexBuilder::new(pattern)
            .case_insensitive(true)
            .build()
            .ok()
    };
    let mut known = KNOWN.lock().unwrap_or_else(PoisonError::into_inner);
    known.entry(pattern.into()).or_insert_with(compile).clone()
}

/// The value of whichever setting tells this model how closely to look.
fn image_setting(model: &ModelSpec) -> &'static str {
    let detail = model.detail.map(|detail| detail.word());
    let resolution = model.media_resolution.map(|level| level.word());
    let tiling = model.tiling.map(|tiling| tiling.word());
    detail.or(resolution).or(tiling).unwrap_or("default")
}

fn without_tags(name: &str) -> &str {
    static PATTERN: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(TAGS).expect("the pattern is valid"));
    PATTERN
        .find(name)
        .map_or(name, |tags| &name[..tags.start()])
}

fn is_for_model(rule: &Rule, names: [&str; 2]) -> Result<bool> {
    let Some(pattern) = &rule.models else {
        return Ok(false);
    };
    let Some(pattern) = compiled(pattern) else {
        reject!(
            "`models` of the provider rule `{}` is not a regular expression; correct it",
            rule.name
        );
    };
    Ok(names.iter().any(|name| pattern.is_match(name)))
}

fn is_for_setting(rule: &Rule, setting: &str) -> bool {
    let mut listed = rule.settings.iter();
    rule.settings.is_empty() || listed.any(|listed| listed.eq_ignore_ascii_case(setting))
}
