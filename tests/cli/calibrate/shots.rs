//! `calibrate --shots`, against a scripted pointer that finds each target by its colour.

use image::{Rgb, RgbImage};
use serde_json::{Value, json};

use crate::mock::{Answer, Mock, Seen};
use crate::scripted::say;
use crate::support::{Scratch, assert_finds, assert_mentions, codes, list, number};

/// A name, a colour, and a box as x, y, width and height.
const TARGETS: [(&str, [u8; 3], [u32; 4]); 2] = [
    ("red", [255, 0, 0], [1200, 700, 120, 60]),
    ("blue", [0, 0, 255], [300, 200, 14, 14]),
];
/// The pointer overlooks anything narrower.
const NARROWEST_PX: u32 = 6;

/// The centre of what has this colour, and the image's size.
pub fn centre_of(colour: [u8; 3], request: &Seen) -> Option<([f64; 2], [f64; 2])> {
    let image = image::load_from_memory(&request.images()[0])
        .unwrap()
        .into_rgb8();
    let is_it =
        |pixel: &Rgb<u8>| (0..3).all(|channel| pixel[channel].abs_diff(colour[channel]) < 90);
    let found: Vec<_> = image
        .enumerate_pixels()
        .filter(|(_, _, pixel)| is_it(pixel))
        .collect();
    if found.len() < (NARROWEST_PX * NARROWEST_PX) as usize {
        return None;
    }
    let mean = |side: fn(&(u32, u32, &Rgb<u8>)) -> u32| {
        found
            .iter()
            .map(|it| f64::from(side(it)) + 0.5)
            .sum::<f64>()
            / found.len() as f64
    };
    let size = [image.width(), image.height()].map(f64::from);
    Some(([mean(|it| it.0), mean(|it| it.1)], size))
}

fn pointer(write: fn([f64; 2], [f64; 2]) -> [f64; 2]) -> Mock {
    Mock::start(move |request| {
        let asked = TARGETS
            .iter()
            .find(|(name, ..)| request.text().contains(name));
        match asked.map(|&(_, colour, _)| centre_of(colour, request)) {
            Some(Some((centre, size))) => {
                Answer::Text(json!({"point": write(centre, size)}).to_string())
            }
            Some(None) => say("(1, 1)"),
            None => say("none"),
        }
    })
}

fn in_pixels() -> Mock {
    pointer(|centre, _| centre)
}

/// Twelve screenshots of two sizes, and their ScreenSpot labels with boxes as `write` gives them.
fn labelled(write: impl Fn([f64; 4], [f64; 2]) -> Value) -> Scratch {
    let scratch = Scratch::new();
    std::fs::create_dir(scratch.path("images")).unwrap();
    let mut labels = Vec::new();
    for number in 0..12 {
        let (width, height) = if number % 2 == 0 {
            (1600, 1000)
        } else {
            (1600, 1200)
        };
        let mut image = RgbImage::from_pixel(width, height, Rgb([255; 3]));
        for (name, colour, [x, y, across, down]) in TARGETS {
            let x = x + 10 * number;
            image::imageops::replace(
                &mut image,
                &RgbImage::from_pixel(across, down, Rgb(colour)),
                x.into(),
                y.into(),
            );
            labels.push(json!({
                "img_filename": format!("{number}.png"),
                "bbox": write([x, y, across, down].map(f64::from), [width, height].map(f64::from)),
                "instruction": format!("press the {name} one"),
                "data_type": if name == "red" { "text" } else { "icon" },
            }));
        }
        image
            .save(scratch.path(&format!("images/{number}.png")))
            .unwrap();
    }
    scratch.write("labels.json", json!(labels).to_string());
    scratch
}

fn as_screenspot() -> Scratch {
    labelled(|bbox, _| json!(bbox))
}

fn command(mock: &Mock, flags: &str) -> String {
    format!(
        "calibrate --shots labels.json --max-edge 400,1200 {} {flags}",
        mock.flags("openai/m")
    )
}

fn hits(result: &Value) -> Vec<[f64; 2]> {
    let of = |setting: &Value| ["hits", "items"].map(|key| number(&setting["shots"][key]));
    list(&result["settings"]).iter().map(of).collect()
}

