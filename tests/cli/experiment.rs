use std::process::Command;

use serde_json::json;

use crate::mock::{Answer, Mock, Seen};
use crate::support::{Ran, Scratch, codes, number, wait_until};

const PLAN: &str = r#"
hypothesis = "Larger is better."
tasks = ["tasks.toml"]
screen = "iphone-se"
incomplete_pairs = "exclude"
model = { name = "openai/m" }
primary = { arms = ["small", "large"] }
arm = [{ name = "small", path = { max_edge = 400 } }, { name = "large", path = { max_edge = 800 } }]
gate = [{ name = "large passes", when = [{ arm = "large", rate_at_least = 0.6 }] }]
decision = [{ name = "larger wins", when = [{ better = "large", than = "small" }] }]
"#;

fn with_plan(plan: &str, tasks: usize) -> Scratch {
    let scratch = Scratch::new();
    let task = |id| {
        format!(
            "[[task]]\nid = 't{id}'\ninstruction = 'Say {id}.'\nhtml = '<p>Page'\npixels_only = ['secret']\nchecks = [{{ answer_word = 'secret' }}]\n"
        )
    };
    scratch.write("tasks.toml", (0..tasks).map(task).collect::<String>());
    scratch.write("plan.toml", plan);
    scratch
}

fn is_large(request: &Seen) -> bool {
    image::load_from_memory(&request.images()[0])
        .unwrap()
        .height()
        > 400
}

fn needs_a_large_image(request: &Seen) -> Answer {
    Answer::Text(
        if is_large(request) {
            "secret"
        } else {
            "no idea"
        }
        .into(),
    )
}

#[test]
fn power_is_exact() {
    for (pairs, power) in [(10, 0.358), (20, 0.832)] {
        let result = Scratch::new().expect(
            0,
            &format!("experiment power --rates 0.3,0.8 --pairs {pairs}"),
        );
        assert!((number(&result["power"]) - power).abs() < 0.0005);
    }
    Scratch::new().refuses("experiment power --rates 30,80 --pairs 10", "0.3,0.8");
}

#[test]
fn compare_pairs_tasks_and_never_fails_an_unmatched_one() {
    let scratch = Scratch::new();
    scratch.write(
        "a.jsonl",
        (0..26)
            .map(|id| {
                json!({"task_id": id, "passed": id < 8, "skipped": id == 24}).to_string() + "\n"
            })
            .collect::<String>(),
    );
    scratch.write(
        "b.csv",
        "\u{feff}Run 2\r\n\r\nTask ID;Passed\r\n".to_owned()
            + &(0..25)
                .map(|id| format!("{id};{}\r\n", u8::from(id < 20)))
                .collect::<String>(),
    );
    let result = scratch.expect(0, "compare a.jsonl b.csv");
    assert_eq!(
        json!([
            result["pairs"],
            result["only_a"],
            result["only_b"],
            result["unmatched_a"],
            result["skipped_a"]
        ]),
        json!([24, 0, 12, ["25"], ["24"]])
    );
    assert!((number(&result["p"]) - 0.000_488).abs() < 1e-6);
    assert_eq!(
        scratch.expect(0, "compare b.csv b.csv")["conclusion"],
        "not detected"
    );
}

