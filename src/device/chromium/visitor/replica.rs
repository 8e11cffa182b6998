//! A copy of a page, in a browser of its own. It has none of the page's scripts, workers or
//! storage, and every request that it makes is answered from memory.

use base64::prelude::{BASE64_STANDARD, Engine};
use image::RgbImage;
use optotype_base::error::{Error, Result};
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

use super::files::{Files, fulfil};
use super::original::{Snapshot, read};
use crate::device::chromium::Chromium;
use crate::device::{Device, Site};

const BUILD: &str = include_str!("build.js");
/// Ours come by the DevTools protocol, which this does not govern.
const NO_SCRIPTS: &str = r#"<meta http-equiv="content-security-policy"
    content="script-src 'none'; object-src 'none'; frame-src 'none'; connect-src 'none'">"#;
/// A few texts may be in motion. With more than this share changed, a font or a style is missing.
const MOST_CHANGED_TEXT: f64 = 0.5;

pub struct Replica {
    browser: Chromium,
}

impl Replica {
    pub fn new(mut browser: Chromium) -> Result<Self> {
        browser.reset(Site::Empty)?;
        let page = &mut browser.page;
        page.connection.tab.is_hands_off = true;
        page.call("Network.setCacheDisabled", json!({"cacheDisabled": true}))?;
        page.call("Fetch.enable", json!({}))?;
        Ok(Self { browser })
    }

    /// Starts from an empty document. It has the page's address, so that its links mean the same.
    pub fn build(&mut self, snapshot: &Snapshot, files: &Files) -> Result<()> {
        let empty = BASE64_STANDARD.encode(format!("{}{NO_SCRIPTS}", snapshot.doctype));
        let files = files.clone();
        let page = &mut self.browser.page;
        page.connection.tab.listener = Some(Box::new(move |event, paused| {
            (event == "Fetch.requestPaused").then(|| match paused["resourceType"].as_str() {
                Some("Document") => {
                    let html = ["content-type", "text/html;charset=utf-8"];
                    fulfil(paused, 200, html, &empty)
                }
                _ => files.answer(paused),
            })
        }));
        // With a fragment, the browser would keep the last document and only scroll it.
        let address = snapshot.address.split('#').next().unwrap_or_default();
        self.browser.open(address)?.map_err(|cause| {
            Error::Unavailable(format!("its copy could not be opened ({cause})"))
        })?;
        self.run::<Value>(BUILD)?;
        self.update(snapshot)
    }

    /// Follows the page to another screenful.
    pub fn update(&mut self, snapshot: &Snapshot) -> Result<()> {
        let contents = json!(snapshot.contents);
        let (fonts, screenshot) = (json!(snapshot.fonts), json!(snapshot.screenshot));
        let build = format!("replica.build(JSON.parse({contents}), {fonts}, {screenshot})");
        let changed: f64 = self.run(&build)?;
        if changed > MOST_CHANGED_TEXT {
            return Err(Error::Unavailable(format!(
                "{:.0}% of its text looks different in a copy without its scripts",
                changed * 100.0
            )));
        }
        Ok(())
    }

    /// What has scrolled since the last snapshot, for the page to follow.
    pub fn moves(&mut self) -> Result<Vec<Value>> {
        self.run("replica.moves()")
    }

    pub fn capture(&mut self) -> Result<crate::device::Screenshot> {
        self.browser.screenshot()
    }

    pub fn screenshot(&mut self) -> Result<RgbImage> {
        self.browser.screenshot()?.pixels()
    }

    pub fn run<T: DeserializeOwned>(&mut self, script: &str) -> Result<T> {
        read(self.browser.evaluate(script)?)
    }
}
