//! What a `calibrate` run has yet to do.

use super::conversation::Conversation;
use super::search::Course;
use super::sweep::{every_question, swept_images, swept_trials};
pub use super::walk::POINTED_CHARTS;
use crate::calibrate::rows::{Run, TrialKey};

/// On a user's pages, each pointed chart brings this many rounds of questions.
pub const ROUNDS_A_POINTED_CHART: usize = 3;

/// The trials to make next. A search knows only its next one, until it has ended.
pub fn pending_trials(run: &Run) -> Vec<TrialKey> {
    let mut trials = match Course::of(run) {
        None => swept_trials(run),
        Some(course) => course
            .next_trial
            .map_or_else(|| after_the_search(run, &course), |it| vec![it]),
    };
    trials.retain(|&trial| run.answer(trial).is_none());
    trials
}

fn after_the_search(run: &Run, course: &Course) -> Vec<TrialKey> {
    let setup = &run.setup;
    let has_pointed = setup.edition.defaults.calibrate.searches && setup.pages.is_none();
    let Some(pick) = course.pick().filter(|_| setup.search && !has_pointed) else {
        return Vec::new();
    };
    let setting = course.setting_of(pick.candidate);
    let at_pick = run.images_of(setting).map(|it| (it.chart, setting));
    every_question(run, at_pick.take(POINTED_CHARTS).collect())
}

pub fn is_complete(run: &Run) -> bool {
    has_every_trial(run) && Conversation::of(run).is_none_or(|it| it.next.is_none())
}

/// All but the questions that are asked as an agent would, which come last.
pub fn has_every_trial(run: &Run) -> bool {
    if run.setup.is_dealt() {
        return run.hands.is_some() && pending_trials(run).is_empty();
    }
    let has_every_image = swept_images(run)
        .iter()
        .all(|image| run.images.contains_key(image));
    has_every_image && pending_trials(run).is_empty()
}
