//! Our requests, held to the types in the vendors' Python SDKs, and replies that are built from
//! those types.

use std::collections::BTreeSet;

use serde_json::json;

use crate::scripted::{ANSWER_IS_OK, task};
use crate::support::{Scratch, assert_mentions, list, string};
use crate::tools::{Service, python};

/// Every setting that each API takes, with the image tokens that its reply reports.
const MODELS: [(&str, Option<u32>); 8] = [
    (
        "openai/gpt-5.4 --detail original --reasoning-effort low --temperature 1",
        Some(700),
    ),
    ("azure/ours", Some(700)),
    (
        "openai/gpt-6-sol --detail original --reasoning-effort low --temperature 1",
        None,
    ),
    ("openrouter/a/b --detail high --temperature 0", None),
    ("anthropic/claude-opus-5-5 --reasoning-effort low", None),
    ("anthropic/claude-opus-4-6", None),
    (
        "gemini/gemini-3.5-flash --media-resolution ultra_high --reasoning-effort low",
        Some(700),
    ),
    (
        "gemini/gemini-2.5-pro --media-resolution low --temperature 0",
        Some(700),
    ),
];

fn start(script: &str) -> Service {
    Service::start(&format!("{} {script}", python("clients/vendor_types.py")))
}

#[test]
#[ignore = "needs Chromium and .ci/tools"]
fn every_request_of_a_task_is_of_its_vendors_type_and_every_reply_is_read() {
    let server = start("steps");
    for (model, image_tokens) in MODELS {
        let scratch = Scratch::new();
        scratch.write("task.toml", task("t", "<p>Hi", ANSWER_IS_OK));
        let model = format!("--model {model} --base-url {}", server.url());
        let line = format!("agent task.toml --screen 440x956@1 --out run {model}");
        scratch.expect(0, &line);
        let trial = scratch.rows("run/trials.jsonl").remove(0);
        assert_eq!(list(&trial["steps"]).len(), 6, "{model}");
        let usage = &trial["steps"][5]["reply"]["usage"];
        assert_eq!(usage["input_tokens"], 1000, "{model}");
        assert_eq!(usage["output_tokens"], 20, "{model}");
        assert_eq!(usage["image_tokens"], json!(image_tokens), "{model}");
        let usd = model.contains("openrouter").then_some(5.25);
        assert_eq!(usage["usd"], json!(usd));
    }
}

#[test]
#[ignore = "needs .ci/tools"]
fn a_request_that_is_not_of_the_type_is_caught() {
    let server = start("steps");
    for model in ["openai/m", "openai/gpt-6-sol", "anthropic/m", "gemini/m"] {
        let model = format!("--model {model} --base-url {}", server.url());
        let line = format!("calibrate --max-edge 400 --reasoning-effort heroic {model}");
        assert_mentions(Scratch::new().expect(3, &line), "not of the SDK's type");
    }
}

#[test]
#[ignore = "needs .ci/tools"]
fn every_ending_that_an_sdk_knows_is_recorded_and_only_natural_ones_are_complete() {
    let server = start("endings");
    for (model, natural) in [
        ("openai/m", &["function_call", "stop", "tool_calls"][..]),
        ("openai/gpt-6-sol", &[]),
        ("anthropic/m", &["end_turn", "stop_sequence", "tool_use"]),
        ("gemini/m", &["STOP"]),
    ] {
        let scratch = Scratch::new();
        let model = format!("--model {model} --base-url {}", server.url());
        let charts = "--screen iphone-se --max-edge 300 --measure reading --charts 30";
        scratch.run(&format!("calibrate {charts} --out run {model}"));
        let rows = scratch.rows("run/trials.jsonl");
        assert_eq!(rows.len(), 30);
        let (mut all, mut complete) = (BTreeSet::new(), BTreeSet::new());
        for reply in rows.iter().map(|row| &row["reply"]) {
            all.insert(string(&reply["finish_reason"]));
            if reply["stop"] == "complete" {
                complete.insert(string(&reply["finish_reason"]));
            }
        }
        assert!((natural.len() + 2..30).contains(&all.len()), "{all:?}");
        assert_eq!(Vec::from_iter(complete), natural);
    }
}
