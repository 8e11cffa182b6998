//! The search itself: steer, test a candidate, and if it falls short ask whether the image or the
//! model is to blame.
//!
//! Each step gives `None` when it meets a call that has no answer yet, or has no call left.

use super::course::{Call, Ceiling, Course, Goal, Pick, Plan, Skill, Standing};
use super::log::Log;
use super::track::{POINTING, READING, Track};
use super::trial::{
    ACCEPT_AT, PASS_OVER_AT, has_no_ceiling_to_blame, is_ruled_out, is_worse, log_likelihood_ratio,
};
use super::verdict::{is_unpromising, standing_of};
use crate::betting::AIM;
use crate::tally::{Tally, total};

/// A search ends here whatever it has found, so that its cost can be stated beforehand.
const MOST_READINGS: usize = 200;
const MOST_POINTINGS: usize = 60;
const MOST_CALLS_IN_A_TEST: usize = 60;

/// The chance of a low ceiling at which a reference is asked.
const WORTH_A_REFERENCE: f64 = 0.25;
/// And that at which a few good calls by the reference would not clear the model.
const LIKELY_THE_MODEL: f64 = 0.7;
const MOST_CALLS_TO_CLEAR: usize = 10;
/// A candidate and its reference are compared on this many strings or targets each.
const ITEMS_TO_COMPARE: u32 = 180;
/// The most calls that are spent on finding where the curve levels off.
const CALLS_TO_LOCATE: usize = 14;
/// No candidate is worth picking for a model that does worse than this with the reference.
const USABLE: f64 = 0.4;
const CALLS_TO_GIVE_UP: usize = 3;

/// The charts read and the charts pointed on: at the least, as a rule, and at the most.
pub fn calls_to_expect(goal: Goal) -> [(usize, usize); 3] {
    let usual_readings = match goal {
        Goal::Provisional => 12,
        Goal::Confirmed => 32,
    };
    [(2, 0), (usual_readings, 3), (MOST_READINGS, MOST_POINTINGS)]
}

pub fn search(plan: &Plan, mut answer: impl FnMut(Call) -> Option<Tally>) -> Course {
    let mut finder = Finder {
        log: Log::new(&mut answer),
        reading: Track::new(&READING, &plan.need_px, plan.goal, MOST_READINGS),
        pointing: (plan.target_px.as_ref())
            .map(|px| Track::new(&POINTING, px, Goal::Provisional, MOST_POINTINGS)),
        clicks: None,
    };
    for &(call, answer) in &plan.known {
        finder
            .track(call.skill)
            .curves
            .record(call.candidate, answer);
    }
    let settled = finder.steer_and_settle();
    let pick = finder.pick(settled);
    finder.log.into_course(pick)
}

#[derive(Clone)]
enum Settled {
    MeetsAim(usize, Standing),
    AtCeiling(Ceiling),
    Nowhere,
}

struct Finder<'a> {
    log: Log<'a>,
    reading: Track<'a>,
    pointing: Option<Track<'a>>,
    /// How pointing was last settled.
    clicks: Option<Settled>,
}

