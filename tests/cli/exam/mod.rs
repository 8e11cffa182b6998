//! `exam mcp`, taken by scripts.

mod clients;
mod examinee;
mod protocol;
mod stored;

use std::collections::BTreeSet;

use serde_json::Value;

use self::examinee::{Client, Examinee};
use crate::support::{
    Scratch, assert_lacks, assert_mentions, assert_near, codes, files_under, list, number, string,
};

/// The name of the one run folder.
fn run_in(scratch: &Scratch) -> String {
    let entries = std::fs::read_dir(scratch.path("runs")).unwrap().flatten();
    let mut names = entries.map(|entry| entry.file_name().into_string().unwrap());
    format!("runs/{}", names.find(|it| it.starts_with("exam-")).unwrap())
}

/// The last result's text, and the JSON of `report`, which must end with this status.
fn take(status: i32, reply: impl FnMut(&str, &[u8]) -> String) -> (String, Value) {
    let scratch = Scratch::new();
    let text = Client::seeded(&scratch).finish(reply);
    let result = scratch.expect(status, &format!("report {}", run_in(&scratch)));
    (text, result)
}

fn take_as(status: i32, examinee: Examinee) -> (String, Value) {
    take(status, |question, image| examinee.reply(question, image))
}

/// `frames` are those of 1920x1080 and of 1320x2868, worked out from the client's rule.
fn assert_diagnosed(scale: fn(f64, f64) -> f64, frames: [[f64; 2]; 2]) {
    let (text, result) = take_as(
        1,
        Examinee {
            scale,
            ..Examinee::PLAIN
        },
    );
    for (sight, frame) in list(&result["sights"]).iter().zip(frames) {
        for (axis, side) in frame.into_iter().enumerate() {
            assert_near(&sight["frame"]["size"][axis], side, side / 100.0);
            assert_near(
                &sight["pointing_at_max_edge"]["correction"][axis],
                1.0,
                0.01,
            );
        }
    }
    assert_eq!(
        BTreeSet::from_iter(codes(&result)),
        ["coordinate_gain"].into()
    );
    assert!(number(&result["questions"]) <= 30.0, "{text}");
    // 11 pt is 5.9 px at both, and 4.4 px at the edge below.
    assert_mentions(
        &text,
        "Use max edge 1024 for a 1920x1080 screenshot, and max edge 512 for",
    );
}

#[test]
fn a_client_that_keeps_2000_pixels_a_side_is_diagnosed() {
    assert_diagnosed(|long, _| 2000.0 / long, [[1920.0, 1080.0], [921.0, 2000.0]]);
}

#[test]
fn a_client_that_keeps_2048_pixels_and_2500_patches_is_diagnosed() {
    let scale = |long: f64, short: f64| (2048.0 / long).min(1600.0 / (long * short).sqrt());
    assert_diagnosed(scale, [[1920.0, 1080.0], [943.0, 2048.0]]);
}

#[test]
fn a_client_that_keeps_a_long_edge_of_1024_is_diagnosed() {
    assert_diagnosed(|long, _| 1024.0 / long, [[1024.0, 576.0], [471.0, 1024.0]]);
}

#[test]
fn a_client_that_keeps_a_short_side_of_768_is_diagnosed() {
    assert_diagnosed(|_, short| 768.0 / short, [[1365.0, 768.0], [768.0, 1669.0]]);
}

#[test]
fn a_client_that_passes_images_on_is_clean_and_nothing_is_shown_twice_or_stored_early() {
    let scratch = Scratch::new();
    let mut asked = 0;
    let text = Client::seeded(&scratch).finish(|question, image| {
        let run = run_in(&scratch);
        assert_eq!(scratch.rows(&format!("{run}/trials.jsonl")).len(), asked);
        let files = files_under(&scratch.path(&run));
        let images = files
            .iter()
            .filter(|it| it.extension() == Some("png".as_ref()));
        assert_eq!(images.count(), asked);
        asked += 1;
        Examinee::PLAIN.reply(question, image)
    });
    assert_mentions(&text, "No fault was found");
    assert_mentions(&text, "Client: scripted 1.2, over stdio");
    let run = run_in(&scratch);
    assert_mentions(
        scratch.report(&format!("{run}/report.html")),
        "Use max edge 1024",
    );

    let rows = scratch.rows(&format!("{run}/trials.jsonl"));
    let strings = rows.iter().flat_map(|row| list(&row["lines"]));
    let strings = Vec::from_iter(strings.map(|line| string(&line["text"])));
    assert_eq!(BTreeSet::from_iter(&strings).len(), strings.len());
    let layouts = BTreeSet::from_iter(rows.iter().map(|row| row["markers"].to_string()));
    assert_eq!(layouts.len(), asked);

    let result = scratch.expect(0, &format!("report {run}"));
    let [wide, upright] = [&result["sights"][0], &result["sights"][1]];
    assert_near(&wide["frame"]["size"][0], 1920.0, 19.0);
    assert_near(&upright["frame"]["size"][1], 2868.0, 28.0);
    assert_near(&wide["reading"]["min_pt"], 5.5, 1.5);
    assert_mentions(&upright["pointing"]["formula"], "reply[0] * 0.33");
}

#[test]
fn charts_are_new_in_every_exam_unless_there_is_a_seed() {
    let scratch = Scratch::new();
    let first_chart = |flags| Client::connect(&scratch, flags).start().image.unwrap();
    assert!(first_chart("") != first_chart(""));
    assert!(first_chart("--seed 7") == first_chart("--seed 7"));
}

