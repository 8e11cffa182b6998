//! Seeded frames with something over the chart, or with the chart more than once.

use image::imageops::{self, FilterType};
use image::{Rgb, RgbImage};
use optotype_base::finding::Severity;
use optotype_base::geom::{Point, Rect};
use optotype_base::seeded::Draws;
use optotype_image::encode_png_quickly;

use super::jpeg;
use crate::observer::{foreign_pixels, inspect};
use crate::screen::Screen;
use crate::target::raster::{Mark, paint};
use crate::target::{Chart, Layout, Spec};

const SCREENS: [&str; 6] = [
    "1280x800@1",
    "390x844@2",
    "1024x768@1",
    "411x914@1.75",
    "1100x700@1.25",
    "1920x1080@1",
];

/// A chart on its way through a rough path.
struct Shot {
    draws: Draws,
    chart: Chart,
    pixels: RgbImage,
}

impl Shot {
    fn of(seed: u64, layout: Layout, spec: &str) -> Self {
        let screen: Screen = SCREENS[seed as usize % SCREENS.len()].parse().unwrap();
        let chart =
            Chart::in_layout(layout, &Spec::load(spec).unwrap(), screen, seed, 11.0).unwrap();
        Self {
            draws: Draws::new(seed, "shots"),
            pixels: chart.pixels(),
            chart,
        }
    }

    fn any(seed: u64) -> Self {
        let kind = seed as usize / SCREENS.len() % 4;
        let layout = [Layout::Diagnostic, Layout::Shuffled][kind % 2];
        Self::of(seed, layout, ["digits", "busy"][kind / 2])
    }

    fn colour(&mut self) -> [u8; 3] {
        let random = [0; 3].map(|_| self.draws.below(256) as u8);
        [[0; 3], [255; 3], [48, 52, 64], random, random][self.draws.below(5)]
    }

    /// The corner of a box of this size that is wholly on the page.
    fn place(&mut self, size: [f64; 2]) -> [f64; 2] {
        let page = self.chart.identity.screen.points();
        [0, 1].map(|axis| self.draws.between(0.0, page[axis] - size[axis]).floor())
    }

    /// In points.
    fn fill(&mut self, [x, y]: [f64; 2], [width, height]: [f64; 2], colour: [u8; 3]) {
        let scale = self.chart.identity.screen.scale();
        let [left, top, right, bottom] = [x, y, x + width, y + height].map(|at| at * scale);
        let rect = Rect::new(left, top, right, bottom);
        paint(&mut self.pixels, &[Mark::Box { rect, colour }]);
    }

    fn decorate(&mut self) {
        let screen = self.chart.identity.screen;
        let [width, height] = screen.points();
        self.fill([width - 15.0, 0.0], [15.0, height], [241; 3]);
        let colour = self.colour();
        let [x, y] = self.place([40.0; 2]);
        self.fill([x, y + 18.0], [40.0, 3.0], colour);
        self.fill([x + 18.0, y], [3.0, 40.0], colour);
        let [x, y] = self.place([0.0; 2]).map(|at| at * screen.scale());
        let radius = self.draws.between(8.0, 28.0) * screen.scale();
        let centre = Point::new(x, y);
        paint(
            &mut self.pixels,
            &[Mark::Disc {
                centre,
                radius,
                colour,
            }],
        );
        for _ in 0..5 {
            let (colour, line) = (self.colour(), self.draws.between(1.0, 4.0));
            let [x, y] = self.place([80.0, 44.0]);
            for down in [0.0, 44.0] {
                self.fill([x, y + down], [80.0, line], colour);
            }
            for across in [0.0, 80.0] {
                self.fill([x + across, y], [line, 44.0], colour);
            }
            self.fill([x + 50.0, y], [30.0, 20.0], colour);
        }
    }

    fn sent(&mut self) -> Vec<u8> {
        let (width, height) = self.pixels.dimensions();
        let long = f64::from(width.max(height));
        let factor = self.draws.between(640.0 / long, 1.0).min(1.0);
        let [width, height] = [width, height].map(|side| (f64::from(side) * factor).round() as u32);
        let filters = [
            FilterType::Nearest,
            FilterType::Triangle,
            FilterType::Gaussian,
            FilterType::Lanczos3,
        ];
        let mut pixels =
            imageops::resize(&self.pixels, width, height, filters[self.draws.below(4)]);
        let [gamma, light] =
            [[1.0, 1.0], [1.0, 1.0], [1.0, 0.5], [1.8, 1.0], [0.6, 1.0]][self.draws.below(5)];
        let curve: [u8; 256] =
            std::array::from_fn(|level| (255.0 * light * (level as f64 / 255.0).powf(gamma)) as u8);
        pixels
            .iter_mut()
            .for_each(|level| *level = curve[*level as usize]);
        match self.draws.below(4) {
            0 => encode_png_quickly(&pixels).bytes.to_vec(),
            _ => jpeg(&pixels, 15 + self.draws.below(70) as u8),
        }
    }

    /// The code and the message of each fault but one of tone.
    fn faults(&mut self) -> Vec<(&'static str, String)> {
        let findings = inspect(&self.sent(), None).unwrap().findings.into_iter();
        let faults =
            findings.filter(|it| it.severity == Severity::Fault && it.code != "tone_changed");
        faults.map(|it| (it.code, it.message)).collect()
    }
}

fn numbers(text: &str) -> Vec<f64> {
    let words = text.split(|character: char| !character.is_ascii_digit());
    words.filter_map(|word| word.parse().ok()).collect()
}

