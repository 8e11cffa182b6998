//! The change of size in the course, and how it is judged.

use optotype_base::finding::Finding;
use optotype_base::geom::Size;

use super::action::{Action, Part, Step};
use super::attempt::in_whole_points;
use super::course::Course;
use super::findings::{NeverResized, NeverTurned, ResizedAmiss};
use super::offer::Offer;
use crate::stack::clicks::Frame;

/// Each side changes by another factor, so that clicks which keep the old size show it.
const SHRINK: [f64; 2] = [0.8, 0.9];
/// Browsers keep a window this wide, and a chart needs some height. A smaller page is enlarged.
const LEAST_PT: [f64; 2] = [520.0, 400.0];
/// A tool may size the window, whose borders and bars take this much from the page.
const BARS_PT: [f64; 2] = [40.0, 220.0];

impl Course {
    pub(super) fn next_resizing(&self, offer: &Offer, frame: &Frame) -> Option<Step> {
        if self.of(Part::Resize).count() > 0 {
            return None;
        }
        let now = frame.page_size();
        // If the user's size has not taken, that is the one to try.
        let asked = offer.asked_size.filter(|&asked| !is_near(now, asked));
        let action = match (offer.resize, offer.turn) {
            (true, _) => Action::Resize(asked.unwrap_or(another_size(now))),
            (false, true) => Action::Turn,
            (false, false) => return None,
        };
        Some(Step::of(Part::Resize, action))
    }

    /// Leaves the window as it was found.
    pub(super) fn next_restoring(&self) -> Option<Step> {
        let change = self.of(Part::Resize).next()?;
        let got = change.resized()?;
        let action = match change.step.action {
            Action::Resize(asked) if is_near(got, asked) => {
                let bars = |axis: usize| asked.sides()[axis] - got.sides()[axis];
                let was = change.size_before.sides();
                Action::Resize(in_whole_points([0, 1].map(|axis| was[axis] + bars(axis))))
            }
            Action::Resize(_) => Action::Resize(change.size_before),
            turn => turn,
        };
        Some(Step::of(Part::Restore, action))
    }

    /// The second is of a change that did nothing at all.
    pub(super) fn judge_size(&self) -> (Option<Finding>, Option<Finding>) {
        let Some(change) = self.carried_out(Part::Resize).next() else {
            return (None, None);
        };
        let was = change.size_before;
        match (change.step.action, change.resized()) {
            (Action::Resize(asked), None) => (None, Some(NeverResized(asked, was).raise())),
            (Action::Resize(asked), Some(got))
                if !is_near(got, asked) && !is_held(got, asked, was) =>
            {
                (Some(ResizedAmiss(asked, got).raise()), None)
            }
            (Action::Turn, None) => (None, Some(NeverTurned(was).raise())),
            _ => (None, None),
        }
    }
}

fn another_size(now: Size) -> Size {
    in_whole_points([0, 1].map(|axis| {
        let side = now.sides()[axis];
        match side * SHRINK[axis] {
            less if less >= LEAST_PT[axis] => less,
            _ => (side / SHRINK[axis]).max(LEAST_PT[axis]),
        }
    }))
}

fn is_near(page: Size, asked: Size) -> bool {
    (0..2).all(|axis| (-1.0..=BARS_PT[axis]).contains(&(asked.sides()[axis] - page.sides()[axis])))
}

/// Whether a window's least size, or its screen's, may have stopped it on the way.
fn is_held(got: Size, asked: Size, was: Size) -> bool {
    (0..2).all(|axis| {
        let [got, asked, was] = [got, asked, was].map(|size| size.sides()[axis]);
        let could_not_grow = asked > was && got >= was - BARS_PT[axis] && got <= asked;
        let could_not_shrink = asked < LEAST_PT[axis] && (asked..=LEAST_PT[axis]).contains(&got);
        could_not_grow || could_not_shrink || (-1.0..=BARS_PT[axis]).contains(&(asked - got))
    })
}
