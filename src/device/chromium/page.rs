//! The page in the one tab that is driven: its scripts, its input, and waiting for it to rest.

use std::time::{Duration, Instant};

use optotype_base::error::Result;
use serde_json::{Value, json};

use super::cdp::Connection;
use crate::device::remarks::{Notice, Refusal};
use crate::device::seam::{Attempted, Evaluated};

/// One action can set off a chain of navigations and requests, which is followed only so far.
const MOST_WAITS: usize = 4;
const REQUEST_WAIT: Duration = Duration::from_secs(2);
/// Resolves once fonts are in, short animations have ended and a frame has been drawn, or after a
/// second.
const AT_REST: &str = "Promise.race([new Promise(done => setTimeout(done, 1000)), (async () => {
    await new Promise(requestAnimationFrame);
    await document.fonts.ready;
    const brief = document.getAnimations()
        .filter(a => a.playState == 'running' && a.effect.getComputedTiming().endTime <= 1000);
    await Promise.allSettled(brief.map(a => a.finished));
    await new Promise(done => setTimeout(done));
})()])";
/// Finds the focused field, through shadow roots and same-origin frames, as `field`.
const FOCUSED_FIELD: &str = "let field = document.activeElement;
    for (let inner; inner = (field?.shadowRoot ?? field?.contentDocument)?.activeElement;)
        field = inner;
    if (!field?.matches(':read-write')) return null;";

pub struct Key {
    name: &'static str,
    code: u32,
    text: &'static str,
}

pub const ENTER: Key = Key {
    name: "Enter",
    code: 13,
    text: "\r",
};
pub const DELETE: Key = Key {
    name: "Delete",
    code: 46,
    text: "",
};

pub struct Page {
    pub connection: Connection,
}

impl Page {
    pub fn call(&mut self, method: &str, params: Value) -> Result<Value> {
        self.connection.call(method, params)
    }

    pub fn open(&mut self, url: &str) -> Attempted {
        let outcome = self
            .connection
            .try_call("Page.navigate", json!({"url": url}))?;
        self.settle()?;
        let problem = match outcome {
            Ok(result) => result["errorText"].as_str().unwrap_or_default().to_owned(),
            Err(refusal) => refusal,
        };
        Ok(if problem.is_empty() {
            Ok(())
        } else {
            Err(Refusal::Said(problem))
        })
    }

    pub fn evaluate(&mut self, script: &str) -> Evaluated {
        let params = json!({"expression": script, "awaitPromise": true, "returnByValue": true});
        let outcome = self.connection.try_call("Runtime.evaluate", params)?;
        Ok(outcome.and_then(value_or_exception))
    }

    /// The text that a script about the focused `field` returns; `None` if no field has the focus.
    pub fn with_field(&mut self, script: &str) -> Result<Option<String>> {
        match self.evaluate(&format!("(() => {{ {FOCUSED_FIELD} {script} }})()"))? {
            Ok(Value::String(text)) => Ok(Some(text)),
            _ => Ok(None),
        }
    }

    pub fn press(&mut self, key: Key) -> Result<()> {
        for (kind, text) in [("keyDown", key.text), ("keyUp", "")] {
            let event = json!({
                "type": kind,
                "key": key.name,
                "code": key.name,
                "windowsVirtualKeyCode": key.code,
                "text": text,
            });
            self.call("Input.dispatchKeyEvent", event)?;
        }
        Ok(())
    }

    pub fn send_mouse(&mut self, event: Value) -> Result<()> {
        self.call("Input.dispatchMouseEvent", event).map(drop)
    }

    /// Waits for what an action set off: a navigation, data requests, animations.
    pub fn settle(&mut self) -> Result<()> {
        let requests_until = Instant::now() + REQUEST_WAIT;
        for _ in 0..MOST_WAITS {
            // This fails, harmlessly, if the page navigates away meanwhile.
            let navigated = self.evaluate(AT_REST)?.is_err();
            let loaded_more = self.wait_for_network(requests_until)?;
            if !navigated && !loaded_more {
                break;
            }
        }
        self.follow_popup()
    }

    /// Whether there was anything to wait for.
    fn wait_for_network(&mut self, requests_until: Instant) -> Result<bool> {
        let mut waited = false;
        loop {
            let tab = &self.connection.tab;
            let deadline = match tab.loading_until {
                Some(deadline) => deadline,
                None if tab.requests.is_empty() => return Ok(waited),
                None => requests_until,
            };
            waited = true;
            if Instant::now() >= deadline || self.connection.receive(deadline)?.is_none() {
                self.connection.tab.loading_until = None;
                self.connection.tab.requests.clear();
            }
        }
    }

    fn follow_popup(&mut self) -> Result<()> {
        let tab = &mut self.connection.tab;
        if let Some(url) = tab.popup.take()
            && url.starts_with("http")
        {
            tab.notices.push(Notice::NewTab);
            self.call("Page.bringToFront", json!({}))?;
            let _ = self.open(&url)?;
        }
        Ok(())
    }
}

fn value_or_exception(mut evaluated: Value) -> Result<Value, String> {
    if let Some(thrown) = evaluated.get("exceptionDetails") {
        let description = thrown["exception"]["description"].as_str();
        let first_line = description.and_then(|text| text.lines().next());
        return Err(first_line.unwrap_or("it threw").to_owned());
    }
    Ok(evaluated["result"]["value"].take())
}
