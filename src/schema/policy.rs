//! A policy and its settings, written as `name` or `name:key=value:key=value`.

use std::fmt;
use std::str::FromStr;

use optotype_base::error::{Error, Result, reject};
use optotype_base::{keywords, stored_as_text};

use crate::editions::Edition;
use crate::schema::action::ToolName;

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

fn defaults(name: PolicyName, edition: Edition) -> Vec<(&'static str, usize)> {
    let listed = edition
        .defaults
        .agent
        .policies
        .iter()
        .find(|(policy, _)| *policy == name.word());
    listed.map_or(Vec::new(), |(_, settings)| settings.to_vec())
}

impl FromStr for PolicySpec {
    type Err = Error;

    /// For stored text, which leaves nothing to an edition's defaults.
    fn from_str(text: &str) -> Result<Self> {
        Self::parse(text, Edition::FIRST)
    }
}

impl PolicySpec {
    pub fn parse(text: &str, edition: Edition) -> Result<Self> {
        let lowered = text.to_lowercase();
        let mut parts = lowered.split(':').map(str::trim);
        let name: PolicyName = parts.next().unwrap_or_default().parse()?;
        let mut spec = Self {
            name,
            settings: defaults(name, edition),
            by_device: false,
        };
        for part in parts {
            let (key, value) = part
                .split_once('=')
                .map_or(("by", part), |(key, value)| (key.trim(), value.trim()));
            let least = if key == "cycles" { 2 } else { 1 };
            match (
                spec.settings.iter_mut().find(|(known, _)| *known == key),
                value.parse(),
            ) {
                (Some(setting), Ok(number)) if (least..=1000).contains(&number) => {
                    setting.1 = number
                }
                (Some(_), _) => {
                    reject!("`{key}` of {name} must be a whole number from {least} to 1000")
                }
                _ if name == PolicyName::VerifyStop
                    && key == "by"
                    && matches!(value, "model" | "device") =>
                {
                    spec.by_device = value == "device"
                }
                _ => reject!(
                    "{name} has no setting `{part}`; with its defaults it is {}",
                    Self {
                        settings: defaults(name, edition),
                        ..spec
                    }
                ),
            }
        }
        Ok(spec)
    }
}

impl fmt::Display for PolicySpec {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}", self.name)?;
        if self.name == PolicyName::VerifyStop {
            f.write_str(if self.by_device {
                ":by=device"
            } else {
                ":by=model"
            })?;
        }
        self.settings
            .iter()
            .try_for_each(|(key, value)| write!(f, ":{key}={value}"))
    }
}

stored_as_text!(PolicySpec);

impl PolicySpec {
    pub fn get(&self, key: &str) -> usize {
        self.settings
            .iter()
            .find(|(known, _)| *known == key)
            .expect("each setting has a default")
            .1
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
