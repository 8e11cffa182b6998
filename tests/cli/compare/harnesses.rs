//! `compare`, on logs that the real Inspect and promptfoo wrote with mock models.
//!
//! tests/fixtures/harnesses/make says how each was scripted. `HARNESS_LOGS` may name fresh ones.

use std::fs;
use std::io::{Cursor, Read, Write};

use serde_json::{Value, json};
use zip::write::SimpleFileOptions;
use zip::{CompressionMethod, ZipArchive, ZipWriter};

use crate::environment::clean_command;
use crate::support::{
    Scratch, assert_mentions, assert_near, files_under, in_repository, list, number,
};

pub fn logs_of(harness: &str) -> Scratch {
    let all = std::env::var_os("HARNESS_LOGS")
        .map_or_else(|| in_repository("tests/fixtures/harnesses"), Into::into);
    let scratch = Scratch::new();
    for file in files_under(&all.join(harness)) {
        fs::copy(&file, scratch.path("").join(file.file_name().unwrap())).unwrap();
    }
    scratch
}

/// Writes a changed copy of a JSON file as `edited.json`.
fn edit_json(scratch: &Scratch, name: &str, change: impl FnOnce(&mut Value)) {
    let mut log = scratch.json(name);
    change(&mut log);
    scratch.write("edited.json", log.to_string());
}

fn member(archive: &[u8], name: &str) -> Vec<u8> {
    let mut archive = ZipArchive::new(Cursor::new(archive)).unwrap();
    let mut bytes = Vec::new();
    archive
        .by_name(name)
        .unwrap()
        .read_to_end(&mut bytes)
        .unwrap();
    bytes
}

fn archive(method: CompressionMethod, members: &[(&str, &[u8])]) -> Vec<u8> {
    let mut writer = ZipWriter::new(Cursor::new(Vec::new()));
    for (name, bytes) in members {
        let options = SimpleFileOptions::default().compression_method(method);
        writer.start_file(*name, options).unwrap();
        writer.write_all(bytes).unwrap();
    }
    writer.finish().unwrap().into_inner()
}

#[test]
fn inspects_own_summaries_agree_with_what_is_read() {
    let scratch = logs_of("inspect");
    let summaries = scratch.json("summaries.json");
    for (log, flag, score) in [
        ("before.eval", "", "includes"),
        ("after.json", "", "includes"),
        ("went-on.eval", "", "includes"),
        ("scorers.eval", "--scorer includes", "includes"),
        ("scorers.eval", "--scorer rubric/even", "even"),
    ] {
        let result = scratch.expect(0, &format!("compare {log} {log} {flag}"));
        let read = &result["harness_a"];
        let theirs = &summaries[log]["scores"][score];
        assert_eq!(result["pairs"], theirs["scored"], "{log}");
        assert_eq!(list(&read["errors"]).len(), summaries[log]["errors"]);
        let share = number(&read["passed"]) / number(&result["pairs"]);
        assert_near(&theirs["accuracy"], share, 1e-9);
    }
}

#[test]
fn an_inspect_error_on_either_side_takes_its_pair_out() {
    let scratch = logs_of("inspect");
    let result = scratch.expect(0, "compare before.eval after.json");
    assert_eq!(result["pairs"], 8);
    assert_eq!([&result["only_a"], &result["only_b"]], [0, 6]);
    assert_near(&result["p"], 2.0 / 64.0, 1e-9);
    assert_eq!(result["harness_a"]["errors"], json!(["9"]));
    assert_eq!(result["harness_b"]["errors"], json!(["10"]));
    assert_eq!(result["skipped_b"], json!(["10"]));
    assert_eq!(result["different_targets"], json!([]));
    assert_eq!(result["amounts"][1]["name"], "tokens");
    assert_near(&result["amounts"][1]["difference"]["value"], 15.0, 1e-9);

    let printed = clean_command(env!("CARGO_BIN_EXE_optotype"))
        .args(["compare", "before.eval", "after.json"])
        .current_dir(scratch.path(""))
        .output();
    let printed = String::from_utf8(printed.unwrap().stdout).unwrap();
    let words = printed.split_whitespace().collect::<Vec<_>>().join(" ");
    assert_mentions(&words, "A inspect: words, mockllm/model, includes 2 7 1 0");
    assert_mentions(&words, "error in A 9 error in B 10");
}

#[test]
fn epochs_are_not_independent_pairs() {
    let scratch = logs_of("inspect");
    let result = scratch.expect(0, "compare epochs-before.eval epochs-after.eval");
    assert_eq!([&result["pairs"], &result["tasks"]], [12, 3]);
    // Three coins, and not twelve.
    assert_near(&result["p"], 2.0 / 8.0, 1e-9);

    scratch.write("plain.csv", "task_id,passed\n1,0\n1 #2,0\n1 #3,0\n2,0");
    let result = scratch.expect(0, "compare plain.csv epochs-after.eval");
    assert_eq!([&result["pairs"], &result["tasks"]], [4, 2]);
    assert_eq!(list(&result["unmatched_b"]).len(), 8);
}

