//! What a phone or a server must do to serve as a device.

use optotype_base::error::Result;
use optotype_base::geom::{OnScreen, Point, Rect};
use optotype_chart::screen::{Screen, ScreenInternals};

use super::dialog::Dialog;
use super::element::Element;
use super::gesture::{Distance, Gesture, Offered};
use super::remarks::Refusal;
use super::screenshot::Screenshot;
use super::seam::{Abilities, Attempted, View};

/// Stands for the address of a page, where the device does not give it.
pub const UNKNOWN_URL: &str = "not shown";
/// How many characters are deleted from a field that hides what it holds.
const ERASED_UNSEEN: usize = 32;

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
    /// The field that has the keyboard, from a device that can say so apart from its tree.
    fn active_field(&mut self) -> Result<Option<Element>> {
        Ok(None)
    }
    fn replace_text(&mut self, field: &Element, text: &str) -> Attempted;
    fn press_enter(&mut self) -> Attempted;
    fn scroll(&mut self, by: [f64; 2]) -> Attempted;
    fn perform(&mut self, _gesture: Gesture) -> Attempted {
        Ok(Err(Refusal::NoSuchTool))
    }
    fn zoom(&mut self, _region: Rect<OnScreen>) -> Attempted<Screenshot> {
        Ok(Err(Refusal::NoSuchTool))
    }
    fn put_back(&mut self, _page: Screen) -> Attempted {
        Ok(Ok(()))
    }
    fn screenshot(&mut self) -> Result<Screenshot>;
    fn view(&mut self) -> Result<View>;
    /// Whether a screenshot more or less makes no difference to what the next one gives.
    fn can_look_again(&self) -> bool {
        true
    }
    /// One that a server has told of. A phone's are on its screen.
    fn dialog(&self) -> Option<Dialog> {
        None
    }
    fn answer_dialog(&mut self, _accept: bool, _text: &str) -> Attempted {
        Ok(Err(Refusal::NoSuchTool))
    }
}

/// Where a finger goes down and comes up.
pub struct Drag {
    pub from: Point<OnScreen>,
    pub to: Point<OnScreen>,
}

impl Drag {
    /// One that scrolls by this many points, about the middle of the screen.
    pub fn scrolling(screen: Screen, by: [f64; 2]) -> Self {
        Self::about(screen.bounds().centre(), by)
    }

    pub fn about(middle: Point<OnScreen>, [across, down]: [f64; 2]) -> Self {
        Self {
            from: Point::new(middle.x + across / 2.0, middle.y + down / 2.0),
            to: Point::new(middle.x - across / 2.0, middle.y - down / 2.0),
        }
    }
}

/// What every phone offers. A finger does not hover, and its drag is a scroll.
pub fn offered_by_a_phone() -> Offered {
    Offered {
        scroll_down: true,
        scroll_across: true,
        distance: Distance::Rough,
        turn: true,
        ..Offered::default()
    }
}

/// How many deletions empty a field.
pub fn characters_in(field: &Element) -> usize {
    match &field.value {
        Some(value) => value.chars().count(),
        None => ERASED_UNSEEN,
    }
}
