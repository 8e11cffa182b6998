//! The rows of a `calibrate` run, format 1.

pub mod census;
pub mod conversation;
pub mod item;
pub mod loading;
mod question;
pub mod text;
pub mod turn;

use std::collections::{BTreeMap, BTreeSet};

use optotype_base::geom::{Delivered, OnScreen, Rect, Transform};
use optotype_chart::observer::LineReading;
use optotype_chart::screen::Screen;
use optotype_chart::target::Marker;
use optotype_image::{ImageInfo, ImagePath};
use serde::{Deserialize, Serialize};

use self::census::Census;
use self::conversation::ProbeRow;
use self::item::{PointForm, SentItem};
pub use self::question::{Measure, Question};
use self::turn::Hand;
use crate::device::command_line::CommandLine;
use crate::device::pages::Charts;
use crate::device::spec::{Capture, DeviceSpec};
use crate::device::spoiled::Spoiled;
use crate::editions::Edition;
use crate::model::cost::Prices;
use crate::model::provider::Rule;
use crate::model::reply::Reply;
use crate::model::spec::{ModelName, ModelSpec};
use crate::stack::delivery::Delivery;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Setup {
    pub edition: Edition,
    pub screen: Screen,
    pub spec: SpecSummary,
    pub capture: Capture,
    /// Chart `n` is drawn from the edition's first seed for this, plus `n`.
    pub seed: u64,
    /// For each setting. A search has 0, and draws a new chart for each call.
    pub charts: usize,
    /// `settings` are then the candidates, cheapest first, and only some of them are tried.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub search: bool,
    pub need_pt: f64,
    pub settings: Vec<ImagePath>,
    pub model: ModelSpec,
    /// Asked of every image.
    pub questions: Vec<Question>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub through: Option<CommandLine>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub server: Option<DeviceSpec>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub pages: Option<OwnPages>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub shots: Option<OwnShots>,
    /// It ends with a few questions that have a history, or two images.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub asks_as_an_agent: bool,
}

/// A user's pages or screenshots with no labels, which are sent in place of charts.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct OwnPages {
    /// As the user gave them.
    pub addresses: Vec<String>,
    pub measures: Vec<Measure>,
    pub points: PointForm,
    /// The most questions about targets that are dealt to one setting.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub most_targets: Option<usize>,
}

/// `None` if a page's own text is painted out for this model. An embedded one lists whatever it
/// sees first, and cannot pick out what is underlined.
pub fn prompt_among_text(model: &ModelSpec, edition: Edition) -> Option<&'static str> {
    let is_embedded = !(model.is_hosted() || model.is_examinee() || model.name == ModelName::None);
    edition.questions.read_on_page.filter(|_| !is_embedded)
}

/// A user's labelled screenshots, each of which takes the place of a chart.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct OwnShots {
    pub labels: Vec<String>,
    /// How their `bbox` was read, if they have that key.
    pub bbox: Option<String>,
    pub images: usize,
    pub items: usize,
    /// Of the items and their images.
    pub hash: String,
    pub points: PointForm,
    /// If not, transparent images are laid over white. Absent where a run did not record it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub drops_alpha: Option<bool>,
}

impl Setup {
    /// `None` for a run of charts.
    pub fn point_form(&self) -> Option<PointForm> {
        let of_pages = self.pages.as_ref().map(|pages| pages.points);
        of_pages.or(self.shots.as_ref().map(|shots| shots.points))
    }

    /// An examinee would remember a user's targets, so each setting has a hand of its own.
    /// `settings` are then poorest first, and are asked in that order.
    pub fn is_dealt(&self) -> bool {
        self.model.is_examinee() && self.point_form().is_some()
    }

    /// Charts from this one on are a search's, and have only text of the needed size.
    pub fn first_searched_chart(&self) -> usize {
        if self.search {
            0
        } else {
            Charts::FIRST_AT_NEED
        }
    }

    /// What is added to the seed for an image. An examinee has other charts at each setting.
    pub fn chart_number(&self, chart: usize, setting: usize) -> u64 {
        if self.model.is_examinee() {
            (chart * self.settings.len() + setting) as u64
        } else {
            chart as u64
        }
    }

    pub fn delivery(&self) -> Delivery {
        Delivery::of(
            &self.server.clone().unwrap_or_default(),
            self.through.as_ref(),
        )
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct SpecSummary {
    pub name: String,
    pub id: String,
    pub font: String,
    pub characters: String,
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
    /// For a user's page that another program shrank: the observer reads a chart that took the
    /// same path. The markers are that chart's too.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub chart_lines: Vec<LineReading>,
    /// The strings of its rows that are too small for any eye, which only an examinee is shown.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub unreadable: Vec<String>,
    /// Its own questions, which are numbered after those of the setup.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub items: Vec<SentItem>,
    /// The file of a user's screenful at full size, before any string was put in it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub original: Option<String>,
    /// A user's screenshot turned black or blank in being made opaque.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub lost_to_transparency: bool,
}

impl ImageRow {
    /// As measured, or else as an agent assumes: that the image is the whole screen.
    pub fn mapping_to(&self, screen: Screen) -> Transform<Delivered, OnScreen> {
        self.to_screen.unwrap_or(self.assumed_mapping_to(screen))
    }

    pub fn assumed_mapping_to(&self, screen: Screen) -> Transform<Delivered, OnScreen> {
        Transform::resizing(self.info.size.sides(), screen.points())
    }

    /// The lines that the pixel observer looked at.
    pub fn observed_lines(&self) -> &[LineReading] {
        if self.chart_lines.is_empty() {
            &self.lines
        } else {
            &self.chart_lines
        }
    }
}

/// One question about one image. A row with no reply is asked again when the run resumes.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct TrialRow {
    pub chart: usize,
    pub setting: usize,
    pub question: usize,
    pub reply: Option<Reply>,
    pub error: Option<String>,
    /// The earlier rows of this trial no longer count, since the stack has been measured again.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub withdrawn: bool,
}

impl TrialRow {
    pub fn unanswered((chart, setting, question): TrialKey) -> Self {
        Self {
            chart,
            setting,
            question,
            reply: None,
            error: None,
            withdrawn: false,
        }
    }

