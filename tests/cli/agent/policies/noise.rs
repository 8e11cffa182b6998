//! `--noise`.

use serde_json::{Value, json};

use super::play::on_page;
use crate::mock::{Answer, Seen};
use crate::scripted::{between, swipe_down, tap};
use crate::support::list;

const COUNTER: &str = "\
    <button style='all: unset' onclick='p.innerText++'>Count</button><p id=p>0</p>";

fn keeps_counting(request: &Seen) -> Answer {
    tap(request, "\"Close\"")
        .or(tap(request, "\"Count\""))
        .unwrap_or(swipe_down())
}

fn count_in(text: &str) -> Option<i32> {
    between(text, "text \"", "\"")?.parse().ok()
}

/// Whether two observations in a row show this kind of noise.
fn shows(kind: &str, before: &str, after: &str) -> bool {
    let is_covered = !after.contains("Count");
    match kind {
        "repeat" => count_in(after).unwrap() - count_in(before).unwrap() == 2,
        "unexecuted" => count_in(after) == count_in(before),
        "delay" => is_covered && after.contains("Loading"),
        "popup" => is_covered && after.contains("Close"),
        _ => panic!("{kind} is no kind of noise"),
    }
}

#[test]
#[ignore = "needs Chromium, and plays 600 steps"]
fn acceptance_each_noise_really_happens_at_its_rate_and_is_logged() {
    for kind in ["repeat", "unexecuted", "delay", "popup"] {
        let flags = format!("--no-image --max-steps 151 --noise {kind} --seed 3");
        let played = on_page("openai", COUNTER, &flags, keeps_counting);

        let mut seen = Vec::new();
        for (step, pair) in (1..).zip(played.seen.windows(2)) {
            if shows(kind, &pair[0].text(), &pair[1].text()) {
                seen.push(json!({"step": step, "kind": kind}));
            }
        }
        // No observation follows the last step.
        let logged: Vec<Value> = list(&played.result["noise"])
            .iter()
            .filter(|noise| noise["step"] != 151)
            .cloned()
            .collect();
        assert_eq!(seen, logged);
        // A fifth of 150 is 30, with a standard deviation of 4.9.
        assert!((18..=42).contains(&seen.len()), "{seen:?}");
    }
}
