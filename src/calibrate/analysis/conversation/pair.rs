//! Two charts of one size that the model has read, and how a reply shows which of them it saw.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use optotype_base::geom::Size;

use crate::calibrate::rows::{Answer, Measure, Run};

/// So many of a chart's strings are not in a reply by chance.
const FEWEST_TO_TELL: usize = 2;
/// A chart is used only if it was read with a string to spare.
const FEWEST_READ: usize = FEWEST_TO_TELL + 1;

pub struct Pair<'a> {
    pub setting: usize,
    pub size: Size,
    pub charts: [ReadChart<'a>; 2],
    /// The chance that a reply shows nothing of such a chart, by Laplace's rule of succession.
    pub lapse_rate: f64,
}

pub struct ReadChart<'a> {
    pub file: &'a str,
    /// Of the call in which it was read.
    pub input_tokens: Option<u64>,
    /// Those that are neither on the other chart nor in the reply to it.
    strings: Vec<&'a str>,
}

impl<'a> Pair<'a> {
    /// The smallest that was read well, or else the smallest that was read at all. An agent sends
    /// no more than it needs, and two large images may be more than a server has room for.
    pub fn of(run: &'a Run) -> Option<Self> {
        let mut by_size: BTreeMap<_, Vec<Answer<'a>>> = BTreeMap::new();
        for answer in run.trials.keys().filter_map(|&trial| run.answer(trial)) {
            if answer.question.measure == Measure::Reading {
                let size = answer.image.info.size;
                let key = (size.area(), size.width, answer.image.setting);
                by_size.entry(key).or_default().push(answer);
            }
        }
        let pairs = by_size.into_values().filter_map(Self::best_of);
        let (pair, _) = pairs.min_by_key(|&(_, was_read_well)| !was_read_well)?;
        Some(pair)
    }

    /// Also says whether most of both charts was read.
    fn best_of(mut readings: Vec<Answer<'a>>) -> Option<(Self, bool)> {
        let is_lapse = |it: &&Answer<'_>| strings_read(it) < FEWEST_TO_TELL;
        let lapses = readings.iter().filter(is_lapse).count();
        readings.sort_by_key(|it| Reverse(strings_read(it)));
        let &[one, other] = readings.first_chunk()?;
        let pair = Self {
            setting: one.image.setting,
            size: one.image.info.size,
            charts: [ReadChart::of(one, other)?, ReadChart::of(other, one)?],
            lapse_rate: (lapses + 1) as f64 / (readings.len() + 2) as f64,
        };
        let was_read_well = 3 * strings_read(&other) >= 2 * other.image.lines.len();
        Some((pair, was_read_well))
    }
}

impl<'a> ReadChart<'a> {
    fn of(reading: Answer<'a>, other: Answer<'a>) -> Option<Self> {
        let mut strings = Vec::from_iter(strings_of(&reading));
        strings.retain(|&it| !other.reply.text.contains(it));
        strings.retain(|&it| strings_of(&other).all(|others| others != it));
        let chart = Self {
            file: &reading.image.file,
            input_tokens: reading.reply.usage.input_tokens,
            strings,
        };
        (chart.strings_in(&reading.reply.text) >= FEWEST_READ).then_some(chart)
    }

    pub fn strings_in(&self, reply: &str) -> usize {
        let is_given = |it: &&&str| reply.contains(**it);
        self.strings.iter().filter(is_given).count()
    }

    pub fn is_read_in(&self, reply: &str) -> bool {
        self.strings_in(reply) >= FEWEST_TO_TELL
    }
}

fn strings_of<'a>(reading: &Answer<'a>) -> impl Iterator<Item = &'a str> + use<'a> {
    reading.image.lines.iter().map(|line| line.text.as_str())
}

fn strings_read(reading: &Answer<'_>) -> usize {
    let is_given = |it: &&str| reading.reply.text.contains(*it);
    strings_of(reading).filter(is_given).count()
}
