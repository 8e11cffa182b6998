//! Headless Chromium at a screen's size and scale.

mod cdp;
mod checkpoint;
mod launch;
mod tree;

use std::path::Path;
use std::time::{Duration, Instant};

use base64::prelude::{BASE64_STANDARD, Engine};
use image::RgbImage;
use optotype_base::error::{Error, Result};
use optotype_base::geom::{OnScreen, Point};
use optotype_chart::screen::Screen;
use serde_json::{Value, json};

use crate::device::chromium::cdp::{Connection, Tab};
use crate::device::pages::{LOOPBACK, SITE, Server, Site};
use crate::device::process::Process;
use crate::device::{Abilities, Attempted, Claim, Device, Screenshot, View};

const WIDEST_PHONE_PT: f64 = 500.0;
const REQUEST_WAIT: Duration = Duration::from_secs(2);
/// Resolves once fonts are in, short animations have ended and a frame has been drawn, or after a second.
const AT_REST: &str = "Promise.race([new Promise(done => setTimeout(done, 1000)), (async () => {
    await new Promise(requestAnimationFrame);
    await document.fonts.ready;
    const brief = document.getAnimations().filter(a => a.playState == 'running' && a.effect.getComputedTiming().endTime <= 1000);
    await Promise.allSettled(brief.map(a => a.finished));
    await new Promise(done => setTimeout(done));
})()])";
/// Finds the focused field, through shadow roots and same-origin frames, as `field`.
const FOCUSED_FIELD: &str = "let field = document.activeElement;
    for (let inner; inner = (field?.shadowRoot ?? field?.contentDocument)?.activeElement;) field = inner;
    if (!field?.matches(':read-write')) return null;";

pub struct Chromium {
    connection: Connection,
    server: Server,
    screen: Screen,
    version: String,
    context: Option<Value>,
    _process: Process,
}

impl Chromium {
    pub fn launch(screen: Screen, executable: Option<&Path>) -> Result<Self> {
        let server = Server::start(LOOPBACK, false)?;
        let mapping = format!(
            "--host-resolver-rules=MAP {} 127.0.0.1:{}",
            SITE.trim_start_matches("http://"),
            server.address.port()
        );
        let (process, input, output) = launch::start(executable, &mapping)?;
        let mut connection = Connection::new(input, output);
        let about = (connection.call("Browser.getVersion", json!({}))).map_err(|error| {
            Error::Unavailable(format!(
                "{error} on starting ({}); check that it runs headless",
                process.last_words()
            ))
        })?;
        let version = about["product"].as_str().unwrap_or_default().to_owned();
        Ok(Self {
            connection,
            server,
            screen,
            version,
            context: None,
            _process: process,
        })
    }

    /// A screenshot of a page that must appear exactly as written.
    pub fn photograph(&mut self, page: String) -> Result<RgbImage> {
        if self.context.is_none() {
            self.reset(Site::Empty)?;
        }
        self.server.serve(Site::Page(page.into()));
        self.open(SITE)?.map_err(|cause| {
            Error::Unavailable(format!("the browser did not load the chart: {cause}"))
        })?;
        // A font that the browser rejects would be replaced without a word.
        if self.evaluate(
            "document.fonts.ready.then(fonts => [...fonts].every(font => font.status == 'loaded'))",
        )? != Ok(true.into())
        {
            return Err(Error::Input(
                "the browser rejects this chart's font; use another font file, or --capture render"
                    .into(),
            ));
        }
        self.screenshot()?.pixels()
    }

    /// Waits for what an action set off: a navigation, data requests, animations.
    fn settle(&mut self) -> Result<()> {
        let requests_until = Instant::now() + REQUEST_WAIT;
        for _ in 0..4 {
            // This fails, harmlessly, if the page navigates away meanwhile.
            let mut waited = self.evaluate(AT_REST)?.is_err();
            while let Some(deadline) =
                self.connection
                    .tab
                    .loading_until
                    .or((!self.connection.tab.requests.is_empty()).then_some(requests_until))
            {
                waited = true;
                if Instant::now() >= deadline || self.connection.receive(deadline)?.is_none() {
                    self.connection.tab.loading_until = None;
                    self.connection.tab.requests.clear();
                }
            }
            if !waited {
                break;
            }
        }
        if let Some(url) = self
            .connection
            .tab
            .popup
            .take()
            .filter(|url| url.starts_with("http"))
        {
            self.connection
                .tab
                .notices
                .push("The page asked for a new tab; it was opened in this one.".into());
            self.connection.call("Page.bringToFront", json!({}))?;
            let _ = self.open(&url)?;
        }
        Ok(())
    }

