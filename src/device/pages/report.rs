//! What a page of charts tells its server. Places and sizes are in points.

use optotype_base::geom::{OnScreen, Point, Rect};
use optotype_chart::screen::Screen;
use serde::Deserialize;

#[derive(Clone, Debug, Deserialize)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub enum Report {
    /// The pages of earlier editions give only some of these.
    Drawn {
        chart: u64,
        screen: Option<Screen>,
        /// The size of all that can be scrolled to.
        document: Option<[f64; 2]>,
        /// Where the browser has its window among the monitors.
        window: Option<[f64; 2]>,
        /// The same of the page's own corner, as far as the window's size tells it.
        corner: Option<[f64; 2]>,
        /// It came some time after its cause, so a prompt screenshot may rightly lack it.
        #[serde(default)]
        is_late: bool,
    },
    /// The scripts that the browser has no font for.
    Fonts {
        missing: Vec<String>,
    },
    /// No chart fits the page.
    Failed {
        screen: String,
    },
    /// A button went down, or a finger tapped.
    Click {
        at: Point<OnScreen>,
    },
    Released {
        at: Point<OnScreen>,
    },
    /// The browser took two presses for a double click.
    Doubled {
        at: Point<OnScreen>,
    },
    Moved {
        at: Point<OnScreen>,
        is_held: bool,
    },
    /// A finger moved while it was down.
    Swiped,
    Wheeled {
        at: Point<OnScreen>,
    },
    /// It has begun to move, and will say when it rests.
    Scrolling,
    Rested {
        at: [f64; 2],
        /// How far it can be scrolled.
        room: [f64; 2],
    },
    Resized {
        points: [f64; 2],
    },
    /// The server keeps the latest, and never passes it on.
    Elements(PageElements),
    /// A whole click, and the button that it was on.
    Hit {
        element: Option<String>,
        at: Point<OnScreen>,
    },
}

/// Where the page's real elements are.
#[derive(Clone, Debug, Deserialize)]
pub struct PageElements {
    pub screen: Screen,
    pub scrolled: [f64; 2],
    pub all: Vec<PageElement>,
}

#[derive(Clone, Debug, Deserialize)]
pub struct PageElement {
    pub name: String,
    pub bounds: Rect<OnScreen>,
    /// The corner of the frame that it is in.
    pub frame: Option<Point<OnScreen>>,
}
