//! The agent's tools, and the actions that calls to them become.

use std::fmt;

use optotype_base::keywords;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value, json};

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
}

impl ToolName {
    /// But for those that a policy adds.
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
        }
    }

    /// Whether it sends anything to the device.
    pub fn is_input(&self) -> bool {
        !matches!(
            self,
            Self::Observe | Self::Done { .. } | Self::Rollback { .. } | Self::Advance { .. }
        )
    }
}

impl fmt::Display for Action {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let fields = json!(self);
        let values = fields.as_object().into_iter().flat_map(Map::values).skip(1);
        write!(
            f,
            "{}({})",
            fields["tool"].as_str().unwrap_or_default(),
            values.map(Value::to_string).collect::<Vec<_>>().join(", ")
        )
    }
}
