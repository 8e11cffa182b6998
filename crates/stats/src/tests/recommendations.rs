//! How often a recommendation is right, for simulated readers.
//!
//! With `--show-output` these print a table of docs/results.md.

use std::ops::Range;

use rayon::prelude::*;

use super::reader_kinds::{
    AWKWARD_KINDS, CLEAN, DEFAULT_SWEEP, EDGES, KINDS, Kind, NEED_PT, NEED_ROW, NOISY, Reader,
    SHARP, TARGET_PT, delivered_px,
};
use crate::Tally;
use crate::search::{Call, Course, Goal, Plan, Skill, Standing, calls_to_expect, search};
use crate::sweep::{Grounds, SweptSetting, recommend};

/// Both are past the seeds that the search was tried on while it was designed.
const FEW_READERS: Range<u64> = 40_000..40_200;
const MANY_READERS: Range<u64> = 40_000..42_000;

/// What one run picked.
struct Run {
    calls: usize,
    edge: Option<usize>,
    is_confirmed: bool,
}

/// Means over readers.
struct Score {
    calls: f64,
    /// The cheapest right edge, or the next.
    right: f64,
    /// More than 5 points below both the aim and the reader's best, in either skill.
    not_safe: f64,
    /// Confirmed, where 85% or less is read.
    wrongly_confirmed: f64,
}

fn judge(reader: &Reader, edges: &[usize], skills: &[Skill], run: Run) -> [f64; 4] {
    let truth = |candidate, skill| reader.truth(Call { candidate, skill });
    let best = |skill| edges.iter().map(|&it| truth(it, skill)).fold(0.0, f64::max);
    // A reader that can meet the aim must. Another must come within 5 points of its best.
    let is_right = |&edge: &usize| {
        skills.iter().all(|&skill| match best(skill) {
            0.9.. => truth(edge, skill) >= 0.9,
            best => truth(edge, skill) >= best - 0.05,
        })
    };
    let from_cheapest_right = edges.iter().copied().skip_while(|edge| !is_right(edge));
    let right_edges: Vec<usize> = from_cheapest_right.take(2).collect();
    let Some(edge) = run.edge else {
        return [run.calls as f64, 0.0, 0.0, 0.0];
    };
    let is_far_below = |&skill: &Skill| truth(edge, skill) < best(skill).min(0.9) - 0.05;
    [
        run.calls as f64,
        f64::from(right_edges.contains(&edge) && is_right(&edge)),
        f64::from(skills.iter().any(is_far_below)),
        f64::from(run.is_confirmed && truth(edge, Skill::Reading) <= 0.85),
    ]
}

struct Design {
    name: &'static str,
    edges: &'static [usize],
    skills: &'static [Skill],
    run: fn(&mut Reader) -> Run,
}

const EVERY_EDGE: [usize; 12] = [0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11];
const BOTH_SKILLS: &[Skill] = &[Skill::Reading, Skill::Pointing];

const DEFAULT: Design = Design {
    name: "the default",
    edges: &EVERY_EDGE,
    skills: BOTH_SKILLS,
    run: |reader| searched(reader, &EVERY_EDGE, Vec::new()),
};
const LISTED: Design = Design {
    name: "three edges listed",
    edges: &DEFAULT_SWEEP,
    skills: BOTH_SKILLS,
    run: swept_and_searched,
};
const THREE_CHARTS: Design = Design {
    name: "`--charts 3`",
    edges: &DEFAULT_SWEEP,
    skills: &[Skill::Reading],
    run: |reader| swept(reader, 3),
};
const TWENTY_CHARTS: Design = Design {
    name: "`--charts 20`",
    run: |reader| swept(reader, 20),
    ..THREE_CHARTS
};