#[test]
fn replies_in_thousandths_give_a_formula_and_no_frame() {
    let examinee = Examinee {
        scale: |long, _| 1024.0 / long,
        say: |[x, y], size| {
            let [width, height] = size.sides();
            [1000.0 * y / height, 1000.0 * x / width].map(f64::round)
        },
        ..Examinee::PLAIN
    };
    let (text, result) = take_as(0, examinee);
    let wide = &result["sights"][0];
    assert_eq!(wide["pointing"]["convention"], "0-1000");
    assert_mentions(&wide["pointing"]["formula"], "(reply[1] * 1.9");
    assert!(wide["frame"].is_null());
    assert_mentions(text, "Frame that the model points in: not measured");
}

#[test]
fn text_that_the_client_makes_too_small_is_a_fault_and_no_larger_edge_is_advised() {
    let examinee = Examinee {
        scale: |long, _| 1024.0 / long,
        least_px: 7.0,
        ..Examinee::PLAIN
    };
    let (_, result) = take_as(1, examinee);
    assert!(codes(&result).contains(&"need_not_met"));
    let wide = &result["sights"][0];
    assert_eq!(wide["basis"], "largest");
    assert_near(&wide["max_edge"], 1024.0, 10.0);
    assert_eq!(result["sights"][1]["max_edge"], 768);
}

#[test]
fn padding_hides_the_frame_and_aiming_a_pixel_off_centre_does_not() {
    let aiming = |say| Examinee {
        scale: |long, _| 1024.0 / long,
        say,
        ..Examinee::PLAIN
    };
    let (_, padded) = take_as(1, aiming(|[x, y], _| [x, y + 224.0]));
    assert!(codes(&padded).contains(&"coordinate_offset"));
    assert!(padded["sights"][0]["frame"].is_null());

    // This one also leaves out the rows that it cannot read.
    let off_centre = aiming(|[x, y], _| [x - 1.0, y - 1.0]);
    let (_, result) = take(1, |question, image| {
        off_centre.reply(question, image).replace('?', "")
    });
    assert_eq!(codes(&result), ["coordinate_gain"; 2]);
    assert_near(&result["sights"][1]["frame"]["size"][1], 1024.0, 10.0);
}

#[test]
fn points_that_miss_only_at_the_advised_edge_are_a_fault() {
    let say = |point: [f64; 2], size: optotype::Size| match size.long_edge() {
        512 => point.map(|it| 1.5 * it),
        _ => point,
    };
    let (text, result) = take_as(
        1,
        Examinee {
            say,
            ..Examinee::PLAIN
        },
    );
    assert_eq!(codes(&result), ["coordinate_gain"]);
    assert_mentions(text, "shrunk to max edge 512, the model's points miss");
}

#[test]
fn a_model_that_cannot_point_still_gets_a_max_edge() {
    let say = |_, _| [100.0, 100.0];
    let (_, result) = take_as(
        1,
        Examinee {
            say,
            ..Examinee::PLAIN
        },
    );
    assert_eq!(codes(&result), ["cannot_point"; 2]);
    assert!(result["sights"][0]["frame"].is_null());
    assert_eq!(result["sights"][0]["max_edge"], 1024);
}

#[test]
fn images_that_never_arrive_are_not_held_against_the_model() {
    for (reply, said) in [
        ("NO IMAGE", "Images are dropped"),
        ("Sorry, I don't see any image here.", "Images are dropped"),
        ("I got a long base64 string.", "turns images into text"),
        ("12345\n67890\n24680", "No image seems to reach the model"),
    ] {
        let (text, result) = take(1, |_, _| reply.into());
        assert_eq!(codes(&result), ["image_lost"]);
        assert_mentions(&text, said);
        assert_mentions(&text, "The max edge was not measured");
    }
    let (_, refused) = take(3, |_, _| "I would rather not.".into());
    assert_eq!(codes(&refused), ["incomplete"]);
}

#[test]
fn images_that_come_a_turn_late_are_the_clients_fault() {
    let mut held = None;
    let (text, result) = take(1, |question, image| match held.replace(image.to_vec()) {
        Some(earlier) => Examinee::PLAIN.reply(question, &earlier),
        None => "NO IMAGE".into(),
    });
    assert_eq!(codes(&result), ["image_late"]);
    assert_mentions(text, "1 turn late");
}

#[test]
fn an_image_that_is_lost_once_is_reported_and_its_question_is_replaced() {
    let (_, result) = take(1, |question, image| {
        match question.starts_with("Question 10.") {
            true => "NO IMAGE".into(),
            false => Examinee::PLAIN.reply(question, image),
        }
    });
    assert_eq!(codes(&result), ["image_lost"]);
    assert_eq!(result["sights"][0]["max_edge"], 1024);
}

#[test]
fn reading_what_no_eye_can_voids_the_result() {
    let least_px = 0.0;
    let (text, result) = take_as(
        1,
        Examinee {
            least_px,
            ..Examinee::PLAIN
        },
    );
    assert_eq!(codes(&result), ["outside_help"]);
    assert!(list(&result["sights"]).is_empty());
    assert_lacks(text, "Use max edge");
}

#[test]
fn an_exam_that_is_left_half_way_is_inconclusive() {
    let scratch = Scratch::new();
    let mut client = Client::seeded(&scratch);
    let first = client.start();
    client.answer(&Examinee::PLAIN.reply(&first.text, &first.image.unwrap()));
    drop(client);
    let run = run_in(&scratch);
    assert_mentions(
        scratch.report(&format!("{run}/report.html")),
        "stopped before its end",
    );
    assert_eq!(
        codes(&scratch.expect(3, &format!("report {run}"))),
        ["incomplete"]
    );
}
