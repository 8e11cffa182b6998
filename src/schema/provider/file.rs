//! A file of provider rules, and the choice of one for a model.

use std::path::Path;

use optotype_base::error::{Result, reject};
use optotype_base::format::PROVIDER_FILE;
use regex::RegexBuilder;
use serde::Deserialize;

use crate::schema::model::ModelSpec;
use crate::schema::provider::rule::Rule;

const BUILT_IN: &str = include_str!("../../../calibration/providers.toml");

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct ProviderRules {
    #[serde(default, rename = "format")]
    _format: u32,
    pub rule: Vec<Rule>,
}

impl ProviderRules {
    /// The user's rules, if any, ahead of the built-in ones.
    pub fn load(file: Option<&Path>) -> Result<Self> {
        let mut rules: Self = PROVIDER_FILE.parse_toml(BUILT_IN)?;
        if let Some(file) = file {
            let own: Self = PROVIDER_FILE.read_toml(file)?;
            rules.rule.splice(0..0, own.rule);
        }
        Ok(rules)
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
        let setting = image_setting(model);
        for rule in &self.rule {
            if is_for_model(rule, &name)? && is_for_setting(rule, setting) {
                return Ok(Some(rule.clone()));
            }
        }
        Ok(None)
    }
}

/// The value of whichever setting tells this model how closely to look.
fn image_setting(model: &ModelSpec) -> &'static str {
    if let Some(detail) = model.detail {
        detail.word()
    } else if let Some(level) = model.media_resolution {
        level.word()
    } else if let Some(tiling) = model.tiling {
        tiling.word()
    } else {
        "default"
    }
}

fn is_for_model(rule: &Rule, name: &str) -> Result<bool> {
    let Some(pattern) = &rule.models else {
        return Ok(false);
    };
    let Ok(pattern) = RegexBuilder::new(pattern).case_insensitive(true).build() else {
        reject!(
            "`models` of the provider rule `{}` is not a regular expression; correct it",
            rule.name
        );
    };
    Ok(pattern.is_match(name))
}

fn is_for_setting(rule: &Rule, setting: &str) -> bool {
    let mut listed = rule.settings.iter();
    rule.settings.is_empty() || listed.any(|listed| listed.eq_ignore_ascii_case(setting))
}
