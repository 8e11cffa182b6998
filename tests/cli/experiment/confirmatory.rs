//! Each way of getting a verdict that was not earned, and the honest mishaps that look like one.

use std::sync::{Mutex, mpsc};

use serde_json::{Value, json};

use super::{needs_a_large_image, plan_for_few_tasks, with_commands, with_plan};
use crate::environment::clean_command;
use crate::mock::{Answer, Mock};
use crate::support::{Ran, Scratch, assert_lacks, assert_mentions, codes, list, wait_until};

const TASKS: usize = 2;
const TRIALS: usize = 2 * TASKS;
const RUN: &str = "experiment run plan.toml --out run";

#[track_caller]
pub fn git(scratch: &Scratch, arguments: &str) -> String {
    let output = clean_command("git")
        .env("GIT_CONFIG_GLOBAL", "/dev/null")
        .args(["-c", "user.name=Test", "-c", "user.email=test@example.com"])
        .args(arguments.split(' '))
        .current_dir(scratch.path(""))
        .output()
        .unwrap();
    assert!(output.status.success(), "{output:?}");
    String::from_utf8(output.stdout).unwrap().trim().into()
}

pub fn commit(scratch: &Scratch) {
    git(scratch, "add .");
    git(scratch, "commit -m Register");
}

fn registered(plan: &str) -> Scratch {
    let scratch = with_plan(plan, TASKS);
    git(&scratch, "init");
    scratch.expect(0, "experiment register plan.toml");
    scratch
}

fn committed(plan: &str) -> Scratch {
    let scratch = registered(plan);
    commit(&scratch);
    scratch
}

fn run_with(mock: &Mock) -> String {
    format!("{RUN} {}", mock.base_url())
}

#[track_caller]
fn assert_confirmatory(result: &Value) {
    assert_eq!(result["confirmatory"], true, "{:#}", result["findings"]);
}

#[track_caller]
fn assert_falls_short(result: &Value, reasons: &[&str]) {
    assert_eq!(result["confirmatory"], false);
    assert_eq!(result["exploratory"], false);
    let mut found = codes(result);
    found.retain(|&code| code != "split_pairs");
    assert_eq!(found, reasons);
}

#[test]
#[ignore = "needs Chromium"]
fn a_committed_first_run_is_confirmatory_wherever_its_folder_goes() {
    let mock = Mock::start(needs_a_large_image);
    let scratch = committed(&plan_for_few_tasks());
    let host = mock.base_url().split('/').nth(2).unwrap().to_owned();
    let address = format!("http://someone:hunter2hunter2@{host}/private/v1");
    let ran = scratch.run(&format!(
        "experiment run plan.toml --out run --base-url {address}"
    ));
    assert_confirmatory(&ran.json);
    assert!(codes(&ran.json).is_empty());
    assert_lacks(&ran.stderr, "warning");
    assert_eq!(ran.json["commit"], git(&scratch, "rev-parse HEAD"));
    assert_eq!(ran.json["hosts"], json!([host]));
    for shown in ["Confirmatory: yes", &host] {
        assert_mentions(scratch.report("run/report.html"), shown);
    }
    for private in [
        "hunter2",
        "someone",
        "/private",
        scratch.path("").to_str().unwrap(),
    ] {
        scratch.assert_stored_nowhere("run", private);
    }

    let elsewhere = Scratch::new();
    std::fs::rename(scratch.path("run"), elsewhere.path("moved")).unwrap();
    let rebuilt = elsewhere.expect(0, "PATH= experiment verdict moved");
    for (key, value) in rebuilt.as_object().unwrap() {
        assert_eq!(*value, ran.json[key], "{key}");
    }
}

#[test]
fn a_run_before_the_commit_is_warned_of_and_no_later_commit_mends_it() {
    let scratch = registered(&with_commands(&plan_for_few_tasks()));
    let begun = scratch.run(&format!("{RUN} --max-calls 1"));
    let (before_trials, _) = begun.stderr.split_once("Trials").unwrap();
    assert_mentions(
        before_trials,
        "Not confirmatory: the registration was not committed",
    );
    assert_eq!(begun.stderr.matches("Not confirmatory").count(), 1);

    commit(&scratch);
    let resumed = scratch.run(RUN);
    assert_mentions(&resumed.stderr, "Not confirmatory");
    assert_eq!(resumed.status, 0);
    assert_falls_short(&resumed.json, &["not_committed", "treatment_unverified"]);
    assert_mentions(scratch.report("run/report.html"), "(not confirmatory)");
}