    pub fn withdrawing(trial: TrialKey) -> Self {
        Self {
            withdrawn: true,
            ..Self::unanswered(trial)
        }
    }
}

/// What a start of the command was told that does not affect the answers.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Terms {
    pub screen_name: String,
    /// `--need` was given, so failing to meet it is a failure.
    pub need_is_gate: bool,
    /// A search goes on until it has confirmed a setting, and a sweep goes on with such a search.
    #[serde(default)]
    pub confirm: bool,
    pub rule: Option<Rule>,
    pub prices: Option<Prices>,
    /// The screenshots in each of an agent's requests, for the cost of its steps.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub keep_images: Option<usize>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(tag = "event", rename_all = "snake_case")]
pub enum Event {
    Start {
        at: String,
        terms: Box<Terms>,
    },
    Browser {
        version: String,
    },
    Weights {
        revision: String,
    },
    Halt {
        reason: String,
    },
    Spoiled(Spoiled),
    Census(Box<Census>),
    /// Once a run, so that a page that changes cannot bring a target round again.
    Dealt {
        hands: Vec<Hand>,
    },
    /// A turn's image is about to be shown.
    Posted {
        chart: usize,
        setting: usize,
        file: String,
    },
    /// A turn that cannot be asked.
    PassedOver {
        chart: usize,
        setting: usize,
    },
}

/// A chart, a setting and a question, each by its place in the setup.
pub type TrialKey = (usize, usize, usize);

#[derive(Clone)]
pub struct Run {
    pub setup: Setup,
    pub terms: Terms,
    /// The longest edge at which the provider's rule leaves an image of the screen alone.
    pub largest_edge: u32,
    pub browser: Option<String>,
    pub weights: Option<String>,
    /// Of a user's pages, at the latest start.
    pub census: Option<Census>,
    /// Why the latest start stopped early.
    pub halt: Option<String>,
    /// Why it has not all its images.
    pub spoiled: Option<Spoiled>,
    /// For each setting, once they have been dealt.
    pub hands: Option<Vec<Hand>>,
    /// The file that each turn was last posted with, by chart and setting.
    pub posted: BTreeMap<(usize, usize), String>,
    pub passed_over: BTreeSet<(usize, usize)>,
    /// By chart and setting.
    pub images: BTreeMap<(usize, usize), ImageRow>,
    /// By chart, setting and question, so that the order of completion is forgotten.
    pub trials: BTreeMap<TrialKey, TrialRow>,
    /// By number.
    pub probes: BTreeMap<usize, ProbeRow>,
}

impl Run {
    /// The reply to a trial, if it has one.
    pub fn answer(&self, trial: TrialKey) -> Option<Answer<'_>> {
        let (chart, setting, _) = trial;
        let reply = self.trials.get(&trial)?.reply.as_ref()?;
        let (question, item) = self.question(trial)?;
        Some(Answer {
            trial,
            reply,
            image: &self.images[&(chart, setting)],
            question,
            item,
        })
    }

    /// What a trial asks, and its item if it has one. `None` if the run has no such trial.
    pub fn question(&self, trial: TrialKey) -> Option<(&Question, Option<&SentItem>)> {
        let (chart, setting, number) = trial;
        let image = self.images.get(&(chart, setting))?;
        let Some(place) = number.checked_sub(self.setup.questions.len()) else {
            return Some((&self.setup.questions[number], None));
        };
        let sent = image.items.get(place)?;
        Some((&sent.item.question, Some(sent)))
    }

    /// How many questions are asked about an image, as far as is known before it is made.
    pub fn questions_about(&self, chart: usize, setting: usize) -> usize {
        let image = self.images.get(&(chart, setting));
        let asked = image.filter(|_| self.setup.model.name != ModelName::None);
        self.setup.questions.len() + asked.map_or(0, |image| image.items.len())
    }

    /// How many charts it has, or is to have.
    pub fn charts(&self) -> usize {
        let planned = match &self.hands {
            Some(hands) => hands.iter().map(Vec::len).max().unwrap_or_default(),
            None => self.setup.charts,
        };
        self.charts_drawn().len().max(planned)
    }

    pub fn charts_drawn(&self) -> BTreeSet<usize> {
        self.images.keys().map(|&(chart, _)| chart).collect()
    }

    pub fn images_of(&self, setting: usize) -> impl Iterator<Item = &ImageRow> {
        self.images
            .values()
            .filter(move |image| image.setting == setting)
    }

    /// Every reply at one setting, with what it was a reply to.
    pub fn answers(&self, setting: usize) -> impl Iterator<Item = Answer<'_>> {
        self.trials
            .keys()
            .filter(move |(_, of_setting, _)| *of_setting == setting)
            .filter_map(|&trial| self.answer(trial))
    }
}

#[derive(Clone, Copy)]
pub struct Answer<'a> {
    pub trial: TrialKey,
    pub item: Option<&'a SentItem>,
    pub image: &'a ImageRow,
    pub question: &'a Question,
    pub reply: &'a Reply,
}
