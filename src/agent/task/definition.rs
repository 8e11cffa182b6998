//! What a record keeps of a task: its definition, and how its checks came out.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::device::command_line::CommandLine;

/// Everything about a task that can change its outcome.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Definition {
    pub id: String,
    pub stratum: String,
    pub instruction: String,
    /// Where the task starts.
    pub url: Option<String>,
    pub setup: Vec<Step>,
    pub reset: Vec<Step>,
    /// Must hold before the agent starts, or the reset has failed.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub ready: Vec<Check>,
    pub checks: Vec<Check>,
    /// Strings that must reach the model through the image alone.
    pub pixels_only: Vec<String>,
    /// The hash of each file that it serves.
    pub pages: BTreeMap<String, String>,
    /// The time limit of each of its commands.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub command_seconds: Option<f64>,
    /// The hashes of the scripts that its commands name.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub files: BTreeMap<String, String>,
}

impl Definition {
    /// In the order in which they are taken.
    pub fn steps(&self) -> impl Iterator<Item = &Step> {
        self.reset.iter().chain(&self.setup)
    }

    pub fn commands(&self) -> impl Iterator<Item = &CommandLine> {
        let checks = self.ready.iter().chain(&self.checks);
        let steps = self.steps().filter_map(Step::command);
        steps.chain(checks.filter_map(Check::command))
    }

    pub fn has_commands(&self) -> bool {
        self.commands().next().is_some()
    }

    pub fn resets_in_browser(&self) -> bool {
        self.reset.iter().any(|step| step.command().is_none())
    }

    pub fn needs_scripts(&self) -> bool {
        let mut checks = self.checks.iter().chain(&self.ready);
        let mut steps = self.steps();
        checks.any(Check::reads_page) || steps.any(|step| matches!(step, Step::Script(_)))
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Step {
    Open(String),
    Script(String),
    Command(CommandLine),
}

impl Step {
    pub fn opens(&self) -> bool {
        matches!(self, Self::Open(_))
    }

    pub fn command(&self) -> Option<&CommandLine> {
        match self {
            Self::Command(line) => Some(line),
            _ => None,
        }
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Check {
    /// In the answer's first 400 characters, in any letter case: phoneshell's rule.
    AnswerContains(String),
    /// As a whole word, in any letter case.
    AnswerWord(String),
    /// The whole answer, but for letter case, surrounding space and a full stop.
    AnswerEquals(String),
    UrlContains(String),
    PageContains(String),
    /// A JavaScript expression that must be `true`.
    Script(String),
    /// It holds at exit status 0, and fails at 1.
    Command(CommandLine),
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Checked {
    pub check: Check,
    pub passed: bool,
    /// What a script threw, or what a command that did not hold printed.
    pub error: Option<String>,
}

impl Check {
    /// What it looks for, or the script or command that it runs.
    pub fn text(&self) -> String {
        match self {
            Self::AnswerContains(text)
            | Self::AnswerWord(text)
            | Self::AnswerEquals(text)
            | Self::UrlContains(text)
            | Self::PageContains(text)
            | Self::Script(text) => text.clone(),
            Self::Command(line) => line.to_string(),
        }
    }

    pub fn command(&self) -> Option<&CommandLine> {
        match self {
            Self::Command(line) => Some(line),
            _ => None,
        }
    }

    pub fn reads_page(&self) -> bool {
        matches!(
            self,
            Self::UrlContains(_) | Self::PageContains(_) | Self::Script(_)
        )
    }

    /// It reads what the agent left behind, and not its answer.
    pub fn reads_device(&self) -> bool {
        self.reads_page() || self.command().is_some_and(|line| !takes_answer(line))
    }
}

pub fn takes_answer(line: &CommandLine) -> bool {
    line.mentions("answer") || line.mentions("answer_file")
}
