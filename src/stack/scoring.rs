//! What became of each string on a chart.

use optotype_base::keywords;
use optotype_chart::observer::LineReading;
use optotype_stats::Tally;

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

impl Scored {
    pub fn of(line: &LineReading, given: Option<String>, when_absent: Outcome) -> Self {
        let outcome = match &given {
            None => when_absent,
            Some(given) if *given == line.text => Outcome::Correct,
            Some(_) => Outcome::Wrong,
        };
        Self {
            pt: line.pt,
            truth: line.text.clone(),
            given,
            outcome,
        }
    }
}

pub fn tally<'a>(rows: impl IntoIterator<Item = &'a Scored>) -> Tally {
    let mut tally = Tally::default();
    for row in rows {
        match row.outcome {
            Outcome::Correct => tally.read += 1,
            _ => tally.missed += 1,
        }
    }
    tally
}

/// The pixel observer's reading.
pub fn score_lines(lines: &[LineReading]) -> Vec<Scored> {
    lines
        .iter()
        .map(|line| Scored::of(line, line.read.clone(), Outcome::Omitted))
        .collect()
}
