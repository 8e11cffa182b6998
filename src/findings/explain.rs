//! `optotype explain`

use clap::Args;
use optotype_base::error::Result;
use regex::Regex;
use serde_json::json;

use super::catalogue::{Entry, entries, entry};
use crate::render::output::{Output, Status};
use crate::render::summary::Summary;

#[derive(Args)]
pub struct Arguments {
    /// As it stands in [brackets] in a report; with none, all are listed
    code: Option<String>,
}

pub fn run(arguments: &Arguments) -> Result<Output> {
    let link = Regex::new(r"\[(.*?)\]\((.*?)\)").expect("the pattern is sound");
    let mut summary = Summary::default();
    let json = if let Some(code) = &arguments.code {
        let entry = entry(code)?;
        let severities = Vec::from_iter(entry.severities.iter().map(ToString::to_string));
        let stages = Vec::from_iter(entry.stages.iter().map(ToString::to_string));
        let [severities, stages] = [severities, stages].map(|words| words.join(", "));
        summary.text(format!(
            "{}. Severity: {severities}. Stage: {stages}.",
            entry.code
        ));
        summary.text(link.replace_all(&entry.text, "$1 (docs/$2)"));
        json!(entry)
    } else {
        let entries = entries();
        let row = |entry: &Entry| {
            let text = link.replace_all(&entry.text, "$1");
            let first_sentence = text.split_inclusive(". ").next().unwrap_or_default();
            vec![entry.code.into(), first_sentence.into()]
        };
        summary.table("", &["code", "meaning"], entries.iter().map(row));
        json!({ "entries": entries })
    };
    Ok(Output::new(&json, summary.terminal(), Status::Clean))
}
