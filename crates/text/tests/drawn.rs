//! Text of a known size, weight and colour is drawn, and then looked for.

use std::io::Cursor;

use ab_glyph::{Font, FontRef, point};
use image::codecs::jpeg::JpegEncoder;
use image::{Rgb, RgbImage};
use optotype_base::geom::Rect;
use optotype_targets::fonts;
use optotype_text::{Word, colours_in, find_words};
use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::RngSeed;

type Colour = [u8; 3];

const BLACK: Colour = [0; 3];
const WHITE: Colour = [255; 3];
const BLUE: Colour = [13, 110, 253];
const INKS_AND_PAPERS: &[(Colour, Colour)] = &[
    (BLACK, WHITE),
    ([230, 237, 243], [13, 17, 23]),
    (WHITE, BLUE),
    ([200, 30, 40], [255, 243, 205]),
    ([165; 3], [245; 3]),
];
/// Those of our CJK font that have many strokes. A line with none such is taken for capitals.
const IDEOGRAPHS: &str = "金年学東南雨電車間時空気";
const LABELS: &[&str] = &[
    "Save changes",
    "Billing and plans",
    "TOTAL DUE",
    "$1,204.50",
    "2024-03-17",
    "Logging (optional)",
    "jump to the query",
];

#[derive(Clone, Copy, Debug)]
struct Pen {
    is_roboto: bool,
    is_bold: bool,
    em: f32,
    ink: Colour,
    /// Red and blue are drawn a third of a pixel to either side, as for an LCD.
    is_subpixel: bool,
}

const PLAIN: Pen = Pen {
    is_roboto: false,
    is_bold: false,
    em: 14.0,
    ink: BLACK,
    is_subpixel: false,
};

impl Pen {
    fn font(self, text: &str) -> FontRef<'static> {
        let bytes = match (text.is_ascii(), self.is_roboto, self.is_bold) {
            (false, _, _) => fonts::NOTO_SANS_CJK_REGULAR,
            (_, false, false) => fonts::INTER_REGULAR,
            (_, false, true) => fonts::INTER_BOLD,
            (_, true, false) => fonts::ROBOTO_REGULAR,
            (_, true, true) => fonts::ROBOTO_BOLD,
        };
        FontRef::try_from_slice(bytes).unwrap()
    }

    /// Returns where the text ends.
    fn write(self, image: &mut RgbImage, text: &str, mut x: f32, baseline: f32) -> f32 {
        let font = self.font(text);
        let per_unit = self.em / font.units_per_em().unwrap();
        for id in text.chars().map(|character| font.glyph_id(character)) {
            for channel in 0..3 {
                let shift = f32::from(self.is_subpixel) * (1.0 - channel as f32) / 3.0;
                let glyph = id.with_scale_and_position(
                    font.height_unscaled() * per_unit,
                    point(x + shift, baseline),
                );
                let Some(outline) = font.outline_glyph(glyph) else {
                    continue;
                };
                let corner = outline.px_bounds().min;
                outline.draw(|x, y, share| {
                    let level = &mut image[(corner.x as u32 + x, corner.y as u32 + y)][channel];
                    let change =
                        (f32::from(self.ink[channel]) - f32::from(*level)) * share.min(1.0);
                    *level = (f32::from(*level) + change).round() as u8;
                });
            }
            x += font.h_advance_unscaled(id) * per_unit;
        }
        x
    }
}

fn sheet(width: u32, height: u32, paper: Colour) -> RgbImage {
    RgbImage::from_pixel(width, height, Rgb(paper))
}

fn fill(image: &mut RgbImage, colour: Colour, is_inside: impl Fn(i32, i32) -> bool) {
    for (x, y, pixel) in image.enumerate_pixels_mut() {
        if is_inside(x as i32, y as i32) {
            *pixel = Rgb(colour);
        }
    }
}

fn through_jpeg(image: &RgbImage) -> RgbImage {
    let mut bytes = Cursor::new(Vec::new());
    JpegEncoder::new_with_quality(&mut bytes, 75)
        .encode_image(image)
        .unwrap();
    image::load_from_memory(bytes.get_ref())
        .unwrap()
        .into_rgb8()
}

/// The width of the words whose size is within 15% of `em`.
fn width_at(words: &[Word], em: f32) -> f32 {
    let sized = words
        .iter()
        .filter(|word| (word.em_px as f32 / em - 1.0).abs() <= 0.15);
    sized.map(|word| word.bounds.width() as f32).sum()
}

