//! What `listen` reports as it goes.

use std::net::SocketAddr;

use optotype_base::finding::Finding;
use optotype_base::geom::{Captured, Delivered, OnScreen, Point, Transform};
use optotype_chart::observer::ChartCode;
use optotype_chart::target::Marker;
use optotype_image::ImageInfo;
use serde::Serialize;

use crate::api::wire::Api;
use crate::model::provider::Prediction;
use crate::model::reply::Usage;
use crate::model::spec::Detail;
use crate::stack::actions::Done;

pub enum Update {
    /// The endpoint and the page are up. This comes first.
    Listening {
        address: SocketAddr,
        /// The host that requests are forwarded to.
        upstream: Option<String>,
        has_examinee: bool,
        has_agent: bool,
    },
    /// The agent starts without the values of these variables.
    Withheld(Vec<String>),
    /// The page was opened in a window that is too small. `screen` is as the page gave it.
    NoChartFits {
        screen: String,
    },
    Measured(Event),
}

#[derive(Serialize)]
#[serde(tag = "event", rename_all = "snake_case")]
pub enum Event {
    Request(Box<RequestEvent>),
    Click(ClickEvent),
    Action(ActionEvent),
    Route(RouteEvent),
}

impl Event {
    pub fn findings(&self) -> &[Finding] {
        match self {
            Self::Request(request) => &request.findings,
            Self::Click(click) => &click.findings,
            Self::Action(action) => &action.findings,
            Self::Route(route) => &route.findings,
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
    #[serde(skip_serializing_if = "Option::is_none")]
    pub forwarded: Option<Forwarded>,
    pub findings: Vec<Finding>,
}

/// What the real API made of a request.
#[derive(Serialize)]
pub struct Forwarded {
    /// `None` if it did not answer.
    pub status: Option<u16>,
    pub seconds: f64,
    #[serde(flatten)]
    pub usage: Usage,
}

/// A call to a route that is not known.
#[derive(Serialize)]
pub struct RouteEvent {
    pub method: String,
    pub path: String,
    pub findings: Vec<Finding>,
}

#[derive(Clone, Serialize)]
pub struct ClickEvent {
    /// `None` for one that was not aimed at a marker, as the first two are not.
    pub marker: Option<String>,
    pub intended: Point<OnScreen>,
    pub landed: Point<OnScreen>,
    pub miss_pt: f64,
    pub findings: Vec<Finding>,
}

/// A step that follows the first clicks.
#[derive(Serialize)]
pub struct ActionEvent {
    #[serde(flatten)]
    pub done: Done,
    /// Those that it is the first to show.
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
    pub detail: Option<Detail>,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub is_zoom: bool,
    /// What the provider's published rule makes of it.
    pub predicted: Option<Prediction>,
}
