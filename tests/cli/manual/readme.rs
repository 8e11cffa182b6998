//! Every command in the README is run: here, or by the CI script that `SLOW` names.

use std::net::SocketAddr;

use axum::response::Html;
use tokio::net::TcpListener;
use tokio::runtime::Runtime;

use super::shell::Shell;
use crate::mock::Mock;
use crate::scripted::say;
use crate::support::{Scratch, assert_mentions, files_under, in_repository, shipped};

/// A command that builds optotype, the script that runs it, and what that script adds to it.
const SLOW: [(&str, &str, &str); 4] = [
    ("cargo test", ".ci/run", ""),
    (
        "pip install .",
        ".ci/run",
        " --quiet --no-build-isolation --force-reinstall",
    ),
    (
        "cargo run --release -- calibrate",
        ".ci/acceptance",
        r#" --json --out "$scratch/run" >"$scratch/result.json""#,
    ),
    (
        "cargo install --locked --path .",
        ".ci/acceptance",
        r#" --root "$scratch/from-checkout""#,
    ),
];

/// Code of several words that only names something.
const NAMES: [&str; 1] = ["exam mcp"];

/// In the README's order: each line of a shell block, and any other code of several words.
fn commands() -> Vec<String> {
    let readme = shipped("README.md");
    let mut commands = Vec::new();
    for (index, part) in readme.split("```").enumerate() {
        if index % 2 == 0 {
            let spans = part.split('`').skip(1).step_by(2);
            commands.extend(spans.filter(|span| span.contains(' ') && !NAMES.contains(span)));
            continue;
        }
        match part.split_once('\n').unwrap() {
            ("sh", block) => commands.extend(block.lines().map(without_comment)),
            // tests/python/test_readme.py runs these.
            ("python", _) => {}
            (language, _) => panic!("nothing runs the README's `{language}` block"),
        }
    }
    commands.into_iter().map(String::from).collect()
}

fn without_comment(line: &str) -> &str {
    line.split(" #").next().unwrap().trim()
}

fn is_run_here(command: &str) -> bool {
    command.starts_with("optotype ") || command.starts_with("git ")
}

#[test]
fn a_ci_script_runs_each_command_that_is_too_slow_for_a_test() {
    let mut others = commands();
    others.retain(|command| !is_run_here(command));
    others.sort();
    let mut slow = SLOW.map(|(command, _, _)| command);
    slow.sort_unstable();
    assert_eq!(others, slow);

    for (command, script, added) in SLOW {
        let wanted = format!("{command}{added}");
        let is_run = shipped(script)
            .lines()
            .any(|line| line.ends_with(&wanted) && !line.contains('#'));
        assert!(is_run, "{script} does not run `{wanted}`");
    }
}

/// A repository with the plans, and the reader's own agent.
fn checkout() -> Scratch {
    let scratch = Scratch::new();
    let results = in_repository("calibration/results");
    for file in files_under(&in_repository("calibration")) {
        if !file.starts_with(&results) {
            let name = file.strip_prefix(in_repository("")).unwrap();
            scratch.write(name.to_str().unwrap(), std::fs::read(&file).unwrap());
        }
    }
    let agent = in_repository("tests/clients/agent.py");
    scratch.write(
        "my_agent.py",
        format!("import runpy\nrunpy.run_path({agent:?})"),
    );
    scratch
}

/// The reader's own app, which is up for as long as the runtime is kept.
fn serve_app() -> (Runtime, SocketAddr) {
    let runtime = Runtime::new().unwrap();
    let listener = runtime.block_on(TcpListener::bind("127.0.0.1:0")).unwrap();
    let address = listener.local_addr().unwrap();
    let page = Html(shipped("docs/examples/settings.html"));
    let site = axum::Router::new().fallback(async move || page);
    runtime.spawn(axum::serve(listener, site).into_future());
    (runtime, address)
}

#[test]
#[ignore = "needs Chromium and .ci/tools"]
fn every_other_command_works_with_a_scripted_model() {
    let scratch = checkout();
    let (_app, address) = serve_app();
    let mock = Mock::start(|_| say("?"));
    let shell = Shell {
        folder: &scratch.path(""),
        python: "python",
        model: Some(&mock),
    };
    shell.run("git init");
    for command in commands().iter().filter(|command| is_run_here(command)) {
        let (status, printed) = shell.run(&command.replace("localhost:3000", &address.to_string()));
        if command.contains("experiment run") {
            // The script reads nothing, which the plan's own gates must notice.
            assert_mentions(&printed, "Outcome: instrument invalid");
            assert_mentions(&printed, "Confirmatory: yes");
        } else {
            assert_eq!(status, 0, "{command}\n{printed}");
        }
    }
    assert!(!mock.seen().is_empty(), "the README has lost its commands");
}
