//! Claude's computer toolset.

use serde_json::{Value, json};

use super::tool::BuiltIn;
use crate::listen::forms::goal::Goal;
use crate::stack::actions::ScrollUnit;

pub const TOOL: BuiltIn = BuiltIn {
    is_declared: |tool| tool.kind.starts_with("computer_toolset"),
    action: |goal, _| member(goal).map(|(name, arguments)| (Some(name), arguments)),
    scrolls_by: ScrollUnit::Notches,
    toolset: Some("computer"),
    convention: None,
};

/// The tools before it have the same as their actions.
pub fn member(goal: &Goal) -> Option<(&'static str, Value)> {
    Some(match goal {
        Goal::Look => ("screenshot", json!({})),
        Goal::Click(at) => ("left_click", json!({"coordinate": at.pair})),
        Goal::DoubleClick(Some(at)) => ("double_click", json!({"coordinate": at.pair})),
        Goal::Move(at) => ("mouse_move", json!({"coordinate": at.pair})),
        Goal::Drag(Some(from), to) => {
            let ends = json!({"start_coordinate": from.pair, "coordinate": to.pair});
            ("left_click_drag", ends)
        }
        Goal::Scroll(scroll) => {
            let arguments = json!({
                "coordinate": scroll.at.pair,
                "scroll_direction": scroll.direction(),
                "scroll_amount": scroll.notches,
            });
            ("scroll", arguments)
        }
        Goal::Zoom(region) => ("zoom", json!({"region": region.sides})),
        _ => return None,
    })
}
