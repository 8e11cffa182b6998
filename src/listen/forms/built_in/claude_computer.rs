//! Claude's computer tool.

use serde_json::json;

use super::claude_computer_toolset::member;
use super::tool::BuiltIn;
use crate::listen::forms::goal::Goal;
use crate::stack::actions::ScrollUnit;

pub const TOOL: BuiltIn = BuiltIn {
    is_declared: |tool| tool.name == Some("computer") && !tool.has_schema,
    action: |goal, tool| {
        if matches!(goal, Goal::Zoom(_)) && tool.whole["enable_zoom"] != true {
            return None;
        }
        let (action, arguments) = member(goal)?;
        let mut whole = json!({"action": action});
        whole
            .as_object_mut()?
            .extend(arguments.as_object()?.clone());
        Some((None, whole))
    },
    scrolls_by: ScrollUnit::Notches,
    toolset: None,
    convention: None,
};
