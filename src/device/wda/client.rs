//! WebDriverAgent's HTTP protocol: sessions, reads and commands.

use std::fmt;
use std::io::Read;
use std::time::Duration;

use optotype_base::error::{Error, Result};
use optotype_base::pattern;
use reqwest::{StatusCode, Url};
use serde::Deserialize;
use serde_json::{Value, json};

use crate::device::remarks::Refusal;
use crate::device::seam::Attempted;
use crate::secrets::redact_error;

/// The two attributes that are left out make a read six times slower.
pub const TREE: &str = "/source?format=json&excluded_attributes=visible,accessible";
const MOST_REPLY_BYTES: u64 = 128 << 20;
/// A tree takes two levels of JSON for each of its own, and WebDriverAgent stops at about 60.
const DEEPEST_TREE: usize = 400;
const UNKNOWN_COMMAND: &str = "unknown command";

#[derive(Clone)]
pub struct Client {
    http: reqwest::blocking::Client,
    base: Url,
    timeout: Duration,
    session: String,
}

pub struct ErrorReply {
    /// WebDriverAgent's name for the error.
    error: String,
    message: String,
}

impl fmt::Display for ErrorReply {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}: {:.300}", self.error, redact_error(&self.message))
    }
}

impl Client {
    pub fn new(base: Url, timeout: Duration) -> Result<Self> {
        let http = reqwest::blocking::Client::builder()
            .no_proxy()
            .redirect(reqwest::redirect::Policy::none())
            .build()
            .map_err(|cause| Error::Unavailable(format!("no HTTP client can be made: {cause}")))?;
        Ok(Self {
            http,
            base,
            timeout,
            session: String::new(),
        })
    }

    pub fn failure(&self, what: impl fmt::Display) -> Error {
        let origin = self.base.origin().ascii_serialization();
        Error::Unavailable(format!("WebDriverAgent at {origin} {what}"))
    }

    /// A request with a body is posted.
    pub fn request(&self, path: &str, body: Option<&Value>) -> Result<Result<Value, ErrorReply>> {
        let Some((status, text)) = self.exchange(path, body) else {
            return Err(self.failure(format!(
                "did not answer {path}; check that it is running and its port is forwarded"
            )));
        };
        match parse_reply(&text, path) {
            Some(reply) => Ok(outcome_of(reply, path)),
            None if status == StatusCode::NOT_FOUND => Ok(Err(ErrorReply {
                error: UNKNOWN_COMMAND.into(),
                message: "check the address".into(),
            })),
            None => Err(self.failure(format!(
                "answered {path} with something other than its JSON; check the address"
            ))),
        }
    }

    fn exchange(&self, path: &str, body: Option<&Value>) -> Option<(StatusCode, String)> {
        let url = format!("{}{path}", self.base.as_str().trim_end_matches('/'));
        let request = match body {
            Some(body) => self
                .http
                .post(url)
                .header("content-type", "application/json")
                .body(body.to_string()),
            None => self.http.get(url),
        };
        // A client's time-out starts again with each piece of the body. A request's does not.
        let response = request.timeout(self.timeout).send().ok()?;
        let status = response.status();
        let mut bytes = Vec::new();
        let mut body = response.take(MOST_REPLY_BYTES);
        body.read_to_end(&mut bytes).ok()?;
        Some((status, String::from_utf8_lossy(&bytes).into()))
    }

    fn request_in_session(
        &self,
        path: &str,
        body: Option<&Value>,
    ) -> Result<Result<Value, ErrorReply>> {
        self.request(&format!("/session/{}{path}", self.session), body)
    }

    /// Reads use no session where they can, since two clients evict each other's.
    pub fn read(&self, path: &str) -> Result<Value> {
        let outcome = match self.request(path, None)? {
            Err(refusal) if refusal.error == UNKNOWN_COMMAND => {
                self.request_in_session(path, None)?
            }
            outcome => outcome,
        };
        outcome.map_err(|refusal| self.failure(format!("refused {path}: {refusal}")))
    }

