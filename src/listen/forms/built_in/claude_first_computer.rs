//! Claude's first computer tool, whose clicks and drags start at the pointer. It has no scroll.

use serde_json::json;

use super::tool::BuiltIn;
use crate::listen::forms::goal::Goal;
use crate::stack::actions::ScrollUnit;

pub const TOOL: BuiltIn = BuiltIn {
    is_declared: |tool| tool.kind == "computer_20241022",
    action: |goal, _| {
        let arguments = match goal {
            Goal::Look => json!({"action": "screenshot"}),
            Goal::Move(at) => json!({"action": "mouse_move", "coordinate": at.pair}),
            Goal::Press => json!({"action": "left_click"}),
            Goal::DoubleClick(None) => json!({"action": "double_click"}),
            Goal::Drag(None, to) => json!({"action": "left_click_drag", "coordinate": to.pair}),
            _ => return None,
        };
        Some((None, arguments))
    },
    scrolls_by: ScrollUnit::Unstated,
    toolset: None,
    convention: None,
};
