//! What an exam's run folder holds.

use std::fmt;

use optotype_base::geom::{Delivered, Size};
use optotype_base::keywords;
use optotype_chart::screen::Screen;
use optotype_chart::target::{Line, Marker};
use serde::{Deserialize, Serialize};

use crate::editions::Edition;

/// The size of text that the max edge must keep readable.
const NEED_PT: f64 = 11.0;
const SCREENS: [&str; 2] = ["1920x1080@1", "440x956@3"];

keywords! {
    pub enum Transport {
        Stdio = "stdio",
        Http = "http",
    }
}

/// As it names itself.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Client {
    pub name: String,
    pub version: Option<String>,
}

impl fmt::Display for Client {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.version {
            Some(version) => write!(f, "{} {version}", self.name),
            None => f.write_str(&self.name),
        }
    }
}

/// It holds no seed, since a seed would give away the answers.
#[derive(Clone, Serialize, Deserialize)]
pub struct Setup {
    #[serde(default = "first_edition")]
    pub edition: Edition,
    pub client: Client,
    pub transport: Transport,
    /// The examinee's own word for it.
    pub model: Option<String>,
    pub screens: Vec<Screen>,
    pub need_pt: f64,
}

fn first_edition() -> Edition {
    Edition::FIRST
}

impl Setup {
    pub fn new(client: Client, transport: Transport, model: Option<String>) -> Self {
        let screens = SCREENS.map(|screen| screen.parse().expect("it is well formed"));
        Self {
            edition: Edition::newest(),
            client,
            transport,
            model,
            screens: screens.into(),
            need_pt: NEED_PT,
        }
    }
}

keywords! {
    /// What a question is for.
    pub enum Purpose {
        /// Large text in a small image, which any model that gets it can read.
        Arrival = "arrival",
        Pointing = "pointing",
        /// A ladder with rows too small for any eye.
        Control = "control",
        /// A ladder at full size, for the smallest text.
        Ladder = "ladder",
        /// Rows of the needed size, at an edge that is being tried.
        Edge = "edge",
    }
}

/// A question, before its chart is drawn.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub struct Ask {
    pub purpose: Purpose,
    pub screen: Screen,
    pub max_edge: u32,
    /// The size of which the chart has several rows.
    pub pt: f64,
}

/// A question and its reply. It is written only once it has the reply.
#[derive(Serialize, Deserialize)]
pub struct Row {
    /// From 1.
    pub number: usize,
    #[serde(flatten)]
    pub ask: Ask,
    pub prompt: String,
    pub image: String,
    pub sent: Size,
    pub lines: Vec<Line>,
    pub markers: Vec<Marker<Delivered>>,
    pub reply: String,
}

impl Row {
    pub fn labels(&self) -> Vec<String> {
        self.markers.iter().map(|it| it.label.clone()).collect()
    }

    pub fn truths(&self) -> Vec<&str> {
        self.lines.iter().map(|line| line.text.as_str()).collect()
    }
}
