//! What `listen` reports as it goes.

use std::net::SocketAddr;

use optotype_base::finding::Finding;
use optotype_base::geom::{Captured, Delivered, OnScreen, Point, Transform};
use optotype_chart::observer::ChartCode;
use optotype_chart::target::Marker;
use optotype_image::ImageInfo;
use serde::Serialize;

use crate::listen::request::Api;

pub enum Update {
    /// The endpoint and the page are up. This comes first.
    Listening(SocketAddr),
    /// The page was opened in a window that is too small. `screen` is as the page gave it.
    NoChartFits {
        screen: String,
    },
    Measured(Event),
}

#[derive(Serialize)]
#[serde(tag = "event", rename_all = "snake_case")]
pub enum Event {
    Request(RequestEvent),
    Click(ClickEvent),
}

impl Event {
    pub fn findings(&self) -> &[Finding] {
        match self {
            Self::Request(request) => &request.findings,
            Self::Click(click) => &click.findings,
        }
    }
}

#[derive(Serialize)]
pub struct RequestEvent {
    pub number: u64,
    pub api: Api,
    pub model: Option<String>,
    pub stream: bool,
    pub images: Vec<Arrived>,
    pub answer: String,
    pub findings: Vec<Finding>,
}

#[derive(Serialize)]
pub struct ClickEvent {
    pub marker: String,
    pub intended: Point<OnScreen>,
    pub landed: Point<OnScreen>,
    pub miss_pt: f64,
    pub findings: Vec<Finding>,
}

/// One image of a request, in the keys of `inspect`.
#[derive(Default, Serialize)]
pub struct Arrived {
    pub declared_type: Option<String>,
    pub image: Option<ImageInfo>,
    pub chart: Option<ChartCode>,
    pub matrix: Option<Transform<Captured, Delivered>>,
    pub markers: Vec<Marker<Delivered>>,
}