#[test]
fn compare_keeps_strata_apart_and_describes_steps_and_time() {
    let scratch = Scratch::new();
    let stratum = |id| if id < 7 { "pixels" } else { "text" };
    let a = |id| json!({"task_id": id, "passed": id >= 7, "turns": id + 3, "seconds": 2, "tokens": 900, "stratum": stratum(id)});
    scratch.write(
        "a.jsonl",
        (0..12).map(|id| format!("{}\n", a(id))).collect::<String>(),
    );
    let b: String = (0..12)
        .map(|id| format!("{id};yes;{};2,5;1,200\n", id + 1))
        .collect();
    scratch.write("b.csv", format!("task_id;passed;steps;seconds;tokens\n{b}"));
    let result = scratch.expect(0, "compare a.jsonl b.csv");
    let (pixels, text) = (&result["strata"]["pixels"], &result["strata"]["text"]);
    assert_eq!(
        json!([
            pixels["only_b"],
            pixels["conclusion"],
            text["pairs"],
            text["conclusion"]
        ]),
        json!([7, "B passes more", 5, "not detected"])
    );
    assert!((number(&pixels["p_holm"]) - 2.0 * 2.0 / 128.0).abs() < 1e-9);
    let gaps = result["amounts"]
        .as_array()
        .unwrap()
        .iter()
        .map(|gap| json!([gap["name"], gap["difference"]["value"]]));
    assert_eq!(
        gaps.collect::<serde_json::Value>(),
        json!([["steps", -2.0], ["seconds", 0.5]])
    );
    assert_eq!(result["unreadable"], json!({"tokens": "`0` has `1,200`"}));

    scratch.write("b.csv", "task_id,passed,stratum\n0,1,text");
    scratch.refuses("compare a.jsonl b.csv", "different strata");
}

#[test]
fn a_registration_ignores_comments_and_names_every_real_change() {
    let scratch = with_plan(PLAN, 5);
    let first = scratch.expect(0, "experiment register plan.toml");
    assert!(codes(&first) == ["underpowered"] && first["power"] == 0.0);
    scratch.write(
        "plan.toml",
        format!("\u{feff}# a comment{}", PLAN.replace('\n', "\r\n")),
    );
    assert_eq!(
        scratch.expect(0, "experiment register plan.toml")["hash"],
        first["hash"]
    );
    assert_eq!(
        scratch.expect(0, "experiment register plan.toml --model gemini/other")["replicates"],
        first["hash"]
    );

    let tasks = scratch.read("tasks.toml");
    scratch.write("tasks.toml", tasks.replacen("<p>Page", "<p>Other", 1));
    scratch.refuses("experiment run plan.toml", "tasks[0].pages");
    scratch.write("tasks.toml", tasks);
    scratch.write("plan.toml", PLAN.replace("800", "900"));
    for command in [
        "run plan.toml",
        "register plan.toml",
        "run plan.toml --model openai/third",
        "register plan.toml --model openai/third",
    ] {
        scratch.refuses(&format!("experiment {command}"), "max_edge: 800 -> 900");
    }
    assert_ne!(
        scratch.expect(0, "experiment register plan.toml --amend")["hash"],
        first["hash"]
    );
    scratch.write(
        "plan.registration.json",
        scratch.read("plan.registration.json").replace("900", "800"),
    );
    scratch.refuses("experiment run plan.toml", "edited");
}

#[test]
fn a_plan_that_cannot_mean_anything_is_refused() {
    for (from, to, naming) in [
        (
            "better = \"large\"",
            "better = \"huge\"",
            "`huge` is not an arm",
        ),
        ("rate_at_least = 0.6", "rate_at_least = 60", "large passes"),
        (", rate_at_least = 0.6", "", "large passes"),
        ("primary = {", "primary = { stratum = 'pixels',", "main"),
        (
            "max_edge = 400",
            "max_edge = 4000 } }, { name = 'same', path = { max_edge = 5000",
            "same image",
        ),
        ("hypothesis", "hypotesis", "hypotesis"),
    ] {
        with_plan(&PLAN.replace(from, to), 2).refuses("experiment register plan.toml", naming);
    }
}

#[test]
#[ignore = "needs Chromium"]
fn a_registered_run_is_judged_by_its_plan_and_lists_every_attempt() {
    let mock = Mock::start(|request| {
        if request.text().contains("Say 3") && is_large(request) {
            Answer::Raw(500, String::new())
        } else {
            needs_a_large_image(request)
        }
    });
    let (scratch, run) = (
        with_plan(PLAN, 7),
        format!("experiment run plan.toml --attempts 2 {}", mock.base_url()),
    );
    scratch.expect(0, "experiment register plan.toml");
    assert_eq!(
        scratch.expect(3, &format!("{run} --out run --max-calls 3"))["status"],
        "unfinished"
    );
    let result = scratch.expect(0, &format!("{run} --out run"));
    assert_eq!(
        json!([
            result["verdict"],
            result["exploratory"],
            result["pairs"],
            result["exclusions_by_arm"]
        ]),
        json!(["larger wins", false, 6, {"large": 1, "small": 0}])
    );
    assert_eq!(
        (&result["tests"][0]["p"], mock.seen().len()),
        (&json!(0.03125), 15)
    );

    assert_eq!(
        scratch.expect(3, &format!("{run} --model openai/other --max-calls 1"))["exploratory"],
        true
    );
    let verdict = scratch.expect(0, "experiment verdict run");
    assert_eq!(
        (
            &verdict["tests"],
            verdict["attempts"].as_array().unwrap().len()
        ),
        (&result["tests"], 2)
    );
}

