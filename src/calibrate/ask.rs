//! Asks the model about each of a run's images.

use std::collections::btree_map::Entry;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;

use optotype_base::error::{Result, reject};
use optotype_image::{Encoded, PathInternals};
use optotype_stats::search::Skill;

use super::analysis::pending::pending_trials;
use super::analysis::search::{Course, SearchCall};
use super::converse::converse;
use super::findings::outside_help;
use super::images::{Draft, ImageMaker};
use super::options::CalibrateOptions;
use super::rows::loading::load_calibration;
use super::rows::{Event, Question, Run, Setup, TrialKey, TrialRow};
use crate::model::cost::Limits;
use crate::model::spending::Account;
use crate::model::{CallError, Caller, Model, Request, Sitting};
use crate::render::progress::{Latest, Progress, note};
use crate::store::{EVENTS, Journal, RunFolder, TRIALS};
use crate::threads::on_threads;

/// Calls in flight at a vendor's own service, or in the embedded model, which decodes them
/// together. Another server may be one small machine.
const USUAL_CONCURRENCY: usize = 4;

/// How fast and how long the model is asked. None of it affects the answers.
pub struct Pace {
    concurrency: usize,
    attempts: u32,
    limits: Limits,
    /// No other run can have shown what this one shows.
    is_all_new: bool,
}

impl Pace {
    pub fn of(options: &CalibrateOptions, setup: &Setup, has_unseen_seed: bool) -> Result<Self> {
        let model = &setup.model;
        let is_concurrent = options.run.concurrency.is_some_and(|calls| calls > 1);
        if model.is_examinee() && is_concurrent {
            reject!("an examinee answers one question at a time; remove --concurrency");
        }
        let is_at_own_server = model.is_hosted() && options.transport.base_url.is_some();
        let takes_one = is_at_own_server || model.is_examinee();
        let usual = if takes_one { 1 } else { USUAL_CONCURRENCY };
        Ok(Self {
            concurrency: options.run.concurrency.unwrap_or(usual),
            attempts: options.transport.attempts,
            limits: options.cost.limits,
            is_all_new: has_unseen_seed && !setup.is_dealt(),
        })
    }
}

