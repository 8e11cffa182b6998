//! What `shrink` prints.

use optotype_base::console::one_line;
use optotype_base::finding::Finding;
use serde_json::json;

use super::workflow::Batch;
use crate::render::output::{Output, Status};
use crate::render::words::count;

pub fn output(batch: &Batch) -> Output {
    let json = json!({"files": batch.written, "failed": batch.failed, "findings": warnings(batch)});
    let mut output = Output::new(&json, one_line(&text(batch)), Status::Clean);
    if let Some(first) = batch.failed.first() {
        output.json["error"] = first.error.as_str().into();
        output.status = Status::BadInput;
    }
    output
}

/// The findings of all the files, each of which starts with its input's name.
pub fn warnings(batch: &Batch) -> Vec<Finding> {
    let mut warnings = Vec::new();
    for file in &batch.written {
        for mut finding in file.findings.iter().cloned() {
            finding.message = format!("{}: {}", file.input, finding.message);
            warnings.push(finding);
        }
    }
    warnings
}

fn text(batch: &Batch) -> String {
    match (&batch.written[..], &batch.failed[..]) {
        ([only], []) if only.for_stdout.is_some() => String::new(),
        ([only], []) => format!("{}: {}, {} bytes", only.output, only.size, only.bytes),
        ([], [_]) => String::new(),
        (written, failed) => format!(
            "{} of {} written to {} ({}).",
            written.len(),
            count(written.len() + failed.len(), "file"),
            batch.folder.display(),
            batch.path
        ),
    }
}
