//! What a `calibrate` run has yet to do.

use super::search::Course;
use crate::calibrate::rows::{Run, TrialKey};

/// A search has the model point only at the setting that it picks, on this many of its charts.
pub const POINTED_CHARTS: usize = 3;
/// On a user's pages, each of those brings this many rounds of questions.
pub const ROUNDS_A_POINTED_CHART: usize = 3;

/// The trials to make next. A search knows only its next one, until it has ended.
pub fn pending_trials(run: &Run) -> Vec<TrialKey> {
    let images = match Course::of(run) {
        None => swept_images(run),
        Some(course) => match course.next_trial() {
            Some(trial) => return vec![trial],
            None => pointed_images(&course),
        },
    };
    let mut trials = Vec::new();
    for (chart, setting) in images {
        let questions = 0..run.questions_about(chart, setting);
        trials.extend(questions.map(|question| (chart, setting, question)));
    }
    trials.retain(|&trial| run.answer(trial).is_none());
    trials
}

pub fn is_complete(run: &Run) -> bool {
    let has_every_image = swept_images(run)
        .iter()
        .all(|image| run.images.contains_key(image));
    has_every_image && pending_trials(run).is_empty()
}

/// Chart by chart, so that every setting advances together.
fn swept_images(run: &Run) -> Vec<(usize, usize)> {
    let settings = run.setup.settings.len();
    (0..run.setup.charts)
        .flat_map(|chart| (0..settings).map(move |setting| (chart, setting)))
        .collect()
}

fn pointed_images(course: &Course) -> Vec<(usize, usize)> {
    let Some(pick) = course.pick() else {
        return Vec::new();
    };
    let images = course.calls.iter().map(|call| call.setting).enumerate();
    images
        .filter(|&(_, setting)| setting == pick.candidate)
        .take(POINTED_CHARTS)
        .collect()
}
