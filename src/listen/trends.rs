//! Faults that show only from one request to the next.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use optotype_base::finding;
use optotype_base::finding::Finding;
use optotype_base::geom::Size;
use optotype_chart::observer::Inspection;

use super::images::MeasuredImage;
use crate::model::provider::{Rule, Server};
use crate::stack::image_faults;
use crate::stack::payload::files::weight;
use crate::stack::payload::limits::{Load, pruning_advice};

/// Agents commonly keep up to ten images and the latest, so fewer than these say nothing.
pub const FEWEST_IMAGES: usize = 12;
/// Fewer are worth a word if they are so heavy that a long task's would not fit in a request.
const FEWEST_HEAVY_IMAGES: usize = 5;
const IMAGES_OF_A_LONG_TASK: usize = 100;
const FEWEST_REQUESTS: usize = 3;
/// So many requests in a row may bring no screenshot, in a history that still grows.
const MOST_PAUSES: usize = 4;

finding! {
    /// The agent keeps every screenshot in its history, and pays for each at every step. The message
    /// gives the request that will pass [a limit](providers.md) on bytes or on images. It is noted
    /// once three requests in a row have each held more images, and the last holds twelve, or five
    /// if a hundred would not fit in a request. It is withdrawn if the count then stops rising. Images that
    /// the provider keeps for `previous_response_id`, or for an Anthropic thread, are not counted.
    pub HistoryGrows(first: Held, last: Held) = "history_grows", Note at Request;
    message(
        "The history's images have not been pruned: request {} held {}, and request {} holds {}, \
         which are {} and about {} tokens. {}",
        first.number,
        first.load.images,
        last.number,
        last.load.images,
        weight(last.load.in_images),
        last.tokens,
        last.outlook(&first)
    );
    fix("{}", pruning_advice(last.room()));

    Rescaled(before: Size, now: Size) = "size_depends_on_content", Note at Resize;
    message("One screenshot was {before} and the next {now}, in the same shape.");
    fix("If the window did not change, look for a limit in bytes, and send a fixed size.");
}

/// By role, since a planner and a critic each have a history of their own.
#[derive(Default)]
pub struct Growth(BTreeMap<String, History>);

impl Growth {
    pub fn of(&mut self, role: String) -> &mut History {
        self.0.entry(role).or_default()
    }

    pub fn finding(&self) -> Option<Finding> {
        self.0.values().find_map(|history| history.finding.clone())
    }

    /// How many images the longest history holds that has only grown, and is not yet a finding.
    pub fn too_short_to_judge(&self) -> Option<usize> {
        let unnamed = self.0.values().filter(|history| history.finding.is_none());
        let growing = unnamed.filter(|history| history.is_growing());
        let most = growing.map(History::images).max()?;
        (most < FEWEST_IMAGES).then_some(most)
    }
}

/// What one request holds, and may hold.
#[derive(Clone, Copy)]
pub struct Held {
    number: u64,
    load: Load,
    /// Those of its images.
    tokens: u64,
    most_images: Option<usize>,
    most_bytes: Option<usize>,
}

impl Held {
    pub fn of(number: u64, load: Load, images: &[MeasuredImage], server: Option<&Server>) -> Self {
        let limit_for =
            |image: &MeasuredImage| most_images(image.rule.as_ref()?, image.info()?.size);
        Self {
            number,
            load,
            tokens: images.iter().map(MeasuredImage::tokens).sum(),
            most_images: images.iter().filter_map(limit_for).min(),
            most_bytes: server.and_then(|server| server.max_request_bytes),
        }
    }

    /// How many such images a request may hold.
    pub fn room(&self) -> Option<usize> {
        let by_bytes = self.most_bytes.map(|most| self.load.room_in(most));
        by_bytes.into_iter().chain(self.most_images).min()
    }

    fn is_worth_a_word(&self) -> bool {
        let Load { images, bytes, .. } = self.load;
        match self.most_bytes {
            // That has a finding of its own.
            Some(most) if bytes > most => false,
            Some(most) if self.load.room_in(most) < IMAGES_OF_A_LONG_TASK => {
                images >= FEWEST_HEAVY_IMAGES
            }
            _ => images >= FEWEST_IMAGES,
        }
    }

