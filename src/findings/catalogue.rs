//! Every kind of finding, gathered from the places that declare one.

use std::collections::{BTreeMap, BTreeSet};

use optotype_base::error::{Result, reject};
use optotype_base::finding::{Declaration, Severity, Stage};
use serde::Serialize;

/// By Jaro and Winkler's measure. A slip of a letter or two stays above it.
const LEAST_LIKENESS: f64 = 0.85;

#[derive(Default, Serialize)]
pub struct Entry {
    pub code: &'static str,
    pub severities: BTreeSet<Severity>,
    pub stages: BTreeSet<Stage>,
    /// Markdown on one line, whose links are relative to the manual.
    pub text: String,
}

/// In the order of their codes.
pub fn entries() -> Vec<Entry> {
    let mut by_code = BTreeMap::<_, Entry>::new();
    for declared in Declaration::all() {
        let entry = by_code.entry(declared.code).or_default();
        entry.code = declared.code;
        entry.severities.extend(declared.severities);
        entry.stages.extend(declared.stages);
        entry.text += &Vec::from_iter(declared.entry.split_whitespace()).join(" ");
    }
    by_code.into_values().collect()
}

pub fn entry(word: &str) -> Result<Entry> {
    let code = word.trim().to_lowercase();
    let likeness = |entry: &Entry| strsim::jaro_winkler(entry.code, &code);
    let entries = entries().into_iter();
    let nearest = entries.max_by(|one, other| likeness(one).total_cmp(&likeness(other)));
    let guess = match nearest {
        Some(entry) if entry.code == code => return Ok(entry),
        Some(entry) if likeness(&entry) >= LEAST_LIKENESS => {
            format!("did you mean `{}`? ", entry.code)
        }
        _ => String::new(),
    };
    reject!("`{word}` is not a finding's code; {guess}`optotype explain` lists them")
}