    pub fn start_session(&mut self) -> Result<()> {
        let leave_apps = json!({
            "shouldWaitForQuiescence": false,
            "shouldTerminateApp": false,
            "forceAppLaunch": false,
        });
        let wanted = json!({"capabilities": {"firstMatch": [{}], "alwaysMatch": leave_apps}});
        let made = self
            .request("/session", Some(&wanted))?
            .map_err(|refusal| self.failure(format!("refused a session: {refusal}")))?;
        self.session = made["sessionId"].as_str().unwrap_or_default().into();
        // Quality 0 is PNG from the start, where the default goes through a lossy format.
        // An old version may refuse the setting.
        let lossless = json!({"settings": {"screenshotQuality": 0}});
        let _ = self.request_in_session("/appium/settings", Some(&lossless))?;
        Ok(())
    }

    /// Starts a new session if another client has taken ours.
    pub fn request_in_any_session(
        &mut self,
        path: &str,
        body: Option<&Value>,
    ) -> Result<Result<Value, ErrorReply>> {
        match self.request_in_session(path, body)? {
            Err(refusal) if refusal.error == "invalid session id" => {
                self.start_session()?;
                self.request_in_session(path, body)
            }
            outcome => Ok(outcome),
        }
    }

    pub fn command(&mut self, path: &str, body: Value) -> Attempted {
        match self.request_in_any_session(path, Some(&body))? {
            Ok(_) => Ok(Ok(())),
            Err(refusal) => Ok(Err(Refusal::WebDriverFailed(refusal.to_string()))),
        }
    }

    /// The frame of the element that has the keyboard. The tree's `isFocused` is another kind of
    /// focus, and on a phone is always false.
    pub fn active_frame(&mut self) -> Result<Option<Value>> {
        // An element's id dies with its session, so a lost session starts both requests again.
        for _ in 0..2 {
            let Ok(active) = self.request_in_any_session("/element/active", None)? else {
                return Ok(None);
            };
            let id = active["ELEMENT"].as_str().unwrap_or_default();
            if let Ok(frame) = self.request_in_session(&format!("/element/{id}/rect"), None)? {
                return Ok(Some(frame));
            }
        }
        Ok(None)
    }
}

/// `None` unless it is WebDriverAgent's JSON, which always has a `value`.
fn parse_reply(text: &str, path: &str) -> Option<Value> {
    // Frames of off-screen nodes can be a bare Infinity, which is not JSON.
    let finite = pattern!(r#"("(?:x|y|width|height)"\s*:\s*)(?:-?Infinity|NaN)"#)
        .replace_all(text, "${1}null");
    let mut parser = serde_json::Deserializer::from_str(&finite);
    if path.contains(TREE) && depth(&finite) <= DEEPEST_TREE {
        parser.disable_recursion_limit();
    }
    let reply = Value::deserialize(&mut parser).ok()?;
    reply.get("value").is_some().then_some(reply)
}

fn outcome_of(mut reply: Value, path: &str) -> Result<Value, ErrorReply> {
    let mut value = reply["value"].take();
    if let Some(error) = value["error"].as_str() {
        return Err(ErrorReply {
            error: error.into(),
            message: value["message"].as_str().unwrap_or_default().into(),
        });
    }
    // A new session's id may stand beside the value, and not in it.
    if path == "/session" && value.is_object() && reply["sessionId"].is_string() {
        value["sessionId"] = reply["sessionId"].take();
    }
    Ok(value)
}

/// The deepest nesting of brackets outside strings.
fn depth(json: &str) -> usize {
    let mut level = 0usize;
    let mut deepest = 0;
    for token in pattern!(r#""(?:[^"\\]|\\.)*"|[\[\]{}]"#).find_iter(json) {
        match token.as_str() {
            "[" | "{" => level += 1,
            "]" | "}" => level = level.saturating_sub(1),
            _ => {}
        }
        deepest = deepest.max(level);
    }
    deepest
}
