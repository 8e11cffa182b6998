//! A model's reply to a chart, held against the chart's strings.

use crate::calibrate::rows::Answer;
use crate::model::reply::{Reply, Stop};
use crate::reply::strings::{match_rows, repeats_itself, spelled_as_drawn, strings_offered};
use crate::stack::scoring::{Outcome, Scored};

/// A model's reading.
pub fn score_reply(answer: Answer<'_>, alphabet: &str) -> Vec<Scored> {
    let lines = &answer.image.lines;
    let reply = answer.reply;
    let truths = truths(answer);
    let text = finished_text(reply, &truths);
    let text = spelled_as_drawn(text, &truths, &answer.question.alike);
    let rows = match reply.stop {
        Stop::Refused => None,
        _ => match_rows(&text, &truths, alphabet),
    };
    let when_absent = match reply.stop {
        Stop::Refused => Outcome::Refused,
        Stop::Truncated | Stop::Other => Outcome::CutOff,
        Stop::Malformed => Outcome::Unparsed,
        _ if rows.is_none() => Outcome::Unparsed,
        _ => Outcome::Omitted,
    };
    let rows = rows.unwrap_or_else(|| vec![None; lines.len()]);
    lines
        .iter()
        .zip(rows)
        .map(|(line, given)| Scored::of(line, given, when_absent))
        .collect()
}

/// Whether a reading ends by saying the same strings over and over.
pub fn ends_in_a_loop(answer: Answer<'_>, alphabet: &str) -> bool {
    answer.reply.stop == Stop::Looped
        || repeats_itself(&answer.reply.text, &truths(answer), alphabet)
}

/// Whether the reply holds anything that could be a chart's string, right or wrong.
pub fn offers_strings(answer: Answer<'_>, alphabet: &str) -> bool {
    !strings_offered(&answer.reply.text, &truths(answer), alphabet).is_empty()
}

fn truths(answer: Answer<'_>) -> Vec<&str> {
    answer
        .image
        .lines
        .iter()
        .map(|line| line.text.as_str())
        .collect()
}

/// A cap may fall in the middle of a string, which is then unfinished and not wrong.
fn finished_text<'a>(reply: &'a Reply, truths: &[&str]) -> &'a str {
    let before_last_word = reply.text.trim_end_matches(char::is_alphanumeric);
    let last_word = &reply.text[before_last_word.len()..];
    let was_stopped = matches!(reply.stop, Stop::Truncated | Stop::Looped | Stop::Other);
    if was_stopped && !truths.contains(&last_word) {
        before_last_word
    } else {
        &reply.text
    }
}
