//! Asks the model about each of a run's images.

use std::collections::btree_map::Entry;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;

use optotype_base::error::{Result, reject};
use optotype_image::PathInternals;

use super::analysis::pending::pending_trials;
use super::analysis::search::Course;
use super::images::ImageMaker;
use super::options::CalibrateOptions;
use super::rows::loading::load_calibration;
use super::rows::{Event, Run, TrialKey, TrialRow};
use crate::calibrate::analysis::replies::score_reply;
use crate::model::cost::Limits;
use crate::model::spec::ModelSpec;
use crate::model::spending::Account;
use crate::model::{CallError, Caller, Model, Request};
use crate::render::progress::{Progress, note};
use crate::stack::reading::tally;
use crate::store::{EVENTS, Journal, RunFolder, TRIALS};
use crate::threads::on_threads;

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

/// Asks every question that has no answer yet. A reason for stopping early is recorded, not
/// returned.
///
/// A search is given `images`, since it knows each chart and setting only after the call before.
pub fn ask_model(
    folder: &RunFolder,
    model: &dyn Model,
    pace: &Pace,
    images: Option<ImageMaker<'_>>,
) -> Result<()> {
    let mut run = load_calibration(folder)?;
    let events = folder.journal(EVENTS)?;
    if let Some(revision) = model.revision() {
        if run
            .weights
            .as_ref()
            .is_some_and(|recorded| *recorded != revision && !model.was_called(recorded))
        {
            reject!(
                "{} was started with other weights; use those, or give --out another folder",
                folder.path.display()
            );
        }
        events.append(&Event::Weights { revision })?;
    }

    let account = Account::open(folder, pace.limits, pace.attempts)?;
    let asker = Asker {
        folder,
        trials: folder.journal(TRIALS)?,
        caller: account.caller(model, run.terms.rule.clone(), run.terms.prices),
    };
    let can_go_on = match images {
        Some(images) => asker.search(&mut run, images)?,
        None => true,
    };
    if can_go_on {
        asker.ask_pending(&run, pace.concurrency)?;
    }
    if let Some(reason) = asker.caller.halted() {
        events.append(&Event::Halt {
            reason: reason.into(),
        })?;
    }
    Ok(())
}

struct Asker<'a> {
    folder: &'a RunFolder,
    trials: Journal,
    caller: Caller<'a>,
}

impl Asker<'_> {
    /// Whether the search came to its end. It cannot go past a call that got no answer.
    fn search(&self, run: &mut Run, mut images: ImageMaker<'_>) -> Result<bool> {
        while let Some(trial) = Course::of(run).and_then(|course| course.next_trial()) {
            let (chart, setting, _) = trial;
            if let Entry::Vacant(missing) = run.images.entry((chart, setting)) {
                let Some(image) = images.add(chart, setting)? else {
                    return Ok(false);
                };
                missing.insert(image);
            }
            if let Some(row) = self.ask(run, trial)? {
                run.trials.insert(trial, row);
            }
            let Some(answer) = run.answer(trial) else {
                return Ok(false);
            };
            let strings = tally(&score_reply(answer, &run.setup.spec.characters));
            note(&format!(
                "Call {}, at {}: {} of {} read",
                chart + 1,
                run.setup.settings[setting].size_rule(),
                strings.read,
                strings.shown()
            ));
        }
        Ok(true)
    }

    fn ask_pending(&self, run: &Run, concurrency: usize) -> Result<()> {
        let pending = pending_trials(run);
        let progress = Progress::new("Model calls", pending.len());
        let next = AtomicUsize::new(0);
        let workers = on_threads(concurrency.min(pending.len()), || {
            while let Some(&trial) = pending.get(next.fetch_add(1, Relaxed)) {
                if self.ask(run, trial)?.is_none() {
                    break;
                }
                progress.advance();
            }
            Ok(())
        });
        workers.into_iter().collect()
    }

    /// Makes one call and stores its row. `None` once the run has halted.
    fn ask(&self, run: &Run, trial: TrialKey) -> Result<Option<TrialRow>> {
        let (chart, setting, question) = trial;
        let (asked, item) = run.question(trial).expect("a pending trial has its image");
        let file = item.map_or(&run.images[&(chart, setting)].file, |item| &item.file);
        let image = self.folder.image(file)?;
        let prompt = asked.prompt.clone();
        let request = Request::about(image, prompt, run.setup.model.max_tokens());
        let name = format!("chart {chart}, setting {setting}, question {question}");
        let mut row = TrialRow::unanswered(trial);
        match self.caller.call(&name, &request) {
            Ok(reply) => row.reply = Some(reply),
            Err(CallError::Transport(error)) => row.error = Some(error),
            Err(CallError::Halted(_)) => return Ok(None),
        }
        self.trials.append(&row)?;
        Ok(Some(row))
    }
}
