//! Asks the model about each of a run's images.

use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;

use optotype_base::error::{Result, reject};

use super::options::CalibrateOptions;
use crate::model::{CallError, Caller, Model, Request};
use crate::run::progress::Progress;
use crate::run::spending::remaining_budget;
use crate::run::threads::on_threads;
use crate::schema::calibration::{Event, Run, TrialKey, TrialRow};
use crate::schema::cost::Limits;
use crate::schema::model::ModelSpec;
use crate::schema::reply::Attempt;
use crate::store::{ATTEMPTS, EVENTS, RunFolder, TRIALS, load_calibration};

/// Calls in flight at a vendor's own service. Another server may be one small machine.
const VENDOR_CONCURRENCY: usize = 4;

/// How fast and how long the model is asked. None of it affects the answers.
pub struct Pace {
    concurrency: usize,
    attempts: u32,
    limits: Limits,
}

impl Pace {
    pub fn of(options: &CalibrateOptions, model: &ModelSpec) -> Result<Self> {
        if !model.is_hosted() && options.concurrency.is_some_and(|calls| calls > 1) {
            reject!("the embedded model already uses every core; remove --concurrency");
        }
        let is_at_vendor = model.is_hosted() && options.transport.base_url.is_none();
        let usual = if is_at_vendor { VENDOR_CONCURRENCY } else { 1 };
        Ok(Self {
            concurrency: options.concurrency.unwrap_or(usual),
            attempts: options.transport.attempts,
            limits: options.cost.limits,
        })
    }
}

/// Asks every question that has no answer yet. A reason for stopping early is recorded, not returned.
pub fn ask_model(folder: &RunFolder, model: &dyn Model, pace: &Pace) -> Result<()> {
    let run = load_calibration(folder)?;
    let events = folder.journal(EVENTS)?;
    let trials = folder.journal(TRIALS)?;
    let attempts = folder.journal(ATTEMPTS)?;
    if let Some(revision) = model.revision() {
        if run
            .weights
            .as_ref()
            .is_some_and(|recorded| *recorded != revision)
        {
            reject!(
                "{} was started with other weights; use those, or give --out another folder",
                folder.path.display()
            );
        }
        events.append(&Event::Weights { revision })?;
    }

    let budget = remaining_budget(folder, pace.limits)?;
    let log = |attempt: &Attempt| attempts.append(attempt);
    let rule = run.terms.rule.clone();
    let caller = Caller::new(model, rule, run.terms.prices, pace.attempts, &budget, &log);

    let pending = run.unanswered();
    let progress = Progress::new("Model calls", pending.len());
    let next = AtomicUsize::new(0);
    let workers = on_threads(pace.concurrency.min(pending.len()), || -> Result<()> {
        while let Some(&trial) = pending.get(next.fetch_add(1, Relaxed)) {
            let Some(row) = ask(folder, &run, &caller, trial)? else {
                break;
            };
            trials.append(&row)?;
            progress.advance();
        }
        Ok(())
    });
    workers.into_iter().collect::<Result<()>>()?;

    if let Some(reason) = caller.halted() {
        events.append(&Event::Halt {
            reason: reason.into(),
        })?;
    }
    Ok(())
}

/// `None` once the run has halted.
fn ask(
    folder: &RunFolder,
    run: &Run,
    caller: &Caller<'_>,
    trial: TrialKey,
) -> Result<Option<TrialRow>> {
    let (chart, setting, question) = trial;
    let image = folder.image(&run.images[&(chart, setting)].file)?;
    let prompt = run.setup.questions[question].prompt.clone();
    let request = Request::about(image, prompt, run.setup.model.max_tokens());
    let name = format!("chart {chart}, setting {setting}, question {question}");
    let mut row = TrialRow::unanswered(trial);
    match caller.call(&name, &request) {
        Ok(reply) => row.reply = Some(reply),
        Err(CallError::Transport(error)) => row.error = Some(error),
        Err(CallError::Halted(_)) => return Ok(None),
    }
    Ok(Some(row))
}
