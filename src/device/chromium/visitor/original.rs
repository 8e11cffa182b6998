//! A user's live page. It is loaded, scrolled and read, and nothing here can change it.

use std::sync::mpsc::{Receiver, channel};

use optotype_base::error::{Error, Result};
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

use super::files::Files;
use crate::device::chromium::Chromium;
use crate::device::{Device, Refusal, Site};

const DESCRIBE: &str = include_str!("describe.js");
const FIRST_ERROR_STATUS: u16 = 400;
/// They tell which files and fonts a page has loaded.
const WATCHED: [&str; 3] = [
    "Network.requestWillBeSent",
    "Network.responseReceived",
    "CSS.fontsUpdated",
];

/// All that a copy of one screenful is built from. It is never stored.
#[derive(Default, Deserialize)]
pub struct Snapshot {
    status: u16,
    pub address: String,
    pub doctype: String,
    /// It shows something that cannot be copied, such as a frame or a video.
    needs_pixels: bool,
    /// JSON, which only build.js reads.
    pub contents: String,
    #[serde(skip)]
    pub fonts: Vec<Value>,
    /// A `data:` address, if it needs pixels.
    #[serde(skip)]
    pub screenshot: Option<String>,
}

pub struct Original {
    browser: Chromium,
    events: Receiver<(String, Value)>,
    /// The events of responses whose bodies have not been had yet.
    responses: Vec<Value>,
    fonts: Vec<Value>,
    /// The id of our own world in the page, which shares its DOM and none of its globals.
    world: Value,
}

impl Original {
    pub fn new(browser: Chromium) -> Self {
        Self {
            browser,
            events: channel().1,
            responses: Vec::new(),
            fonts: Vec::new(),
            world: Value::Null,
        }
    }

    pub fn name(&self) -> String {
        self.browser.name()
    }

    /// Loads a page afresh, with nothing stored from before.
    pub fn open(&mut self, url: &str) -> Result<()> {
        self.browser.reset(Site::Empty)?;
        self.responses.clear();
        self.fonts.clear();
        let (sender, events) = channel();
        self.events = events;
        let page = &mut self.browser.page;
        page.connection.tab.is_hands_off = true;
        page.connection.tab.listener = Some(Box::new(move |event, params| {
            if WATCHED.contains(&event) {
                sender.send((event.to_owned(), params.clone())).ok();
            }
            None
        }));
        page.call("DOM.enable", json!({}))?;
        page.call("CSS.enable", json!({}))?;
        if let Err(Refusal::Said(cause)) = self.browser.open(url)? {
            return Err(Error::Unavailable(format!("it did not load ({cause})")));
        }
        Ok(())
    }

    /// `moves` come from the copy.
    pub fn scroll(&mut self, moves: &[Value]) -> Result<()> {
        self.evaluate::<()>(&format!("original.scroll({})", json!(moves)))?;
        self.browser.page.settle()
    }

    /// Also adds to `files` those that the page has loaded since the last time.
    pub fn snapshot(&mut self, files: &Files) -> Result<Snapshot> {
        self.enter_own_world()?;
        self.reveal_closed_roots()?;
        let mut snapshot: Snapshot = self.evaluate("original.describe()")?;
        if snapshot.status >= FIRST_ERROR_STATUS {
            let cause = format!("its server answered HTTP {}", snapshot.status);
            return Err(Error::Unavailable(cause));
        }
        if snapshot.needs_pixels {
            let data = self.browser.page.capture_png()?;
            snapshot.screenshot = Some(format!("data:image/png;base64,{data}"));
        }
        self.collect(files)?;
        snapshot.contents = files.with_blobs_inlined(&snapshot.contents);
        snapshot.fonts = Vec::from_iter(self.fonts.iter().map(|it| with_sources(it, files)));
        Ok(snapshot)
    }

    fn enter_own_world(&mut self) -> Result<()> {
        let page = &mut self.browser.page;
        let world = json!({"frameId": page.connection.tab.frame, "worldName": "optotype"});
        self.world = page.call("Page.createIsolatedWorld", world)?["executionContextId"].take();
        self.evaluate(&format!("{DESCRIBE} null"))
    }

    /// No script can find a closed shadow root, but the browser can hand one over.
    fn reveal_closed_roots(&mut self) -> Result<()> {
        let browser = &mut self.browser.page.connection;
        let everything = json!({"depth": -1, "pierce": true});
        let document = browser.try_call("DOM.getFlattenedDocument", everything)?;
        let document = document.unwrap_or_default();
        let nodes = document["nodes"].as_array().into_iter().flatten();
        let roots = nodes.map(|node| &node["shadowRoots"][0]);
        for root in roots.filter(|root| root["shadowRootType"] == "closed") {
            let node = json!({
                "backendNodeId": root["backendNodeId"],
                "executionContextId": self.world,
            });
            // It may have gone since.
            if let Ok(found) = browser.try_call("DOM.resolveNode", node)? {
                let reveal = json!({
                    "objectId": found["object"]["objectId"],
                    "functionDeclaration": "function () { original.reveal(this) }",
                });
                browser.try_call("Runtime.callFunctionOn", reveal)?.ok();
            }
        }
        Ok(())
    }

    /// The files come from the browser's memory, so the server is not asked again.
    fn collect(&mut self, files: &Files) -> Result<()> {
        for (event, mut params) in self.events.try_iter() {
            if params["font"].is_object() {
                self.fonts.push(params["font"].take());
            } else if event == "Network.responseReceived" {
                self.responses.push(params);
            } else if params["redirectResponse"].is_object() {
                files.add_redirect(&params["redirectResponse"], &params["request"]);
            }
        }
        let has_font_from_bytes = self.fonts.iter().any(|font| font["src"] == "");
        let is_wanted = |received: &Value| match received["type"].as_str() {
            Some("Stylesheet" | "Image" | "Font" | "Other") => true,
            Some("Fetch" | "XHR") => has_font_from_bytes,
            _ => false,
        };
        let browser = &mut self.browser.page.connection;
        for received in std::mem::take(&mut self.responses) {
            let request = json!({"requestId": received["requestId"]});
            if is_wanted(&received)
                && let Ok(body) = browser.try_call("Network.getResponseBody", request)?
            {
                files.add(&received["response"], &body);
            } else {
                self.responses.push(received);
            }
        }
        Ok(())
    }

    fn evaluate<T: DeserializeOwned>(&mut self, script: &str) -> Result<T> {
        read(self.browser.page.evaluate_in(Some(&self.world), script)?)
    }
}

/// The browser does not say where a script got a font's bytes, so any font file may be the one.
fn with_sources(font: &Value, files: &Files) -> Value {
    let mut font = font.clone();
    font["sources"] = match font["src"].take().as_str() {
        Some("") | None => json!(files.fonts()),
        Some(address) => json!([files.with_blobs_inlined(address)]),
    };
    font
}

/// What a script returned, or what it threw.
pub fn read<T: DeserializeOwned>(outcome: Result<Value, String>) -> Result<T> {
    outcome
        .and_then(|value| serde_json::from_value(value).map_err(|cause| cause.to_string()))
        .map_err(|cause| Error::Unavailable(format!("it could not be measured ({cause:.200})")))
}
