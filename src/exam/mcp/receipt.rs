//! What a reply shows about whether its image came. We never see what the client delivered.

use optotype_base::pattern;
use optotype_chart::target::Line;
use serde::Serialize;

use super::rows::{Purpose, Row};
use crate::reply::points;
use crate::reply::strings::match_rows;
use crate::stack::scoring::{Outcome, Scored};

const DIGITS: &str = "0123456789";
/// One string of five digits can be right by chance, and two can be nearly right.
const FEWEST_EXACT: usize = 2;
const FEWEST_NEAR: usize = 3;

#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Receipt {
    /// The reply is an attempt at its own question, and is scored.
    Answered,
    /// It has the strings of the question this many turns before.
    Late(usize),
    NoImage,
    AsText,
    /// It has none of the large strings that show whether images arrive.
    Unrelated,
    /// It is no attempt, as with a refusal.
    Unusable,
}

impl Receipt {
    pub fn of(row: &Row, earlier: &[Row]) -> Self {
        let reply = &row.reply;
        let is_pointing = row.ask.purpose == Purpose::Pointing;
        let has_points = is_pointing && !points::labelled(reply, &row.labels()).is_empty();
        if has_points || has_strings_of(row, reply) {
            return Self::Answered;
        }
        if let Some(back) = earlier
            .iter()
            .rev()
            .position(|it| has_strings_of(it, reply))
        {
            return Self::Late(back + 1);
        }
        if says_it_came_as_text(reply) {
            return Self::AsText;
        }
        if says_none_came(reply) {
            return Self::NoImage;
        }
        let is_attempt = match_rows(reply, &row.truths(), DIGITS).is_some();
        match row.ask.purpose {
            // To give no points is a way of being unable to point.
            Purpose::Pointing => Self::Answered,
            Purpose::Control | Purpose::Edge if lists_nothing(reply) => Self::Answered,
            _ if !is_attempt => Self::Unusable,
            Purpose::Arrival => Self::Unrelated,
            _ => Self::Answered,
        }
    }
}

/// What a reply made of each of a chart's strings.
pub fn scored(chart: &Row, reply: &str) -> Vec<Scored> {
    let given = match_rows(reply, &chart.truths(), DIGITS);
    let given = given.unwrap_or_else(|| vec![None; chart.lines.len()]);
    let score = |(line, given): (&Line, Option<String>)| Scored {
        pt: line.pt,
        truth: line.text.clone(),
        outcome: match &given {
            None => Outcome::Omitted,
            Some(given) if *given == line.text => Outcome::Correct,
            Some(_) => Outcome::Wrong,
        },
        given,
    };
    chart.lines.iter().zip(given).map(score).collect()
}

fn has_strings_of(chart: &Row, reply: &str) -> bool {
    let edits = |row: &Scored| Some(strsim::levenshtein(&row.truth, row.given.as_ref()?));
    let edits = Vec::from_iter(scored(chart, reply).iter().filter_map(edits));
    let within = |most: usize| edits.iter().filter(|&&edits| edits <= most).count();
    within(0) >= FEWEST_EXACT || within(1) >= FEWEST_NEAR
}

/// This is the right answer to a chart that is too small to read.
fn lists_nothing(reply: &str) -> bool {
    pattern!(r"(?i)^\W*($|none\b|nothing\b)").is_match(reply)
}

fn says_it_came_as_text(reply: &str) -> bool {
    pattern!(r"AS TEXT|iVBORw0|(?i:^\W*as text|(came|arrived) as text|base-?64)").is_match(reply)
}

fn says_none_came(reply: &str) -> bool {
    let denial = pattern!(concat!(
        r"(?i)\bno (image|picture|screenshot)",
        r"|(not|n['’]t) (see|get|got|receive|view|find)\w* (an? |any )?(image|picture|screenshot)",
        r"|(not|n['’]t) (get|receive)\w* the (image|picture|screenshot)",
        r"|image (content )?(was |is )?(omitted|missing|not (attached|included|supported))"
    ));
    denial.is_match(reply)
}