    /// The limit that is passed first, if the history grows as it has since `first`.
    fn outlook(&self, first: &Self) -> String {
        let passing = |most: usize, of: fn(Load) -> usize| {
            let (was, is) = (of(first.load), of(self.load));
            let Some(left) = most.checked_sub(is) else {
                return Some(self.number);
            };
            let (grown, requests) = (is.checked_sub(was)?, self.number - first.number);
            let within = (left as u64)
                .saturating_mul(requests)
                .checked_div(grown as u64)?;
            Some(within.saturating_add(self.number + 1))
        };
        let by_images = self.most_images.and_then(|most| {
            let number = passing(most, |load| load.images)?;
            Some((number, format!("{most} such images")))
        });
        let by_bytes = (self.most_bytes)
            .and_then(|most| Some((passing(most, |load| load.bytes)?, weight(most))));
        match by_images.into_iter().chain(by_bytes).min() {
            Some((number, limit)) if number == self.number => {
                format!("That is past the provider's limit of {limit}.")
            }
            Some((number, limit)) => {
                format!(
                    "Unless it is pruned, request {number} passes the provider's limit of {limit}."
                )
            }
            None => "No limit is known for this model.".into(),
        }
    }
}

#[derive(Default)]
pub struct History {
    /// The latest requests that each held more images than the one before.
    run: Vec<Held>,
    /// The most that it held before that run. A history that is cut back now and then regrows.
    earlier_peak: usize,
    pauses: usize,
    /// Its hash.
    newest_image: String,
    finding: Option<Finding>,
}

impl History {
    pub fn add(&mut self, held: Held, newest_image: &str) {
        let (before, images) = (self.images(), held.load.images);
        // A retry, a step that took no screenshot, or a full history of a screen that stands still.
        if images == before && newest_image == self.newest_image {
            self.pauses += 1;
        } else {
            if images <= before {
                self.earlier_peak = self.earlier_peak.max(before);
                self.run.clear();
            }
            self.run.push(held);
            self.newest_image = newest_image.to_owned();
            self.pauses = 0;
        }
        let is_clear = self.is_growing() && held.is_worth_a_word();
        self.finding = match self.run[..] {
            [first, .., last] if is_clear => Some(HistoryGrows(first, last).raise()),
            _ => None,
        };
    }

    fn images(&self) -> usize {
        self.run.last().map_or(0, |held| held.load.images)
    }

    fn is_growing(&self) -> bool {
        self.run.len() >= FEWEST_REQUESTS
            && self.images() > self.earlier_peak
            && self.pauses <= MOST_PAUSES
    }
}

fn most_images(rule: &Rule, size: Size) -> Option<usize> {
    let limits = rule.limits;
    let side = limits.many_images_max_side;
    let most = match side {
        Some(side) if size.long_edge() > side => limits.many_images,
        _ => limits.max_images,
    };
    Some(most? as usize)
}

/// The sizes at which each screen has arrived.
#[derive(Default)]
pub struct Sizes {
    /// By the chart's screen: those of plain charts, and of busy ones.
    of_charts: HashMap<String, [BTreeSet<[u32; 2]>; 2]>,
    latest_without_chart: Option<Size>,
}

impl Sizes {
    pub fn add(&mut self, seen: &Inspection) -> Option<Finding> {
        let size = seen.image.size;
        let Some(chart) = &seen.chart else {
            let before = self.latest_without_chart.replace(size)?;
            return rescaled(before, size);
        };
        let is_busy = chart.spec.as_deref() == Some("busy");
        let sizes = self.of_charts.entry(chart.screen.to_string()).or_default();
        sizes[usize::from(is_busy)].insert([size.width, size.height]);
        // Plain charts at several sizes are someone's sweep.
        let [plain, busy] = sizes;
        if plain.len() != 1 {
            return None;
        }
        let busy = busy.difference(plain).next()?;
        image_faults::sizes_differ([
            ("a plain page", plain.first().map(|&sides| sides.into())),
            ("a busy one", Some((*busy).into())),
        ])
    }
}

/// With no chart to say so, two images of one shape are only likely to be of one screen.
fn rescaled(before: Size, now: Size) -> Option<Finding> {
    let shape = |size: Size| size.sides()[0] / size.sides()[1];
    let is_same_shape = (shape(before) / shape(now) - 1.0).abs() <= 0.01;
    (before != now && is_same_shape).then(|| Rescaled(before, now).raise())
}
