//! The answer to a prompt that only asks where something is, as a grounder's does.

use optotype_base::pattern;
use serde_json::json;

use super::form::{location, whole_prompt, wrapped};
use super::shapes::schemas_in;
use crate::api::request::Request;
use crate::listen::forms::code::with_numbers;
use crate::listen::forms::goal::Goal;
use crate::listen::forms::point::WrittenPoint;
use crate::listen::forms::search::Search;

/// `None` unless it asks for one place. A user's own question about points gets the list of them.
pub fn say(request: &Request, at: &WrittenPoint, is_grounders: bool) -> Option<String> {
    if let Some((key, place)) = location(&request.instructions, at) {
        return Some(json!({key: place}).to_string());
    }
    let prompt = whole_prompt(request);
    let asks_where = pattern!(concat!(
        r"(?i)\b(?:output|give|return|respond|reply|answer|provide)\b[^.\n]{0,40}",
        r"\b(?:(?:the|its) (?:[\w(),]+ ){0,3}coordinates?|one point|single point|bounding box)\b"
    ));
    let asks_for_several = pattern!(r#"(?i)"label"|\b(each|every|all) (\w+ )?(marker|disc)"#);
    if !is_grounders && (!asks_where.is_match(&prompt) || asks_for_several.is_match(&prompt)) {
        return None;
    }

    let goal = Goal::Click(at.clone().into());
    let shapes = schemas_in(&prompt);
    let mut shaped = shapes
        .iter()
        .filter_map(|it| Search::new(it, &goal).as_location());
    if let Some(answer) = shaped.next() {
        return Some(wrapped(&prompt, &["json"], &answer.to_string()));
    }
    let examples = pattern!(r"<\w+>[^<>\n]+</\w+>|[(\[]+[xy][^()\[\]\n]*[)\]]+").find_iter(&prompt);
    let mut like_example = examples.filter_map(|it| with_numbers(it.as_str(), at));
    Some(
        like_example
            .next()
            .unwrap_or_else(|| format!("({}, {})", at.pair[0], at.pair[1])),
    )
}
