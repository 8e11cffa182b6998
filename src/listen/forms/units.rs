//! The units and the order of axes that a request asks for.

use optotype_base::pattern;
use serde_json::json;

use super::tools::OfferedTool;
use crate::api::request::Request;
use crate::stack::pointing::{Convention, Order};

/// Each is `None` unless its prompt, tools or schema say.
pub fn asked_units(request: &Request) -> (Option<Convention>, Option<Order>) {
    let declared = json!([request.tools, request.reply_schema]).to_string();
    let said = format!(
        "{}\n{}\n{declared}",
        request.instructions,
        request.texts.join("\n")
    );
    let is_down_first = pattern!(r"(?i)[\[(]\s*y(_?min|1)?\s*,\s*x(_?min|1)?\b").is_match(&said);
    let is_across_first = pattern!(r"(?i)\bx(_?min|1)?\s*,\s*y(_?min|1)?\b").is_match(&said);
    let order = (is_down_first.then_some(Order::Yx)).or(is_across_first.then_some(Order::Xy));
    let mut tools = OfferedTool::all_of(request);
    let of_tool = tools.find_map(|tool| tool.built_in()?.convention);
    (of_tool.or_else(|| convention(&said)), order)
}

fn convention(said: &str) -> Option<Convention> {
    // The screen that Qwen's prompts describe.
    let implied = pattern!("resolution is (1000x1000|999x999)");
    if implied.is_match(said) {
        return Some(Convention::Thousand);
    }
    let in_shares = pattern!(concat!(
        r#"(?i)\bx["']?\s*[:=]\s*(?:"[^"\n]{0,60}?)?\b0\.\d|(?:click|tap)\w*\(0\.\d|"#,
        r"\b(?:share|fraction|proportion)s? of (?:[\w']+ ){0,2}width"
    ));
    if in_shares.is_match(said) {
        return Some(Convention::Unit);
    }
    if pattern!(r"(?i)\bpercent(?:age)?s? of (?:[\w']+ ){0,2}width").is_match(said) {
        return Some(Convention::Hundred);
    }
    let stated = pattern!(concat!(
        r"(?i)\b(?:normali[sz]ed|coordinates?|positions?)\b[^.\n{}]{0,60}?",
        r"\b0(?:\.0)? ?(?:-|–|~|,|to|and) ?(1000|999|100|1)(?:\.0)?\b"
    ));
    // A distance to scroll may be in pixels whatever a point is in.
    let in_pixels = pattern!(concat!(
        r"(?i)\bpixel (?:coordinates?|positions?)\b|\bpixels from the (?:left|top)\b",
        r#"|\b(?:coordinates?|positions?)\b[^.\n{}"]{0,30}\bin (?:\w+ )?pixels\b"#
    ));
    match stated.captures(said).as_ref().map(|found| &found[1]) {
        Some("1000" | "999") => Some(Convention::Thousand),
        Some("100") => Some(Convention::Hundred),
        Some(_) => Some(Convention::Unit),
        None => in_pixels.is_match(said).then_some(Convention::Pixels),
    }
}
