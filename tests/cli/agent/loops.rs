//! Experiments on the loop, and the commands that read their records.

use std::fmt::Write;

use serde_json::{Value, json};

use crate::mock::Mock;
use crate::scripted::{PAGE_SAYS_FINISHED, TRAP, creature_of_habit, task};
use crate::support::{Scratch, assert_near, codes, list, number, shipped};

/// The shipped plan's rules, on a few pages that trap the scripted model.
fn r3_against_the_notice(tasks: usize) -> Scratch {
    let scratch = Scratch::new();
    let trap = |id| task(&format!("t{id}"), TRAP, PAGE_SAYS_FINISHED);
    scratch.write("tasks.toml", (0..tasks).map(trap).collect::<String>());

    let plan = shipped("calibration/r3-vs-notice.toml");
    let after_the_comment = plan.find("format").unwrap();
    scratch.write("plan.toml", &plan[after_the_comment..]);
    for (from, to) in [
        ("[\"app-1014\"]", "[\"tasks.toml\"]\nscreen = \"320x320@1\""),
        ("max_steps = 25", "max_steps = 6"),
        ("anthropic/claude-opus-4-6", "openai/m"),
    ] {
        scratch.edit("plan.toml", from, to);
    }
    scratch
}

/// Repeats fall from 4 in 6 to 1 in 4, as predicted; but the pass rate moves too.
fn assert_prediction_refuted(verdict: &Value) {
    assert_eq!(verdict["verdict"], "prediction refuted");
    assert_near(&verdict["tests"][0]["relative"]["value"], -0.625, 1e-9);

    let notice = &verdict["arms"][0];
    assert_eq!(notice["endpoints"]["repeats"]["amount"], 24.0);
    assert_eq!(notice["endpoints"]["repeats"]["out_of"], 36.0);
    assert_eq!(notice["failed_at"], json!({"unexplained": 6}));

    let cause = "notice: notice in notice and r3: attempt in r3, at step 4";
    assert_eq!(verdict["flips"][0]["cause"], cause);

    let r3 = &verdict["arms"][1];
    assert_eq!(r3["endpoints"]["repeats"]["amount"], 6.0);
    assert_eq!(r3["endpoints"]["repeats"]["out_of"], 24.0);
    assert_eq!(r3["interventions"]["r3: recovered"], 6);
}

fn assert_repeats_are_counted(scratch: &Scratch) {
    let loops = scratch.expect(0, "loops policies");
    assert_eq!(loops["repeats"], 30);
    assert_eq!(loops["actions"], 60);
    assert_eq!(loops["upper_bound"], false);
}

fn assert_arms_are_compared(scratch: &Scratch) {
    scratch.refuses("compare policies policies", "--arm-a");
    let compared = scratch.expect(0, "compare policies policies --arm-a notice --arm-b r3");
    let first_flip = json!({
        "task": "t0",
        "passed_in": "B",
        "step": 4,
        "cause": "notice: notice in A and r3: attempt in B, at step 4",
    });
    assert_eq!(compared["flips"][0], first_flip);
    assert_eq!(compared["only_b"], 6);
    assert_near(&compared["p"], 2.0 / 64.0, 1e-9);
}

fn assert_steps_are_replayed(scratch: &Scratch, mock: &Mock) {
    let replay = format!("replay policies --out replay {}", mock.base_url());
    scratch.expect(3, &format!("{replay} --max-calls 7"));
    let calls_before = mock.seen().len();
    let result = scratch.expect(0, &replay);
    let same_actions: Vec<&Value> = list(&result["policies"])
        .iter()
        .map(|policy| &policy["same_action"]["k"])
        .collect();
    assert_eq!(same_actions, [12, 12, 12, 0, 0], "{result}");
    assert_eq!(mock.seen().len(), calls_before + 53);

    // Under its own policy, the second of five, a replayed request is the one that was really sent.
    let bodies: Vec<String> = mock
        .seen()
        .iter()
        .map(|request| request.body.to_string())
        .collect();
    let (live, replayed) = bodies.split_at(66);
    for body in replayed.iter().skip(1).step_by(5) {
        assert!(live.contains(body));
    }
}

#[test]
#[ignore = "needs Chromium"]
fn a_loop_experiment_is_judged_compared_counted_and_replayed() {
    let scratch = r3_against_the_notice(6);
    let mock = Mock::start(creature_of_habit);
    scratch.refuses("experiment register plan.toml", "no result could meet");

    let run = format!(
        "experiment run plan.toml --out policies {}",
        mock.base_url()
    );
    assert_prediction_refuted(&scratch.expect(0, &run));
    assert_repeats_are_counted(&scratch);
    assert_arms_are_compared(&scratch);
    assert_steps_are_replayed(&scratch, &mock);
}

