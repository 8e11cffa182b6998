//! Tools whose points miss, and the figures that mend them.

use std::sync::Arc;

use optotype_base::finding::Finding;
use optotype_base::geom::{Delivered, OnScreen, Point};
use optotype_base::seeded::Draws;

use super::stack::{Act, Draw, Now, Quirk, Stack, figures, gives, ratio};
use crate::check::analysis::Check;

const FACTORS: &str = r"by (\d+\.\d+)(?: across and (\d+\.\d+))?";
const SHIFT: &str = r"[Aa]dd \((-?\d+), (-?\d+)\)";
const LANDS_OFF: &str = r"land \((-?\d+), (-?\d+)\) pt";

pub const FAULTS: &[Draw] = &[
    |stack, draws| stack.add(Mapped::scaled(Which::All, ratio(draws, 1.03, 2.0))),
    |stack, draws| stack.add(Mapped::scaled(Which::All, [2.0, 3.0][draws.below(2)])),
    |stack, draws| stack.add(Mapped::shifted(Which::All, shift(stack, draws, 0.0, 0.1))),
    // It takes the first click off the page, and a move can still find that.
    |stack, draws| {
        stack.offered.moves = true;
        let by = shift(stack, draws, 0.25, 0.4).map(|by| -by.abs());
        stack.add(Mapped::shifted(Which::All, by))
    },
    |stack, draws| {
        let side = [-1.0, 1.0][draws.below(2)];
        stack.origin = [side * draws.between(1920.0, 3840.0).round(), 0.0];
        stack.offered.moves = false;
        stack.add(Odd::CountsFromMainMonitor(stack.origin))
    },
    |stack, _| stack.add(Odd::Thousandths),
    |stack, draws| stack.add(Odd::Jitter(draws.between(0.03, 0.06))),
    |stack, draws| stack.add(Odd::OneSpot([0; 2].map(|_| draws.between(0.1, 0.9)))),
    |stack, draws| {
        let act = offered_pointing(stack, draws);
        stack.add(Mapped::scaled(Which::Only(act), ratio(draws, 1.25, 2.0)))
    },
    |stack, draws| {
        let act = offered_pointing(stack, draws);
        stack.add(Mapped::shifted(
            Which::Only(act),
            shift(stack, draws, 0.03, 0.06),
        ))
    },
    |stack, draws| {
        stack.offered.zoom = true;
        stack.add(Mapped::scaled(
            Which::Only(Act::Zoom),
            ratio(draws, 1.15, 2.0),
        ))
    },
    |stack, draws| {
        stack.offered.zoom = true;
        stack.add(Mapped::shifted(
            Which::Only(Act::Zoom),
            shift(stack, draws, 0.03, 0.1),
        ))
    },
    |stack, draws| {
        stack.add(Mapped::shifted(
            Which::OnceScrolled,
            shift(stack, draws, 0.03, 0.2),
        ))
    },
    |stack, _| stack.add(Odd::AddsTheScroll),
    |stack, _| {
        stack.offered.resize = true;
        stack.add(Odd::KeepsItsFirstSize)
    },
];

pub const TWINS: &[Draw] = &[|stack, draws| {
    stack.agent_converts = true;
    stack.add(Odd::Converted(ratio(draws, 1.1, 2.0)))
}];

/// At least 10 pt, and then these shares of the page.
fn shift(stack: &Stack, draws: &mut Draws, least: f64, most: f64) -> [f64; 2] {
    let sign = [-1.0, 1.0][draws.below(2)];
    let by = |side: f64| sign * (10.0 + draws.between(least, most) * side);
    stack.page.points().map(by)
}

fn offered_pointing(stack: &mut Stack, draws: &mut Draws) -> Act {
    let offered = &mut stack.offered;
    (offered.moves, offered.drag, offered.double_click) = (true, true, true);
    [Act::Move, Act::Drag, Act::DoubleClick][draws.below(3)]
}

/// The actions that a map applies to.
#[derive(Clone, Copy, Debug)]
enum Which {
    All,
    Only(Act),
    OnceScrolled,
    OnceResized,
}