    fn with_field(&mut self, script: &str) -> Result<Option<String>> {
        let result = self.evaluate(&format!("(() => {{ {FOCUSED_FIELD} {script} }})()"))?;
        Ok(result
            .ok()
            .and_then(|value| value.as_str().map(str::to_owned)))
    }

    fn press(&mut self, key: &str, code: u32, text: &str) -> Result<()> {
        for (kind, text) in [("keyDown", text), ("keyUp", "")] {
            let event = json!({"type": kind, "key": key, "code": key, "windowsVirtualKeyCode": code, "text": text});
            self.connection.call("Input.dispatchKeyEvent", event)?;
        }
        Ok(())
    }
}

/// Chromium takes whole points, so at a fractional scale this overhangs the screen.
fn viewport(screen: Screen) -> [u32; 2] {
    screen.points().map(|side| (side - 1e-6).ceil() as u32)
}

impl Device for Chromium {
    fn name(&self) -> String {
        self.version.clone()
    }

    fn abilities(&self) -> Abilities {
        Abilities {
            click_space: Some(self.screen.points()),
            ..Abilities::default()
        }
    }

    fn pages(&self) -> &Server {
        &self.server
    }

    fn screen(&self) -> Screen {
        self.screen
    }

    fn reset(&mut self, site: Site) -> Result<()> {
        self.server.serve(site);
        let browser = &mut self.connection;
        browser.tab = Tab::default();
        if let Some(context) = self.context.take() {
            browser.call(
                "Target.disposeBrowserContext",
                json!({"browserContextId": context}),
            )?;
        }
        let context = self.context.insert(
            browser.call("Target.createBrowserContext", json!({}))?["browserContextId"].take(),
        );
        browser.call(
            "Browser.setDownloadBehavior",
            json!({"behavior": "deny", "browserContextId": context}),
        )?;
        let target = browser.call(
            "Target.createTarget",
            json!({"url": "about:blank", "browserContextId": context}),
        )?["targetId"]
            .take();
        let attached = browser.call(
            "Target.attachToTarget",
            json!({"targetId": target, "flatten": true}),
        )?;
        browser.tab.session = attached["sessionId"].as_str().map(str::to_owned);
        browser.tab.frame = target.as_str().unwrap_or_default().to_owned();
        for domain in ["Page", "Network", "Inspector", "Accessibility"] {
            browser.call(&format!("{domain}.enable"), json!({}))?;
        }
        let [width, height] = viewport(self.screen);
        let metrics = json!({"width": width, "height": height, "deviceScaleFactor": self.screen.scale(), "mobile": false});
        browser.call("Emulation.setDeviceMetricsOverride", metrics)?;
        browser.call(
            "Emulation.setFocusEmulationEnabled",
            json!({"enabled": true}),
        )?;
        Ok(())
    }

    fn open(&mut self, url: &str) -> Attempted {
        let outcome = self
            .connection
            .try_call("Page.navigate", json!({"url": url}))?;
        self.settle()?;
        Ok(outcome.and_then(|result| {
            result["errorText"]
                .as_str()
                .filter(|text| !text.is_empty())
                .map_or(Ok(()), |text| Err(text.to_owned()))
        }))
    }

    fn back(&mut self) -> Attempted {
        let history = self
            .connection
            .call("Page.getNavigationHistory", json!({}))?;
        let Some(earlier) = history["currentIndex"]
            .as_u64()
            .and_then(|index| index.checked_sub(1))
        else {
            return Ok(Err("there is no earlier page".into()));
        };
        self.connection.call(
            "Page.navigateToHistoryEntry",
            json!({"entryId": history["entries"][earlier as usize]["id"]}),
        )?;
        self.settle().map(Ok)
    }