#[test]
fn hits_are_given_by_setting_size_and_kind_and_only_those_images_are_sent() {
    let mock = in_pixels();
    let scratch = as_screenspot();
    let planned = scratch.expect(0, &command(&mock, "--dry-run"));
    let result = scratch.expect(0, &command(&mock, "--bbox xywh --out run"));
    assert_eq!(hits(&result), [[12.0, 24.0], [24.0, 24.0]]);
    assert_eq!(
        (&result["recommended"], &result["provisional"]),
        (&json!(1200), &json!(true))
    );
    assert_eq!((mock.seen().len(), &planned["calls"]), (48, &json!(48)));

    let small = &result["settings"][0]["shots"];
    let groups = |key: &str| {
        Vec::from_iter(
            list(&small[key])
                .iter()
                .map(|it| json!([it["name"], it["hits"]])),
        )
    };
    assert_eq!(
        groups("by_size"),
        [json!(["under 16 px", 0]), json!(["44 to 88 px", 12])]
    );
    assert_eq!(groups("by_kind"), [json!(["icon", 0]), json!(["text", 12])]);
    assert_eq!(small["less_largest"]["value"], -0.5);
    assert!(number(&small["less_largest"]["interval"][1]) < 0.0);
    assert_eq!(
        scratch.expect(0, "report run")["settings"],
        result["settings"]
    );
}

#[test]
fn each_meaning_of_bbox_gives_the_same_hits() {
    let corners = labelled(|[x, y, w, h], _| json!([x, y, x + w, y + h]));
    let shares = labelled(|[x, y, w, h], [across, down]| {
        json!([x / across, y / down, (x + w) / across, (y + h) / down])
    });
    for (scratch, form) in [(corners, "xyxy"), (shares, "xyxy-0-1")] {
        let result = scratch.expect(0, &command(&in_pixels(), ""));
        assert_eq!(result["shots"]["bbox"], form);
        assert_eq!(hits(&result), [[12.0, 24.0], [24.0, 24.0]]);
        scratch.refuses(
            &command(&in_pixels(), "--bbox xywh"),
            "item 1 (press the red one)",
        );
    }
}

#[test]
fn replies_in_other_units_are_named_and_the_fix_works() {
    let mock = pointer(|[x, y], [width, height]| [1000.0 * y / height, 1000.0 * x / width]);
    let scratch = as_screenspot();
    let result = scratch.expect(1, &command(&mock, ""));
    assert_eq!(codes(&result), ["other_convention"]);
    assert!(result["recommended"].is_null());
    let fix = "--convention 0-1000 --order yx";
    assert_mentions(&result["findings"][0]["fix"], fix);
    assert_eq!(
        hits(&scratch.expect(0, &command(&mock, fix)))[1],
        [24.0, 24.0]
    );

    assert_finds(
        &scratch.expect(1, &command(&Mock::start(|_| say("A button.")), "")),
        "cannot_point",
    );
}

#[test]
fn a_limit_takes_a_seeded_sample_and_every_setting_gets_the_same_one() {
    let scratch = as_screenspot();
    let sample = |seed: u32| {
        let folder = format!(
            "run-{seed}-{}",
            std::fs::read_dir(scratch.path("")).unwrap().count()
        );
        scratch.expect(
            0,
            &command(
                &in_pixels(),
                &format!("--items 5 --seed {seed} --out {folder}"),
            ),
        );
        let mut names = [Vec::new(), Vec::new()];
        for row in scratch.rows(&format!("{folder}/images.jsonl")) {
            names[number(&row["setting"]) as usize]
                .extend(list(&row["items"]).iter().map(|it| it["name"].clone()));
        }
        assert_eq!((names[0].len(), &names[0]), (5, &names[1]));
        names
    };
    assert_eq!(sample(1), sample(1));
    assert_ne!(sample(1), sample(2));
}

