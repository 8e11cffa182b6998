//! Finished clients, set up by the manual's own lines, with a script for a model.

use serde_json::{Value, json};

use super::run_in;
use crate::support::{Scratch, assert_mentions, assert_near, codes, list};
use crate::tools::{command, python, quoted};

const WIDE: [u32; 2] = [1920, 1080];
const UPRIGHT: [u32; 2] = [1320, 2868];

/// What the model's side saw, and the JSON of `report`, which must end with this status.
fn take_in(client: &str, status: i32) -> (Value, Value) {
    let scratch = Scratch::new();
    let script = python("clients/exam_in_client.py");
    let programs = quoted("target/tools/clients/node_modules/.bin");
    let optotype = env!("CARGO_BIN_EXE_optotype");
    let output = command(&format!("{script} '{optotype}' {programs} {client}"))
        .current_dir(scratch.path(""))
        .output()
        .unwrap();
    let stderr = String::from_utf8_lossy(&output.stderr);
    assert!(output.status.success(), "{stderr}");
    let seen: Value = serde_json::from_slice(&output.stdout).unwrap();
    assert_mentions(&seen["shown"], "The exam has ended");
    let result = scratch.expect(status, &format!("report {}", run_in(&scratch)));
    (seen, result)
}

/// Each frame must be the size of an image that really reached the model.
fn assert_frames(seen: &Value, result: &Value, frames: [[u32; 2]; 2]) {
    assert_eq!(result["questions"], list(&seen["sizes"]).len());
    for (screen, frame) in frames.into_iter().enumerate() {
        assert!(list(&seen["sizes"]).contains(&json!(frame)), "{seen:#}");
        let measured = &result["sights"][screen]["frame"]["size"];
        assert_near(&measured[0], frame[0].into(), 1.0);
        assert_near(&measured[1], frame[1].into(), 1.0);
    }
    assert_mentions(
        &seen["shown"],
        "Use max edge 1024 for a 1920x1080 screenshot, and max edge 512 for",
    );
}

#[test]
#[ignore = "needs .ci/acceptance third-party"]
fn third_party_acceptance_gemini_cli_passes_images_on_whole() {
    let (seen, result) = take_in("'Gemini CLI'", 0);
    assert_eq!(result["client"]["name"], "gemini-cli-mcp-client");
    assert_frames(&seen, &result, [WIDE, UPRIGHT]);
}

#[test]
#[ignore = "needs .ci/acceptance third-party"]
fn third_party_acceptance_codex_cli_passes_images_on_whole() {
    let (seen, result) = take_in("'Codex CLI'", 0);
    assert_eq!(result["client"]["name"], "codex-mcp-client");
    assert_frames(&seen, &result, [WIDE, UPRIGHT]);
}

#[test]
#[ignore = "needs .ci/acceptance third-party"]
fn third_party_acceptance_opencode_keeps_2000_pixels_a_side() {
    let (seen, result) = take_in("opencode", 1);
    assert_eq!(codes(&result), ["coordinate_gain"]);
    assert_frames(&seen, &result, [WIDE, [921, 2000]]);
}

#[test]
#[ignore = "needs .ci/acceptance third-party"]
fn third_party_acceptance_opencode_drops_images_for_a_model_that_is_not_declared_to_take_them() {
    let (seen, result) = take_in("opencode --undeclared", 1);
    assert!(list(&seen["sizes"]).is_empty());
    assert_eq!(codes(&result), ["image_lost"]);
}
