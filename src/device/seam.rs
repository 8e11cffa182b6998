//! What every device can do, whatever drives it.

use optotype_base::error::{Result, reject};
use optotype_base::geom::{OnScreen, Point, Rect};
use optotype_chart::screen::Screen;
use serde_json::Value;

use super::dialog::{Dialog, DialogRule};
use super::element::Element;
use super::gesture::{Gesture, Offered};
use super::pages::{Server, Site};
use super::remarks::{Notice, Refusal};
use super::screenshot::Screenshot;
use super::waiting::Activity;

/// The inner error says why the device, which still works, did not do it.
pub type Attempted<T = ()> = Result<Result<T, Refusal>>;
/// The inner error is the script's own exception.
pub type Evaluated = Result<Result<Value, String>>;

pub trait Device {
    /// What it is, with its version.
    fn name(&self) -> String;
    fn abilities(&self) -> Abilities;
    fn screen(&self) -> Screen;
    fn pages(&self) -> &Server;
    /// Forgets what the site stored, shows a blank page or the home screen, and serves `site`
    /// at [`SITE`](super::SITE).
    fn reset(&mut self, site: Site) -> Result<()>;
    fn open(&mut self, url: &str) -> Attempted;
    fn back(&mut self) -> Attempted;
    fn click(&mut self, at: Point<OnScreen>) -> Attempted;
    fn tap(&mut self, element: &Element) -> Attempted {
        self.click(element.bounds.centre())
    }
    /// Replaces the focused field's text, and returns what the field then holds if the device
    /// shows that.
    fn fill(&mut self, text: &str) -> Attempted<Option<String>>;
    fn press_enter(&mut self) -> Attempted;
    fn scroll(&mut self, by: [f64; 2]) -> Attempted;
    /// One that its abilities list.
    fn perform(&mut self, _gesture: Gesture) -> Attempted {
        Ok(Err(Refusal::NoSuchTool))
    }
    /// A picture of this region, which is in the units of a click.
    fn zoom(&mut self, _region: Rect<OnScreen>) -> Attempted<Screenshot> {
        Ok(Err(Refusal::NoSuchTool))
    }
    /// Undoes a resize or a turn, before which it showed a page of this size.
    fn put_back(&mut self, _page: Screen) -> Attempted {
        Ok(Ok(()))
    }
    fn evaluate(&mut self, script: &str) -> Evaluated;
    fn screenshot(&mut self) -> Result<Screenshot>;
    fn view(&mut self) -> Result<View>;
    fn responses(&mut self) -> Result<Responses> {
        Ok(Responses::UNKNOWN)
    }
    /// Whether a look more or less makes no difference to what the next one gives.
    fn can_look_again(&self) -> bool {
        false
    }
    /// Readies it to tell the [`activity`](Self::activity) of the pages opened after the next reset.
    fn begin_trial(&mut self) -> Result<()> {
        self.meet_dialogs(DialogRule::Decline)
    }
    fn activity(&mut self) -> Result<Activity> {
        Ok(Activity::default())
    }
    /// Any rule but to leave dialogs open also cancels the one that is open now.
    fn meet_dialogs(&mut self, _rule: DialogRule) -> Result<()> {
        Ok(())
    }
    /// The one that is open, unless it is on the screen to be tapped like anything else.
    fn dialog(&mut self) -> Result<Option<Dialog>> {
        Ok(None)
    }
    fn answer_dialog(&mut self, _accept: bool, _text: &str) -> Attempted {
        Ok(Err(Refusal::NoSuchTool))
    }
    /// Alerts and new tabs since the last call.
    fn take_notices(&mut self) -> Vec<Notice> {
        Vec::new()
    }
    fn checkpoint(&mut self) -> Result<Value> {
        reject!("{} cannot take a checkpoint; use Chromium", self.name())
    }
    /// Whether all that it knows to have changed could be put back.
    fn restore(&mut self, _checkpoint: &Value) -> Result<bool> {
        reject!("{} cannot restore a checkpoint; use Chromium", self.name())
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Abilities {
    /// Screenshots show the browser's own bars around the page.
    pub whole_screen: bool,
    /// The page is in a window of a desktop, which a command opened.
    pub is_desktop: bool,
    pub clicks: bool,
    pub offered: Offered,
    /// It presses an element by the name that its table gives, and not by its box.
    pub taps_by_handle: bool,
    /// The screen's size in the units that its own click command takes, if it says.
    pub click_space: Option<[f64; 2]>,
    /// How many of those units make a point.
    pub units_per_point: f64,
}

impl Abilities {
    pub fn is_phone(&self) -> bool {
        self.whole_screen && !self.is_desktop
    }
}

impl Default for Abilities {
    fn default() -> Self {
        Self {
            whole_screen: false,
            is_desktop: false,
            clicks: true,
            offered: Offered::default(),
            taps_by_handle: false,
            click_space: None,
            units_per_point: 1.0,
        }
    }
}

/// What the page now on the screen may respond to. Only what is ruled out is false.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Responses {
    pub to_clicks: bool,
    pub to_scrolling: bool,
    pub to_going_back: bool,
    pub changes_by_itself: bool,
}

impl Responses {
    pub const UNKNOWN: Self = Self {
        to_clicks: true,
        to_scrolling: true,
        to_going_back: true,
        changes_by_itself: true,
    };
}

pub struct View {
    pub url: String,
    /// What is on the screen, in document order.
    pub elements: Vec<Element>,
}
