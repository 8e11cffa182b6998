//! The share of an app's text that is read at each setting.

use optotype_stats::{Rate, Tally};

use super::candidates::is_shrunk;
use super::replies::score_reply;
use super::setting::{Setting, TextRead};
use crate::calibrate::rows::census::Census;
use crate::calibrate::rows::text::characters_in;
use crate::calibrate::rows::{Measure, Run};
use crate::stack::scoring::tally;

/// How text was read that arrived at one size.
#[derive(Clone, Copy)]
struct Step {
    px: f64,
    read: Rate,
}

impl TextRead {
    /// `None` unless a model read a user's text at this setting.
    pub fn of(run: &Run, setting: &Setting, all: &[Setting]) -> Option<Self> {
        let (census, reading) = (run.census.as_ref()?, setting.reading.as_ref()?);
        let lends = |other: &&Setting| {
            let is_alike = other.path.with_max_edge(None) == setting.path.with_max_edge(None);
            is_alike && !is_shrunk(run, other.sent) && !is_shrunk(run, setting.sent)
        };
        let lenders = all
            .iter()
            .filter(|it| it.index == setting.index || lends(it));
        let steps = rising_steps(lenders.flat_map(|it| calls_by_size(run, it)).collect());
        let as_shown = |pt| Some(reading.at_size(pt)?.accuracy);
        Self::over(census, as_shown, |pt| {
            estimated(&steps, arrives_as(run, setting, pt))
        })
    }

    fn over(
        census: &Census,
        as_shown: impl Fn(f64) -> Option<Rate>,
        estimate: impl Fn(f64) -> [f64; 3],
    ) -> Option<Self> {
        let shown = census.share_of(|size| as_shown(size.pt).is_some())?;
        let all = characters_in(&census.text_sizes) as f64;
        let weighed = |part: usize| {
            let read = census.text_sizes.iter().map(|size| {
                let measured =
                    as_shown(size.pt).map(|it| [share_in(it), it.interval[0], it.interval[1]]);
                measured.unwrap_or_else(|| estimate(size.pt))[part] * size.characters as f64
            });
            read.sum::<f64>() / all
        };
        Some(Self {
            share: weighed(0),
            range: [weighed(1), weighed(2)],
            shown,
        })
    }
}

fn share_in(rate: Rate) -> f64 {
    rate.value.unwrap_or_default()
}

fn arrives_as(run: &Run, setting: &Setting, pt: f64) -> f64 {
    setting.need_px * (pt / run.setup.need_pt)
}

/// For each size that was shown: the pixels that it arrived as, and what each call read of it.
fn calls_by_size(run: &Run, setting: &Setting) -> Vec<(f64, Vec<Tally>)> {
    let answers = run.answers(setting.index);
    let readings = answers.filter(|it| it.question.measure == Measure::Reading);
    let scored = Vec::from_iter(readings.map(|it| score_reply(it, &run.setup.spec.characters)));
    let calls_at = |pt: f64| {
        let by_call = scored.iter();
        Vec::from_iter(by_call.map(|rows| tally(rows.iter().filter(|row| row.pt == pt))))
    };
    let sizes = setting.reading.iter().flat_map(|it| &it.by_size);
    Vec::from_iter(sizes.map(|size| (arrives_as(run, setting, size.pt), calls_at(size.pt))))
}

/// Smallest first. Neighbours are pooled until larger text is never read less.
fn rising_steps(mut sizes: Vec<(f64, Vec<Tally>)>) -> Vec<Step> {
    sizes.sort_by(|one, other| one.0.total_cmp(&other.0));
    let share = |calls: &[Tally]| calls.iter().copied().sum::<Tally>().share();
    let mut pools: Vec<(Vec<f64>, Vec<Tally>)> = Vec::new();
    for (px, mut calls) in sizes {
        let mut members = vec![px];
        while let Some((smaller, their_calls)) = pools.pop_if(|it| share(&it.1) > share(&calls)) {
            members = [smaller, members].concat();
            calls.extend(their_calls);
        }
        pools.push((members, calls));
    }
    let steps_of = |(members, calls): (Vec<f64>, Vec<Tally>)| {
        let read = Rate::by_call(calls);
        members.into_iter().map(move |px| Step { px, read })
    };
    pools.into_iter().flat_map(steps_of).collect()
}

/// The share, and its least and most. It is that of the next smaller size that was shown, or 0.
fn estimated(steps: &[Step], px: f64) -> [f64; 3] {
    let (smaller, larger) = steps.split_at(steps.partition_point(|step| step.px <= px));
    let share = smaller.last().map_or(0.0, |step| share_in(step.read));
    let least = smaller
        .iter()
        .map(|step| step.read.interval[0])
        .fold(0.0, f64::max);
    let most = larger
        .iter()
        .map(|step| step.read.interval[1])
        .fold(1.0, f64::min);
    [share, least, most]
}

#[cfg(test)]
mod tests {
    use super::*;

    fn calls(count: usize, read: u32) -> Vec<Tally> {
        vec![
            Tally {
                read,
                missed: 10 - read
            };
            count
        ]
    }

    #[test]
    fn a_size_that_was_not_shown_lies_between_its_neighbours() {
        let steps = rising_steps(vec![(9.0, calls(30, 10)), (5.0, calls(30, 2))]);
        let [share, least, most] = estimated(&steps, 7.0);
        assert_eq!([share, most], [0.2, 1.0]);
        // Clopper and Pearson's interval for 6 of 30 is 0.077 to 0.386.
        assert!((least - 0.077).abs() < 0.001);
        let [share, least, most] = estimated(&steps, 4.0);
        assert_eq!([share, least], [0.0, 0.0]);
        assert!((most - 0.386).abs() < 0.001);
    }

    #[test]
    fn one_bad_call_on_larger_text_is_pooled_with_the_good_ones_under_it() {
        let steps = rising_steps(vec![(9.0, calls(9, 10)), (12.0, calls(1, 0))]);
        assert_eq!(estimated(&steps, 20.0)[0], 0.9);
    }
}
