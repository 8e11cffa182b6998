//! The shipped phoneshell plan, with a fake for the phone and two pages served here in place of
//! the web's.

use std::fs::{self, Permissions};
use std::os::unix::fs::PermissionsExt;

use serde_json::json;

use crate::mock::{Answer, Mock, Seen};
use crate::scripted::{say, task};
use crate::support::{Scratch, assert_mentions, codes, shipped, string};
use crate::tools::python;

const DEVICE_SETTINGS: &str = "device:\r\n  passcode: '918273'\r\n";
const BRAIN_SETTINGS: &str = "brain:\r\n  screenshot_max_edge: 7 # px\r\n";

/// A checkout of phoneshell whose server takes its edge from the configuration, as the real one
/// does.
fn write_fake_checkout(scratch: &Scratch) {
    scratch.write(
        "runtime/config.yaml",
        [DEVICE_SETTINGS, BRAIN_SETTINGS].concat(),
    );
    let server = python("fakes/server.py");
    let edge = r"$(tr -d '\r' < runtime/config.yaml | sed -n 's/.*edge: \([0-9]*\).*/\1/p')";
    let script = format!("#!/bin/sh\nexec {server} phoneshell $FAULT edge={edge}");
    scratch.write("bin/phoneshell", script);
    let executable = Permissions::from_mode(0o755);
    fs::set_permissions(scratch.path("bin/phoneshell"), executable).unwrap();
}

fn task_in(stratum: &str) -> String {
    let task = task(stratum, "<p>PEAR", "answer_word = 'pear'");
    format!("{task}stratum = '{stratum}'\n")
}

fn write_plan(scratch: &Scratch) {
    scratch.write(
        "phoneshell-edge.py",
        shipped("calibration/phoneshell-edge.py"),
    );
    scratch.write("two.toml", ["pixels", "text"].map(task_in).concat());
    scratch.write("plan.toml", shipped("calibration/phoneshell.toml"));
    scratch.edit("plan.toml", "\"phoneshell-probes\"", "\"two.toml\"");
}

fn reads_only_the_text(request: &Seen) -> Answer {
    if request.text().contains("PEAR") {
        return say("pear");
    }
    Answer::Call("open_url", json!({"url": "http://pages.localhost/"}))
}

#[test]
#[ignore = "needs Chromium and .ci/tools"]
fn the_phoneshell_plan_sets_each_arms_edge_and_stops_at_a_spoiler() {
    let scratch = Scratch::new();
    write_fake_checkout(&scratch);
    write_plan(&scratch);
    let mock = Mock::start(reads_only_the_text);
    let model = mock.flags("openai/m");
    let checkout = scratch.path("").display().to_string();
    let line = format!("PHONESHELL_REPO={checkout} experiment run plan.toml {model}");

    // This reader needs no picture, so the gate on the no-image arm must fail.
    let result = scratch.expect(1, &format!("{line} --out run"));
    assert_eq!(codes(&result), ["gate_failed", "not_registered"]);
    for row in scratch.rows("run/trials.jsonl") {
        let height = match string(&row["arm"]) {
            "512" => Some(512),
            "1536" => Some(1535),
            _ => None,
        };
        assert_eq!(row["outcome"], "passed");
        assert_eq!(row["steps"][1]["image"]["size"][1], json!(height));
    }
    let configuration = scratch.read("runtime/config.yaml");
    assert!(configuration.starts_with(DEVICE_SETTINGS));
    scratch.assert_stored_nowhere("run", "'918273'");

    let spoiled = scratch.expect(1, &format!("FAULT=blind {line} --out blind"));
    assert_eq!(spoiled["status"], "no verdict");
    assert_mentions(&spoiled["findings"], "blind.enabled: false");

    // With one server for two trials in a row, the second gets no picture.
    scratch.edit("plan.toml", "fresh_server = true", "fresh_server = false");
    scratch.edit("plan.toml", "{edge}", "512");
    scratch.edit("plan.toml", "max_edge = 1536", "max_edge = 512");
    let shared = scratch.expect(1, &format!("{line} --out shared"));
    assert_mentions(&shared["findings"], "fresh_server = true");
}
