//! Tools that scroll, double-click, drag, resize or zoom wrongly, and sound ones that do so oddly.

use std::sync::Arc;

use image::RgbImage;
use image::imageops::replace;
use optotype_base::finding::Finding;
use optotype_base::geom::Size;

use super::stack::{Act, Draw, Now, Quirk, Stack, figures, gives, ratio};
use crate::check::analysis::Check;
use crate::device::Distance;
use crate::device::pages::Report;

pub const FAULTS: &[Draw] = &[
    |stack, draws| {
        stack.offered.scroll_across = true;
        stack.add(Scroll::Inverted(
            [[-1.0, -1.0], [1.0, -1.0], [-1.0, 1.0]][draws.below(3)],
        ))
    },
    |stack, _| stack.add(Scroll::Unsigned),
    |stack, _| stack.add(Scroll::AxesSwapped),
    |stack, draws| stack.add(Scroll::Scaled(draws.between(15.0, 120.0))),
    |stack, draws| {
        // A pixel is then a point, and a distance has only one reading.
        (stack.shrink, stack.page) = ([1.0; 2], stack.page.pixels().to_string().parse().unwrap());
        stack.add(Scroll::Scaled(ratio(draws, 2.0, 6.0)))
    },
    |stack, _| stack.add(Scroll::Dead),
    |stack, _| stack.add(Scroll::NotPictured),
    |stack, draws| with_all(stack).add([Press::TwoSingles, Press::OneSingle][draws.below(2)]),
    |stack, draws| {
        let ways = [Press::LetGoEarly, Press::MovedUnheld, Press::NeverPressed];
        with_all(stack).add(ways[draws.below(3)])
    },
    |stack, draws| {
        let act = [Act::Move, Act::Drag, Act::DoubleClick][draws.below(3)];
        with_all(stack).add(Press::Ignored(act))
    },
    |stack, draws| {
        (stack.offered.resize, stack.offered.turn) = (draws.below(3) > 0, true);
        stack.add(Window::Stays)
    },
    |stack, draws| {
        stack.offered.zoom = true;
        stack.shrink = [draws.between(0.45, 0.8); 2];
        stack.add(Zoom::OfTheScreenshot(draws.between(1.0, 3.0)))
    },
];

pub const TWINS: &[Draw] = &[
    |stack, _| stack.add(Scroll::InImagePixels(stack.page.scale() * stack.shrink[1])),
    |stack, draws| stack.add(Scroll::InNotches([100.0, 120.0][draws.below(2)])),
    |stack, _| {
        stack.offered.distance = Distance::NotTaken;
        stack.add(Scroll::ByKeys)
    },
    |stack, draws| {
        (stack.offered.moves, stack.offered.drag) = (false, false);
        stack.add(Scroll::Flung(draws.between(0.8, 5.0)))
    },
    |stack, draws| {
        let acts = [
            Act::Move,
            Act::Drag,
            Act::DoubleClick,
            Act::Scroll,
            Act::Zoom,
            Act::Resize,
        ];
        with_all(stack).add(Press::Refused(acts[draws.below(acts.len())]))
    },
    |stack, _| with_all(stack).add(Press::MovesFirst),
    |stack, draws| {
        stack.offered.resize = true;
        stack.add(Window::HasBars([
            draws.between(0.0, 16.0),
            draws.between(40.0, 140.0),
        ]))
    },
    |stack, draws| {
        stack.offered.zoom = true;
        stack.add(Zoom::Enlarged(draws.between(1.0, 3.0)))
    },
];

fn with_all(stack: &mut Stack) -> &mut Stack {
    let offered = &mut stack.offered;
    (offered.moves, offered.drag, offered.double_click) = (true, true, true);
    stack
}

#[derive(Debug)]
enum Scroll {
    /// The sign of each axis.
    Inverted([f64; 2]),
    Unsigned,
    AxesSwapped,
    Scaled(f64),
    Dead,
    /// The screenshot is clipped from the document's corner.
    NotPictured,
    /// With this many to a point.
    InImagePixels(f64),
    InNotches(f64),
    ByKeys,
    /// By a finger, after which the page glides on.
    Flung(f64),
}

