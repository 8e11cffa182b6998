//! `exam next` and `exam answer`, for an agent that has a shell.

use std::path::Path;
use std::time::Duration;

use optotype_base::console::{one_line, printable};
use optotype_base::error::{Error, Result, reject};
use optotype_base::files::{Decoded, MEGABYTE, read_stream};
use serde_json::json;

use crate::model::queue::{Examinee, Identity, Question, Waited};
use crate::render::output::{Output, Status};

pub const HANDED_OUT_BEFORE: &str = "This question was handed out before. \
    If that was to you, or to a command that you left waiting, answer it. \
    If someone else has it, stop: a queue has one examinee.";

pub fn next(dir: &Path, patience: Duration, model: Option<&str>) -> Result<Output> {
    let examinee = Examinee::at(dir).calling_itself(Identity::new(model, None));
    match examinee.next(patience)? {
        Waited::Question(question) => Ok(Output::new(&question, shown(&question), Status::Clean)),
        Waited::NotYet => Err(Error::Unavailable(
            "the run goes on, but has no question yet; run this command again".into(),
        )),
        Waited::Ended => {
            let text = "The run has ended, and there are no more questions.";
            let ended = json!({ "ended": true });
            Ok(Output::new(&ended, text.into(), Status::Clean))
        }
    }
}

fn shown(question: &Question) -> String {
    let mut lines = vec![format!("Question {}", question.id)];
    if question.handed_out_before {
        lines.push(HANDED_OUT_BEFORE.into());
    }
    for image in &question.images {
        lines.push(format!("Image: {}", one_line(&image.to_string_lossy())));
    }
    format!("{}\n\n{}", lines.join("\n"), printable(&question.text))
}

pub fn answer(dir: &Path, id: &str, text: &str) -> Result<Output> {
    let text = match text {
        "-" => from_stdin()?,
        text => text.into(),
    };
    let examinee = Examinee::at(dir);
    // Asked first, since the last answer ends the run.
    let is_late = !examinee.has_live_run()?;
    examinee.answer(id, &text)?;
    let said = if is_late {
        "The run stopped before this answer came. It is kept, and counts when the run is resumed."
    } else {
        "Answered. Run your `exam next` command again."
    };
    let receipt = json!({ "answered": id, "late": is_late });
    Ok(Output::new(&receipt, said.into(), Status::Clean))
}

fn from_stdin() -> Result<String> {
    let bytes = read_stream(std::io::stdin(), Path::new("stdin"), MEGABYTE)?;
    let Ok(text) = std::io::read_to_string(Decoded::new(&bytes[..])) else {
        reject!("the answer on stdin is not text, so nothing was recorded; send it as UTF-8");
    };
    if text.is_empty() {
        reject!("stdin was empty, so nothing was recorded; to give no answer, give '' as TEXT");
    }
    Ok(text)
}
