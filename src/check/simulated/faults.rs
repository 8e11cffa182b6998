//! Faults of the image and of what is said beside it, with random figures.

use image::RgbImage;
use optotype_base::finding::Finding;
use optotype_base::geom::{Rect, Size};
use optotype_base::seeded::Draws;
use optotype_chart::screen::Screen;
use optotype_chart::target::swatches::CLEAR;

use super::stack::{Draw, Quirk, Stack, gives, ratio};
use crate::check::analysis::Check;

pub const FAULTS: &[Draw] = &[
    |stack, draws| stack.add(Fault::BlankFrame(colour(draws))),
    |stack, draws| {
        stack.add(Fault::Band {
            side: draws.below(4),
            share: draws.between(0.05, 0.6),
            colour: colour(draws),
        })
    },
    |stack, draws| {
        stack.add(Fault::Shear(
            [-1, 1][draws.below(2)] * (1 + draws.below(16) as i64),
        ))
    },
    |stack, draws| stack.add(Fault::Swap(SWAPS[draws.below(SWAPS.len())])),
    |stack, draws| stack.add(Fault::Gamma(ratio(draws, 1.25, 2.2))),
    |stack, _| stack.add(Fault::LimitedRange),
    |stack, draws| stack.add(Fault::Dimmed(draws.between(0.3, 0.9))),
    |stack, _| stack.add(Fault::Profile),
    |stack, _| stack.add(Fault::NoBackground),
    |stack, draws| {
        // It is in pixels of a page of this size.
        (stack.offered.resize, stack.offered.turn) = (false, false);
        stack.add(Fault::crop(stack.page, draws))
    },
    |stack, _| stack.add(Fault::StaleAfterClick),
    |stack, draws| stack.add(Fault::FalseSize(ratio(draws, 1.05, 2.0))),
    |stack, draws| stack.add(Fault::FalseFactor(ratio(draws, 1.1, 3.0))),
];
const SWAPS: [[usize; 3]; 5] = [[2, 1, 0], [1, 0, 2], [0, 2, 1], [1, 2, 0], [2, 0, 1]];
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
    StaleAfterClick,
    FalseSize(f64),
    FalseFactor(f64),
}

fn colour(draws: &mut Draws) -> [u8; 3] {
    let any = [0; 3].map(|_| draws.below(256) as u8);
    [[0; 3], [255; 3], any][draws.below(3)]
}

impl Fault {
    /// From a quarter of the page's area to nine tenths of each side.
    fn crop(page: Screen, draws: &mut Draws) -> Self {
        let across = draws.between(0.35, 0.9);
        let down = draws.between(0.25 / across, 0.9).max(0.35);
        let [width, height] = page.pixels().sides();
        let left = draws.between(0.0, 1.0 - across) * width;
        let top = draws.between(0.0, 1.0 - down) * height;
        Self::Crop([left, top, across * width, down * height].map(f64::floor))
    }
}

impl Quirk for Fault {
    fn hides(&self, code: &str) -> bool {
        match self {
            Self::BlankFrame(_) => true,
            Self::Shear(_) => !matches!(code, "channels_swapped" | "tone_changed"),
            // A band may be outside it, and it cannot be resized.
            Self::Crop(_) => matches!(
                code,
                "partly_blank" | "resize_failed" | "click_after_resize"
            ),
            Self::Band { .. } | Self::NoBackground => code.starts_with("zoom"),
            _ => false,
        }
    }

    fn captured(&self) -> Option<Rect<()>> {
        match *self {
            Self::Crop([x, y, across, down]) => Some(Rect::new(x, y, x + across, y + down)),
            _ => None,
        }
    }

    fn lags_after_a_click(&self) -> bool {
        matches!(self, Self::StaleAfterClick)
    }

    fn words(&self, image: Size) -> Option<String> {
        match *self {
            Self::FalseSize(ratio) => {
                let [width, height] = image.sides().map(|side| side * ratio);
                Some(format!("Screenshot size: {width:.0}x{height:.0}"))
            }
            Self::FalseFactor(factor) => Some(format!("Multiply coordinates by {factor:.2}.")),
            _ => None,
        }
    }

    fn code(&self) -> Option<&'static str> {
        Some(match self {
            Self::BlankFrame(_) => "blank_frame",
            Self::Band { .. } => "partly_blank",
            Self::Shear(_) => "sheared",
            Self::Swap(_) => "channels_swapped",
            Self::Gamma(_) | Self::LimitedRange | Self::Dimmed(_) | Self::Profile => "tone_changed",
            Self::NoBackground => "transparent",
            Self::Crop(_) => "cropped",
            Self::StaleAfterClick => "stale_frame",
            Self::FalseSize(_) | Self::FalseFactor(_) => "wrong_claim",
        })
    }

    fn spoil_page(&self, page: &mut RgbImage) {
        match *self {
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

    fn spoil_capture(&self, captured: &mut RgbImage) {
        match *self {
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

    fn spoil_colours(&self, pixels: &mut RgbImage) {
        let curve = |level: f64| match *self {
            Self::Gamma(gamma) => 255.0 * (level / 255.0).powf(gamma),
            Self::LimitedRange => 16.0 + level * 219.0 / 255.0,
            Self::Dimmed(share) => share * level,
            _ => level,
        };
        let pixels = pixels.as_chunks_mut::<3>().0;
        match *self {
            Self::Swap([red, green, blue]) => {
                for pixel in pixels {
                    *pixel = [pixel[red], pixel[green], pixel[blue]];
                }
            }
            Self::Profile => in_display_p3(pixels),
            _ if self.code() == Some("tone_changed") => {
                let table =
                    Vec::from_iter((0..=255).map(|level| curve(f64::from(level)).round() as u8));
                for level in pixels.as_flattened_mut() {
                    *level = table[*level as usize];
                }
            }
            _ => {}
        }
    }

    fn is_told_by(&self, finding: &Finding, check: &Check, stack: &Stack) -> bool {
        let says = |words: &str| finding.message.contains(words);
        let gives =
            |pattern: &str, expected: &[f64], slack| gives(finding, pattern, expected, slack);
        let (page, shrink) = (stack.page, stack.shrink);
        let scale = page.scale();
        match *self {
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
            Self::FalseFactor(factor) => says(&format!("by {factor:.2}")),
            Self::FalseSize(_) => says(&format!("the image is {}", check.delivered.unwrap())),
            Self::BlankFrame(_) | Self::NoBackground => true,
        }
    }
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
