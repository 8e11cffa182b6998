//! Faults that show only from one request to the next.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use optotype_base::finding;
use optotype_base::finding::Finding;
use optotype_base::geom::Size;
use optotype_chart::observer::Inspection;

use crate::model::provider::Rule;
use crate::stack::image_faults;

/// Agents commonly keep up to ten images and the latest, so fewer than these say nothing.
pub const FEWEST_IMAGES: usize = 12;
const FEWEST_REQUESTS: usize = 3;
/// So many requests in a row may bring no screenshot, in a history that still grows.
const MOST_PAUSES: usize = 4;

finding! {
    /// The agent keeps every screenshot in its history, and pays for each at every step. It is noted
    /// once three requests in a row have each held more images, and the last holds twelve, and
    /// withdrawn if the count then stops rising. Images that
    /// the provider keeps for `previous_response_id`, or for an Anthropic thread, are not counted.
    pub HistoryGrows(first: (u64, usize), last: (u64, usize), outlook: String) = "history_grows", Note at Request;
    let ((first_number, first_count), (number, count)) = (first, last);
    message(
        "The history's images have not been pruned: request {first_number} held {first_count}, \
         and request {number} holds {count}. {outlook}"
    );
    fix("Keep only the last few screenshots; each one is paid for at every step.");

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
        let growing = self.0.values().filter(|history| history.is_growing());
        let most = growing.map(History::images).max()?;
        (most < FEWEST_IMAGES).then_some(most)
    }
}

#[derive(Default)]
pub struct History {
    /// The latest requests that each held more images than the one before: their numbers and counts.
    run: Vec<(u64, usize)>,
    /// The most that it held before that run. A history that is cut back now and then regrows.
    earlier_peak: usize,
    pauses: usize,
    newest_image: String,
    finding: Option<Finding>,
}

impl History {
    /// `newest` is the hash and the size of the request's last image.
    pub fn add(&mut self, number: u64, images: usize, newest: (&str, Size), rule: Option<&Rule>) {
        let (hash, size) = newest;
        let before = self.images();
        // A retry, a step that took no screenshot, or a full history of a screen that stands still.
        if images == before && hash == self.newest_image {
            self.pauses += 1;
        } else {
            if images <= before {
                self.earlier_peak = self.earlier_peak.max(before);
                self.run.clear();
            }
            self.run.push((number, images));
            self.newest_image = hash.to_owned();
            self.pauses = 0;
        }
        let is_clear = self.is_growing() && images >= FEWEST_IMAGES;
        self.finding = is_clear.then(|| self.described(size, rule));
    }

    fn images(&self) -> usize {
        self.run.last().map_or(0, |&(_, count)| count)
    }

    fn is_growing(&self) -> bool {
        self.run.len() >= FEWEST_REQUESTS
            && self.images() > self.earlier_peak
            && self.pauses <= MOST_PAUSES
    }

    fn described(&self, size: Size, rule: Option<&Rule>) -> Finding {
        let (first_number, first_count) = self.run[0];
        let (number, count) = self.run[self.run.len() - 1];
        let images_a_request = (count - first_count) as f64 / (number - first_number) as f64;
        let outlook = match rule.and_then(|rule| most_images(rule, size)) {
            Some(most) if count > most => format!("That is past the provider's limit of {most}."),
            Some(most) => {
                let requests_left = ((most + 1 - count) as f64 / images_a_request).ceil();
                format!(
                    "At this rate, request {} passes the provider's limit of {most} such images.",
                    number + requests_left as u64
                )
            }
            None => "No limit is known for this model.".into(),
        };
        HistoryGrows(self.run[0], (number, count), outlook).raise()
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
