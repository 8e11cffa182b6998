//! Finds labelled points in a reply. Their scale and axis order are left to the fit, since syntax
//! reveals neither.

mod labels;
mod pairs;
#[cfg(test)]
mod tests;

use std::borrow::Cow;
use std::collections::BTreeMap;

use optotype_base::pattern;

use super::thinking::without_thinking;

/// The pair given for each of the `asked` labels that got one.
pub fn labelled(reply: &str, asked: &[String]) -> BTreeMap<String, [f64; 2]> {
    let reply = without_reasoning(reply);
    let points_in = |text: &str| labels::assign(text, &pairs::find(text), asked);
    // Working in the prose may use other numbers than the answer does.
    let fenced = points_in(&fenced_blocks(&reply));
    if fenced.is_empty() {
        points_in(&reply)
    } else {
        fenced
    }
}

/// The pair that a reply to a question about one target ends on.
pub fn single(reply: &str) -> Option<[f64; 2]> {
    let reply = without_reasoning(reply);
    let last_in = |text: &str| pairs::find(text).pop().map(|found| found.pair);
    last_in(&fenced_blocks(&reply)).or_else(|| last_in(&reply))
}

/// Every pair in the text, and the text with a `#` in place of each.
pub fn taken_out(text: &str) -> (Vec<[f64; 2]>, String) {
    let found = pairs::find(text);
    let mut rest = String::new();
    let mut from = 0;
    for span in found.iter().map(|found| &found.span) {
        rest += text.get(from..span.start).unwrap_or_default();
        rest.push('#');
        from = span.end;
    }
    let pairs = found.iter().map(|found| found.pair);
    (pairs.collect(), rest + &text[from..])
}

/// What a reply has in fenced blocks, or else all of it, without its reasoning.
pub fn answer_in(reply: &str) -> String {
    let reply = without_reasoning(reply);
    let fenced = fenced_blocks(&reply);
    let answer = if fenced.is_empty() { &*reply } else { &fenced };
    answer.trim().to_owned()
}

fn without_reasoning(reply: &str) -> Cow<'_, str> {
    pattern!(r"(?s)Thought:.*?Action:").replace_all(without_thinking(reply), "")
}

fn fenced_blocks(text: &str) -> String {
    let blocks: Vec<String> = pattern!(r"(?s)```[a-zA-Z]*(.*?)(?:```|$)")
        .captures_iter(text)
        .map(|block| block[1].to_owned())
        .collect();
    blocks.join("\n")
}