impl Design {
    fn score(&self, kind: Kind, seeds: Range<u64>) -> Score {
        let one = |seed| {
            let mut reader = Reader::new(kind, seed, self.name);
            let run = (self.run)(&mut reader);
            judge(&reader, self.edges, self.skills, run)
        };
        let runs: Vec<[f64; 4]> = seeds.into_par_iter().map(one).collect();
        let mean =
            |which: usize| runs.iter().map(|run| run[which]).sum::<f64>() / runs.len() as f64;
        let [calls, right, not_safe, wrongly_confirmed] = [0, 1, 2, 3].map(mean);
        println!(
            "| {} | {} | {calls:.1} | {:.0}% | {:.1}% | {:.1}% |",
            self.name,
            kind.name,
            100.0 * right,
            100.0 * not_safe,
            100.0 * wrongly_confirmed
        );
        Score {
            calls,
            right,
            not_safe,
            wrongly_confirmed,
        }
    }
}

fn plan(edges: &[usize], known: Vec<(Call, Tally)>) -> Plan {
    let sizes = |pt| edges.iter().map(|&edge| delivered_px(pt, edge)).collect();
    Plan {
        need_px: sizes(NEED_PT),
        target_px: Some(sizes(TARGET_PT)),
        goal: Goal::Confirmed,
        known,
    }
}

fn calls_of(course: &Course) -> usize {
    course.legs.iter().map(|leg| leg.answers.len()).sum()
}

fn searched(reader: &mut Reader, edges: &[usize], known: Vec<(Call, Tally)>) -> Run {
    let swept_calls = known.len();
    let course = search(&plan(edges, known), |call| {
        let candidate = edges[call.candidate];
        Some(reader.answer(Call { candidate, ..call }))
    });
    Run {
        calls: swept_calls + calls_of(&course),
        edge: course.pick.as_ref().map(|pick| edges[pick.candidate]),
        is_confirmed: course
            .pick
            .is_some_and(|it| it.standing == Standing::Confirmed),
    }
}

fn swept_and_searched(reader: &mut Reader) -> Run {
    let mut known = Vec::new();
    for (candidate, &edge) in DEFAULT_SWEEP.iter().enumerate() {
        for _ in 0..3 {
            let call = |skill, candidate| Call { candidate, skill };
            known.push((
                call(Skill::Reading, candidate),
                reader.read_ladder(edge)[NEED_ROW],
            ));
            let hits = reader.answer(call(Skill::Pointing, edge));
            known.push((call(Skill::Pointing, candidate), hits));
        }
    }
    searched(reader, &DEFAULT_SWEEP, known)
}

fn swept(reader: &mut Reader, charts: usize) -> Run {
    let settings = DEFAULT_SWEEP.map(|edge| {
        let ladders: Vec<Vec<Tally>> = (0..charts).map(|_| reader.read_ladder(edge)).collect();
        SweptSetting {
            at_need: ladders.iter().map(|ladder| ladder[NEED_ROW]).collect(),
            next_smaller: Some(ladders.iter().map(|ladder| ladder[NEED_ROW + 1]).sum()),
        }
    });
    let recommended = recommend(&settings);
    Run {
        calls: charts * settings.len(),
        edge: recommended.map(|(place, _)| DEFAULT_SWEEP[place]),
        is_confirmed: matches!(recommended, Some((_, Grounds::Confirmed))),
    }
}

fn assert_the_default_holds(seeds: Range<u64>) {
    let scores = KINDS.map(|kind| (kind, DEFAULT.score(kind, seeds.clone())));
    for (kind, score) in scores {
        let is_easy = [SHARP.name, CLEAN.name].contains(&kind.name);
        assert!(score.not_safe <= 0.02, "{kind:?}");
        assert!(score.right >= 0.8, "{kind:?}");
        assert!(score.calls <= if is_easy { 35.0 } else { 80.0 }, "{kind:?}");
        // Two kinds read exactly 85% at best, so chance alone can take them past the limit.
        let chance = 2.0 * (0.05 / seeds.clone().count() as f64).sqrt();
        assert!(score.wrongly_confirmed <= 0.05 + chance, "{kind:?}");
    }
}

#[test]
fn the_default_search_is_quick_and_right_for_every_kind_of_reader() {
    assert_the_default_holds(FEW_READERS);
}

