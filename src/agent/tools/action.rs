//! The agent's tools, and the actions that calls to them become.

use std::fmt;

use optotype_base::keywords;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

keywords! {
    pub enum ToolName {
        Observe = "observe",
        Tap = "tap",
        Click = "click",
        Type = "type",
        Swipe = "swipe",
        OpenUrl = "open_url",
        Back = "back",
        Done = "done",
        Rollback = "rollback",
        Advance = "advance",
        AnswerDialog = "answer_dialog",
    }
}

keywords! {
    /// Where the content to be revealed lies.
    pub enum Direction {
        Up = "up",
        Down = "down",
        Left = "left",
        Right = "right",
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "tool", rename_all = "snake_case")]
pub enum Action {
    Observe,
    Tap {
        id: usize,
    },
    Click {
        x: f64,
        y: f64,
    },
    Type {
        text: String,
        id: Option<usize>,
        #[serde(default)]
        submit: bool,
    },
    Swipe {
        direction: Direction,
    },
    OpenUrl {
        url: String,
    },
    Back,
    Done {
        answer: String,
    },
    Rollback {
        reason: String,
    },
    Advance {
        evidence: String,
    },
    AnswerDialog {
        accept: bool,
        text: Option<String>,
    },
}

impl ToolName {
    /// But for those that a policy or an open dialog adds.
    pub const ALL: [Self; 8] = [
        Self::Observe,
        Self::Tap,
        Self::Click,
        Self::Type,
        Self::Swipe,
        Self::OpenUrl,
        Self::Back,
        Self::Done,
    ];
}

impl Action {
    pub fn tool(&self) -> ToolName {
        match self {
            Self::Observe => ToolName::Observe,
            Self::Tap { .. } => ToolName::Tap,
            Self::Click { .. } => ToolName::Click,
            Self::Type { .. } => ToolName::Type,
            Self::Swipe { .. } => ToolName::Swipe,
            Self::OpenUrl { .. } => ToolName::OpenUrl,
            Self::Back => ToolName::Back,
            Self::Done { .. } => ToolName::Done,
            Self::Rollback { .. } => ToolName::Rollback,
            Self::Advance { .. } => ToolName::Advance,
            Self::AnswerDialog { .. } => ToolName::AnswerDialog,
        }
    }

    /// Whether it sends anything to the page itself.
    pub fn is_input(&self) -> bool {
        !matches!(
            self,
            Self::Observe
                | Self::Done { .. }
                | Self::Rollback { .. }
                | Self::Advance { .. }
                | Self::AnswerDialog { .. }
        )
    }
}

/// As the plain-text protocol writes a call.
impl fmt::Display for Action {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let arguments = match self {
            Self::Observe | Self::Back => Vec::new(),
            Self::Tap { id } => vec![json!(id)],
            Self::Click { x, y } => vec![json!(x), json!(y)],
            Self::Type { text, id, submit } => vec![json!(text), json!(id), json!(submit)],
            Self::Swipe { direction } => vec![json!(direction)],
            Self::AnswerDialog { accept, text: None } => vec![json!(accept)],
            Self::AnswerDialog { accept, text } => vec![json!(accept), json!(text)],
            Self::OpenUrl { url: text }
            | Self::Done { answer: text }
            | Self::Rollback { reason: text }
            | Self::Advance { evidence: text } => vec![json!(text)],
        };
        let arguments: Vec<String> = arguments.iter().map(Value::to_string).collect();
        write!(f, "{}({})", self.tool(), arguments.join(", "))
    }
}