impl Quirk for Scroll {
    fn code(&self) -> Option<&'static str> {
        match self {
            Self::Inverted(_) | Self::Unsigned | Self::AxesSwapped => Some("scroll_direction"),
            Self::Scaled(_) => Some("scroll_distance"),
            Self::Dead | Self::NotPictured => Some("scroll_ignored"),
            _ => None,
        }
    }

    fn is_told_by(&self, finding: &Finding, _: &Check, _: &Stack) -> bool {
        let bids = |words: &str| finding.fix.contains(words);
        match *self {
            Self::Inverted([across, down]) => {
                bids("horizontal") == (across < 0.0) && bids("vertical") == (down < 0.0)
            }
            Self::Unsigned => bids("Keep the sign"),
            Self::AxesSwapped => bids("its own axis"),
            Self::Scaled(gain) => gives(finding, r"or ([\d.]+) times", &[gain], 0.03 * gain),
            Self::Dead => finding.message.contains("did not move"),
            _ => finding.message.contains("did not follow"),
        }
    }

    fn hides(&self, code: &str) -> bool {
        let comes_later = code.starts_with("action") || code.starts_with("click_after");
        let is_a_press = comes_later || matches!(code, "not_doubled" | "drag_not_held");
        code.starts_with("scroll")
            || code == "click_after_scroll"
            || (matches!(self, Self::NotPictured) && (is_a_press || code == "resize_failed"))
    }

    fn remedy(&self, finding: &Finding) -> Option<Arc<dyn Quirk>> {
        let sign = |axis| {
            if finding.fix.contains(axis) {
                -1.0
            } else {
                1.0
            }
        };
        Some(Arc::new(match self {
            Self::Inverted(_) => Self::Inverted(["horizontal", "vertical"].map(sign)),
            Self::Scaled(_) => Self::Scaled(1.0 / figures(r"by ([\d.]+) before", &finding.fix)[0]),
            _ => return None,
        }))
    }

    fn scroll(&self, by @ [across, down]: [f64; 2], now: &Now) -> [f64; 2] {
        let sign = |by: f64| by.clamp(-1.0, 1.0);
        match *self {
            Self::Inverted(signs) => [across * signs[0], down * signs[1]],
            Self::Unsigned => by.map(f64::abs),
            Self::AxesSwapped => [down, across],
            Self::Scaled(gain) | Self::Flung(gain) => by.map(|by| by * gain),
            Self::Dead => [0.0; 2],
            Self::NotPictured => by,
            Self::InImagePixels(to_a_point) => by.map(|by| by / to_a_point),
            Self::InNotches(notch) => by.map(|by| (by / notch).round() * notch),
            Self::ByKeys => [
                40.0 * sign(across),
                0.875 * now.page.points()[1] * sign(down),
            ],
        }
    }

    fn spoil_events(&self, act: Act, events: &mut Vec<Report>) {
        match self {
            Self::Flung(_) if act == Act::Scroll => *events = vec![Report::Swiped],
            Self::ByKeys if act == Act::Scroll => events.clear(),
            _ => {}
        }
    }

    fn spoil_scrolled(&self, page: &mut RgbImage, [across, down]: [f64; 2]) {
        if matches!(self, Self::NotPictured) {
            let mut document = RgbImage::from_pixel(page.width(), page.height(), [255; 3].into());
            replace(&mut document, page, across as i64, down as i64);
            *page = document;
        }
    }
}

#[derive(Clone, Copy, Debug)]
enum Press {
    TwoSingles,
    OneSingle,
    LetGoEarly,
    MovedUnheld,
    NeverPressed,
    Ignored(Act),
    Refused(Act),
    /// The pointer is seen to arrive before each press.
    MovesFirst,
}

