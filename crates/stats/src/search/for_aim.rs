//! The search of editions 1 to 5, which stored runs resume with. It goes by reading alone, and
//! climbs until a candidate meets the aim.

use super::course::{Call, Course, Goal, Pick, Plan, Skill, Standing};
use super::curves::{Curves, Prior};
use super::log::Log;
use super::trial::{ACCEPT_AT, PASS_OVER_AT, is_ruled_out, log_likelihood_ratio};
use crate::betting::{AIM, CONFIRMATION_ALPHA, evidence_for};
use crate::tally::Tally;

const PRIOR: Prior = Prior {
    midpoints_px: [2.0, 60.0],
    usual_midpoint_px: 7.0,
    midpoint_spread: 0.6,
    midpoint_step: 0.03,
    widths: &[0.04, 0.07, 0.1, 0.16],
    lapses: &[(0.03, 1.0)],
    blank_calls: &[(0.08, 1.0)],
    comfortable: 0.955,
    most_steering_calls: 6,
};

pub fn search_for_aim(plan: &Plan, mut answer: impl FnMut(Call) -> Option<Tally>) -> Course {
    let mut log = Log::new(&mut answer);
    climb(plan, &mut log);
    let last_leg = log.legs().iter().rfind(|leg| !leg.answers.is_empty());
    let pick = last_leg
        .filter(|leg| matches!(leg.standing, Standing::Provisional | Standing::Confirmed))
        .map(|leg| Pick {
            candidate: leg.call.candidate,
            standing: leg.standing,
            ceilings: Vec::new(),
        });
    log.into_course(pick)
}

fn climb(plan: &Plan, log: &mut Log) -> Option<()> {
    let reading = |candidate| Call {
        candidate,
        skill: Skill::Reading,
    };
    let mut curves = Curves::new(&PRIOR, &plan.need_px);
    while let Some(candidate) = curves.steer() {
        log.begin(reading(candidate), Standing::Steering);
        curves.record(candidate, log.ask()?);
    }

    let mut unspent_alpha = CONFIRMATION_ALPHA;
    for candidate in curves.start()..plan.need_px.len() {
        // Each test takes half of what is left, so that all their errors together stay in bounds.
        let is_last = candidate + 1 == plan.need_px.len();
        let alpha = unspent_alpha / if is_last { 1.0 } else { 2.0 };
        unspent_alpha -= alpha;

        log.begin(reading(candidate), Standing::Undecided);
        if test(log, plan.goal, alpha, is_last)? != Standing::PassedOver {
            break;
        }
    }
    Some(())
}

/// With nothing to move on to, the last candidate is given up only on strong evidence.
fn test(log: &mut Log, goal: Goal, alpha: f64, is_last: bool) -> Option<Standing> {
    let most_calls = match goal {
        Goal::Provisional => 30,
        Goal::Confirmed => 120,
    };
    let mut evidence = 1.0;
    loop {
        evidence *= evidence_for(log.ask()?.share());
        let leg = log.leg();
        let ratio = log_likelihood_ratio(leg.total());
        let is_out_of_calls = leg.answers.len() >= most_calls;
        let has_reached_goal = ratio >= ACCEPT_AT && goal == Goal::Provisional;
        let is_futile = ratio <= PASS_OVER_AT || (is_out_of_calls && !has_reached_goal);

        leg.standing = if evidence >= 1.0 / alpha && leg.total().share() >= AIM {
            Standing::Confirmed
        } else if is_last && is_ruled_out(&leg.answers) {
            Standing::RuledOut
        } else if is_futile && !is_last {
            Standing::PassedOver
        } else if ratio >= ACCEPT_AT {
            Standing::Provisional
        } else {
            Standing::Undecided
        };
        let is_open = matches!(leg.standing, Standing::Undecided | Standing::Provisional);
        if !is_open || has_reached_goal || is_out_of_calls {
            return Some(leg.standing);
        }
    }
}
