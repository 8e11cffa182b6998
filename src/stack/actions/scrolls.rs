//! The scrolls of the course, and how they are judged.
//!
//! The page starts in its top left corner, so that the opening clicks meet no scroll. A scroll that
//! goes the wrong way there moves nothing, and the one back then shows it.

use optotype_base::finding::Finding;

use super::action::{Action, Part, Step, Way};
use super::aim::aimed;
use super::attempt::Attempt;
use super::course::Course;
use super::findings::{NeverScrolled, NotchesOff, ScrollDistance, ScrollsAmiss, ScrollsInverted};
use super::offer::{Offer, ScrollUnit};
use crate::stack::clicks::Frame;

/// Where the pointer is put for each, in shares of the page.
const PLACES: [[f64; 2]; 2] = [[0.45, 0.45], [0.3, 0.32]];
/// How far the first on each axis goes, as a share of the page, and the least in pixels.
const AWAY: (f64, f64) = (0.4, 120.0);
/// Less than that, since a picture that never follows would be right again at the top.
const BACK_PX: f64 = 100.0;
/// If that ran into the page's end, the one back is this short, so that it can be measured.
const SHORT_PX: f64 = 10.0;
const NOTCHES: u32 = 3;
/// A distance may be off by this factor, since a tool may round it to notches.
const ROUNDED: f64 = 1.6;
const ROUGH: f64 = 6.0;
/// How far systems move a page for one notch, with room to spare.
const NOTCH_PT: std::ops::Range<f64> = 4.0..500.0;

impl Course {
    fn scroll(&self, way: Way) -> Option<&Attempt> {
        self.of(Part::Scroll).find(|one| way_of(one) == way)
    }

    /// Down and right, and the other way wherever that moved nothing.
    pub(super) fn next_scroll_away(&self, offer: &Offer, frame: &Frame) -> Option<Step> {
        let axes = [[Way::Down, Way::Up], [Way::Right, Way::Left]];
        let offered = &axes[..1 + usize::from(offer.scroll?.sideways)];
        let way = offered
            .iter()
            .find_map(|&[away, back]| match self.scroll(away) {
                None => Some(away),
                Some(one) if one.refusal.is_some() || one.scrolled().is_some() => None,
                Some(_) => self.scroll(back).is_none().then_some(back),
            })?;
        let side = frame.page.points()[way.axis()] * frame.to_image.gains()[way.axis()].min(1.0);
        let pixels = ((AWAY.0 * side / 100.0).floor() * 100.0).max(AWAY.1);
        Some(self.scroll_step(offer, frame, way, pixels, NOTCHES))
    }

    /// It shows a sign that is dropped.
    pub(super) fn next_scroll_back(&self, offer: &Offer, frame: &Frame) -> Option<Step> {
        let down = self.scroll(Way::Down)?;
        if offer.scroll.is_none() || down.scrolled().is_none() || self.scroll(Way::Up).is_some() {
            return None;
        }
        let (pixels, notches) = match down.was_stopped(1) && !down.was_swiped() {
            true => (SHORT_PX, 1),
            false => (BACK_PX, NOTCHES - 1),
        };
        Some(self.scroll_step(offer, frame, Way::Up, pixels, notches))
    }

    fn scroll_step(
        &self,
        offer: &Offer,
        frame: &Frame,
        way: Way,
        pixels: f64,
        notches: u32,
    ) -> Step {
        let place = PLACES[self.of(Part::Scroll).count() % PLACES.len()];
        let clicks = self.landings().filter(|clicks| !clicks.scatter());
        let action = Action::Scroll {
            at: aimed(clicks.as_ref(), frame, place),
            way,
            pixels,
            notches,
        };
        Step {
            scrolls: offer.scroll,
            ..Step::of(Part::Scroll, action)
        }
    }

