//! `shrink` and `bench`.

use std::fs;
use std::path::Path;

use serde_json::json;

use crate::support::{Scratch, files_under, list, number};
use crate::tools::{command, python};

#[track_caller]
fn assert_pixels_within(levels: u8, ours: &Path, theirs: &Path) {
    let name = ours.display();
    let ours = image::open(ours).unwrap().into_rgb8();
    let theirs = image::open(theirs).unwrap().into_rgb8();
    assert_eq!(ours.dimensions(), theirs.dimensions(), "{name}");
    let gaps = ours.iter().zip(theirs.iter()).map(|(a, b)| a.abs_diff(*b));
    assert!(gaps.max().unwrap() <= levels, "{name}");
}

#[test]
#[ignore = "needs .ci/tools"]
fn every_kind_of_input_comes_out_as_pillow_makes_it() {
    let scratch = Scratch::new();
    scratch.expect(0, "render --screen 500x731@1 --spec busy --out chart.png");
    let mut pillow = command(&format!("{} chart.png", python("clients/pillow_files.py")));
    let status = pillow.current_dir(scratch.path("")).status().unwrap();
    assert!(status.success());

    let inputs: Vec<String> = files_under(&scratch.path("in"))
        .iter()
        .map(|file| file.display().to_string())
        .collect();
    let shrink = format!("shrink {} --max-edge 300 --out-dir out", inputs.join(" "));
    for format in ["jpeg", "png"] {
        let result = scratch.expect(0, &format!("{shrink} --format {format}"));
        assert_eq!(list(&result["files"]).len(), 19);
    }

    for ours in files_under(&scratch.path("out")) {
        let name = ours.file_name().unwrap().to_string_lossy();
        let theirs = scratch.path(&format!("expected/{name}"));
        let came_from_jpeg = name.starts_with("turned");
        if name.ends_with(".png") {
            // Two JPEG decoders may differ by a level, and Lanczos can add another.
            let levels = if came_from_jpeg { 2 } else { 0 };
            assert_pixels_within(levels, &ours, &theirs);
        } else if !came_from_jpeg {
            assert!(
                fs::read(&ours).unwrap() == fs::read(theirs).unwrap(),
                "{name}"
            );
        }
    }
}

#[test]
fn a_bad_file_is_reported_the_rest_finish_and_no_input_is_lost() {
    let scratch = Scratch::new();
    scratch.expect(0, "render --out a.png");
    let whole = scratch.bytes("a.png");
    scratch.write("b.png", &whole[..whole.len() / 2]);
    scratch.write("c.jpg", &whole);

    let batch = "shrink a.png b.png c.jpg d.png --max-edge 1536 --threads 2 --out-dir out";
    let result = scratch.expect(2, batch);
    assert_eq!(result["files"][1]["size"], json!([706, 1535]));
    assert_eq!(result["failed"][0]["input"], "b.png");
    assert_eq!(files_under(&scratch.path("out")).len(), 2);

    scratch.refuses(
        "shrink a.png c.jpg --max-edge 512 --out-dir .",
        "would be overwritten",
    );
    scratch.refuses(
        "shrink a.png out/a.jpg --max-edge 512 --out-dir other",
        "would both be written",
    );
    assert!(scratch.bytes("c.jpg") == whole);
}

#[test]
fn bench_shows_what_a_fast_filter_destroys() {
    let scratch = Scratch::new();
    scratch.expect(0, "render --out mine.png");
    let bench = "bench mine.png --max-edge 512 --filter lanczos,nearest --rounds 1";
    let result = scratch.expect(0, bench);
    let lanczos = &result["frames"][0]["settings"][0];
    let nearest = &result["frames"][0]["settings"][1];
    let read_after_lanczos = number(&lanczos["observer"]["correct"]);
    let read_after_nearest = number(&nearest["observer"]["correct"]);
    assert!(read_after_lanczos > read_after_nearest, "{result}");

    let shrunk = scratch.expect(0, "shrink mine.png --max-edge 512 --out x.jpg");
    assert_eq!(shrunk["files"][0]["bytes"], lanczos["bytes"]);
}
