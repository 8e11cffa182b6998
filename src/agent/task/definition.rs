//! What a record keeps of a task: its definition, and how its checks came out.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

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
}

impl Definition {
    pub fn needs_scripts(&self) -> bool {
        let mut checks = self.checks.iter().chain(&self.ready);
        let mut steps = self.setup.iter().chain(&self.reset);
        checks.any(Check::reads_device) || steps.any(|step| matches!(step, Step::Script(_)))
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Step {
    Open(String),
    Script(String),
}

impl Step {
    pub fn opens(&self) -> bool {
        matches!(self, Self::Open(_))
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
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Checked {
    pub check: Check,
    pub passed: bool,
    /// What a script threw.
    pub error: Option<String>,
}

impl Check {
    /// What it looks for, or the script that it runs.
    pub fn text(&self) -> &str {
        let (Self::AnswerContains(text)
        | Self::AnswerWord(text)
        | Self::AnswerEquals(text)
        | Self::UrlContains(text)
        | Self::PageContains(text)
        | Self::Script(text)) = self;
        text
    }

    pub fn text_mut(&mut self) -> &mut String {
        let (Self::AnswerContains(text)
        | Self::AnswerWord(text)
        | Self::AnswerEquals(text)
        | Self::UrlContains(text)
        | Self::PageContains(text)
        | Self::Script(text)) = self;
        text
    }

    pub fn reads_device(&self) -> bool {
        matches!(
            self,
            Self::UrlContains(_) | Self::PageContains(_) | Self::Script(_)
        )
    }
}
