//! The page in the one tab that is driven: its scripts, its input, and waiting for it to rest.

use std::time::{Duration, Instant};

use optotype_base::error::Result;
use optotype_base::json::items;
use serde_json::{Value, json};

use super::cdp::Connection;
use crate::device::remarks::{Notice, Refusal};
use crate::device::seam::{Attempted, Evaluated};
use crate::device::waiting::{AFTER_INPUT, AFTER_OPENING, AT_REST, MOST_ROUNDS, Patience, TRACKER};

const BLANK: &str = "about:blank";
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
    pub patience: Patience,
}

/// A tab's entries, up to the one that it is on.
pub struct History {
    pub earlier: Vec<Value>,
    pub current: Value,
}

impl Page {
    pub fn new(connection: Connection) -> Self {
        Self {
            connection,
            patience: Patience::default(),
        }
    }

    /// The id of a browser context with nothing stored, which downloads nothing.
    pub fn create_context(&mut self) -> Result<Value> {
        let mut created = self.call("Target.createBrowserContext", json!({}))?;
        let context = created["browserContextId"].take();
        let no_downloads = json!({"behavior": "deny", "browserContextId": context});
        self.call("Browser.setDownloadBehavior", no_downloads)?;
        Ok(context)
    }

    /// The id of a blank tab. With no `context` it is among the user's, and stays behind them.
    pub fn create_tab(&mut self, context: Option<&Value>) -> Result<String> {
        let blank = match context {
            Some(context) => json!({"url": BLANK, "browserContextId": context}),
            None => json!({"url": BLANK, "background": true}),
        };
        let created = self.call("Target.createTarget", blank)?;
        Ok(created["targetId"].as_str().unwrap_or_default().to_owned())
    }

    pub fn attach(&mut self, tab: &str) -> Result<()> {
        let attaching = json!({"targetId": tab, "flatten": true});
        let attached = self.call("Target.attachToTarget", attaching)?;
        self.connection.tab.session = attached["sessionId"].as_str().map(str::to_owned);
        self.connection.tab.frame = tab.to_owned();
        for domain in ["Page", "Network", "Inspector"] {
            self.call(&format!("{domain}.enable"), json!({}))?;
        }
        Ok(())
    }

    /// Of the pages that are opened from now on.
    pub fn track_activity(&mut self) -> Result<()> {
        let script = json!({"source": TRACKER});
        self.call("Page.addScriptToEvaluateOnNewDocument", script)?;
        Ok(())
    }

    /// Goes to a blank page, and forgets what the last one was always waiting for.
    pub fn leave(&mut self) -> Result<()> {
        self.call("Page.navigate", json!({"url": BLANK}))?;
        self.patience = Patience::default();
        self.settle()
    }

    /// What the page may respond to. One that cannot be surveyed has nothing ruled out.
    pub fn survey_responses(&mut self) -> Result<Value> {
        let survey = self.evaluate(include_str!("responses.js"))?;
        Ok(survey.unwrap_or_default())
    }

    pub fn call(&mut self, method: &str, params: Value) -> Result<Value> {
        self.connection.call(method, params)
    }

    /// Null if the browser refuses, as it does once a node has gone.
    pub fn ask(&mut self, method: &str, params: Value) -> Result<Value> {
        let outcome = self.connection.try_call(method, params)?;
        Ok(outcome.unwrap_or_default())
    }

    /// As [`ask`](Self::ask), but no call waits for the one before.
    pub fn ask_each(
        &mut self,
        method: &str,
        each: impl Iterator<Item = Value>,
    ) -> Result<Vec<Value>> {
        let outcomes = self.connection.try_calls(method, each.collect())?;
        Ok(Vec::from_iter(
            outcomes.into_iter().map(Result::unwrap_or_default),
        ))
    }

    pub fn open(&mut self, url: &str) -> Attempted {
        self.patience.before_action(&[]);
        let outcome = self
            .connection
            .try_call("Page.navigate", json!({"url": url}))?;
        self.settle_within(AFTER_OPENING)?;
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

    pub fn history(&mut self) -> Result<History> {
        let history = self.call("Page.getNavigationHistory", json!({}))?;
        let mut earlier = items(&history["entries"]).to_vec();
        earlier.truncate(history["currentIndex"].as_u64().unwrap_or(0) as usize + 1);
        let current = earlier.pop().unwrap_or_default();
        Ok(History { earlier, current })
    }

    /// In base64.
    pub fn capture_png(&mut self) -> Result<String> {
        let quick_png = json!({"format": "png", "optimizeForSpeed": true});
        let method = "Page.captureScreenshot";
        let shot = match self.connection.try_call(method, quick_png.clone())? {
            Ok(shot) => shot,
            Err(_) => {
                self.wait_for_load()?;
                self.call(method, quick_png)?
            }
        };
        Ok(shot["data"].as_str().unwrap_or_default().to_owned())
    }

    pub fn evaluate(&mut self, script: &str) -> Evaluated {
        self.evaluate_in(None, script)
    }

    /// With no `world`, it runs among the page's own scripts.
    pub fn evaluate_in(&mut self, world: Option<&Value>, script: &str) -> Evaluated {
        let mut params = json!({"expression": script, "awaitPromise": true, "returnByValue": true});
        if let Some(world) = world {
            params["contextId"] = world.clone();
        }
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

    /// What is under way before an input is not waited for after it.
    pub fn before_input(&mut self) -> Result<()> {
        self.connection.catch_up()?;
        self.patience.before_action(&self.connection.tab.requests);
        Ok(())
    }

    /// Waits for what an action set off: a navigation, requests, animations.
    pub fn settle(&mut self) -> Result<()> {
        self.settle_within(AFTER_INPUT)
    }

    pub fn settle_within(&mut self, limit: Duration) -> Result<()> {
        let mut deadline = Instant::now() + limit;
        for _ in 0..MOST_ROUNDS {
            // This fails, harmlessly, if the page navigates away meanwhile.
            let mut navigated = self.evaluate(AT_REST)?.is_err();
            navigated |= self.wait_for_load()?;
            if navigated {
                deadline = Instant::now() + AFTER_OPENING;
            }
            let browser = &mut self.connection;
            let loaded_more = self.patience.wait(deadline, || {
                browser.catch_up()?;
                Ok(match browser.tab.dialog {
                    Some(_) => Vec::new(),
                    None => browser.tab.requests.clone(),
                })
            })?;
            if !navigated && !loaded_more {
                break;
            }
        }
        self.follow_popup()
    }

    /// Whether there was anything to wait for.
    fn wait_for_load(&mut self) -> Result<bool> {
        let mut waited = false;
        while let Some(deadline) = self.connection.tab.loading_until {
            waited = true;
            let is_over = self.connection.tab.dialog.is_some() || Instant::now() >= deadline;
            if is_over || self.connection.receive(deadline)?.is_none() {
                self.connection.tab.loading_until = None;
            }
        }
        Ok(waited)
    }

    fn follow_popup(&mut self) -> Result<()> {
        let tab = &mut self.connection.tab;
        if tab.dialog.is_none()
            && let Some(url) = tab.popup.take()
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
