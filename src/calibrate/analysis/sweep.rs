//! The images and the trials of a sweep.

use crate::calibrate::rows::turn::Turn;
use crate::calibrate::rows::{Run, TrialKey};

/// None, in a run that is a search.
pub fn swept_trials(run: &Run) -> Vec<TrialKey> {
    if run.setup.is_dealt() {
        dealt(run)
    } else if run.setup.model.is_examinee() {
        swept_once_each(run)
    } else {
        every_question(run, swept_images(run))
    }
}

/// Chart by chart, so that every setting advances together.
pub fn swept_images(run: &Run) -> Vec<(usize, usize)> {
    let settings = run.setup.settings.len();
    (0..run.setup.charts)
        .flat_map(|chart| (0..settings).map(move |setting| (chart, setting)))
        .collect()
}

pub fn every_question(run: &Run, images: Vec<(usize, usize)>) -> Vec<TrialKey> {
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
