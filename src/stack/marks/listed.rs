//! Judges the boxes in a tool's list of elements. A model clicks the middle of one, so they must be
//! in the units that the tool's clicks take.

use optotype_base::finding;
use optotype_base::finding::{Finding, Severity};
use optotype_base::geom::{OnScreen, Point, Transform};

use super::correction::{Correction, Pair};
use crate::device::pages::PageElement;
use crate::stack::clicks::{Frame, ToolUnits};

/// Boxes and clicks are each rounded, and the clicks' own map is a fit.
const SLACK_PT: f64 = 4.0;

finding! {
    /// The boxes in the tool's list of elements are not where its clicks find those elements, so a
    /// click on the middle of one misses. The message names the cause: a scale, an offset, the
    /// document's coordinates after a scroll, or a frame's own. It is a note if the tool can also
    /// tap an element by its handle, or if its clicks gave no sound units to hold the boxes to.
    Misplaced<'a>(when: &'a str, correction: Correction, cause: &'a str) = "element_boxes", Fault | Note at Click;
    message("The listed elements' boxes are {}{when}{cause}.", correction.symptom());
    fix("{correction}.");

    OfTheDocument(scrolled: [f64; 2]) = "element_boxes", Fault | Note at Click;
    let [x, y] = scrolled;
    message(
        "After a scroll of ({x:.0}, {y:.0}) pt, the listed elements' boxes are in the document's \
         coordinates, and not the screen's."
    );
    fix("Subtract the page's scroll position from each box.");

    OfTheFrame(corner: Point<OnScreen>) = "element_boxes", Fault | Note at Click;
    message(
        "The box of an element in a frame counts from the frame's corner, so it is ({:.0}, {:.0}) pt off.",
        corner.x,
        corner.y
    );
    fix("Add each frame's own place to the boxes of the elements in it.");

    Astray<'a>(when: &'a str, miss: f64) = "element_boxes", Fault | Note at Click;
    message("The listed elements' boxes are up to {miss:.0} off{when}, and no scale or offset explains it.");
    fix("List each element's own box, as it is on the screen now, in the units that clicks take.");
}

/// What the tool listed at one moment.
pub struct Listing {
    /// Each of the page's elements that it gave a box, with the middle of that box.
    pub found: Vec<(PageElement, Point<ToolUnits>)>,
    /// The page's scroll position, in points.
    pub scrolled: [f64; 2],
}

pub struct Tool {
    pub frame: Frame,
    /// Where its clicks land, if that was measured.
    pub clicks: Option<Transform<ToolUnits, OnScreen>>,
    /// If not, the boxes may rightly be in the units that its clicks were meant to take.
    pub clicks_are_sound: bool,
    pub taps_by_handle: bool,
}

type Units = Transform<OnScreen, ToolUnits>;

impl Tool {
    /// One finding at most, of the first listing that is wrong.
    pub fn judge(&self, listings: &[Listing]) -> Option<Finding> {
        let first = listings.first()?;
        let all = self.fair_units();
        let miss = |units: &Units| Correction::NONE.worst_miss(&first.pairs(units));
        let nearest = all.iter().min_by(|a, b| miss(a).total_cmp(&miss(b)))?;
        // With no click to show its units, the likeliest are those that it misses least.
        let otherwise = self.clicks.map_or(nearest, |_| &all[0]);
        let units = all.iter().find(|it| first.is_in(it)).unwrap_or(otherwise);
        let mut finding = (listings.iter().find_map(|it| self.of_the_page(it, units)))
            .or_else(|| first.of_frames(units))?;
        if self.taps_by_handle || !self.clicks_are_sound {
            finding.severity = Severity::Note;
        }
        Some(finding)
    }

    /// Those in which the boxes are no fault of their own.
    fn fair_units(&self) -> Vec<Units> {
        let in_image = |by: [f64; 2]| self.frame.to_image.then(&Transform::per_axis(by, [0.0; 2]));
        let mut units = Vec::from_iter(self.clicks.map(|to_page| to_page.inverse()));
        // An agent that converts its model's points converts these too.
        units.push(in_image([1.0; 2]));
        if !self.clicks_are_sound {
            let per_point = self.frame.to_image.gains();
            for scale in [1.0, self.frame.page.scale()] {
                units.push(in_image(per_point.map(|pixels| scale / pixels)));
                units.push(Transform::per_axis([scale; 2], [0.0; 2]));
            }
        }
        units
    }

    fn of_the_page(&self, listing: &Listing, units: &Units) -> Option<Finding> {
        let pairs = listing.pairs(units);
        if pairs.len() < 2 || listing.is_in(units) {
            return None;
        }
        let is_scrolled = listing.scrolled != [0.0; 2];
        let of_document = Transform::per_axis([1.0; 2], listing.scrolled).then(units);
        if is_scrolled && listing.is_in(&of_document) {
            return Some(OfTheDocument(listing.scrolled).raise());
        }
        let when = if is_scrolled { " after a scroll" } else { "" };
        let Some(correction) = Correction::simplest(&pairs, slack(units)) else {
            return Some(Astray(when, Correction::NONE.worst_miss(&pairs)).raise());
        };
        let of_page = |scale| listing.is_in(&Transform::per_axis([scale; 2], [0.0; 2]));
        let cause = if of_page(1.0) {
            ": they are in the page's CSS pixels, and clicks are not"
        } else if of_page(self.frame.page.scale()) {
            ": they are in the page's device pixels, and clicks are not"
        } else {
            ""
        };
        (!correction.is_none()).then(|| Misplaced(when, correction, cause).raise())
    }
}

impl Listing {
    /// Of the elements that are in no frame.
    fn pairs(&self, units: &Units) -> Vec<Pair<ToolUnits>> {
        let unframed = self.found.iter().filter(|(it, _)| it.frame.is_none());
        let pairs = unframed.map(|(it, given)| (*given, units.apply(it.bounds.centre())));
        pairs.collect()
    }

    fn is_in(&self, units: &Units) -> bool {
        Correction::NONE.worst_miss(&self.pairs(units)) <= slack(units)
    }

    fn of_frames(&self, units: &Units) -> Option<Finding> {
        // Without the others, its units are not known.
        self.pairs(units).first().filter(|_| self.is_in(units))?;
        self.found.iter().find_map(|(element, given)| {
            let corner = element.frame?;
            let middle = element.bounds.centre();
            let miss = given.distance(units.apply(middle));
            let within = units.apply(Point::new(middle.x - corner.x, middle.y - corner.y));
            if given.distance(within) <= slack(units) {
                return Some(OfTheFrame(corner).raise());
            }
            (miss > 2.0 * slack(units)).then(|| Astray(" in a frame", miss).raise())
        })
    }
}

fn slack(units: &Units) -> f64 {
    let [across, down] = units.gains();
    1.5 + SLACK_PT * across.max(down)
}
