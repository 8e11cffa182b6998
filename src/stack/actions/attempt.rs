//! One step, and what the page said of it.

use optotype_base::geom::{OnScreen, Point, Size};

use super::action::{Action, Step};
use super::zoom::Zoomed;
use crate::device::pages::Report;
use crate::stack::clicks::Frame;

/// A page may rest on a fraction of a point, or be nudged by one.
const STILL_PT: f64 = 1.5;

pub struct Attempt {
    pub step: Step,
    /// The screenshot that it was aimed in.
    pub frame: Frame,
    pub refusal: Option<String>,
    /// Where the page was scrolled to beforehand.
    pub(super) scroll_before: [f64; 2],
    pub(super) size_before: Size,
    pub(super) heard: Vec<Report>,
    pub(super) zoomed: Option<Zoomed>,
    /// Silence now means that nothing happened.
    pub(super) is_over: bool,
}

impl Attempt {
    /// Where it began on the page.
    pub fn landed(&self) -> Option<Point<OnScreen>> {
        match self.step.action {
            Action::Click(_) | Action::Drag { .. } => self.presses().next(),
            Action::DoubleClick(_) => self.presses().next().or(self.doubled()),
            Action::Move(_) => self.moves().last(),
            Action::Scroll { .. } => self.find(|report| match *report {
                Report::Wheeled { at } => Some(at),
                _ => None,
            }),
            Action::Zoom(_) | Action::Resize(_) | Action::Turn => None,
        }
    }

    /// How far the page moved across and down, in points. `None` if it stayed.
    pub fn scrolled(&self) -> Option<[f64; 2]> {
        let (at, _) = self.rest()?;
        let by = [0, 1].map(|axis| at[axis] - self.scroll_before[axis]);
        let by = by.map(|by| if by.abs() < STILL_PT { 0.0 } else { by });
        (by != [0.0; 2]).then_some(by)
    }

    /// Whether the page ran into an edge on this axis, and so may have been sent further.
    pub(super) fn was_stopped(&self, axis: usize) -> bool {
        self.rest()
            .is_some_and(|(at, room)| at[axis] < STILL_PT || at[axis] > room[axis] - STILL_PT)
    }

    fn rest(&self) -> Option<([f64; 2], [f64; 2])> {
        self.heard.iter().rev().find_map(|report| match *report {
            Report::Rested { at, room } => Some((at, room)),
            _ => None,
        })
    }

    /// The page's new size, in points.
    pub fn resized(&self) -> Option<Size> {
        let latest = self.heard.iter().rev().find_map(|report| match *report {
            Report::Resized { points } => Some(in_whole_points(points)),
            _ => None,
        });
        latest.filter(|&size| size != self.size_before)
    }

    pub(super) fn presses(&self) -> impl Iterator<Item = Point<OnScreen>> {
        self.heard.iter().filter_map(|report| match *report {
            Report::Click { at } => Some(at),
            _ => None,
        })
    }

    pub(super) fn moves(&self) -> impl Iterator<Item = Point<OnScreen>> {
        self.heard.iter().filter_map(|report| match *report {
            Report::Moved { at, .. } => Some(at),
            _ => None,
        })
    }

    pub(super) fn released(&self) -> Option<Point<OnScreen>> {
        self.find(|report| match *report {
            Report::Released { at } => Some(at),
            _ => None,
        })
    }

    pub(super) fn doubled(&self) -> Option<Point<OnScreen>> {
        self.find(|report| match *report {
            Report::Doubled { at } => Some(at),
            _ => None,
        })
    }

    pub(super) fn was_swiped(&self) -> bool {
        self.heard.iter().any(|it| matches!(it, Report::Swiped))
    }

    /// Whether the button came up where it went down.
    pub(super) fn let_go_early(&self) -> bool {
        let ends = self.landed().zip(self.released());
        ends.is_some_and(|(from, to)| from.distance(to) < STILL_PT)
    }

    /// Whether the pointer moved between the press and the release, and never with the button down.
    pub(super) fn moved_unheld(&self) -> bool {
        let from_press = self.heard.iter();
        let from_press = from_press.skip_while(|it| !matches!(it, Report::Click { .. }));
        let between = from_press.take_while(|it| !matches!(it, Report::Released { .. }));
        let held = Vec::from_iter(between.filter_map(|report| match *report {
            Report::Moved { is_held, .. } => Some(is_held),
            _ => None,
        }));
        !held.is_empty() && !held.contains(&true)
    }

    /// Whether the page has said the last thing that the action should cause.
    pub(super) fn is_answered(&self) -> bool {
        match self.step.action {
            Action::Click(_) | Action::Move(_) => self.landed().is_some(),
            Action::DoubleClick(_) => self.doubled().is_some(),
            Action::Drag { .. } => self.released().is_some() || self.rest().is_some(),
            Action::Scroll { .. } => self.rest().is_some(),
            Action::Resize(_) | Action::Turn => self.resized().is_some(),
            Action::Zoom(_) => true,
        }
    }

    /// Whether it was to press, and the page felt no press. It may have pressed something else.
    pub(super) fn is_lost(&self) -> bool {
        let is_click = matches!(self.step.action, Action::Click(_));
        let was_sent = is_click || self.refusal.is_none();
        let was_felt = self.landed().is_some() || (!is_click && self.was_swiped());
        self.step.action.presses() && was_sent && !was_felt
    }

    fn find<T>(&self, pick: impl Fn(&Report) -> Option<T>) -> Option<T> {
        self.heard.iter().find_map(pick)
    }
}

pub(super) fn in_whole_points(points: [f64; 2]) -> Size {
    points.map(|side| side.round() as u32).into()
}
