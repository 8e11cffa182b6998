//! The `Device` seam: a screen that can be shown pages, looked at and acted on.

mod cdp;
mod chromium;
mod elements;
mod process;
mod screenshot;
mod site;

use std::path::Path;

use image::RgbImage;
use serde_json::Value;

pub use chromium::Chromium;
pub use process::close_all_browsers;
pub use screenshot::Screenshot;
pub use site::{SITE, Site};

use crate::error::Result;
use crate::geom::{OnScreen, Point, Rect};
use crate::keyword::keywords;
use crate::screen::Screen;
use crate::target::Chart;

pub trait Device {
    fn screen(&self) -> Screen;
    /// Forgets cookies, storage and history, shows a blank page, and serves `site` at [`SITE`].
    fn reset(&mut self, site: Site) -> Result<()>;
    /// The inner error says why the page did not load.
    fn open(&mut self, url: &str) -> Result<Result<(), String>>;
    /// Whether there was a page to go back to.
    fn back(&mut self) -> Result<bool>;
    fn click(&mut self, at: Point<OnScreen>) -> Result<()>;
    /// Replaces the focused field's text and returns what the field then holds; `None` if no field has the focus.
    fn fill(&mut self, text: &str) -> Result<Option<String>>;
    fn press_enter(&mut self) -> Result<()>;
    fn scroll(&mut self, by: [f64; 2]) -> Result<()>;
    /// The inner error is the script's own exception.
    fn evaluate(&mut self, script: &str) -> Result<Result<Value, String>>;
    fn screenshot(&mut self) -> Result<Screenshot>;
    fn view(&mut self) -> Result<View>;
    /// Dialogs and new tabs since the last call.
    fn take_notices(&mut self) -> Vec<String>;
}

pub struct View {
    pub url: String,
    /// What is on the screen, in document order.
    pub elements: Vec<Element>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Element {
    pub role: String,
    pub name: String,
    /// Its value and states, such as `checked`.
    pub state: String,
    pub editable: bool,
    /// The part of it that is on the screen.
    pub bounds: Rect<OnScreen>,
}

keywords! {
    /// What turns a chart into pixels.
    pub enum Capture {
        Render = "render",
        Chromium = "chromium",
    }
}

/// Takes charts' screenshots in one of the two ways.
pub struct Camera(Option<Chromium>);

impl Camera {
    pub fn new(capture: Capture, screen: Screen, executable: Option<&Path>) -> Result<Self> {
        Ok(Self((capture == Capture::Chromium).then(|| Chromium::launch(screen, executable)).transpose()?))
    }

    pub fn browser(&self) -> Option<&str> {
        self.0.as_ref().map(Chromium::version)
    }

    pub fn shoot(&mut self, chart: &Chart) -> Result<RgbImage> {
        match &mut self.0 {
            Some(browser) => browser.photograph(chart.page()),
            None => Ok(chart.pixels()),
        }
    }
}