#[test]
#[ignore = "a large simulation, run by .ci/acceptance"]
fn acceptance_recommendations_hold_for_many_readers() {
    assert_the_default_holds(MANY_READERS);
    for kind in AWKWARD_KINDS {
        let score = DEFAULT.score(kind, MANY_READERS);
        assert!(score.not_safe <= 0.05, "{kind:?}");
        assert!(score.wrongly_confirmed <= 0.05, "{kind:?}");
    }
    for kind in KINDS {
        assert!(
            LISTED.score(kind, MANY_READERS).not_safe <= 0.05,
            "{kind:?}"
        );
    }
}

#[test]
fn a_fixed_sweep_seldom_picks_an_unsafe_edge() {
    for design in [THREE_CHARTS, TWENTY_CHARTS] {
        for kind in KINDS {
            let score = design.score(kind, MANY_READERS);
            assert!(score.wrongly_confirmed <= 0.05, "{kind:?}");
            if [CLEAN.name, NOISY.name].contains(&kind.name) {
                assert!(score.not_safe <= 0.04, "{kind:?}");
            }
        }
    }
}

/// A model that is flawless from the given edges up, and gets nothing below them.
fn search_with_limits(reads_from: usize, hits_from: usize) -> Course {
    search(&plan(&EVERY_EDGE, Vec::new()), |call| {
        let (limit, items) = match call.skill {
            Skill::Reading => (reads_from, 9),
            Skill::Pointing => (hits_from, 18),
        };
        let read = if call.candidate >= limit { items } else { 0 };
        Some(Tally {
            read,
            missed: items - read,
        })
    })
}

#[test]
fn sharp_limits_give_the_cheapest_edge_that_clears_both_or_one_near_it() {
    for reads_from in 0..EDGES.len() {
        for hits_from in [0, 3, 8] {
            let pick = search_with_limits(reads_from, hits_from).pick.unwrap();
            let cheapest = reads_from.max(hits_from);
            let case = format!("{pick:?} for {reads_from} and {hits_from}");
            assert!([cheapest, cheapest + 1].contains(&pick.candidate), "{case}");
            assert_eq!(pick.standing, Standing::Confirmed, "{case}");
        }
    }
}

#[test]
fn a_model_that_reads_nothing_is_soon_given_up() {
    let course = search_with_limits(EDGES.len(), 0);
    assert_eq!(course.pick, None);
    assert!(calls_of(&course) <= 15, "{course:?}");
}

#[test]
fn a_model_that_cannot_point_gets_the_edge_that_it_reads_and_a_ceiling() {
    let course = search_with_limits(2, EDGES.len());
    assert!(calls_of(&course) <= 40, "{course:?}");
    let pick = course.pick.unwrap();
    assert!([2, 3].contains(&pick.candidate), "{pick:?}");
    assert_eq!(pick.ceilings[0].skill, Skill::Pointing);
}

#[test]
fn any_answers_at_all_bring_a_search_to_an_end_that_replays() {
    let [.., (most_readings, most_pointings)] = calls_to_expect(Goal::Confirmed);
    for seed in 0..100 {
        let mut draws = optotype_base::seeded::Draws::new(seed, "any answers");
        let edges = &EVERY_EDGE[draws.below(6)..6 + draws.below(7)];
        let shares = EVERY_EDGE.map(|_| [draws.between(0.0, 1.3), draws.between(0.0, 1.6)]);
        let mut given = Vec::new();
        let course = search(&plan(edges, Vec::new()), |call| {
            let share = shares[call.candidate][call.skill as usize];
            let read = (0..9).filter(|_| draws.between(0.0, 1.0) < share).count() as u32;
            let missed = 9 - read;
            given.push(Tally { read, missed });
            assert!(given.len() <= most_readings + most_pointings, "seed {seed}");
            given.last().copied()
        });
        let mut again = given[..draws.below(given.len())].iter().copied();
        let cut_short = search(&plan(edges, Vec::new()), |_| again.next());
        assert!(course.next.is_none() && cut_short.next.is_some());
    }
}
