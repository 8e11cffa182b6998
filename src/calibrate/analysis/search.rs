//! The way that a run's search has taken, followed again from its rows.

use optotype_image::ImagePath;
use optotype_stats::Tally;
use optotype_stats::search::{Goal, Leg, Search, Standing};
use serde::Serialize;

use crate::calibrate::analysis::replies::score_reply;
use crate::calibrate::rows::{Run, Setup, Terms, TrialKey};
use crate::stack::scoring::tally;

/// A search's first question is the one that has the strings read.
const READING: usize = 0;

/// One reading call. Call `n` is about chart `n`.
#[derive(Clone, Copy)]
pub struct SearchCall {
    pub setting: usize,
    pub strings: Tally,
}

pub struct Course {
    search: Search,
    pub calls: Vec<SearchCall>,
}

pub fn goal_of(terms: &Terms) -> Goal {
    if terms.confirm {
        Goal::Confirmed
    } else {
        Goal::Provisional
    }
}

impl Course {
    /// `None` for a fixed sweep.
    pub fn of(run: &Run) -> Option<Self> {
        if !run.setup.search {
            return None;
        }
        let search = Search::new(&planned_need_px(&run.setup), goal_of(&run.terms));
        let mut course = Self {
            search,
            calls: Vec::new(),
        };
        while let Some(answer) = course.next_trial().and_then(|trial| run.answer(trial)) {
            let strings = tally(&score_reply(answer, &run.setup.spec.characters));
            course.search.record(strings);
            course.calls.push(SearchCall {
                setting: answer.image.setting,
                strings,
            });
        }
        Some(course)
    }

    /// `None` once the search has ended.
    pub fn next_trial(&self) -> Option<TrialKey> {
        Some((self.calls.len(), self.search.next_candidate()?, READING))
    }

    pub fn pick(&self) -> Option<Leg> {
        self.search.pick()
    }

    pub fn summary(&self, setup: &Setup) -> SearchSummary {
        let leg = |leg: Leg| LegSummary {
            path: setup.settings[leg.candidate],
            calls: leg.calls,
            read: leg.strings.read,
            strings: leg.strings.shown(),
            standing: leg.standing,
        };
        SearchSummary {
            calls: self.calls.len(),
            candidates: setup.settings.len(),
            legs: self.search.legs().into_iter().map(leg).collect(),
            each_call: self.calls.clone(),
        }
    }
}

/// The size at which each candidate should deliver the text. It only steers.
fn planned_need_px(setup: &Setup) -> Vec<f64> {
    let [_, height_pt] = setup.screen.points();
    let height_px = |path: &ImagePath| f64::from(path.output_size(setup.screen.pixels()).height);
    setup
        .settings
        .iter()
        .map(|path| setup.need_pt * height_px(path) / height_pt)
        .collect()
}

#[derive(Serialize)]
pub struct SearchSummary {
    /// Those that had strings read.
    pub calls: usize,
    pub candidates: usize,
    pub legs: Vec<LegSummary>,
    #[serde(skip)]
    pub each_call: Vec<SearchCall>,
}

#[derive(Serialize)]
pub struct LegSummary {
    #[serde(flatten)]
    pub path: ImagePath,
    pub calls: usize,
    pub read: u32,
    pub strings: u32,
    pub standing: Standing,
}
