//! Headless Chromium at a screen's size and scale.

mod cdp;
mod checkpoint;
mod dom;
mod gestures;
mod guest;
mod installed;
mod launch;
mod page;
mod screen;
mod socket;
mod view;
mod visitor;

use std::path::Path;

use image::RgbImage;
use optotype_base::error::{Error, Result, reject};
use optotype_base::geom::{MapsRects, OnScreen, Point, Rect};
use optotype_chart::screen::{Screen, ScreenInternals};
use optotype_image::encode_png_quickly;
use serde_json::{Value, json};

use self::cdp::Tab;
pub use self::guest::{PageAccess, Trouble};
use self::launch::{Browser, RunningBrowser};
use self::page::{DELETE, ENTER, Page};
use self::screen::{emulate_screen, is_narrow, screenshot};
pub use self::visitor::Visitor;
use super::dialog::{Dialog, DialogRule};
use super::gesture::{Distance, Gesture, Offered};
use super::pages::{LOOPBACK, SITE, SITE_HOST, Server, Site};
use super::remarks::{Notice, Refusal};
use super::screenshot::Screenshot;
use super::seam::{Abilities, Attempted, Device, Evaluated, Responses, View};
use super::waiting::{ACTIVITY, Activity, Patience};

const FONTS_LOADED: &str =
    "document.fonts.ready.then(fonts => [...fonts].every(font => font.status == 'loaded'))";

pub struct Chromium {
    page: Page,
    server: Server,
    screen: Screen,
    version: String,
    /// The id of the browser context that holds the tab and all that its site stored.
    context: Option<Value>,
    /// Only an agent's pages are given a script of ours.
    tracks_activity: bool,
    _browser: RunningBrowser,
}

