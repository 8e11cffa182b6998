//! A policy and its settings, written as `name` or `name:key=value:key=value`.

use std::fmt;
use std::str::FromStr;

use optotype_base::error::{Error, Result, reject};
use optotype_base::{keywords, stored_as_text};

use crate::agent::tools::action::ToolName;
use crate::editions::Edition;

keywords! {
    /// In the order that they act: a rollback changes what the others see.
    pub enum PolicyName {
        Rollback = "rollback",
        R3 = "r3",
        Reset = "reset",
        SelectiveReset = "selective-reset" | "selective_reset",
        Notice = "notice",
        Budget = "budget",
        VerifyStop = "verify-stop" | "verify_stop",
        Subgoal = "subgoal",
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct PolicySpec {
    pub name: PolicyName,
    /// All of them, so that a record does not depend on today's defaults.
    settings: Vec<(&'static str, usize)>,
    /// For `verify-stop`.
    pub by_device: bool,
}

const LARGEST_SETTING: usize = 1000;

/// Policies as a plan or the flags give them, with `edition`'s defaults for their other settings.
pub fn parse_policies(written: &[String], edition: Edition) -> Result<Vec<PolicySpec>> {
    let policies = written.iter().map(|text| PolicySpec::parse(text, edition));
    policies.collect()
}

impl PolicySpec {
    pub fn parse(text: &str, edition: Edition) -> Result<Self> {
        let lowered = text.to_lowercase();
        let mut parts = lowered.split(':').map(str::trim);
        let name: PolicyName = parts.next().unwrap_or_default().parse()?;
        let mut spec = Self::with_defaults(name, edition);
        for part in parts {
            // `verify-stop:device` is short for `verify-stop:by=device`.
            let (key, value) = part.split_once('=').unwrap_or(("by", part));
            let has_setting = spec.set(key.trim(), value.trim())?;
            if !has_setting {
                let usual = Self::with_defaults(name, edition);
                reject!("{name} has no setting `{part}`; with its defaults it is {usual}");
            }
        }
        Ok(spec)
    }

    fn with_defaults(name: PolicyName, edition: Edition) -> Self {
        let mut policies = edition.defaults.agent.policies.iter();
        let listed = policies.find(|(policy, _)| *policy == name.word());
        Self {
            name,
            settings: listed.map_or(Vec::new(), |(_, settings)| settings.to_vec()),
            by_device: false,
        }
    }

    /// Returns whether the policy has such a setting.
    fn set(&mut self, key: &str, value: &str) -> Result<bool> {
        let name = self.name;
        if name == PolicyName::VerifyStop && key == "by" && matches!(value, "model" | "device") {
            self.by_device = value == "device";
            return Ok(true);
        }
        let Some((_, setting)) = self.settings.iter_mut().find(|(known, _)| *known == key) else {
            return Ok(false);
        };
        let least = if key == "cycles" { 2 } else { 1 };
        match value.parse() {
            Ok(number) if (least..=LARGEST_SETTING).contains(&number) => *setting = number,
            _ => reject!(
                "`{key}` of {name} must be a whole number from {least} to {LARGEST_SETTING}"
            ),
        }
        Ok(true)
    }

    pub fn find(&self, key: &str) -> Option<usize> {
        let setting = self.settings.iter().find(|(known, _)| *known == key);
        setting.map(|&(_, value)| value)
    }

    /// A setting that this policy always has.
    pub fn get(&self, key: &str) -> usize {
        self.find(key).expect("each setting has a default")
    }

    /// The tool that it adds.
    pub fn tool(&self) -> Option<ToolName> {
        match self.name {
            PolicyName::Rollback => Some(ToolName::Rollback),
            PolicyName::Subgoal => Some(ToolName::Advance),
            _ => None,
        }
    }
}

impl FromStr for PolicySpec {
    type Err = Error;

    /// For stored text, which leaves nothing to an edition's defaults.
    fn from_str(text: &str) -> Result<Self> {
        Edition::parse_stored(|edition| Self::parse(text, edition))
    }
}

impl fmt::Display for PolicySpec {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}", self.name)?;
        if self.name == PolicyName::VerifyStop {
            let checker = if self.by_device { "device" } else { "model" };
            write!(f, ":by={checker}")?;
        }
        for (key, value) in &self.settings {
            write!(f, ":{key}={value}")?;
        }
        Ok(())
    }
}

stored_as_text!(PolicySpec);

#[cfg(test)]
mod tests {
    use super::*;
    use crate::editions::added_by_test;

    #[test]
    fn a_stored_policy_keeps_the_settings_of_the_edition_that_wrote_it() {
        let mut second = *Edition::FIRST.contents();
        second.defaults.agent.policies = &[("subgoal", &[("stall", 5), ("depth", 2)])];
        let second = added_by_test::add(second);
        for (edition, stored) in [
            (Edition::FIRST, "subgoal:stall=3"),
            (second, "subgoal:stall=5:depth=2"),
        ] {
            let spec = PolicySpec::parse("subgoal", edition).unwrap();
            assert_eq!(spec.to_string(), stored);
            assert_eq!(stored.parse::<PolicySpec>().unwrap(), spec);
        }
    }
}
