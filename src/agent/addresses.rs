//! The addresses that an agent may open.

use reqwest::Url;

use super::task::definition::Definition;

/// Other schemes would read local files or run scripts.
pub fn web_address(text: &str) -> Option<Url> {
    let url = Url::parse(text.trim()).ok();
    url.filter(|url| matches!(url.scheme(), "http" | "https"))
}

/// Where the task starts, and those that its instruction names, each once.
pub fn given_addresses(task: &Definition) -> Vec<Url> {
    let words = task.instruction.split_whitespace();
    let bare_words = words.map(|word| word.trim_matches(|c: char| "()<>\"'.,;".contains(c)));
    let candidates = task.url.as_deref().into_iter().chain(bare_words);
    let mut given = Vec::new();
    for url in candidates.filter_map(web_address) {
        if !given.contains(&url) {
            given.push(url);
        }
    }
    given
}
