//! Charts are damaged here by the `image` crate's own resizer and encoder, which share no code with
//! the path.

mod differences;

use image::codecs::jpeg::JpegEncoder;
use image::{DynamicImage, RgbImage, imageops};
use optotype_base::geom::Point;
use optotype_base::seeded::Draws;
use optotype_image::{Format, ImagePath, decode, encode_png};

use super::*;
use crate::screen::{Screen, ScreenInternals};
use crate::target::{Chart, Spec, frames};

fn chart(spec: &str, screen: &str, seed: u64) -> Chart {
    let spec = Spec::load(spec).unwrap();
    Chart::new(&spec, screen.parse().unwrap(), seed, 11.0).unwrap()
}

fn jpeg(pixels: &RgbImage, quality: u8) -> Vec<u8> {
    let mut bytes = Vec::new();
    let encoder = JpegEncoder::new_with_quality(&mut bytes, quality);
    pixels.write_with_encoder(encoder).unwrap();
    bytes
}

fn shrunk(pixels: &RgbImage, edge: u32) -> RgbImage {
    let long = pixels.width().max(pixels.height());
    let width = pixels.width() * edge / long;
    let height = pixels.height() * edge / long;
    imageops::resize(pixels, width, height, imageops::Lanczos3)
}

/// What must be found in a damaged chart.
#[derive(Clone, Copy)]
struct Expected {
    fewest_markers: usize,
    codes: &'static [&'static str],
}

const SOUND: Expected = whole(&[]);
const ROTATED: Expected = whole(&["rotated"]);
const MIRRORED: Expected = whole(&["mirrored"]);
const STRETCHED: Expected = whole(&["stretched"]);
const BARS: Expected = whole(&["bars"]);
const CROPPED: Expected = Expected {
    fewest_markers: 12,
    codes: &["cropped"],
};

const fn whole(codes: &'static [&'static str]) -> Expected {
    Expected {
        fewest_markers: 18,
        codes,
    }
}

/// `moved` takes a position as fractions of the chart to where it should be found.
#[track_caller]
fn survives(
    chart: &Chart,
    file: &[u8],
    expected: Expected,
    moved: impl Fn(f64, f64) -> (f64, f64),
) {
    let case = format!("{:?} {:?}", chart.identity, expected.codes);
    let seen = inspect(file, None).unwrap();
    let size = chart.identity.screen.pixels();
    let code = seen.chart.expect(&case);
    assert_eq!(code.seed, chart.identity.seed, "{case}");
    assert_eq!(code.size, size, "{case}");
    let count = seen.markers.len();
    assert!(count >= expected.fewest_markers, "{case}: {count} markers");

    let [width, height] = size.sides();
    for found in &seen.markers {
        let mut markers = chart.markers().iter();
        let drawn = markers.find(|drawn| drawn.label == found.label).unwrap().at;
        let (x, y) = moved(drawn.x / width, drawn.y / height);
        let truth = Point::new(x, y);
        let miss = found.at.distance(truth);
        assert!(miss < 0.5, "{case}: {found:?} is not at ({x}, {y})");
        let mapped = seen.matrix.unwrap().apply(drawn);
        assert!(mapped.distance(truth) < 0.5, "{case}");
    }
    let codes: Vec<_> = seen.findings.iter().map(|finding| finding.code).collect();
    assert_eq!(codes, expected.codes, "{case}");
}

/// A chart that is shrunk, damaged in some way, and then saved as a JPEG.
struct ShrunkChart<'a> {
    chart: &'a Chart,
    pixels: RgbImage,
    quality: u8,
}

