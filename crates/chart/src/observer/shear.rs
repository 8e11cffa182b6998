//! Finds and undoes the slant of a buffer that was read with the wrong length of row.

use image::{GrayImage, RgbImage};
use optotype_base::finding::finding;

/// In pixels a row. Rows are commonly padded to 256 bytes.
const STEEPEST: i64 = 128;
/// Rows this far apart give the slope to a third or a quarter of a pixel, which is one byte.
const FINE_LAG: u32 = 12;
const PLAIN_MATCH: f64 = 0.75;
const ROWS_COMPARED: u32 = 48;
const COLUMNS_COMPARED: u32 = 400;

finding! {
    /// The picture slants, since its rows were read with the wrong stride. Step from row to row by
    /// the buffer's pitch, which may be more than its width.
    pub Sheared(slope: f64) = "sheared", Fault at Capture;
    let (way, length) = if slope > 0.0 { ("right", "longer") } else { ("left", "shorter") };
    let pixels = (slope.abs() * 100.0).round() / 100.0;
    message("Each row starts {pixels} px further {way} than the one above: \
             the buffer's rows are that much {length} than they were read.");
    fix("Step from row to row by the buffer's own stride (its pitch, or bytes per row), \
         and not by its width.");
}

/// How far right each row starts of the one above, by the likeliest readings. None if upright.
pub fn slopes(grey: &GrayImage) -> Vec<f64> {
    if grey.height() < ROWS_COMPARED + FINE_LAG || grey.width() < STEEPEST as u32 {
        return Vec::new();
    }
    let steepest = STEEPEST.min(i64::from(grey.width()) / 2);
    let whole = best_shift(grey, 1, -steepest..=steepest);
    let lag = i64::from(FINE_LAG);
    let fine = best_shift(grey, FINE_LAG, lag * (whole - 1)..=lag * (whole + 1));
    let mut slopes = vec![whole as f64, fine as f64 / lag as f64];
    slopes.dedup();
    slopes.retain(|&slope| slope != 0.0);
    slopes
}

/// Whether the rows match far better along the slope than straight down. Resizing after a steep
/// shear smears a chart's codes for good, and then this is all the evidence that there is.
pub fn is_plain(grey: &GrayImage, slope: f64) -> bool {
    let along = mismatch(grey, 1, slope.round() as i64);
    slope.abs() >= 2.0 && (along as f64) < PLAIN_MATCH * mismatch(grey, 1, 0) as f64
}

/// The shift at which rows best match those `lag` below them. Of equals, the least.
fn best_shift(grey: &GrayImage, lag: u32, shifts: impl Iterator<Item = i64>) -> i64 {
    let best = shifts.min_by_key(|&shift| (mismatch(grey, lag, shift), shift.abs()));
    best.unwrap_or(0)
}

fn mismatch(grey: &GrayImage, lag: u32, shift: i64) -> u64 {
    let (width, height) = grey.dimensions();
    let mut total = 0;
    for step in 0..ROWS_COMPARED {
        let y = step * (height - lag) / ROWS_COMPARED;
        for x in (0..width).step_by((width / COLUMNS_COMPARED).max(1) as usize) {
            let moved = (i64::from(x) + shift).rem_euclid(width.into()) as u32;
            total += u64::from(grey[(x, y)][0].abs_diff(grey[(moved, y + lag)][0]));
        }
    }
    total
}

/// The same pixels, in rows that are `slope` longer.
pub fn undone(pixels: &RgbImage, slope: f64) -> RgbImage {
    let (width, height) = pixels.dimensions();
    let row_length = f64::from(width) + slope;
    let mut upright = RgbImage::new(width, height);
    for (y, row) in (0..height).zip(upright.chunks_mut(3 * width as usize)) {
        let start = (f64::from(y) * row_length).round() as usize;
        let rest = pixels.as_raw().get(3 * start..).unwrap_or_default();
        let length = row.len().min(rest.len());
        row[..length].copy_from_slice(&rest[..length]);
    }
    upright
}