impl Quirk for Press {
    fn code(&self) -> Option<&'static str> {
        match self {
            Self::TwoSingles | Self::OneSingle => Some("not_doubled"),
            Self::LetGoEarly | Self::MovedUnheld | Self::NeverPressed => Some("drag_not_held"),
            Self::Ignored(_) => Some("action_ignored"),
            Self::Refused(_) | Self::MovesFirst => None,
        }
    }

    fn is_told_by(&self, finding: &Finding, _: &Check, _: &Stack) -> bool {
        finding.message.contains(match self {
            Self::TwoSingles => "2 single clicks",
            Self::OneSingle => "one click",
            Self::LetGoEarly => "came up where it went down",
            Self::MovedUnheld => "with no button down",
            Self::NeverPressed => "never went down",
            Self::Ignored(Act::Move) => "A move never",
            Self::Ignored(Act::Drag) => "A drag never",
            _ => "A double click never",
        })
    }

    fn hides(&self, code: &str) -> bool {
        let others = [
            "action_missed",
            "action_ignored",
            "not_doubled",
            "drag_not_held",
        ];
        let stops_the_course = matches!(self, Self::Ignored(_) | Self::NeverPressed);
        others.contains(&code)
            || (stops_the_course && (code.starts_with("click") || code == "resize_failed"))
    }

    fn refuses(&self, act: Act) -> bool {
        matches!(*self, Self::Refused(refused) if refused == act)
    }

    fn spoil_events(&self, act: Act, events: &mut Vec<Report>) {
        let unheld = |at| Report::Moved { at, is_held: false };
        match (*self, act, &events[..]) {
            (Self::TwoSingles, Act::DoubleClick, _) => events.truncate(4),
            (Self::OneSingle, Act::DoubleClick, _) => events.truncate(2),
            (Self::Ignored(ignored), ..) if ignored == act => events.clear(),
            (Self::MovesFirst, _, &[Report::Click { at }, ..]) => events.insert(0, unheld(at)),
            (_, Act::Drag, &[Report::Click { at }, _, Report::Released { at: to }]) => match self {
                Self::LetGoEarly => {
                    *events = vec![Report::Click { at }, Report::Released { at }, unheld(to)]
                }
                Self::MovedUnheld => events[1] = unheld(to),
                Self::NeverPressed => *events = vec![unheld(at), unheld(to)],
                _ => {}
            },
            _ => {}
        }
    }
}

#[derive(Debug)]
enum Window {
    Stays,
    /// It is the window that is sized, and these points of it are not the page.
    HasBars([f64; 2]),
}

impl Quirk for Window {
    fn code(&self) -> Option<&'static str> {
        matches!(self, Self::Stays).then_some("resize_failed")
    }

    fn is_told_by(&self, finding: &Finding, _: &Check, stack: &Stack) -> bool {
        let gives_the_asked = !stack.offered.resize || finding.message.contains("resize to");
        gives_the_asked && gives(finding, r"still (\d+)x(\d+)", &stack.page.points(), 1.0)
    }

    fn resize(&self, asked: [f64; 2], now: &Now) -> [f64; 2] {
        match self {
            Self::Stays => now.page.points(),
            Self::HasBars(bars) => [0, 1].map(|axis| (asked[axis] - bars[axis]).round()),
        }
    }
}

/// Each is enlarged by this factor.
#[derive(Debug)]
enum Zoom {
    OfTheScreenshot(f64),
    Enlarged(f64),
}

impl Quirk for Zoom {
    fn code(&self) -> Option<&'static str> {
        matches!(self, Self::OfTheScreenshot(_)).then_some("zoom_no_detail")
    }

    fn is_told_by(&self, finding: &Finding, _: &Check, stack: &Stack) -> bool {
        gives(
            finding,
            r"has ([\d.]+) times",
            &[1.0 / stack.shrink[0]],
            0.06,
        )
    }

    fn spoil_zoom(&self, cut: &mut RgbImage, stack: &Stack) {
        let (Self::OfTheScreenshot(times) | Self::Enlarged(times)) = *self;
        if matches!(self, Self::OfTheScreenshot(_)) {
            let shrunk = stack.shrunk([cut.width(), cut.height()].map(f64::from));
            *cut = stack.resized(cut.clone(), shrunk);
        }
        let sides = [cut.width(), cut.height()].map(|side| (f64::from(side) * times) as u32);
        *cut = stack.resized(cut.clone(), Size::from(sides));
    }
}
