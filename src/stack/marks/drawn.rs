//! Judges the outlines and numbered badges that a tool draws on a screenshot.

use image::RgbImage;
use optotype_base::finding;
use optotype_base::finding::{Finding, Severity};
use optotype_base::geom::{Delivered, MapsRects, Point, Rect};
use optotype_chart::observer::{Inspection, foreign_pixels};
use optotype_chart::screen::ScreenInternals;
use optotype_image::decode_as_stored;

use super::correction::Correction;
use super::ink::{Area, Ink};
use crate::device::pages::PageElement;
use crate::stack::clicks::{Frame, Sight};

/// An outline that is off by less is still plainly its element's.
const SLACK_PT: f64 = 5.0;
/// Its digits are then under 5 px high, since a badge is measured with its padding and its blur.
const LEAST_BADGE_PX: f64 = 8.5;
/// If more of the page than this differs, something else is wrong with the frame.
const MOST_FOREIGN: f64 = 0.2;
/// On a smaller page the elements crowd one another.
const LEAST_SIDE_PT: f64 = 300.0;
/// The cosine between two colours that are one, however much white is mixed into each.
const SAME_HUE: f64 = 0.97;

finding! {
    /// The outlines or numbered badges that the agent draws on its screenshots are not at their
    /// elements, so a model picks the wrong number. The figures are in the image's pixels.
    Misplaced<'a>(what: &'a str, correction: Correction) = "marks_misplaced", Fault at Capture;
    message("The {what} that are drawn on the screenshot are {}.", correction.symptom());
    fix("{correction}, in the image that is sent.");

    OfTheFrame = "marks_misplaced", Fault at Capture;
    message("The outline of an element in a frame is drawn as if the frame were at the page's corner.");
    fix("Add each frame's own place to the boxes of the elements in it.");

    /// A model cannot tell which number is whose: the badges lie on one another, away from their
    /// elements, or they arrive too small. Small ones are a note if the request names the elements.
    Piled(at: Point<Delivered>) = "badges_unreadable", Fault at Capture;
    message("The numbered badges pile up at ({:.0}, {:.0}), and none is at its element.", at.x, at.y);
    fix("Draw each badge at its own element's box.");

    TooSmall(height: f64) = "badges_unreadable", Fault | Note at Resize;
    message("The numbered badges reach the model at most {height:.0} px high, too small to read.");
    fix("Draw them at least 14 px high in the image that the model sees, after any shrinking.");
}

/// How a model could tell an element's number, other than by its badge.
#[derive(Clone, Copy, PartialEq)]
pub enum Naming {
    /// The request names the elements, or takes clicks at a point.
    NotNeeded,
    BadgesAlone,
}

/// What was found on one screenshot.
pub enum DrawnMarks {
    /// Each is at its element. The height is that which the model sees.
    Badges {
        height: f64,
    },
    /// No badge was found, and any outlines are on their elements.
    NoBadges,
    Moved(Finding),
    /// No element has a badge, and there is one solid label elsewhere.
    Label {
        at: Point<Delivered>,
        matches_outlines: bool,
    },
}

impl DrawnMarks {
    /// `None` if the image cannot be compared with the page.
    pub fn find(
        file: &[u8],
        seen: &Inspection,
        sight: Sight,
        elements: &[PageElement],
    ) -> Option<Self> {
        let frame = Frame::of(seen)?;
        let is_small = frame.page.points().iter().any(|&side| side < LEAST_SIDE_PT);
        if is_small || frame.to_image.is_turned() {
            return None;
        }
        let page = frame.to_image.apply_rect(&frame.page.bounds());
        let page = page.intersection(&Rect::of(frame.image))?;
        let ink = Ink::new(
            &foreign_pixels(file, seen)?,
            page,
            frame.to_image.gains()[1],
        );
        let unframed = elements.iter().filter(|it| it.frame.is_none());
        let areas = Vec::from_iter(unframed.map(|it| frame.to_image.apply_rect(&it.bounds)));
        let are_shown = areas.len() > 2 && areas.iter().all(|it| ink.shows(it));
        if !are_shown || ink.share(&page) > MOST_FOREIGN {
            return None;
        }

        let outlines = Vec::from_iter(areas.iter().filter_map(|it| ink.outline_on(it)));
        let moved = match outlines.len() {
            0 | 1 => moved_outlines(&ink, &areas),
            _ => outline_without_its_frame(&ink, &frame, elements),
        };
        if let Some(finding) = moved {
            return Some(Self::Moved(finding));
        }
        let shrunk_by = sight.of(frame.image).sides()[1] / frame.image.sides()[1];
        let all = Vec::from_iter(
            elements
                .iter()
                .map(|it| frame.to_image.apply_rect(&it.bounds)),
        );
        Some(match Self::of_badges(&ink, &areas, &outlines, file)? {
            // A pile is away from every element, those in frames too.
            Self::Label { at, .. } if all.iter().any(|it| ink.reach_of(it).contains(at)) => {
                Self::NoBadges
            }
            Self::Badges { height } => Self::Badges {
                height: height * shrunk_by,
            },
            other => other,
        })
    }

