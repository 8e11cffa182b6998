//! Reading accuracy by size, and the smallest size that is read.

use optotype_base::keywords;
use optotype_chart::observer::LineReading;
use optotype_stats::{Rate, Tally, Threshold, ThresholdFit};
use serde::Serialize;

use crate::reply::strings::match_rows;
use crate::schema::calibration::Answer;
use crate::schema::reply::Stop;

keywords! {
    pub enum Outcome {
        Correct = "correct",
        Wrong = "wrong",
        Omitted = "omitted",
        Refused = "refused",
        Unparsed = "unparsed",
        CutOff = "cut off",
    }
}

#[derive(Clone, Debug)]
pub struct Scored {
    pub pt: f64,
    pub truth: String,
    pub given: Option<String>,
    pub outcome: Outcome,
}

fn score(
    lines: &[LineReading],
    given: impl IntoIterator<Item = Option<String>>,
    when_absent: Outcome,
) -> Vec<Scored> {
    let rows = lines.iter().zip(given).map(|(line, given)| {
        let outcome = given.as_ref().map_or(when_absent, |given| {
            if *given == line.text {
                Outcome::Correct
            } else {
                Outcome::Wrong
            }
        });
        Scored {
            pt: line.pt,
            truth: line.text.clone(),
            given,
            outcome,
        }
    });
    rows.collect()
}

pub fn score_lines(lines: &[LineReading]) -> Vec<Scored> {
    score(
        lines,
        lines.iter().map(|line| line.read.clone()),
        Outcome::Omitted,
    )
}

pub fn score_reply(Answer { image, reply, .. }: Answer<'_>, alphabet: &str) -> Vec<Scored> {
    let truths: Vec<&str> = image.lines.iter().map(|line| line.text.as_str()).collect();
    // A cap may fall in the middle of a string, which is then unfinished and not wrong.
    let unfinished = reply.text.trim_end_matches(char::is_alphanumeric);
    let cut_short = matches!(reply.stop, Stop::Truncated | Stop::Looped)
        && truths
            .iter()
            .all(|truth| **truth != reply.text[unfinished.len()..]);
    let rows = match_rows(
        if cut_short { unfinished } else { &reply.text },
        &truths,
        alphabet,
    )
    .filter(|_| reply.stop != Stop::Refused);
    let when_absent = match (reply.stop, &rows) {
        (Stop::Refused, _) => Outcome::Refused,
        (Stop::Truncated, _) => Outcome::CutOff,
        (_, None) => Outcome::Unparsed,
        (_, Some(_)) => Outcome::Omitted,
    };
    score(
        &image.lines,
        rows.unwrap_or_else(|| vec![None; truths.len()]),
        when_absent,
    )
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
            *match row.outcome {
                Outcome::Correct => &mut counts.correct,
                Outcome::Wrong => &mut counts.wrong,
                Outcome::Omitted => &mut counts.omitted,
                Outcome::Refused => &mut counts.refused,
                Outcome::Unparsed => &mut counts.unparsed,
                Outcome::CutOff => &mut counts.cut_off,
            } += 1;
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

#[derive(Clone, Copy, Debug, Serialize)]
pub struct Curve {
    pub midpoint_pt: f64,
    pub width: f64,
    pub lapse: f64,
}

#[derive(Clone, Debug, Serialize)]
pub struct Reading {
    pub min_pt: Option<f64>,
    pub interval: [Option<f64>; 2],
    pub min_px: Option<f64>,
    pub interval_px: [Option<f64>; 2],
    /// `below` or `above`, when the threshold lies off the ladder.
    pub off_ladder: Option<&'static str>,
    pub charts: usize,
    #[serde(flatten)]
    pub counts: Counts,
    pub curve: Curve,
    /// Largest first.
    pub by_size: Vec<AtSize>,
    #[serde(skip)]
    pub charts_to_settle: Option<usize>,
}

impl Reading {
    /// `None` with no charts.
    pub fn of(charts: &[Vec<Scored>], px_per_pt: f64, need_pt: f64) -> Option<Self> {
        let mut sizes: Vec<f64> = charts.iter().flatten().map(|row| row.pt).collect();
        sizes.sort_by(|a, b| b.total_cmp(a));
        sizes.dedup();
        let tally = |chart: &Vec<Scored>, pt: f64| {
            let counts = Counts::of(chart.iter().filter(|row| row.pt == pt));
            Tally {
                read: counts.correct as u32,
                missed: (counts.strings - counts.correct) as u32,
            }
        };
        let tallies: Vec<Vec<Tally>> = charts
            .iter()
            .map(|chart| sizes.iter().map(|&pt| tally(chart, pt)).collect())
            .collect();
        let fit = ThresholdFit::new(&sizes, &tallies)?;
        let Threshold {
            size,
            interval,
            lapse,
            midpoint,
            width,
        } = fit.threshold();
        // Verdicts are taken from these rounded figures, so they always agree with what is shown.
        let tenths = |value: Option<f64>, scale: f64| {
            value.map(|value| (value * scale * 10.0).round() / 10.0)
        };
        Some(Self {
            min_pt: tenths(size, 1.0),
            interval: interval.map(|end| tenths(end, 1.0)),
            min_px: tenths(size, px_per_pt),
            interval_px: interval.map(|end| tenths(end, px_per_pt)),
            off_ladder: size.map_or(Some("above"), |size| {
                (Some(&size) == sizes.last()).then_some("below")
            }),
            charts: charts.len(),
            counts: Counts::of(charts.iter().flatten()),
            curve: Curve {
                midpoint_pt: midpoint,
                width,
                lapse,
            },
            by_size: sizes
                .iter()
                .map(|&pt| at_size(charts, pt, px_per_pt))
                .collect(),
            charts_to_settle: fit.charts_to_settle(need_pt),
        })
    }

    pub fn meets(&self, need_pt: f64) -> bool {
        self.min_pt.is_some_and(|pt| pt <= need_pt)
    }

    pub fn surely_meets(&self, need_pt: f64) -> bool {
        self.interval[1].is_some_and(|pt| pt <= need_pt)
    }

    pub fn surely_fails(&self, need_pt: f64) -> bool {
        self.interval[0].is_some_and(|pt| pt > need_pt)
    }
}

fn at_size(charts: &[Vec<Scored>], pt: f64, px_per_pt: f64) -> AtSize {
    let by_chart = || {
        charts
            .iter()
            .map(|chart| chart.iter().filter(move |row| row.pt == pt))
    };
    let edits = |row: &Scored| {
        let length = row.truth.chars().count();
        row.given.as_ref().map_or((0, 0), |given| {
            (strsim::levenshtein(&row.truth, given).min(length), length)
        })
    };
    AtSize {
        pt,
        px: pt * px_per_pt,
        counts: Counts::of(by_chart().flatten()),
        accuracy: Rate::clustered(
            by_chart()
                .map(Counts::of)
                .map(|counts| (counts.correct, counts.strings)),
        ),
        character_error: Rate::clustered(by_chart().map(|rows| {
            rows.map(edits)
                .fold((0, 0), |sum, row| (sum.0 + row.0, sum.1 + row.1))
        })),
    }
}
