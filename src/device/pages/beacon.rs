//! A script that is added to a task's pages, so that a browser which is not ours can be reset,
//! set up and graded.

use std::sync::LazyLock;

use axum::http::HeaderMap;
use serde_json::{Value, json};

use super::content::Content;
use super::cookies::cookie_script;
use crate::device::waiting::TRACKER;

pub const SCRIPT_PATH: &str = "/.optotype/beacon.js";

/// Anything before the doctype would put the page in quirks mode.
static PREAMBLE: LazyLock<regex::bytes::Regex> = LazyLock::new(|| {
    regex::bytes::Regex::new(r"(?is)^\u{feff}?(?:(?:\s|<!--.*?-->)*<!doctype[^>]*>)?")
        .expect("the pattern is valid")
});

#[derive(Default)]
pub struct Beacon {
    /// The next page is to clear its storage.
    pub fresh: bool,
    /// Only this page is given scripts: a phone keeps its earlier tabs.
    pub latest_page: u64,
    /// How many scripts have been asked, which tells a late answer from the awaited one.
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
        self.asked += 1;
        self.script = Some(script.into());
        self.answer = None;
    }

    pub fn withdraw(&mut self) {
        self.script = None;
    }

    pub fn added_to(&self, page: &[u8]) -> Vec<u8> {
        let preamble_end = PREAMBLE.find(page).map_or(0, |found| found.end());
        let (before, after) = page.split_at(preamble_end);
        let fresh = if self.fresh { " data-fresh" } else { "" };
        let tag = format!("<script src={SCRIPT_PATH}{fresh}></script>");
        [before, tag.as_bytes(), after].concat()
    }

    pub fn respond(&mut self, message: &str, headers: &HeaderMap, body: &[u8]) -> Content {
        let said: Value = serde_json::from_slice(body).unwrap_or_default();
        let reply = match message {
            "beacon.js" => {
                let cookies = cookie_script(headers, self.fresh);
                let scripts = [include_str!("beacon.js"), &cookies, TRACKER];
                return Content::new("text/javascript", scripts.concat());
            }
            "hello" => {
                if said["cleared"] == true {
                    self.fresh = false;
                }
                self.latest_page += 1;
                json!(self.latest_page)
            }
            "poll" if said["page"] == self.latest_page => {
                json!({"asked": self.asked, "script": self.script.take()})
            }
            "answer" if said["asked"] == self.asked => {
                self.answer = Some(match said["error"].as_str() {
                    Some(error) => Err(error.into()),
                    None => Ok(said["value"].clone()),
                });
                Value::Null
            }
            _ => Value::Null,
        };
        Content::new("application/json", reply.to_string())
    }
}
