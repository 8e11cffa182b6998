//! Each kind of fault, with random figures, and what must be said of it.

use image::RgbImage;
use optotype_base::finding::Finding;
use optotype_base::seeded::Draws;
use optotype_chart::screen::Screen;
use optotype_chart::target::swatches::CLEAR;
use regex::Regex;

use crate::check::analysis::Check;

pub const KINDS: usize = 17;
const SIDES: [&str; 4] = ["left", "top", "right", "bottom"];
/// From linear sRGB to linear Display P3.
const TO_P3: [[f64; 3]; 3] = [
    [0.8225, 0.1775, 0.0],
    [0.0332, 0.9668, 0.0],
    [0.0171, 0.0724, 0.9105],
];

#[derive(Clone, Copy, Debug)]
pub enum Fault {
    BlankFrame([u8; 3]),
    Band {
        side: usize,
        share: f64,
        colour: [u8; 3],
    },
    /// By how many pixels the buffer's rows are longer than they are read.
    Shear(i64),
    /// The channel that each is read from.
    Swap([usize; 3]),
    Gamma(f64),
    LimitedRange,
    Dimmed(f64),
    Profile,
    NoBackground,
    /// Left, top, width and height, in the page's pixels.
    Crop([f64; 4]),
    ScrollIgnored,
    StaleAfterClick,
    ClickScale(f64),
    ClickOffset([f64; 2]),
    FalseSize(f64),
    FalseFactor(f64),
}

impl Fault {
    pub fn drawn(kind: usize, page: Screen, draws: &mut Draws) -> Self {
        let random_colour = [0; 3].map(|_| draws.below(256) as u8);
        let colour = [[0; 3], [255; 3], random_colour][draws.below(3)];
        let sign = [-1.0, 1.0][draws.below(2)];
        let mut ratio = |least: f64, most: f64| draws.between(least, most).powf(sign);
        match kind {
            0 => Self::BlankFrame(colour),
            1 => Self::Band {
                side: draws.below(4),
                share: draws.between(0.05, 0.6),
                colour,
            },
            2 => Self::Shear(sign as i64 * (1 + draws.below(16) as i64)),
            3 => {
                Self::Swap([[2, 1, 0], [1, 0, 2], [0, 2, 1], [1, 2, 0], [2, 0, 1]][draws.below(5)])
            }
            4 => Self::Gamma(ratio(1.25, 2.2)),
            5 => Self::LimitedRange,
            6 => Self::Dimmed(draws.between(0.3, 0.9)),
            7 => Self::Profile,
            8 => Self::NoBackground,
            9 => Self::crop(page, draws),
            10 => Self::ScrollIgnored,
            11 => Self::StaleAfterClick,
            12 => Self::ClickScale(ratio(1.03, 2.0)),
            13 => Self::ClickScale([2.0, 3.0][draws.below(2)]),
            14 => Self::ClickOffset(
                page.points()
                    .map(|side| sign * draws.between(10.0, 0.1 * side + 10.0)),
            ),
            15 => Self::FalseSize(ratio(1.05, 2.0)),
            _ => Self::FalseFactor(ratio(1.1, 3.0)),
        }
    }

    /// From a quarter of the page's area to nine tenths of each side.
    fn crop(page: Screen, draws: &mut Draws) -> Self {
        let across = draws.between(0.35, 0.9);
        let down = draws.between(0.25 / across, 0.9).max(0.35);
        let [width, height] = page.pixels().sides();
        let left = draws.between(0.0, 1.0 - across) * width;
        let top = draws.between(0.0, 1.0 - down) * height;
        Self::Crop([left, top, across * width, down * height].map(f64::floor))
    }

    /// Whether both can be seen at once. A blank frame hides all else, and a shear all but colours.
    pub fn goes_with(self, other: Self) -> bool {
        let hides = |one: Self, other: Self| match one {
            Self::BlankFrame(_) => true,
            Self::Shear(_) => !matches!(other.code(), "channels_swapped" | "tone_changed"),
            // The band may be outside it.
            Self::Crop(_) => matches!(other, Self::Band { .. }),
            // The factor may be the right one.
            Self::ClickScale(_) => matches!(other, Self::FalseFactor(_)),
            _ => false,
        };
        self.code() != other.code() && !hides(self, other) && !hides(other, self)
    }

