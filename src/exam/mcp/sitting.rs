//! One exam while it is being taken. The open question is only ever in memory.

use std::path::Path;

use optotype_base::error::{Result, reject};
use optotype_base::seeded::{Draws, unguessable};

use super::analysis::Analysis;
use super::question::Question;
use super::report;
use super::rows::{Row, Setup};
use super::turn::Turn;
use crate::findings::outcome::Standard;
use crate::store::destination::{RUNS, prepare_runs_for};
use crate::store::{Kind, RunFolder, TRIALS};

pub struct Sitting {
    setup: Setup,
    folder: RunFolder,
    seeds: Draws,
    rows: Vec<Row>,
    open: Option<Question>,
}

impl Sitting {
    pub fn begin(setup: &Setup, runs: Option<&Path>, seed: Option<u64>) -> Result<Self> {
        let claim_in = |runs: &Path| {
            let path = runs.join(format!("exam-{:08x}", unguessable() as u32));
            prepare_runs_for(&path)?;
            // The user does not know which folder the client started us in.
            let path = std::path::absolute(&path).unwrap_or(path);
            RunFolder::claim(&path, Kind::Exam, setup)
        };
        let folder = match runs {
            Some(runs) => claim_in(runs),
            // A desktop client may start us in a folder that cannot be written to.
            None => claim_in(Path::new(RUNS)).or_else(|_| claim_in(&std::env::temp_dir())),
        };
        let folder = folder.or_else(|cause| {
            reject!("the exam's folder cannot be made ({cause}); give the server another --runs")
        })?;
        Ok(Self {
            setup: setup.clone(),
            folder,
            seeds: Draws::new(seed.unwrap_or_else(unguessable), "exam"),
            rows: Vec::new(),
            open: None,
        })
    }

    pub fn answer(&mut self, reply: String) -> Result<Turn> {
        let Some(question) = &mut self.open else {
            reject!("the exam has ended; call `start_exam` only if the user wants another");
        };
        question.row.reply = reply;
        // If this fails the question stays open, and can be answered again.
        self.folder.store(&question.image)?;
        self.folder.journal(TRIALS)?.append(&question.row)?;
        self.rows.extend(self.open.take().map(|it| it.row));
        self.go_on()
    }

    /// The next question, or the result.
    pub fn go_on(&mut self) -> Result<Turn> {
        let edition = self.setup.edition;
        let Some(ask) = Analysis::of(&self.setup, &self.rows).next else {
            let result = self.report()?;
            return Ok(Turn::words(edition.exam.ended.fill(&[("result", &result)])));
        };
        let question = Question::draw(ask, &self.rows, edition, &mut self.seeds)?;
        let question = self.open.insert(question);
        Ok(Turn {
            text: question.row.prompt.clone(),
            images: vec![question.image.clone()],
        })
    }

    fn report(&self) -> Result<String> {
        let output = report::output(&self.folder, &Standard::default())?;
        RunFolder::mark_reported(&self.folder.path);
        Ok(output.text)
    }
}

impl Drop for Sitting {
    /// An exam that is left half way gets a report that says so.
    fn drop(&mut self) {
        if self.open.is_some() {
            let _ = self.report();
        }
    }
}
