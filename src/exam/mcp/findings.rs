//! What an exam finds wrong. A reply whose image did not come is never held against the model.

use optotype_base::finding::{Finding, finding};
use optotype_base::geom::Size;

use super::analysis::Analysis;
use super::receipt::Receipt;
use super::sight::{Basis, Sight, is_shifted};
use crate::render::words::count;
use crate::stack::pointing::{Convention, Order};
use crate::stack::pointing_fit::Pointing;

const LEAST_GAIN_ERROR: f64 = 0.01;

finding! {
    /// In an [exam](exam.md), the model answered from an earlier question's image, so an agent would
    /// act on an old screen. Have the client send a tool's image with that tool's result.
    ImageLate(questions: String, how_late: String) = "image_late", Fault at Request;
    message("The client delivers images {how_late}: the replies to {questions} have the strings \
             of an earlier question.");
    fix("Have the client send a tool's image in the same request as that tool's result.");

    TinyRowsRead(read: usize, shown: usize) = "outside_help", Fault at Model;
    message("The result is void: the examinee gave {read} of {shown} strings that were one pixel \
             high, which takes outside help.");
    fix("Take the exam again in a new conversation, with every other tool turned off.");

    ClientDropsImages(questions: String) = "image_lost", Fault at Request;
    message("Images are dropped before they reach the model: it says that none came with \
             {questions}.");
    fix("Check that the client passes on images from MCP tools, and knows that its model takes them.");

    ClientSendsText(questions: String) = "image_lost", Fault at Request;
    message("The client turns images into text: the model says that it got text in place of the \
             image with {questions}.");
    fix("Have the client send a tool's image as an image, and not its whole result as a string.");

    NothingFromImages(questions: String) = "image_lost", Fault at Request;
    message("No image seems to reach the model: the replies to {questions} have none of the \
             numbers shown, which were 26 pixels high.");
    fix("Check that the client passes on images from MCP tools, and knows that its model takes them.");

    ExamUnfinished(answers: usize, unscored: usize) = "incomplete", Inconclusive at Analysis;
    message("The exam stopped before its end, after {}, of which {unscored} could not be scored.",
        count(answers, "answer"));
    fix("Take it again in a new conversation, and have the model answer until it ends.");

    NothingAtFullSize(sent: Size) = "incomplete", Inconclusive at Analysis;
    message("Nothing in the replies came from the {sent} images, though a smaller one arrived. \
             They may have been dropped, or shrunk too far to read.");
    fix("Look for a limit on the size of images in the client.");

    ScaledOnTheWay<'a>(sent: Size, frame: Size, remedy: String, formula: &'a str)
        = "coordinate_gain", Fault at Provider;
    message("The model points as if a {sent} image were {frame}, so its clicks miss. \
             The client or the provider resizes the image.");
    fix("{remedy} replies with {formula}.");

    ScaledPoints<'a>(sent: Size, formula: &'a str) = "coordinate_gain", Fault at Provider;
    message("The model's points in a {sent} image are scaled, so its clicks miss.");
    fix("Map replies with {formula}.");

    OffAtMaxEdge<'a>(sent: Size, edge: u32, formula: &'a str) = "coordinate_gain", Fault at Provider;
    message("In a {sent} screenshot shrunk to max edge {edge}, the model's points miss.");
    fix("At that edge, map replies with {formula}.");

    ShiftedOnTheWay<'a>(sent: Size, formula: &'a str) = "coordinate_offset", Fault at Provider;
    message("The model's points in a {sent} image are shifted, as after cropping or padding.");
    fix("Map replies with {formula}.");

    PointsUnrelated(sent: Size) = "cannot_point", Fault at Model;
    message("The model cannot point in a {sent} image: it gave too few points, or no scale and \
             offset fit them.");
    fix("Have it tap by element id, or use another model.");

    PointsInMixedUnits(sent: Size) = "units_change", Fault at Model;
    message("The model does not keep to one kind of unit in a {sent} image.");
    fix("Ask for points in the units that it was trained on, or have it tap by element id.");

    PointsInShares(sent: Size, units: Convention) = "normalised_replies", Note at Model;
    message("In a {sent} image the model answers in {units}, which hides any shrinking.");
    fix("Convert replies with the formula shown.");

    PointsWithYFirst(sent: Size) = "axis_order", Note at Model;
    message("In a {sent} image the model gives y before x.");
    fix("Swap them, as the formula does.");

    TextUnread(sent: Size, need_pt: f64) = "need_not_met", Fault at Model;
    message("The model read 90% of the {need_pt} pt text of a {sent} screenshot at no edge.");
    fix("Send a part of the screen at a time, or enlarge its text.");
}

