//! The ways in which clicks miss.

use optotype_base::finding;
use optotype_base::finding::{Finding, Severity};

use super::landings::{Frame, Landing};
use super::round_trip::{Leeway, RoundTrip, is_near};
use crate::stack::pointing::Convention;

/// A gain that is nearer to 1 than this is no fault.
pub(super) const LEAST_GAIN_ERROR: f64 = 0.005;
/// One factor is given for both axes only if it leaves each clear of that.
const ONE_FACTOR: f64 = 0.004;

/// What was given the coordinates, which decides how a miss is mended.
#[derive(Clone, Copy)]
pub enum Clicker {
    /// A tool, given the image's pixels. The user may say that their agent converts those first.
    Tool { agent_converts: bool },
    /// A whole agent, given answers in these units.
    Agent(Convention),
    /// A whole agent, given a real model's answers.
    RealModel,
}

finding! {
    /// Clicks land at a multiple of their target. The usual cause is a screenshot that is resized
    /// while its coordinates are not mapped back. The message gives the factor to multiply them by.
    ///
    /// It is raised when the round trip is off by over 0.5%, and at the page's far edge by more
    /// than [rounding](check.md#how-clicks-are-judged) explains. `check --agent-converts` makes it
    /// a note.
    pub ClickScale(words: Words) = "click_scale", Fault | Note at Click;
    message("Clicks land at {}: {}.", words.share, words.cause);
    fix("{}", words.fix);

    /// The screenshot is in the device's pixels and clicks are in points, so they land at 2 or 3
    /// times their target, or less if the provider shrinks it. Multiply coordinates by the factor
    /// that the fix gives, or send screenshots in points.
    ///
    /// It has the limits of `click_scale`, and `check --agent-converts` makes it a note too.
    pub PixelsAsPoints(words: Words) = "pixels_as_points", Fault | Note at Click;
    message("Clicks land at {}: {}.", words.share, words.cause);
    fix("{}", words.fix);

    /// Clicks miss by the same distance wherever they are aimed, even at the right scale. The
    /// screenshot and the click start from different corners, as with a crop, bars or a second
    /// monitor. Add the shift that the fix gives.
    ///
    /// A miss that [rounding](check.md#how-clicks-are-judged) explains is let pass.
    pub ClickOffset(off_pt: [f64; 2], shift: [f64; 2]) = "click_offset", Fault at Click;
    message(
        "Clicks at the right scale still land {} pt off: \
         the screenshot and the click tool start from different corners.",
        pair(off_pt)
    );
    fix("Add {} to clicks after scaling them, or remove the crop or the bars.", pair(shift));

    AgentsClickOffset(off_pt: [f64; 2]) = "click_offset", Fault at Click;
    message(
        "Clicks land {} pt off, whatever their target: \
         the screenshot and the click start from different corners.",
        pair(off_pt)
    );
    fix(
        "Add {} pt to each click, or remove the crop or the bars.",
        pair(off_pt.map(|by| -by))
    );

    /// No one scale and offset explains where clicks land, so no factor would mend them. The axes
    /// may be swapped, or clicks may be clamped or jittered. If all land on one row or column, an
    /// argument is not reaching the tool.
    pub ClicksScatter(worst_pt: f64) = "clicks_scatter", Fault at Click;
    message("A click landed {worst_pt:.0} pt from where any one scale and offset would put it.");
    fix(
        "Look for swapped axes (in `listen`, --order), clamping, added jitter, \
         or a page that zooms, scrolls or changes size between clicks."
    );

    pub ClicksOnOneSpot = "clicks_scatter", Fault at Click;
    message("Every click landed on one spot, so the point that was asked for is ignored.");
    fix("Have the click move to its point first, or check the names of its x and y arguments.");

    pub ClicksInOneLine = "clicks_scatter", Fault at Click;
    message("Every click landed on one row or column of the page.");
    fix("Check the names of the tool's x and y arguments.");

    /// A click at exact coordinates missed its target. `listen` says so of each click as it lands.
    /// A verdict has it only when no cause can be named, as after a single click, or when a gain
    /// and an offset that would each pass add up to a miss.
    pub ClickMissed(click: Landing) = "click_missed", Fault at Click;
    message(
        "The answer was exact, and the click landed {:.0} pt away, \
         at {:.3} of its target across and {:.3} down.",
        click.miss_pt(),
        click.landed.x / click.intended.x,
        click.landed.y / click.intended.y
    );
    fix(
        "Map the reply from the image that is sent to the click tool's units; \
         or pass the --convention that the agent expects."
    );
}

/// What is said of a wrong scale.
pub struct Words {
    share: String,
    cause: String,
    fix: String,
}

/// A wrong scale, a wrong offset, both or neither.
pub(super) fn beyond(leeway: &Leeway, trip: &RoundTrip, clicker: Clicker) -> Vec<Finding> {
    let is_scaled = (0..2).any(|axis| (trip.gain[axis] - 1.0).abs() > leeway.gain[axis]);
    let is_shifted = (0..2).any(|axis| trip.offset_pt[axis].abs() > leeway.offset_pt[axis]);
    let scale = is_scaled.then(|| wrong_scale(trip, clicker));
    let offset = is_shifted.then(|| wrong_offset(trip, clicker));
    scale.into_iter().chain(offset).collect()
}