impl Which {
    fn has(self, act: Act, now: &Now) -> bool {
        match self {
            Self::All => true,
            Self::Only(only) => act == only,
            Self::OnceScrolled => act == Act::Click && now.scroll != [0.0; 2],
            Self::OnceResized => now.page != now.first_page,
        }
    }
}

#[derive(Clone, Copy, Debug)]
struct Mapped {
    which: Which,
    gain: [f64; 2],
    shift_px: [f64; 2],
    shift_pt: [f64; 2],
}

impl Mapped {
    fn scaled(which: Which, gain: f64) -> Self {
        Self {
            which,
            gain: [gain; 2],
            shift_px: [0.0; 2],
            shift_pt: [0.0; 2],
        }
    }

    fn shifted(which: Which, shift_pt: [f64; 2]) -> Self {
        Self {
            shift_pt,
            ..Self::scaled(which, 1.0)
        }
    }

    /// What a fix's figures say to do.
    fn as_told(which: Which, finding: &Finding) -> Option<Arc<dyn Quirk>> {
        let mut map = Self::scaled(which, 1.0);
        match (
            &figures(FACTORS, &finding.fix)[..],
            &figures(SHIFT, &finding.fix)[..],
        ) {
            (&[both], _) => map.gain = [both; 2],
            (&[across, down], _) => map.gain = [across, down],
            (_, &[x, y]) if finding.fix.contains(") pt") => map.shift_pt = [x, y],
            (_, &[x, y]) => map.shift_px = [x, y],
            _ => panic!("{finding:?} gives no figure"),
        }
        Some(Arc::new(map))
    }
}

impl Quirk for Mapped {
    fn code(&self) -> Option<&'static str> {
        Some(match self.which {
            Which::All if self.gain == [1.0; 2] => "click_offset",
            Which::All => "click_scale",
            Which::Only(Act::Zoom) => "zoom_region",
            Which::Only(_) => "action_missed",
            Which::OnceScrolled => "click_after_scroll",
            Which::OnceResized => "click_after_resize",
        })
    }

    fn is_told_by(&self, finding: &Finding, check: &Check, _: &Stack) -> bool {
        let factors = figures(FACTORS, &finding.fix);
        let undoes = |factor: &f64| (factor * self.gain[0] - 1.0).abs() < 0.03;
        match (self.which, self.gain == [1.0; 2]) {
            (Which::All, false) => has_gain(check, self.gain),
            (_, false) => !factors.is_empty() && factors.iter().all(undoes),
            (Which::Only(Act::Zoom), true) => {
                let added = figures(SHIFT, &finding.fix);
                added.len() == 2 && (0..2).all(|n| (added[n] + self.shift_pt[n]).abs() <= 4.0)
            }
            (_, true) => gives(finding, LANDS_OFF, &self.shift_pt, 3.0),
        }
    }

    fn hides(&self, code: &str) -> bool {
        match self.which {
            // The factor that a tool states may be the right one. The rest are measured against clicks.
            Which::All => matches!(
                code,
                "wrong_claim" | "click_after_resize" | "action_missed" | "zoom_region"
            ),
            Which::OnceScrolled => hides_later_presses(code),
            Which::Only(Act::Zoom) => code == "zoom_no_detail",
            _ => false,
        }
    }

    fn remedy(&self, finding: &Finding) -> Option<Arc<dyn Quirk>> {
        Self::as_told(self.which, finding)
    }

    fn aim(&self, act: Act, at: Point<Delivered>, now: &Now) -> Point<Delivered> {
        let [x, y] = [0, 1].map(|n| [at.x, at.y][n] * self.gain[n] + self.shift_px[n]);
        if self.which.has(act, now) {
            Point::new(x, y)
        } else {
            at
        }
    }

    fn land(&self, act: Act, at: Point<OnScreen>, now: &Now) -> Point<OnScreen> {
        if self.which.has(act, now) {
            moved(at, self.shift_pt)
        } else {
            at
        }
    }
}

#[derive(Debug)]
pub enum Odd {
    Thousandths,
    /// Its remedy.
    ToThousandths,
    /// By up to this share of the page.
    Jitter(f64),
    /// In shares of the page.
    OneSpot([f64; 2]),
    CountsFromMainMonitor([f64; 2]),
    AddsTheScroll,
    KeepsItsFirstSize,
    /// Every action takes other units, and the user says that their agent converts.
    Converted(f64),
}

