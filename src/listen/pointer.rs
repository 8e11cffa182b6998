//! The script that stands in for a model: it points at markers exactly, from the pixels sent.

use optotype_base::error::{Result, reject};
use optotype_base::geom::{Delivered, Size};
use optotype_base::pattern;
use optotype_chart::observer::Inspection;
use optotype_chart::target::Marker;
use optotype_chart::target::layout::LABELS;
use serde_json::{Value, json};

use crate::listen::answer::{Answer, Purpose};
use crate::listen::request::Request;
use crate::listen::tools::{OfferedTool, WrittenPoint};
use crate::schema::pointing::{Convention, Order};

const DONE: &str = "Done.";
const NOTHING_TO_POINT_AT: &str =
    "No chart with such a marker reached the endpoint, so there is nothing to point at.";

pub struct Pointer {
    convention: Convention,
    order: Order,
    /// How many it asks for in one conversation, unless the user names the markers.
    clicks: usize,
}

pub struct Pointed {
    pub answer: Answer,
    /// The marker that the answer aims at, if it aims at just one.
    pub target: Option<Marker<Delivered>>,
}

impl Pointed {
    fn nowhere(text: &str) -> Self {
        Self {
            answer: Answer::Text(text.into()),
            target: None,
        }
    }
}

impl Pointer {
    pub fn new(convention: Convention, order: Order, clicks: usize) -> Result<Self> {
        if convention == Convention::Ambiguous {
            reject!("--convention must be pixels, 0-1000, 0-100 or 0-1");
        }
        Ok(Self {
            convention,
            order,
            clicks,
        })
    }

    /// `turn` varies the marker when none is named.
    pub(super) fn point(
        &self,
        request: &Request,
        seen: Option<&Inspection>,
        turn: usize,
    ) -> Pointed {
        let named = named_labels(request);
        let clicked = request.count_calls(Purpose::Click);
        let wanted = if named.is_empty() {
            self.clicks
        } else {
            named.len()
        };
        if clicked >= wanted {
            return Pointed::nowhere(DONE);
        }
        let Some(seen) = seen else {
            return Pointed::nowhere(NOTHING_TO_POINT_AT);
        };
        let markers: Vec<&Marker<Delivered>> = seen
            .markers
            .iter()
            .filter(|marker| named.is_empty() || named.contains(&marker.label))
            .collect();
        if markers.is_empty() {
            return Pointed::nowhere(NOTHING_TO_POINT_AT);
        }

        let place = if named.is_empty() { turn } else { clicked };
        let target = markers[place % markers.len()];
        let at = self.write(target, seen.image.size);
        let mut tools = request.tools.iter().map(OfferedTool::read);
        match tools.find_map(|tool| tool.click(&at)) {
            Some(call) => Pointed {
                answer: Answer::Call(call),
                target: Some(target.clone()),
            },
            None => Pointed {
                answer: Answer::Text(self.list(&markers, seen.image.size)),
                target: (markers.len() == 1).then(|| target.clone()),
            },
        }
    }

    /// Every marker's label and point, for an agent that has no tool to click with.
    fn list(&self, markers: &[&Marker<Delivered>], image: Size) -> String {
        let entries = markers
            .iter()
            .map(|marker| json!({"label": marker.label, "point": self.write(marker, image).pair}));
        entries.collect::<Value>().to_string()
    }

    fn write(&self, marker: &Marker<Delivered>, image: Size) -> WrittenPoint {
        let [unit_across, unit_down] = self.convention.unit(image);
        let x = self.rounded(marker.at.x / unit_across);
        let y = self.rounded(marker.at.y / unit_down);
        let pair = if self.order == Order::Xy {
            json!([x, y])
        } else {
            json!([y, x])
        };
        WrittenPoint { x, y, pair }
    }

    fn rounded(&self, value: f64) -> Value {
        match self.convention {
            Convention::Unit => json!((value * 1e4).round() / 1e4),
            Convention::Hundred => json!((value * 100.0).round() / 100.0),
            _ => json!(value.round() as i64),
        }
    }
}

/// A request for a screenshot, if one is due and the agent has a tool for it.
pub fn ask_to_look(request: &Request) -> Option<Answer> {
    if request.has_picture_since_last_call || request.last_call_was(Purpose::Look) {
        return None;
    }
    let mut tools = request.tools.iter().map(OfferedTool::read);
    tools.find_map(|tool| tool.screenshot()).map(Answer::Call)
}

/// The labels that the user's latest words about markers name.
fn named_labels(request: &Request) -> Vec<String> {
    let naming = pattern!(concat!(
        r"(?:list:|(?i:markers?|discs?|circles?|labell?ed|letter|click|tap)(?: on)?)",
        r#"\s+["'`]?([A-Z]\b(?:, [A-Z]\b)*)"#
    ));
    for text in request.texts.iter().rev() {
        let mentions = naming.captures_iter(text);
        if let Some(found) = mentions
            .filter(|found| LABELS.contains(&found[1][..1]))
            .last()
        {
            return found[1].split(", ").map(str::to_owned).collect();
        }
    }
    Vec::new()
}
