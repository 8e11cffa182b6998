//! What a release stored must open in every later one. The files under fixtures/format-1 are never regenerated.

use serde_json::{Value, json};

use crate::support::{Scratch, in_repository};

fn format_1() -> Scratch {
    let scratch = Scratch::new();
    scratch.copy("tests/fixtures/format-1");
    scratch
}

/// Later releases may add keys, but not change or drop one.
#[track_caller]
fn assert_holds(now: &Value, then: &Value) {
    match then {
        Value::Object(fields) => fields
            .iter()
            .for_each(|(key, value)| assert_holds(&now[key], value)),
        Value::Array(items) if now.as_array().is_some_and(|now| now.len() == items.len()) => {
            (0..items.len()).for_each(|index| assert_holds(&now[index], &items[index]))
        }
        Value::Number(number) => {
            assert!(
                (crate::support::number(now) - number.as_f64().unwrap()).abs() < 1e-6,
                "{now} was {then}"
            )
        }
        _ => assert_eq!(now, then),
    }
}

#[test]
fn a_chart_still_reads_and_its_seed_still_draws_it() {
    let scratch = format_1();
    let seen = scratch.expect(0, "inspect chart.png");
    assert_holds(
        &seen["chart"],
        &json!({"version": 1, "seed": 42, "size": [750, 1334], "spec": "digits"}),
    );
    assert!(
        seen["markers"].as_array().unwrap().len() == 18
            && seen["lines"]
                .as_array()
                .unwrap()
                .iter()
                .all(|line| line["read"] == line["text"])
    );
    scratch.expect(0, "render --screen iphone-se --seed 42 --out again.png");
    let pixels = |name| image::open(scratch.path(name)).unwrap().into_rgb8();
    assert!(pixels("chart.png") == pixels("again.png"));
}

#[test]
fn every_built_in_spec_keeps_the_id_that_its_charts_carry() {
    let scratch = format_1();
    let ids: Value = serde_json::from_str(&scratch.read("spec-ids.json")).unwrap();
    for (spec, id) in ids.as_object().unwrap() {
        scratch.expect(0, &format!("render --screen iphone-se --spec {spec}"));
        assert_eq!(
            &scratch.expect(0, "inspect chart.png")["chart"]["spec_id"],
            id
        );
    }
}

#[test]
fn the_jpeg_encoder_gives_libjpeg_turbos_bytes() {
    let scratch = format_1();
    // chart.jpg is chart.png saved by Pillow with quality=70 and optimize=True.
    let sent = optotype::ImagePath::default()
        .shrink(&std::fs::read(scratch.path("chart.png")).unwrap())
        .unwrap();
    assert!(sent.bytes() == std::fs::read(scratch.path("chart.jpg")).unwrap());
    assert_holds(
        &scratch.expect(0, "inspect chart.jpg")["image"],
        &json!({"type": "image/jpeg", "quality": 70, "chroma": "4:2:0"}),
    );
}

#[test]
fn run_folders_of_each_kind_give_the_results_they_gave() {
    let scratch = format_1();
    for run in ["calibrate", "agent", "experiment"] {
        assert_holds(
            &scratch.run(&format!("report {run}")).json,
            &serde_json::from_str(&scratch.read(&format!("{run}.json"))).unwrap(),
        );
    }
    scratch.write(
        "agent/run.json",
        scratch
            .read("agent/run.json")
            .replacen("\"format\": 1", "\"format\": 2", 1),
    );
    scratch.refuses("report agent", "upgrade");
}

#[test]
fn a_registration_still_covers_its_plan() {
    let scratch = format_1();
    let stored: Value = serde_json::from_str(&scratch.read("plan.registration.json")).unwrap();
    assert_eq!(
        scratch.expect(0, "experiment register plan.toml")["hash"],
        stored["hash"]
    );
}

#[test]
fn a_wrong_or_missing_image_voids_a_verdict() {
    for (image, naming) in [
        (json!(null), "no image was sent"),
        (json!({"file": "x", "size": [707, 1536]}), "707x1536"),
    ] {
        let scratch = format_1();
        let mut rows = scratch.rows("experiment/trials.jsonl");
        rows[1]["steps"][0]["image"] = image;
        scratch.write(
            "experiment/trials.jsonl",
            rows.iter()
                .map(|row| format!("{row}\n"))
                .collect::<String>(),
        );
        let result = scratch.expect(1, "experiment verdict experiment");
        assert!(
            result["verdict"].is_null()
                && result["findings"][0]["message"]
                    .as_str()
                    .unwrap()
                    .contains(naming)
        );
    }
}

#[test]
fn the_published_verdicts_rebuild_from_their_rows() {
    for plan in [
        "512-vs-1536",
        "512-vs-1536-small-text",
        "r3-vs-notice-small",
    ] {
        let scratch = Scratch::new();
        scratch.copy(&format!("calibration/results/{plan}"));
        let registration = std::fs::read(in_repository(&format!(
            "calibration/{plan}.registration.json"
        )))
        .unwrap();
        let verdict = scratch.run("experiment verdict .").json;
        assert_holds(
            &verdict,
            &serde_json::from_str(&scratch.read("verdict.json")).unwrap(),
        );
        assert_eq!(
            verdict["registration"]["hash"],
            serde_json::from_slice::<Value>(&registration).unwrap()["hash"]
        );
    }
}

#[test]
fn records_of_policies_commands_and_replays_still_open() {
    let scratch = format_1();
    for run in ["rollback", "through", "replay"] {
        let then = serde_json::from_str(&scratch.read(&format!("{run}.json"))).unwrap();
        assert_holds(&scratch.run(&format!("report {run}")).json, &then);
    }
}

#[test]
fn baselines_and_a_plan_with_a_mapping_still_hold() {
    let scratch = format_1();
    scratch.expect(
        0,
        "check --screen iphone-se --max-edge 512 --baseline check-baseline.json",
    );
    scratch.expect(
        1,
        "check --screen iphone-se --max-edge 500 --baseline check-baseline.json",
    );
    scratch.expect(
        0,
        "calibrate --model none --screen iphone-se --max-edge 512 --charts 1 --baseline calibrate-baseline.json",
    );
    let stored: Value = serde_json::from_str(&scratch.read("loop-plan.registration.json")).unwrap();
    assert_eq!(
        scratch.expect(0, "experiment register loop-plan.toml")["hash"],
        stored["hash"]
    );
}
