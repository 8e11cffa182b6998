//! All that an agent sent and did, as the last line of `--json` has it.

use optotype_base::finding::Finding;
use optotype_base::geom::Size;
use optotype_chart::screen::Screen;
use optotype_image::ImageInfo;
use serde::Serialize;
use serde_json::Value;

use super::event::ClickEvent;
use super::named_model::StoodFor;
use super::progress::Progress;
use crate::device::command_line::CommandLine;
use crate::stack::clicks::Backdrop;
use crate::stack::marks::Pick;

#[derive(Serialize)]
#[serde(tag = "event", rename = "summary")]
pub struct Summary {
    pub command: Option<CommandLine>,
    /// Every one that a request named, in their order.
    pub models: Vec<String>,
    pub requests: u64,
    pub page: Option<Screen>,
    pub delivered: Option<Size>,
    /// `None` if a real model answered, or no image came.
    pub stood_for: Option<StoodFor>,
    /// The examinee, if there was one.
    pub answered_by: Option<String>,
    pub round_trip: Option<[f64; 2]>,
    /// How many of a real model's clicks the round trip is fitted to.
    pub agreeing_clicks: Option<usize>,
    pub offset_pt: Option<[f64; 2]>,
    pub screenshots: Vec<Delivery>,
    pub clicks: Vec<ClickEvent>,
    /// Those by an element's number or ref.
    pub element_clicks: Vec<Pick>,
    #[serde(flatten)]
    pub progress: Progress,
    /// The codes that a run of only the first clicks, on a plain chart, would not have raised.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub only_in_later_steps: Vec<&'static str>,
    /// `None` unless the requests were forwarded.
    pub forwarded: Option<Spending>,
    pub findings: Vec<Finding>,
    #[serde(skip)]
    pub backdrop: Option<Backdrop>,
    /// The request to show the user, if no answer to it led to a click.
    #[serde(skip)]
    pub unanswered: Option<Value>,
    /// The chart in which each click was aimed.
    #[serde(skip)]
    pub clicked_on: Vec<Option<Backdrop>>,
    /// How many images a history held, if it was still growing and too short to judge.
    #[serde(skip)]
    pub short_history: Option<usize>,
}

/// One size and encoding in which requests' latest images came.
#[derive(Serialize)]
pub struct Delivery {
    /// The first such image.
    pub image: ImageInfo,
    pub requests: u64,
    pub shows_chart: bool,
}

/// Totals of the requests that the real model answered. Each is `None` unless all of them told it.
#[derive(Serialize)]
pub struct Spending {
    pub answered: u64,
    pub input_tokens: Option<u64>,
    pub output_tokens: Option<u64>,
    pub usd: Option<f64>,
}
