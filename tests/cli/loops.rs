//! Experiments on the loop, and the commands that read their records.

use std::fmt::Write;

use serde_json::{Value, json};

use crate::mock::Mock;
use crate::policies::{TRAP, creature_of_habit};
use crate::support::{Scratch, codes, in_repository, number};

/// The shipped plan's rules, on a few pages that trap the scripted model.
fn r3_against_the_notice(tasks: usize) -> Scratch {
    let scratch = Scratch::new();
    let task = |id| {
        format!(
            "[[task]]\nid = 't{id}'\ninstruction = 'Go.'\nchecks = [{{ page_contains = 'Finished' }}]\nhtml = '''{TRAP}'''\n"
        )
    };
    scratch.write("tasks.toml", (0..tasks).map(task).collect::<String>());
    let plan = std::fs::read_to_string(in_repository("calibration/r3-vs-notice.toml")).unwrap();
    let plan = plan
        .replace("[\"app-1014\"]", "[\"tasks.toml\"]\nscreen = \"320x320@1\"")
        .replace("max_steps = 25", "max_steps = 6");
    scratch.write(
        "plan.toml",
        &plan.replace("anthropic/claude-opus-4-6", "openai/m")[plan.find("format").unwrap()..],
    );
    scratch
}

#[test]
#[ignore = "needs Chromium"]
fn a_loop_experiment_is_judged_compared_counted_and_replayed() {
    let (scratch, mock) = (r3_against_the_notice(6), Mock::start(creature_of_habit));
    assert_eq!(
        codes(&scratch.expect(0, "experiment register plan.toml")),
        ["underpowered"]
    );
    let verdict = scratch.expect(
        0,
        &format!(
            "experiment run plan.toml --out policies {}",
            mock.base_url()
        ),
    );
    // Repeats fall from 4 in 6 to 1 in 4, as predicted; but the pass rate moves too.
    let repeats = |arm: usize| {
        ["amount", "out_of"]
            .map(|field| number(&verdict["arms"][arm]["endpoints"]["repeats"][field]))
    };
    assert_eq!(
        (repeats(0), repeats(1), &verdict["verdict"]),
        ([24.0, 36.0], [6.0, 24.0], &json!("prediction refuted"))
    );
    assert!((number(&verdict["tests"][0]["relative"]["value"]) + 0.625).abs() < 1e-9);
    assert_eq!(
        (
            &verdict["arms"][0]["failed_at"],
            &verdict["arms"][1]["interventions"]["r3: recovered"]
        ),
        (&json!({"unexplained": 6}), &json!(6))
    );

    let loops = scratch.expect(0, "loops policies");
    assert_eq!(
        (&loops["repeats"], &loops["actions"], &loops["upper_bound"]),
        (&json!(30), &json!(60), &json!(false))
    );
    scratch.refuses("compare policies policies", "--arm-a");
    let compared = scratch.expect(0, "compare policies policies --arm-a notice --arm-b r3");
    assert_eq!(
        compared["flips"][0],
        json!({"task": "t0", "passed_in": "B", "step": 4, "cause": "notice: notice in A and r3: attempt in B, at step 4"})
    );
    assert!(compared["only_b"] == 6 && (number(&compared["p"]) - 2.0 / 64.0).abs() < 1e-9);

    let replay = format!("replay policies --out replay {}", mock.base_url());
    scratch.expect(3, &format!("{replay} --max-calls 7"));
    let (calls, result) = (mock.seen().len(), scratch.expect(0, &replay));
    let again: Vec<&Value> = result["policies"]
        .as_array()
        .unwrap()
        .iter()
        .map(|policy| &policy["same_action"]["k"])
        .collect();
    assert!(
        again == [12, 12, 12, 0, 0] && mock.seen().len() == calls + 53,
        "{result}"
    );
    // Under its own policy, a replayed request is the one that was really sent.
    let seen = mock.seen();
    let (live, replayed) = seen.split_at(66);
    let sent = |request: &crate::mock::Seen| request.body.to_string();
    assert!(
        replayed
            .iter()
            .skip(1)
            .step_by(5)
            .all(|request| live.iter().any(|other| sent(other) == sent(request)))
    );
}

#[test]
#[ignore = "needs Chromium"]
fn both_arms_meet_the_same_noise_and_a_wide_interval_is_inconclusive() {
    let (scratch, mock) = (r3_against_the_notice(8), Mock::start(creature_of_habit));
    let plan = scratch
        .read("plan.toml")
        .replace("[\"r3\"]", "[\"notice:after=2\"]")
        .replace("policy = ", "noise = \"unexecuted=0.4\"\npolicy = ");
    scratch.write(
        "plan.toml",
        plan.replace(
            "{ better = \"r3\", than = \"notice\", by_at_least = 0.3 },",
            "",
        ),
    );
    let verdict = scratch.expect(
        3,
        &format!("experiment run plan.toml --out run {}", mock.base_url()),
    );
    assert_eq!(
        (codes(&verdict), &verdict["status"]),
        (vec!["interval_cannot_decide"], &json!("inconclusive"))
    );
    let schedule = |row: &Value| {
        row["steps"]
            .as_array()
            .unwrap()
            .iter()
            .map(|step| step["noise"].clone())
            .collect::<Vec<_>>()
    };
    let schedules: Vec<_> = scratch
        .rows("run/trials.jsonl")
        .iter()
        .map(schedule)
        .collect();
    assert!(
        schedules.chunks(2).all(|pair| pair[0] == pair[1])
            && schedules.iter().any(|other| *other != schedules[0])
    );
}

#[test]
fn each_shipped_plan_has_the_power_that_it_states() {
    let scratch = Scratch::new();
    for (plan, field) in [
        ("r3-vs-notice", "equivalence_power"),
        ("rollback-vs-none", "power"),
        ("noise-vs-none", "power"),
        ("verify-stop-vs-none", ""),
    ] {
        scratch.write(
            "plan.toml",
            std::fs::read(in_repository(&format!("calibration/{plan}.toml"))).unwrap(),
        );
        let result = scratch.expect(0, "experiment register plan.toml --amend");
        assert!(
            codes(&result).is_empty() && (field.is_empty() || number(&result[field]) >= 0.8),
            "{plan}: {result}"
        );
    }
    scratch.write(
        "plan.toml",
        scratch
            .read("plan.toml")
            .replace("below = 0.5", "below = 50"),
    );
    scratch.refuses("experiment register plan.toml", "shares are from 0 to 1");
}

#[test]
fn an_audit_log_of_a_million_lines_gives_an_upper_bound_and_its_torn_lines() {
    let (scratch, mut log) = (Scratch::new(), String::from("\u{feff}"));
    let block = [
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
    for round in 0..100_000 {
        block.iter().for_each(|(time, fields)| {
            write!(log, "{{\"t\": {}.5, {fields}}}\r\n", round * 100 + time).unwrap()
        });
    }
    scratch.write(
        "audit.jsonl",
        log + "{\"t\": 1, \"eve\n\n{\"t\": 2, \"event\": \"ta",
    );
    let result = scratch.expect(0, "loops audit.jsonl");
    assert_eq!(
        (
            &result["actions"],
            &result["repeats"],
            &result["upper_bound"]
        ),
        (&json!(800_000), &json!(200_000), &json!(true))
    );
    assert_eq!(result["torn_lines"], json!([1_000_001, 1_000_003]));
    scratch.write("other.jsonl", "{\"task_id\": \"a\"}\n");
    scratch.refuses("loops other.jsonl", "has no line with");
}
