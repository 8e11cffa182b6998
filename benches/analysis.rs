//! What `compare` and `experiment verdict` cost on large inputs, which are made up here.
//!
//! It needs GNU time. `OPTOTYPE_BENCH_OTHER` may name another build to measure beside this one.

// The command-line tests' support, of which only a part is needed here.
#[allow(dead_code)]
#[path = "../tests/cli/environment.rs"]
mod environment;
#[path = "../tests/cli/compare/statistics/made_up.rs"]
mod made_up;
#[allow(dead_code)]
#[path = "../tests/cli/support.rs"]
mod support;

use std::path::{Path, PathBuf};

use environment::clean_command;
use made_up::{Played, Shape};
use optotype_base::seeded::Draws;
use serde_json::{Value, json};
use support::Scratch;

const ROWS: usize = 100_000;
const ARMS: usize = 8;
const PAIRS: usize = 5000;
const COLUMNS: [&str; 6] = ["task_id", "passed", "steps", "tokens", "seconds", "stratum"];

fn results(side: &str, strata: usize) -> impl Iterator<Item = Value> {
    let mut draws = Draws::new(0, side);
    (0..ROWS).map(move |task| {
        json!({
            "task_id": format!("task{task}"),
            "passed": draws.below(10) < 6,
            "steps": 1 + draws.below(25),
            "tokens": 500 + draws.below(20_000),
            "seconds": draws.below(6000) as f64 / 100.0,
            "stratum": format!("s{}", task % strata),
        })
    })
}

fn csv(rows: impl Iterator<Item = Value>) -> String {
    let mut text = COLUMNS.join(",") + "\n";
    for row in rows {
        text += &COLUMNS.map(|column| row[column].to_string()).join(",");
        text.push('\n');
    }
    text
}

fn result_files(strata: usize) -> Scratch {
    let scratch = Scratch::new();
    for side in ["a", "b"] {
        scratch.write(&format!("{side}.csv"), csv(results(side, strata)));
        scratch.write_rows(&format!("{side}.jsonl"), results(side, strata));
    }
    scratch
}

/// Every arm is tested against the first, on passes and on tokens.
fn against_the_first() -> Vec<Value> {
    let mut claims = Vec::new();
    for arm in 1..ARMS {
        let name = format!("arm{arm}");
        let passes = json!({"better": name, "than": "arm0"});
        let tokens =
            json!({"better": name, "than": "arm0", "endpoint": "tokens", "by_at_least": 0.1});
        claims.push(json!({"name": name, "when": [passes, tokens]}));
    }
    claims
}

/// Every arm is tested against every other, on four endpoints.
fn all_against_all() -> Vec<Value> {
    let mut claims = Vec::new();
    for arm in 1..ARMS {
        for other in 0..arm {
            let conditions = ["passed", "steps", "tokens", "seconds"].map(|endpoint| {
                json!({
                    "better": format!("arm{arm}"),
                    "than": format!("arm{other}"),
                    "endpoint": endpoint,
                    "by_at_least": 0.1,
                })
            });
            claims.push(json!({"name": format!("{arm} over {other}"), "when": conditions}));
        }
    }
    claims
}

fn experiment(repeats: usize, strata: usize, claims: &[Value]) -> Scratch {
    let shape = Shape {
        arms: ARMS,
        tasks: PAIRS / repeats,
        repeats,
        strata,
        has_policy: true,
    };
    let scratch = Scratch::new();
    shape.write(&scratch, &json!({"decision": claims}), |pair, arm| {
        let mut draws = Draws::new((pair * ARMS + arm) as u64, "trial");
        Played {
            outcome: ["failed", "passed"][draws.below(2)],
            input_tokens: 500 + draws.below(20_000),
        }
    });
    scratch
}

struct Cost {
    wall_seconds: f64,
    cpu_seconds: f64,
    peak_megabytes: f64,
}

fn cost(program: &Path, scratch: &Scratch, arguments: &str) -> Cost {
    let output = clean_command("time")
        .args(["--format", "%e %U %S %M", "--output", "cost.txt"])
        .arg(program)
        .args(arguments.split(' '))
        .current_dir(scratch.path(""))
        .output()
        .expect("GNU time is installed");
    assert!(output.status.success(), "{output:?}");
    let figures: Vec<f64> = scratch
        .read("cost.txt")
        .split_whitespace()
        .map(|figure| figure.parse().unwrap())
        .collect();
    let [wall_seconds, user, system, kibibytes] = figures[..] else {
        panic!("time wrote {figures:?}");
    };
    Cost {
        wall_seconds,
        cpu_seconds: user + system,
        peak_megabytes: kibibytes * 1024.0 / 1e6,
    }
}

fn measure(case: &str, scratch: &Scratch, arguments: &str) {
    let mut builds = vec![("this", PathBuf::from(env!("CARGO_BIN_EXE_optotype")))];
    if let Some(other) = std::env::var_os("OPTOTYPE_BENCH_OTHER") {
        builds.push(("other", std::path::absolute(other).unwrap()));
    }
    for (build, program) in builds {
        let cost = cost(&program, scratch, arguments);
        println!(
            "| {case} | {build} | {:.1} | {:.1} | {:.0} |",
            cost.wall_seconds, cost.cpu_seconds, cost.peak_megabytes
        );
    }
}

fn main() {
    println!("| Case | Build | Wall, s | CPU, s | Peak memory, MB |");
    println!("|---|---|---|---|---|");
    for (strata, format) in [(4, "csv"), (4, "jsonl"), (200, "csv")] {
        let case = format!("`compare`: {ROWS} rows of {format}, {strata} strata");
        let arguments = format!("compare a.{format} b.{format}");
        measure(&case, &result_files(strata), &arguments);
    }
    for (repeats, strata) in [(1, 1), (5, 1), (1, 4)] {
        let tasks = PAIRS / repeats;
        let case = format!("`verdict`: {ARMS} arms, {tasks} tasks x {repeats}, strata: {strata}");
        measure(
            &case,
            &experiment(repeats, strata, &against_the_first()),
            "experiment verdict run",
        );
    }
    let case = format!("`verdict`: {ARMS} arms, {PAIRS} tasks x 1, all against all");
    let scratch = experiment(1, 1, &all_against_all());
    measure(&case, &scratch, "experiment verdict run");
}
