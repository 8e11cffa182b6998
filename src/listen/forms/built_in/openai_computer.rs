//! The computer tool of OpenAI's Responses.

use serde_json::json;

use super::tool::BuiltIn;
use crate::listen::forms::goal::Goal;
use crate::stack::actions::ScrollUnit;

pub const TOOL: BuiltIn = BuiltIn {
    is_declared: |tool| tool.kind.starts_with("computer") && tool.name.is_none(),
    action: |goal, _| {
        let arguments = match goal {
            Goal::Look => json!({"type": "screenshot"}),
            Goal::Click(at) => json!({"type": "click", "button": "left", "x": at.x, "y": at.y}),
            Goal::DoubleClick(Some(at)) => json!({"type": "double_click", "x": at.x, "y": at.y}),
            Goal::Move(at) => json!({"type": "move", "x": at.x, "y": at.y}),
            Goal::Drag(Some(from), to) => {
                let path = [from, to].map(|at| json!({"x": at.x, "y": at.y}));
                json!({"type": "drag", "path": path})
            }
            Goal::Scroll(scroll) => {
                let ([across, down], at) = (scroll.deltas(), &scroll.at);
                json!({"type": "scroll", "x": at.x, "y": at.y, "scroll_x": across, "scroll_y": down})
            }
            _ => return None,
        };
        Some((None, arguments))
    },
    scrolls_by: ScrollUnit::RoughPixels,
    toolset: None,
    convention: None,
};