fn is_left_alone(seed: u64) -> bool {
    let mut shot = Shot::any(seed);
    shot.decorate();
    let mut faults = shot.faults();
    // An ordinary chart has one code, which a badge may hide.
    let has_one_code = shot.chart.frame.tiles.is_empty();
    faults.retain(|(code, _)| !(has_one_code && *code == "no_chart"));
    if !faults.is_empty() {
        println!("sound {seed}: {faults:?}");
    }
    faults.is_empty()
}

fn cover_is_placed(seed: u64) -> bool {
    let mut shot = Shot::of(seed, Layout::Diagnostic, "digits");
    let page = shot.chart.identity.screen.points();
    let size = page.map(|side| shot.draws.between(110.0, 0.7 * side).floor());
    let (corner, colour) = (shot.place(size), shot.colour());
    shot.fill(corner, size, colour);
    for row in 0..shot.draws.below(4) {
        let start = [corner[0] + 12.0, corner[1] + 16.0 + 24.0 * row as f64];
        shot.fill(start, [0.6 * size[0], 3.0], colour.map(|level| level ^ 128));
    }
    let faults = shot.faults();
    let truth = [size, corner].concat();
    let is_near = |(given, truth): (&f64, &f64)| (given - truth).abs() <= 24.0;
    let is_placed =
        matches!(&faults[..], [("covered", said)] if numbers(said).iter().zip(&truth).all(is_near));
    if !is_placed {
        println!("cover {seed}: {truth:?} {colour:?}: {faults:?}");
    }
    is_placed
}

#[test]
fn a_pointer_a_ripple_a_scrollbar_and_badges_are_no_fault_through_a_rough_path() {
    assert!((0..24).step_by(2).all(is_left_alone));
}

#[test]
fn a_cover_of_any_colour_is_given_its_place_and_size() {
    assert!((0..6).all(cover_is_placed));
}

#[test]
#[ignore = "a large simulation, run by .ci/acceptance"]
fn acceptance_covers_are_placed_and_decorations_are_left_alone() {
    let first = std::env::var("FIRST_SEED").map_or(1000, |seed| seed.parse().unwrap());
    let seeds = |count: u64| first..first + count;
    let placed = seeds(200).filter(|&seed| cover_is_placed(seed)).count();
    let clean = seeds(500).filter(|&seed| is_left_alone(seed)).count();
    println!("{placed} of 200 covers are placed, and {clean} of 500 sound frames are clean");
    assert!(placed >= 190 && clean == 500);
}

#[test]
fn a_black_region_is_called_black() {
    let mut shot = Shot::of(0, Layout::Shuffled, "digits");
    shot.fill([400.0, 320.0], [300.0, 200.0], [0; 3]);
    let seen = inspect(&encode_png_quickly(&shot.pixels).bytes, None).unwrap();
    let said = Vec::from_iter(seen.findings.iter().map(|it| it.message.as_str()));
    assert_eq!(
        said,
        ["Part of the page is covered: 300x200 pt from (400, 320), in the middle, is black."]
    );
}

#[test]
fn a_banner_with_words_is_one_cover_and_no_blank_band() {
    let mut shot = Shot::of(0, Layout::Diagnostic, "digits");
    shot.fill([0.0, 672.0], [1280.0, 128.0], [20, 60, 120]);
    shot.fill([100.0, 730.0], [700.0, 12.0], [255; 3]);
    let seen = inspect(&jpeg(&shot.pixels, 80), None).unwrap();
    let [cover] = &seen.findings[..] else {
        panic!("{:?}", seen.findings);
    };
    assert!(
        cover
            .message
            .contains("1280x128 pt from (0, 672), at the bottom"),
        "{cover:?}"
    );
}

#[test]
fn copies_are_counted_and_are_the_only_fault() {
    for (seed, across, down) in [(0, 2, 2), (1, 3, 1), (6, 1, 2), (12, 4, 3), (20, 2, 1)] {
        let shot = Shot::any(seed);
        let (width, height) = (shot.pixels.width() / 2, shot.pixels.height() / 2);
        let copy = imageops::thumbnail(&shot.pixels, width, height);
        let mut tiled = RgbImage::new(across * width, down * height);
        imageops::tile(&mut tiled, &copy);
        let seen = inspect(&jpeg(&tiled, 70), None).unwrap();
        let said = Vec::from_iter(
            seen.findings
                .iter()
                .map(|it| (it.code, numbers(&it.message))),
        );
        let counts = [across * down, across, down].map(f64::from);
        assert_eq!(said, [("repeated", counts.to_vec())], "{seed}");
    }
}

#[test]
fn a_small_preview_beside_the_page_is_no_copy() {
    let shot = Shot::of(0, Layout::Diagnostic, "digits");
    let mut desktop = RgbImage::from_pixel(1920, 800, Rgb([200; 3]));
    imageops::overlay(&mut desktop, &shot.pixels, 0, 0);
    imageops::overlay(
        &mut desktop,
        &imageops::thumbnail(&shot.pixels, 600, 375),
        1300,
        100,
    );
    let seen = inspect(&jpeg(&desktop, 80), None).unwrap();
    assert_eq!(
        Vec::from_iter(seen.findings.iter().map(|it| it.code)),
        ["bars"]
    );
}

#[test]
fn a_line_of_one_pixel_is_foreign_and_little_else_is() {
    let mut shot = Shot::of(0, Layout::Diagnostic, "digits");
    shot.fill([100.0, 301.0], [900.0, 1.0], [255, 0, 255]);
    let file = encode_png_quickly(&shot.pixels).bytes;
    let mask = foreign_pixels(&file, &inspect(&file, None).unwrap()).unwrap();
    let foreign = Vec::from_iter(mask.enumerate_pixels().filter(|(.., level)| level[0] > 0));
    assert!(foreign.len() > 800, "{}", foreign.len());
    assert!(foreign.iter().all(|&(_, y, _)| y == 301));
}