    fn click(&mut self, at: Point<OnScreen>) -> Attempted {
        for kind in ["mousePressed", "mouseReleased"] {
            self.connection.call(
                "Input.dispatchMouseEvent",
                json!({"type": kind, "x": at.x, "y": at.y, "button": "left", "clickCount": 1}),
            )?;
        }
        // A finger leaves nothing hovered, and a hover's colour would pass for a change.
        if self
            .screen
            .points()
            .iter()
            .any(|&side| side < WIDEST_PHONE_PT)
        {
            self.connection.call(
                "Input.dispatchMouseEvent",
                json!({"type": "mouseMoved", "x": -1, "y": -1}),
            )?;
        }
        self.settle().map(Ok)
    }

    fn fill(&mut self, text: &str) -> Attempted<Option<String>> {
        if self
            .with_field("field.ownerDocument.execCommand('selectAll'); return '';")?
            .is_none()
        {
            return Ok(Err(super::NO_FOCUS.into()));
        }
        if text.is_empty() {
            self.press("Delete", 46, "")?;
        } else {
            self.connection
                .call("Input.insertText", json!({"text": text}))?;
        }
        self.settle()?;
        // A page may have taken the focus away, and then nothing can be read back.
        Ok(Ok(Some(
            self.with_field("return field.value ?? field.innerText;")?
                .unwrap_or_default(),
        )))
    }

    fn press_enter(&mut self) -> Attempted {
        self.press("Enter", 13, "\r")?;
        self.settle().map(Ok)
    }

    fn scroll(&mut self, [across, down]: [f64; 2]) -> Attempted {
        let [x, y] = self.screen.points().map(|side| side / 2.0);
        self.connection.call(
            "Input.dispatchMouseEvent",
            json!({"type": "mouseWheel", "x": x, "y": y, "deltaX": across, "deltaY": down}),
        )?;
        // The compositor scrolls first, and the page learns of it a frame later.
        self.settle()?;
        self.settle().map(Ok)
    }

    fn evaluate(&mut self, script: &str) -> Attempted<Value> {
        let outcome = self.connection.try_call(
            "Runtime.evaluate",
            json!({"expression": script, "awaitPromise": true, "returnByValue": true}),
        )?;
        Ok(
            outcome.and_then(|mut outcome| match outcome.get("exceptionDetails") {
                Some(thrown) => Err(thrown["exception"]["description"]
                    .as_str()
                    .and_then(|text| text.lines().next())
                    .unwrap_or("it threw")
                    .to_owned()),
                None => Ok(outcome["result"]["value"].take()),
            }),
        )
    }

    fn screenshot(&mut self) -> Result<Screenshot> {
        // A blinking caret would make an unchanged screen look changed.
        let _ = self.with_field("field.style.caretColor = 'transparent';")?;
        let started = Instant::now();
        let shot = self.connection.call(
            "Page.captureScreenshot",
            json!({"format": "png", "optimizeForSpeed": true}),
        )?;
        let seconds = started.elapsed().as_secs_f64();
        let file = BASE64_STANDARD
            .decode(shot["data"].as_str().unwrap_or_default())
            .unwrap_or_default();
        let pixels = viewport(self.screen)
            .map(|side| (f64::from(side) * self.screen.scale()).round() as u32);
        Ok(Screenshot {
            claims: vec![Claim::of_screenshot(
                "the viewport's size and scale",
                pixels.into(),
            )],
            ..Screenshot::new(file, self.screen, seconds)
        })
    }

    fn view(&mut self) -> Result<View> {
        let tree = self
            .connection
            .call("Accessibility.getFullAXTree", json!({}))?;
        let snapshot = self
            .connection
            .call("DOMSnapshot.captureSnapshot", json!({"computedStyles": []}))?;
        let url = snapshot["documents"][0]["documentURL"]
            .as_u64()
            .and_then(|index| snapshot["strings"][index as usize].as_str());

        Ok(View {
            url: url.unwrap_or_default().to_owned(),
            elements: tree::on_screen(&tree, &snapshot, self.screen.bounds()),
        })
    }

    fn checkpoint(&mut self) -> Result<Value> {
        checkpoint::take(self)
    }

    fn restore(&mut self, checkpoint: &Value) -> Result<bool> {
        checkpoint::restore(self, checkpoint)
    }

    fn take_notices(&mut self) -> Vec<String> {
        std::mem::take(&mut self.connection.tab.notices)
    }
}
