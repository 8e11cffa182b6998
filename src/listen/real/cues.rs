//! Charts that say which marker to click, and where the clicks on them landed.

use std::collections::HashMap;

use image::{Rgb, RgbImage};
use optotype_base::error::Result;
use optotype_base::geom::{Captured, OnScreen, Point};
use optotype_chart::screen::Screen;
use optotype_chart::target::font::{Font, HALF_CAP_HEIGHT, Weight};
use optotype_chart::target::raster::{Mark, paint};
use optotype_chart::target::{Chart, DEFAULT_NEED_PT, Spec};

use crate::editions::Edition;
use crate::listen::event::ClickEvent;
use crate::stack::clicks::{Frame, Landing, Landings};

const RING_COLOUR: [u8; 3] = [230, 0, 0];
/// Its inner and outer edge, in a marker's radii. The marker and its white surround are untouched.
const RING: [f64; 2] = [1.6, 2.0];
/// The middle of the room that a chart keeps for text, along the long side.
const TEXT_ALONG: f64 = 0.43;
/// The share of the page that the words fill, along the long side and the short one.
const TEXT_ROOM: [f64; 2] = [0.38, 0.6];
const LINE_HEIGHT: f64 = 1.3;

pub struct Cues {
    spec: Spec,
    first_seed: u64,
    pub wanted: usize,
    /// By the chart's number and screen, so that a picture which is fetched again is the same.
    targets: HashMap<(u64, String), Target>,
    pub landed: Vec<Landing>,
    /// That of the latest click.
    pub screen: Option<Screen>,
}

struct Target {
    label: String,
    at: Point<OnScreen>,
}

/// A chart, and the marker that it names. The last names none.
pub struct Cue(Chart, Option<String>);

impl Cues {
    pub fn new(seed: u64, wanted: usize) -> Result<Self> {
        Ok(Self {
            spec: Spec::load("digits")?,
            first_seed: Edition::newest().first_seed(seed),
            wanted,
            targets: HashMap::new(),
            landed: Vec::new(),
            screen: None,
        })
    }

    /// `None` if no chart fits the screen.
    pub fn cue(&mut self, number: u64, screen: Screen) -> Option<Cue> {
        let layout = Edition::newest().chart_layout;
        let seed = self.first_seed.wrapping_add(number);
        let chart = Chart::in_layout(layout, &self.spec, screen, seed, DEFAULT_NEED_PT).ok()?;
        if number >= self.wanted as u64 {
            return Some(Cue(chart, None));
        }
        let chosen = self.choose(&chart)?;
        let target = self.targets.entry((number, screen.to_string()));
        let label = target.or_insert(chosen).label.clone();
        Some(Cue(chart, Some(label)))
    }

    /// Of the markers whose click would stay on the page, the furthest from every earlier target.
    fn choose(&self, chart: &Chart) -> Option<Target> {
        let screen = chart.identity.screen;
        let to_page = screen.to_pixels().inverse();
        let markers = chart.markers().iter().map(|marker| Target {
            label: marker.label.clone(),
            at: to_page.apply(marker.at),
        });
        let so_far = Landings {
            frame: Frame::of_page(screen),
            all: self.landed.clone(),
        };
        let [across, down] = so_far.safe_reach();
        let worth = |at: Point<OnScreen>| {
            let reach = (at.x / across).max(at.y / down);
            let distances = self.targets.values().map(|earlier| earlier.at.distance(at));
            match distances.reduce(f64::min) {
                Some(novelty) if reach <= 1.0 => novelty,
                _ => -reach,
            }
        };
        markers.max_by(|one, other| worth(one.at).total_cmp(&worth(other.at)))
    }

    /// `None` if that chart named no marker, or there are clicks enough.
    pub fn land(&mut self, number: u64, screen: Screen, at: Point<OnScreen>) -> Option<ClickEvent> {
        let target = self.targets.get(&(number, screen.to_string()));
        let target = target.filter(|_| self.landed.len() < self.wanted)?;
        let landing = Landing {
            intended: target.at,
            landed: at,
        };
        self.landed.push(landing);
        self.screen = Some(screen);
        Some(ClickEvent {
            marker: Some(target.label.clone()),
            intended: target.at,
            landed: at,
            miss_pt: landing.miss_pt(),
            findings: Vec::new(),
        })
    }
}

impl Cue {
    /// The words take the place of the chart's rows of text.
    pub fn pixels(self) -> RgbImage {
        let Self(mut chart, label) = self;
        chart.lines.clear();
        let mut pixels = chart.pixels();
        let words = Edition::newest().listen;
        let mut markers = chart.markers().iter();
        match markers.find(|marker| Some(&marker.label) == label.as_ref()) {
            Some(marker) => {
                ring(&mut pixels, marker.at, chart.frame.radius);
                write(&mut pixels, &words.cue.fill(&[("label", &marker.label)]));
            }
            None => write(&mut pixels, words.last_cue),
        }
        pixels
    }
}

