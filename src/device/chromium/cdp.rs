//! The DevTools protocol over a pair of pipes: calls, and the few events that say whether a page is at rest.

use std::collections::HashSet;
use std::io::{BufRead, BufReader, Write};
use std::process::{ChildStdin, ChildStdout};
use std::sync::mpsc::{Receiver, RecvTimeoutError, channel};
use std::time::{Duration, Instant};

use optotype_base::error::{Error, Result};
use serde_json::{Value, json};

const CALL_TIMEOUT: Duration = Duration::from_secs(45);
const NAVIGATION_START: Duration = Duration::from_millis(500);
const LOAD: Duration = Duration::from_secs(15);

/// What is known of the one tab that is driven.
#[derive(Default)]
pub struct Tab {
    pub session: Option<String>,
    pub frame: String,
    /// Until when a navigation is waited for.
    pub loading_until: Option<Instant>,
    /// The page's own data requests that have not finished.
    pub requests: HashSet<String>,
    pub popup: Option<String>,
    pub notices: Vec<String>,
}

pub struct Connection {
    to_browser: ChildStdin,
    from_browser: Receiver<Value>,
    last_id: u64,
    pub tab: Tab,
}

fn lost(what: &str) -> Error {
    crate::device::process::wait_if_interrupted();
    Error::Unavailable(format!("the browser {what}"))
}

impl Connection {
    pub fn new(to_browser: ChildStdin, output: ChildStdout) -> Self {
        let (sender, from_browser) = channel();
        std::thread::spawn(move || {
            let messages = BufReader::with_capacity(1 << 16, output)
                .split(0)
                .map_while(Result::ok);
            // A page can hold half a surrogate pair, which the browser escapes and no Rust string can hold.
            let parse = |bytes: Vec<u8>| {
                serde_json::from_slice(&bytes)
                    .or_else(|_| serde_json::from_str(&without_surrogates(&bytes)))
                    .ok()
            };
            messages
                .filter_map(parse)
                .try_for_each(|message| sender.send(message))
        });
        Self {
            to_browser,
            from_browser,
            last_id: 0,
            tab: Tab::default(),
        }
    }

    fn send(&mut self, method: &str, params: Value) -> Result<u64> {
        self.last_id += 1;
        let mut message = json!({"id": self.last_id, "method": method, "params": params});
        if let Some(session) = self
            .tab
            .session
            .as_deref()
            .filter(|_| !method.starts_with("Target.") && !method.starts_with("Browser."))
        {
            message["sessionId"] = session.into();
        }
        self.to_browser
            .write_all(format!("{message}\0").as_bytes())
            .map_err(|_| lost("has exited"))?;
        Ok(self.last_id)
    }

    /// The inner error is the browser's refusal; the outer one means that the browser is gone.
    pub fn try_call(&mut self, method: &str, params: Value) -> Result<Result<Value, String>> {
        let (id, deadline) = (self.send(method, params)?, Instant::now() + CALL_TIMEOUT);
        loop {
            let mut message = self
                .receive(deadline)?
                .ok_or_else(|| lost(&format!("did not answer {method} in time")))?;
            if message["id"] == id {
                return Ok(match message["error"]["message"].as_str() {
                    Some(refusal) => Err(refusal.to_owned()),
                    None => Ok(message["result"].take()),
                });
            }
        }
    }

    pub fn call(&mut self, method: &str, params: Value) -> Result<Value> {
        self.try_call(method, params)?
            .map_err(|refusal| lost(&format!("refused {method}: {refusal}")))
    }

    /// The next message, after noting what it says of the tab; `None` at the deadline.
    pub fn receive(&mut self, deadline: Instant) -> Result<Option<Value>> {
        let message = match self
            .from_browser
            .recv_timeout(deadline.saturating_duration_since(Instant::now()))
        {
            Ok(message) => message,
            Err(RecvTimeoutError::Timeout) => return Ok(None),
            Err(RecvTimeoutError::Disconnected) => return Err(lost("has exited")),
        };
        if message["sessionId"].as_str() == self.tab.session.as_deref() {
            self.note(
                message["method"].as_str().unwrap_or_default(),
                &message["params"],
            )?;
        }
        Ok(Some(message))
    }

    fn note(&mut self, event: &str, params: &Value) -> Result<()> {
        let text = |field: &str| params[field].as_str().unwrap_or_default().to_owned();
        let (tab, now) = (&mut self.tab, Instant::now());
        let in_main_frame = params["frameId"] == tab.frame;
        match event {
            "Inspector.targetCrashed" => return Err(lost("tab has crashed")),
            "Page.frameRequestedNavigation" if in_main_frame => {
                tab.loading_until = Some(now + NAVIGATION_START)
            }
            "Page.frameStartedLoading" if in_main_frame => tab.loading_until = Some(now + LOAD),
            "Page.frameStoppedLoading" if in_main_frame => tab.loading_until = None,
            "Page.windowOpen" => tab.popup = Some(text("url")),
            "Network.requestWillBeSent" if params["type"] == "XHR" || params["type"] == "Fetch" => {
                _ = tab.requests.insert(text("requestId"))
            }
            "Network.loadingFinished" | "Network.loadingFailed" => {
                _ = tab.requests.remove(&text("requestId"))
            }
            "Page.javascriptDialogOpening" => {
                // An open dialog blocks every other call.
                tab.notices.push(format!(
                    "A dialog said {:?} and was accepted.",
                    text("message")
                ));
                self.send("Page.handleJavaScriptDialog", json!({"accept": true}))?;
            }
            _ => {}
        }
        Ok(())
    }
}

fn without_surrogates(json: &[u8]) -> String {
    let escapes =
        regex::Regex::new(r"\\u[dD][89a-fA-F][0-9a-fA-F]{2}").expect("the pattern is valid");
    escapes
        .replace_all(&String::from_utf8_lossy(json), r"\ufffd")
        .into_owned()
}
