//! What a release stored must open in every later one. The files under fixtures/format-1, and the
//! rows under calibration/results, are never regenerated.

use serde_json::{Value, json};

use crate::support::{
    Scratch, assert_mentions, assert_near, assert_read_correctly, list, number, shipped, string,
};

const REGISTERED_PLANS: [&str; 3] = [
    "512-vs-1536",
    "512-vs-1536-small-text",
    "r3-vs-notice-small",
];

pub fn format_1() -> Scratch {
    let scratch = Scratch::new();
    scratch.copy("tests/fixtures/format-1");
    scratch
}

fn published_run(name: &str) -> Scratch {
    let scratch = Scratch::new();
    scratch.copy(&format!("calibration/results/{name}"));
    scratch
}

/// Later releases may add keys, but not change or drop one.
#[track_caller]
pub fn assert_holds(now: &Value, then: &Value) {
    match then {
        Value::Object(fields) => {
            for (key, value) in fields {
                assert_holds(&now[key], value);
            }
        }
        Value::Array(items) => {
            assert_eq!(list(now).len(), items.len(), "{now} was {then}");
            for (index, item) in items.iter().enumerate() {
                assert_holds(&now[index], item);
            }
        }
        Value::Number(_) => assert_near(now, number(then), 1e-6),
        _ => assert_eq!(now, then),
    }
}

/// A model's shares by size have wider intervals than format 1's, which did not allow for calls that
/// fail whole. Each must hold the old one.
fn take_out_widened_intervals(now: &Value, then: &mut Value) {
    let sizes = then
        .pointer_mut("/settings/0/reading/by_size")
        .and_then(Value::as_array_mut);
    for (row, size) in sizes.into_iter().flatten().enumerate() {
        for share in ["accuracy", "character_error"] {
            let old = size[share]
                .as_object_mut()
                .unwrap()
                .remove("interval")
                .unwrap();
            let new = &now["settings"][0]["reading"]["by_size"][row][share]["interval"];
            assert!(number(&new[0]) <= number(&old[0]) + 1e-9, "{new} was {old}");
            assert!(number(&new[1]) >= number(&old[1]) - 1e-9, "{new} was {old}");
        }
    }
}

/// An experiment from before there was evidence gains one note, which says so.
#[track_caller]
fn take_out_the_note_of_no_evidence(verdict: &mut Value) {
    assert_eq!(verdict["confirmatory"], false);
    let findings = verdict["findings"].as_array_mut().unwrap();
    let place = findings
        .iter()
        .position(|found| found["code"] == "no_evidence");
    assert_eq!(findings.remove(place.unwrap())["severity"], "note");
}

#[track_caller]
fn assert_reports_hold(runs: [&str; 3]) {
    let scratch = format_1();
    for run in runs {
        let mut now = scratch.run(&format!("report {run}")).json;
        if run == "experiment" {
            take_out_the_note_of_no_evidence(&mut now);
        }
        let mut then = scratch.json(&format!("{run}.json"));
        take_out_widened_intervals(&now, &mut then);
        assert_holds(&now, &then);
    }
}

#[track_caller]
pub fn assert_still_registered(scratch: &Scratch, plan: &str) {
    let stored = scratch.json(&format!("{plan}.registration.json"));
    let result = scratch.expect(0, &format!("experiment register {plan}.toml"));
    assert_eq!(result["hash"], stored["hash"]);
}

#[test]
fn a_chart_still_reads_and_its_seed_still_draws_it() {
    let scratch = format_1();
    let seen = scratch.expect(0, "inspect chart.png");
    let chart = json!({"version": 1, "seed": 42, "size": [750, 1334], "spec": "digits"});
    assert_holds(&seen["chart"], &chart);
    assert_eq!(list(&seen["markers"]).len(), 18);
    assert_read_correctly(list(&seen["lines"]));

    scratch.expect(0, "render --screen iphone-se --seed 42 --out again.png");
    let pixels = |name| image::open(scratch.path(name)).unwrap().into_rgb8();
    assert!(pixels("chart.png") == pixels("again.png"));
}

#[test]
fn every_built_in_spec_keeps_the_id_that_its_charts_carry() {
    let scratch = format_1();
    let ids = scratch.json("spec-ids.json");
    for (spec, id) in ids.as_object().unwrap() {
        scratch.expect(0, &format!("render --screen iphone-se --spec {spec}"));
        let seen = scratch.expect(0, "inspect chart.png");
        assert_eq!(seen["chart"]["spec_id"], *id);
    }
}

#[test]
fn the_jpeg_encoder_gives_libjpeg_turbos_bytes() {
    let scratch = format_1();
    let png = scratch.bytes("chart.png");
    let sent = optotype::ImagePath::default().shrink(&png).unwrap();
    // chart.jpg is chart.png saved by Pillow with quality=70 and optimize=True.
    assert!(sent.bytes() == scratch.bytes("chart.jpg"));

    let seen = scratch.expect(0, "inspect chart.jpg");
    let image = json!({"type": "image/jpeg", "quality": 70, "chroma": "4:2:0"});
    assert_holds(&seen["image"], &image);
}