    fn of_badges(ink: &Ink, elements: &[Area], outlines: &[Area], file: &[u8]) -> Option<Self> {
        let badges = ink.badges(outlines)?;
        let own = Vec::from_iter(elements.iter().filter_map(|it| ink.badge_at(it, &badges)));
        if own.len() < elements.len()
            && let Some(correction) = ink.correction_of(&badges, elements)
        {
            return Some(Self::Moved(
                Misplaced("numbered badges", correction).raise(),
            ));
        }
        let heights = own.iter().map(|it| ink.height_of(it, outlines));
        let height = heights.fold(0.0, f64::max);
        // A badge is lost where the chart has its colour.
        if own.len() > 1 {
            return Some(Self::Badges { height });
        }
        let label = badges.iter().find(|it| ink.is_a_label(it));
        let Some(label) = label.filter(|_| own.is_empty() && badges.len() <= 2) else {
            return Some(Self::NoBadges);
        };
        let pixels = decode_as_stored(file).ok()?.pixels;
        let hue_in = |areas: &[Area]| hue(&pixels, ink, areas);
        let is_alike = |outline: &Area| {
            let bands = ink.bands(outline).map(|(band, _)| band);
            cosine(hue_in(&[*label]), hue_in(&bands)) > SAME_HUE
        };
        Some(Self::Label {
            at: label.centre(),
            matches_outlines: outlines.iter().any(is_alike),
        })
    }

    pub fn finding(&self, naming: Naming) -> Option<Finding> {
        let are_needed = naming == Naming::BadgesAlone;
        match *self {
            Self::Moved(ref finding) => Some(finding.clone()),
            // Otherwise the label may be a clock, or a count of steps.
            Self::Label {
                at,
                matches_outlines,
            } if matches_outlines || are_needed => Some(Piled(at).raise()),
            Self::Badges { height } if height < LEAST_BADGE_PX => {
                let severity = if are_needed {
                    Severity::Fault
                } else {
                    Severity::Note
                };
                Some(TooSmall(height).raise_as(severity))
            }
            _ => None,
        }
    }
}

fn moved_outlines(ink: &Ink, elements: &[Area]) -> Option<Finding> {
    // The search is long, and most screenshots have nothing on them.
    if (ink.pixels.len() as f64) < elements[0].width() {
        return None;
    }
    let pairs = ink.outlines_elsewhere(elements);
    let correction = Correction::simplest(&pairs, SLACK_PT * ink.per_point)?;
    (!correction.is_none()).then(|| Misplaced("outlines", correction).raise())
}

fn outline_without_its_frame(
    ink: &Ink,
    frame: &Frame,
    elements: &[PageElement],
) -> Option<Finding> {
    elements.iter().find_map(|element| {
        let (corner, own) = (element.frame?, element.bounds);
        let within = Rect::new(
            own.left - corner.x,
            own.top - corner.y,
            own.right - corner.x,
            own.bottom - corner.y,
        );
        let [own, within] = [own, within].map(|it| frame.to_image.apply_rect(&it));
        let is_moved = ink.outline_on(&own).is_none() && ink.outline_on(&within).is_some();
        is_moved.then(|| OfTheFrame.raise())
    })
}

fn cosine(one: [f64; 3], other: [f64; 3]) -> f64 {
    one.iter().zip(other).map(|(a, b)| a * b).sum()
}

/// The way from white to the ink in these areas, as a unit vector.
fn hue(pixels: &RgbImage, ink: &Ink, areas: &[Area]) -> [f64; 3] {
    let mut sum = [0.0; 3];
    for &at in ink
        .pixels
        .iter()
        .filter(|&&at| areas.iter().any(|it| it.contains(at)))
    {
        for (total, level) in sum
            .iter_mut()
            .zip(pixels.get_pixel(at.x as u32, at.y as u32).0)
        {
            *total += f64::from(255 - level);
        }
    }
    let length = sum[0].hypot(sum[1]).hypot(sum[2]).max(1.0);
    sum.map(|total| total / length)
}
