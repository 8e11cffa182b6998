//! The way that a run's search has taken, followed again from its rows.
//!
//! A run that is a search has nothing else. A sweep may go on with one, among its own settings.

use optotype_image::ImagePath;
use optotype_stats::search::{self, Call, Goal, Leg, Pick, Plan, Skill, Standing};
use serde::Serialize;

use super::candidates::Candidates;
use super::page_search;
pub use super::walk::SearchCall;
use super::walk::{Walk, questions_of, result_of};
use crate::calibrate::rows::{Answer, Measure, Run, Setup, Terms, TrialKey};
use crate::stack::pointing_fit::TARGET_PT;

pub struct Course {
    candidates: Candidates,
    taken: search::Course,
    calls: Vec<SearchCall>,
    /// `None` once the search has ended.
    pub next_trial: Option<TrialKey>,
}

pub fn goal_of(terms: &Terms) -> Goal {
    if terms.confirm {
        Goal::Confirmed
    } else {
        Goal::Provisional
    }
}

impl Course {
    /// `None` for a sweep that does not go on, or has yet to finish.
    pub fn of(run: &Run) -> Option<Self> {
        let setup = &run.setup;
        let candidates = Candidates::of(run)?;
        let plan = plan(run, &candidates);
        let mut walk = Walk::new(run, &candidates.settings);
        let clicks_pages = (setup.pages.iter()).any(|it| it.measures.contains(&Measure::Pointing));
        let taken = if !setup.edition.defaults.calibrate.searches {
            search::search_for_aim(&plan, |call| walk.answer(call))
        } else if clicks_pages {
            page_search::search(&plan, &mut walk)
        } else {
            search::search(&plan, |call| walk.answer(call))
        };
        let Walk {
            calls, next_trial, ..
        } = walk;
        Some(Self {
            calls,
            candidates,
            taken,
            next_trial,
        })
    }

    /// The largest candidate is the best only if no larger setting could be tried.
    pub fn pick(&self) -> Option<&Pick> {
        let pick = self.taken.pick.as_ref()?;
        let is_only_the_largest = |ceiling: &search::Ceiling| {
            ceiling.skill == Skill::Reading && ceiling.reference.is_none()
        };
        let could_go_larger = !self.candidates.reach_the_largest;
        (!(could_go_larger && pick.ceilings.iter().any(is_only_the_largest))).then_some(pick)
    }

    pub fn setting_of(&self, candidate: usize) -> usize {
        self.candidates.settings[candidate]
    }

    pub fn calls(&self) -> &[SearchCall] {
        &self.calls
    }

    pub fn summary(&self, setup: &Setup) -> SearchSummary {
        let names_skills = setup.edition.defaults.calibrate.searches;
        let leg = |leg: &Leg| LegSummary {
            path: setup.settings[self.setting_of(leg.call.candidate)],
            measure: names_skills.then_some(leg.call.skill),
            calls: leg.answers.len(),
            read: leg.total().read,
            strings: leg.total().shown(),
            standing: leg.standing,
        };
        let each_call = self.calls.clone();
        SearchSummary {
            calls: each_call.len(),
            candidates: self.candidates.settings.len(),
            legs: self.taken.legs.iter().map(leg).collect(),
            each_call,
        }
    }
}

fn plan(run: &Run, candidates: &Candidates) -> Plan {
    let setup = &run.setup;
    let sizes_of = |pt: f64| Vec::from_iter(candidates.px_per_pt.iter().map(|px| pt * px));
    let has_markers = !questions_of(Skill::Pointing, setup).is_empty();
    let mut known = Vec::new();
    for (candidate, &setting) in candidates.settings.iter().enumerate() {
        let is_of_sweep = |it: &Answer<'_>| it.image.chart < setup.first_searched_chart();
        let swept = Vec::from_iter(run.answers(setting).filter(is_of_sweep));
        let of = |measure| {
            let is_it = |it: &Answer<'_>| it.question.measure == measure && it.item.is_none();
            Vec::from_iter(swept.iter().copied().filter(is_it))
        };
        let (readings, pointings) = (of(Measure::Reading), of(Measure::Pointing));
        for (skill, answers) in [(Skill::Reading, readings), (Skill::Pointing, pointings)] {
            for answers in answers.chunks(questions_of(skill, setup).len().max(1)) {
                known.push((Call { candidate, skill }, result_of(skill, answers, setup)));
            }
        }
    }
    // A user's page may have no text of the needed size.
    known.retain(|(_, result)| result.shown() > 0);
    Plan {
        need_px: sizes_of(setup.need_pt),
        target_px: has_markers.then(|| sizes_of(TARGET_PT)),
        goal: goal_of(&run.terms),
        known,
    }
}

#[derive(Serialize)]
pub struct SearchSummary {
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
    /// For pointing, `read` and `strings` count hits and targets. Absent where a search only reads.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub measure: Option<Skill>,
    pub calls: usize,
    pub read: u32,
    pub strings: u32,
    pub standing: Standing,
}
