//! Reading accuracy by size, and the smallest size that is read.

use optotype_base::keywords;
use optotype_stats::sweep::SweptSetting;
use optotype_stats::{Rate, Tally, ThresholdFit, held_to_calls};
use serde::Serialize;

pub use super::scoring::{Outcome, Scored, score_lines, tally};

/// Who read the charts, which decides how far their strings count as independent.
#[derive(Clone, Copy, PartialEq)]
pub enum Reader {
    /// It reads each string by itself.
    PixelObserver,
    /// It may fail a whole call at once.
    Model,
}

impl Reader {
    fn rate(self, by_chart: impl Iterator<Item = Tally>) -> Rate {
        match self {
            Self::Model => Rate::by_call(by_chart),
            Self::PixelObserver => {
                Rate::clustered(by_chart.map(|chart| (chart.read as usize, chart.shown() as usize)))
            }
        }
    }
}

/// Strings, by what became of them.
#[derive(Clone, Copy, Debug, Default, Serialize)]
pub struct Counts {
    pub strings: usize,
    pub correct: usize,
    pub wrong: usize,
    pub omitted: usize,
    pub refused: usize,
    pub unparsed: usize,
    pub cut_off: usize,
}

impl Counts {
    fn of<'a>(rows: impl IntoIterator<Item = &'a Scored>) -> Self {
        let mut counts = Self::default();
        for row in rows {
            counts.strings += 1;
            match row.outcome {
                Outcome::Correct => counts.correct += 1,
                Outcome::Wrong => counts.wrong += 1,
                Outcome::Omitted => counts.omitted += 1,
                Outcome::Refused => counts.refused += 1,
                Outcome::Unparsed => counts.unparsed += 1,
                Outcome::CutOff => counts.cut_off += 1,
            }
        }
        counts
    }

    /// Strings that went unread for a reason other than their size.
    pub fn unanswered(&self) -> usize {
        self.refused + self.unparsed + self.cut_off
    }
}

#[derive(Clone, Debug, Serialize)]
pub struct AtSize {
    pub pt: f64,
    pub px: f64,
    #[serde(flatten)]
    pub counts: Counts,
    pub accuracy: Rate,
    /// Edits per character, over the strings that were attempted.
    pub character_error: Rate,
}

impl AtSize {
    fn of(charts: &[Vec<Scored>], pt: f64, px_per_pt: f64, reader: Reader) -> Self {
        let by_chart = || charts.iter().map(|chart| rows_at(chart, pt));
        Self {
            pt,
            px: pt * px_per_pt,
            counts: Counts::of(by_chart().flatten()),
            accuracy: reader.rate(by_chart().map(tally)),
            character_error: reader.rate(by_chart().map(edits_among_characters)),
        }
    }
}

#[derive(Clone, Copy, Debug, Serialize)]
pub struct Curve {
    pub midpoint_pt: f64,
    pub width: f64,
    pub lapse: f64,
}

keywords! {
    /// Where a threshold lies when the chart's sizes do not span it.
    pub enum OffLadder {
        Below = "below",
        Above = "above",
    }
}

#[derive(Clone, Debug, Serialize)]
pub struct Reading {
    pub min_pt: Option<f64>,
    pub interval: [Option<f64>; 2],
    pub min_px: Option<f64>,
    pub interval_px: [Option<f64>; 2],
    pub off_ladder: Option<OffLadder>,
    pub charts: usize,
    #[serde(flatten)]
    pub counts: Counts,
    pub curve: Curve,
    /// Largest first.
    pub by_size: Vec<AtSize>,
    #[serde(skip)]
    pub around_need: SweptSetting,
}

