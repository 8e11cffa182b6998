//! `render` and `inspect`.

use std::fs;

use serde_json::json;

use crate::support::{
    Scratch, assert_near, assert_read_correctly, codes, files_under, in_repository, list, number,
};

const CLEAN_SPEC: &str = "\
font = 'mine.ttf'
alphabet = 'letters'
theme = 'dark'
sizes = [20, 14, 9]
";

/// The same spec, with a byte order mark, other line ends, other letter case and another order.
const WINDOWS_SPEC: &str = "\
\u{feff}Font = 'mine.ttf'\r
\r
ALPHABET = 'Letters'\r
theme = 'DARK'\r
sizes = [9, 20.0, 14]\r
";

#[test]
fn a_seed_gives_the_same_bytes_and_inspect_finds_what_render_drew() {
    let scratch = Scratch::new();
    let drawn = scratch.expect(0, "render --seed 5 --need 9 --out a.png");
    scratch.expect(0, "render --seed 5 --need 9 --out b.png");
    assert!(scratch.bytes("a.png") == scratch.bytes("b.png"));
    let other = scratch.expect(0, "render --seed 6 --need 9 --out c.png");
    assert_ne!(other["lines"], drawn["lines"]);
    let at_the_need = list(&drawn["lines"])
        .iter()
        .filter(|line| line["pt"] == 9.0);
    assert_eq!(at_the_need.count(), 3);

    let seen = scratch.expect(0, "inspect a.png");
    assert_eq!(seen["chart"]["seed"], 5);
    assert_eq!(seen["chart"]["size"], json!([1320, 2868]));
    assert_eq!(seen["image"]["type"], "image/png");
    for (index, marker) in list(&drawn["markers"]).iter().enumerate() {
        let found = &seen["markers"][index];
        assert_eq!(found["label"], marker["label"]);
        assert_near(&found["x"], number(&marker["x"]), 0.1);
        assert_near(&found["y"], number(&marker["y"]), 0.1);
    }
}

#[test]
fn a_users_spec_and_font_work_however_the_file_was_saved() {
    let scratch = Scratch::new();
    let font = in_repository("targets/fonts/Roboto-Bold.ttf");
    fs::copy(font, scratch.path("mine.ttf")).unwrap();
    scratch.write("clean.toml", CLEAN_SPEC);
    scratch.write("windows.toml", WINDOWS_SPEC);
    scratch.expect(0, "render --screen iphone-se --spec clean.toml --out a.png");
    assert_eq!(codes(&scratch.expect(0, "inspect a.png")), ["unknown_spec"]);

    let seen = scratch.expect(0, "inspect a.png --spec windows.toml");
    let lines = list(&seen["lines"]);
    assert_eq!(lines.len(), 6);
    assert_read_correctly(lines);
}

fn write_bad_images(scratch: &Scratch) {
    scratch.expect(
        0,
        "calibrate --model none --charts 1 --max-edge 512 --out run",
    );
    let jpeg = fs::read(&files_under(&scratch.path("run/images"))[0]).unwrap();
    scratch.write("cut.jpg", &jpeg[..jpeg.len() * 9 / 10]);

    let mut png = fs::read(in_repository("tests/fixtures/format-1/chart.png")).unwrap();
    scratch.write("cut.png", &png[..png.len() / 2]);

    // A header alone, with a width and a height just over the limit.
    png[16..20].copy_from_slice(&10_001_u32.to_be_bytes());
    png[20..24].copy_from_slice(&10_000_u32.to_be_bytes());
    scratch.write("huge.png", &png[..33]);

    scratch.write("text.png", "hello");
}

#[test]
fn bad_input_is_refused_with_its_cause() {
    let scratch = Scratch::new();
    write_bad_images(&scratch);
    scratch.write("key.toml", "colour = 'red'");
    scratch.write("glyphs.toml", "alphabet = 'cjk'\nfont = 'inter'");
    scratch.write("newer.toml", "format = 2");
    for (line, naming) in [
        ("inspect cut.jpg", "truncated"),
        ("inspect cut.png", "truncated"),
        ("inspect huge.png", "100 megapixels"),
        ("inspect text.png", "not a PNG"),
        ("inspect absent.png", "absent.png"),
        ("render --screen nokia", "iphone-17-pro-max"),
        ("render --spec key.toml", "colour"),
        ("render --spec glyphs.toml", "no glyphs"),
        ("render --spec newer.toml", "upgrade"),
        ("render --need 99", "does not fit"),
        (
            "render --capture chromium --chromium absent",
            "OPTOTYPE_CHROMIUM",
        ),
        ("calibrate --max-edge 0", "edge of 0"),
        ("calibrate --quality 0", "1 to 100"),
        ("calibrate --path nokia", "phoneshell"),
        ("calibrate --model gpt", "openai/NAME"),
        ("calibrate --model anthropic/x --detail low", "detail"),
        ("report .", "not a run folder"),
    ] {
        scratch.refuses(line, naming);
    }
    assert!(!scratch.path("runs").exists());
}

#[test]
fn an_image_without_a_chart_is_a_fault() {
    let scratch = Scratch::new();
    let blank = image::RgbImage::new(300, 200);
    blank.save(scratch.path("blank.png")).unwrap();
    let seen = scratch.expect(1, "inspect blank.png");
    assert!(seen["chart"].is_null());
    assert_eq!(seen["image"]["size"], json!([300, 200]));
}

#[test]
#[ignore = "needs Chromium"]
fn chromium_and_render_agree_on_markers_and_text() {
    let scratch = Scratch::new();
    for (screen, spec) in [
        ("iphone-17-pro-max", "digits"),
        ("pixel-8-landscape", "busy"),
        ("desktop-1080p", "dark"),
        ("ipad", "cjk"),
    ] {
        let line = format!("render --screen {screen} --spec {spec} --capture chromium --out a.png");
        let drawn = scratch.expect(0, &line);
        let seen = scratch.expect(0, "inspect a.png");
        assert_eq!(seen["image"]["size"], drawn["size"]);
        for index in 0..18 {
            let found = &seen["markers"][index];
            let marker = &drawn["markers"][index];
            let across = number(&found["x"]) - number(&marker["x"]);
            let down = number(&found["y"]) - number(&marker["y"]);
            assert!(across.hypot(down) < 0.5, "{screen}");
        }
        assert_read_correctly(&list(&seen["lines"])[..7]);
    }
}