pub fn of(analysis: &Analysis<'_>) -> Vec<Finding> {
    if analysis.is_void() {
        return vec![TinyRowsRead(analysis.tiny_read, analysis.tiny_shown).raise()];
    }
    let mut findings = about_delivery(analysis);
    let is_unfinished = match analysis.images_arrive {
        true => analysis.sights.iter().any(|sight| sight.next.is_some()),
        // That no image arrives is a whole result.
        false => analysis.next.is_some() || findings.is_empty(),
    };
    if is_unfinished {
        let unscored = analysis.questions_with(|it| it != Receipt::Answered).len();
        findings.push(ExamUnfinished(analysis.questions, unscored).raise());
    }
    for sight in analysis.sights.iter().filter(|it| it.next.is_none()) {
        findings.extend(about_sight(sight, analysis.setup.need_pt));
    }
    findings
}

fn about_delivery(analysis: &Analysis<'_>) -> Vec<Finding> {
    let mut findings = Vec::new();
    let lag = |receipt: &Receipt| match receipt {
        Receipt::Late(turns) => Some(*turns),
        _ => None,
    };
    let lags = Vec::from_iter(analysis.receipts.iter().filter_map(lag));
    if let Some(&first) = lags.first() {
        let how_late = match lags.iter().all(|&turns| turns == first) {
            true => format!("{} late", count(first, "turn")),
            false => "late".into(),
        };
        let late = analysis.questions_with(|it| lag(&it).is_some());
        findings.push(ImageLate(listed(&late), how_late).raise());
    }
    let mut lost = analysis.questions_with(|it| it == Receipt::NoImage);
    // A late client has no image to give on its first turns.
    lost.retain(|number| lags.first().is_none_or(|turns| number > turns));
    if !lost.is_empty() {
        findings.push(ClientDropsImages(listed(&lost)).raise());
    }
    let as_text = analysis.questions_with(|it| it == Receipt::AsText);
    if !as_text.is_empty() {
        findings.push(ClientSendsText(listed(&as_text)).raise());
    }
    let unrelated = analysis.questions_with(|it| it == Receipt::Unrelated);
    if findings.is_empty() && !analysis.images_arrive && unrelated.len() > 1 {
        findings.push(NothingFromImages(listed(&unrelated)).raise());
    }
    findings
}

fn about_sight(sight: &Sight, need_pt: f64) -> Vec<Finding> {
    let sent = sight.sent;
    if sight.mixed_units.is_none() && sight.is_blind() {
        return vec![NothingAtFullSize(sent).raise()];
    }
    let mut findings = about_pointing(sight);
    if sight.basis != Some(Basis::Aim) {
        findings.push(TextUnread(sent, need_pt).raise());
    }
    findings
}

fn about_pointing(sight: &Sight) -> Vec<Finding> {
    let sent = sight.sent;
    let Some(pointing) = &sight.pointing else {
        return vec![match sight.mixed_units {
            Some(_) => PointsInMixedUnits(sent).raise(),
            None => PointsUnrelated(sent).raise(),
        }];
    };
    let formula = &pointing.formula;
    let mut findings = Vec::new();
    if pointing.gain_is_off {
        findings.push(match sight.frame {
            Some(frame) => ScaledOnTheWay(sent, frame.size, remedy(sight), formula).raise(),
            None => ScaledPoints(sent, formula).raise(),
        });
    }
    if is_shifted(pointing, sent.long_edge()) {
        findings.push(ShiftedOnTheWay(sent, formula).raise());
    }
    if let (Some(edge), Some(there)) = (sight.max_edge, &sight.pointing_at_max_edge)
        && edge < sent.long_edge()
        && misses(there, edge)
    {
        findings.push(OffAtMaxEdge(sent, edge, &there.formula).raise());
    }
    if pointing.convention.range().is_some() {
        findings.push(PointsInShares(sent, pointing.convention).raise());
    }
    if pointing.order == Order::Yx {
        findings.push(PointsWithYFirst(sent).raise());
    }
    findings
}

/// Judged from one chart, whose points may share a small error.
fn misses(pointing: &Pointing, long_edge: u32) -> bool {
    let is_far = |correction: &f64| (correction - 1.0).abs() > LEAST_GAIN_ERROR;
    let is_scaled = pointing.gain_is_off && pointing.correction.iter().any(is_far);
    is_scaled || is_shifted(pointing, long_edge)
}

/// A smaller image is advised only if the points were seen to be right in it.
fn remedy(sight: &Sight) -> String {
    match (sight.max_edge, &sight.pointing_at_max_edge) {
        (Some(edge), Some(there)) if !misses(there, edge) => {
            format!("Shrink such screenshots to max edge {edge} yourself, or map")
        }
        _ => "Map".into(),
    }
}

/// As in `questions 2, 3, 4`.
fn listed(numbers: &[usize]) -> String {
    let ending = if numbers.len() == 1 { "" } else { "s" };
    let numbers = Vec::from_iter(numbers.iter().map(ToString::to_string));
    format!("question{ending} {}", numbers.join(", "))
}
