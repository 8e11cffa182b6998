//! `calibrate`: sends the same charts through every setting, and has a model read and point.

pub mod analysis;
mod ask;
mod converse;
mod design;
mod estimate;
mod examinee;
pub mod findings;
pub mod flags;
mod images;
mod options;
mod own;
pub mod report;
pub mod rows;
mod sameness;
mod setup;
mod subject;

use optotype_base::error::{Error, Result};

use self::analysis::Calibration;
use self::analysis::pending::{has_every_trial, is_complete, pending_trials};
use self::ask::{Pace, ask_model};
pub use self::estimate::DryRun;
use self::images::ImageMaker;
pub use self::options::CalibrateOptions;
use self::own::Subject;
use self::rows::conversation::ProbeRow;
use self::rows::loading::load_calibration;
use self::rows::{Event, Run, Setup, TrialRow};
use crate::editions::Edition;
use crate::model;
use crate::model::Model;
use crate::render::progress::note;
use crate::stack::camera::Camera;
use crate::store::destination::RunSetup;
use crate::store::time::now;
use crate::store::{CONVERSATIONS, EVENTS, Kind, RunFolder, TRIALS};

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
        let run = load_calibration(folder)?;
        Ok(is_complete(&run) || findings::outside_help(&run).is_some())
    }
}

/// Starts the run or resumes it.
///
/// `before_asking` is given a sweep's pixel results if a model is then to be asked, which takes a while.
pub fn calibrate(
    mut options: CalibrateOptions,
    before_asking: impl FnOnce(&Run, &Calibration),
) -> Result<CalibrationResult> {
    let subject = options.subject()?;
    let unseen_seed = examinee::unseen_seed(&options, &subject);
    options.chart.seed = options.chart.seed.or(unseen_seed);
    let options = &options;
    let kept = options.kept(&subject);
    let edition = kept.edition;
    let planned = options.setup(kept, None, &subject)?;
    let mut terms = options.terms(&planned)?;
    let pace = Pace::of(options, &planned, unseen_seed.is_some())?;
    if planned.search && options.run.charts.is_some() {
        note("A search draws as many charts as it needs, so --charts is not used.");
    }

    // A missing key or browser is found before anything is written. Weights are slow to load, and
    // wait for the pixel results.
    let mut connected = None;
    if planned.model.is_hosted() || planned.model.is_examinee() {
        connected = Some(model::connect(&planned.model, edition, &options.transport)?);
    }
    let screen_for_charts = match &subject {
        Subject::Pages(pages) => Some(pages.screen),
        _ => options.chart.screen()?,
    };
    let mut camera = Camera::new(
        options.device_for_charts(edition)?,
        screen_for_charts,
        options.access.clone(),
        options.charts(edition, planned.search, &subject)?,
    )?;
    let real_screen = camera.screen(edge_to_find_screen(&planned))?;
    if real_screen != planned.screen {
        terms.screen_name = real_screen.to_string();
    }
    let setup = options.setup(kept, Some(real_screen), &subject)?;

    let plan = DryRun::of(&setup, &terms, options.cost.limits, &subject);
    let goes_on = terms.confirm;
    let folder = options.destination().claim(&setup)?;
    folder.journal(EVENTS)?.append(&Event::Start {
        at: now(),
        terms: Box::new(terms),
    })?;
    withdraw_stale_answers(&folder, options)?;
    let (timeout, keeps_pages) = (options.access.timeout, kept.pages.is_some());
    let mut images = ImageMaker::new(&folder, &setup, subject, camera, timeout, keeps_pages)?;
    images.bring_up_to_date()?;
    let draws_as_it_asks = setup.search || setup.model.is_examinee();
    // A fixed sweep has all its images by now, and lets its device go.
    let images = (draws_as_it_asks || goes_on).then_some(images);

    let run = load_calibration(&folder)?;
    let is_to_converse = has_every_trial(&run) && !is_complete(&run);
    if run.spoiled.is_some() || (pending_trials(&run).is_empty() && !is_to_converse) {
        drop(images);
        return rescore(folder);
    }
    if !draws_as_it_asks && setup.point_form().is_none() {
        before_asking(&run, &Calibration::of(&run));
    }
    if connected.is_some() {
        note(&plan.forecast(options.cost.limits, run.trials.len() + run.probes.len()));
    }
    let connect = || model::connect(&setup.model, edition, &options.transport);
    let model = connected.map_or_else(connect, Ok);
    ask_or_halt(&folder, model, &pace, images)?;
    rescore(folder)
}

/// The largest that was asked for. A search's largest may be more than a server will send.
fn edge_to_find_screen(setup: &Setup) -> Option<u32> {
    const MODEST_EDGE: u32 = 1536;
    let largest = setup
        .settings
        .iter()
        .filter_map(|path| path.max_edge)
        .max()?;
    Some(if setup.search {
        largest.min(MODEST_EDGE)
    } else {
        largest
    })
}

/// What the run would send and cost, with no key and no request.
pub fn dry_run(options: &CalibrateOptions) -> Result<DryRun> {
    let subject = options.subject()?;
    let setup = options.setup(options.kept(&subject), None, &subject)?;
    let terms = options.terms(&setup)?;
    Ok(DryRun::of(&setup, &terms, options.cost.limits, &subject))
}

pub fn rescore(folder: RunFolder) -> Result<CalibrationResult> {
    let run = load_calibration(&folder)?;
    let calibration = examinee::scored_unless_void(&run);
    Ok(CalibrationResult {
        folder,
        run,
        calibration,
    })
}

pub fn scored_json(run: &std::path::Path) -> Result<serde_json::Value> {
    Ok(serde_json::json!(
        rescore(RunFolder::read(run)?)?.calibration
    ))
}

/// A model that cannot be had leaves a run that has its pixel results, and can be resumed.
fn ask_or_halt(
    folder: &RunFolder,
    model: Result<Box<dyn Model>>,
    pace: &Pace,
    images: Option<ImageMaker<'_>>,
) -> Result<()> {
    match model {
        Ok(model) => ask_model(folder, &*model, pace, images),
        Err(Error::Unavailable(reason)) => folder.journal(EVENTS)?.append(&Event::Halt { reason }),
        Err(error) => Err(error),
    }
}

/// A baseline gates the stack as it is now, and a hosted model or its gateway may have changed
/// since a run finished.
fn withdraw_stale_answers(folder: &RunFolder, options: &CalibrateOptions) -> Result<()> {
    let run = load_calibration(folder)?;
    if !run.setup.model.is_hosted() || !is_complete(&run) {
        return Ok(());
    }
    if options.baseline_edition.is_none() || folder.owes_its_result {
        note(&format!(
            "This run began at {} and had finished, so its answers are reused.",
            folder.created()
        ));
        return Ok(());
    }
    note("This run had finished. To hold it to the baseline, the model is asked again.");
    for row in run.probes.into_values() {
        let withdrawing = ProbeRow::unanswered(row.probe);
        folder.journal(CONVERSATIONS)?.append(&withdrawing)?;
    }
    let trials = folder.journal(TRIALS)?;
    run.trials
        .keys()
        .try_for_each(|&trial| trials.append(&TrialRow::withdrawing(trial)))
}
