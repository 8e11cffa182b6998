//! Findings that no larger scenario comes upon.

use image::{RgbImage, imageops};

use crate::mock::{Mock, answer_from, answer_in_pixels};
use crate::scripted::say;
use crate::support::{Scratch, assert_finds, codes};

/// The codes of what `inspect` finds in a chart that was changed so.
fn found_after(change: impl Fn(RgbImage) -> RgbImage) -> Vec<String> {
    let scratch = Scratch::new();
    scratch.expect(0, "render --screen 800x600@1 --seed 1 --out chart.png");
    let chart = image::open(scratch.path("chart.png")).unwrap().into_rgb8();
    change(chart).save(scratch.path("changed.png")).unwrap();
    let seen = scratch.expect(1, "inspect changed.png");
    codes(&seen).into_iter().map(String::from).collect()
}

#[test]
fn a_black_frame_is_blank() {
    let black = |_| RgbImage::new(800, 600);
    assert_eq!(found_after(black), ["no_chart", "blank_frame"]);
}

#[test]
fn rows_that_are_read_too_short_are_sheared() {
    let misread = |chart: RgbImage| RgbImage::from_raw(796, 600, chart.into_raw()).unwrap();
    assert_eq!(found_after(misread), ["sheared"]);
}

#[test]
fn a_chart_with_one_marker_out_of_place_is_distorted() {
    let stitched = |mut chart: RgbImage| {
        let marker = imageops::crop_imm(&chart, 0, 325, 70, 65).to_image();
        imageops::replace(&mut chart, &marker, 4, 325);
        chart
    };
    assert_eq!(found_after(stitched), ["distorted"]);
}

#[test]
fn a_chart_that_shows_only_its_code_has_lost_its_markers() {
    let covered = |chart: RgbImage| {
        let code = imageops::crop_imm(&chart, 600, 150, 120, 300).to_image();
        let mut paper = RgbImage::from_pixel(800, 600, [255; 3].into());
        imageops::replace(&mut paper, &code, 600, 150);
        paper
    };
    assert_eq!(found_after(covered), ["markers_lost"]);
}

#[test]
fn a_jpeg_with_its_own_tables_is_noted() {
    let scratch = Scratch::new();
    scratch.expect(0, "render --screen 800x600@1 --seed 1 --out chart.png");
    scratch.expect(0, "shrink chart.png --max-edge 800 --out sent.jpg");
    assert!(codes(&scratch.expect(0, "inspect sent.jpg")).is_empty());
    let mut jpeg = scratch.bytes("sent.jpg");
    let tables = jpeg.windows(2).position(|two| two == [0xff, 0xdb]).unwrap();
    // The step of the finest detail, after the marker, its length and the table's number.
    jpeg[tables + 5 + 63] += 9;
    scratch.write("sent.jpg", jpeg);
    let seen = scratch.expect(0, "inspect sent.jpg");
    assert_eq!(codes(&seen), ["custom_jpeg_tables"]);
}

#[test]
fn y_before_x_on_a_square_of_a_thousand_pixels_is_noted_twice() {
    let mock = Mock::start(|seen| answer_from(&seen.images()[0], seen, |x, y, _, _| [y, x]));
    let model = mock.flags("openai/m");
    let flags = "--measure pointing --screen 1000x1000@1 --max-edge 1000 --charts 2";
    let result = Scratch::new().expect(0, &format!("calibrate {model} {flags}"));
    assert_eq!(codes(&result), ["ambiguous_convention", "axis_order"]);
}

const SMALL_READING: &str = "--measure reading --screen 800x600@1 --max-edge 800 --out run";

#[test]
fn one_empty_reply_is_unusable_and_too_few() {
    let mock = Mock::start(|_| say(""));
    let model = mock.flags("openai/m");
    let line = format!("calibrate {model} {SMALL_READING} --charts 1");
    let result = Scratch::new().expect(3, &line);
    assert_finds(&result, "unusable_replies");
    assert_finds(&result, "too_few_charts");
}

#[test]
fn replies_from_two_models_are_noted() {
    let (scratch, mock) = (Scratch::new(), Mock::start(answer_in_pixels));
    let model = mock.flags("openai/m");
    scratch.expect(0, &format!("calibrate {model} {SMALL_READING} --charts 2"));
    let mut rows = scratch.rows("run/trials.jsonl");
    rows[0]["reply"]["model"] = "another".into();
    scratch.write_rows("run/trials.jsonl", rows);
    assert_finds(&scratch.expect(0, "report run"), "mixed_models");
}