#[test]
fn a_copy_of_the_plan_under_other_names_is_no_first_attempt() {
    let plan = with_commands(&plan_for_few_tasks());
    let scratch = committed(&plan);
    assert_confirmatory(&scratch.expect(0, RUN));

    let plan = plan
        .replace("small", "low")
        .replace("tasks.toml", "jobs.toml");
    let plan = plan
        .replace("larger wins", "we were right")
        .replace("0.6", "0.5");
    scratch.write("again/copy.toml", format!("seed = 9{plan}"));
    scratch.write(
        "again/jobs.toml",
        scratch.read("tasks.toml").replace("id = 't", "id = 'job"),
    );
    scratch.expect(0, "experiment register again/copy.toml");
    commit(&scratch);
    let ran = scratch.run("experiment run again/copy.toml --out second");
    assert_mentions(&ran.stderr, "had been run before");
    assert_falls_short(&ran.json, &["not_first_attempt", "treatment_unverified"]);
    assert_mentions(&ran.json["findings"][0]["message"], "`run` of plan.toml");
    assert_eq!(list(&ran.json["attempts"]).len(), 2);

    assert_confirmatory(&scratch.expect(0, "experiment verdict run"));
}

#[test]
#[ignore = "needs Chromium"]
fn deleting_rows_and_resuming_is_found_out_even_for_the_last_row() {
    let mock = Mock::start(needs_a_large_image);
    for deleted in [0, TRIALS - 1] {
        let scratch = committed(&plan_for_few_tasks());
        scratch.expect(0, &run_with(&mock));
        let mut rows = scratch.rows("run/trials.jsonl");
        rows.remove(deleted);
        scratch.write_rows("run/trials.jsonl", rows);

        let resumed = scratch.run(&run_with(&mock));
        assert_mentions(&resumed.stderr, "Not confirmatory");
        assert_falls_short(&resumed.json, &["rows_missing", "rows_repeated"]);
    }
}

#[test]
#[ignore = "needs Chromium"]
fn kills_budgets_and_retries_leave_a_run_confirmatory() {
    let (release, released) = mpsc::channel::<()>();
    let released = Mutex::new(released);
    let mock = Mock::start(move |request| match request.number {
        // The first trial is lost to the transport, and is tried again.
        0..=2 => Answer::Raw(500, String::new()),
        // The second is killed with one call answered and another in flight.
        4 => Answer::Call("swipe", json!({"direction": "down"})),
        5 => {
            let _ = released.lock().unwrap().recv();
            Answer::Raw(500, String::new())
        }
        _ => needs_a_large_image(request),
    });
    let scratch = committed(&plan_for_few_tasks().replace("exclude", "retry"));
    let run = format!("{} --attempts 2", run_with(&mock));
    let mut child = scratch.start(&run);
    wait_until(|| mock.seen().len() == 6);
    child.kill().unwrap();
    assert_eq!(Ran::of(child).status, -1);
    drop(release);

    let stopped = scratch.expect(3, &format!("{run} --max-calls 7"));
    assert_confirmatory(&stopped);
    let finished = scratch.expect(0, &run);
    assert_confirmatory(&finished);
    assert_eq!(finished["pairs"], TASKS);
    let rows = scratch.rows("run/trials.jsonl");
    for outcome in ["transport_error", "halted"] {
        assert!(rows.iter().any(|row| row["outcome"] == outcome));
    }
    assert_confirmatory(&scratch.expect(0, &run));
}

fn published() -> Scratch {
    let scratch = Scratch::new();
    scratch.copy("calibration/results/512-vs-1536-second");
    scratch
}

#[test]
fn a_rule_that_is_edited_in_the_run_folder_gives_no_verdict() {
    let scratch = published();
    // With six, the claim would be refuted.
    scratch.edit("run.json", r#""at_least": 8"#, r#""at_least": 6"#);
    let result = scratch.expect(1, "experiment verdict .");
    assert_eq!(result["verdict"], Value::Null);
    assert_falls_short(&result, &["design_changed"]);
}

#[test]
fn a_row_that_is_edited_or_written_twice_is_found_out() {
    let edited = published();
    edited.edit(
        "trials.jsonl",
        r#""outcome":"failed","answer":"CANDY""#,
        r#""outcome":"passed","answer":"CANDY""#,
    );
    assert_falls_short(&edited.run("experiment verdict .").json, &["rows_disagree"]);

    let doubled = published();
    let mut rows = doubled.rows("trials.jsonl");
    rows.push(rows[0].clone());
    doubled.write_rows("trials.jsonl", rows);
    assert_falls_short(
        &doubled.run("experiment verdict .").json,
        &["rows_repeated"],
    );
}