impl Reading {
    /// `None` with no charts.
    pub fn of(
        charts: &[Vec<Scored>],
        px_per_pt: f64,
        need_pt: f64,
        reader: Reader,
    ) -> Option<Self> {
        let sizes = sizes_largest_first(charts);
        let tallies: Vec<Vec<Tally>> = charts
            .iter()
            .map(|chart| tally_by_size(chart, &sizes))
            .collect();
        let fitted = ThresholdFit::new(&sizes, &tallies)?.threshold();
        let threshold = match reader {
            Reader::PixelObserver => fitted,
            Reader::Model => held_to_calls(fitted, &sizes, &tallies, need_pt),
        };
        let off_ladder = match threshold.size {
            None => Some(OffLadder::Above),
            Some(size) if sizes.last() == Some(&size) => Some(OffLadder::Below),
            Some(_) => None,
        };
        // Verdicts are taken from these rounded figures, so they always agree with what is shown.
        let in_pt = |pt: Option<f64>| pt.map(to_tenths);
        let in_px = |pt: Option<f64>| pt.map(|pt| to_tenths(pt * px_per_pt));
        Some(Self {
            min_pt: in_pt(threshold.size),
            interval: threshold.interval.map(in_pt),
            min_px: in_px(threshold.size),
            interval_px: threshold.interval.map(in_px),
            off_ladder,
            charts: charts.len(),
            counts: Counts::of(charts.iter().flatten()),
            curve: Curve {
                midpoint_pt: threshold.midpoint,
                width: threshold.width,
                lapse: threshold.lapse,
            },
            by_size: sizes
                .iter()
                .map(|&pt| AtSize::of(charts, pt, px_per_pt, reader))
                .collect(),
            around_need: around_need(charts, &sizes, need_pt),
        })
    }

    pub fn at_size(&self, pt: f64) -> Option<&AtSize> {
        self.by_size.iter().find(|size| size.pt == pt)
    }

    /// Of all the strings of this size and larger.
    pub fn at_and_above(&self, pt: f64) -> Tally {
        let sizes = self.by_size.iter().filter(|size| size.pt >= pt);
        let tally = |size: &AtSize| Tally {
            read: size.counts.correct as u32,
            missed: (size.counts.strings - size.counts.correct) as u32,
        };
        sizes.map(tally).sum()
    }

    pub fn surely_fails(&self, need_pt: f64) -> bool {
        self.interval[0].is_some_and(|pt| pt > need_pt)
    }
}

fn to_tenths(value: f64) -> f64 {
    (value * 10.0).round() / 10.0
}

fn sizes_largest_first(charts: &[Vec<Scored>]) -> Vec<f64> {
    let mut sizes: Vec<f64> = charts.iter().flatten().map(|row| row.pt).collect();
    sizes.sort_by(|a, b| b.total_cmp(a));
    sizes.dedup();
    sizes
}

fn rows_at(chart: &[Scored], pt: f64) -> impl Iterator<Item = &Scored> {
    chart.iter().filter(move |row| row.pt == pt)
}

fn tally_by_size(chart: &[Scored], sizes: &[f64]) -> Vec<Tally> {
    sizes.iter().map(|&pt| tally(rows_at(chart, pt))).collect()
}

fn around_need(charts: &[Vec<Scored>], sizes: &[f64], need_pt: f64) -> SweptSetting {
    let by_chart = |pt: f64| charts.iter().map(move |chart| tally(rows_at(chart, pt)));
    let next_smaller = sizes.iter().find(|&&pt| pt < need_pt);
    SweptSetting {
        // A user's page may have no text of that size.
        at_need: by_chart(need_pt).filter(|call| call.shown() > 0).collect(),
        next_smaller: next_smaller.map(|&pt| by_chart(pt).sum()),
    }
}

/// Of the characters in the strings that were attempted, those edited count as the hits.
fn edits_among_characters<'a>(rows: impl Iterator<Item = &'a Scored>) -> Tally {
    let mut edits = 0;
    let mut characters = 0;
    for row in rows {
        if let Some(given) = &row.given {
            let length = row.truth.chars().count();
            edits += strsim::levenshtein(&row.truth, given).min(length);
            characters += length;
        }
    }
    Tally {
        read: edits as u32,
        missed: (characters - edits) as u32,
    }
}
