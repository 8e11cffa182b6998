//! Reads JSON or CSV, however a script or a spreadsheet wrote it, into rows of text fields.

use std::collections::BTreeMap;

use csv::{Position, ReaderBuilder, StringRecord};
use optotype_base::error::{Result, reject};
use optotype_base::pattern;
use serde_json::Value;

const MOST_TITLE_ROWS: usize = 20;
const DELIMITERS: [u8; 4] = *b",;\t|";

pub struct Row {
    /// Where it is in its file, as an error would say it.
    pub place: String,
    /// By name, in lower case and with only its letters and digits.
    fields: BTreeMap<String, String>,
}

impl Row {
    /// Empty if the row has no such field.
    pub fn field(&self, name: &str) -> &str {
        self.fields.get(name).map_or("", |value| value.trim())
    }
}

pub fn parse(text: &str) -> Result<Vec<Row>> {
    if pattern!(r"^\s*(\{|\[\s*\{)").is_match(text) {
        json_rows(text)
    } else {
        csv_rows(text)
    }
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
            rows.push(Row {
                place: format!("row {}", rows.len() + 1),
                fields: json_fields(object),
            });
        }
    }
    Ok(rows)
}

fn json_fields(object: Value) -> BTreeMap<String, String> {
    let mut fields = BTreeMap::new();
    let Value::Object(object) = object else {
        return fields;
    };
    for (name, value) in object {
        let text = match value {
            Value::Null => continue,
            Value::String(text) => text,
            other => other.to_string(),
        };
        fields.insert(normalised(&name), text);
    }
    fields
}

/// The delimiter is the first under which a header turns up.
fn csv_rows(text: &str) -> Result<Vec<Row>> {
    for delimiter in DELIMITERS {
        let mut records = filled_records(text, delimiter);
        let Some(header) = find_header(&mut records)? else {
            continue;
        };
        // Joined files repeat their header.
        return records
            .filter(|record| column_names(record) != header)
            .map(|record| csv_row(&header, &record, delimiter))
            .collect();
    }
    reject!(
        "no header with `task_id` and `passed` is in its first {MOST_TITLE_ROWS} rows; \
         give CSV or JSON Lines with those fields"
    )
}

fn filled_records(text: &str, delimiter: u8) -> impl Iterator<Item = StringRecord> {
    let reader = ReaderBuilder::new()
        .has_headers(false)
        .flexible(true)
        .delimiter(delimiter)
        .from_reader(text.as_bytes());
    let records = reader.into_records().flatten();
    records.filter(|record| record.iter().any(is_filled))
}

fn is_filled(cell: &str) -> bool {
    !cell.trim().is_empty()
}

fn column_names(record: &StringRecord) -> Vec<String> {
    record.iter().map(normalised).collect()
}

/// Takes any title rows, and the header that follows them.
fn find_header(records: impl Iterator<Item = StringRecord>) -> Result<Option<Vec<String>>> {
    for record in records.take(MOST_TITLE_ROWS) {
        let names = column_names(&record);
        let count = |wanted: &str| names.iter().filter(|name| *name == wanted).count();
        match (count("taskid"), count("passed")) {
            (0, _) | (_, 0) => {}
            (1, 1) => return Ok(Some(names)),
            _ => reject!("it has two `task_id` or `passed` columns; keep one of each"),
        }
    }
    Ok(None)
}

fn csv_row(header: &[String], record: &StringRecord, delimiter: u8) -> Result<Row> {
    let place = format!("line {}", record.position().map_or(0, Position::line));
    if record.iter().skip(header.len()).any(is_filled) {
        reject!(
            "{place} has more cells than the header; put quotes around any that holds `{}`",
            char::from(delimiter)
        );
    }
    let cells = record
        .iter()
        .map(|cell| cell.trim().trim_matches('"').to_owned());
    let fields = header.iter().cloned().zip(cells).collect();
    Ok(Row { place, fields })
}
