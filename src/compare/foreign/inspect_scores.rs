//! An Inspect sample's scores: which there are, and what each value means.

use std::collections::{BTreeMap, BTreeSet};

use optotype_base::error::{Result, reject};
use serde::Deserialize;
use serde_json::Value;

use super::log::Outcome;

const MOST_A_SAMPLE: usize = 100;
const MOST_NAMES_SHOWN: usize = 20;
const MOST_LETTERS_SHOWN: usize = 40;

#[derive(Deserialize)]
struct WrittenScore {
    #[serde(default)]
    value: Value,
    reason: Option<String>,
}

/// By the scorer's name. Each key of a scorer that gives several values is `scorer/key`.
#[derive(Default, Deserialize)]
#[serde(try_from = "BTreeMap<String, WrittenScore>")]
pub struct Scores(Vec<(String, Mark)>);

enum Mark {
    Read(Outcome),
    /// The start of a value that is no score.
    Unknown(String),
}

impl TryFrom<BTreeMap<String, WrittenScore>> for Scores {
    type Error = String;

    fn try_from(written: BTreeMap<String, WrittenScore>) -> Result<Self, String> {
        let mut marks = Vec::with_capacity(written.len());
        for (scorer, score) in written {
            let reason = score.reason.as_deref();
            match &score.value {
                Value::Object(values) => {
                    for (key, value) in values.iter().take(MOST_A_SAMPLE + 1) {
                        marks.push((format!("{scorer}/{key}"), Mark::of(value, reason)));
                    }
                }
                value => marks.push((scorer, Mark::of(value, reason))),
            }
            if marks.len() > MOST_A_SAMPLE {
                return Err(format!(
                    "a sample is over the limit of {MOST_A_SAMPLE} scores"
                ));
            }
        }
        Ok(Self(marks))
    }
}

impl Mark {
    fn of(value: &Value, reason: Option<&str>) -> Self {
        if matches!(reason, Some("grader_failed" | "scoring_failed")) {
            Self::Read(Outcome::Error)
        } else if value.is_null() {
            Self::Read(Outcome::Unscored)
        } else if let Some(score) = number(value) {
            Self::Read(Outcome::Score(score))
        } else {
            Self::Unknown(value.to_string().chars().take(MOST_LETTERS_SHOWN).collect())
        }
    }

    fn has_value(&self) -> bool {
        !matches!(self, Self::Read(Outcome::Error | Outcome::Unscored))
    }
}

/// As Inspect's `value_to_float`, except that what it cannot read is not taken for 0.
fn number(value: &Value) -> Option<f64> {
    let text = match value {
        Value::Bool(flag) => return Some(f64::from(*flag)),
        Value::String(text) => text,
        other => return other.as_f64(),
    };
    match (text.as_str(), text.to_lowercase().as_str()) {
        ("C", _) | (_, "yes" | "true") => Some(1.0),
        ("P", _) => Some(0.5),
        ("I" | "N", _) | (_, "no" | "false") => Some(0.0),
        _ => text.parse().ok().filter(|score: &f64| score.is_finite()),
    }
}

impl Scores {
    pub fn outcome(&self, wanted: &str, sample: &str) -> Result<Outcome> {
        // A scorer that fails gives one mark in place of all its keys.
        let is_for_wanted = |(name, mark): &&(String, Mark)| match wanted.strip_prefix(name) {
            Some(key) => key.is_empty() || (key.starts_with('/') && !mark.has_value()),
            None => false,
        };
        match self.0.iter().find(is_for_wanted) {
            None => Ok(Outcome::Unscored),
            Some((_, Mark::Read(outcome))) => Ok(*outcome),
            Some((_, Mark::Unknown(value))) => reject!(
                "`{wanted}` gave sample `{sample}` the value {value}, which is not C, I, P, N, \
                 true, false or a number; choose another --scorer, or use `inspect score`"
            ),
        }
    }
}

/// The name of the score to compare: the one that is wanted, or the only one.
pub fn choose<'a>(all: impl Iterator<Item = &'a Scores>, wanted: Option<&str>) -> Result<String> {
    let names: BTreeSet<&str> = all
        .flat_map(|scores| &scores.0)
        .filter(|(_, mark)| mark.has_value())
        .map(|(name, _)| name.as_str())
        .collect();
    let shown: Vec<&str> = names.iter().copied().take(MOST_NAMES_SHOWN).collect();
    let listing = shown.join(", ");
    match (wanted, &shown[..]) {
        (_, []) => reject!(
            "no sample in it has a score; mend its errors and run it again, \
             or score it with `inspect score`"
        ),
        (Some(wanted), _) if names.contains(wanted) => Ok(wanted.to_owned()),
        (Some(wanted), _) => reject!("it has no score `{wanted}`; give --scorer one of: {listing}"),
        (None, [only]) => Ok((*only).to_owned()),
        (None, _) => reject!("it has several scores; choose one with --scorer, from: {listing}"),
    }
}