impl Chromium {
    pub fn launch(screen: Screen, executable: Option<&Path>) -> Result<Self> {
        let server = Server::start(LOOPBACK, false)?;
        let port = server.address.port();
        let resolve_site = format!("--host-resolver-rules=MAP {SITE_HOST} 127.0.0.1:{port}");
        let browser = Browser::start(executable, &resolve_site)?;
        Ok(Self {
            page: Page::new(browser.connection),
            server,
            screen,
            version: browser.version,
            context: None,
            tracks_activity: false,
            _browser: browser.running,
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
        if self.evaluate(FONTS_LOADED)? != Ok(true.into()) {
            reject!(
                "the browser rejects this chart's font; use another font file, or --capture render"
            );
        }
        self.screenshot()?.pixels()
    }

    /// Closes the tab with all that it stored, and returns the id of an empty context.
    fn replace_context(&mut self) -> Result<Value> {
        self.page.connection.tab = Tab::default();
        self.page.patience = Patience::default();
        if let Some(context) = self.context.take() {
            let old = json!({"browserContextId": context});
            self.page.call("Target.disposeBrowserContext", old)?;
        }
        let context = self.page.create_context()?;
        self.context = Some(context.clone());
        Ok(context)
    }
}

impl Device for Chromium {
    fn name(&self) -> String {
        self.version.clone()
    }

    fn abilities(&self) -> Abilities {
        Abilities {
            click_space: Some(self.screen.points()),
            offered: Offered {
                double_click: true,
                moves: true,
                drag: true,
                scroll_down: true,
                scroll_across: true,
                scroll_at_a_point: true,
                distance: Distance::Exact,
                zoom: true,
                resize: true,
                turn: false,
            },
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
        let context = self.replace_context()?;
        let tab = self.page.create_tab(Some(&context))?;
        self.page.attach(&tab)?;
        if self.tracks_activity {
            self.page.track_activity()?;
        }
        emulate_screen(&mut self.page, self.screen, false)
    }

    fn open(&mut self, url: &str) -> Attempted {
        self.page.open(url)
    }

    fn back(&mut self) -> Attempted {
        self.page.before_input()?;
        let Some(entry) = self.page.history()?.earlier.pop() else {
            return Ok(Err(Refusal::NoEarlierPage));
        };
        let earlier = json!({"entryId": entry["id"]});
        self.page.call("Page.navigateToHistoryEntry", earlier)?;
        self.page.settle().map(Ok)
    }

    fn click(&mut self, at: Point<OnScreen>) -> Attempted {
        self.page.before_input()?;
        gestures::click(&mut self.page, at, 1)?;
        // A finger leaves nothing hovered, and a hover's colour would pass for a change.
        if is_narrow(self.screen) {
            let away = json!({"type": "mouseMoved", "x": -1, "y": -1});
            self.page.send_mouse(away)?;
        }
        self.page.settle().map(Ok)
    }

    fn fill(&mut self, text: &str) -> Attempted<Option<String>> {
        self.page.before_input()?;
        let select_all = "field.ownerDocument.execCommand('selectAll'); return '';";
        if self.page.with_field(select_all)?.is_none() {
            return Ok(Err(Refusal::NoFocus));
        }
        if text.is_empty() {
            self.page.press(DELETE)?;
        } else {
            self.page.call("Input.insertText", json!({"text": text}))?;
        }
        self.page.settle()?;
        if self.dialog()?.is_some() {
            return Ok(Ok(None));
        }
        let held = self
            .page
            .with_field("return field.value ?? field.innerText;")?;
        // A page may have taken the focus away, and then nothing can be read back.
        Ok(Ok(Some(held.unwrap_or_default())))
    }

    fn press_enter(&mut self) -> Attempted {
        self.page.before_input()?;
        self.page.press(ENTER)?;
        self.page.settle().map(Ok)
    }

    fn scroll(&mut self, by: [f64; 2]) -> Attempted {
        let at = self.screen.bounds().centre();
        self.perform(Gesture::Scroll { at, by })
    }

    fn perform(&mut self, gesture: Gesture) -> Attempted {
        let page = &mut self.page;
        page.before_input()?;
        match gesture {
            Gesture::DoubleClick(at) => gestures::click(page, at, 2)?,
            Gesture::Move(at) => gestures::move_to(page, at)?,
            Gesture::Drag { from, to } => gestures::drag(page, from, to)?,
            Gesture::Scroll { at, by } => gestures::wheel(page, at, by)?,
            Gesture::Resize(screen) => {
                self.screen = screen;
                emulate_screen(page, screen, false)?;
            }
            Gesture::Turn { .. } => return Ok(Err(Refusal::NoSuchTool)),
        }
        page.settle().map(Ok)
    }

    fn zoom(&mut self, region: Rect<OnScreen>) -> Attempted<Screenshot> {
        let whole = self.screenshot()?;
        let region = self.screen.to_pixels().apply_rect(&region);
        let [x, y, width, height] = [region.left, region.top, region.width(), region.height()]
            .map(|pixels| pixels.round() as u32);
        let part = image::imageops::crop_imm(&whole.pixels()?, x, y, width, height).to_image();
        if part.is_empty() {
            return Ok(Err(Refusal::Said("the region is off the screen".into())));
        }
        let file = encode_png_quickly(&part).bytes.to_vec();
        Ok(Ok(Screenshot::new(file, self.screen, whole.seconds)))
    }

    fn evaluate(&mut self, script: &str) -> Evaluated {
        self.page.evaluate(script)
    }

    fn screenshot(&mut self) -> Result<Screenshot> {
        screenshot(&mut self.page, self.screen)
    }

    fn view(&mut self) -> Result<View> {
        view::read(&mut self.page, self.screen.bounds())
    }

    fn responses(&mut self) -> Result<Responses> {
        let survey = self.page.survey_responses()?;
        let may = |key: &str| survey[key] != false;
        let earlier = self.page.history()?.earlier;
        Ok(Responses {
            to_clicks: may("clicks"),
            to_scrolling: may("scrolls"),
            // Every tab starts on a blank page.
            to_going_back: earlier.iter().any(|entry| entry["url"] != "about:blank"),
            changes_by_itself: may("changes"),
        })
    }

    fn can_look_again(&self) -> bool {
        true
    }

    fn begin_trial(&mut self) -> Result<()> {
        self.tracks_activity = true;
        Ok(())
    }

    fn activity(&mut self) -> Result<Activity> {
        let told = self.page.evaluate(ACTIVITY)?.unwrap_or_default();
        Ok(serde_json::from_value(told).unwrap_or_default())
    }

    fn meet_dialogs(&mut self, rule: DialogRule) -> Result<()> {
        let is_open = self.dialog()?.is_some();
        self.page.connection.tab.dialog_rule = rule;
        if is_open && rule != DialogRule::LeaveOpen {
            self.page.connection.answer_dialog(false, "")?;
        }
        Ok(())
    }

    fn dialog(&mut self) -> Result<Option<Dialog>> {
        self.page.connection.catch_up()?;
        Ok(self.page.connection.tab.dialog.clone())
    }

    fn answer_dialog(&mut self, accept: bool, text: &str) -> Attempted {
        self.page.connection.answer_dialog(accept, text)?;
        self.page.settle().map(Ok)
    }

    fn checkpoint(&mut self) -> Result<Value> {
        checkpoint::take(&mut self.page)
    }

    fn restore(&mut self, checkpoint: &Value) -> Result<bool> {
        checkpoint::restore(&mut self.page, checkpoint)
    }

    fn take_notices(&mut self) -> Vec<Notice> {
        std::mem::take(&mut self.page.connection.tab.notices)
    }
}
