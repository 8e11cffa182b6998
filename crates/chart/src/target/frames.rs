//! Screenshots to time the hot path on: a phone's list, a 4K desktop, and a photograph.

use image::codecs::png::{CompressionType, FilterType, PngEncoder};
use image::{DynamicImage, Rgb, RgbImage};

use super::font::{Font, Weight};
use super::raster::{Mark, paint};
use optotype_base::geom::{Captured, Point, Rect};
use optotype_base::seeded::Draws;

/// Each frame's name, and the frame as a PNG whose rows are filtered adaptively, as most encoders do.
pub fn generated() -> Vec<(&'static str, Vec<u8>)> {
    let frames: [(_, DynamicImage); 3] = [
        ("phone-ui", lists(1320, 2868, 3.0, 1).into()),
        ("4k-ui", lists(3840, 2160, 2.0, 4).into()),
        (
            "phone-photo",
            DynamicImage::from(photograph(1320, 2868))
                .into_rgba8()
                .into(),
        ),
    ];
    let encode = |(name, pixels): (&'static str, DynamicImage)| {
        let mut file = Vec::new();
        let encoder =
            PngEncoder::new_with_quality(&mut file, CompressionType::Default, FilterType::Adaptive);
        pixels
            .write_with_encoder(encoder)
            .expect("pixels encode into memory");
        (name, file)
    };
    frames.map(encode).into()
}

/// Columns of 60 pt rows, each with an icon, a title, a line of detail and a switch.
fn lists(width: u32, height: u32, scale: f64, columns: u32) -> RgbImage {
    let (mut draws, font) = (Draws::new(1, "frames"), Font::inter(Weight::Regular));
    let letters: Vec<char> = "eeettaaooiinnsshhrrdlcumwfgypb".chars().collect();
    let (mut canvas, pitch) = (
        RgbImage::from_pixel(width, height, Rgb([242, 242, 247])),
        f64::from(width / columns) / scale,
    );
    for column in 0..columns {
        for row in 0..(f64::from(height) / scale / 60.0) as u32 {
            let at = |x: f64, y: f64| {
                Point::<Captured>::new(
                    (f64::from(column) * pitch + x) * scale,
                    (f64::from(row) * 60.0 + 20.0 + y) * scale,
                )
            };
            let between = |a: Point<Captured>, b: Point<Captured>| Rect::new(a.x, a.y, b.x, b.y);
            let [title, detail] = [2 + draws.below(3), 4 + draws.below(3)].map(|words| {
                let word = |_| {
                    let length = 2 + draws.below(7);
                    draws.string(&letters, length)
                };
                (0..words).map(word).collect::<Vec<_>>().join(" ")
            });
            let colour = [(); 3].map(|()| draws.below(256) as u8);
            let marks = [
                Mark::Box {
                    rect: between(at(12.0, 0.0), at(pitch - 12.0, 59.0)),
                    colour: [255; 3],
                },
                Mark::Disc {
                    centre: at(42.0, 30.0),
                    radius: 16.0 * scale,
                    colour,
                },
                Mark::Text {
                    text: &title,
                    font: &font,
                    em: 17.0 * scale,
                    origin: at(70.0, 27.0),
                    colour: [20; 3],
                },
                Mark::Text {
                    text: &detail,
                    font: &font,
                    em: 13.0 * scale,
                    origin: at(70.0, 44.0),
                    colour: [120; 3],
                },
                Mark::Box {
                    rect: between(at(pitch - 70.0, 18.0), at(pitch - 38.0, 42.0)),
                    colour: [52, 199, 89],
                },
                Mark::Disc {
                    centre: at(pitch - 38.0, 30.0),
                    radius: 12.0 * scale,
                    colour: [225; 3],
                },
            ];
            paint(&mut canvas, &marks);
        }
    }
    canvas
}

/// Slow changes of colour, finer texture and a sensor's grain: no two neighbours are reliably alike.
fn photograph(width: u32, height: u32) -> RgbImage {
    let mut draws = Draws::new(1, "grain");
    RgbImage::from_fn(width, height, |x, y| {
        let (x, y) = (f64::from(x), f64::from(y));
        let texture = 18.0 * (x / 9.0 + 3.0 * (y / 41.0).sin()).sin() * (y / 13.0).cos();
        Rgb([230.0, 310.0, 170.0].map(|period| {
            (128.0
                + 70.0 * (x / period + y / (540.0 - period)).sin()
                + texture
                + draws.between(-4.0, 4.0)) as u8
        }))
    })
}