    /// The second is of scrolls that did nothing at all.
    pub(super) fn judge_scrolls(&self) -> (Vec<Finding>, Option<Finding>) {
        let made = Vec::from_iter(self.carried_out(Part::Scroll));
        let turned = Vec::from_iter(made.iter().filter_map(|one| {
            Some((way_of(one), went(one)?)).filter(|(asked, went)| asked != went)
        }));
        let stayed = |way| {
            made.iter()
                .any(|one| way_of(one) == way && went(one).is_none())
        };
        let is_inverted = |&(asked, went): &(Way, Way)| {
            went == Way::along(asked.axis(), -asked.sign()) && stayed(went)
        };
        let direction = match turned.iter().find(|turn| !is_inverted(turn)) {
            Some(&(asked, went)) => Some(ScrollsAmiss(asked, went).raise()),
            None if turned.is_empty() => None,
            None => Some(ScrollsInverted(&turned).raise()),
        };

        let dead = [[Way::Down, Way::Up], [Way::Right, Way::Left]].into_iter();
        let dead = dead.filter(|ways| ways.iter().all(|&way| stayed(way)));
        let mut dead = Vec::from_iter(dead.map(|[away, _]| away.to_string()));
        // A scroll of a few pixels may be rounded to no notch.
        let had_room = |down: &Attempt| went(down) == Some(Way::Down) && !down.was_stopped(1);
        if stayed(Way::Up) && self.scroll(Way::Down).is_some_and(had_room) {
            dead.push(Way::Up.to_string());
        }
        let ignored = (!dead.is_empty() && direction.is_none())
            .then(|| NeverScrolled(&dead.join(" and ")).raise());
        let findings = direction.into_iter().chain(self.judge_distance(&made));
        (findings.collect(), ignored)
    }

    fn judge_distance(&self, made: &[&Attempt]) -> Option<Finding> {
        // A finger flings the page on.
        let measured = made.iter().filter(|one| !one.was_swiped());
        let wrong = measured.filter_map(|one| Some((self.wrong_distance(one)?, is_cut_short(one))));
        // One that ran into an edge gives only the least that the factor can be.
        wrong
            .min_by_key(|(_, is_cut_short)| *is_cut_short)
            .map(|(finding, _)| finding)
    }

    fn wrong_distance(&self, one: &Attempt) -> Option<Finding> {
        let Action::Scroll {
            pixels, notches, ..
        } = one.step.action
        else {
            return None;
        };
        let axis = went(one)?.axis();
        let moved_pt = one.scrolled()?[axis].abs();
        let is_least = is_cut_short(one);
        match one.step.scrolls?.unit {
            ScrollUnit::Unstated => None,
            ScrollUnit::Notches => {
                let each_pt = moved_pt / f64::from(notches);
                let is_off = each_pt >= NOTCH_PT.end || (each_pt < NOTCH_PT.start && !is_least);
                is_off.then(|| NotchesOff(notches, moved_pt, is_least).raise())
            }
            unit @ (ScrollUnit::Pixels | ScrollUnit::RoughPixels) => {
                let factor = if unit == ScrollUnit::Pixels {
                    ROUNDED
                } else {
                    ROUGH
                };
                let mut pt_per_unit = vec![1.0, 1.0 / one.frame.to_image.gains()[axis]];
                let to_page = self.landings().and_then(|clicks| clicks.to_page());
                pt_per_unit.extend(to_page.map(|map| map.gains()[axis]));
                let fits = |unit: &f64| {
                    let ratio = moved_pt / (pixels * unit);
                    ratio <= factor && (ratio >= 1.0 / factor || is_least)
                };
                // The short one back only measures a fault that the first has shown.
                let is_shown = pixels > SHORT_PX
                    || self
                        .scroll(Way::Down)
                        .and_then(|down| self.wrong_distance(down))
                        .is_some();
                let is_off = is_shown && !pt_per_unit.iter().any(fits);
                is_off.then(|| ScrollDistance(pixels, moved_pt, is_least).raise())
            }
        }
    }
}

fn way_of(scroll: &Attempt) -> Way {
    match scroll.step.action {
        Action::Scroll { way, .. } => way,
        _ => Way::Down,
    }
}

/// The way that the page moved most.
pub(super) fn went(scroll: &Attempt) -> Option<Way> {
    let by = scroll.scrolled()?;
    let axis = usize::from(by[1].abs() >= by[0].abs());
    Some(Way::along(axis, by[axis]))
}

fn is_cut_short(scroll: &Attempt) -> bool {
    went(scroll).is_some_and(|way| scroll.was_stopped(way.axis()))
}
