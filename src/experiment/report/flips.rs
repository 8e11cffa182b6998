//! The tasks that flipped between two arms, with both arms' steps from where they parted.

use maud::{Markup, html};
use optotype_base::error::Result;

use crate::agent::divergence::NOT_KEPT;
use crate::agent::filmstrip::{Filmstrips, SideBySide};
use crate::agent::rows::episodes::TrialRow;
use crate::experiment::analysis::flips::Flip;
use crate::render::summary::Summary;

const MOST_LISTED: usize = 10;
/// The others are folded.
const MOST_OPEN: usize = 2;

const HOW_TO_KEEP: &str = "To see where they parted, put keep_screenshots = true at the top of \
                           the plan, and run with --forward.";

/// The repeats of one task that flipped the same way. The first stands for them all.
fn by_task(flips: &[Flip]) -> Vec<Vec<&Flip>> {
    let mut groups = Vec::new();
    for of_task in flips.chunk_by(|a, b| a.task == b.task && a.arms == b.arms) {
        let as_first = |flip: &&Flip| flip.passed_in == of_task[0].passed_in;
        let (these, others): (Vec<_>, Vec<_>) = of_task.iter().partition(as_first);
        groups.extend([these, others].into_iter().filter(|it| !it.is_empty()));
    }
    groups
}

fn task_of(repeats: &[&Flip]) -> String {
    match repeats {
        [only] => only.task.clone(),
        _ => format!("{} ({} repeats)", repeats[0].task, repeats.len()),
    }
}

fn is_kept(flip: &Flip) -> bool {
    flip.divergence.cause != NOT_KEPT
}

pub fn add_flips(summary: &mut Summary, flips: &[Flip]) {
    let groups = by_task(flips);
    let shows_steps = flips.iter().any(is_kept);
    let header = ["task", "passed in", "failed in", "parted at step", "cause"];
    let columns = if shows_steps { header.len() } else { 3 };
    let rows = groups.iter().take(MOST_LISTED).map(|repeats| {
        let flip = repeats[0];
        let step = flip.divergence.step;
        let row = [
            task_of(repeats),
            flip.passed_in.clone(),
            flip.failed_in().to_owned(),
            step.map_or("-".into(), |step| step.to_string()),
            flip.divergence.cause.clone(),
        ];
        row[..columns].to_vec()
    });
    let title = match groups.len() {
        ..=MOST_LISTED => "Flips".into(),
        all => format!("Flips (the first {MOST_LISTED} of {all}; --json has all)"),
    };
    summary.table(title, &header[..columns], rows);
    if !flips.is_empty() && !shows_steps {
        summary.text(HOW_TO_KEEP);
    }
}

/// Empty if no flip has a step to show.
pub fn filmstrips_of(
    flips: &[Flip],
    rows: &[TrialRow],
    filmstrips: &mut Filmstrips<'_>,
) -> Result<Markup> {
    let (mut groups, mut pairs) = (Vec::new(), Vec::new());
    for repeats in by_task(flips) {
        let flip = repeats[0];
        let names = flip.arms.each_ref().map(String::as_str);
        let trials = flip.rows.map(|place| &rows[place].trial);
        let pair = SideBySide::new(names, trials, flip.divergence.step.unwrap_or(1));
        if !pair.is_empty() {
            groups.push(repeats);
            pairs.push(pair);
        }
    }
    let strips = filmstrips.side_by_side(&pairs)?;
    let has_commands = rows.iter().any(|row| row.trial.own_agent.is_some());
    Ok(html! {
        @if !groups.is_empty() {
            h2 { "The tasks that flipped" }
            p.quiet {
                "Each is shown from the step at which its arms parted, and then at its last step."
                @if has_commands { " A command's ring is its model's point, read as pixels of that image." }
            }
        }
        @for (index, (repeats, strip)) in groups.iter().zip(strips).enumerate() {
            @let flip = repeats[0];
            details.flip open[index < MOST_OPEN] {
                summary {
                    (task_of(repeats)) ": passed in " span.good { (flip.passed_in) }
                    ", failed in " span.bad { (flip.failed_in()) }
                }
                p {
                    @match flip.divergence.step {
                        Some(step) => { "They parted at step " (step) ": " }
                        None => "Where they parted is not known: ",
                    }
                    (flip.divergence.cause.trim_start_matches("unknown: ")) "."
                    @if repeats.len() > 1 || flip.repeat > 0 { " This is repeat " (flip.repeat + 1) "." }
                }
                (strip)
            }
        }
    })
}
