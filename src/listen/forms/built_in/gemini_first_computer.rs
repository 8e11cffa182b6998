//! Gemini's computer tool, as models before 3.5 use it.

use optotype_base::pattern;
use serde_json::json;

use super::gemini_computer;
use super::tool::BuiltIn;
use crate::listen::forms::goal::Goal;
use crate::stack::actions::ScrollUnit;
use crate::stack::pointing::Convention;

pub const TOOL: BuiltIn = BuiltIn {
    is_declared: |tool| {
        let is_later = pattern!(r"gemini-(3\.[5-9]|[4-9]|\d\d|[a-z-]+latest)").is_match(tool.model);
        (gemini_computer::TOOL.is_declared)(tool) && !is_later
    },
    action: |goal, _| {
        let (name, arguments) = match goal {
            Goal::Look => ("open_web_browser", json!({})),
            Goal::Open(url) => ("navigate", json!({"url": url})),
            Goal::Click(at) => ("click_at", json!({"x": at.x, "y": at.y})),
            Goal::Move(at) => ("hover_at", json!({"x": at.x, "y": at.y})),
            Goal::Drag(Some(from), to) => {
                let ends =
                    json!({"x": from.x, "y": from.y, "destination_x": to.x, "destination_y": to.y});
                ("drag_and_drop", ends)
            }
            Goal::Scroll(scroll) => {
                let arguments = json!({
                    "x": scroll.at.x,
                    "y": scroll.at.y,
                    "direction": scroll.direction(),
                    "magnitude": scroll.pixels.min(999),
                });
                ("scroll_at", arguments)
            }
            _ => return None,
        };
        Some((Some(name), arguments))
    },
    scrolls_by: ScrollUnit::Unstated,
    toolset: None,
    convention: Some(Convention::Thousand),
};