fn distance(a: Colour, b: Colour) -> u8 {
    (0..3)
        .map(|channel| a[channel].abs_diff(b[channel]))
        .max()
        .unwrap()
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 150,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn a_label_is_found_with_its_size_and_baseline(
        label in select(LABELS),
        (ink, paper) in select(INKS_AND_PAPERS),
        points in 11.0..24.0_f32,
        scale in 1..=3_u8,
        [is_roboto, is_bold, is_subpixel, is_jpeg] in any::<[bool; 4]>(),
        left in 10.0..18.0_f32,
    ) {
        let em = points * f32::from(scale);
        let baseline = (1.5 * em).round();
        let mut image = sheet(13 * em as u32, 3 * em as u32, paper);
        let right = Pen { is_roboto, is_bold, em, ink, is_subpixel }.write(&mut image, label, left, baseline);
        let words = find_words(&if is_jpeg { through_jpeg(&image) } else { image });
        prop_assert!(width_at(&words, em) > 0.7 * (right - left), "{words:?}");
        let longest = words.iter().max_by_key(|word| word.characters).unwrap();
        prop_assert!((longest.baseline as f32 - baseline).abs() <= 1.0, "{words:?}");
    }

    #[test]
    fn a_label_keeps_its_weight_colours_and_length(
        (ink, paper) in select(INKS_AND_PAPERS),
        em in 20.0..60.0_f32,
        [is_roboto, is_bold] in any::<[bool; 2]>(),
    ) {
        let mut image = sheet(12 * em as u32, 100, paper);
        Pen { is_roboto, is_bold, em, ink, ..PLAIN }.write(&mut image, "Billing and plans", 10.0, 70.0);
        let words = find_words(&image);
        prop_assert_eq!(words.len(), 1, "{:?}", words);
        let word = &words[0];
        prop_assert_eq!((word.is_bold, word.paper), (is_bold, paper));
        prop_assert!(distance(word.ink, ink) <= 8, "{word:?}");
        prop_assert!(word.characters.abs_diff(15) <= 3, "{word:?}");
        let (found_ink, found_paper) = colours_in(&image, word.bounds).unwrap();
        prop_assert!(distance(found_ink, ink) <= 8 && found_paper == paper);
    }

    #[test]
    fn ideographs_are_sized_by_their_square(
        text in proptest::string::string_regex(&format!("[{IDEOGRAPHS}]{{8}}")).unwrap(),
        em in 16.0..48.0_f32,
    ) {
        let mut image = sheet(420, 80, WHITE);
        Pen { em, ..PLAIN }.write(&mut image, &text, 10.0, 60.0);
        let words = find_words(&image);
        prop_assert!(width_at(&words, em) > 0.6 * 8.0 * em, "{words:?}");
    }

    #[test]
    fn noise_of_any_size_has_no_text(
        (width, height, bytes) in (0..40_u32, 0..40_u32, prop::collection::vec(any::<u8>(), 4800)),
    ) {
        let image = RgbImage::from_fn(width, height, |x, y| Rgb([bytes[(y * 40 + x) as usize]; 3]));
        prop_assert_eq!(find_words(&image), []);
    }
}

#[test]
fn text_is_found_on_a_button_in_a_cell_and_above_an_underline() {
    let mut image = sheet(300, 120, WHITE);
    fill(&mut image, BLUE, |x, y| {
        (10..70).contains(&x) && (10..30).contains(&y)
    });
    let on_button = Pen {
        ink: WHITE,
        ..PLAIN
    }
    .write(&mut image, "Delete", 18.0, 25.0)
        - 18.0;
    fill(&mut image, BLACK, |x, y| {
        (45..=65).contains(&y) && (y == 45 || y == 65 || x % 140 == 10)
    });
    let in_cell = PLAIN.write(&mut image, "Quantity", 14.0, 60.0) - 14.0;
    let end = PLAIN.write(&mut image, "Forgot your password", 10.0, 95.0);
    fill(&mut image, BLACK, |x, y| {
        y == 97 && (10..end as i32).contains(&x)
    });
    let words = find_words(&image);
    for (baseline, width) in [(25.0, on_button), (60.0, in_cell), (95.0, end - 10.0)] {
        let mut line = words.clone();
        line.retain(|word| (word.baseline - baseline).abs() <= 1.0);
        assert!(
            width_at(&line, 14.0) > 0.85 * width,
            "{baseline}: {words:?}"
        );
    }
}

#[test]
fn a_plot_gives_its_labels_and_nothing_else() {
    let mut image = sheet(400, 220, WHITE);
    fill(&mut image, [200; 3], |x, y| {
        x >= 50 && (x == 50 || y % 50 == 0)
    });
    fill(&mut image, BLUE, |x, y| {
        (60..200).contains(&x) && x % 20 < 14 && (190 - x / 20 * 6..200).contains(&y)
    });
    fill(&mut image, BLACK, |x, y| {
        x > 60 && (80.0 + 25.0 * (x as f32 / 15.0).sin() - y as f32).abs() < 1.5
    });
    fill(&mut image, BLACK, |x, y| {
        x > 240 && (x % 20 - 10).pow(2) + (y - 170).pow(2) < 40
    });
    for (label, baseline) in [("750", 54.0), ("500", 104.0), ("250", 154.0)] {
        Pen { em: 11.0, ..PLAIN }.write(&mut image, label, 22.0, baseline);
    }
    let words = find_words(&image);
    assert_eq!(words.len(), 3, "{words:?}");
    assert!(width_at(&words, 11.0) > 50.0, "{words:?}");
}

#[test]
fn two_sizes_on_one_line_are_kept_apart() {
    let mut image = sheet(400, 60, WHITE);
    let end = Pen { em: 24.0, ..PLAIN }.write(&mut image, "Dashboard ", 10.0, 40.0);
    Pen { em: 15.0, ..PLAIN }.write(&mut image, "Control panel", end, 40.0);
    let words = find_words(&image);
    assert!(
        width_at(&words, 24.0) > 110.0 && width_at(&words, 15.0) > 80.0,
        "{words:?}"
    );
}

#[test]
fn blank_paper_and_bounds_off_the_image_have_no_colours() {
    let mut image = sheet(100, 40, WHITE);
    PLAIN.write(&mut image, "Hi", 2.0, 20.0);
    assert!(colours_in(&image, Rect::new(-5.0, -5.0, 30.0, 90.0)).is_some());
    assert_eq!(colours_in(&image, Rect::new(50.0, 0.0, 90.0, 40.0)), None);
    assert_eq!(colours_in(&image, Rect::new(200.0, 0.0, 300.0, 40.0)), None);
}
