//! Judges where later actions land. What they share with the opening clicks has been said of those.

use optotype_base::finding::{Finding, Severity};
use optotype_base::geom::{Delivered, OnScreen, Point};

use super::action::{Action, Part};
use super::aim::as_clicks_land;
use super::attempt::Attempt;
use super::course::Course;
use super::findings::{
    ActionMissed, LostAfterResize, LostAfterScroll, MissAfterResize, MissAfterScroll,
};
use super::miss::Miss;
use crate::stack::clicks::{Clicker, Frame, Landing, Landings};

/// In units of what rounding explains: these points are set against a line that was itself rounded.
const SLACK: f64 = 1.5;
/// A gain that is let pass moves a point by this share of its reach.
const DRIFT: f64 = 0.005;

impl Course {
    pub(super) fn has_missed(&self, part: Part) -> bool {
        self.miss_in(part).is_some()
    }

    pub(super) fn miss_in(&self, part: Part) -> Option<Miss> {
        let clicks = self.landings().filter(|clicks| !clicks.scatter())?;
        let frame = self.of(part).next()?.frame;
        let points = Vec::from_iter(self.carried_out(part).flat_map(sent_and_landed));
        let gains = clicks.to_page()?.gains();
        let gain = (gains[0] * frame.to_image.gains()[0]).max(1.0);
        let slack_pt = SLACK * frame.slack_pt(gain);
        let corner = frame.on_page(Point::new(0.0, 0.0));

        let readings = readings(&clicks);
        let fits = |reading: &Reading| {
            points.iter().all(|(frame, sent, landed)| {
                let allowed_pt = slack_pt + DRIFT * landed.distance(corner);
                reading(&clicks, frame, *sent).is_some_and(|at| at.distance(*landed) <= allowed_pt)
            })
        };
        if readings.iter().any(fits) {
            return None;
        }
        let against_first = points.iter().filter_map(|(frame, sent, landed)| {
            Some(Landing {
                intended: readings[0](&clicks, frame, *sent)?,
                landed: *landed,
            })
        });
        Miss::of(&Vec::from_iter(against_first), corner, slack_pt)
    }

    /// One finding for all the kinds of action that miss alike.
    pub(super) fn judge_places(&self, clicker: Clicker) -> Vec<Finding> {
        let kinds = [
            (Part::Move, "moves"),
            (Part::Scroll, "scrolls"),
            (Part::Drag, "drags"),
            (Part::DoubleClick, "double clicks"),
        ];
        let mut groups: Vec<(Vec<&str>, Miss)> = Vec::new();
        for (part, name) in kinds {
            let Some(miss) = self.miss_in(part) else {
                continue;
            };
            // A wheel that is turned after the page has moved shares a click's miss there.
            if part == Part::Scroll && self.has_missed(Part::AfterScroll) {
                continue;
            }
            match groups.iter_mut().find(|(_, other)| are_alike(miss, *other)) {
                Some((names, _)) => names.push(name),
                None => groups.push((vec![name], miss)),
            }
        }
        let raise = |(names, miss): (Vec<&str>, Miss)| {
            ActionMissed(&names.join(" and "), miss).raise_as(severity_of(miss, clicker))
        };
        groups.into_iter().map(raise).collect()
    }

    pub(super) fn judge_click_after_scroll(&self) -> Option<Finding> {
        let first = self.carried_out(Part::AfterScroll).next()?;
        if first.is_lost() {
            return Some(LostAfterScroll(first.scroll_before).raise());
        }
        let miss = self.miss_in(Part::AfterScroll)?;
        Some(MissAfterScroll(first.scroll_before, miss).raise())
    }

    pub(super) fn judge_click_after_resize(&self, clicker: Clicker) -> Option<Finding> {
        let first = self.carried_out(Part::AfterResize).next()?;
        let sizes = [self.of(Part::Resize).next()?.size_before, first.size_before];
        if first.is_lost() {
            return Some(LostAfterResize(sizes).raise());
        }
        let miss = self.miss_in(Part::AfterResize)?;
        Some(MissAfterResize(sizes, miss).raise_as(severity_of(miss, clicker)))
    }
}

/// A way for a tool to take a point of a screenshot.
type Reading = fn(&Landings, &Frame, Point<Delivered>) -> Option<Point<OnScreen>>;

/// Those that add nothing to what the opening clicks have shown, the likeliest first.
fn readings(clicks: &Landings) -> Vec<Reading> {
    let as_pictured: Reading = |_, frame, sent| Some(frame.on_page(sent));
    if clicks.all_land() {
        return vec![as_pictured, as_clicks_land];
    }
    let in_the_same_units: Reading = |clicks, _, sent| Some(clicks.to_page()?.apply(sent));
    let in_shares_of_the_page: Reading = |clicks, frame, sent| {
        let then = clicks.to_page()?.apply(sent);
        let (was, is) = (clicks.frame.page.points(), frame.page.points());
        Some(Point::new(then.x * is[0] / was[0], then.y * is[1] / was[1]))
    };
    vec![
        as_clicks_land,
        as_pictured,
        in_the_same_units,
        in_shares_of_the_page,
    ]
}

fn sent_and_landed(one: &Attempt) -> Vec<(Frame, Point<Delivered>, Point<OnScreen>)> {
    let mut pairs = vec![(one.step.action.point(), one.landed())];
    match one.step.action {
        Action::Scroll { .. } if !one.step.scrolls.is_some_and(|it| it.at_a_point) => pairs.clear(),
        Action::Drag { to, .. } if !one.let_go_early() => pairs.push((Some(to), one.released())),
        _ => {}
    }
    let known = |(sent, landed): (Option<_>, Option<_>)| Some((one.frame, sent?, landed?));
    pairs.into_iter().filter_map(known).collect()
}

fn are_alike(one: Miss, other: Miss) -> bool {
    match (one, other) {
        (Miss::Shift(a), Miss::Shift(b)) => (0..2).all(|axis| (a[axis] - b[axis]).abs() < 10.0),
        (Miss::Scale(a), Miss::Scale(b)) => {
            (0..2).all(|axis| (a[axis] / b[axis] - 1.0).abs() < 0.05)
        }
        // Nothing shows that it has a cause of its own.
        (Miss::Unexplained(_), _) | (_, Miss::Unexplained(_)) => true,
        _ => false,
    }
}

/// An agent that converts may be trusted with a scale.
pub(super) fn severity_of(miss: Miss, clicker: Clicker) -> Severity {
    match (miss, clicker) {
        (
            Miss::Scale(_),
            Clicker::Tool {
                agent_converts: true,
            },
        ) => Severity::Note,
        _ => Severity::Fault,
    }
}