#[test]
fn a_scorer_and_a_pass_mark_are_asked_for_where_they_cannot_be_told() {
    let scratch = logs_of("inspect");
    let both = "compare scorers.eval scorers.eval";
    let names = "graded, includes, rubric/even, rubric/stars";
    scratch.refuses(both, &format!("--scorer, from: {names}"));
    scratch.refuses(&format!("{both} --scorer rubric"), names);
    scratch.refuses(&format!("{both} --scorer rubric/stars"), "--pass-at");
    let read = |flags| scratch.expect(0, &format!("{both} {flags}"))["harness_a"].take();
    assert_eq!(read("--scorer rubric/stars --pass-at 5")["passed"], 2);

    let graded = read("--scorer graded");
    assert_eq!([&graded["passed"], &graded["failed"]], [2, 2]);
    assert_eq!(graded["partial"], 1);
    assert_eq!(graded["errors"], json!(["5"]));
    assert_eq!(graded["unscored"], json!(["6"]));
    assert_eq!(read("--scorer graded --pass-at 0.5")["passed"], 3);
}

#[test]
fn an_inspect_log_that_is_not_whole_is_refused_with_its_fix() {
    let scratch = logs_of("inspect");
    scratch.refuses("compare stopped.eval after.json", "inspect eval-retry");
    for (key, value, naming) in [
        ("status", json!("started"), "eval-retry"),
        ("status", json!("cancelled"), "eval-retry"),
        ("invalidated", json!(true), "invalidated"),
        ("samples", json!(null), "--no-log-samples"),
        ("version", json!(3), "version 3"),
    ] {
        edit_json(&scratch, "after.json", |log| log[key] = value);
        scratch.refuses("compare before.eval edited.json", naming);
    }
    for name in ["before.eval", "after.json"] {
        let whole = scratch.bytes(name);
        scratch.write("half", &whole[..whole.len() / 2]);
        scratch.refuses("compare half after.json", "copy it again");
    }
    let start = [("_journal/start.json", &b"{}"[..])];
    scratch.write("going.eval", archive(CompressionMethod::Zstd, &start));
    scratch.refuses("compare going.eval after.json", "still going");
}

#[test]
fn doubtful_inspect_samples_are_never_taken_for_failures() {
    let scratch = logs_of("inspect");
    let line = "compare before.eval edited.json";
    edit_json(&scratch, "after.json", |log| {
        log["samples"][0]["scores"]["includes"]["value"] = json!("good");
    });
    scratch.refuses(line, "good");

    edit_json(&scratch, "after.json", |log| {
        let samples = &mut log["samples"];
        samples[0]["limit"] = json!({"type": "operator", "limit": 1});
        samples[1]["limit"] = json!({"type": "token", "limit": 1});
        samples[2]["error"] = json!({"message": "scored all the same"});
        samples[3]["target"] = json!("another word");
        samples.as_array_mut().unwrap().pop();
    });
    let result = scratch.expect(0, line);
    assert_eq!(result["harness_b"]["unscored"], json!(["1"]));
    assert_eq!(result["harness_b"]["errors"], json!(["3"]));
    assert_eq!(result["different_targets"], json!(["4"]));
    assert_mentions(&result["harness_b"]["cautions"], "9 of the 10");
}

#[test]
fn samples_whose_targets_differ_settle_nothing() {
    let scratch = logs_of("inspect");
    edit_json(&scratch, "after.json", |log| {
        for sample in log["samples"].as_array_mut().unwrap() {
            sample["target"] = json!("another word");
        }
    });
    let conclusion = |b| scratch.expect(0, &format!("compare after.json {b}"))["conclusion"].take();
    assert_eq!(conclusion("after.json"), "not detected");
    assert_eq!(conclusion("edited.json"), "open");
}

#[test]
fn an_archive_is_read_by_its_summaries_and_within_limits() {
    let scratch = logs_of("inspect");
    let real = scratch.bytes("before.eval");
    let header = member(&real, "header.json");
    let write = |method, summaries: &[u8]| {
        let members = [
            ("header.json", &header[..]),
            ("samples/1_epoch_1.json", b"never opened"),
            ("summaries.json", summaries),
        ];
        scratch.write("made.eval", archive(method, &members));
    };
    let line = "compare made.eval after.json";
    let summaries = member(&real, "summaries.json");
    write(CompressionMethod::Deflated, &summaries);
    assert_eq!(scratch.expect(0, line)["only_b"], 6);

    write(CompressionMethod::Stored, &summaries);
    let mut changed = scratch.bytes("made.eval");
    let pass = changed.windows(3).position(|text| text == b"\"C\"");
    changed[pass.unwrap() + 1] = b'I';
    scratch.write("made.eval", changed);
    scratch.refuses(line, "checksum");

    let bomb = format!("[{{\"id\":\"{}\"}}]", "a".repeat(5 << 20));
    write(CompressionMethod::Zstd, bomb.as_bytes());
    scratch.refuses(line, "limit of 4 MB");
}

