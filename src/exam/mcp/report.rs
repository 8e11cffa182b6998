//! An exam's result in words, for the last tool result, the terminal and the page alike.

use maud::{Markup, html};
use optotype_base::error::Result;
use serde_json::json;

use super::analysis::Analysis;
use super::findings;
use super::receipt::Receipt;
use super::rows::{Purpose, Row, Setup};
use super::sight::{Basis, Frame, Sight};
use crate::findings::outcome::{Outcome, Standard};
use crate::render::output::Output;
use crate::render::summary::Summary;
use crate::render::words::{NOT_MEASURED, count, rate, smallest_text};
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
    let details = details(&analysis, &outcome);
    let body = html! {
        (details.html())
        (page::folded("Every question and its reply", transcript(folder, &rows)?))
    };
    let page = page::html("exam", &headline, folder.created(), body);
    let mut summary = Summary::default();
    summary.text(headline);
    summary.extend(&details);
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
    match advice.is_empty() {
        true => format!("{verdict} The max edge was {NOT_MEASURED}."),
        false => format!("Use {}. {verdict}", advice.join(", and ")),
    }
}

fn details(analysis: &Analysis<'_>, outcome: &Outcome) -> Summary {
    let setup = analysis.setup;
    let model = match &setup.model {
        Some(model) => format!("The model calls itself {model}."),
        None => "The model did not name itself.".into(),
    };
    let mut lines = vec![format!(
        "Client: {}, over {}. {model}",
        setup.client, setup.transport
    )];
    if analysis.images_arrive && !analysis.is_void() {
        lines.push(format!(
            "Images arrive. Of {}, {} were scored; none of those showed a late or missing image.",
            count(analysis.questions, "answer"),
            analysis.questions_with(|it| it == Receipt::Answered).len()
        ));
        lines.push(format!(
            "As a check for outside help, {} strings were too small for any eye; it read {}.",
            analysis.tiny_shown, analysis.tiny_read
        ));
        lines.push("Ranges are 95% intervals, for black digits on white.".into());
    }
    let mut summary = Summary::default();
    summary.lines(lines);
    for sight in &analysis.sights {
        summary.lines(about_sight(sight, setup.need_pt));
    }
    summary.extend(&outcome::summary(outcome));
    summary
}

fn about_sight(sight: &Sight, need_pt: f64) -> Vec<String> {
    let reading = sight.reading.as_ref().filter(|_| !sight.is_blind());
    let mut lines = vec![
        format!("A {} screenshot, of a {} screen:", sight.sent, sight.screen),
        format!("- Frame that the model points in: {}.", frame(sight)),
        format!("- Points: {}.", points(sight.pointing.as_ref())),
        format!("- Smallest text that it reads: {}.", smallest_text(reading)),
    ];
    for edge in &sight.edges {
        let read = rate(&edge.accuracy);
        lines.push(format!(
            "- Strings of {need_pt} pt read at an edge of {}: {read}.",
            edge.max_edge
        ));
    }
    let Some(max_edge) = sight.max_edge else {
        lines.push(format!("- Max edge: {NOT_MEASURED}."));
        return lines;
    };
    let reason = match sight.basis {
        Some(Basis::Aim) => {
            "the smallest tried at which 90% were read. Three charts are a small sample"
        }
        _ => "the largest that the model sees whole, though it misses some of that text there too",
    };
    lines.push(format!("- Max edge: {max_edge}, {reason}."));
    let there = points(sight.pointing_at_max_edge.as_ref());
    lines.push(format!("- Points at that edge: {there}."));
    lines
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

fn points(pointing: Option<&Pointing>) -> String {
    let Some(pointing) = pointing else {
        return NOT_MEASURED.into();
    };
    format!(
        "in {}; to the screen, {}, which misses by a median of {:.1} pt over {}",
        pointing.convention,
        pointing.formula,
        pointing.corrected.median_pt,
        count(pointing.points, "point")
    )
}

fn transcript(folder: &RunFolder, rows: &[Row]) -> Result<Markup> {
    Ok(html! {
        @for row in rows {
            h3 { "Question " (row.number) ": " (row.ask.purpose) ", " (row.sent) }
            img src=(folder.image(&row.image)?.data_url()) alt="The chart that was sent"
                style="max-width:100%;max-height:24em";
            @if row.ask.purpose != Purpose::Pointing {
                p.quiet { "Shown: " (row.truths().join(" ")) }
            }
            p.lines { (row.reply) }
        }
    })
}