    pub fn code(self) -> &'static str {
        match self {
            Self::BlankFrame(_) => "blank_frame",
            Self::Band { .. } => "partly_blank",
            Self::Shear(_) => "sheared",
            Self::Swap(_) => "channels_swapped",
            Self::Gamma(_) | Self::LimitedRange | Self::Dimmed(_) | Self::Profile => "tone_changed",
            Self::NoBackground => "transparent",
            Self::Crop(_) => "cropped",
            Self::ScrollIgnored => "scroll_ignored",
            Self::StaleAfterClick => "stale_frame",
            Self::ClickScale(_) => "click_scale",
            Self::ClickOffset(_) => "click_offset",
            Self::FalseSize(_) | Self::FalseFactor(_) => "wrong_claim",
        }
    }

    pub fn spoil_page(self, page: &mut RgbImage) {
        match self {
            Self::NoBackground => blacken_background(page),
            Self::Band {
                side,
                share,
                colour,
            } => {
                let [width, height] = [page.width(), page.height()].map(|side| side as usize);
                let [across, down] = [width, height].map(|length| (share * length as f64) as usize);
                let columns = [0..across, 0..width, width - across..width, 0..width];
                let rows = [0..height, 0..down, 0..height, height - down..height];
                for row in &mut Vec::from_iter(page.chunks_mut(3 * width))[rows[side].clone()] {
                    row.as_chunks_mut().0[columns[side].clone()].fill(colour);
                }
            }
            _ => {}
        }
    }

    pub fn spoil_capture(self, captured: &mut RgbImage) {
        match self {
            Self::BlankFrame(colour) => captured.as_chunks_mut().0.fill(colour),
            Self::Shear(padding) => {
                let (width, height) = captured.dimensions();
                let stride = 3 * (i64::from(width) + padding) as usize;
                let mut buffer = Vec::new();
                for row in captured.chunks(3 * width as usize) {
                    let start = buffer.len();
                    buffer.extend_from_slice(row);
                    buffer.resize(start + stride, 0);
                }
                buffer.resize(captured.len(), 0);
                *captured = RgbImage::from_raw(width, height, buffer).unwrap();
            }
            _ => {}
        }
    }

    pub fn spoil_colours(self, pixels: &mut RgbImage) {
        let curve = |level: f64| match self {
            Self::Gamma(gamma) => 255.0 * (level / 255.0).powf(gamma),
            Self::LimitedRange => 16.0 + level * 219.0 / 255.0,
            Self::Dimmed(share) => share * level,
            _ => level,
        };
        let pixels = pixels.as_chunks_mut::<3>().0;
        match self {
            Self::Swap([red, green, blue]) => {
                for pixel in pixels {
                    *pixel = [pixel[red], pixel[green], pixel[blue]];
                }
            }
            Self::Profile => in_display_p3(pixels),
            _ if self.code() == "tone_changed" => {
                let table =
                    Vec::from_iter((0..=255).map(|level| curve(f64::from(level)).round() as u8));
                for level in pixels.as_flattened_mut() {
                    *level = table[*level as usize];
                }
            }
            _ => {}
        }
    }

    /// Whether its finding gives the figures that it was made with.
    pub fn is_told_by(
        self,
        finding: &Finding,
        check: &Check,
        page: Screen,
        shrink: [f64; 2],
    ) -> bool {
        let says = |words: &str| finding.message.contains(words);
        let gives = |pattern: &str, expected: &[f64], slack: f64| {
            let figures = figures(pattern, &finding.message);
            let is_near = |(given, truth): (&f64, &f64)| (given - truth).abs() <= slack;
            figures.len() == expected.len() && figures.iter().zip(expected).all(is_near)
        };
        let scale = page.scale();
        match self {
            Self::Band { side, share, .. } => gives(
                &format!(r"blank: the {} (\d+)%[^,]*$", SIDES[side]),
                &[100.0 * share],
                2.0,
            ),
            Self::Shear(padding) => {
                let way = if padding > 0 { "right" } else { "left" };
                let slope = padding.abs() as f64 * shrink[0] / shrink[1];
                gives(&format!(r"([\d.]+) px further {way}"), &[slope], 0.2)
            }
            Self::Swap(order) => {
                let names = ["red", "green", "blue"];
                let mut moved = (0..3).filter(|&to| order[to] != to);
                moved.all(|to| says(&format!("{} arrives as {}", names[order[to]], names[to])))
            }
            Self::Gamma(gamma) => gives(r"gamma of (\d+\.\d+)", &[gamma], 0.05 * gamma),
            Self::LimitedRange => says("limited range"),
            Self::Dimmed(share) => gives(r"dimmed to (\d+)%", &[100.0 * share], 2.0),
            Self::Profile => says("colour profile"),
            Self::Crop([left, top, width, height]) => {
                let expected = [width, height, left, top].map(|pixels| pixels / scale);
                gives(r"shows (\d+)x(\d+) from \((\d+), (\d+)\)", &expected, 2.0)
            }
            Self::StaleAfterClick => says("after a click"),
            Self::ClickScale(gain) => check
                .round_trip
                .is_some_and(|trip| trip.iter().all(|axis| (axis / gain - 1.0).abs() < 0.01)),
            Self::ClickOffset(points) => gives(r"land \((-?\d+), (-?\d+)\) pt", &points, 3.0),
            Self::FalseFactor(factor) => says(&format!("by {factor:.2}")),
            Self::FalseSize(_) => says(&format!("the image is {}", check.delivered.unwrap())),
            Self::BlankFrame(_) | Self::NoBackground | Self::ScrollIgnored => true,
        }
    }
}

/// The numbers that a pattern's groups match.
pub fn figures(pattern: &str, text: &str) -> Vec<f64> {
    let found = Regex::new(pattern).unwrap().captures(text);
    let groups = found
        .iter()
        .flat_map(|found| found.iter().skip(1).flatten());
    groups
        .map(|group| group.as_str().parse().unwrap())
        .collect()
}

/// Turns the page's clear colour black, as a capture with no background does.
fn blacken_background(page: &mut RgbImage) {
    for pixel in page.as_chunks_mut::<3>().0 {
        if pixel[0] == CLEAR[0] && pixel[1] == CLEAR[1] {
            *pixel = [0; 3];
        }
    }
}

fn in_display_p3(pixels: &mut [[u8; 3]]) {
    let linear = Vec::from_iter((0..=255).map(|level| (f64::from(level) / 255.0).powf(2.2)));
    let mut last = ([0; 3], [0; 3]);
    for pixel in pixels {
        if *pixel != last.0 {
            let [red, green, blue] = pixel.map(|level| linear[level as usize]);
            let mixed = TO_P3.map(|[r, g, b]| r * red + g * green + b * blue);
            last = (
                *pixel,
                mixed.map(|light| (255.0 * light.powf(1.0 / 2.2)).round() as u8),
            );
        }
        *pixel = last.1;
    }
}