fn wrong_scale(trip: &RoundTrip, clicker: Clicker) -> Finding {
    let Frame {
        page,
        image,
        to_image,
        sight,
    } = trip.frame;
    let scale = page.scale();
    let page = trip.frame.page_size();
    let is_unconverted = trip.is_unconverted();
    let takes_points = is_unconverted && scale > 1.0 && is_near(to_image.gains(), [scale; 2]);
    let seen = sight.of(image);
    let mut sizes = if takes_points {
        format!(
            "the screenshot is {image} pixels and the tool takes points, \
             at a device scale of {scale}"
        )
    } else {
        format!("the screenshot is {image} of a {page} page")
    };
    if seen != image {
        sizes += &format!(", and the model points in the {seen} that it sees");
    }

    let (share, factor) = share_and_factor(trip);
    let mut multiply = format!("Multiply the model's coordinates by {factor} before clicking");
    let is_tool = matches!(clicker, Clicker::Tool { .. });
    if is_tool && trip.takes_thousandths() && !is_unconverted {
        sizes = format!(
            "the screenshot is {image}, and the tool takes thousandths of each side, from 0 to 1000"
        );
        multiply += ", which is 1000 over each side of the screenshot";
    }
    let mut severity = Severity::Fault;
    let (cause, fix) = match clicker {
        Clicker::Tool { agent_converts } => {
            let fix = if agent_converts {
                severity = Severity::Note;
                "Make sure that your agent uses this factor; `listen` tests it.".into()
            } else {
                format!("{multiply}. If your agent does, pass --agent-converts.")
            };
            (format!("{sizes}; multiply by {factor}"), fix)
        }
        Clicker::Agent(_) | Clicker::RealModel if is_unconverted => {
            let fix = match trip.size_to_send() {
                size if size == page => format!("{multiply}, or send screenshots at {page}."),
                size => format!("{multiply}, or use a page of {size} and send it at that size."),
            };
            (sizes, fix)
        }
        Clicker::Agent(_) | Clicker::RealModel if trip.misses_only_the_resize() => (
            format!("the agent maps from the {image} that it sends, and the model sees {seen}"),
            format!("{multiply}, or send screenshots at {seen} and map from that."),
        ),
        Clicker::RealModel if trip.takes_thousandths() => (
            format!("the model answers in pixels of {image}, and the agent takes them for 0-1000"),
            format!("{multiply}."),
        ),
        Clicker::RealModel => (
            format!("{sizes}, and the agent takes the model's answers for other units"),
            format!("{multiply}."),
        ),
        Clicker::Agent(given) => match convention_taken(trip, given) {
            Some(taken) => (
                format!("the answers were in {given}, and the agent takes them for {taken}"),
                format!(
                    "If your model does answer in {taken}, pass --convention {taken}. If not: {multiply}."
                ),
            ),
            None => (
                "the agent scales them by a wrong factor".into(),
                format!("{multiply}."),
            ),
        },
    };
    let words = Words { share, cause, fix };
    if takes_points {
        PixelsAsPoints(words).raise_as(severity)
    } else {
        ClickScale(words).raise_as(severity)
    }
}

fn wrong_offset(trip: &RoundTrip, clicker: Clicker) -> Finding {
    let pt_per_unit = trip.to_page.gains();
    let shift = [0, 1].map(|axis| -trip.offset_pt[axis] / pt_per_unit[axis]);
    match clicker {
        Clicker::Tool { .. } => ClickOffset(trip.offset_pt, shift).raise(),
        Clicker::Agent(_) | Clicker::RealModel => AgentsClickOffset(trip.offset_pt).raise(),
    }
}

/// How far towards their target clicks land, and the factor that corrects it.
fn share_and_factor(trip: &RoundTrip) -> (String, String) {
    let [x, y] = trip.gain;
    let image = trip.frame.image;
    let [across, down] = trip.gain.map(percent);
    let is_off = trip.gain.map(|gain| (gain - 1.0).abs() > LEAST_GAIN_ERROR);
    if is_off == [true; 2] && (x / y - 1.0).abs() < ONE_FACTOR {
        // The longer side gives the better figure.
        let gain = if image.width > image.height { x } else { y };
        let share = format!("{} of their target", percent(gain));
        return (share, format!("{:.3}", 1.0 / gain));
    }
    let share = match is_off {
        [true, false] => format!("{across} of their target across, and on it down"),
        [false, true] => format!("{down} of their target down, and on it across"),
        _ => format!("{across} of their target across and {down} down"),
    };
    let factor = format!("{:.3} across and {:.3} down", 1.0 / x, 1.0 / y);
    (share, factor)
}

/// Near 100%, a whole number would hide the miss.
fn percent(gain: f64) -> String {
    let decimals = usize::from((gain - 1.0).abs() < 0.1);
    format!("{:.decimals$}%", 100.0 * gain)
}

/// The units that an agent must expect, to make this gain of answers in those that it was given.
fn convention_taken(trip: &RoundTrip, given: Convention) -> Option<Convention> {
    let Frame { image, sight, .. } = trip.frame;
    let given_unit = sight.unit(given, image);
    let mut candidates = [Convention::Pixels, Convention::Thousand].into_iter();
    candidates.find(|&taken| {
        let unit = taken.unit(image);
        taken != given && is_near(trip.gain, [0, 1].map(|axis| unit[axis] / given_unit[axis]))
    })
}

/// Adding zero turns a negative zero into a plain one.
fn pair(values: [f64; 2]) -> String {
    let [x, y] = values.map(|value| value.round() + 0.0);
    format!("({x}, {y})")
}
