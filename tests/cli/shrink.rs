use serde_json::json;

use crate::support::{Scratch, files_under, number};
use crate::tools::{command, python};

#[test]
#[ignore = "needs .ci/tools"]
fn every_kind_of_input_comes_out_as_pillow_makes_it() {
    let scratch = Scratch::new();
    scratch.expect(0, "render --screen 500x731@1 --spec busy --out chart.png");
    assert!(
        command(&format!("{} chart.png", python("clients/pillow_files.py")))
            .current_dir(scratch.path(""))
            .status()
            .unwrap()
            .success()
    );
    let inputs: Vec<String> = files_under(&scratch.path("in"))
        .iter()
        .map(|file| file.display().to_string())
        .collect();
    for format in ["jpeg", "png"] {
        let result = scratch.expect(
            0,
            &format!(
                "shrink {} --max-edge 300 --format {format} --out-dir out",
                inputs.join(" ")
            ),
        );
        assert_eq!(result["files"].as_array().unwrap().len(), 19);
    }
    for ours in files_under(&scratch.path("out")) {
        let name = ours.file_name().unwrap().to_string_lossy();
        let theirs = scratch.path(&format!("expected/{name}"));
        if name.ends_with(".png") {
            // Two JPEG decoders may differ by a level, and Lanczos can add another.
            let (slack, [a, b]) = (
                if name.starts_with("turned") { 2 } else { 0 },
                [&ours, &theirs].map(|file| image::open(file).unwrap().into_rgb8()),
            );
            assert!(
                a.dimensions() == b.dimensions()
                    && a.iter().zip(b.iter()).all(|(a, b)| a.abs_diff(*b) <= slack),
                "{name}"
            );
        } else if !name.starts_with("turned") {
            assert!(
                std::fs::read(&ours).unwrap() == std::fs::read(theirs).unwrap(),
                "{name}"
            );
        }
    }
}

#[test]
fn a_bad_file_is_reported_the_rest_finish_and_no_input_is_lost() {
    let scratch = Scratch::new();
    scratch.expect(0, "render --out a.png");
    let whole = std::fs::read(scratch.path("a.png")).unwrap();
    scratch.write("b.png", &whole[..whole.len() / 2]);
    scratch.write("c.jpg", &whole);
    let result = scratch.expect(
        2,
        "shrink a.png b.png c.jpg d.png --max-edge 1536 --threads 2 --out-dir out",
    );
    assert_eq!(
        (&result["files"][1]["size"], &result["failed"][0]["input"]),
        (&json!([706, 1535]), &json!("b.png"))
    );
    assert_eq!(files_under(&scratch.path("out")).len(), 2);
    scratch.refuses(
        "shrink a.png c.jpg --max-edge 512 --out-dir .",
        "would be overwritten",
    );
    scratch.refuses(
        "shrink a.png out/a.jpg --max-edge 512 --out-dir other",
        "would both be written",
    );
    assert!(std::fs::read(scratch.path("c.jpg")).unwrap() == whole);
}

#[test]
fn bench_shows_what_a_fast_filter_destroys() {
    let scratch = Scratch::new();
    scratch.expect(0, "render --out mine.png");
    let result = scratch.expect(
        0,
        "bench mine.png --max-edge 512 --filter lanczos,nearest --rounds 1",
    );
    let [lanczos, nearest] = [0, 1].map(|place| &result["frames"][0]["settings"][place]);
    assert!(
        number(&lanczos["observer"]["correct"]) > number(&nearest["observer"]["correct"]),
        "{result}"
    );
    assert_eq!(
        scratch.expect(0, "shrink mine.png --max-edge 512 --out x.jpg")["files"][0]["bytes"],
        lanczos["bytes"]
    );
}