/// Asks every question that has no answer yet. A reason for stopping early is recorded, not
/// returned.
///
/// A search is given `images`, since it knows each chart and setting only after the call before.
/// So is a run with an examinee.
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

    model.begin(&Sitting::of(folder, pace.is_all_new))?;

    let account = Account::open(folder, pace.limits, pace.attempts)?;
    let asker = Asker {
        folder,
        trials: folder.journal(TRIALS)?,
        caller: account.caller(model, run.terms.rule.clone(), run.terms.prices),
    };
    match images {
        Some(images) if run.setup.model.is_examinee() => asker.examine(&mut run, images)?,
        images => asker.sweep_and_search(run, images, pace.concurrency)?,
    }
    converse(folder, &asker.caller)?;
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
    fn sweep_and_search(
        &self,
        mut run: Run,
        images: Option<ImageMaker<'_>>,
        concurrency: usize,
    ) -> Result<()> {
        if Course::of(&run).is_none() {
            self.ask_pending(&run, concurrency)?;
            run = load_calibration(self.folder)?;
        }
        if let Some(images) = images
            && self.search(&mut run, images)?
        {
            self.ask_pending(&run, concurrency)?;
        }
        Ok(())
    }

    /// Whether a search came to its end. It cannot go past a call that got no answer.
    fn search(&self, run: &mut Run, mut images: ImageMaker<'_>) -> Result<bool> {
        let mut told = Course::of(run).map_or(0, |course| course.calls().len());
        let latest = Latest::start();
        while let Some(course) = Course::of(run) {
            for call in &course.calls()[told..] {
                told += 1;
                latest.show(told, progress_of(call, told, &run.setup));
            }
            let Some(trial) = course.next_trial else {
                return Ok(true);
            };
            let (chart, setting, _) = trial;
            if let Entry::Vacant(missing) = run.images.entry((chart, setting)) {
                let Some(image) = images.add(chart, setting)? else {
                    break;
                };
                missing.insert(image);
            }
            match self.ask(run, trial)? {
                Some(row) if row.reply.is_some() => run.trials.insert(trial, row),
                _ => break,
            };
        }
        Ok(false)
    }

    /// An examinee may have tools, so an image's row, which holds its answers, is stored only after
    /// the reply.
    fn examine(&self, run: &mut Run, mut images: ImageMaker<'_>) -> Result<()> {
        let events = self.folder.journal(EVENTS)?;
        while let Some(&trial) = pending_trials(run).first()
            && outside_help(run).is_none()
        {
            let (chart, setting, _) = trial;
            // A page may have changed since it was shown to an examinee that gave no answer.
            let posted = run.posted.get(&(chart, setting));
            let made = match images.draft(chart, setting)? {
                Draft::Made(made) if posted.is_none_or(|file| *file == made.row.file) => made,
                Draft::Made(_) | Draft::NothingToAsk => {
                    events.append(&Event::PassedOver { chart, setting })?;
                    run.passed_over.insert((chart, setting));
                    continue;
                }
                Draft::Spoiled => break,
            };
            if run.setup.pages.is_some() {
                let file = made.row.file.clone();
                events.append(&Event::Posted {
                    chart,
                    setting,
                    file,
                })?;
            }
            run.images.insert((chart, setting), made.row.clone());
            let (asked, _) = run.question(trial).expect("a pending trial has its image");
            let row = self.call(run, trial, asked, made.files[0].clone());
            let Some(row) = row.filter(|row| row.reply.is_some()) else {
                break;
            };
            images.store(&made)?;
            self.trials.append(&row)?;
            run.trials.insert(trial, row);
            note(&format!("Answer {} is in.", run.trials.len()));
        }
        Ok(())
    }

    fn ask_pending(&self, run: &Run, concurrency: usize) -> Result<()> {
        let pending = pending_trials(run);
        let progress = Progress::new("Model calls", pending.len());
        // Calls that raced for the last of --max-calls would leave it to chance which were made.
        let (allowed, rest) = pending.split_at(self.caller.calls_left().min(pending.len()));
        self.ask_each(run, allowed, concurrency, &progress)?;
        self.ask_each(run, rest, 1, &progress)
    }

    fn ask_each(
        &self,
        run: &Run,
        trials: &[TrialKey],
        concurrency: usize,
        progress: &Progress,
    ) -> Result<()> {
        let next = AtomicUsize::new(0);
        let workers = on_threads(concurrency.min(trials.len()), || {
            while let Some(&trial) = trials.get(next.fetch_add(1, Relaxed)) {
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
        let (chart, setting, _) = trial;
        let (asked, item) = run.question(trial).expect("a pending trial has its image");
        let file = item.map_or(&run.images[&(chart, setting)].file, |item| &item.file);
        let row = self.call(run, trial, asked, self.folder.image(file)?);
        if let Some(row) = &row {
            self.trials.append(row)?;
        }
        Ok(row)
    }

    fn call(
        &self,
        run: &Run,
        trial: TrialKey,
        asked: &Question,
        image: Encoded,
    ) -> Option<TrialRow> {
        let (chart, setting, question) = trial;
        let prompt = asked.prompt.clone();
        let request = Request::about(image, prompt, run.setup.model.max_tokens());
        let name = format!("chart {chart}, setting {setting}, question {question}");
        let mut row = TrialRow::unanswered(trial);
        match self.caller.call(&name, &request) {
            Ok(reply) => row.reply = Some(reply),
            Err(CallError::Transport(error)) => row.error = Some(error),
            Err(CallError::Halted(_)) => return None,
        }
        Some(row)
    }
}

fn progress_of(call: &SearchCall, number: usize, setup: &Setup) -> String {
    let verb = match call.skill {
        Skill::Reading => "read",
        Skill::Pointing => "hit",
    };
    format!(
        "Call {number}, at {}: {} of {} {verb}",
        setup.settings[call.setting].size_rule(),
        call.result.read,
        call.result.shown()
    )
}