#[test]
#[ignore = "needs Chromium"]
fn a_failed_gate_or_treatment_gives_no_verdict() {
    let blind = Mock::start(|_| Answer::Text("no idea".into()));
    let run = format!("experiment run plan.toml {}", blind.base_url());
    let result = with_plan(PLAN, 2).expect(1, &run);
    assert_eq!(
        json!([result["status"], result["verdict"], result["exploratory"]]),
        json!(["instrument invalid", null, true])
    );

    let leaky = with_plan(PLAN, 2);
    leaky.write(
        "tasks.toml",
        leaky.read("tasks.toml").replace("<p>Page", "<p>The SECRET"),
    );
    assert_eq!(codes(&leaky.expect(1, &run)), ["treatment_failed"]);
    assert_eq!(blind.seen().len(), 4 + 1);

    // What the model itself typed comes back in the element table, and is no leak.
    let typist = Mock::start(|request| {
        if request.text().contains("secret") {
            Answer::Text("secret".into())
        } else {
            Answer::Call("type", json!({"text": "secret", "id": 1}))
        }
    });
    let scratch = with_plan(PLAN, 1);
    scratch.write(
        "tasks.toml",
        scratch.read("tasks.toml").replace("<p>Page", "<input>"),
    );
    assert_eq!(
        scratch.expect(
            0,
            &format!("experiment run plan.toml {}", typist.base_url())
        )["verdict"],
        "not detected"
    );
}

/// The processes whose profile folder is inside `scratch`.
fn browsers(scratch: &Scratch) -> Vec<String> {
    let listing = Command::new("ps")
        .args(["-Aww", "-o", "pid=,args="])
        .output()
        .unwrap()
        .stdout;
    let profile = format!("--user-data-dir={}", scratch.path("").display());
    String::from_utf8_lossy(&listing)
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

#[test]
#[ignore = "needs Chromium"]
fn a_crash_or_an_interrupt_loses_no_trial_and_leaves_no_browser() {
    let mock = Mock::start(|request| {
        std::thread::sleep(std::time::Duration::from_millis(300));
        needs_a_large_image(request)
    });
    let scratch = with_plan(&PLAN.replace("exclude", "retry"), 6);
    let run = format!(
        "TMPDIR={} experiment run plan.toml --out run {}",
        scratch.path("").display(),
        mock.base_url()
    );
    let finished = || scratch.rows("run/trials.jsonl").len();
    for (after, name) in [(2, "INT"), (4, "KILL")] {
        let child = scratch.start(&run);
        wait_until(|| finished() >= after);
        assert!(!browsers(&scratch).is_empty());
        signal(name, &[child.id().to_string()]);
        assert_eq!(Ran::of(child).status, if name == "INT" { 130 } else { -1 });
        wait_until(|| browsers(&scratch).is_empty());
    }
    let child = scratch.start(&run);
    wait_until(|| finished() >= 6);
    signal("KILL", &browsers(&scratch));
    let result = Ran::of(child).json;
    assert_eq!(
        json!([result["verdict"], result["pairs"]]),
        json!(["larger wins", 6])
    );
    let crashed = scratch
        .rows("run/trials.jsonl")
        .iter()
        .filter(|row| row["outcome"] == "device_error")
        .count();
    assert_eq!((crashed, finished()), (1, 13));
    wait_until(|| browsers(&scratch).is_empty());
}
