//! Screenshots to time the hot path on: a phone's list, a 4K desktop, and a photograph.

use std::array::from_fn;

use image::codecs::png::{CompressionType, FilterType, PngEncoder};
use image::{DynamicImage, RgbImage};
use optotype_base::geom::{Captured, Point, Rect, Size};
use optotype_base::seeded::Draws;

use super::font::{Font, Weight};
use super::raster::{Mark, blocks, paint};

const ROW_PT: f64 = 60.0;

/// Each frame's name, and the frame as a PNG.
pub fn generated() -> Vec<(&'static str, Vec<u8>)> {
    let photo = DynamicImage::from(photograph(1320, 2868)).into_rgba8();
    let phone = lists(1320, 2868, 3.0, 1).into();
    let desktop = lists(3840, 2160, 2.0, 4).into();
    vec![
        ("phone-ui", adaptive_png(phone, CompressionType::Level(3))),
        ("4k-ui", adaptive_png(desktop, CompressionType::Level(3))),
        // Grain has no repeats, so a search for them takes seconds and saves 1% of the bytes.
        (
            "phone-photo",
            adaptive_png(photo.into(), CompressionType::Fast),
        ),
    ]
}

/// Its rows are filtered adaptively, as most encoders do.
fn adaptive_png(pixels: DynamicImage, compression: CompressionType) -> Vec<u8> {
    let mut file = Vec::new();
    let encoder = PngEncoder::new_with_quality(&mut file, compression, FilterType::Adaptive);
    pixels
        .write_with_encoder(encoder)
        .expect("pixels encode into memory");
    file
}

/// Columns of rows, each with an icon, a title, a line of detail and a switch.
fn lists(width: u32, height: u32, scale: f64, columns: u32) -> RgbImage {
    let mut draws = Draws::new(1, "frames");
    let font = Font::inter(Weight::Regular);
    let mut canvas = blocks(Size::new(width, height), height, |_, _| [242, 242, 247]);
    let column_pt = f64::from(width / columns) / scale;
    let rows = (f64::from(height) / scale / ROW_PT) as u32;
    for column in 0..columns {
        for row in 0..rows {
            let row = ListRow {
                left: f64::from(column) * column_pt,
                top: f64::from(row) * ROW_PT + 20.0,
                width: column_pt,
                scale,
            };
            row.paint(&mut canvas, &font, &mut draws);
        }
    }
    canvas
}

/// The place of one row of a list, in points.
struct ListRow {
    left: f64,
    top: f64,
    width: f64,
    scale: f64,
}

impl ListRow {
    fn paint(&self, canvas: &mut RgbImage, font: &Font, draws: &mut Draws) {
        let title_words = 2 + draws.below(3);
        let detail_words = 4 + draws.below(3);
        let title = made_up_words(draws, title_words);
        let detail = made_up_words(draws, detail_words);
        let icon_colour = from_fn(|_| draws.below(256) as u8);

        let card = Mark::Box {
            rect: self.rect([12.0, 0.0], [self.width - 12.0, 59.0]),
            colour: [255; 3],
        };
        let icon = Mark::Disc {
            centre: self.at(42.0, 30.0),
            radius: 16.0 * self.scale,
            colour: icon_colour,
        };
        let title = Mark::Text {
            text: &title,
            font,
            em: 17.0 * self.scale,
            origin: self.at(70.0, 27.0),
            colour: [20; 3],
        };
        let detail = Mark::Text {
            text: &detail,
            font,
            em: 13.0 * self.scale,
            origin: self.at(70.0, 44.0),
            colour: [120; 3],
        };
        let track = Mark::Box {
            rect: self.rect([self.width - 70.0, 18.0], [self.width - 38.0, 42.0]),
            colour: [52, 199, 89],
        };
        let knob = Mark::Disc {
            centre: self.at(self.width - 38.0, 30.0),
            radius: 12.0 * self.scale,
            colour: [225; 3],
        };
        paint(canvas, &[card, icon, title, detail, track, knob]);
    }

    /// The pixel at so many points from the row's corner.
    fn at(&self, x: f64, y: f64) -> Point<Captured> {
        Point::new((self.left + x) * self.scale, (self.top + y) * self.scale)
    }

    fn rect(&self, [left, top]: [f64; 2], [right, bottom]: [f64; 2]) -> Rect<Captured> {
        let start = self.at(left, top);
        let end = self.at(right, bottom);
        Rect::new(start.x, start.y, end.x, end.y)
    }
}

fn made_up_words(draws: &mut Draws, count: usize) -> String {
    let letters: Vec<char> = "eeettaaooiinnsshhrrdlcumwfgypb".chars().collect();
    let mut words = Vec::new();
    for _ in 0..count {
        let length = 2 + draws.below(7);
        words.push(draws.string(&letters, length));
    }
    words.join(" ")
}

/// Slow changes of colour, finer texture and a sensor's grain: no two neighbours are reliably
/// alike.
fn photograph(width: u32, height: u32) -> RgbImage {
    const CHANNEL_PERIODS: [f64; 3] = [230.0, 310.0, 170.0];
    let mut draws = Draws::new(1, "grain");
    let mut pixels = RgbImage::new(width, height);
    let ripples = Wave::across(width, 9.0);
    let swells = CHANNEL_PERIODS.map(|period| Wave::across(width, period));
    for (y, row) in (0..height).zip(pixels.rows_mut()) {
        let y = f64::from(y);
        let ripple_phase = (3.0 * (y / 41.0).sin()).sin_cos();
        let ripple_height = 18.0 * (y / 13.0).cos();
        let swell_phases = CHANNEL_PERIODS.map(|period| (y / (540.0 - period)).sin_cos());
        for (x, pixel) in row.enumerate() {
            let texture = ripple_height * ripples.at(x, ripple_phase);
            for channel in 0..3 {
                let slow_change = 70.0 * swells[channel].at(x, swell_phases[channel]);
                let grain = draws.between(-4.0, 4.0);
                pixel[channel] = (128.0 + slow_change + texture + grain) as u8;
            }
        }
    }
    pixels
}

/// The sine and cosine of each column's angle, so that no pixel needs a sine of its own.
struct Wave(Vec<(f64, f64)>);

impl Wave {
    fn across(width: u32, period: f64) -> Self {
        let angles = (0..width).map(|x| f64::from(x) / period);
        Self(angles.map(f64::sin_cos).collect())
    }

    /// The sine of a column's angle plus a phase, given that phase's sine and cosine.
    fn at(&self, column: usize, (phase_sine, phase_cosine): (f64, f64)) -> f64 {
        let (sine, cosine) = self.0[column];
        sine * phase_cosine + cosine * phase_sine
    }
}