#[test]
fn a_polygon_and_a_refusal_are_scored_as_osworld_g_scores_them() {
    let scratch = as_screenspot();
    let record = |instruction, box_type, coordinates: &[u32]| json!({"image_path": "0.png", "instruction": instruction, "box_type": box_type, "box_coordinates": coordinates});
    let records = json!([
        record("the red one", "polygon", &[1200, 700, 1400, 700, 1200, 800]),
        // Its box holds the centre, and it does not.
        record("the red one", "polygon", &[1200, 700, 1280, 700, 1200, 740]),
        record("the green one", "refusal", &[0; 4]),
        record("the red one", "refusal", &[0; 4]),
    ]);
    scratch.write(
        "labels.json",
        format!("\u{feff}{records:#}").replace('\n', "\r\n"),
    );
    let mock = in_pixels();
    assert_eq!(
        hits(&scratch.expect(0, &command(&mock, ""))),
        [[2.0, 4.0]; 2]
    );
    assert!(
        mock.seen()
            .iter()
            .all(|request| request.text().contains("none"))
    );
}

#[test]
fn a_cap_stops_it_a_lost_call_is_no_miss_and_it_resumes_unless_a_label_changed() {
    let mock = in_pixels();
    let scratch = as_screenspot();
    let stopped = scratch.expect(3, &command(&mock, "--out run --max-calls 4"));
    assert_eq!(hits(&stopped), [[1.0, 2.0], [2.0, 2.0]]);
    scratch.expect(0, &command(&mock, "--out run --save-baseline base.json"));
    assert_eq!(mock.seen().len(), 48);

    let blind = Mock::start(|_| say("(1, 1)"));
    assert_finds(
        &scratch.expect(1, &command(&blind, "--baseline base.json")),
        "regression",
    );
    scratch.edit("labels.json", "press the red", "tap the red");
    scratch.refuses(&command(&mock, "--out run"), "a different run");
}

#[test]
fn what_cannot_work_is_refused_before_any_call() {
    let mock = in_pixels();
    let scratch = as_screenspot();
    scratch.refuses(&command(&mock, "--confirm"), "list the edges");
    scratch.refuses(&command(&mock, "--need 11"), "--need");
    scratch.refuses("calibrate --measure states", "--pages");
    std::fs::remove_file(scratch.path("images/3.png")).unwrap();
    scratch.refuses(
        &command(&mock, ""),
        "item 7 (press the red one) names the image `3.png`",
    );
    assert!(mock.seen().is_empty());
}

#[test]
fn the_cost_of_a_thousand_steps_counts_the_images_that_are_kept() {
    let line = "calibrate --dry-run --model anthropic/claude-opus-4-6 --screen 1920x1080@1 \
                --max-edge 1120,1920 --keep-images 5 --price-in 2 --price-out 10";
    let plan = Scratch::new().expect(0, line);
    // 1120x630 is 40 by 23 squares of 28 px.
    let steps = &plan["settings"][0]["per_1000_steps"];
    assert_eq!(
        (number(&steps["tokens"]), number(&steps["usd"])),
        (4_600_000.0, 9.2)
    );
    // The provider shrinks the larger one, so its text arrives smaller than it was sent.
    assert!(number(&plan["settings"][1]["need_px"]) < 9.0);
}

#[test]
fn a_largest_setting_that_is_broken_does_not_excuse_a_poor_one() {
    // The provider shrinks what is over 1,200 wide, and the pointer answers in what is left.
    let mock = pointer(|centre, [width, _]| centre.map(|side| side * (1200.0 / width).min(1.0)));
    let line = command(&mock, "").replace("400,1200", "400,1200,1600");
    let result = as_screenspot().expect(0, &line);
    assert_eq!(hits(&result), [[12.0, 24.0], [24.0, 24.0], [0.0, 24.0]]);
    assert_eq!(result["recommended"], 1200);
}

#[test]
fn clicks_that_are_in_thousandths_only_now_and_then_are_a_fault() {
    let mock = pointer(
        |[x, y], [width, height]| match height / width > 0.7 && x > width / 2.0 {
            true => [1000.0 * x / width, 1000.0 * y / height],
            false => [x, y],
        },
    );
    let result = as_screenspot().expect(1, &command(&mock, ""));
    assert_eq!(codes(&result), ["units_change"]);
    assert!(result["recommended"].is_null());
}