#[test]
fn promptfoos_own_counts_agree_with_what_is_read() {
    let scratch = logs_of("promptfoo");
    for (file, summary) in [
        ("providers.json", "providers.json"),
        ("providers.jsonl", "providers.json"),
        ("prompts.json", "prompts.json"),
    ] {
        let result = scratch.expect(0, &format!("compare {file} {file}"));
        for (column, side) in ["harness_a", "harness_b"].into_iter().enumerate() {
            let theirs = &scratch.json(summary)["results"]["prompts"][column]["metrics"];
            let read = &result[side];
            assert_eq!(read["passed"], theirs["testPassCount"], "{file}");
            assert_eq!(read["failed"], theirs["testFailCount"], "{file}");
            assert_eq!(list(&read["errors"]).len(), theirs["testErrorCount"]);
        }
    }
}

#[test]
fn promptfoos_columns_are_chosen_by_number_provider_or_prompt() {
    let scratch = logs_of("promptfoo");
    let both = "compare providers.json providers.jsonl";
    scratch.refuses(both, "1 (before, `{{n}}`), 2 (after, `{{n}}`)");
    scratch.refuses(&format!("{both} --arm-a 3 --arm-b 1"), "--arm-a");
    scratch.refuses("compare prompts.json prompts.json --arm-a 2", "--arm-b");
    for flags in ["--arm-a 1 --arm-b 2", "--model-a before --model-b after"] {
        let result = scratch.expect(0, &format!("{both} {flags}"));
        assert_eq!([&result["pairs"], &result["only_b"]], [4, 2]);
        assert_eq!(result["skipped_a"], json!(["n=\"5\""]));
        assert_eq!(result["skipped_b"], json!(["n=\"6\""]));
    }
    let line = "compare prompts.json prompts.json --arm-a told --arm-b bare";
    assert_eq!(scratch.expect(0, line)["only_a"], 6);

    edit_json(&scratch, "prompts.json", |log| *log = log["results"].take());
    assert_eq!(
        scratch.expect(0, "compare edited.json edited.json")["only_b"],
        6
    );
}

#[test]
fn promptfoos_tests_pair_by_what_they_are_and_repeats_are_one_task() {
    let scratch = logs_of("promptfoo");
    let result = scratch.expect(0, "compare prompts.json prompts.json");
    assert_eq!([&result["pairs"], &result["tasks"]], [6, 2]);
    assert_near(&result["p"], 2.0 / 4.0, 1e-9);

    // These two have their tests in opposite orders.
    let result = scratch.expect(0, "compare prompts.json grader.json --arm-a bare");
    assert_eq!([&result["pairs"], &result["only_b"]], [1, 1]);
    let unmatched = &result["unmatched_a"];
    assert_eq!(unmatched[0], "first n=\"1\" #2");
}

#[test]
fn a_grader_that_was_down_is_an_error_though_promptfoo_counts_a_failure() {
    let scratch = logs_of("promptfoo");
    assert_eq!(
        scratch.json("grader.json")["results"]["stats"]["failures"],
        1
    );
    let result = scratch.expect(0, "compare grader.json grader.json");
    assert_eq!(result["harness_a"]["failed"], 0);
    assert_eq!(result["harness_a"]["errors"], json!(["second n=\"2\""]));
}

#[test]
fn a_flag_that_would_change_nothing_is_refused() {
    let promptfoo = logs_of("promptfoo");
    for flag in ["--scorer", "--pass-at"] {
        let line = format!("compare grader.json grader.json {flag} 1");
        promptfoo.refuses(&line, &format!("remove {flag}"));
    }
    let inspect = logs_of("inspect");
    for flag in ["--arm-a", "--model-a"] {
        let line = format!("compare before.eval after.json {flag} 1");
        inspect.refuses(&line, &format!("remove {flag}"));
    }
}

#[test]
fn a_log_that_powershell_saved_reads_the_same() {
    let scratch = logs_of("inspect");
    let text = format!(
        "\u{feff}{}",
        scratch.read("after.json").replace('\n', "\r\n")
    );
    let utf16: Vec<u8> = text.encode_utf16().flat_map(u16::to_le_bytes).collect();
    let clean = scratch.expect(0, "compare before.eval after.json");
    for bytes in [text.as_bytes(), &utf16] {
        scratch.write("saved.txt", bytes);
        assert_eq!(scratch.expect(0, "compare before.eval saved.txt"), clean);
    }
}