fn ring(pixels: &mut RgbImage, centre: Point<Captured>, radius: f64) {
    let [inner, outer] = RING.map(|radii| radii * radius);
    let span = |middle: f64| (middle - outer) as u32..=(middle + outer) as u32;
    for y in span(centre.y) {
        for x in span(centre.x) {
            let distance = centre.distance(Point::new(f64::from(x) + 0.5, f64::from(y) + 0.5));
            if (inner..outer).contains(&distance)
                && let Some(pixel) = pixels.get_pixel_mut_checked(x, y)
            {
                *pixel = Rgb(RING_COLOUR);
            }
        }
    }
}

/// As large as fits.
fn write(pixels: &mut RgbImage, words: &str) {
    let font = Font::inter(Weight::Bold);
    let [width, height] = [pixels.width(), pixels.height()].map(f64::from);
    let [along, across] = TEXT_ROOM;
    let (centre, room) = match width > height {
        true => ([TEXT_ALONG, 0.5], [along, across]),
        false => ([0.5, TEXT_ALONG], [across, along]),
    };
    let lines = Vec::from_iter(words.lines());
    let rows = lines.len() as f64;
    let widths = lines.iter().map(|line| font.width(line, 1.0));
    let widest = widths.fold(0.0, f64::max);
    let em = (room[0] * width / widest).min(room[1] * height / (rows * LINE_HEIGHT));
    let marks = lines.iter().enumerate().map(|(row, text)| {
        let rows_down = row as f64 - (rows - 1.0) / 2.0;
        Mark::Text {
            text,
            font: &font,
            em,
            origin: Point::new(
                centre[0] * width - font.width(text, em) / 2.0,
                centre[1] * height + (rows_down * LINE_HEIGHT + HALF_CAP_HEIGHT) * em,
            ),
            colour: [0; 3],
        }
    });
    paint(pixels, &Vec::from_iter(marks));
}

#[cfg(test)]
mod tests {
    use optotype_base::seeded::Draws;

    use super::*;

    const RUNS: u64 = 200;

    /// How many runs get each verdict, from a model that takes another marker once in each.
    fn verdicts(gain: f64, shift_pt: f64, scatter_pt: f64) -> HashMap<String, u64> {
        let screen: Screen = "1280x800@1".parse().unwrap();
        let mut counts = HashMap::new();
        for seed in 0..RUNS {
            let mut draws = Draws::new(seed, "model");
            let mut cues = Cues::new(seed, 8).unwrap();
            let mistaken = draws.below(8) as u64;
            cues.cue(0, screen);
            for number in 0..8 {
                // The page fetches one chart ahead.
                cues.cue(number + 1, screen);
                let Cue(chart, label) = cues.cue(number, screen).unwrap();
                let mut markers = chart.markers().to_vec();
                draws.shuffle(&mut markers);
                markers.retain(|it| (Some(&it.label) == label.as_ref()) != (number == mistaken));
                let mut tries = markers.iter().map(|marker| {
                    let mut land = |side: f64| gain * (side + scatter_pt * draws.normal());
                    Point::new(land(marker.at.x), land(marker.at.y) + shift_pt)
                });
                match tries.find(|at| at.x < 1280.0 && at.y < 800.0) {
                    Some(at) => cues.land(number, screen, at),
                    None => break,
                };
            }
            let landings = Landings {
                frame: Frame::of_page(screen),
                all: cues.landed,
            };
            let found = landings.judged_as_a_models();
            let codes = Vec::from_iter(found.findings.iter().map(|finding| finding.code));
            *counts.entry(codes.join(" ")).or_default() += 1;
        }
        println!("gain {gain}, shift {shift_pt}, scatter {scatter_pt}: {counts:?}");
        counts
    }

    #[test]
    fn scatter_and_a_wrong_marker_are_no_fault() {
        assert_eq!(verdicts(1.0, 0.0, 3.0)[""], RUNS);
        for scatter_pt in [6.0, 12.0, 40.0] {
            let mut faults = verdicts(1.0, 0.0, scatter_pt);
            faults.retain(|codes, _| !matches!(codes.as_str(), "" | "clicks_unclear"));
            assert!(faults.values().sum::<u64>() <= RUNS / 100, "{faults:?}");
        }
    }

    #[test]
    fn a_wrong_gain_or_offset_shows_through_them() {
        for (gain, shift_pt, code) in [
            (0.758, 0.0, "click_scale"),
            (0.97, 0.0, "click_scale"),
            (1.08, 0.0, "click_scale"),
            (2.0, 0.0, "click_scale"),
            (1.0, 40.0, "click_offset"),
        ] {
            assert!(verdicts(gain, shift_pt, 3.0)[code] >= RUNS * 9 / 10);
        }
    }
}
