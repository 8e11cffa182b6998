//! Tells an enlargement of the screenshot from a picture of the screen, by the spectra of their rows.
//!
//! Above the screenshot's finest detail, a smooth enlargement holds next to nothing, and a coarse one
//! holds a mirror image of what is below. Neither test needs the two pictures aligned.

use std::f64::consts::TAU;

use image::GrayImage;
use image::imageops::crop_imm;
use optotype_base::geom::{Captured, Rect};

/// Detail is judged if the screen has this many pixels to each of the screenshot's.
const WORTH_A_ZOOM: f64 = 1.2;
/// Each is a share of the screen's fine power, and a likeness to the mirror image. An enlargement
/// has less than the one and more than the other. A picture of the screen, however it is resized or
/// compressed, keeps over 0.2 of the power, and has a likeness under 0.3 unless its pixels are repeated.
const ENLARGED: [(f64, f64); 3] = [(0.15, 0.0), (0.45, 0.42), (f64::INFINITY, 0.72)];
const MOST_OWN_LIKENESS: f64 = 0.35;
const FREQUENCIES: u32 = 16;
const MOST_ROWS: usize = 120;

/// The real and imaginary part, for each frequency and row.
type Spectrum = Vec<(f64, f64)>;

/// `area` is the part of the chart that it shows. `times` is how many of the chart's pixels make one
/// of the screenshot's.
pub fn lacks_detail(
    zoom: &GrayImage,
    chart: &GrayImage,
    area: &Rect<Captured>,
    times: f64,
) -> bool {
    let in_screenshot = area.width() / times;
    let held = f64::from(zoom.width()).min(area.width()) / in_screenshot;
    if times < WORTH_A_ZOOM || held < WORTH_A_ZOOM {
        return times >= WORTH_A_ZOOM && held < (1.0 + WORTH_A_ZOOM) / 2.0;
    }
    let [left, top, width, height] =
        [area.left, area.top, area.width(), area.height()].map(|it| it.round() as u32);
    let truth = crop_imm(chart, left, top, width, height).to_image();
    if truth.dimensions() != (width, height) {
        return false;
    }
    // In cycles across the region. The screenshot holds one for every two of its pixels.
    let band = |from: f64, to: f64| [from, to].map(|share| share * in_screenshot / 2.0);
    let (coarse, fine) = (band(0.15, 0.45), band(1.1, (0.95 * held).min(1.5)));
    let fineness = |grey| power(&spectrum(grey, fine)) / power(&spectrum(grey, coarse));
    let kept = fineness(zoom) / fineness(&truth);

    let mirroring = |grey| {
        let above = spectrum(grey, fine);
        // The tool may have rounded the region's sides either way.
        let widths = (-4..=4).map(|halves| in_screenshot + f64::from(halves) / 2.0);
        let below = |width: f64| spectrum(grey, fine.map(|cycles| width - cycles));
        let likenesses = widths.map(|width| likeness(&above, &below(width)));
        likenesses.fold(0.0, f64::max)
    };
    // A chart whose edges fall between the screenshot's pixels is its own mirror image.
    let is_telling = mirroring(&truth) < MOST_OWN_LIKENESS;
    let mirrored = if is_telling { mirroring(zoom) } else { 0.0 };
    ENLARGED
        .iter()
        .any(|&(power, likeness)| kept < power && mirrored >= likeness)
}

fn spectrum(grey: &GrayImage, [first, last]: [f64; 2]) -> Spectrum {
    let width = (grey.width() as usize).max(1);
    let apart = (grey.height() as usize).div_ceil(MOST_ROWS).max(1);
    let mut all = Vec::new();
    for step in 0..FREQUENCIES {
        let cycles = first + (last - first) * f64::from(step) / f64::from(FREQUENCIES - 1);
        let wave = Vec::from_iter((0..width).map(|x| {
            let turn = TAU * (x as f64 + 0.5) / width as f64;
            // A Hann window keeps the ends of a row from passing for detail.
            let (weight, (sine, cosine)) = (1.0 - turn.cos(), (cycles * turn).sin_cos());
            (weight * cosine, weight * sine)
        }));
        for row in grey.chunks(width).step_by(apart) {
            let (mut real, mut imaginary) = (0.0, 0.0);
            for (&level, (cosine, sine)) in row.iter().zip(&wave) {
                real += f64::from(level) * cosine;
                imaginary += f64::from(level) * sine;
            }
            all.push((real, imaginary));
        }
    }
    all
}

fn power(spectrum: &Spectrum) -> f64 {
    spectrum
        .iter()
        .map(|(real, imaginary)| real * real + imaginary * imaginary)
        .sum()
}

/// It is 1 if the one is the other's conjugate, whatever their sizes and the phase between them.
fn likeness(one: &Spectrum, other: &Spectrum) -> f64 {
    let (mut real, mut imaginary) = (0.0, 0.0);
    for ((a, b), (c, d)) in one.iter().zip(other) {
        real += a * c - b * d;
        imaginary += a * d + b * c;
    }
    f64::hypot(real, imaginary) / (power(one) * power(other)).sqrt()
}
