//! What a registration holds a plan to, and the ledger of attempts beside it.

use serde_json::{Value, json};

use crate::promises::stored::format_1;
use crate::support::{Scratch, assert_mentions, codes, list, string};

#[track_caller]
fn assert_every_command_refuses_the_mapping(scratch: &Scratch) {
    for command in ["run", "register"] {
        for model in ["", "--model gemini/other"] {
            let line = format!("experiment {command} loop-plan.toml {model}");
            scratch.refuses(&line, "mapping");
        }
    }
}

/// As git leaves a file to which both sides have added a line.
fn in_conflict(ours: &Value, theirs: &Value) -> String {
    format!("<<<<<<< HEAD\n{ours}\n=======\n{theirs}\n>>>>>>> main\n")
}

fn attempt_elsewhere(run: &str) -> Value {
    json!({
        "format": 1,
        "id": run,
        "started": "2026-01-01T00:00:00Z",
        "run": run,
        "plan_hash": "0",
        "model": "openai/m",
        "exploratory": true,
        "outcome": null,
    })
}

fn runs_listed(verdict: &Value) -> Vec<&str> {
    let attempts = list(&verdict["attempts"]).iter();
    attempts.map(|attempt| string(&attempt["run"])).collect()
}

#[test]
fn an_edited_mapping_is_refused_under_a_released_registration_with_any_model() {
    let scratch = format_1();
    scratch.edit("mapping.toml", "press", "push");
    assert_every_command_refuses_the_mapping(&scratch);
}

#[test]
fn an_edited_mapping_is_refused_under_a_new_registration_with_any_model() {
    let scratch = format_1();
    std::fs::remove_file(scratch.path("loop-plan.registration.json")).unwrap();
    // The fixture has too few tasks for its rule.
    let plan = scratch.read("loop-plan.toml");
    let (start, _) = plan.split_once("when =").unwrap();
    scratch.write(
        "loop-plan.toml",
        format!("{start}when = [{{ arm = 'served', at_least = 1 }}]"),
    );
    scratch.expect(0, "experiment register loop-plan.toml");
    scratch.edit("mapping.toml", "press", "push");
    assert_every_command_refuses_the_mapping(&scratch);
}

#[test]
fn an_unchanged_plan_replicates_its_released_registration_in_the_same_edition() {
    let scratch = format_1();
    let original = scratch.expect(0, "experiment register loop-plan.toml");
    let replication = scratch.expect(0, "experiment register loop-plan.toml --model gemini/other");
    assert_eq!(replication["replicates"], original["hash"]);
    assert_eq!(original["edition"], 1);
    assert_eq!(replication["edition"], 1);
}

#[test]
fn conflict_markers_in_the_ledger_are_reported_and_the_verdict_stands() {
    let scratch = format_1();
    let before = scratch.run("experiment verdict experiment");
    let conflict = in_conflict(&attempt_elsewhere("ours"), &attempt_elsewhere("theirs"));
    scratch.write("plan.attempts.jsonl", &conflict);

    for command in ["experiment verdict", "report"] {
        let after = scratch.expect(before.status, &format!("{command} experiment"));
        assert_eq!(after["verdict"], before.json["verdict"]);
        assert_eq!(after["tests"], before.json["tests"]);
        assert!(runs_listed(&after).contains(&"ours"));
        assert!(runs_listed(&after).contains(&"theirs"));

        let finding = list(&after["findings"]).last().unwrap();
        assert_eq!(finding["code"], "attempts_unreadable");
        assert_eq!(finding["severity"], "note");
        assert_mentions(&finding["message"], "plan.attempts.jsonl");
        assert_mentions(&finding["message"], "lines 1, 3, 5");
    }

    let rows = conflict.lines().filter(|line| line.starts_with('{'));
    scratch.write("plan.attempts.jsonl", rows.collect::<Vec<_>>().join("\n"));
    let mended = scratch.expect(before.status, "experiment verdict experiment");
    assert_eq!(codes(&mended), codes(&before.json));
}
