//! A device whose browser is not ours: it is shown our pages at their real address, and only they can run scripts.

use std::time::Duration;

use optotype_base::error::{Error, Result};
use optotype_base::geom::{OnScreen, Point};
use optotype_chart::screen::Screen;
use serde_json::Value;

use crate::device::pages::{SITE, Server, Site};
use crate::device::{Abilities, Attempted, Device, Element, NO_FOCUS, Screenshot, View};

const PAGE_LOAD: Duration = Duration::from_secs(10);
/// A phone answers at once, and then animates or loads.
const AFTER_ACTION: Duration = Duration::from_millis(400);
const AFTER_OPENING_ELSEWHERE: Duration = Duration::from_secs(2);

/// What WebDriverAgent, adb and MCP servers each do in their own way.
pub trait Driver {
    fn name(&self) -> String;
    fn abilities(&self) -> Abilities;
    fn screen(&self) -> Screen;
    /// Leaves the last page, so that the next trial cannot see it.
    fn blank(&mut self) -> Result<()>;
    fn open(&mut self, url: &str) -> Attempted;
    fn back(&mut self) -> Attempted;
    fn click(&mut self, at: Point<OnScreen>) -> Attempted;
    fn tap(&mut self, element: &Element) -> Attempted {
        self.click(element.bounds.centre())
    }
    fn replace_text(&mut self, field: &Element, text: &str) -> Attempted;
    fn press_enter(&mut self) -> Attempted;
    fn scroll(&mut self, by: [f64; 2]) -> Attempted;
    fn screenshot(&mut self) -> Result<Screenshot>;
    fn view(&mut self) -> Result<View>;
}

/// Where a finger goes down and comes up, in points, to scroll `by` about the middle of the screen.
pub fn drag(screen: Screen, by: [f64; 2]) -> [[f64; 2]; 2] {
    [0.5, -0.5].map(|side| [0, 1].map(|axis| screen.points()[axis] / 2.0 + side * by[axis]))
}

pub struct Remote {
    driver: Box<dyn Driver>,
    pages: Server,
    /// The field that was tapped last, for a tree that does not show the focus.
    tapped_field: Option<Element>,
}

impl Remote {
    pub fn new(driver: Box<dyn Driver>, pages: Server) -> Self {
        Self {
            driver,
            pages,
            tapped_field: None,
        }
    }

    fn origin(&self) -> String {
        format!("http://{}", self.pages.address)
    }

    fn act(&mut self, action: impl FnOnce(&mut dyn Driver) -> Attempted) -> Attempted {
        let outcome = action(&mut *self.driver)?;
        if self.abilities().whole_screen {
            std::thread::sleep(AFTER_ACTION);
        }
        Ok(outcome)
    }

    fn focused_field(&mut self) -> Result<Option<Element>> {
        let fields: Vec<Element> = self
            .view()?
            .elements
            .into_iter()
            .filter(|element| element.editable)
            .collect();
        let was_tapped = |field: &&Element| {
            self.tapped_field
                .as_ref()
                .is_some_and(|tapped| (&tapped.name, tapped.bounds) == (&field.name, field.bounds))
        };
        let focused = fields.iter().find(|field| field.state.ends_with("focused"));
        // A keyboard may have pushed the field up the screen.
        let by_name = |field: &&Element| {
            self.tapped_field
                .as_ref()
                .is_some_and(|tapped| tapped.name == field.name)
        };
        Ok(focused
            .or(fields.iter().find(was_tapped))
            .or(fields.iter().find(by_name))
            .cloned())
    }
}

impl Device for Remote {
    fn name(&self) -> String {
        self.driver.name()
    }

    fn abilities(&self) -> Abilities {
        self.driver.abilities()
    }

    fn screen(&self) -> Screen {
        self.driver.screen()
    }

    fn pages(&self) -> &Server {
        &self.pages
    }

    fn reset(&mut self, site: Site) -> Result<()> {
        self.tapped_field = None;
        self.act(|driver| driver.blank().map(Ok))?
            .unwrap_or_default();
        self.pages.serve(site);
        Ok(())
    }

    fn open(&mut self, url: &str) -> Attempted {
        self.tapped_field = None;
        if url == "about:blank" {
            return self.act(|driver| driver.blank().map(Ok));
        }
        let Some(path) = url
            .strip_prefix(SITE)
            .filter(|path| path.is_empty() || path.starts_with('/'))
        else {
            let outcome = self.driver.open(url)?;
            if self.abilities().whole_screen {
                std::thread::sleep(AFTER_OPENING_ELSEWHERE);
            }
            return Ok(outcome);
        };
        let (address, before) = (format!("{}{path}", self.origin()), self.pages.latest_page());
        let outcome = self.act(|driver| driver.open(&address))?;
        let silent = outcome.is_ok() && !self.pages.wait_for_page_after(before, PAGE_LOAD);
        Ok(if silent {
            Err(self.pages.unreached())
        } else {
            outcome
        })
    }

    fn back(&mut self) -> Attempted {
        self.tapped_field = None;
        self.act(|driver| driver.back())
    }

    fn click(&mut self, at: Point<OnScreen>) -> Attempted {
        self.tapped_field = None;
        self.act(|driver| driver.click(at))
    }

    fn tap(&mut self, element: &Element) -> Attempted {
        self.tapped_field = element.editable.then(|| element.clone());
        self.act(|driver| driver.tap(element))
    }

    fn fill(&mut self, text: &str) -> Attempted<Option<String>> {
        // Keys that are sent with no focus vanish, and the device says nothing.
        let Some(field) = self.focused_field()? else {
            return Ok(Err(NO_FOCUS.into()));
        };
        if let Err(refusal) = self.act(|driver| driver.replace_text(&field, text))? {
            return Ok(Err(refusal));
        }
        Ok(Ok(self.focused_field()?.and_then(|field| field.value)))
    }

    fn press_enter(&mut self) -> Attempted {
        self.act(|driver| driver.press_enter())
    }

    fn scroll(&mut self, by: [f64; 2]) -> Attempted {
        self.act(|driver| driver.scroll(by))
    }

    fn evaluate(&mut self, script: &str) -> Attempted<Value> {
        self.pages.evaluate(script, PAGE_LOAD).ok_or_else(|| {
            Error::Unavailable(format!(
                "{} is not showing one of the task's pages, so it cannot be read",
                self.name()
            ))
        })
    }

    fn screenshot(&mut self) -> Result<Screenshot> {
        self.driver.screenshot()
    }

    fn view(&mut self) -> Result<View> {
        // The port differs from run to run, and prompts must not.
        let (mut view, address) = (self.driver.view()?, self.pages.address.to_string());
        let names = view
            .elements
            .iter_mut()
            .flat_map(|element| [&mut element.name, &mut element.state]);
        for text in names.chain([&mut view.url]) {
            *text = text.replace(&address, SITE.trim_start_matches("http://"));
        }
        Ok(view)
    }
}
