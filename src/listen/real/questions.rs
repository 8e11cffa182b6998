//! Turns requests into questions for an examinee, who remembers the earlier ones.

use std::collections::HashSet;

use optotype_base::files::sha256;
use optotype_image::Encoded;
use serde_json::Value;

use super::answers::built_in_kind;
use crate::api::request::{Part, Request, Speaker, start_of};
use crate::editions::Edition;

/// A longer text that has been shown is cut to its start.
const LONGEST_REPEAT: usize = 600;
const START_OF_A_REPEAT: usize = 120;

#[derive(Default)]
pub struct Questions {
    /// Each set of instructions and tools that has been shown. A planner and a grounder have one each.
    setups: Vec<String>,
    /// The hashes of the texts and images that the examinee has been shown, or has written.
    known: HashSet<String>,
}

impl Questions {
    pub fn ask(&mut self, request: &Request) -> (String, Vec<Encoded>) {
        let words = Edition::newest().listen;
        let mut paragraphs = Vec::from_iter(self.setups.is_empty().then(|| words.opening.into()));
        let setup = setup_of(request);
        let place = self.setups.iter().position(|shown| *shown == setup);
        let number = (place.unwrap_or(self.setups.len()) + 1).to_string();
        if place.is_some() {
            paragraphs.push(words.same_setup.fill(&[("number", &number)]));
        } else {
            paragraphs.extend([words.setup.fill(&[("number", &number)]), setup.clone()]);
            self.setups.push(setup);
        }
        let model = request.model.as_deref().unwrap_or("the model");
        paragraphs.push(words.messages.fill(&[("model", model)]));
        let images = self.add_news(request, &mut paragraphs);
        paragraphs.retain(|paragraph| !paragraph.is_empty());
        (paragraphs.join("\n\n"), images)
    }

    pub fn was_answered(&mut self, text: &str) {
        self.known.insert(sha256(text.trim()));
    }

    /// All that follows the model's last turn, and whatever else has not been shown.
    fn add_news(&mut self, request: &Request, paragraphs: &mut Vec<String>) -> Vec<Encoded> {
        let words = Edition::newest().listen;
        let is_models = |part: &Part| matches!(part, Part::Call | Part::Text(Speaker::Model, _));
        let last_turn = request.parts.iter().rposition(is_models);
        let mut images = Vec::new();
        for (place, part) in request.parts.iter().enumerate() {
            let is_latest = Some(place) > last_turn;
            match part {
                Part::Text(speaker, text) => {
                    paragraphs.extend(self.said(*speaker, text, is_latest));
                }
                Part::Picture(index) => {
                    let is_newest = is_latest && index + 1 == request.pictures.len();
                    let Some(image) = request.pictures[*index].encoded() else {
                        paragraphs.extend(is_latest.then(|| words.image_missing.into()));
                        continue;
                    };
                    if self.known.insert(image.file_name()) || is_newest {
                        images.push(image);
                        let number = images.len().to_string();
                        paragraphs.push(words.image.fill(&[("number", &number)]));
                    }
                }
                Part::Call => {}
            }
        }
        images
    }

    fn said(&mut self, speaker: Speaker, text: &str, is_latest: bool) -> Option<String> {
        let words = Edition::newest().listen;
        let speaker = match speaker {
            Speaker::System => return None,
            Speaker::User => "user",
            Speaker::Model => "you",
            Speaker::ToolMessage | Speaker::ToolResult => "tool",
        };
        let text = text.trim();
        let is_new = self.known.insert(sha256(text));
        if text.is_empty() || !(is_new || is_latest) {
            return None;
        }
        let start = start_of(text, START_OF_A_REPEAT);
        let shown = match !is_new && text.len() > LONGEST_REPEAT {
            true => &words.said_before.fill(&[("start", &start)]),
            false => text,
        };
        Some(words.said.fill(&[("speaker", speaker), ("text", shown)]))
    }
}

fn setup_of(request: &Request) -> String {
    let words = Edition::newest().listen;
    let mut paragraphs = Vec::new();
    let instructions = request.instructions.trim();
    if !instructions.is_empty() {
        paragraphs.push(words.instructions.fill(&[("text", instructions)]));
    }
    if !request.tools.is_empty() {
        let tools = Vec::from_iter(request.tools.iter().map(described)).join("\n");
        paragraphs.push(words.tools.fill(&[("tools", &tools)]));
    }
    if request.forces_its_tool {
        paragraphs.push(words.must_call.into());
    }
    if let Some(schema) = &request.reply_schema {
        paragraphs.push(words.schema.fill(&[("schema", &schema.to_string())]));
    }
    paragraphs.join("\n\n")
}

fn described(tool: &Value) -> String {
    let kind = built_in_kind(tool);
    let mut examples = Edition::newest().listen.built_in_tools.iter();
    match examples.find(|(name, _)| Some(*name) == kind) {
        Some((_, example)) => format!("{tool}\n{example}"),
        None => tool.get("function").unwrap_or(tool).to_string(),
    }
}
