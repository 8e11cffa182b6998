//! Gemini's computer tool, from 3.5.

use serde_json::json;

use super::tool::BuiltIn;
use crate::api::request::field;
use crate::listen::forms::goal::Goal;
use crate::listen::forms::point::WrittenPoint;
use crate::stack::actions::ScrollUnit;
use crate::stack::pointing::Convention;

pub const TOOL: BuiltIn = BuiltIn {
    is_declared: |tool| {
        tool.kind == "computer_use" || field(tool.whole, "computer_use").is_object()
    },
    action: |goal, tool| {
        let settings = Some(field(tool.whole, "computer_use")).filter(|it| it.is_object());
        let environment = settings.unwrap_or(tool.whole)["environment"].to_string();
        let has_a_mouse = !environment.to_lowercase().contains("mobile");
        let point = |at: &WrittenPoint| json!({"x": at.x, "y": at.y});
        let (name, intent, mut arguments) = match goal {
            Goal::Look => ("take_screenshot", "Look", json!({})),
            Goal::Open(url) => ("navigate", "Open", json!({"url": url})),
            Goal::Click(at) => ("click", "Click", point(at)),
            Goal::Drag(Some(from), to) => {
                let ends =
                    json!({"start_x": from.x, "start_y": from.y, "end_x": to.x, "end_y": to.y});
                ("drag_and_drop", "Drag", ends)
            }
            _ if !has_a_mouse => return None,
            Goal::DoubleClick(Some(at)) => ("double_click", "Double-click", point(at)),
            Goal::Move(at) => ("move", "Move", point(at)),
            Goal::Scroll(scroll) => {
                let mut arguments = point(&scroll.at);
                arguments["direction"] = scroll.direction().into();
                ("scroll", "Scroll", arguments)
            }
            _ => return None,
        };
        arguments["intent"] = intent.into();
        Some((Some(name), arguments))
    },
    scrolls_by: ScrollUnit::Unstated,
    toolset: None,
    convention: Some(Convention::Thousand),
};
