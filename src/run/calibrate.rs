//! Asks the model about each of a `calibrate` run's images.

use std::path::Path;
use std::sync::Mutex;

use optotype_base::error::{Result, reject};
use optotype_chart::target::Spec;
use optotype_chart::target::layout::LABELS;

use crate::model::{CallError, Caller, Model, Request};
use crate::run::{Progress, remaining_budget};
use crate::schema::calibration::{Event, Measure, Question, TrialRow};
use crate::schema::cost::Limits;
use crate::schema::reply::Attempt;
use crate::store::{ATTEMPTS, EVENTS, RunFolder, TRIALS, load_calibration};

/// What is asked of each image. No question holds an answer, or the image's size.
pub fn questions(measures: &[Measure], spec: &Spec, markers_per_call: usize) -> Vec<Question> {
    let mut questions = Vec::new();
    if measures.contains(&Measure::Reading) {
        let what = if spec.characters.iter().all(char::is_ascii_digit) {
            "numbers".into()
        } else {
            format!("{}-character strings", spec.length)
        };
        let prompt = format!("Transcribe all the {what} in the image, one per line.");
        questions.push(Question {
            measure: Measure::Reading,
            prompt,
            labels: Vec::new(),
        });
    }
    let labels: Vec<String> = LABELS.chars().map(String::from).collect();
    for labels in labels
        .chunks(markers_per_call)
        .filter(|_| measures.contains(&Measure::Pointing))
    {
        let prompt = format!(
            "The image shows black discs, each marked with a white letter. Give the pixel coordinates of the centre of \
             each disc in this list: {}. Reply with JSON only, in the form [{{\"label\": letter, \"point\": [x, y]}}].",
            labels.join(", ")
        );
        questions.push(Question {
            measure: Measure::Pointing,
            prompt,
            labels: labels.to_vec(),
        });
    }
    questions
}

pub struct Pace {
    pub concurrency: usize,
    pub attempts: u32,
    pub limits: Limits,
}

/// Asks every question that has no answer yet. A reason for stopping early is recorded, not returned.
pub fn ask_model(folder: &RunFolder, model: &dyn Model, pace: &Pace) -> Result<()> {
    let run = load_calibration(folder)?;
    let (events, trials, attempts) = (
        folder.journal(EVENTS)?,
        folder.journal(TRIALS)?,
        folder.journal(ATTEMPTS)?,
    );
    if let Some(revision) = model.revision() {
        refuse_other_weights(&folder.path, run.weights.as_deref(), &revision)?;
        events.append(&Event::Weights { revision })?;
    }
    let (budget, log) = (
        remaining_budget(folder, pace.limits)?,
        |attempt: &Attempt| attempts.append(attempt),
    );
    let caller = Caller::new(
        model,
        run.terms.rule.clone(),
        run.terms.prices,
        pace.attempts,
        &budget,
        &log,
    );
    let pending = run.unanswered();
    let (progress, queue) = (
        Progress::new("Model calls", pending.len()),
        Mutex::new(pending.iter()),
    );

    let work = || -> Result<()> {
        while let Some(&(chart, setting, question)) =
            queue.lock().ok().and_then(|mut queue| queue.next())
        {
            let image = folder.image(&run.images[&(chart, setting)].file)?;
            let request = Request::about(
                image,
                run.setup.questions[question].prompt.clone(),
                run.setup.model.max_tokens(),
            );
            let (reply, error) = match caller.call(
                &format!("chart {chart}, setting {setting}, question {question}"),
                &request,
            ) {
                Ok(reply) => (Some(reply), None),
                Err(CallError::Transport(error)) => (None, Some(error)),
                Err(CallError::Halted(_)) => break,
            };
            trials.append(&TrialRow {
                chart,
                setting,
                question,
                reply,
                error,
            })?;
            progress.advance();
        }
        Ok(())
    };
    std::thread::scope(|scope| {
        let workers: Vec<_> = (0..pace.concurrency.min(pending.len()))
            .map(|_| scope.spawn(work))
            .collect();
        workers.into_iter().try_for_each(|worker| {
            worker
                .join()
                .unwrap_or_else(|panic| std::panic::resume_unwind(panic))
        })
    })?;
    caller.halted().map_or(Ok(()), |reason| {
        events.append(&Event::Halt {
            reason: reason.into(),
        })
    })
}

fn refuse_other_weights(folder: &Path, recorded: Option<&str>, loaded: &str) -> Result<()> {
    if recorded.is_some_and(|recorded| recorded != loaded) {
        reject!(
            "{} was started with other weights; use those, or give --out another folder",
            folder.display()
        );
    }
    Ok(())
}
