//! What a device may offer beyond a click, and the placeholders by which a tool is told of it.

use optotype_base::geom::{OnScreen, Point, Rect};
use optotype_chart::screen::Screen;
use serde_json::{Number, Value, json};

/// Places and distances are in the units of a click.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Gesture {
    DoubleClick(Point<OnScreen>),
    Move(Point<OnScreen>),
    Drag {
        from: Point<OnScreen>,
        to: Point<OnScreen>,
    },
    /// A tool that takes no place scrolls where the pointer is.
    Scroll {
        at: Point<OnScreen>,
        by: [f64; 2],
    },
    Resize(Screen),
    /// A quarter turn, to this orientation.
    Turn {
        to_landscape: bool,
    },
}

/// What a scroll's distance means to a device.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Distance {
    /// It takes only a direction.
    #[default]
    NotTaken,
    /// It moves by a wheel's notches, or by a finger, after which the page glides on.
    Rough,
    Exact,
}

#[derive(Clone, Copy, Debug, Default)]
pub struct Offered {
    pub double_click: bool,
    pub moves: bool,
    pub drag: bool,
    pub scroll_down: bool,
    pub scroll_across: bool,
    pub scroll_at_a_point: bool,
    pub distance: Distance,
    pub zoom: bool,
    pub resize: bool,
    pub turn: bool,
}

pub const PLACE: &[&str] = &["x", "y"];
pub const DRAG: &[&str] = &["x", "y", "to_x", "to_y"];
pub const REGION: &[&str] = &["x", "y", "width", "height", "right", "bottom"];

fn whole(number: f64) -> i64 {
    number.round() as i64
}

impl Gesture {
    /// Where the pointer must be when it begins.
    pub fn start(self) -> Option<Point<OnScreen>> {
        match self {
            Self::DoubleClick(at) | Self::Move(at) => Some(at),
            Self::Drag { from: at, .. } | Self::Scroll { at, .. } => Some(at),
            Self::Resize(_) | Self::Turn { .. } => None,
        }
    }

    pub fn placeholders(self) -> Value {
        let mut values = match self {
            Self::DoubleClick(_) | Self::Move(_) => json!({}),
            Self::Drag { to, .. } => json!({"to_x": whole(to.x), "to_y": whole(to.y)}),
            Self::Scroll { by, .. } => scroll_placeholders(by),
            Self::Resize(screen) => {
                let [width, height] = screen.points().map(whole);
                // By way of its text, a whole scale is sent as 3 and not as 3.0.
                let scale = screen.scale().to_string().parse::<Number>().ok();
                json!({"width": width, "height": height, "scale": scale})
            }
            Self::Turn { to_landscape: true } => json!({"orientation": "landscape"}),
            Self::Turn { .. } => json!({"orientation": "portrait"}),
        };
        if let Some(at) = self.start() {
            values["x"] = whole(at.x).into();
            values["y"] = whole(at.y).into();
        }
        values
    }
}

pub fn scroll_placeholders([dx, dy]: [f64; 2]) -> Value {
    let (direction, finger, key) = if dy > 0.0 {
        ("down", "up", "PageDown")
    } else if dy < 0.0 {
        ("up", "down", "PageUp")
    } else if dx > 0.0 {
        ("right", "left", "ArrowRight")
    } else {
        ("left", "right", "ArrowLeft")
    };
    json!({"direction": direction, "finger": finger, "key": key, "dx": dx as i64, "dy": dy as i64})
}

pub fn region_placeholders(region: Rect<OnScreen>) -> Value {
    let [x, y, right, bottom] = [region.left, region.top, region.right, region.bottom].map(whole);
    json!({
        "x": x,
        "y": y,
        "right": right,
        "bottom": bottom,
        "width": right - x,
        "height": bottom - y,
    })
}