impl ShrunkChart<'_> {
    #[track_caller]
    fn check(
        &self,
        damaged: &RgbImage,
        expected: Expected,
        moved: impl Fn(f64, f64) -> (f64, f64),
    ) {
        survives(self.chart, &jpeg(damaged, self.quality), expected, moved);
    }

    fn sides(&self) -> [f64; 2] {
        [self.pixels.width(), self.pixels.height()].map(f64::from)
    }

    fn survives_in_colour_and_in_grey(&self) {
        let [w, h] = self.sides();
        self.check(&self.pixels, SOUND, |x, y| (x * w, y * h));
        let grey = DynamicImage::from(imageops::grayscale(&self.pixels)).into_rgb8();
        self.check(&grey, SOUND, |x, y| (x * w, y * h));
    }

    fn survives_turning(&self) {
        let [w, h] = self.sides();
        let clockwise = imageops::rotate90(&self.pixels);
        self.check(&clockwise, ROTATED, |x, y| (h - y * h, x * w));
        let upside_down = imageops::rotate180(&self.pixels);
        self.check(&upside_down, ROTATED, |x, y| (w - x * w, h - y * h));
        let anticlockwise = imageops::rotate270(&self.pixels);
        self.check(&anticlockwise, ROTATED, |x, y| (y * h, w - x * w));
        let mirrored = imageops::flip_horizontal(&self.pixels);
        self.check(&mirrored, MIRRORED, |x, y| (w - x * w, y * h));
    }

    fn survives_bars(&self) {
        let [w, h] = self.sides();
        let (width, height) = self.pixels.dimensions();
        for level in [0, 255] {
            let mut padded = RgbImage::from_pixel(width + 120, height + 30, [level; 3].into());
            imageops::overlay(&mut padded, &self.pixels, 60, 0);
            self.check(&padded, BARS, |x, y| (x * w + 60.0, y * h));
        }
    }

    fn survives_a_tenth_cropped_from_any_side(&self) {
        let (width, height) = self.pixels.dimensions();
        let across = width.div_ceil(10);
        let down = height.div_ceil(10);
        self.survives_crop(across, 0, width - across, height);
        self.survives_crop(0, down, width, height - down);
        self.survives_crop(0, 0, width - across, height);
        self.survives_crop(0, 0, width, height - down);
    }

    fn survives_crop(&self, left: u32, top: u32, width: u32, height: u32) {
        let [w, h] = self.sides();
        let cut = imageops::crop_imm(&self.pixels, left, top, width, height).to_image();
        self.check(&cut, CROPPED, |x, y| {
            (x * w - f64::from(left), y * h - f64::from(top))
        });
    }
}

fn survives_every_kind_of_damage(chart: &Chart) {
    let full = chart.pixels();
    let stretched = imageops::resize(&full, 700, 420, imageops::Triangle);
    for (edge, quality) in [(384, 70), (1024, 30)] {
        let small = ShrunkChart {
            chart,
            pixels: shrunk(&full, edge),
            quality,
        };
        small.survives_in_colour_and_in_grey();
        small.survives_turning();
        small.check(&stretched, STRETCHED, |x, y| (x * 700.0, y * 420.0));
        small.survives_bars();
        small.survives_a_tenth_cropped_from_any_side();
    }
}

#[test]
fn code_and_markers_survive_every_promised_kind_of_damage() {
    survives_every_kind_of_damage(&chart("busy", "iphone-se", u64::MAX));
}

#[test]
#[ignore = "a large simulation, run by .ci/acceptance"]
fn acceptance_code_and_markers_survive_that_damage_on_many_specs_and_screens() {
    let cases = [
        ("digits", "iphone-17-pro-max"),
        ("busy", "desktop-1080p"),
        ("dark", "pixel-8-landscape"),
        ("cjk", "ipad"),
        ("low-contrast", "1000x1000@1"),
        ("busy", "iphone-se"),
    ];
    for (index, (spec, screen)) in (0..).zip(cases) {
        let chart = chart(spec, screen, u64::MAX / 5 * index);
        survives_every_kind_of_damage(&chart);
    }
}

#[test]
fn markers_are_found_within_half_a_pixel_at_the_smallest_promised_size_for_many_seeds() {
    let path = ImagePath::default().with_max_edge(Some(384));
    let screens: Vec<String> = Screen::presets().into_keys().collect();
    for seed in 0..63 {
        let spec = ["digits", "dark", "busy"][seed / 21];
        let chart = chart(spec, &screens[seed % screens.len()], seed as u64);
        let small = optotype_image::sweep_pixels(&[path], &chart.pixels())
            .unwrap()
            .remove(0);
        let [w, h] = small.size().sides();
        survives(&chart, small.bytes(), SOUND, |x, y| (x * w, y * h));
    }
}

#[test]
fn every_built_in_spec_is_read_in_full_when_large_and_turned() {
    for spec in Spec::built_in_names() {
        let upright = shrunk(&chart(&spec, "iphone-se", 5).pixels(), 1200);
        let turned = imageops::rotate90(&upright);
        let lines = inspect(&jpeg(&turned, 90), None).unwrap().lines;
        assert_eq!(lines.len(), 9);
        for line in lines {
            assert_eq!(line.read, Some(line.text), "{spec}");
        }
    }
}

