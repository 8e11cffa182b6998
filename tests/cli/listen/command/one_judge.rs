//! The same faults, given to `check` as a tool's and to `listen` as an agent's.

use std::time::Duration;

use reqwest::blocking::Client;
use serde_json::{Value, json};

use super::{Agent, SOUND, over_white};
use crate::support::{Ran, Scratch, codes};

/// Each of the tool's commands hands its words to the test, and waits until that has acted.
const TOOL: &str =
    r#"echo "$@" > asking; mv asking asked; while [ -e asked ]; do sleep 0.01; done"#;
const CHECK: &str = "check --open 'sh tool.sh open {url}' \
    --screenshot 'sh tool.sh screenshot {out}' --click 'sh tool.sh click {x} {y}'";

type Convert = fn(f64, f64) -> [f64; 2];

/// Plays the tool, and its page of 1920x1080.
fn checked(convert: Convert) -> Ran {
    let scratch = Scratch::new();
    scratch.write("tool.sh", TOOL);
    let mut check = scratch.start(CHECK);
    let client = Client::builder().no_proxy().build().unwrap();
    let mut origin = String::new();
    let mut chart: u64 = 0;
    while check.try_wait().unwrap().is_none() {
        let Ok(asked) = std::fs::read_to_string(scratch.path("asked")) else {
            std::thread::sleep(Duration::from_millis(5));
            continue;
        };
        let report = |origin: &str, what: Value| {
            let request = client.post(format!("{origin}/.optotype/report"));
            request.body(what.to_string()).send().unwrap();
        };
        match asked.trim().split_once(' ').unwrap() {
            ("open", url) => {
                let parts = Vec::from_iter(url.split('/'));
                origin = parts[..3].join("/");
                chart = parts[4].parse().unwrap();
                report(&origin, json!({"kind": "drawn", "chart": chart}));
            }
            ("screenshot", out) => {
                let picture = client.get(format!("{origin}/picture/{chart}/1920x1080@1"));
                std::fs::write(out, over_white(&picture.send().unwrap().bytes().unwrap())).unwrap();
            }
            (_, point) => {
                let (x, y) = point.split_once(' ').unwrap();
                let [x, y] = convert(x.parse().unwrap(), y.parse().unwrap());
                report(&origin, json!({"kind": "click", "at": {"x": x, "y": y}}));
                chart += 1;
                report(&origin, json!({"kind": "drawn", "chart": chart}));
            }
        }
        std::fs::remove_file(scratch.path("asked")).unwrap();
    }
    Ran::of(check)
}

#[track_caller]
fn assert_both_find(expected: &[&str], convert: Convert) {
    let status = i32::from(!expected.is_empty());
    let ran = checked(convert);
    assert_eq!(codes(&ran.json), expected, "{:#}", ran.json);
    assert_eq!(ran.status, status);

    let agent = Agent {
        page: [1920.0, 1080.0],
        convert,
        ..SOUND
    };
    let ended = agent.run(&Scratch::new(), "--clicks 4");
    assert_eq!(codes(ended.summary(status)), expected);
    let has_a_miss = |event: &Value| event["event"] == "click" && !codes(event).is_empty();
    assert_eq!(ended.reports.iter().any(has_a_miss), status == 1);
}

#[test]
fn both_let_a_gain_under_half_a_percent_pass_and_no_more() {
    assert_both_find(&[], |x, y| [1.004 * x, 1.004 * y]);
    assert_both_find(&["click_scale"], |x, y| [0.993 * x, 0.993 * y]);
}

#[test]
fn both_let_an_offset_that_rounding_explains_pass_and_no_more() {
    assert_both_find(&[], |x, y| [x + 4.0, y]);
    assert_both_find(&["click_offset"], |x, y| [x, y + 6.0]);
}

#[test]
fn both_fail_a_gain_and_an_offset_that_miss_only_together() {
    assert_both_find(&["click_missed"], |x, y| [1.004 * x + 4.0, y]);
}

#[test]
fn both_give_no_factor_for_clicks_that_scatter() {
    assert_both_find(&["clicks_scatter"], |x, y| {
        [x.min(900.0), 0.9 * y + x / 50.0]
    });
}
