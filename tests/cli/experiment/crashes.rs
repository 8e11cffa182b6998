//! An experiment that is interrupted, is killed or loses its browser.

use std::process::Command;
use std::time::Duration;

use super::{PLAN, needs_a_large_image, with_plan};
use crate::mock::Mock;
use crate::support::{Ran, Scratch, wait_until};

/// The processes whose profile folder is inside `scratch`.
fn browsers(scratch: &Scratch) -> Vec<String> {
    let listing = Command::new("ps")
        .args(["-Aww", "-o", "pid=,args="])
        .output()
        .unwrap();
    let profile = format!("--user-data-dir={}", scratch.path("").display());
    String::from_utf8_lossy(&listing.stdout)
        .lines()
        .filter(|line| line.contains(&profile))
        .map(|line| line.split_whitespace().next().unwrap().into())
        .collect()
}

fn signal(name: &str, processes: &[String]) {
    Command::new("kill")
        .args(["-s", name])
        .args(processes)
        .output()
        .unwrap();
}

/// Signals a run once it has this many trials, and gives its exit status when no browser is left.
fn stop_after(trials: usize, signal_name: &str, scratch: &Scratch, run: &str) -> i32 {
    let child = scratch.start(run);
    wait_until(|| scratch.rows("run/trials.jsonl").len() >= trials);
    assert!(!browsers(scratch).is_empty());
    signal(signal_name, &[child.id().to_string()]);
    let status = Ran::of(child).status;
    wait_until(|| browsers(scratch).is_empty());
    status
}

#[test]
#[ignore = "needs Chromium"]
fn a_crash_or_an_interrupt_loses_no_trial_and_leaves_no_browser() {
    let mock = Mock::start(|request| {
        std::thread::sleep(Duration::from_millis(300));
        needs_a_large_image(request)
    });
    let scratch = with_plan(&PLAN.replace("exclude", "retry"), 6);
    let folder = scratch.path("").display().to_string();
    let server = mock.base_url();
    let run = format!("TMPDIR={folder} experiment run plan.toml --out run {server}");
    assert_eq!(stop_after(2, "INT", &scratch, &run), 130);
    assert_eq!(stop_after(4, "KILL", &scratch, &run), -1);

    let child = scratch.start(&run);
    wait_until(|| scratch.rows("run/trials.jsonl").len() >= 6);
    signal("KILL", &browsers(&scratch));
    let result = Ran::of(child).json;
    assert_eq!(result["verdict"], "larger wins");
    assert_eq!(result["pairs"], 6);

    let trials = scratch.rows("run/trials.jsonl");
    let crashed = trials.iter().filter(|row| row["outcome"] == "device_error");
    assert_eq!(crashed.count(), 1);
    assert_eq!(trials.len(), 13);
    wait_until(|| browsers(&scratch).is_empty());
}
