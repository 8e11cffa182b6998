//! A place, as an answer gives it.

use serde_json::Value;

/// In the units that the agent expects.
#[derive(Clone, Default)]
pub struct WrittenPoint {
    pub label: String,
    pub x: Value,
    pub y: Value,
    /// In the agent's order of axes.
    pub pair: Value,
    /// Left, top, right and bottom of a small box round it, or of the region that it stands for.
    pub sides: [Value; 4],
    /// The same, in the agent's order of axes.
    pub corners: Value,
}
