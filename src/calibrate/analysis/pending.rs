//! What a `calibrate` run has yet to do.

use super::search::Course;
use crate::calibrate::rows::turn::Turn;
use crate::calibrate::rows::{Run, TrialKey};

/// A search has the model point only at the setting that it picks, on this many of its charts.
pub const POINTED_CHARTS: usize = 3;
/// On a user's pages, each of those brings this many rounds of questions.
pub const ROUNDS_A_POINTED_CHART: usize = 3;
/// Beyond any that a search reads, even if it is resumed to confirm its pick.
const FIRST_CHART_AFTER_A_SEARCH: usize = 1_000_000;

/// The trials to make next. A search knows only its next one, until it has ended.
pub fn pending_trials(run: &Run) -> Vec<TrialKey> {
    let course = Course::of(run);
    if let Some(trial) = course.as_ref().and_then(Course::next_trial) {
        return vec![trial];
    }
    let mut trials = match (&course, run.setup.model.is_examinee()) {
        (None, false) => every_question(run, swept_images(run)),
        (Some(course), false) => every_question(run, pointed_images(course)),
        (None, true) if run.setup.is_dealt() => dealt(run),
        (None, true) => swept_once_each(run),
        (Some(course), true) => pointed_once_each(run, course),
    };
    trials.retain(|&trial| run.answer(trial).is_none());
    trials
}

fn every_question(run: &Run, images: Vec<(usize, usize)>) -> Vec<TrialKey> {
    let mut trials = Vec::new();
    for (chart, setting) in images {
        let questions = 0..run.questions_about(chart, setting);
        trials.extend(questions.map(|question| (chart, setting, question)));
    }
    trials
}

/// Setting by setting, so that memory never carries from a sharper image to a coarser one.
fn dealt(run: &Run) -> Vec<TrialKey> {
    let mut trials = Vec::new();
    for (setting, hand) in run.hands.iter().flatten().enumerate() {
        for (chart, turn) in hand.iter().enumerate() {
            let question = match turn {
                Turn::Strings => 0,
                Turn::Target(_) | Turn::Label { .. } => run.setup.questions.len(),
            };
            if !run.passed_over.contains(&(chart, setting)) {
                trials.push((chart, setting, question));
            }
        }
    }
    trials
}

/// An examinee has a chart for each question.
fn swept_once_each(run: &Run) -> Vec<TrialKey> {
    let questions = run.setup.questions.len();
    let mut trials = Vec::new();
    for chart in 0..run.setup.charts * questions {
        let settings = 0..run.setup.settings.len();
        trials.extend(settings.map(|setting| (chart, setting, chart % questions)));
    }
    trials
}

fn pointed_once_each(run: &Run, course: &Course) -> Vec<TrialKey> {
    let Some(pick) = course.pick() else {
        return Vec::new();
    };
    // The first question is the reading.
    let questions = (0..POINTED_CHARTS).flat_map(|_| 1..run.setup.questions.len());
    (FIRST_CHART_AFTER_A_SEARCH..)
        .zip(questions)
        .map(|(chart, question)| (chart, pick.candidate, question))
        .collect()
}

pub fn is_complete(run: &Run) -> bool {
    if run.setup.is_dealt() {
        return run.hands.is_some() && pending_trials(run).is_empty();
    }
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
