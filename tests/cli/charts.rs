use serde_json::json;

use crate::support::{Scratch, codes, in_repository, number};

#[test]
fn a_seed_gives_the_same_bytes_and_inspect_finds_what_render_drew() {
    let scratch = Scratch::new();
    let drawn = scratch.expect(0, "render --seed 5 --need 9 --out a.png");
    scratch.expect(0, "render --seed 5 --need 9 --out b.png");
    assert_ne!(
        scratch.expect(0, "render --seed 6 --need 9 --out c.png")["lines"],
        drawn["lines"]
    );
    assert!(
        std::fs::read(scratch.path("a.png")).unwrap()
            == std::fs::read(scratch.path("b.png")).unwrap()
    );
    assert_eq!(
        drawn["lines"]
            .as_array()
            .unwrap()
            .iter()
            .filter(|line| line["pt"] == 9.0)
            .count(),
        3
    );

    let seen = scratch.expect(0, "inspect a.png");
    assert_eq!(
        (
            &seen["chart"]["seed"],
            &seen["chart"]["size"],
            &seen["image"]["type"]
        ),
        (&json!(5), &json!([1320, 2868]), &json!("image/png"))
    );
    for (index, marker) in drawn["markers"].as_array().unwrap().iter().enumerate() {
        assert_eq!(seen["markers"][index]["label"], marker["label"]);
        assert!(["x", "y"].iter().all(|axis| {
            (number(&seen["markers"][index][axis]) - number(&marker[axis])).abs() < 0.1
        }));
    }
}

#[test]
fn a_users_spec_and_font_work_however_the_file_was_saved() {
    let scratch = Scratch::new();
    std::fs::copy(
        in_repository("targets/fonts/Roboto-Bold.ttf"),
        scratch.path("mine.ttf"),
    )
    .unwrap();
    scratch.write(
        "clean.toml",
        "font = 'mine.ttf'\nalphabet = 'letters'\ntheme = 'dark'\nsizes = [20, 14, 9]\n",
    );
    scratch.write(
        "windows.toml",
        "\u{feff}Font = 'mine.ttf'\r\n\r\nALPHABET = 'Letters'\r\ntheme = 'DARK'\r\nsizes = [9, 20.0, 14]\r\n",
    );
    scratch.expect(0, "render --screen iphone-se --spec clean.toml --out a.png");
    assert_eq!(codes(&scratch.expect(0, "inspect a.png")), ["unknown_spec"]);
    let lines = scratch.expect(0, "inspect a.png --spec windows.toml")["lines"]
        .as_array()
        .unwrap()
        .clone();
    assert!(lines.len() == 6 && lines.iter().all(|line| line["read"] == line["text"]));
}

#[test]
fn bad_input_is_refused_with_its_cause() {
    let scratch = Scratch::new();
    scratch.expect(
        0,
        "calibrate --model none --charts 1 --max-edge 512 --out run",
    );
    let jpeg = std::fs::read(&crate::support::files_under(&scratch.path("run/images"))[0]).unwrap();
    let mut png = std::fs::read(in_repository("tests/fixtures/format-1/chart.png")).unwrap();
    scratch.write("cut.jpg", &jpeg[..jpeg.len() * 9 / 10]);
    scratch.write("cut.png", &png[..png.len() / 2]);
    png[16..24].copy_from_slice(&[0, 0, 0x27, 0x11, 0, 0, 0x27, 0x10]);
    scratch.write("huge.png", &png[..33]);
    scratch.write("text.png", "hello");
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
    image::RgbImage::new(300, 200)
        .save(scratch.path("blank.png"))
        .unwrap();
    let seen = scratch.expect(1, "inspect blank.png");
    assert!(seen["chart"].is_null() && seen["image"]["size"] == json!([300, 200]));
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
        let drawn = scratch.expect(
            0,
            &format!("render --screen {screen} --spec {spec} --capture chromium --out a.png"),
        );
        let seen = scratch.expect(0, "inspect a.png");
        assert_eq!(seen["image"]["size"], drawn["size"]);
        for index in 0..18 {
            let miss = |axis: &str| {
                number(&seen["markers"][index][axis]) - number(&drawn["markers"][index][axis])
            };
            assert!(miss("x").hypot(miss("y")) < 0.5, "{screen}");
        }
        assert!(
            seen["lines"].as_array().unwrap()[..7]
                .iter()
                .all(|line| line["read"] == line["text"]),
            "{screen}: {}",
            seen["lines"]
        );
    }
}
