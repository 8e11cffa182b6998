//! Pass and fail results from other harnesses, as JSON Lines, a JSON array or CSV.

use std::collections::BTreeMap;
use std::path::Path;

use optotype_base::error::{AtPath, Result, reject};
use optotype_base::files::{MEGABYTE, composed, read_text};
use optotype_base::pattern;
use serde_json::Value;

pub use crate::schema::foreign::{AMOUNTS, Amount, Finished, Results};

const MOST_TITLE_ROWS: usize = 20;

/// A row's place in its file, and its fields by normalised name.
type Row = (String, BTreeMap<String, String>);

/// A number with a decimal point or comma, unless that mark may just as well separate thousands.
fn amount(name: &str, text: &str) -> Option<f64> {
    let grouped = pattern!(r"^[1-9]\d{0,2}[.,]\d{3}$").is_match(text)
        && (name != "seconds" || text.contains(','));
    text.replace(',', ".")
        .parse()
        .ok()
        .filter(|value: &f64| !grouped && (0.0..1e15).contains(value))
}

/// `model` picks one model's rows from a file that holds several.
pub fn read(path: &Path, model: Option<&str>) -> Result<Results> {
    parse(&read_text(path, 256 * MEGABYTE)?, model).at(path)
}

fn parse(text: &str, model: Option<&str>) -> Result<Results> {
    let rows = if pattern!(r#"^\s*(\{|\[\s*\{)"#).is_match(text) {
        json_rows(text)?
    } else {
        csv_rows(text)?
    };
    let (mut results, mut models) = (Results::new(), BTreeMap::new());
    for (place, fields) in &rows {
        let field = |name: &str| fields.get(name).map_or("", |value| value.trim());
        let flag = |name: &str| match field(name).to_lowercase().as_str() {
            "true" | "1" | "1.0" | "1,0" | "1.00" | "yes" | "y" | "pass" | "passed" | "wahr"
            | "vrai" | "verdadero" => Ok(true),
            "false" | "0" | "0.0" | "0,0" | "0.00" | "no" | "n" | "fail" | "failed" | "falsch"
            | "faux" | "falso" => Ok(false),
            other => reject!(
                "{place}: `{name}` is `{other}`; write true or false, or set `skipped` to true"
            ),
        };
        let task = composed(field("taskid"));
        if task.is_empty() {
            reject!("{place} has no `task_id`; give it one, or remove it");
        }
        if model.is_some_and(|model| model != field("model")) {
            continue;
        }
        if let Some(other) = models
            .insert(task.clone(), field("model"))
            .filter(|&other| other != field("model"))
        {
            reject!(
                "{place}: `{task}` was run by both `{other}` and `{}`; choose one with --model-a or --model-b",
                field("model")
            );
        }
        let skipped = field("passed").to_lowercase().starts_with("skip")
            || (!field("skipped").is_empty() && flag("skipped")?);
        let amounts = AMOUNTS.iter().filter_map(|&(name, columns)| {
            let text = columns
                .iter()
                .map(|column| field(column))
                .find(|text| !text.is_empty())?;
            Some((
                name,
                amount(name, text).map_or_else(
                    || Amount::Unreadable(format!("`{task}` has `{text}`")),
                    Amount::Known,
                ),
            ))
        });
        let stratum =
            Some(composed(&field("stratum").to_lowercase())).filter(|name| !name.is_empty());
        let finished = if skipped {
            None
        } else {
            Some(Finished {
                passed: flag("passed")?,
                cluster: None,
                stratum,
                amounts: amounts.collect(),
            })
        };
        results.insert(task, finished);
    }
    if results.is_empty() {
        reject!(
            "it has no results{}; it needs rows with `task_id` and `passed`",
            model
                .map(|model| format!(" for `{model}`"))
                .unwrap_or_default()
        );
    }
    Ok(results)
}

fn normalised(name: &str) -> String {
    name.to_lowercase()
        .replace(|c: char| !c.is_alphanumeric(), "")
}

