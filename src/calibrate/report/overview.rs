//! The one table that sets each setting's accuracy beside its cost.

use super::figures::{AGAINST_THE_LARGEST, Figures};
use super::pixel_table::{conditions, pixel_results};
use super::settings::add_table;
use super::{clicks, conversation, own_tables, search};
use crate::calibrate::analysis::hits::Hits;
use crate::calibrate::analysis::steps::StepCost;
use crate::calibrate::analysis::{Calibration, Setting};
use crate::calibrate::rows::Run;
use crate::render::summary::Summary;
use crate::render::words::{count, dollars, kilobytes, smallest_text_in, thousands};

/// A heading, and a setting's cell. A column with no cell is left out.
type Column<'a> = (String, Box<dyn Fn(&Setting) -> Option<String> + 'a>);

fn column<'a>(
    heading: impl Into<String>,
    cell: impl Fn(&Setting) -> Option<String> + 'a,
) -> Column<'a> {
    (heading.into(), Box::new(cell))
}

pub fn was_answered(calibration: &Calibration) -> bool {
    calibration
        .settings
        .iter()
        .any(|setting| setting.calls.answered > 0)
}

pub fn of(run: &Run, calibration: &Calibration) -> Summary {
    let mut summary = Summary::default();
    if !was_answered(calibration) && calibration.shots.is_none() {
        own_tables::add_census(&mut summary, calibration.pages.as_ref());
        summary.extend(&pixel_results(run, calibration));
        return summary;
    }
    add_tables(&mut summary, calibration, Figures::Plain);
    clicks::add_summary(&mut summary, calibration);

    let costs: Vec<StepCost> = calibration
        .settings
        .iter()
        .filter_map(|it| it.per_1000_steps)
        .collect();
    let mut notes = vec![conditions(run, calibration)];
    notes.extend(
        calibration
            .conversation
            .as_ref()
            .map(conversation::sentence),
    );
    notes.extend(about_text_read(calibration));
    notes.extend(about_memory(run));
    notes.extend(about_steps(&costs));
    summary.lines(notes);
    own_tables::add_census(&mut summary, calibration.pages.as_ref());
    summary
}

pub fn add_tables(summary: &mut Summary, calibration: &Calibration, figures: Figures) {
    let calls: usize = calibration
        .settings
        .iter()
        .map(|it| it.calls.answered)
        .sum();
    let title = match calls {
        0 => "What would be sent".to_owned(),
        _ => format!(
            "Measured with {}, in {}",
            calibration.readers(),
            count(calls, "call")
        ),
    };
    add_columns(summary, calibration, title, columns(calibration, figures));
    let of_pages = vec![
        column("clicks that hit", move |it| share(&it.targets, figures)),
        column("states told", move |it| share(&it.states, figures)),
        column("box numbers read", move |it| share(&it.boxes, figures)),
    ];
    add_columns(
        summary,
        calibration,
        "Targets on your pages".into(),
        of_pages,
    );
}

fn about_text_read(calibration: &Calibration) -> Option<String> {
    let mut shares = calibration.settings.iter().filter_map(|it| it.text_read);
    shares.any(|read| read.shown < 1.0).then(|| {
        "The share of your text is an estimate: a size that was not shown is taken to be read as \
         well as the next smaller that was, or else not at all."
            .into()
    })
}

/// What was done about an examinee's memory of a user's own images, and what remains of it.
fn about_memory(run: &Run) -> Vec<String> {
    let mut notes = Vec::new();
    if run.setup.is_dealt() && run.setup.settings.len() > 1 {
        notes.extend([
            "An examinee remembers, so each setting had targets of its own, and a difference may \
             come from those."
                .to_owned(),
            "It saw the poorest setting first. Memory of your screens may have helped it at a \
             sharper setting, never at a coarser one."
                .to_owned(),
        ]);
    }
    if !run.passed_over.is_empty() {
        notes.push(format!(
            "Left out: {}, since the page had changed or failed, or a switch could not be shown \
             both ways.",
            count(run.passed_over.len(), "question")
        ));
    }
    notes
}

fn share(hits: &Option<Hits>, figures: Figures) -> Option<String> {
    let hits = hits.as_ref()?;
    let written = figures.share(&hits.all.rate());
    // A model that does not follow the question must not look like one that cannot see.
    Some(match hits.unanswered {
        0 => written,
        unanswered => format!("{written}; {unanswered} unanswered"),
    })
}

fn columns(calibration: &Calibration, figures: Figures) -> Vec<Column<'_>> {
    let need_pt = calibration.need_pt;
    let has_one_size = calibration.shots.is_none();
    vec![
        column("sent", move |it| has_one_size.then(|| it.sent.to_string())),
        column("mean kB", move |it| {
            (!has_one_size).then(|| kilobytes(it.bytes))
        }),
        column(format!("read at {}", calibration.need()), move |it| {
            Some(figures.share(&it.reading.as_ref()?.at_size(need_pt)?.accuracy))
        }),
        column("read of all your text", |it| {
            Some(Figures::WithIntervals.text_read(it.text_read?))
        }),
        column("smallest text it reads", |it| {
            let reading = it
                .reading
                .as_ref()
                .filter(|reading| reading.by_size.len() > 1 && it.text_read.is_none())?;
            Some(smallest_text_in(calibration.unit(), Some(reading)))
        }),
        column("clicks that hit", move |it| {
            let hits = figures.share(&clicks::hits(it)?);
            Some(if clicks::needs_correcting(it) {
                format!("{hits} if corrected")
            } else {
                hits
            })
        }),
        column("hits", move |it| share(&it.shots, figures)),
        column(AGAINST_THE_LARGEST, move |it| {
            Some(figures.gap(it.shots.as_ref()?.all.less_largest?))
        }),
        column("tokens, 1,000 steps", |it| {
            Some(thousands(it.per_1000_steps?.tokens))
        }),
        column("cost", |it| {
            let usd = it.per_1000_steps?.usd.filter(|&usd| usd > 0.0);
            usd.is_some().then(|| dollars(usd))
        }),
        column("outcome", |it| {
            Some(search::outcome_at(calibration, it)?.into())
        }),
    ]
}

fn add_columns(
    summary: &mut Summary,
    calibration: &Calibration,
    title: String,
    mut columns: Vec<Column<'_>>,
) {
    columns.retain(|(_, cell)| {
        calibration
            .settings
            .iter()
            .any(|setting| cell(setting).is_some())
    });
    let headings: Vec<&str> = columns
        .iter()
        .map(|(heading, _)| heading.as_str())
        .collect();
    add_table(summary, calibration, title, &headings, |setting| {
        let cells = Vec::from_iter(columns.iter().map(|(_, cell)| cell(setting)));
        let has_any = cells.iter().any(Option::is_some);
        has_any.then(|| {
            cells
                .into_iter()
                .map(|cell| cell.unwrap_or("-".into()))
                .collect()
        })
    });
}

/// What the cost of 1,000 steps counts.
pub fn about_steps(costs: &[StepCost]) -> Option<String> {
    let source = if costs.iter().all(|cost| cost.is_measured) {
        "as the model counted them"
    } else {
        "as predicted"
    };
    Some(format!(
        "1,000 steps send {} each (--keep-images), {source}. Text and replies come on top.",
        count(costs.first()?.keep_images, "screenshot")
    ))
}
