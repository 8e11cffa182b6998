//! The harness's own speed, with the real binary against a scripted server: concurrency, and overhead per agent step.

#[allow(dead_code)]
#[path = "../tests/cli/mock.rs"]
mod mock;
#[allow(dead_code)]
#[path = "../tests/cli/support.rs"]
mod support;

use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use mock::{Answer, Mock};
use serde_json::json;
use support::{Scratch, number};

const LATENCY: Duration = Duration::from_millis(200);

/// From the first request's arrival to the last reply, over 96 calls.
fn seconds_of_calls(concurrency: usize) -> f64 {
    let arrivals = Arc::new(Mutex::new(Vec::new()));
    let log = Arc::clone(&arrivals);
    let mock = Mock::start(move |_| {
        log.lock().unwrap().push(Instant::now());
        std::thread::sleep(LATENCY);
        Answer::Text("?".into())
    });
    Scratch::new().expect(
        0,
        &format!(
            "calibrate --charts 32 --measure reading --concurrency {concurrency} {}",
            mock.flags("openai/m")
        ),
    );
    let arrivals = arrivals.lock().unwrap();
    (arrivals[95] - arrivals[0] + LATENCY).as_secs_f64()
}

/// Milliseconds of each step beyond the model's reply and the browser's screenshot, in rising order.
fn step_overheads(max_edge: u32) -> Vec<f64> {
    let mock = Mock::start(|request| match request.number % 4 {
        _ if request.number == 40 => Answer::Text("ok".into()),
        0 => Answer::Call("tap", json!({"id": 1})),
        1 => Answer::Call("type", json!({"text": "kettle", "id": 2})),
        turn => Answer::Call(
            "swipe",
            json!({"direction": if turn == 2 { "down" } else { "up" }}),
        ),
    });
    let (scratch, rows) = (
        Scratch::new(),
        "<p>A row of text with <a href=#>a link</a>.</p>".repeat(60),
    );
    scratch.write("task.toml", format!("[[task]]\nid = 't'\ninstruction = 'Go.'\nchecks = [{{ answer_word = 'ok' }}]\nhtml = '<input type=checkbox><input>{rows}'"));
    scratch.expect(
        0,
        &format!(
            "agent task.toml --max-steps 41 --max-edge {max_edge} --out run {}",
            mock.flags("openai/m")
        ),
    );
    let steps = scratch.rows("run/trials.jsonl")[0]["steps"]
        .as_array()
        .unwrap()
        .clone();
    let overhead = |step: &serde_json::Value| {
        1000.0
            * (number(&step["seconds"])
                - number(&step["reply"]["seconds"])
                - number(&step["capture_seconds"]))
    };
    let mut overheads: Vec<f64> = steps[..40].iter().map(overhead).collect();
    overheads.sort_by(f64::total_cmp);
    overheads
}

fn main() {
    let (one, sixteen) = (seconds_of_calls(1), seconds_of_calls(16));
    println!(
        "96 calls of 200 ms: {one:.2} s one at a time, {sixteen:.2} s sixteen at once, {:.1} times as fast",
        one / sixteen
    );
    for max_edge in [512, 1536] {
        let overheads = step_overheads(max_edge);
        let mean = overheads.iter().sum::<f64>() / 40.0;
        println!(
            "overhead of 40 steps at max edge {max_edge}: mean {mean:.0} ms, median {:.0} ms, slowest {:.0} ms",
            overheads[20], overheads[39]
        );
    }
}
