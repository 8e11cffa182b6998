//! Images that are stored on their side, have a transparent page, or are damaged.

use std::path::Path;

use image::codecs::png::PngEncoder;
use image::{DynamicImage, ImageEncoder, Rgb, RgbImage, Rgba, RgbaImage};
use serde_json::json;

use crate::mock::Mock;
use crate::scripted::say;
use crate::support::{Scratch, assert_mentions, codes, files_under, list};
use crate::tools::{command, python};

fn pixels(path: &Path) -> RgbImage {
    image::open(path).unwrap().into_rgb8()
}

#[test]
#[ignore = "needs .ci/tools"]
fn every_png_and_webp_is_turned_as_pillow_turns_it() {
    let scratch = Scratch::new();
    scratch.expect(0, "render --screen 500x731@1 --out chart.png");
    let mut pillow = command(&format!("{} chart.png", python("clients/pillow_turned.py")));
    let status = pillow.current_dir(scratch.path("")).status().unwrap();
    assert!(status.success());

    let inputs = files_under(&scratch.path("in"));
    assert_eq!(inputs.len(), 48);
    for input in inputs {
        let name = input.file_stem().unwrap().display();
        let file = input.display();
        scratch.expect(0, &format!("shrink {file} --max-edge 90 --out out.png"));
        let expected = pixels(&scratch.path(&format!("expected/{name}.png")));
        assert!(pixels(&scratch.path("out.png")) == expected, "{name}");
    }
}

/// Writes a chart whose page is transparent, in three kinds of file, and one that is opaque.
fn with_transparent_charts() -> Scratch {
    let scratch = Scratch::new();
    scratch.expect(0, "render --screen 500x731@1 --out chart.png");
    let mut chart = image::open(scratch.path("chart.png")).unwrap().into_rgba8();
    chart.save(scratch.path("opaque.png")).unwrap();
    for pixel in chart.pixels_mut() {
        if pixel[0] > 200 {
            *pixel = Rgba([0; 4]);
        }
    }
    let chart = DynamicImage::from(chart);
    chart.save(scratch.path("clear.png")).unwrap();
    chart.save(scratch.path("clear.webp")).unwrap();
    chart.to_rgba16().save(scratch.path("deep.png")).unwrap();
    scratch
}

#[test]
fn a_transparent_page_is_laid_over_white_or_else_named() {
    let scratch = with_transparent_charts();
    let chart = image::open(scratch.path("clear.png")).unwrap().into_rgba8();
    let clear = chart.pixels().filter(|pixel| pixel[3] == 0).count();
    let count = format!("({clear} px)");
    let on_white = RgbImage::from_fn(500, 731, |x, y| match chart[(x, y)] {
        Rgba([_, _, _, 0]) => Rgb([255; 3]),
        Rgba([red, green, blue, _]) => Rgb([red, green, blue]),
    });
    for file in ["clear.png", "clear.webp", "deep.png"] {
        let seen = scratch.expect(1, &format!("inspect {file}"));
        assert_eq!(codes(&seen)[0], "transparent");
        assert_mentions(&seen["findings"][0]["message"], &count);

        let shrink = format!("shrink {file} --max-edge 731 --out out.png");
        assert!(codes(&scratch.expect(0, &shrink)).is_empty());
        assert!(pixels(&scratch.path("out.png")) == on_white, "{file}");

        let ran = scratch.run(&format!("{shrink} --path pillow"));
        assert_eq!(ran.status, 0);
        assert_eq!(codes(&ran.json), ["transparent"]);
        assert_mentions(&ran.stderr, &count);
        assert_mentions(&ran.stderr, "opaque background");
        assert!(pixels(&scratch.path("out.png")) == pixels(&scratch.path(file)));
    }

    assert!(codes(&scratch.expect(0, "inspect opaque.png")).is_empty());
    let batch =
        "shrink clear.png opaque.png --path pillow --max-edge 300 --threads 1 --out-dir out";
    let shrunk = scratch.expect(0, batch);
    assert_eq!(codes(&shrunk["files"][0]), ["transparent"]);
    assert!(list(&shrunk["files"][1]["findings"]).is_empty());
}

