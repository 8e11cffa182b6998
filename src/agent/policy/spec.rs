//! A policy and its settings, written as `name` or `name:key=value:key=value`.

use std::fmt;
use std::str::FromStr;

use super::{Detector, Policy, budget, notice, r3, reset, rollback, selective_reset, subgoal, verify_stop};
use optotype_base::error::{Error, Result, reject};
use optotype_base::{keywords, stored_as_text};
use crate::reply::action::ToolName;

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

fn defaults(name: PolicyName) -> Vec<(&'static str, usize)> {
    match name {
        PolicyName::Notice => vec![("after", 1), ("cycles", 3)],
        PolicyName::SelectiveReset | PolicyName::Reset => vec![("after", 2), ("cycles", 3)],
        PolicyName::R3 => vec![("after", 2), ("cycles", 3), ("attempts", 3)],
        PolicyName::Budget => {
            [("after", 1)].into_iter().chain(budget::CAPS.map(|(tool, cap)| (tool.word(), cap))).collect()
        }
        PolicyName::Rollback => vec![("horizon", 6), ("budget", 2)],
        PolicyName::Subgoal => vec![("stall", 3)],
        PolicyName::VerifyStop => vec![("rejections", 1)],
    }
}

impl FromStr for PolicySpec {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let lowered = text.to_lowercase();
        let mut parts = lowered.split(':').map(str::trim);
        let name: PolicyName = parts.next().unwrap_or_default().parse()?;
        let mut spec = Self { name, settings: defaults(name), by_device: false };
        for part in parts {
            let (key, value) = part.split_once('=').map_or(("by", part), |(key, value)| (key.trim(), value.trim()));
            let least = if key == "cycles" { 2 } else { 1 };
            match (spec.settings.iter_mut().find(|(known, _)| *known == key), value.parse()) {
                (Some(setting), Ok(number)) if (least..=1000).contains(&number) => setting.1 = number,
                (Some(_), _) => reject!("`{key}` of {name} must be a whole number from {least} to 1000"),
                _ if name == PolicyName::VerifyStop && key == "by" && matches!(value, "model" | "device") => {
                    spec.by_device = value == "device"
                }
                _ => reject!(
                    "{name} has no setting `{part}`; with its defaults it is {}",
                    Self { settings: defaults(name), ..spec }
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
            f.write_str(if self.by_device { ":by=device" } else { ":by=model" })?;
        }
        self.settings.iter().try_for_each(|(key, value)| write!(f, ":{key}={value}"))
    }
}

stored_as_text!(PolicySpec);

impl PolicySpec {
    pub(super) fn get(&self, key: &str) -> usize {
        self.settings.iter().find(|(known, _)| *known == key).expect("each setting has a default").1
    }

    pub fn build(&self) -> Box<dyn Policy> {
        let detector = || Detector { after: self.get("after"), cycles: self.get("cycles") };
        match self.name {
            PolicyName::Notice => Box::new(notice::Notice(detector())),
            PolicyName::SelectiveReset => Box::new(selective_reset::SelectiveReset::new(detector())),
            PolicyName::Reset => Box::new(reset::Reset::new(detector())),
            PolicyName::R3 => Box::new(r3::R3::new(detector(), self.get("attempts"))),
            PolicyName::Budget => Box::new(budget::Budget(self.clone())),
            PolicyName::Rollback => Box::new(rollback::Rollback::new(self.get("horizon"), self.get("budget"))),
            PolicyName::Subgoal => Box::new(subgoal::Subgoal::new(self.get("stall"))),
            PolicyName::VerifyStop => {
                Box::new(verify_stop::VerifyStop { by_device: self.by_device, rejections_left: self.get("rejections") })
            }
        }
    }

    /// The tool that it adds.
    pub fn tool(&self) -> Option<ToolName> {
        match self.name {
            PolicyName::Rollback => Some(ToolName::Rollback),
            PolicyName::Subgoal => Some(ToolName::Advance),
            _ => None,
        }
    }

    /// All that it says to a model, for a registration to freeze.
    pub fn words(&self) -> &'static [&'static str] {
        match self.name {
            PolicyName::Notice => &[notice::NO_EFFECT, notice::CYCLE],
            PolicyName::SelectiveReset => &[selective_reset::REMOVED],
            PolicyName::Reset | PolicyName::R3 => &[],
            PolicyName::Budget => &[budget::NO_EFFECT, budget::OVER_CAP],
            PolicyName::Rollback => &rollback::WORDS,
            PolicyName::Subgoal => &[subgoal::PLANNER, subgoal::RECORD, subgoal::RECORDED],
            PolicyName::VerifyStop => &[verify_stop::VERIFIER, verify_stop::UNFINISHED],
        }
    }
}
