//! The rows of a `calibrate` run, format 1.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::{EVENTS, RunFolder, TRIALS};
use crate::device::{Capture, CommandLine, DeviceSpec, Spoiled};
use optotype_base::error::{Result, reject};
use optotype_base::geom::{Delivered, OnScreen, Rect, Transform};
use optotype_image::{ImageInfo, ImagePath};
use optotype_base::keywords;
use crate::model::provider::Rule;
use crate::model::{ModelSpec, Prices, Reply};
use optotype_chart::observer::LineReading;
use optotype_chart::screen::Screen;
use optotype_chart::target::Marker;

pub const IMAGES: &str = "images.jsonl";

keywords! {
    pub enum Measure {
        Reading = "reading",
        Pointing = "pointing",
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Setup {
    pub screen: Screen,
    pub spec: SpecSummary,
    pub capture: Capture,
    /// Chart `n` is drawn from this plus `n`.
    pub seed: u64,
    pub charts: usize,
    pub need_pt: f64,
    pub settings: Vec<ImagePath>,
    pub model: ModelSpec,
    /// Asked of every image.
    pub questions: Vec<Question>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub through: Option<CommandLine>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub server: Option<DeviceSpec>,
}

impl Setup {
    /// Whether another program makes the images, so that `settings` are only what it is asked for.
    pub fn is_foreign(&self) -> bool {
        self.through.is_some() || self.server.is_some()
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct SpecSummary {
    pub name: String,
    pub id: String,
    pub font: String,
    pub characters: String,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Question {
    pub measure: Measure,
    pub prompt: String,
    /// The markers that a pointing question asks for.
    pub labels: Vec<String>,
}

/// One chart through one setting, and what the pixel observer made of it.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct ImageRow {
    pub chart: usize,
    pub setting: usize,
    pub file: String,
    pub info: ImageInfo,
    pub path_seconds: f64,
    /// Where the path should have put the markers.
    pub markers: Vec<Marker<Delivered>>,
    /// Where the observer found them.
    pub found: Vec<Marker<Delivered>>,
    pub lines: Vec<LineReading>,
    pub line_bounds: Vec<Rect<Delivered>>,
    /// As measured, for another program's image, which may be cropped, padded or turned.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub to_screen: Option<Transform<Delivered, OnScreen>>,
}

/// One question about one image. A row with no reply is asked again when the run resumes.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct TrialRow {
    pub chart: usize,
    pub setting: usize,
    pub question: usize,
    pub reply: Option<Reply>,
    pub error: Option<String>,
}

/// What a start of the command was told that does not affect the answers.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Terms {
    pub screen_name: String,
    /// `--need` was given, so failing to meet it is a failure.
    pub need_is_gate: bool,
    pub rule: Option<Rule>,
    pub prices: Option<Prices>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(tag = "event", rename_all = "snake_case")]
pub enum Event {
    Start { at: String, terms: Box<Terms> },
    Browser { version: String },
    Weights { revision: String },
    Halt { reason: String },
    Spoiled(Spoiled),
}

pub struct Run {
    pub setup: Setup,
    pub terms: Terms,
    pub browser: Option<String>,
    pub weights: Option<String>,
    /// Why the latest start stopped early.
    pub halt: Option<String>,
    /// Why it has not all its images.
    pub spoiled: Option<Spoiled>,
    /// By chart and setting.
    pub images: BTreeMap<(usize, usize), ImageRow>,
    /// By chart, setting and question, so that the order of completion is forgotten.
    pub trials: BTreeMap<(usize, usize, usize), TrialRow>,
}

impl Run {
    pub fn load(folder: &RunFolder) -> Result<Self> {
        let images = folder.rows::<ImageRow>(IMAGES)?.into_iter().map(|row| ((row.chart, row.setting), row)).collect();
        let trials = folder
            .rows::<TrialRow>(TRIALS)?
            .into_iter()
            .map(|row| ((row.chart, row.setting, row.question), row))
            .collect();
        let mut run = Self {
            setup: folder.setup()?,
            terms: Terms::default(),
            browser: None,
            weights: None,
            halt: None,
            spoiled: None,
            images,
            trials,
        };
        let is_foreign = run.setup.is_foreign();
        for event in folder.rows(EVENTS)? {
            match event {
                Event::Start { terms, .. } => (run.terms, run.halt, run.spoiled) = (*terms, None, None),
                Event::Spoiled(spoiled) => run.spoiled = Some(spoiled),
                Event::Browser { version } => run.browser = Some(version),
                Event::Weights { revision } => run.weights = Some(revision),
                Event::Halt { reason } => run.halt = Some(reason),
            }
        }
        for image in run.images.values().filter(|_| is_foreign) {
            run.setup.settings.get_mut(image.setting).into_iter().for_each(|path| *path = path.encoded_as(&image.info));
        }
        let known = |&(chart, setting, question): &(usize, usize, usize)| {
            run.images.contains_key(&(chart, setting)) && question < run.setup.questions.len()
        };
        if !run.trials.keys().all(known) {
            reject!("{} has trials without their images; restore {IMAGES} from a copy", folder.path.display());
        }
        Ok(run)
    }

    /// The trials that have no reply yet, chart by chart so that every setting advances together.
    pub fn unanswered(&self) -> Vec<(usize, usize, usize)> {
        let Setup { charts, settings, questions, .. } = &self.setup;
        let images = (0..*charts).flat_map(|chart| (0..settings.len()).map(move |setting| (chart, setting)));
        let all =
            images.flat_map(|(chart, setting)| (0..questions.len()).map(move |question| (chart, setting, question)));
        all.filter(|key| self.trials.get(key).is_none_or(|row| row.reply.is_none())).collect()
    }

    pub fn is_complete(&self) -> bool {
        self.images.len() == self.setup.charts * self.setup.settings.len() && self.unanswered().is_empty()
    }

    pub fn images_of(&self, setting: usize) -> impl Iterator<Item = &ImageRow> {
        self.images.values().filter(move |image| image.setting == setting)
    }

    /// Every reply at one setting, with what it was a reply to.
    pub fn answers(&self, setting: usize) -> impl Iterator<Item = Answer<'_>> {
        self.trials.values().filter(move |row| row.setting == setting).filter_map(|row| {
            Some(Answer {
                image: &self.images[&(row.chart, row.setting)],
                question: &self.setup.questions[row.question],
                reply: row.reply.as_ref()?,
            })
        })
    }
}

#[derive(Clone, Copy)]
pub struct Answer<'a> {
    pub image: &'a ImageRow,
    pub question: &'a Question,
    pub reply: &'a Reply,
}
