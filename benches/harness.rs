//! The harness's own speed, with the real binary against a scripted server: concurrency, and
//! overhead per agent step.

// The command-line tests' support, of which only a part is needed here.
#[allow(dead_code)]
#[path = "../tests/cli/environment.rs"]
mod environment;
#[allow(dead_code)]
#[path = "../tests/cli/mock.rs"]
mod mock;
#[allow(dead_code)]
#[path = "../tests/cli/support.rs"]
mod support;
#[allow(dead_code)]
#[path = "../tests/cli/wire.rs"]
mod wire;

use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use mock::{Answer, Mock};
use serde_json::{Value, json};
use support::{Scratch, number};

const LATENCY: Duration = Duration::from_millis(200);

/// Each chart is sent at three sizes.
const CHARTS: usize = 32;
const CALLS: usize = 3 * CHARTS;
/// The agent's steps that are timed. One more gives its answer.
const STEPS: usize = 40;

/// From the first request's arrival to the last reply.
fn seconds_of_calls(concurrency: usize) -> f64 {
    let arrivals = Arc::new(Mutex::new(Vec::new()));
    let log = Arc::clone(&arrivals);
    let mock = Mock::start(move |_| {
        log.lock().unwrap().push(Instant::now());
        std::thread::sleep(LATENCY);
        Answer::Text("?".into())
    });
    let model = mock.flags("openai/m");
    let command = format!(
        "calibrate --charts {CHARTS} --measure reading --concurrency {concurrency} {model}"
    );
    Scratch::new().expect(0, &command);
    let arrivals = arrivals.lock().unwrap();
    (arrivals[CALLS - 1] - arrivals[0] + LATENCY).as_secs_f64()
}

/// Taps, types, swipes down and swipes up in turn, and at last answers.
fn scripted_answer(step: usize) -> Answer {
    if step == STEPS {
        return Answer::Text("ok".into());
    }
    match step % 4 {
        0 => Answer::Call("tap", json!({"id": 1})),
        1 => Answer::Call("type", json!({"text": "kettle", "id": 2})),
        2 => Answer::Call("swipe", json!({"direction": "down"})),
        _ => Answer::Call("swipe", json!({"direction": "up"})),
    }
}

fn task_on_a_long_page() -> String {
    let rows = "<p>A row of text with <a href=#>a link</a>.</p>".repeat(60);
    format!(
        "[[task]]\n\
         id = 't'\n\
         instruction = 'Go.'\n\
         checks = [{{ answer_word = 'ok' }}]\n\
         html = '<input type=checkbox><input>{rows}'"
    )
}

/// The milliseconds of a step beyond the model's reply and the browser's screenshot.
fn overhead(step: &Value) -> f64 {
    let whole = number(&step["seconds"]);
    let reply = number(&step["reply"]["seconds"]);
    let capture = number(&step["capture_seconds"]);
    1000.0 * (whole - reply - capture)
}

/// The overhead of each step, in rising order.
fn step_overheads(max_edge: u32) -> Vec<f64> {
    let mock = Mock::start(|request| scripted_answer(request.number));
    let scratch = Scratch::new();
    scratch.write("task.toml", task_on_a_long_page());
    let model = mock.flags("openai/m");
    let max_steps = STEPS + 1;
    let command =
        format!("agent task.toml --max-steps {max_steps} --max-edge {max_edge} --out run {model}");
    scratch.expect(0, &command);

    let episodes = scratch.rows("run/trials.jsonl");
    let steps = episodes[0]["steps"].as_array().unwrap();
    let mut overheads: Vec<f64> = steps[..STEPS].iter().map(overhead).collect();
    overheads.sort_by(f64::total_cmp);
    overheads
}

fn report_concurrency() {
    let one = seconds_of_calls(1);
    let sixteen = seconds_of_calls(16);
    let latency = LATENCY.as_millis();
    let gain = one / sixteen;
    println!(
        "{CALLS} calls of {latency} ms: {one:.2} s one at a time, \
         {sixteen:.2} s sixteen at once, {gain:.1} times as fast"
    );
}

fn report_overhead(max_edge: u32) {
    let overheads = step_overheads(max_edge);
    let mean = overheads.iter().sum::<f64>() / STEPS as f64;
    let median = overheads[STEPS / 2];
    let slowest = overheads[STEPS - 1];
    println!(
        "overhead of {STEPS} steps at max edge {max_edge}: \
         mean {mean:.0} ms, median {median:.0} ms, slowest {slowest:.0} ms"
    );
}

fn main() {
    report_concurrency();
    for max_edge in [512, 1536] {
        report_overhead(max_edge);
    }
}
