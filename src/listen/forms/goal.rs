//! What the script wants an agent to do, and the names that agents have for it.

use optotype_base::pattern;
use serde_json::Value;

use crate::api::answer::Purpose;

pub const DONE: &str = "Done.";

/// A marker's place, in the units that the agent expects.
#[derive(Clone, Default)]
pub struct WrittenPoint {
    pub label: String,
    pub x: Value,
    pub y: Value,
    /// In the agent's order of axes.
    pub pair: Value,
    /// Left, top, right and bottom of a small box round it.
    pub sides: [Value; 4],
    /// The same, in the agent's order of axes.
    pub corners: Value,
}

pub enum Goal {
    Click(Box<WrittenPoint>),
    /// It is never given, only looked for.
    AnyClick,
    Look,
    Open(String),
    Wait,
    Finish,
}

impl Goal {
    /// Whether a tool, a key or a choice of this name does it.
    pub fn is_named(&self, name: &str) -> bool {
        let name = spaced(name);
        match self {
            Self::Click(_) | Self::AnyClick => {
                pattern!(r"click|\btap\b").is_match(&name) && !names_another_input(&name)
            }
            Self::Look => name.contains("screenshot") && !name.contains("save"),
            Self::Open(_) => {
                pattern!(r"\b(navigate|go ?to|visit|open (url|page))\b").is_match(&name)
            }
            Self::Wait => pattern!(r"\b(wait|sleep)\b").is_match(&name),
            Self::Finish => pattern!(
                r"\b(done|finish(ed)?|terminate|completed?)\b|^(stop|end|exit|final answer)$"
            )
            .is_match(&name),
        }
    }

    pub fn purpose(&self) -> Purpose {
        match self {
            Self::Click(_) => Purpose::Click,
            Self::Look => Purpose::Look,
            _ => Purpose::Other,
        }
    }
}

/// Whether the name is of something else that is done at a point.
pub fn names_another_input(name: &str) -> bool {
    let others = pattern!(
        r"double|dbl|triple|\bright ?click|click right|middle|long|hold|drag|scroll|swipe|hover|move"
    );
    others.is_match(&spaced(name))
}

/// A name in any style, as lower-case words with spaces between them.
pub fn spaced(name: &str) -> String {
    let parted = pattern!(r"([a-z0-9])([A-Z])").replace_all(name, "$1 $2");
    parted.replace(['_', '-', '.'], " ").to_lowercase()
}
