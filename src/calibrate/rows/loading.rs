//! Reads a `calibrate` run from its folder.

use std::collections::{BTreeMap, BTreeSet};

use optotype_base::error::{Result, reject};
use optotype_image::PathInternals;

use super::conversation::ProbeRow;
use super::{Event, ImageRow, Run, Terms, TrialRow};
use crate::calibrate::analysis::provider_rule::largest_edge_left_alone;
use crate::stack::delivery::Delivery;
use crate::store::folder::{CONVERSATIONS, EVENTS, IMAGES, RunFolder, TRIALS};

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
    let probes = folder
        .rows::<ProbeRow>(CONVERSATIONS)?
        .into_iter()
        .map(|row| (row.probe.number, row))
        .collect();
    let mut run = Run {
        setup: folder.setup()?,
        terms: Terms::default(),
        largest_edge: 0,
        browser: None,
        weights: None,
        census: None,
        halt: None,
        spoiled: None,
        hands: None,
        posted: BTreeMap::new(),
        passed_over: BTreeSet::new(),
        images,
        trials,
        probes,
    };
    run.probes.retain(|_, row| row.outcome().is_some());
    run.trials.retain(|_, row| !row.withdrawn);
    for event in folder.rows(EVENTS)? {
        apply(&mut run, event);
    }
    run.largest_edge = largest_edge_left_alone(run.terms.rule.as_ref(), run.setup.screen.pixels());
    if run.setup.delivery() != Delivery::OurPath {
        adopt_measured_encodings(&mut run);
    }
    let is_unknown = |&trial| run.question(trial).is_none();
    if run.trials.keys().any(is_unknown) {
        reject!(
            "{} has trials without their images; restore {IMAGES} from a copy",
            folder.path.display()
        );
    }
    Ok(run)
}

fn apply(run: &mut Run, event: Event) {
    match event {
        // A fresh start has its own terms, and clears whatever stopped the one before.
        Event::Start { terms, .. } => {
            run.terms = *terms;
            run.halt = None;
            run.spoiled = None;
        }
        Event::Spoiled(spoiled) => run.spoiled = Some(spoiled),
        Event::Census(census) => run.census = Some(*census),
        Event::Dealt { hands } => run.hands = Some(hands),
        Event::Posted {
            chart,
            setting,
            file,
        } => {
            run.posted.insert((chart, setting), file);
        }
        Event::PassedOver { chart, setting } => {
            run.passed_over.insert((chart, setting));
        }
        Event::Browser { version } => run.browser = Some(version),
        Event::Weights { revision } => run.weights = Some(revision),
        Event::Halt { reason } => run.halt = Some(reason),
    }
}

/// Where another program made the images, only they say how each setting encodes.
fn adopt_measured_encodings(run: &mut Run) {
    for image in run.images.values() {
        if let Some(path) = run.setup.settings.get_mut(image.setting) {
            *path = path.encoded_as(&image.info);
        }
    }
}
