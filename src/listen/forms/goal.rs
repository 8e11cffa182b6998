//! What the script wants an agent to do, and the names that agents have for it.

use optotype_base::pattern;
use serde_json::Value;

use crate::api::answer::Purpose;

pub const DONE: &str = "Done.";
/// What a planner is to have its grounder find. It has no label, since the marker is chosen then.
pub const DESCRIPTION: &str = "a lettered disc on the chart";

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
    /// The first half of a click, where the button is pressed wherever the pointer is.
    Move(Box<WrittenPoint>),
    /// The second half.
    Press,
    /// A click on what some words describe, which another call is to find.
    Describe,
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
            Self::Click(_) | Self::Press | Self::Describe | Self::AnyClick => {
                let is_of_keys = pattern!(r"\bkey(s|board)?\b").is_match(&name);
                let is_another = is_of_keys || names_another_input(&name);
                pattern!(r"click|\btap\b").is_match(&name) && !is_another
            }
            Self::Move(_) => pattern!(r"\b(mouse ?move|move|hover)\b").is_match(&name),
            Self::Look => name.contains("screenshot") && !name.contains("save"),
            Self::Open(_) => {
                pattern!(r"\b(navigate|go ?to|visit|open (url|page)|browser nav)\b").is_match(&name)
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
            Self::Click(_) | Self::Press => Purpose::Click,
            Self::Move(_) => Purpose::Move,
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

/// Whether the words are of a way to pick an element from the page's own tree.
pub fn names_an_element(words: &str) -> bool {
    let ways = pattern!(
        r"\b(ref|reference|index|idx|selector|xpath|locator|[ub]?id|(element|label) number)\b"
    );
    ways.is_match(&spaced(words))
}

pub fn names_a_description(name: &str) -> bool {
    let names = pattern!(r"\b(description|desc|target|element|query|instruction|prompt)\b");
    names.is_match(&spaced(name))
}

/// A name in any style, as lower-case words with spaces between them.
pub fn spaced(name: &str) -> String {
    let parted = pattern!(r"([a-z0-9])([A-Z])").replace_all(name, "$1 $2");
    parted.replace(['_', '-', '.', ':'], " ").to_lowercase()
}
