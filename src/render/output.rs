//! What a command has to say, and how it ends.

use std::path::{Path, PathBuf};

use optotype_base::console::one_line;
use optotype_base::error::Result;
use serde::Serialize;
use serde_json::{Value, json};

use crate::findings::outcome::Outcome;
pub use crate::findings::outcome::Status;
use crate::store::RunFolder;

pub struct Output {
    pub json: Value,
    /// Its line breaks are all our own: what it quotes has been through `Summary` or `one_line`.
    pub text: String,
    pub status: Status,
    /// Of a result that can be held to a standard.
    pub outcome: Option<Outcome>,
    /// Of a result that is judged by tests, and not by findings.
    pub judgement: Option<Judgement>,
    /// For the terminal alone.
    pub next: Option<NextStep>,
    /// The folder of the run that this is the result of.
    pub run: Option<PathBuf>,
}

/// What JUnit and Markdown show above the text.
pub struct Judgement {
    /// A few words, as in `B passes more`.
    pub headline: String,
    pub gates: Vec<Gate>,
}

/// One condition that a build is held to.
pub struct Gate {
    /// The same in every run, since CI systems follow a test by its name.
    pub name: String,
    /// `Clean` passes, `Fault` fails, and any other is an error.
    pub status: Status,
    pub message: String,
}

impl Gate {
    pub fn result(&self) -> &'static str {
        match self.status {
            Status::Clean => "passed",
            Status::Fault => "failed",
            Status::BadInput | Status::Inconclusive => "inconclusive",
        }
    }
}

/// The command that the user would most likely run next.
pub struct NextStep {
    /// As in `To make sure`.
    pub why: &'static str,
    pub command: NextCommand,
}

pub enum NextCommand {
    /// The command that made this result, with these flags taken out and these words added.
    Again {
        without: &'static [&'static str],
        with: &'static str,
    },
    /// The words after the program's name.
    Other(String),
}

impl NextStep {
    pub fn again(why: &'static str, without: &'static [&'static str], with: &'static str) -> Self {
        let command = NextCommand::Again { without, with };
        Self { why, command }
    }

    pub fn other(why: &'static str, arguments: impl Into<String>) -> Self {
        let command = NextCommand::Other(arguments.into());
        Self { why, command }
    }
}

impl Output {
    pub fn new(result: &impl Serialize, text: String, status: Status) -> Self {
        Self {
            json: json!(result),
            text,
            status,
            outcome: None,
            judgement: None,
            next: None,
            run: None,
        }
    }

    /// `text` was drawn from the outcome.
    pub fn settled(outcome: Outcome, text: String) -> Self {
        let mut output = Self::new(&outcome.json(), text, outcome.status());
        output.outcome = Some(outcome);
        output
    }

    /// The exit status becomes the gravest of its own and its gates'.
    pub fn judged(mut self, headline: impl Into<String>, gates: Vec<Gate>) -> Self {
        let statuses = gates.iter().map(|gate| gate.status);
        self.status = statuses.fold(self.status, Status::max);
        let headline = headline.into();
        self.judgement = Some(Judgement { headline, gates });
        self
    }

    pub fn failure(message: &str, status: Status) -> Self {
        Self::new(&json!({ "error": message }), String::new(), status)
    }

    /// Writes the run's report.html, and says where it is.
    pub fn with_report(mut self, folder: &RunFolder, page: &str) -> Result<Self> {
        self.run = Some(folder.path.clone());
        self.json["run"] = folder.path.to_string_lossy().into();
        Ok(self.naming_report(&folder.write_report(page)?))
    }

    pub fn naming_report(mut self, report: &Path) -> Self {
        self.text += &format!("\n\nReport: {}", one_line(&report.to_string_lossy()));
        self.json["report"] = report.to_string_lossy().into();
        self
    }
}