fn noise_schedule(trial: &Value) -> Vec<&Value> {
    list(&trial["steps"])
        .iter()
        .map(|step| &step["noise"])
        .collect()
}

#[test]
#[ignore = "needs Chromium"]
fn both_arms_meet_the_same_noise_and_a_wide_interval_is_inconclusive() {
    let scratch = r3_against_the_notice(8);
    let fewer_repeats = r#"{ better = "r3", than = "notice", by_at_least = 0.3 },"#;
    for (from, to) in [
        ("[\"r3\"]", "[\"notice:after=2\"]"),
        ("policy = ", "noise = \"unexecuted=0.4\"\npolicy = "),
        (fewer_repeats, ""),
    ] {
        scratch.edit("plan.toml", from, to);
    }
    let mock = Mock::start(creature_of_habit);
    let run = format!("experiment run plan.toml --out run {}", mock.base_url());
    let verdict = scratch.expect(3, &run);
    assert_eq!(
        codes(&verdict),
        ["interval_cannot_decide", "not_registered"]
    );
    assert_eq!(verdict["status"], "inconclusive");

    let trials = scratch.rows("run/trials.jsonl");
    let schedules: Vec<_> = trials.iter().map(noise_schedule).collect();
    for pair in schedules.chunks(2) {
        assert_eq!(pair[0], pair[1]);
    }
    assert!(schedules.iter().any(|other| *other != schedules[0]));
}

#[test]
fn each_shipped_plan_has_the_power_that_it_states() {
    let scratch = Scratch::new();
    for (plan, stated_power) in [
        ("r3-vs-notice", Some("equivalence_power")),
        ("rollback-vs-none", Some("power")),
        ("noise-vs-none", Some("power")),
        ("verify-stop-vs-none", None),
    ] {
        scratch.write("plan.toml", shipped(&format!("calibration/{plan}.toml")));
        let result = scratch.expect(0, "experiment register plan.toml --amend");
        assert!(codes(&result).is_empty(), "{plan}: {result}");
        if let Some(field) = stated_power {
            assert!(number(&result[field]) >= 0.8, "{plan}: {result}");
        }
    }
    scratch.edit("plan.toml", "below = 0.5", "below = 50");
    scratch.refuses("experiment register plan.toml", "shares are from 0 to 1");
}

/// Ten lines of an audit log, each with its second. Eight are actions, and two of those repeat.
const AUDITED: [(u32, &str); 10] = [
    (0, r#""event": "tap", "element": "[1] Button \"A\"""#),
    (
        5,
        r#""event": "tap", "element": "[1] Button \"A\"", "confirmed": true"#,
    ),
    (6, r#""event": "open_app", "app": "Notes""#),
    (65, r#""event": "tap", "element": "[1] Button \"A\"""#),
    (
        66,
        r#""event": "tap_blocked", "element": "[1] Button \"A\"""#,
    ),
    (67, r#""event": "type", "text": "a", "into": "[2] Field""#),
    (68, r#""event": "type", "text": "b", "into": "[2] Field""#),
    (69, r#""event": "type", "text": "b", "into": "[2] Field""#),
    (70, r#""event": "type", "text": "b", "into": "[3] Field""#),
    (71, r#""event": "do_tap", "element": "[4] Cell""#),
];

#[test]
fn an_audit_log_of_a_million_lines_gives_an_upper_bound_and_its_torn_lines() {
    let mut log = String::from("\u{feff}");
    for round in 0..100_000 {
        for (second, fields) in AUDITED {
            let time = round * 100 + second;
            write!(log, "{{\"t\": {time}.5, {fields}}}\r\n").unwrap();
        }
    }
    log += "{\"t\": 1, \"eve\n\n{\"t\": 2, \"event\": \"ta";
    let scratch = Scratch::new();
    scratch.write("audit.jsonl", log);

    let result = scratch.expect(0, "loops audit.jsonl");
    assert_eq!(result["actions"], 800_000);
    assert_eq!(result["repeats"], 200_000);
    assert_eq!(result["upper_bound"], true);
    assert_eq!(result["torn_lines"], json!([1_000_001, 1_000_003]));

    scratch.write("other.jsonl", "{\"task_id\": \"a\"}\n");
    scratch.refuses("loops other.jsonl", "has no line with");
}