impl<'a> Finder<'a> {
    fn track(&mut self, skill: Skill) -> &mut Track<'a> {
        match (skill, &mut self.pointing) {
            (Skill::Pointing, Some(pointing)) => pointing,
            _ => &mut self.reading,
        }
    }

    fn steer_and_settle(&mut self) -> Option<Settled> {
        while let Some(candidate) = self.reading.curves.steer() {
            self.steer_at(Skill::Reading, candidate)?;
        }
        let start = self.reading.curves.start();
        self.settle(Skill::Reading, start)
    }

    fn settle(&mut self, skill: Skill, start: usize) -> Option<Settled> {
        // Text may need less than the first guess at it. Clicks are only ever a reason to go up.
        let floor = if skill == Skill::Pointing { start } else { 0 };
        let mut candidate = start;
        loop {
            candidate = self.where_clicks_allow(skill, candidate)?;
            let standing = self.test(Call { candidate, skill }, is_unpromising)?;
            if standing != Standing::PassedOver {
                return Some(Settled::MeetsAim(candidate, standing));
            }

            let track = self.track(skill);
            let reference = track.reference_for(candidate);
            let chance = track.curves.chance_of_a_low_ceiling();
            let reference_call = Call {
                candidate: reference,
                skill,
            };
            let is_the_model = candidate == reference
                || chance >= LIKELY_THE_MODEL
                || (chance >= WORTH_A_REFERENCE && !self.does_well(reference_call)?);
            if is_the_model && let Some(settled) = self.settle_at_ceiling(reference_call, floor)? {
                return Some(settled);
            }
            let comfortable = self.track(skill).curves.comfortable();
            candidate = comfortable.clamp(candidate + 1, reference);
        }
    }

    /// The cheapest candidate from this one up at which pointing is no obstacle.
    fn where_clicks_allow(&mut self, skill: Skill, candidate: usize) -> Option<usize> {
        if skill == Skill::Pointing || self.pointing.is_none() {
            return Some(candidate);
        }
        let clicks = match self.clicks.clone() {
            Some(Settled::MeetsAim(at, _)) if at == candidate => return Some(at),
            Some(limited @ (Settled::AtCeiling(_) | Settled::Nowhere)) => limited,
            _ => self.settle(Skill::Pointing, candidate)?,
        };
        let allowed = match &clicks {
            Settled::MeetsAim(at, _) => *at,
            Settled::AtCeiling(ceiling) => ceiling.candidate.max(candidate),
            Settled::Nowhere => candidate,
        };
        self.clicks = Some(clicks);
        // The formula from points to taps is fitted where the agent will work.
        let call = Call {
            candidate: allowed,
            skill: Skill::Pointing,
        };
        if self.answers_to(call).is_empty() {
            self.test(call, is_unpromising)?;
        }
        Some(allowed)
    }

    /// Tests a candidate on calls of its own, until it reaches the goal or is given up.
    fn test(&mut self, call: Call, gives_up: impl Fn(&[Tally]) -> bool) -> Option<Standing> {
        self.log.begin(call, Standing::Undecided);
        let Track { goal, risk, .. } = *self.track(call.skill);
        loop {
            self.ask()?;
            let leg = self.log.leg();
            leg.standing = standing_of(&leg.answers, risk);
            let has_reached_goal = match leg.standing {
                Standing::Provisional => goal == Goal::Provisional,
                standing => standing == Standing::Confirmed,
            };
            if !has_reached_goal {
                if leg.answers.len() < MOST_CALLS_IN_A_TEST && !gives_up(&leg.answers) {
                    continue;
                }
                leg.standing = Standing::PassedOver;
            }
            let (standing, left) = (leg.standing, risk.after(&leg.answers));
            self.track(call.skill).risk = left;
            return Some(standing);
        }
    }

    fn does_well(&mut self, reference: Call) -> Option<bool> {
        self.log.begin(reference, Standing::Reference);
        loop {
            self.ask()?;
            let answers = &self.log.leg().answers;
            let ratio = log_likelihood_ratio(total(answers));
            if ratio >= ACCEPT_AT || ratio <= PASS_OVER_AT || answers.len() >= MOST_CALLS_TO_CLEAR {
                return Some(ratio >= ACCEPT_AT);
            }
        }
    }

    /// The inner `None` means that a candidate larger than the reference may yet do better.
    fn settle_at_ceiling(&mut self, reference: Call, floor: usize) -> Option<Option<Settled>> {
        let skill = reference.skill;
        let is_last = reference.candidate == self.track(skill).last();
        let is_still_rising = |finder: &mut Self| {
            !is_last && finder.track(skill).curves.comfortable() >= reference.candidate
        };

        self.log.begin(reference, Standing::Reference);
        loop {
            let answers = self.answers_to(reference);
            let total = total(&answers);
            if is_still_rising(self) {
                return Some(None);
            }
            if answers.len() >= CALLS_TO_GIVE_UP && total.share() < USABLE / 2.0 {
                return Some(is_last.then(|| self.give_up(reference)));
            }
            if total.shown() >= ITEMS_TO_COMPARE {
                break;
            }
            self.ask()?;
        }
        let mut at_reference = self.answers_to(reference);
        if total(&at_reference).share() < USABLE {
            return Some(is_last.then(|| self.give_up(reference)));
        }

        self.locate_level(skill, floor)?;
        let mut candidate = self.track(skill).level_from().max(floor);
        loop {
            if candidate >= reference.candidate && !is_last {
                return Some(None);
            }
            candidate = self.where_clicks_allow(skill, candidate)?;
            let call = Call { candidate, skill };
            let earlier = total(&self.answers_to(call));
            let is_short_of_the_aim = |answers: &[Tally]| {
                let own = total(&[earlier, total(answers)]);
                let pooled = total(&[own, total(&at_reference)]);
                own.shown() >= ITEMS_TO_COMPARE && own.share().min(pooled.share()) < AIM
            };
            let standing = self.test(call, is_short_of_the_aim)?;
            if standing != Standing::PassedOver {
                return Some(Some(Settled::MeetsAim(candidate, standing)));
            }
            let answers = self.answers_to(call);
            let has_reference = candidate < reference.candidate;
            if has_reference {
                at_reference = self.unless_lucky(reference, &answers)?;
            }
            if !has_reference || !is_worse(&answers, &at_reference) {
                self.log.relabel_last_of(call, Standing::Best);
                return Some(Some(Settled::AtCeiling(Ceiling {
                    skill,
                    candidate,
                    answers,
                    reference: has_reference.then_some((reference.candidate, at_reference)),
                })));
            }
            candidate += 1;
        }
    }

    /// The reference's answers, up to twice as many if it seems to have no ceiling after all.
    fn unless_lucky(&mut self, reference: Call, of_candidate: &[Tally]) -> Option<Vec<Tally>> {
        self.log.begin(reference, Standing::Reference);
        loop {
            let answers = self.answers_to(reference);
            let is_enough = total(&answers).shown() >= 2 * ITEMS_TO_COMPARE;
            if is_enough || !has_no_ceiling_to_blame(of_candidate, &answers) {
                return Some(answers);
            }
            self.ask()?;
        }
    }

    /// A few points of loss take hundreds of calls to see directly. The curve's steep part shows
    /// in a few where they end.
    fn locate_level(&mut self, skill: Skill, floor: usize) -> Option<()> {
        for _ in 0..CALLS_TO_LOCATE {
            let track = self.track(skill);
            if !track.may_level_earlier(floor) {
                break;
            }
            let candidate = track.curves.informative();
            self.steer_at(skill, candidate)?;
        }
        Some(())
    }

    fn give_up(&mut self, reference: Call) -> Settled {
        if is_ruled_out(&self.answers_to(reference)) {
            self.log.relabel_last_of(reference, Standing::RuledOut);
        }
        Settled::Nowhere
    }

    fn steer_at(&mut self, skill: Skill, candidate: usize) -> Option<Tally> {
        self.log
            .begin(Call { candidate, skill }, Standing::Steering);
        self.ask()
    }

    fn ask(&mut self) -> Option<Tally> {
        let call = self.log.leg().call;
        let track = self.track(call.skill);
        track.calls_left = track.calls_left.checked_sub(1)?;
        let answer = self.log.ask()?;
        self.track(call.skill).curves.record(call.candidate, answer);
        Some(answer)
    }

    fn answers_to(&self, call: Call) -> Vec<Tally> {
        let legs = self.log.legs().iter().filter(|leg| leg.call == call);
        legs.flat_map(|leg| leg.answers.clone()).collect()
    }

    /// A search that was cut short has a pick if its last test was going well.
    fn pick(&mut self, settled: Option<Settled>) -> Option<Pick> {
        let (candidate, standing, of_reading) = match settled {
            Some(Settled::MeetsAim(candidate, standing)) => (candidate, standing, None),
            Some(Settled::AtCeiling(ceiling)) => (ceiling.candidate, Standing::Best, Some(ceiling)),
            Some(Settled::Nowhere) => return None,
            None => {
                let leg = self.log.leg();
                let is_pick =
                    leg.call.skill == Skill::Reading && leg.standing == Standing::Provisional;
                is_pick.then_some((leg.call.candidate, leg.standing, None))?
            }
        };
        let pointing = Call {
            candidate,
            skill: Skill::Pointing,
        };
        let of_pointing = match self.clicks.take() {
            Some(Settled::AtCeiling(ceiling)) => Some(ceiling),
            Some(Settled::Nowhere) => Some(Ceiling {
                skill: Skill::Pointing,
                candidate,
                answers: self.answers_to(pointing),
                reference: None,
            }),
            _ => None,
        };
        Some(Pick {
            candidate,
            standing,
            ceilings: of_reading.into_iter().chain(of_pointing).collect(),
        })
    }
}
