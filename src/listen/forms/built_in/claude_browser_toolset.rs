//! Claude's browser toolset.

use serde_json::json;

use super::tool::BuiltIn;
use crate::listen::forms::goal::Goal;
use crate::listen::forms::point::WrittenPoint;
use crate::stack::actions::ScrollUnit;

pub const TOOL: BuiltIn = BuiltIn {
    is_declared: |tool| tool.kind.starts_with("browser_toolset"),
    action: |goal, _| {
        let point = |at: &WrittenPoint| json!({"type": "coordinate", "x": at.x, "y": at.y});
        let (member, arguments) = match goal {
            Goal::Look => ("screenshot", json!({})),
            Goal::Open(url) => ("navigate", json!({"url": url})),
            Goal::Click(at) => ("left_click", json!({"target": point(at)})),
            Goal::DoubleClick(Some(at)) => ("double_click", json!({"target": point(at)})),
            Goal::Move(at) => ("mouse_move", json!({"target": point(at)})),
            Goal::Drag(Some(from), to) => (
                "left_click_drag",
                json!({"from": point(from), "target": point(to)}),
            ),
            Goal::Scroll(scroll) => {
                let arguments = json!({
                    "target": point(&scroll.at),
                    "scroll_direction": scroll.direction(),
                    "scroll_amount": scroll.notches,
                });
                ("scroll", arguments)
            }
            Goal::Zoom(region) => ("zoom", json!({"region": region.sides})),
            _ => return None,
        };
        Some((Some(member), arguments))
    },
    scrolls_by: ScrollUnit::Notches,
    toolset: Some("browser"),
    convention: None,
};
