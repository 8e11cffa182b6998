//! Images that are stored on their side, or have a transparent page.

use std::path::Path;

use image::{DynamicImage, RgbImage, Rgba};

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
fn a_transparent_page_is_named_and_an_opaque_one_is_not() {
    let scratch = with_transparent_charts();
    let chart = image::open(scratch.path("clear.png")).unwrap().into_rgba8();
    let clear = chart.pixels().filter(|pixel| pixel[3] == 0).count();
    let count = format!("({clear} px)");
    for file in ["clear.png", "clear.webp", "deep.png"] {
        let seen = scratch.expect(1, &format!("inspect {file}"));
        assert_eq!(codes(&seen)[0], "transparent");
        assert_mentions(&seen["findings"][0]["message"], &count);

        let ran = scratch.run(&format!("shrink {file} --max-edge 731 --out out.png"));
        assert_eq!(ran.status, 0);
        assert_eq!(codes(&ran.json), ["transparent"]);
        assert_mentions(&ran.stderr, &count);
        assert_mentions(&ran.stderr, "opaque background");
        assert!(pixels(&scratch.path("out.png")) == pixels(&scratch.path(file)));
    }

    assert!(codes(&scratch.expect(0, "inspect opaque.png")).is_empty());
    let batch = "shrink clear.png opaque.png --max-edge 300 --threads 1 --out-dir out";
    let shrunk = scratch.expect(0, batch);
    assert_eq!(codes(&shrunk["files"][0]), ["transparent"]);
    assert!(list(&shrunk["files"][1]["findings"]).is_empty());
}
