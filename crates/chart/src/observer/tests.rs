//! Charts are damaged here by the `image` crate's own resizer and encoder, which share no code with the path.

use image::{RgbImage, imageops};

use super::*;
use optotype_base::geom::Point;
use optotype_image::encode_png;

fn chart(spec: &str, screen: &str, seed: u64) -> Chart {
    Chart::new(
        &Spec::load(spec).unwrap(),
        screen.parse().unwrap(),
        seed,
        11.0,
    )
    .unwrap()
}

fn jpeg(pixels: &RgbImage, quality: u8) -> Vec<u8> {
    let mut bytes = Vec::new();
    pixels
        .write_with_encoder(image::codecs::jpeg::JpegEncoder::new_with_quality(
            &mut bytes, quality,
        ))
        .unwrap();
    bytes
}

fn shrunk(pixels: &RgbImage, edge: u32) -> RgbImage {
    let long = pixels.width().max(pixels.height());
    imageops::resize(
        pixels,
        pixels.width() * edge / long,
        pixels.height() * edge / long,
        imageops::Lanczos3,
    )
}

/// `moved` takes a position as fractions of the chart to where it should be found.
#[track_caller]
fn survives(
    chart: &Chart,
    file: &[u8],
    fewest: usize,
    codes: &[&str],
    moved: impl Fn(f64, f64) -> (f64, f64),
) {
    let case = format!("{:?} {codes:?}", chart.identity);
    let seen = inspect(file, None).unwrap();
    let size = chart.identity.screen.pixels();
    assert_eq!(
        seen.chart.map(|code| (code.seed, code.size)),
        Some((chart.identity.seed, size)),
        "{case}"
    );
    assert!(
        seen.markers.len() >= fewest,
        "{case}: {} markers",
        seen.markers.len()
    );
    for found in &seen.markers {
        let drawn = chart
            .markers()
            .iter()
            .find(|marker| marker.label == found.label)
            .unwrap()
            .at;
        let (x, y) = moved(
            drawn.x / f64::from(size.width),
            drawn.y / f64::from(size.height),
        );
        assert!(
            found.at.distance(Point::new(x, y)) < 0.5,
            "{case}: {found:?} is not at ({x}, {y})"
        );
        assert!(
            seen.matrix.unwrap().apply(drawn).distance(Point::new(x, y)) < 0.5,
            "{case}"
        );
    }
    assert_eq!(
        seen.findings
            .iter()
            .map(|finding| finding.code)
            .collect::<Vec<_>>(),
        codes,
        "{case}"
    );
}

#[test]
fn code_and_markers_survive_every_promised_kind_of_damage() {
    let cases = [
        ("digits", "iphone-17-pro-max"),
        ("busy", "desktop-1080p"),
        ("dark", "pixel-8-landscape"),
        ("cjk", "ipad"),
        ("low-contrast", "1000x1000@1"),
        ("busy", "iphone-se"),
    ];
    for (index, (spec, screen)) in cases.into_iter().enumerate() {
        let chart = chart(spec, screen, u64::MAX / 5 * index as u64);
        let full = chart.pixels();
        for (edge, quality) in [(384, 70), (1024, 30)] {
            let small = shrunk(&full, edge);
            let (width, height) = small.dimensions();
            let (w, h) = (f64::from(width), f64::from(height));
            let file = |pixels: &RgbImage| jpeg(pixels, quality);
            survives(&chart, &file(&small), 18, &[], |x, y| (x * w, y * h));
            let grey = image::DynamicImage::from(imageops::grayscale(&small)).into_rgb8();
            survives(&chart, &file(&grey), 18, &[], |x, y| (x * w, y * h));
            survives(
                &chart,
                &file(&imageops::rotate90(&small)),
                18,
                &["rotated"],
                |x, y| (h - y * h, x * w),
            );
            survives(
                &chart,
                &file(&imageops::rotate180(&small)),
                18,
                &["rotated"],
                |x, y| (w - x * w, h - y * h),
            );
            survives(
                &chart,
                &file(&imageops::rotate270(&small)),
                18,
                &["rotated"],
                |x, y| (y * h, w - x * w),
            );
            survives(
                &chart,
                &file(&imageops::flip_horizontal(&small)),
                18,
                &["mirrored"],
                |x, y| (w - x * w, y * h),
            );

            let stretched = imageops::resize(&full, 700, 420, imageops::Triangle);
            survives(&chart, &file(&stretched), 18, &["stretched"], |x, y| {
                (x * 700.0, y * 420.0)
            });
            for bar in [0, 255] {
                let mut padded = RgbImage::from_pixel(width + 120, height + 30, [bar; 3].into());
                imageops::overlay(&mut padded, &small, 60, 0);
                survives(&chart, &file(&padded), 18, &["bars"], |x, y| {
                    (x * w + 60.0, y * h)
                });
            }
            let (across, down) = (width.div_ceil(10), height.div_ceil(10));
            for (left, top, right, bottom) in [
                (across, 0, 0, 0),
                (0, down, 0, 0),
                (0, 0, across, 0),
                (0, 0, 0, down),
            ] {
                let cut = imageops::crop_imm(
                    &small,
                    left,
                    top,
                    width - left - right,
                    height - top - bottom,
                )
                .to_image();
                survives(&chart, &file(&cut), 12, &["cropped"], |x, y| {
                    (x * w - f64::from(left), y * h - f64::from(top))
                });
            }
        }
    }
}

