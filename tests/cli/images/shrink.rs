//! `shrink` and `bench`.

use std::fs;
use std::path::Path;

use serde_json::json;

use crate::environment::clean_command;
use crate::support::{Scratch, assert_mentions, files_under, list, number};
use crate::tools::{command, python};

fn pixels_of(file: &Path) -> image::RgbImage {
    image::open(file).unwrap().into_rgb8()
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
        let is_same = if name.ends_with(".png") {
            pixels_of(&ours) == pixels_of(&theirs)
        } else {
            fs::read(&ours).unwrap() == fs::read(theirs).unwrap()
        };
        assert!(is_same, "{name}");
    }
}

#[test]
fn a_pipe_carries_the_image_and_nothing_else() {
    let scratch = Scratch::new();
    scratch.expect(0, "render --out a.png");
    scratch.expect(
        0,
        "shrink a.png --path pillow-thumbnail --max-edge 512 --out b.png",
    );
    let piped = |input: &str| {
        clean_command(env!("CARGO_BIN_EXE_optotype"))
            .args("shrink - --out - --path pillow-thumbnail --max-edge 512".split(' '))
            .stdin(fs::File::open(scratch.path(input)).unwrap())
            .current_dir(scratch.path(""))
            .output()
            .unwrap()
    };
    assert!(piped("a.png").stdout == scratch.bytes("b.png"));
    assert!(!scratch.path("-").exists());

    scratch.write("text.png", "not an image");
    let refused = piped("text.png");
    assert_eq!((refused.status.code(), refused.stdout.len()), (Some(2), 0));
    assert_mentions(String::from_utf8_lossy(&refused.stderr), "stdin: not a PNG");
    scratch.refuses("shrink a.png --out - --max-edge 512", "remove --json");
}

#[test]
fn a_preset_is_taken_wherever_a_path_is_and_other_flags_change_it() {
    let scratch = Scratch::new();
    scratch.expect(0, "render --out a.png");
    let thumbnail = "--path pillow-thumbnail --max-edge 512";
    let shrunk = scratch.expect(
        0,
        &format!("shrink a.png {thumbnail} --quality 50 --out b.jpg"),
    );
    assert_eq!(shrunk["files"][0]["size"], json!([236, 512]));
    assert_eq!(scratch.expect(0, "inspect b.jpg")["image"]["quality"], 50);

    let bench = scratch.expect(0, &format!("bench a.png {thumbnail} --rounds 1"));
    let [timed] = list(&bench["frames"][0]["settings"]) else {
        panic!("{bench}")
    };
    assert_eq!(timed["sent"], json!([236, 512]));

    let swept = scratch.expect(0, "calibrate --model none --charts 1 --path claude");
    let [setting] = list(&swept["settings"]) else {
        panic!("{swept}")
    };
    assert_eq!(setting["sent"], json!([722, 1568]));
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
