//! Claude's browser toolset.

use serde_json::json;

use super::tool::BuiltIn;
use crate::listen::forms::goal::Goal;

pub const TOOL: BuiltIn = BuiltIn {
    is_declared: |tool| tool.kind.starts_with("browser_toolset"),
    action: |goal| match goal {
        Goal::Look => Some((Some("screenshot"), json!({}))),
        Goal::Open(url) => Some((Some("navigate"), json!({"url": url}))),
        Goal::Click(at) => {
            let target = json!({"type": "coordinate", "x": at.x, "y": at.y});
            Some((Some("left_click"), json!({"target": target})))
        }
        _ => None,
    },
    toolset: Some("browser"),
    convention: None,
};
