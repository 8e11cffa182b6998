//! Reads an examinee's answer: a call, or text.

use optotype_base::pattern;
use serde_json::{Value, json};

use crate::api::answer::{Answer, Call, Purpose};
use crate::api::request::{Request, field};

/// The edition's name for a tool that is built into an API, and so has no schema.
pub fn built_in_kind(tool: &Value) -> Option<&'static str> {
    let kind = tool["type"].as_str().unwrap_or_default();
    let mut toolsets = ["computer_toolset", "browser_toolset"].into_iter();
    if kind == "computer_use" || field(tool, "computer_use").is_object() {
        Some("gemini_computer")
    } else if let Some(toolset) = toolsets.find(|name| kind.starts_with(name)) {
        Some(toolset)
    } else if !kind.starts_with("computer") {
        None
    } else if tool["name"].is_string() {
        Some("claude_computer")
    } else {
        Some("openai_computer")
    }
}

/// `None` for a call that cannot be read, or for text where a call must be made.
pub fn answer_in(text: &str, request: &Request) -> Option<Answer> {
    let start = pattern!(r"(?m)^[ \t`]*CALL[ \t]+([\w.:/-]+)").captures(text);
    let Some(start) = start.filter(|_| !request.tools.is_empty()) else {
        return (!request.forces_its_tool).then(|| Answer::Text(text.to_owned()));
    };
    let name = &start[1];
    let arguments = match text[start.get(0)?.end()..].trim().trim_end_matches('`') {
        "" => json!({}),
        written => serde_json::from_str(written)
            .ok()
            .filter(Value::is_object)?,
    };

    let is_named = |tool: &Value| tool.get("function").unwrap_or(tool)["name"] == name;
    let mut kinds = request.tools.iter().filter_map(built_in_kind);
    let built_in = match request.tools.iter().any(is_named) {
        true => None,
        false => Some(kinds.find(|&kind| kind != "claude_computer")?),
    };
    Some(Answer::Call(Call {
        purpose: Purpose::Other,
        name: (built_in != Some("openai_computer")).then(|| name.to_owned()),
        toolset: built_in.and_then(|kind| kind.strip_suffix("_toolset")),
        arguments,
    }))
}
