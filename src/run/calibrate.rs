//! Pushes charts through every setting, then asks the model about each image.

use std::path::Path;
use std::sync::Mutex;
use std::time::Instant;

use image::RgbImage;
use rayon::prelude::*;

use super::{Progress, remaining_budget};
use crate::device::Camera;
use crate::error::{Result, reject};
use crate::imaging::ImagePath;
use crate::model::{Attempt, CallError, Caller, Limits, Model, Request};
use crate::observer::{LineReading, inspect};
use crate::record::calibration::{Event, IMAGES, ImageRow, Measure, Question, Run, TrialRow};
use crate::record::{ATTEMPTS, EVENTS, RunFolder, TRIALS};
use crate::target::layout::LABELS;
use crate::target::{Chart, Marker, Spec};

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
        questions.push(Question { measure: Measure::Reading, prompt, labels: Vec::new() });
    }
    let labels: Vec<String> = LABELS.chars().map(String::from).collect();
    for labels in labels.chunks(markers_per_call).filter(|_| measures.contains(&Measure::Pointing)) {
        let prompt = format!(
            "The image shows black discs, each marked with a white letter. Give the pixel coordinates of the centre of \
             each disc in this list: {}. Reply with JSON only, in the form [{{\"label\": letter, \"point\": [x, y]}}].",
            labels.join(", ")
        );
        questions.push(Question { measure: Measure::Pointing, prompt, labels: labels.to_vec() });
    }
    questions
}

/// Makes, stores and inspects the images that the run does not have yet.
pub fn deliver_images(folder: &RunFolder, spec: &Spec, camera: &mut Camera) -> Result<()> {
    let run = Run::load(folder)?;
    let setup = &run.setup;
    if let Some(version) = camera.browser() {
        folder.journal(EVENTS)?.append(&Event::Browser { version: version.into() })?;
    }
    let (journal, progress) = (folder.journal(IMAGES)?, Progress::new("Charts", setup.charts));
    for index in 0..setup.charts {
        let missing: Vec<usize> =
            (0..setup.settings.len()).filter(|&setting| !run.images.contains_key(&(index, setting))).collect();
        if !missing.is_empty() {
            let chart = Chart::new(spec, setup.screen, setup.seed.wrapping_add(index as u64), setup.need_pt)?;
            let pixels = camera.shoot(&chart)?;
            let rows = missing
                .par_iter()
                .map(|&setting| deliver(folder, &chart, &pixels, &setup.settings[setting], (index, setting)));
            rows.collect::<Result<Vec<_>>>()?.iter().try_for_each(|row| journal.append(row))?;
        }
        progress.advance();
    }
    Ok(())
}

fn deliver(
    folder: &RunFolder,
    chart: &Chart,
    pixels: &RgbImage,
    path: &ImagePath,
    place: (usize, usize),
) -> Result<ImageRow> {
    let started = Instant::now();
    let sent = path.deliver(pixels)?;
    let path_seconds = started.elapsed().as_secs_f64();
    let seen = inspect(sent.bytes(), Some(&chart.spec))?;
    if seen.chart.as_ref().is_some_and(|code| code.seed != chart.identity.seed) {
        return Err(crate::Error::Unavailable(
            "the capture shows an earlier chart, so its frame is stale; run again".into(),
        ));
    }
    let read = |row: usize| seen.lines.get(row).and_then(|line| line.read.clone());
    let lines = chart.lines().iter().enumerate().map(|(row, line)| LineReading {
        pt: line.pt,
        text: line.text.clone(),
        read: read(row),
    });
    Ok(ImageRow {
        chart: place.0,
        setting: place.1,
        file: folder.store(&sent.image)?,
        path_seconds,
        markers: chart
            .markers()
            .iter()
            .map(|marker| Marker { label: marker.label.clone(), at: sent.transform().apply(marker.at) })
            .collect(),
        line_bounds: chart.slots.iter().map(|slot| sent.transform().apply_rect(&slot.bounds)).collect(),
        lines: lines.collect(),
        info: seen.image,
        found: seen.markers,
    })
}

pub struct Pace {
    pub concurrency: usize,
    pub attempts: u32,
    pub limits: Limits,
}

/// Asks every question that has no answer yet. A reason for stopping early is recorded, not returned.
pub fn ask_model(folder: &RunFolder, model: &dyn Model, pace: &Pace) -> Result<()> {
    let run = Run::load(folder)?;
    let (events, trials, attempts) = (folder.journal(EVENTS)?, folder.journal(TRIALS)?, folder.journal(ATTEMPTS)?);
    if let Some(revision) = model.revision() {
        refuse_other_weights(&folder.path, run.weights.as_deref(), &revision)?;
        events.append(&Event::Weights { revision })?;
    }
    let (budget, log) = (remaining_budget(folder, pace.limits)?, |attempt: &Attempt| attempts.append(attempt));
    let caller = Caller::new(model, run.terms.rule.clone(), run.terms.prices, pace.attempts, &budget, &log);
    let pending = run.unanswered();
    let (progress, queue) = (Progress::new("Model calls", pending.len()), Mutex::new(pending.iter()));

    let work = || -> Result<()> {
        while let Some(&(chart, setting, question)) = queue.lock().ok().and_then(|mut queue| queue.next()) {
            let image = folder.image(&run.images[&(chart, setting)].file)?;
            let request =
                Request::about(image, run.setup.questions[question].prompt.clone(), run.setup.model.max_tokens());
            let (reply, error) =
                match caller.call(&format!("chart {chart}, setting {setting}, question {question}"), &request) {
                    Ok(reply) => (Some(reply), None),
                    Err(CallError::Transport(error)) => (None, Some(error)),
                    Err(CallError::Halted(_)) => break,
                };
            trials.append(&TrialRow { chart, setting, question, reply, error })?;
            progress.advance();
        }
        Ok(())
    };
    std::thread::scope(|scope| {
        let workers: Vec<_> = (0..pace.concurrency.min(pending.len())).map(|_| scope.spawn(work)).collect();
        workers
            .into_iter()
            .try_for_each(|worker| worker.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)))
    })?;
    caller.halted().map_or(Ok(()), |reason| events.append(&Event::Halt { reason: reason.into() }))
}

fn refuse_other_weights(folder: &Path, recorded: Option<&str>, loaded: &str) -> Result<()> {
    if recorded.is_some_and(|recorded| recorded != loaded) {
        reject!("{} was started with other weights; use those, or give --out another folder", folder.display());
    }
    Ok(())
}