#[test]
fn markers_are_found_within_half_a_pixel_at_the_smallest_promised_size_for_many_seeds() {
    let path = optotype_image::ImagePath::default().with_max_edge(Some(384));
    for (seed, screen) in (0..).zip(Screen::presets().keys().cycle().take(63)) {
        let chart = chart(["digits", "dark", "busy"][seed as usize / 21], screen, seed);
        let small = path.deliver(&chart.pixels()).unwrap();
        let [w, h] = small.size().sides();
        survives(&chart, small.bytes(), 18, &[], |x, y| (x * w, y * h));
    }
}

#[test]
fn every_built_in_spec_is_read_in_full_when_large_and_turned() {
    for spec in Spec::built_in_names() {
        let pixels = imageops::rotate90(&shrunk(&chart(&spec, "iphone-se", 5).pixels(), 1200));
        let lines = inspect(&jpeg(&pixels, 90), None).unwrap().lines;
        assert_eq!(lines.len(), 9);
        assert!(
            lines
                .iter()
                .all(|line| line.read.as_ref() == Some(&line.text)),
            "{spec}: {lines:?}"
        );
    }
}

#[test]
fn the_reader_falls_to_chance_on_blanked_text() {
    let (mut right, mut characters) = (0, 0);
    for seed in 0..10 {
        let mut blank = chart("digits", "iphone-se", seed);
        blank.lines.iter_mut().for_each(|line| line.text.clear());
        for line in inspect(&encode_png(&blank.pixels()).bytes, None)
            .unwrap()
            .lines
        {
            let read = line.read.unwrap();
            assert_ne!(read, line.text);
            right += read
                .chars()
                .zip(line.text.chars())
                .filter(|(a, b)| a == b)
                .count();
            characters += line.text.len();
        }
    }
    // One in eight of 450 is 56, with a standard deviation of 7.
    assert!(
        characters == 450 && (35..=77).contains(&right),
        "{right} of {characters}"
    );
}

#[test]
fn the_reader_reports_the_pixels_even_when_they_contradict_the_seed() {
    let mut forged = chart("digits", "iphone-se", 1);
    forged.lines[0].text = "24689".into();
    assert_eq!(
        inspect(&forged.png(), None).unwrap().lines[0]
            .read
            .as_deref(),
        Some("24689")
    );
}

#[test]
fn images_without_a_chart_have_none() {
    let mut draws = optotype_base::seeded::Draws::new(1, "noise");
    let noise = RgbImage::from_fn(400, 300, |_, _| [draws.below(256) as u8; 3].into());
    for pixels in [noise, RgbImage::new(1, 1), RgbImage::new(300, 300)] {
        let seen = inspect(&encode_png(&pixels).bytes, None).unwrap();
        assert!(seen.chart.is_none() && seen.findings[0].code == "no_chart");
    }
}

#[test]
fn the_matrix_is_right_to_a_pixel_at_the_corners_when_enlarged_or_inside_another_screenshot() {
    let desktop = decode(&crate::target::frames::generated()[1].1).unwrap().0;
    for (seed, screen) in (0..).zip(["iphone-se", "wxga", "pixel-8"]) {
        let chart = chart("digits", screen, seed);
        for (edge, left, top) in [(384, 900, 700), (1000, 31, 17), (2100, 0, 0)] {
            let placed = shrunk(&chart.pixels(), edge);
            let mut whole = imageops::crop_imm(&desktop, 0, 0, 2100, 2100).to_image();
            imageops::overlay(&mut whole, &placed, left, top);
            let mut as_webp = optotype_image::ImagePath::default();
            as_webp.format = optotype_image::Format::WebP;
            let webp = as_webp.deliver(&whole).unwrap();
            for file in [jpeg(&whole, 70), webp.bytes().into()] {
                let map = inspect(&file, None).unwrap().matrix.unwrap();
                let [width, height] = chart.identity.screen.pixels().sides();
                for (x, y) in [(0.0, 0.0), (1.0, 0.0), (0.0, 1.0), (1.0, 1.0)] {
                    let corner = Point::new(
                        left as f64 + x * f64::from(placed.width()),
                        top as f64 + y * f64::from(placed.height()),
                    );
                    assert!(
                        map.apply(Point::new(x * width, y * height))
                            .distance(corner)
                            < 1.0,
                        "{screen} at {edge}"
                    );
                }
            }
        }
    }
}

#[test]
fn the_matrix_is_right_to_a_pixel_with_a_tenth_cropped_from_all_four_sides() {
    for (seed, screen) in (0..).zip(Screen::presets().keys()) {
        let chart = chart(["digits", "busy"][seed as usize % 2], screen, seed);
        let small = shrunk(&chart.pixels(), [384, 1024, 700][seed as usize % 3]);
        let (left, top) = (small.width() / 10, small.height() / 10);
        let cut = imageops::crop_imm(
            &small,
            left,
            top,
            small.width() - 2 * left,
            small.height() - 2 * top,
        )
        .to_image();
        let map = inspect(&jpeg(&cut, 70), None)
            .unwrap()
            .matrix
            .unwrap_or_else(|| panic!("{screen}"));
        let [width, height] = chart.identity.screen.pixels().sides();
        for (x, y) in [(0.0, 0.0), (1.0, 1.0)] {
            let corner = Point::new(
                x * f64::from(small.width()) - f64::from(left),
                y * f64::from(small.height()) - f64::from(top),
            );
            let miss = map
                .apply(Point::new(x * width, y * height))
                .distance(corner);
            assert!(miss < 1.0, "{screen}: {miss}");
        }
    }
}