#[test]
fn the_reader_falls_to_chance_on_blanked_text() {
    let mut right = 0;
    let mut characters = 0;
    for seed in 0..10 {
        let mut blank = chart("digits", "iphone-se", seed);
        for line in &mut blank.lines {
            line.text.clear();
        }
        for line in inspect(&blank.png(), None).unwrap().lines {
            let read = line.read.unwrap();
            assert_ne!(read, line.text);
            let pairs = read.chars().zip(line.text.chars());
            right += pairs.filter(|(read, drawn)| read == drawn).count();
            characters += line.text.len();
        }
    }
    assert_eq!(characters, 450);
    // One in eight of 450 is 56, with a standard deviation of 7.
    assert!((35..=77).contains(&right), "{right} of {characters}");
}

#[test]
fn the_reader_reports_the_pixels_even_when_they_contradict_the_seed() {
    let mut forged = chart("digits", "iphone-se", 1);
    forged.lines[0].text = "24689".into();
    let lines = inspect(&forged.png(), None).unwrap().lines;
    assert_eq!(lines[0].read.as_deref(), Some("24689"));
}

#[test]
fn images_without_a_chart_have_none() {
    let mut draws = Draws::new(1, "noise");
    let noise = RgbImage::from_fn(400, 300, |_, _| [draws.below(256) as u8; 3].into());
    for pixels in [noise, RgbImage::new(1, 1), RgbImage::new(300, 300)] {
        let seen = inspect(&encode_png(&pixels).bytes, None).unwrap();
        assert_eq!(seen.chart, None);
        assert_eq!(seen.findings[0].code, "no_chart");
    }
}

/// How far the matrix found in `file` misses the chart's worst corner, given where `placed` lies.
fn worst_corner(chart: &Chart, file: &[u8], placed: &RgbImage, [left, top]: [f64; 2]) -> f64 {
    let screen = chart.identity.screen;
    let map = inspect(file, None).unwrap().matrix;
    let map = map.unwrap_or_else(|| panic!("no matrix for {screen}"));
    let [width, height] = screen.pixels().sides();
    let misses = [(0.0, 0.0), (1.0, 0.0), (0.0, 1.0), (1.0, 1.0)].map(|(x, y)| {
        let truth = Point::new(
            left + x * f64::from(placed.width()),
            top + y * f64::from(placed.height()),
        );
        map.apply(Point::new(x * width, y * height)).distance(truth)
    });
    misses.into_iter().max_by(f64::total_cmp).unwrap()
}

fn the_matrix_is_right_inside_a_desktop(screens: &[&str]) {
    let (_, desktop) = &frames::generated()[1];
    let (desktop, _) = decode(desktop).unwrap();
    let mut as_webp = ImagePath::default();
    as_webp.format = Format::WebP;
    for (seed, screen) in (0..).zip(screens) {
        let chart = chart("digits", screen, seed);
        for (edge, left, top) in [(384, 900, 700), (1000, 31, 17), (2100, 0, 0)] {
            let placed = shrunk(&chart.pixels(), edge);
            let mut whole = imageops::crop_imm(&desktop, 0, 0, 2100, 2100).to_image();
            imageops::overlay(&mut whole, &placed, left, top);
            let webp = optotype_image::sweep_pixels(&[as_webp], &whole)
                .unwrap()
                .remove(0);
            for file in [&jpeg(&whole, 70), webp.bytes()] {
                let miss = worst_corner(&chart, file, &placed, [left as f64, top as f64]);
                assert!(miss < 1.0, "{screen} at {edge}: {miss}");
            }
        }
    }
}

#[test]
fn the_matrix_is_right_to_a_pixel_at_the_corners_when_enlarged_or_inside_another_screenshot() {
    the_matrix_is_right_inside_a_desktop(&["iphone-se"]);
}

#[test]
#[ignore = "a large simulation, run by .ci/acceptance"]
fn acceptance_the_matrix_is_right_inside_another_screenshot_for_several_screens() {
    the_matrix_is_right_inside_a_desktop(&["iphone-se", "wxga", "pixel-8"]);
}

#[test]
fn the_matrix_is_right_to_a_pixel_with_a_tenth_cropped_from_all_four_sides() {
    for (index, screen) in Screen::presets().keys().enumerate() {
        let chart = chart(["digits", "busy"][index % 2], screen, index as u64);
        let small = shrunk(&chart.pixels(), [384, 1024, 700][index % 3]);
        let left = small.width() / 10;
        let top = small.height() / 10;
        let width = small.width() - 2 * left;
        let height = small.height() - 2 * top;
        let cut = imageops::crop_imm(&small, left, top, width, height).to_image();
        let corner = [-f64::from(left), -f64::from(top)];
        let miss = worst_corner(&chart, &jpeg(&cut, 70), &small, corner);
        assert!(miss < 1.0, "{screen}: {miss}");
    }
}
