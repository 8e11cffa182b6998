//! A call in tags, to tools that are declared in the text, as Qwen's prompts have it.

use optotype_base::pattern;
use serde_json::{Value, json};

use super::form::TextForm;
use crate::listen::forms::goal::Goal;
use crate::listen::forms::tools::OfferedTool;

pub const FORM: TextForm = TextForm { say };

fn say(prompt: &str, goal: &Goal) -> Option<String> {
    if !prompt.contains("<tool_call>") {
        return None;
    }
    let declared = pattern!(r"(?s)<tools>\s*(\{.*?)</tools>").captures(prompt)?;
    let declarations = serde_json::Deserializer::from_str(&declared[1]).into_iter::<Value>();
    let call = declarations
        .map_while(Result::ok)
        .find_map(|declaration| OfferedTool::read(&declaration).call_for(goal))?;
    let call = json!({"name": call.name, "arguments": call.arguments});
    Some(format!("<tool_call>\n{call}\n</tool_call>"))
}
