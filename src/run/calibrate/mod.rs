//! `calibrate`: sends the same charts through every setting, and has a model read and point.

mod ask;
mod estimate;
mod images;
mod options;
mod sameness;

use optotype_base::error::{Error, Result};

use self::ask::{Pace, ask_model};
pub use self::estimate::DryRun;
use self::images::deliver_images;
pub use self::options::CalibrateOptions;
use crate::analysis::calibration::Calibration;
use crate::editions::Edition;
use crate::model::{self, Model};
use crate::run::camera::Camera;
use crate::run::destination::{Destination, RunSetup};
use crate::run::progress::note;
use crate::schema::calibration::{Event, Run, Setup, TrialRow};
use crate::schema::time::now;
use crate::store::{EVENTS, Kind, RunFolder, TRIALS, load_calibration};

/// A run, scored from its rows.
pub struct CalibrationResult {
    pub folder: RunFolder,
    pub run: Run,
    pub calibration: Calibration,
}

impl RunSetup for Setup {
    const KIND: Kind = Kind::Calibrate;

    fn edition(&self) -> Edition {
        self.edition
    }

    fn is_finished(&self, folder: &RunFolder) -> Result<bool> {
        Ok(load_calibration(folder)?.is_complete())
    }
}

/// Starts the run or resumes it.
///
/// `before_asking` is given the pixel results if a model is then to be asked, which takes a while.
pub fn calibrate(
    options: &CalibrateOptions,
    before_asking: impl FnOnce(&Run, &Calibration),
) -> Result<CalibrationResult> {
    let edition = edition_for(options);
    let mut setup = options.setup(edition)?;
    let mut terms = options.terms(&setup)?;
    let pace = Pace::of(options, &setup.model)?;

    // A missing key or browser is found before anything is written. Weights are slow to load, and
    // wait for the pixel results.
    let mut connected = None;
    if setup.model.is_hosted() {
        connected = Some(model::connect(&setup.model, &options.transport)?);
    }
    let mut camera = Camera::new(
        options.device.for_charts(edition)?,
        options.chart.screen()?,
        options.access.clone(),
        options.chart.charts(edition)?,
    )?;
    let largest_edge = setup.settings.iter().filter_map(|path| path.max_edge).max();
    let real_screen = camera.screen(largest_edge)?;
    if real_screen != setup.screen {
        setup.screen = real_screen;
        terms.screen_name = real_screen.to_string();
    }

    let folder = destination(options).claim(&setup)?;
    withdraw_stale_answers(&folder, options)?;
    folder.journal(EVENTS)?.append(&Event::Start {
        at: now(),
        terms: Box::new(terms),
    })?;
    deliver_images(&folder, &setup, &mut camera, options.access.timeout)?;
    drop(camera);

    let run = load_calibration(&folder)?;
    if run.spoiled.is_none() && !run.unanswered().is_empty() {
        before_asking(&run, &Calibration::of(&run));
        let model = connected.map_or_else(|| model::connect(&setup.model, &options.transport), Ok);
        ask_or_halt(&folder, model, &pace)?;
    }
    rescore(folder)
}

/// What the run would send and cost, with no key and no request.
pub fn dry_run(options: &CalibrateOptions) -> Result<DryRun> {
    let setup = options.setup(edition_for(options))?;
    Ok(DryRun::of(&setup, &options.terms(&setup)?))
}

pub fn rescore(folder: RunFolder) -> Result<CalibrationResult> {
    let run = load_calibration(&folder)?;
    let calibration = Calibration::of(&run);
    Ok(CalibrationResult {
        folder,
        run,
        calibration,
    })
}

fn destination(options: &CalibrateOptions) -> Destination<'_> {
    Destination {
        out: options.out.as_deref(),
        name: "calibrate",
    }
}

fn edition_for(options: &CalibrateOptions) -> Edition {
    destination(options).edition(|stored: &Setup| {
        let mut setup = options.setup(stored.edition)?;
        // A phone's or a server's screen is known only once it has been started.
        if !Camera::screen_is_ours(&setup.capture) {
            setup.screen = stored.screen;
        }
        Ok(setup)
    })
}

/// A model that cannot be had leaves a run that has its pixel results, and can be resumed.
fn ask_or_halt(folder: &RunFolder, model: Result<Box<dyn Model>>, pace: &Pace) -> Result<()> {
    match model {
        Ok(model) => ask_model(folder, &*model, pace),
        Err(Error::Unavailable(reason)) => folder.journal(EVENTS)?.append(&Event::Halt { reason }),
        Err(error) => Err(error),
    }
}

/// A baseline gates the stack as it is now, and a hosted model or its gateway may have changed
/// since a run finished.
fn withdraw_stale_answers(folder: &RunFolder, options: &CalibrateOptions) -> Result<()> {
    let run = load_calibration(folder)?;
    if !run.setup.model.is_hosted() || !run.is_complete() {
        return Ok(());
    }
    if !options.has_baseline {
        note(&format!(
            "This run began at {} and had finished, so its answers are reused.",
            folder.created()
        ));
        return Ok(());
    }
    note("This run had finished. To hold it to the baseline, the model is asked again.");
    let trials = folder.journal(TRIALS)?;
    run.trials
        .keys()
        .try_for_each(|&trial| trials.append(&TrialRow::withdrawing(trial)))
}
