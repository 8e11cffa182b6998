//! Reads a `calibrate` run from its folder.

use optotype_base::error::{Result, reject};

use super::{EVENTS, RunFolder, TRIALS};
use crate::schema::calibration::{Event, ImageRow, Run, Terms, TrialRow};
use crate::schema::delivery::Delivery;

pub const IMAGES: &str = "images.jsonl";

pub fn load_calibration(folder: &RunFolder) -> Result<Run> {
    let images = folder
        .rows::<ImageRow>(IMAGES)?
        .into_iter()
        .map(|row| ((row.chart, row.setting), row))
        .collect();
    let trials = folder
        .rows::<TrialRow>(TRIALS)?
        .into_iter()
        .map(|row| ((row.chart, row.setting, row.question), row))
        .collect();
    let mut run = Run {
        setup: folder.setup()?,
        terms: Terms::default(),
        browser: None,
        weights: None,
        halt: None,
        spoiled: None,
        images,
        trials,
    };
    let is_foreign = run.setup.delivery() != Delivery::OurPath;
    for event in folder.rows(EVENTS)? {
        match event {
            Event::Start { terms, .. } => (run.terms, run.halt, run.spoiled) = (*terms, None, None),
            Event::Spoiled(spoiled) => run.spoiled = Some(spoiled),
            Event::Browser { version } => run.browser = Some(version),
            Event::Weights { revision } => run.weights = Some(revision),
            Event::Halt { reason } => run.halt = Some(reason),
        }
    }
    for image in run.images.values().filter(|_| is_foreign) {
        run.setup
            .settings
            .get_mut(image.setting)
            .into_iter()
            .for_each(|path| *path = path.encoded_as(&image.info));
    }
    let known = |&(chart, setting, question): &(usize, usize, usize)| {
        run.images.contains_key(&(chart, setting)) && question < run.setup.questions.len()
    };
    if !run.trials.keys().all(known) {
        reject!(
            "{} has trials without their images; restore {IMAGES} from a copy",
            folder.path.display()
        );
    }
    Ok(run)
}