impl Quirk for Odd {
    fn code(&self) -> Option<&'static str> {
        Some(match self {
            Self::Thousandths => "click_scale",
            Self::Jitter(_) | Self::OneSpot(_) => "clicks_scatter",
            Self::CountsFromMainMonitor(_) => "clicks_lost",
            Self::AddsTheScroll => "click_after_scroll",
            Self::KeepsItsFirstSize => "click_after_resize",
            Self::Converted(_) | Self::ToThousandths => return None,
        })
    }

    fn is_told_by(&self, finding: &Finding, _: &Check, stack: &Stack) -> bool {
        let says = |words: &str| finding.message.contains(words);
        match self {
            Self::Thousandths => says("thousandths"),
            Self::Jitter(_) => !finding.fix.contains("ultiply"),
            Self::OneSpot(_) => says("one spot"),
            Self::CountsFromMainMonitor(origin) => {
                gives(finding, r"about \((-?\d+), (-?\d+)\)", origin, 3.0)
            }
            Self::AddsTheScroll => says("which is that distance"),
            Self::KeepsItsFirstSize => {
                gives(finding, r"from (\d+)x(\d+)", &stack.page.points(), 1.0) && says("% of")
            }
            Self::Converted(_) | Self::ToThousandths => false,
        }
    }

    fn hides(&self, code: &str) -> bool {
        match self {
            Self::AddsTheScroll => hides_later_presses(code),
            Self::KeepsItsFirstSize => code == "resize_failed",
            _ => !matches!(code, "channels_swapped" | "tone_changed" | "transparent"),
        }
    }

    fn remedy(&self, finding: &Finding) -> Option<Arc<dyn Quirk>> {
        match self {
            Self::Thousandths if finding.fix.contains("1000 over each side") => {
                Some(Arc::new(Self::ToThousandths))
            }
            Self::Thousandths | Self::CountsFromMainMonitor(_) => {
                Mapped::as_told(Which::All, finding)
            }
            Self::AddsTheScroll => Mapped::as_told(Which::OnceScrolled, finding),
            Self::KeepsItsFirstSize => Mapped::as_told(Which::OnceResized, finding),
            _ => None,
        }
    }

    fn aim(&self, _: Act, at: Point<Delivered>, now: &Now) -> Point<Delivered> {
        let (was, is) = (now.first_page.points(), now.page.points());
        let [across, down] = match self {
            Self::Thousandths => now.image.sides().map(|side| side / 1000.0),
            Self::ToThousandths => now.image.sides().map(|side| 1000.0 / side),
            Self::KeepsItsFirstSize => [0, 1].map(|axis| was[axis] / is[axis]),
            Self::Converted(gain) => [*gain; 2],
            _ => [1.0; 2],
        };
        Point::new(at.x * across, at.y * down)
    }

    fn land(&self, act: Act, at: Point<OnScreen>, now: &Now) -> Point<OnScreen> {
        let [width, height] = now.page.points();
        match *self {
            Self::Jitter(share) => {
                let mut draws = Draws::new(now.acts ^ share.to_bits(), "jitter");
                moved(
                    at,
                    [width, height].map(|side| side * draws.between(-share, share)),
                )
            }
            Self::OneSpot([across, down]) => Point::new(across * width, down * height),
            Self::CountsFromMainMonitor(origin) => moved(at, origin.map(|by| -by)),
            Self::AddsTheScroll if Which::OnceScrolled.has(act, now) => moved(at, now.scroll),
            _ => at,
        }
    }
}

fn moved(at: Point<OnScreen>, [across, down]: [f64; 2]) -> Point<OnScreen> {
    Point::new(at.x + across, at.y + down)
}

fn has_gain(check: &Check, gain: [f64; 2]) -> bool {
    let is_near = |trip: [f64; 2]| (0..2).all(|axis| (trip[axis] / gain[axis] - 1.0).abs() < 0.01);
    check.round_trip.is_some_and(is_near)
}

/// Nothing is pressed after a click that a scroll has moved.
fn hides_later_presses(code: &str) -> bool {
    let later = [
        "action_missed",
        "action_ignored",
        "not_doubled",
        "drag_not_held",
    ];
    later.contains(&code) || code == "click_after_resize"
}
