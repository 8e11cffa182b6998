//! Serves the questions of a run with `--model exam:DIR`.

use std::path::Path;
use std::time::Duration;

use optotype_base::error::{AtPath, Result, reject};
use optotype_base::files::read_limited;
use optotype_image::{Encoded, MAX_FILE_BYTES};

use super::turn::Turn;
use crate::exam::queue::HANDED_OUT_BEFORE;
use crate::model::queue::{Examinee, Identity, Question, Waited};

/// Some clients give up on a call after a minute.
const PATIENCE: Duration = Duration::from_secs(45);

pub struct Queued {
    examinee: Examinee,
    /// The id of the question that this client was last shown, until it answers.
    shown: Option<String>,
}

impl Queued {
    pub fn at(dir: &Path, identity: Identity) -> Self {
        Self {
            examinee: Examinee::at(dir).calling_itself(identity),
            shown: None,
        }
    }

    pub fn answer(&mut self, text: &str) -> Result<Turn> {
        let Some(id) = &self.shown else {
            reject!("no question is waiting for an answer; call `start_exam` for the next");
        };
        // Asked first, since the last answer ends the run.
        let is_late = !self.examinee.has_live_run()?;
        if let Err(error) = self.examinee.answer(id, text) {
            reject!("{error}. `start_exam` gives the question that is waiting.");
        }
        self.shown = None;
        if is_late {
            return Ok(Turn::words(
                "The run stopped before this answer came. It is kept, and counts when the run is \
                 resumed. Call `start_exam` then.",
            ));
        }
        self.go_on()
    }

    pub fn go_on(&mut self) -> Result<Turn> {
        match self.examinee.next(PATIENCE)? {
            Waited::Question(question) => self.show(question),
            Waited::NotYet => reject!(
                "The exam has not ended, but its next question is not ready. \
                 Call `start_exam` to wait for it; no answer is lost."
            ),
            Waited::Ended => Ok(Turn::words(
                "The exam has ended. The command that asked the questions prints the result.",
            )),
        }
    }

    fn show(&mut self, question: Question) -> Result<Turn> {
        let mut turn = Turn::words(question.text);
        for path in &question.images {
            let bytes = read_limited(path, MAX_FILE_BYTES)?;
            turn.images.push(Encoded::sniff(bytes).at(path)?);
        }
        if question.handed_out_before {
            turn.text += &format!("\n\n{HANDED_OUT_BEFORE}");
        }
        if turn.images.is_empty() {
            turn.text += "\n\nThis question has no image, and the exam has not ended.";
        }
        turn.text += "\n\nReply by calling `answer`.";
        self.shown = Some(question.id);
        Ok(turn)
    }
}