fn json_rows(text: &str) -> Result<Vec<Row>> {
    // Python writes these for costs and times, and JSON does not have them.
    let text = pattern!(r#"(":\s*)(?:NaN|-?Infinity)(\s*[,}])"#)
        .replace_all(text, "${1}null${2}")
        .replace('\u{feff}', "");
    let mut rows = Vec::new();
    for value in serde_json::Deserializer::from_str(&text).into_iter::<Value>() {
        let objects = match value {
            Ok(Value::Array(objects)) => objects,
            Ok(object) => vec![object],
            Err(cause) => reject!("not valid JSON ({cause}); correct or remove that row"),
        };
        for object in objects {
            let text = |value: &Value| {
                value
                    .as_str()
                    .map_or_else(|| value.to_string(), str::to_owned)
            };
            let fields = object
                .as_object()
                .into_iter()
                .flatten()
                .filter(|(_, value)| !value.is_null());
            rows.push((
                format!("row {}", rows.len() + 1),
                fields
                    .map(|(name, value)| (normalised(name), text(value)))
                    .collect(),
            ));
        }
    }
    Ok(rows)
}

fn csv_rows(text: &str) -> Result<Vec<Row>> {
    for delimiter in *b",;\t|" {
        let reader = csv::ReaderBuilder::new()
            .has_headers(false)
            .flexible(true)
            .delimiter(delimiter)
            .from_reader(text.as_bytes());
        let mut records = reader
            .into_records()
            .flatten()
            .filter(|record| record.iter().any(|cell| !cell.trim().is_empty()));
        let names = |record: &csv::StringRecord| record.iter().map(normalised).collect::<Vec<_>>();
        let columns =
            |names: &[String], wanted: &str| names.iter().filter(|name| *name == wanted).count();
        let mut candidates = records
            .by_ref()
            .take(MOST_TITLE_ROWS)
            .map(|record| names(&record));
        let Some(header) =
            candidates.find(|names| columns(names, "taskid") > 0 && columns(names, "passed") > 0)
        else {
            continue;
        };
        if columns(&header, "taskid") + columns(&header, "passed") > 2 {
            reject!("it has two `task_id` or `passed` columns; keep one of each");
        }
        // Joined files repeat their header.
        let rows = records.filter(|record| names(record) != header).map(|record| {
            let place = format!("line {}", record.position().map_or(0, csv::Position::line));
            if record.iter().skip(header.len()).any(|cell| !cell.trim().is_empty()) {
                reject!(
                    "{place} has more cells than the header; put quotes around any that holds `{}`",
                    char::from(delimiter)
                );
            }
            Ok((
                place,
                header
                    .iter()
                    .cloned()
                    .zip(record.iter().map(|cell| cell.trim().trim_matches('"').to_owned()))
                    .collect(),
            ))
        });
        return rows.collect();
    }
    reject!(
        "no header with `task_id` and `passed` is in its first {MOST_TITLE_ROWS} rows; give CSV or JSON Lines with those fields"
    )
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    fn passes(text: &str, model: Option<&str>) -> BTreeMap<String, Option<bool>> {
        parse(text, model)
            .unwrap()
            .into_iter()
            .map(|(task, row)| (task, row.map(|row| row.passed)))
            .collect()
    }

    #[test]
    fn a_mark_that_may_separate_thousands_is_never_guessed() {
        let seconds = ["1,5", "1.234", "0,250", "1,234", "1.234,5", "-1", "NaN"]
            .map(|text| amount("seconds", text));
        assert_eq!(
            seconds,
            [Some(1.5), Some(1.234), Some(0.25), None, None, None, None]
        );
        assert_eq!(
            ["1234.0", "1.234"].map(|text| amount("tokens", text)),
            [Some(1234.0), None]
        );
    }

    #[test]
    fn the_last_row_counts_and_a_skipped_one_is_no_failure() {
        let rows = r#"{"task_id":"a","passed":false,"cost_usd":NaN}
            {"task_id":"b","passed":true}
            {"task_id":"a","passed":true,"skipped":false}
            {"task_id":"b","passed":false,"skipped":true}"#;
        assert_eq!(
            passes(rows, None),
            [("a".into(), Some(true)), ("b".into(), None)].into()
        );
    }

    #[test]
    fn a_task_is_the_same_however_its_accents_are_stored() {
        assert_eq!(
            passes("task_id,passed\ncafe\u{301},1", None),
            [("caf\u{e9}".into(), Some(true))].into()
        );
    }

    #[test]
    fn doubtful_rows_are_refused_by_line() {
        let error = |text, model| parse(text, model).unwrap_err().to_string();
        assert!(
            error("task_id,passed\na,true\nb,0.5", None).starts_with("line 3: `passed` is `0.5`")
        );
        assert!(error("task_id,passed\na,", None).starts_with("line 2"));
        assert!(error("task_id,passed\na,1,0", None).contains("more cells"));
        let two_models = "task_id,model,passed\na,x,1\na,y,0";
        assert!(error(two_models, None).contains("--model-a"));
        assert_eq!(passes(two_models, Some("x"))["a"], Some(true));
    }

    proptest! {
        #[test]
        fn a_spreadsheets_habits_change_nothing(
            results in prop::collection::btree_map("[a-z0-9][a-z.,;]{0,6}", any::<bool>(), 1..8),
            delimiter in "[,;\t]", title in "(Results, run 2\n\n|sep=;\n)?", header in "(task_id|Task ID|TASK_ID)", gap in "(\n|;;\n)?", spelling in 0..3usize,
        ) {
            let word = |passed: bool| [["FALSE", "TRUE"], ["0", "1"], ["fail", " Pass "]][spelling][usize::from(passed)];
            let rows: String = results.iter().map(|(task, &passed)| format!("\"{task}\"{delimiter}{}\n{}", word(passed), gap.replace(';', &delimiter))).collect();
            let expected: BTreeMap<_, _> = results.into_iter().map(|(task, passed)| (task, Some(passed))).collect();
            prop_assert_eq!(passes(&format!("{title}{header}{delimiter}Passed\n{rows}"), None), expected);
        }
    }
}
