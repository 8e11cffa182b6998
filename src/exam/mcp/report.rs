//! An exam's result in words, for the last tool result, the terminal and the page alike.

use maud::html;
use optotype_base::error::Result;
use serde_json::json;

use super::analysis::Analysis;
use super::findings;
use super::receipt::Receipt;
use super::rows::{Row, Setup};
use super::sight::{Basis, Frame, Sight};
use super::transcript::transcript;
use crate::findings::outcome::{Outcome, Standard};
use crate::render::output::Output;
use crate::render::subject::Subject;
use crate::render::summary::Summary;
use crate::render::words::{NOT_MEASURED, count, smallest_text, so_many_of};
use crate::render::{outcome, page};
use crate::stack::pointing_fit::Pointing;
use crate::store::{RunFolder, TRIALS};

/// Also writes the run's report.html.
pub fn output(folder: &RunFolder, standard: &Standard) -> Result<Output> {
    let setup: Setup = folder.setup()?;
    let rows: Vec<Row> = folder.rows(TRIALS)?;
    let analysis = Analysis::of(&setup, &rows);
    let findings = findings::of(&analysis);
    let mut result = json!(analysis);
    result["findings"] = json!(findings);
    let outcome = standard.settle(result, &findings);

    let headline = headline(&analysis, &outcome);
    let body = html! {
        p.lines { (how_images_arrived(&analysis).join("\n")) }
        (outcome::summary(&outcome).html())
        @if !analysis.sights.is_empty() { h2 { "Measurements" } }
        @for sight in &analysis.sights { (as_table(sight, setup.need_pt).html()) }
        (page::folded("Every question and its reply", transcript(folder, &rows, &analysis.receipts)?))
    };
    let page = page::html(&subject(&setup), &headline, folder.created(), body);
    let mut summary = Summary::default();
    summary.text(headline);
    summary.lines(
        [examinee(&setup)]
            .into_iter()
            .chain(how_images_arrived(&analysis)),
    );
    for sight in &analysis.sights {
        summary.lines(as_list(sight, setup.need_pt));
    }
    summary.extend(&outcome::summary(&outcome));
    Output::settled(outcome, summary.terminal()).with_report(folder, &page)
}

fn headline(analysis: &Analysis<'_>, outcome: &Outcome) -> String {
    let advice = |sight: &Sight| {
        Some(format!(
            "max edge {} for a {} screenshot",
            sight.max_edge?, sight.sent
        ))
    };
    let advice = Vec::from_iter(analysis.sights.iter().filter_map(advice));
    let verdict = outcome::headline(outcome, "Images reach the model.");
    // An exam cannot tell the two apart, and it is often the client that resizes.
    let verdict = verdict.replace("at the provider stage", "in the client or the provider");
    match advice.is_empty() {
        true => format!("{verdict} The max edge was {NOT_MEASURED}."),
        false => format!("Use {}. {verdict}", advice.join(", and ")),
    }
}

fn subject(setup: &Setup) -> Subject {
    let screens = Vec::from_iter(setup.screens.iter().map(ToString::to_string)).join(" and ");
    Subject {
        command: "exam",
        given: vec![(
            "Client",
            format!("{}, over {}", setup.client, setup.transport),
        )],
        on: format!("charts drawn for screens of {screens}"),
        model: match &setup.model {
            Some(model) => format!("the client's, which calls itself {model}"),
            None => "the client's, which did not name itself".into(),
        },
    }
}

fn examinee(setup: &Setup) -> String {
    let model = match &setup.model {
        Some(model) => format!("The model calls itself {model}."),
        None => "The model did not name itself.".into(),
    };
    format!(
        "Client: {}, over {}. {model}",
        setup.client, setup.transport
    )
}

fn how_images_arrived(analysis: &Analysis<'_>) -> Vec<String> {
    if !analysis.images_arrive || analysis.is_void() {
        return Vec::new();
    }
    vec![
        format!(
            "Images arrive with their own questions: {} of {} showed so, and were scored.",
            analysis.questions_with(|it| it == Receipt::Answered).len(),
            count(analysis.questions, "answer")
        ),
        format!(
            "As a check for outside help, {} strings were too small for any eye; it read {}.",
            analysis.tiny_shown, analysis.tiny_read
        ),
        "The text is black digits on white.".into(),
    ]
}

fn title(sight: &Sight) -> String {
    format!("A {} screenshot, of a {} screen", sight.sent, sight.screen)
}

fn as_table(sight: &Sight, need_pt: f64) -> Summary {
    let mut summary = Summary::default();
    let rows = measures(sight, need_pt).into_iter().map(Vec::from);
    summary.table(title(sight), &["Measure", "Result"], rows);
    summary
}

/// A chat client would not keep a table's columns.
fn as_list(sight: &Sight, need_pt: f64) -> Vec<String> {
    let mut lines = vec![format!("{}:", title(sight))];
    for [name, result] in measures(sight, need_pt) {
        lines.push(format!("- {name}: {result}."));
    }
    lines
}

/// Each one's name, and its result.
fn measures(sight: &Sight, need_pt: f64) -> Vec<[String; 2]> {
    let reading = sight.reading.as_ref().filter(|_| !sight.is_blind());
    let mut measures = vec![["Frame that the model points in".into(), frame(sight)]];
    measures.extend(points(sight.pointing.as_ref(), "at full size"));
    measures.push(["Smallest text that it reads".into(), smallest_text(reading)]);
    for edge in &sight.edges {
        let name = format!("Strings of {need_pt} pt read at edge {}", edge.max_edge);
        measures.push([name, so_many_of(&edge.accuracy)]);
    }
    measures.push(["Max edge".into(), max_edge(sight)]);
    if let Some(edge) = sight.max_edge {
        let there = sight.pointing_at_max_edge.as_ref();
        measures.extend(points(there, &format!("at edge {edge}")));
    }
    measures
}

fn max_edge(sight: &Sight) -> String {
    match (sight.max_edge, sight.basis) {
        (None, _) => NOT_MEASURED.into(),
        (Some(edge), Some(Basis::Aim)) => {
            format!(
                "{edge}, the smallest tried at which 90% were read. Three charts are a small sample"
            )
        }
        (Some(edge), _) => format!(
            "{edge}, the largest that the model sees whole, though it misses some of that text there too"
        ),
    }
}

fn frame(sight: &Sight) -> String {
    match (sight.frame, &sight.pointing) {
        (Some(Frame { size, interval }), _) => {
            let [width, height] = interval.map(|[low, high]| format!("{low:.0} to {high:.0}"));
            format!("{size} (width {width}, height {height})")
        }
        (None, Some(_)) => format!("{NOT_MEASURED}, since its points are not plain pixels"),
        (None, None) => NOT_MEASURED.into(),
    }
}

fn points(pointing: Option<&Pointing>, place: &str) -> Vec<[String; 2]> {
    let name = format!("Points {place}");
    let Some(pointing) = pointing else {
        return vec![[name, NOT_MEASURED.into()]];
    };
    let summary = format!(
        "in {}; with the formula, {} miss by a median of {:.1} pt",
        pointing.convention,
        count(pointing.points, "point"),
        pointing.corrected.median_pt
    );
    vec![
        [name, summary],
        [format!("Formula {place}"), pointing.formula.clone()],
    ]
}