/// A transparent screenshot, stored as 200x400 and shown as 400x200 with a red square at its top right.
fn with_a_turned_and_transparent_shot() -> Scratch {
    const TURN_CLOCKWISE: &[u8] =
        b"MM\0*\0\0\0\x08\0\x01\x01\x12\0\x03\0\0\0\x01\0\x06\0\0\0\0\0\0";
    let stored = RgbaImage::from_fn(200, 400, |x, y| match x.max(y) {
        0..50 => Rgba([255, 0, 0, 255]),
        _ => Rgba([0; 4]),
    });
    let mut file = Vec::new();
    let mut encoder = PngEncoder::new(&mut file);
    encoder.set_exif_metadata(TURN_CLOCKWISE.to_vec()).unwrap();
    stored.write_with_encoder(encoder).unwrap();
    let scratch = Scratch::new();
    scratch.write("shot.png", file);
    let labels = json!([{"image": "shot.png", "instruction": "red", "bbox": [350, 0, 50, 50]}]);
    scratch.write("labels.json", labels.to_string());
    scratch
}

fn calibrate_shots(mock: &Mock, flags: &str) -> String {
    let model = mock.flags("openai/m");
    format!("calibrate --shots labels.json --bbox xywh --max-edge 400 --format png {model} {flags}")
}

#[test]
fn labelled_screenshots_are_sent_upright_and_over_white_unless_a_preset_is_named() {
    let scratch = with_a_turned_and_transparent_shot();
    for (flags, background) in [("", 255), ("--path qwen2", 255), ("--path pillow", 0)] {
        let mock = Mock::start(|_| say("(375, 25)"));
        let ran = scratch.run(&calibrate_shots(&mock, flags));
        let sent = image::load_from_memory(&mock.seen()[0].images()[0]).unwrap();
        let sent = sent.into_rgb8();
        assert_eq!(sent[(375, 25)], Rgb([255, 0, 0]), "{flags}");
        assert_eq!(sent[(25, 25)], Rgb([background; 3]), "{flags}");
        assert_eq!(ran.json["settings"][0]["shots"]["hits"], 1);
        assert_eq!(codes(&ran.json).contains(&"transparent"), background == 0);
    }
}

#[test]
fn a_run_of_screenshots_resumes_unless_it_is_known_to_have_treated_alpha_otherwise() {
    let scratch = with_a_turned_and_transparent_shot();
    let mock = Mock::start(|_| say("(375, 25)"));
    let first = scratch.run(&calibrate_shots(&mock, "--out run"));
    let as_pillow = calibrate_shots(&mock, "--out run --path pillow");
    scratch.refuses(&as_pillow, "drops_alpha");

    scratch.edit("run/run.json", "drops_alpha", "unknown");
    assert_eq!(scratch.run(&as_pillow).status, first.status);
    assert_eq!(mock.seen().len(), 1);
}

#[test]
#[ignore = "needs .ci/tools"]
fn what_pillow_refuses_as_damaged_is_refused_and_nothing_sound_is() {
    let scratch = Scratch::new();
    scratch.expect(0, "render --screen 800x600@1 --spec busy --out chart.png");
    let mut pillow = command(&format!(
        "{} chart.png",
        python("clients/pillow_damaged.py")
    ));
    let status = pillow.current_dir(scratch.path("")).status().unwrap();
    assert!(status.success());

    for (folder, status, outcome) in [("sound", 0, "files"), ("damaged", 2, "failed")] {
        let files = files_under(&scratch.path(folder));
        let names = Vec::from_iter(files.iter().map(|file| file.display().to_string()));
        let shrink = format!("shrink {} --max-edge 90 --out-dir out", names.join(" "));
        let result = scratch.expect(status, &shrink);
        assert_eq!(
            list(&result[outcome]).len(),
            files.len(),
            "{}",
            result["files"]
        );
    }
}
