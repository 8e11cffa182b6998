//! The DevTools protocol itself: calls, and the few events that say whether a page is at rest.

use std::collections::HashMap;
use std::io::{BufRead, BufReader, Write};
use std::sync::mpsc::{Receiver, RecvTimeoutError, channel};
use std::time::{Duration, Instant};

use optotype_base::error::{Error, Result};
use optotype_base::pattern;
use serde_json::{Value, json};

use crate::device::dialog::{Dialog, DialogKind, DialogRule};
use crate::device::process::{Pipes, wait_if_interrupted};
use crate::device::remarks::Notice;
use crate::device::waiting::Request;

const DRAINING: Duration = Duration::from_secs(2);
const CALL_TIMEOUT: Duration = Duration::from_secs(45);
const NAVIGATION_START: Duration = Duration::from_millis(500);
const LOAD: Duration = Duration::from_secs(15);

/// Is given each event's name and parameters, and may answer it with a call.
pub type Listener = Box<dyn FnMut(&str, &Value) -> Option<(&'static str, Value)> + Send>;

/// What is known of the one tab that is driven.
#[derive(Default)]
pub struct Tab {
    pub session: Option<String>,
    pub frame: String,
    /// Until when a navigation is waited for.
    pub loading_until: Option<Instant>,
    /// The page's own requests for data, scripts and styles.
    pub requests: Vec<Request>,
    pub dialog_rule: DialogRule,
    /// While it is open, the page answers no call.
    pub dialog: Option<Dialog>,
    pub popup: Option<String>,
    pub notices: Vec<Notice>,
    /// It is only looked at, so its new tabs are not followed.
    pub is_hands_off: bool,
    pub listener: Option<Listener>,
}

pub struct Connection {
    /// False once the browser has gone.
    to_browser: Box<dyn FnMut(String) -> bool + Send>,
    from_browser: Receiver<Value>,
    last_id: u64,
    pub tab: Tab,
}

fn lost(what: &str) -> Error {
    wait_if_interrupted();
    Error::Unavailable(format!("the browser {what}"))
}

fn is_for_browser(method: &str) -> bool {
    method.starts_with("Target.") || method.starts_with("Browser.")
}

/// A worker's script has no loader, and its end is told only to the worker.
fn may_hold_up_page(request: &Value) -> bool {
    let kind = request["type"].as_str().unwrap_or_default();
    matches!(kind, "XHR" | "Fetch" | "Script" | "Stylesheet") && request["loaderId"] != ""
}

impl Connection {
    pub fn over_pipes(Pipes { mut input, output }: Pipes) -> Self {
        let reader = BufReader::with_capacity(1 << 16, output);
        Self::new(
            move |message| input.write_all((message + "\0").as_bytes()).is_ok(),
            reader.split(0).map_while(Result::ok),
        )
    }

    pub fn new(
        send: impl FnMut(String) -> bool + Send + 'static,
        messages: impl Iterator<Item = Vec<u8>> + Send + 'static,
    ) -> Self {
        let (sender, from_browser) = channel();
        std::thread::spawn(move || {
            // It reads on when nobody listens, since a tab may be closed after the last call.
            for message in messages.filter_map(|bytes| parse_message(&bytes)) {
                let _ = sender.send(message);
            }
        });
        Self {
            to_browser: Box::new(send),
            from_browser,
            last_id: 0,
            tab: Tab::default(),
        }
    }

    fn send(&mut self, method: &str, params: Value) -> Result<u64> {
        self.last_id += 1;
        let mut message = json!({"id": self.last_id, "method": method, "params": params});
        if !is_for_browser(method)
            && let Some(session) = self.tab.session.as_deref()
        {
            message["sessionId"] = session.into();
        }
        if !(self.to_browser)(message.to_string()) {
            return Err(lost("has exited"));
        }
        Ok(self.last_id)
    }

    /// The inner error is the browser's refusal; the outer one means that the browser is gone.
    /// A call that an open dialog holds up gives null.
    pub fn try_call(&mut self, method: &str, params: Value) -> Result<Result<Value, String>> {
        Ok(self.try_calls(method, vec![params])?.remove(0))
    }

    /// Sends them all before it waits. Each outcome is as [`try_call`](Self::try_call)'s.
    pub fn try_calls(
        &mut self,
        method: &str,
        each: Vec<Value>,
    ) -> Result<Vec<Result<Value, String>>> {
        let mut outcomes = vec![Ok(Value::Null); each.len()];
        let is_held_up = |tab: &Tab| tab.dialog.is_some() && !is_for_browser(method);
        if is_held_up(&self.tab) {
            return Ok(outcomes);
        }
        let mut places = HashMap::new();
        for (place, params) in each.into_iter().enumerate() {
            places.insert(self.send(method, params)?, place);
        }
        let mut deadline = Instant::now() + CALL_TIMEOUT;
        while !places.is_empty() && !is_held_up(&self.tab) {
            let mut message = self
                .receive(deadline)?
                .ok_or_else(|| lost(&format!("did not answer {method} in time")))?;
            if let Some(place) = message["id"].as_u64().and_then(|id| places.remove(&id)) {
                outcomes[place] = match message["error"]["message"].as_str() {
                    Some(refusal) => Err(refusal.to_owned()),
                    None => Ok(message["result"].take()),
                };
                deadline = Instant::now() + CALL_TIMEOUT;
            }
            // The picture of a page that has been replaced never comes.
            let is_replaced = message["method"] == "Page.frameNavigated"
                && message["params"]["frame"]["id"] == self.tab.frame;
            if is_replaced && method == "Page.captureScreenshot" {
                for (_, place) in places.drain() {
                    outcomes[place] = Err("the page was replaced meanwhile".into());
                }
            }
        }
        Ok(outcomes)
    }

    /// Notes the events that have already arrived.
    pub fn catch_up(&mut self) -> Result<()> {
        let now = Instant::now();
        while self.receive(now)?.is_some() {}
        Ok(())
    }

    pub fn answer_dialog(&mut self, accept: bool, text: &str) -> Result<()> {
        self.tab.dialog = None;
        let answer = json!({"accept": accept, "promptText": text});
        self.send("Page.handleJavaScriptDialog", answer).map(drop)
    }

    fn meet(&mut self, dialog: Dialog) -> Result<()> {
        let Some(accept) = self.tab.dialog_rule.answer_to(dialog.kind) else {
            self.tab.dialog = Some(dialog);
            return Ok(());
        };
        if dialog.kind == DialogKind::Alert {
            let message = dialog.message;
            self.tab.notices.push(Notice::Alert { message });
        }
        self.answer_dialog(accept, &dialog.suggestion)
    }

    pub fn call(&mut self, method: &str, params: Value) -> Result<Value> {
        self.try_call(method, params)?
            .map_err(|refusal| lost(&format!("refused {method}: {refusal}")))
    }

    /// The next message, after noting what it says of the tab; `None` at the deadline.
    pub fn receive(&mut self, deadline: Instant) -> Result<Option<Value>> {
        // Events that are already here are still read, but a page that floods them must not hold us.
        if deadline.elapsed() > DRAINING {
            return Ok(None);
        }
        let left = deadline.saturating_duration_since(Instant::now());
        let message = match self.from_browser.recv_timeout(left) {
            Ok(message) => message,
            Err(RecvTimeoutError::Timeout) => return Ok(None),
            Err(RecvTimeoutError::Disconnected) => return Err(lost("has exited")),
        };
        if message["sessionId"].as_str() == self.tab.session.as_deref() {
            let event = message["method"].as_str().unwrap_or_default();
            self.note(event, &message["params"])?;
            if let Some(listener) = &mut self.tab.listener
                && let Some((method, params)) = listener(event, &message["params"])
            {
                self.send(method, params)?;
            }
        }
        Ok(Some(message))
    }

    fn note(&mut self, event: &str, params: &Value) -> Result<()> {
        let text = |field: &str| params[field].as_str().unwrap_or_default().to_owned();
        let tab = &mut self.tab;
        let now = Instant::now();
        let in_main_frame = params["frameId"] == tab.frame;
        match event {
            "Inspector.targetCrashed" => return Err(lost("tab has crashed")),
            "Page.frameRequestedNavigation" if in_main_frame => {
                tab.loading_until = Some(now + NAVIGATION_START)
            }
            "Page.frameStartedLoading" if in_main_frame => tab.loading_until = Some(now + LOAD),
            "Page.frameStoppedLoading" if in_main_frame => tab.loading_until = None,
            "Page.windowOpen" if !tab.is_hands_off => tab.popup = Some(text("url")),
            "Page.frameNavigated" if params["frame"]["id"] == tab.frame => tab.requests.clear(),
            "Network.requestWillBeSent" if may_hold_up_page(params) => {
                let [method, url, body] = ["method", "url", "postData"]
                    .map(|field| params["request"][field].as_str().unwrap_or_default());
                tab.requests.push(Request {
                    id: text("requestId"),
                    what: format!("{method} {url:.1000} {body:.1000}"),
                    answered: None,
                });
            }
            "Network.responseReceived" => {
                let requests = tab.requests.iter_mut();
                for request in requests.filter(|request| params["requestId"] == request.id) {
                    request.answered = Some(now);
                }
            }
            "Network.loadingFinished" | "Network.loadingFailed" => {
                tab.requests
                    .retain(|request| params["requestId"] != request.id);
            }
            "Page.javascriptDialogOpening" => self.meet(Dialog {
                kind: DialogKind::named(&text("type")),
                message: text("message"),
                suggestion: text("defaultPrompt"),
            })?,
            "Page.javascriptDialogClosed" => tab.dialog = None,
            _ => {}
        }
        Ok(())
    }
}

fn parse_message(bytes: &[u8]) -> Option<Value> {
    if let Ok(message) = serde_json::from_slice(bytes) {
        return Some(message);
    }
    // A page can hold half a surrogate pair, which the browser escapes and no Rust string can hold.
    let surrogate = pattern!(r"\\u[dD][89a-fA-F][0-9a-fA-F]{2}");
    let text = String::from_utf8_lossy(bytes);
    serde_json::from_str(&surrogate.replace_all(&text, r"\ufffd")).ok()
}
