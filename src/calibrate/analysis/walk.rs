//! Gives a search the answers that a run has, and notes the first that it lacks.

use std::ops::{Range, RangeFrom};

use optotype_stats::Tally;
use optotype_stats::search::{Call, Skill};

use super::hits::{ScoredItem, scored_items};
use super::pointing::hits_in;
use super::replies::score_reply;
use crate::calibrate::rows::{Answer, Measure, Run, Setup, TrialKey};
use crate::stack::scoring::tally;

/// What a search does not weigh is asked only at the setting that it picks, on this many charts.
pub const POINTED_CHARTS: usize = 3;
/// A search's first question is the one that has the strings read. The rest are pointing.
const READING: usize = 0;

/// One chart's worth of reading or of pointing, or one click on a page.
#[derive(Clone, Copy)]
pub struct SearchCall {
    pub setting: usize,
    pub skill: Skill,
    pub result: Tally,
}

pub struct Walk<'a> {
    run: &'a Run,
    /// Each candidate's place in the setup.
    settings: &'a [usize],
    /// Each question has a chart of its own.
    unused_charts: RangeFrom<usize>,
    /// The charts that have been read at each candidate.
    charts_read: Vec<Vec<usize>>,
    /// In the order that they were made.
    pub calls: Vec<SearchCall>,
    pub next_trial: Option<TrialKey>,
}

impl<'a> Walk<'a> {
    pub fn new(run: &'a Run, settings: &'a [usize]) -> Self {
        Self {
            run,
            settings,
            unused_charts: run.setup.first_searched_chart()..,
            charts_read: vec![Vec::new(); settings.len()],
            calls: Vec::new(),
            next_trial: None,
        }
    }

    pub fn answer(&mut self, Call { candidate, skill }: Call) -> Option<Tally> {
        let (setup, setting) = (&self.run.setup, self.settings[candidate]);
        let mut answers = Vec::new();
        for question in questions_of(skill, setup) {
            let chart = self.unused_charts.next()?;
            answers.push(self.reply_to((chart, setting, question))?);
        }
        if skill == Skill::Reading {
            self.charts_read[candidate].push(answers[0].image.chart);
        }
        Some(self.record(setting, skill, result_of(skill, &answers, setup)))
    }

    /// Whether the screenshots that have a page's targets are there. A sweep has all of its own.
    pub fn has_targets_at(&self, candidate: usize) -> bool {
        !self.run.setup.search || self.charts_read[candidate].len() >= POINTED_CHARTS
    }

    /// The clicks on a page's targets, which are the same targets at every candidate.
    pub fn clicks_at(&mut self, candidate: usize) -> Option<Vec<Tally>> {
        let (run, setting) = (self.run, self.settings[candidate]);
        let form = run.setup.point_form()?;
        let tally_of = |click: &ScoredItem<'_>| Tally {
            read: click.is_hit().into(),
            missed: (!click.is_hit()).into(),
        };
        if !run.setup.search {
            let swept = scored_items(run, setting, Measure::Pointing, form);
            return Some(swept.iter().map(tally_of).collect());
        }
        let mut clicks = Vec::new();
        for place in 0..POINTED_CHARTS {
            let chart = self.charts_read[candidate][place];
            for question in 0..run.questions_about(chart, setting) {
                let trial = (chart, setting, question);
                if run.question(trial)?.0.measure == Measure::Pointing {
                    let click = ScoredItem::of(self.reply_to(trial)?, form)?;
                    clicks.push(self.record(setting, Skill::Pointing, tally_of(&click)));
                }
            }
        }
        Some(clicks)
    }

    fn reply_to(&mut self, trial: TrialKey) -> Option<Answer<'a>> {
        let answer = self.run.answer(trial);
        if answer.is_none() {
            self.next_trial = Some(trial);
        }
        answer
    }

    fn record(&mut self, setting: usize, skill: Skill, result: Tally) -> Tally {
        self.calls.push(SearchCall {
            setting,
            skill,
            result,
        });
        result
    }
}

pub fn questions_of(skill: Skill, setup: &Setup) -> Range<usize> {
    match skill {
        Skill::Reading => READING..READING + 1,
        Skill::Pointing => READING + 1..setup.questions.len(),
    }
}

/// Only strings of the needed size count, which on a search's own charts is all of them.
pub fn result_of(skill: Skill, answers: &[Answer<'_>], setup: &Setup) -> Tally {
    if skill == Skill::Pointing {
        return hits_in(answers, setup.screen);
    }
    let mut rows = score_reply(answers[0], &setup.spec.characters);
    if answers[0].image.chart < setup.first_searched_chart() {
        rows.retain(|row| row.pt == setup.need_pt);
    }
    tally(&rows)
}
