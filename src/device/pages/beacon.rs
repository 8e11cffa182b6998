//! A script that is added to a task's pages, so that a browser which is not ours can be reset, set up and graded.

use std::sync::LazyLock;

use serde_json::{Value, json};

/// Anything before the doctype would put the page in quirks mode.
static PREAMBLE: LazyLock<regex::bytes::Regex> = LazyLock::new(|| {
    regex::bytes::Regex::new(r"(?is)^\u{feff}?(?:(?:\s|<!--.*?-->)*<!doctype[^>]*>)?")
        .expect("the pattern is valid")
});

#[derive(Default)]
pub struct Beacon {
    /// The next page is to clear its storage.
    fresh: bool,
    /// Only this page is given scripts: a phone keeps its earlier tabs.
    pub latest_page: u64,
    asked: u64,
    script: Option<String>,
    pub answer: Option<Result<Value, String>>,
}

impl Beacon {
    pub fn start_afresh(&mut self) {
        *self = Self {
            fresh: true,
            latest_page: self.latest_page + 1,
            asked: self.asked,
            ..Self::default()
        };
    }

    pub fn ask(&mut self, script: &str) {
        (self.asked, self.script, self.answer) = (self.asked + 1, Some(script.into()), None);
    }

    pub fn added_to(&mut self, page: &[u8]) -> Vec<u8> {
        let (before, after) = page.split_at(PREAMBLE.find(page).map_or(0, |found| found.end()));
        let tag = format!(
            "<script src=/.optotype/beacon.js{}></script>",
            if self.fresh { " data-fresh" } else { "" }
        );
        [before, tag.as_bytes(), after].concat()
    }

    pub fn respond(&mut self, message: &str, body: &[u8]) -> Option<(&'static str, Vec<u8>)> {
        let said: Value = serde_json::from_slice(body).unwrap_or_default();
        let reply = match message {
            "beacon.js" => return Some(("text/javascript", include_bytes!("beacon.js").into())),
            "hello" => {
                (self.fresh, self.latest_page) =
                    (self.fresh && said["cleared"] != true, self.latest_page + 1);
                json!(self.latest_page)
            }
            "poll" if said["page"] == self.latest_page => {
                json!({"asked": self.asked, "script": self.script.take()})
            }
            "answer" if said["asked"] == self.asked => {
                self.answer = Some(
                    said["error"]
                        .as_str()
                        .map_or(Ok(said["value"].clone()), |error| Err(error.into())),
                );
                Value::Null
            }
            _ => Value::Null,
        };
        Some(("application/json", reply.to_string().into()))
    }
}