#[test]
fn run_folders_of_each_kind_give_the_results_they_gave() {
    assert_reports_hold(["calibrate", "agent", "experiment"]);
}

#[test]
fn records_of_policies_commands_and_replays_still_open() {
    assert_reports_hold(["rollback", "through", "replay"]);
}

#[test]
fn a_run_from_a_later_release_asks_for_an_upgrade() {
    let scratch = format_1();
    let stored = scratch.read("agent/run.json");
    let later = stored.replacen("\"format\": 1", "\"format\": 99", 1);
    scratch.write("agent/run.json", later);
    scratch.refuses("report agent", "upgrade");
}

#[test]
fn a_registration_still_covers_its_plan() {
    assert_still_registered(&format_1(), "plan");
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
        scratch.write_rows("experiment/trials.jsonl", rows);

        let result = scratch.expect(1, "experiment verdict experiment");
        assert!(result["verdict"].is_null());
        assert_mentions(string(&result["findings"][0]["message"]), naming);
    }
}

#[test]
fn baselines_and_a_plan_with_a_mapping_still_hold() {
    let scratch = format_1();
    let check = "check --screen iphone-se --baseline check-baseline.json";
    scratch.expect(0, &format!("{check} --max-edge 512"));
    scratch.expect(1, &format!("{check} --max-edge 500"));

    let calibrate = "calibrate --model none --screen iphone-se --max-edge 512 --charts 1";
    scratch.expect(
        0,
        &format!("{calibrate} --baseline calibrate-baseline.json"),
    );

    assert_still_registered(&scratch, "loop-plan");
}

#[test]
fn the_published_verdicts_rebuild_from_their_rows() {
    for plan in REGISTERED_PLANS {
        let scratch = published_run(plan);
        let mut verdict = scratch.run("experiment verdict .").json;
        take_out_the_note_of_no_evidence(&mut verdict);
        assert_holds(&verdict, &scratch.json("verdict.json"));

        let registration = shipped(&format!("calibration/{plan}.registration.json"));
        let registration: Value = serde_json::from_str(&registration).unwrap();
        assert_eq!(verdict["registration"]["hash"], registration["hash"]);
    }
}

#[test]
fn the_second_runs_verdict_rebuilds_as_confirmatory() {
    let scratch = published_run("512-vs-1536-second");
    let verdict = scratch.expect(0, "experiment verdict .");
    assert_eq!(verdict["confirmatory"], true);
    assert_holds(&verdict, &scratch.json("verdict.json"));

    let registration = shipped("calibration/512-vs-1536-second.registration.json");
    let registration: Value = serde_json::from_str(&registration).unwrap();
    assert_eq!(verdict["registration"]["hash"], registration["hash"]);
}

#[test]
fn the_published_figures_rebuild_from_their_rows() {
    for run in [
        "smolvlm-500m",
        "smolvlm-500m-search",
        "smolvlm-500m-pages",
        "transformers-serve",
    ] {
        let scratch = published_run(run);
        let figures = scratch.run("report .").json;
        assert_holds(&figures, &scratch.json("figures.json"));
    }
}

/// Registering needs only the weights' hash, and a file that is named by a hash, as in the Hugging
/// Face cache, is not read. So empty files can stand for the model.
#[cfg(all(unix, feature = "smolvlm"))]
fn link_empty_weights(scratch: &Scratch, hash: &str) {
    scratch.write("weights/config.json", "");
    scratch.write("weights/tokenizer.json", "");
    let blob = format!("blobs/{hash}");
    scratch.write(&blob, "");
    let link = scratch.path("weights/model.safetensors");
    std::os::unix::fs::symlink(scratch.path(&blob), link).unwrap();
}

#[test]
#[cfg(all(unix, feature = "smolvlm"))]
fn the_published_registrations_still_cover_their_plans() {
    const WEIGHTS_500M: &str = "b9bfd456c9472c0acd5719d6e514c4b859891af205ee1a736552fd3497b8b0c3";
    let scratch = Scratch::new();
    link_empty_weights(&scratch, WEIGHTS_500M);
    for plan in REGISTERED_PLANS {
        let plan_file = format!("{plan}.toml");
        let registration = format!("{plan}.registration.json");
        for file in [&plan_file, &registration] {
            scratch.write(file, shipped(&format!("calibration/{file}")));
        }
        let stored = scratch.json(&registration);

        let line = format!("HF_HUB_OFFLINE=1 experiment register {plan_file} --weights weights");
        assert_eq!(scratch.expect(0, &line)["hash"], stored["hash"]);
        assert_eq!(scratch.json(&registration), stored);
    }
}
