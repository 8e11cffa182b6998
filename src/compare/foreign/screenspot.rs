//! The log of ScreenSpot-Pro's scorer, which has a row in `details` for each instruction.

use std::collections::BTreeMap;
use std::io::Read;

use optotype_base::error::{Result, reject};
use optotype_base::files::composed;
use serde::Deserialize;
use serde::de::IgnoredAny;

use super::log::{Attempt, Log, Outcome};
use super::{Choice, json_stream};
use crate::compare::scoresheet::{Amounts, Harness};

#[derive(Deserialize)]
struct Report {
    details: Vec<Row>,
}

/// Its `id` is not read, since the scorer's earlier versions write none.
#[derive(Deserialize)]
struct Row {
    img_path: String,
    prompt_to_evaluate: String,
    correctness: Correctness,
    /// A negative sample has none: the right answer is that the element is not there.
    bbox: Option<[f64; 4]>,
    gt_type: Option<String>,
    task_filename: Option<String>,
    group: Option<String>,
    ui_type: Option<String>,
    #[serde(default)]
    lang: String,
    #[serde(default)]
    instruction_style: String,
    #[serde(default = "left_out_of_the_log")]
    raw_response: Option<IgnoredAny>,
}

fn left_out_of_the_log() -> Option<IgnoredAny> {
    Some(IgnoredAny)
}

#[derive(Clone, Copy, Deserialize, PartialEq)]
#[serde(rename_all = "snake_case")]
enum Correctness {
    Correct,
    Wrong,
    WrongFormat,
}

impl Row {
    fn is_negative(&self) -> bool {
        self.gt_type.as_deref() == Some("negative")
    }

    /// What is to be found, whatever the language, and wherever the machine keeps its images.
    fn target(&self) -> String {
        let image = self.img_path.rsplit(['/', '\\']).next().unwrap_or_default();
        let set = self.task_filename.iter().map(|set| format!("{set}/"));
        let prompt = &self.prompt_to_evaluate;
        let place = match self.bbox {
            _ if self.is_negative() => format!("without \"{prompt}\""),
            Some([left, top, right, bottom]) => format!("[{left} {top} {right} {bottom}]"),
            None => format!("\"{prompt}\""),
        };
        composed(&format!("{}{image} {place}", String::from_iter(set)))
    }

    /// The cells of the benchmark's leaderboard.
    fn stratum(&self) -> Option<String> {
        if self.is_negative() {
            return Some("negative".into());
        }
        let parts = [&self.group, &self.ui_type].into_iter().flatten();
        let name = Vec::from_iter(parts.map(|part| part.to_lowercase())).join(" ");
        (!name.is_empty()).then(|| composed(&name))
    }

    fn outcome(&self) -> Outcome {
        match self.correctness {
            Correctness::WrongFormat if self.raw_response.is_none() => Outcome::Error,
            correctness => Outcome::Verdict(correctness == Correctness::Correct),
        }
    }
}

pub fn read(source: impl Read, choice: &Choice<'_>) -> Result<Log> {
    if choice.model.is_some() {
        reject!("ScreenSpot-Pro's log names no model; remove --model-a or --model-b");
    }
    let Report { details: mut rows } = json_stream::parse(source, None, "ScreenSpot-Pro's log")?;
    let language = choose_language(&rows, choice)?;
    let all_rows = rows.len();
    rows.retain(|row| row.lang == language);
    let mut log = Log::new(Harness::ScreenSpotPro, format!("language {language}"));
    log.sheet.other_models = all_rows - rows.len();
    log.cautions.extend(caution_of_unread_replies(&rows));
    // The parallel scorer writes rows as they finish.
    rows.sort_by(|one, other| one.instruction_style.cmp(&other.instruction_style));
    for (task, rows) in by_task(&rows) {
        for (row, repeat) in rows.into_iter().zip(1..) {
            log.add(Attempt {
                task: task.clone(),
                repeat,
                outcome: row.outcome(),
                stratum: row.stratum(),
                amounts: Amounts::default(),
            })?;
        }
    }
    Ok(log)
}

/// One target in two languages is neither two tasks nor a repeat, so a language is an arm.
fn choose_language(rows: &[Row], choice: &Choice<'_>) -> Result<String> {
    let mut languages = Vec::from_iter(rows.iter().map(|row| row.lang.as_str()));
    languages.sort_unstable();
    languages.dedup();
    let chosen = match (&languages[..], choice.arm, choice.of_two) {
        ([], ..) => reject!("its `details` are empty; run the scorer again"),
        (_, Some(arm), _) if languages.contains(&arm) => arm,
        ([only], None, _) => only,
        ([_, _], None, Some(place)) => languages[place],
        _ => reject!(
            "choose one of its languages with --arm-a or --arm-b, from: {}",
            languages.join(", ")
        ),
    };
    Ok(chosen.to_owned())
}

/// The scorer asks for a target once in each style, and those are its repeats. Two instructions
/// of one style are two tasks.
fn by_task(rows: &[Row]) -> BTreeMap<String, Vec<&Row>> {
    let mut targets = BTreeMap::<String, Vec<&Row>>::new();
    for row in rows {
        targets.entry(row.target()).or_default().push(row);
    }
    let are_two_tasks = |pair: &[&Row]| {
        pair[0].instruction_style == pair[1].instruction_style
            && pair[0].prompt_to_evaluate != pair[1].prompt_to_evaluate
    };
    let mut tasks = BTreeMap::<String, Vec<&Row>>::new();
    for (target, rows) in targets {
        if !rows.windows(2).any(are_two_tasks) {
            tasks.insert(target, rows);
            continue;
        }
        for row in rows {
            let task = format!("{target} \"{}\"", row.prompt_to_evaluate);
            tasks.entry(task).or_default().push(row);
        }
    }
    tasks
}

fn caution_of_unread_replies(rows: &[Row]) -> Option<String> {
    let is_unread =
        |row: &&Row| row.correctness == Correctness::WrongFormat && row.outcome().is_result();
    let unread = rows.iter().filter(is_unread).count();
    (unread > 0).then(|| {
        format!(
            "its scorer could not read {unread} of its {} replies (`wrong_format`). \
             They count as failures, as they do there.",
            rows.len()
        )
    })
}
