//! A search on a user's pages, in which clicks on their targets may set a floor under the edge.
//!
//! A page's target takes a call of its own, and some are missed at any size. So clicks are not held
//! to an aim, as on charts. The same few targets are compared with the largest candidate's.

use std::collections::BTreeMap;

use optotype_stats::search::{self, Call, Course, Leg, Plan, Skill, Standing};
use optotype_stats::{Tally, total};

use super::walk::Walk;

/// The largest candidate must hit this many more, and a sixth of the targets.
const FEWEST_LOST_TARGETS: u32 = 2;

/// Clicks are tried before a candidate's fourth reading, which is long before it can be confirmed.
/// If they fall short there, the search starts again among the candidates where they do not.
pub fn search(plan: &Plan, walk: &mut Walk<'_>) -> Course {
    let mut clicks = Clicks {
        largest: plan.need_px.len() - 1,
        by_candidate: BTreeMap::new(),
        legs: Vec::new(),
        floor: 0,
        enough_from: None,
    };
    let mut known = plan.known.clone();
    let mut legs = Vec::new();
    loop {
        let floor = clicks.floor;
        let course = search_from(floor, plan, &known, |call| {
            if walk.has_targets_at(call.candidate) {
                clicks.try_at(call.candidate, walk)?;
            }
            (clicks.floor == floor).then(|| walk.answer(call))?
        });
        for leg in &course.legs {
            known.extend(leg.answers.iter().map(|&answer| (leg.call, answer)));
        }
        legs.extend(course.legs);
        legs.append(&mut clicks.legs);
        if clicks.floor == floor {
            return Course { legs, ..course };
        }
    }
}

/// A search that leaves out the candidates under `floor`.
fn search_from(
    floor: usize,
    plan: &Plan,
    known: &[(Call, Tally)],
    mut answer: impl FnMut(Call) -> Option<Tally>,
) -> Course {
    let above_floor = |&(call, answer): &(Call, Tally)| {
        let candidate = call.candidate.checked_sub(floor)?;
        Some((Call { candidate, ..call }, answer))
    };
    let plan = Plan {
        need_px: plan.need_px[floor..].to_vec(),
        target_px: None,
        goal: plan.goal,
        known: known.iter().filter_map(above_floor).collect(),
    };
    let among_all = |call: Call| Call {
        candidate: call.candidate + floor,
        ..call
    };
    let mut course = search::search(&plan, |call| answer(among_all(call)));
    course.next = course.next.map(among_all);
    for leg in &mut course.legs {
        leg.call = among_all(leg.call);
    }
    if let Some(pick) = &mut course.pick {
        pick.candidate += floor;
        for ceiling in &mut pick.ceilings {
            ceiling.candidate += floor;
            if let Some((reference, _)) = &mut ceiling.reference {
                *reference += floor;
            }
        }
    }
    course
}

/// Each step gives `None` when it meets a call that has no answer yet.
struct Clicks {
    largest: usize,
    by_candidate: BTreeMap<usize, Tally>,
    legs: Vec<Leg>,
    /// Clicks fall short under this candidate.
    floor: usize,
    /// And are known not to from this one up.
    enough_from: Option<usize>,
}

impl Clicks {
    fn try_at(&mut self, candidate: usize, walk: &mut Walk<'_>) -> Option<()> {
        let mut enough = self.enough_from.unwrap_or(self.largest);
        if candidate >= enough {
            return Some(());
        }
        if !self.fall_short_at(candidate, walk)? {
            self.enough_from = Some(candidate);
            return Some(());
        }
        let mut short = candidate;
        while short + 1 < enough {
            let between = short.midpoint(enough);
            if self.fall_short_at(between, walk)? {
                short = between;
            } else {
                enough = between;
            }
        }
        (self.floor, self.enough_from) = (enough, Some(enough));
        Some(())
    }

    fn fall_short_at(&mut self, candidate: usize, walk: &mut Walk<'_>) -> Option<bool> {
        let here = self.hits_at(candidate, Standing::Undecided, walk)?;
        let clear_loss = FEWEST_LOST_TARGETS.max(here.shown() / 6);
        let standing = if here.missed < clear_loss {
            Standing::Provisional
        } else if self.hits_at(self.largest, Standing::Reference, walk)?.read
            < here.read + clear_loss
        {
            Standing::Best
        } else {
            Standing::PassedOver
        };
        let call = Call {
            candidate,
            skill: Skill::Pointing,
        };
        if let Some(leg) = self.legs.iter_mut().find(|leg| leg.call == call) {
            leg.standing = standing;
        }
        Some(standing == Standing::PassedOver)
    }

    fn hits_at(
        &mut self,
        candidate: usize,
        standing: Standing,
        walk: &mut Walk<'_>,
    ) -> Option<Tally> {
        if let Some(&hits) = self.by_candidate.get(&candidate) {
            return Some(hits);
        }
        // The targets come with the first screenshots that are read at a candidate.
        let reading = Call {
            candidate,
            skill: Skill::Reading,
        };
        let mut readings = Vec::new();
        while !walk.has_targets_at(candidate) {
            readings.push(walk.answer(reading)?);
        }
        self.log(reading, readings, Standing::Steering);
        let clicks = walk.clicks_at(candidate)?;
        let hits = total(&clicks);
        self.log(
            Call {
                candidate,
                skill: Skill::Pointing,
            },
            clicks,
            standing,
        );
        self.by_candidate.insert(candidate, hits);
        Some(hits)
    }

    fn log(&mut self, call: Call, answers: Vec<Tally>, standing: Standing) {
        if !answers.is_empty() {
            self.legs.push(Leg {
                call,
                answers,
                standing,
            });
        }
    }
}
