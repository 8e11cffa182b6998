//! Tasks on the user's own app, which commands reset and grade.

mod branches;

use std::net::TcpListener;

use serde_json::json;

use super::confirmatory::{commit, git};
use crate::support::{Scratch, assert_lacks, assert_mentions, string};
use crate::tools::free_port;

const RUN: &str = "experiment run study/plan.toml --out run";
const BY_COMMANDS: &str = "reset = [{ command = ['sh', 'reset.sh'] }]
                           checks = [{ command = ['sh', 'check.sh', '{task}'] }, { command = ['true'] }]";

/// The app is a file, to which arm A adds its task's id. Arm B only says that it has.
fn study(tasks: usize, keys: &str) -> Scratch {
    let scratch = Scratch::new();
    let task = |number| format!("[[task]]\nid = 't{number}'\ninstruction = 'Go.'\n{keys}\n");
    scratch.write("study/tasks.toml", String::from_iter((1..=tasks).map(task)));
    scratch.write("study/reset.sh", ": > orders");
    scratch.write("study/check.sh", "grep -qx \"$1\" orders");
    scratch.write("study/said", r#"{"passed": true, "answer": "Done."}"#);
    scratch.write(
        "study/agent.sh",
        "touch ran; [ $1 = B ] || echo $2 >> orders; cat said",
    );
    scratch.write(
        "study/plan.toml",
        r#"hypothesis = "A orders more."
           tasks = ["tasks.toml"]
           incomplete_pairs = "exclude"
           primary = { arms = ["A", "B"] }
           decision = [{ name = "A is better", when = [{ better = "A", than = "B" }] }]
           arm = [
               { name = "A", command = ["sh", "agent.sh", "A", "{task}"] },
               { name = "B", command = ["sh", "agent.sh", "B", "{task}"] },
           ]"#,
    );
    scratch
}

/// Of each trial, in the order in which they ran.
fn outcomes(scratch: &Scratch) -> Vec<String> {
    let rows = scratch.rows("run/trials.jsonl");
    let outcome =
        |row: &serde_json::Value| format!("{} {}", string(&row["arm"]), string(&row["outcome"]));
    rows.iter().map(outcome).collect()
}

#[track_caller]
fn assert_refused_unpaid(scratch: &Scratch, naming: &str) {
    scratch.refuses(RUN, naming);
    assert!(!scratch.path("study/ran").exists() && !scratch.path("run").exists());
}

#[test]
fn commands_reset_and_grade_an_app_and_are_frozen_without_their_keys() {
    let key = "sk-the-apps-own-key-1234";
    let keys = BY_COMMANDS.replace("'reset.sh'", &format!("'reset.sh', '--token', '{key}'"));
    let scratch = study(6, &keys);
    scratch.write("study/reset.sh", ": > orders; echo $2 > token");
    scratch.edit(
        "study/check.sh",
        "orders",
        "orders || { cat token; exit 1; }",
    );
    git(&scratch, "init");
    scratch.expect(0, "experiment register study/plan.toml");
    commit(&scratch);

    let verdict = scratch.expect(0, RUN);
    assert_eq!(verdict["verdict"], "A is better");
    assert_eq!(verdict["tests"][0]["p"], 2.0 / 64.0);
    assert_eq!(verdict["confirmatory"], true);
    assert_eq!(scratch.read("study/token").trim(), key);
    scratch.assert_stored_nowhere("run", key);
    assert_lacks(scratch.read("study/plan.registration.json"), key);

    scratch.edit("study/check.sh", "-qx", "-q");
    scratch.refuses(RUN, "check.sh");
}

#[test]
#[cfg_attr(windows, ignore = "needs Unix's signals")]
fn a_broken_reset_or_check_is_refused_before_an_agent_runs() {
    let crash = r#"printf 'Traceback:\n  File "c.py", line 1\nNameError: db\n' >&2; exit 1"#;
    for (script, text, naming) in [
        ("reset", "echo No such table.; exit 1", "No such table."),
        ("reset", "echo t1 > orders", "hold before the agent"),
        ("check", "echo Locked. >&2; exit 2", "Locked."),
        ("check", "kill -9 $$", "SIGKILL"),
        ("check", crash, "NameError: db"),
    ] {
        let scratch = study(1, BY_COMMANDS);
        scratch.write(&format!("study/{script}.sh"), text);
        assert_refused_unpaid(&scratch, naming);
    }
    for (keys, naming) in [
        ("checks = [{ command = ['./none'] }]", "`./none`"),
        ("checks = [{ command = [] }]", "name a program"),
        ("checks = [{ command = ['sh', '{url}'] }]", "no `url`"),
        ("checks = [{ command = ['{answer}'] }]", "as code"),
        (
            "checks = [{ command = ['sh', '-c', 'test {answer}'] }]",
            "as code",
        ),
        (
            "reset = [{ command = ['echo', '{answer}'] }]",
            "before there is",
        ),
        ("ready = [{ command = ['false'] }]", "not `ready`"),
        (
            "checks = [{ command = ['true'] }, { command = ['test', '{answer}'] }]",
            "hold before",
        ),
        ("command_seconds = nan", "command_seconds"),
    ] {
        assert_refused_unpaid(&study(1, keys), naming);
    }
}

#[test]
fn a_command_that_hangs_is_ended_with_what_it_started() {
    let scratch = study(1, &format!("{BY_COMMANDS}\ncommand_seconds = 1"));
    scratch.write(
        "study/reset.sh",
        "sleep 60 & echo $! > child; echo Waiting.; wait",
    );
    assert_refused_unpaid(&scratch, "(command_seconds). It printed: Waiting.");
    let child = scratch.read("study/child");
    let state = std::process::Command::new("ps")
        .args(["-o", "stat=", "-p", child.trim()])
        .output();
    assert_lacks(String::from_utf8_lossy(&state.unwrap().stdout), "S");
}

#[test]
fn what_breaks_during_a_run_is_shown_and_is_no_failure_or_pass_of_the_agent() {
    for (script, text, expected, naming) in [
        (
            "check",
            "[ -s orders ] || exit 1; echo Locked. >&2; exit 3",
            ["A device_error", "B failed"],
            "Locked.",
        ),
        (
            "reset",
            "touch orders",
            ["A passed", "B device_error"],
            "hold before the agent",
        ),
        (
            "agent",
            "[ $1 = A ] || { echo No module. >&2; exit 1; }; cat said",
            ["A failed", "B agent_error"],
            "No module.",
        ),
    ] {
        let scratch = study(1, BY_COMMANDS);
        scratch.write(&format!("study/{script}.sh"), text);
        let ran = scratch.run(RUN);
        assert_eq!(ran.status, 3);
        assert_eq!(outcomes(&scratch), expected);
        assert_mentions(ran.stderr, naming);
    }
}

#[test]
fn what_a_failing_check_prints_is_shown_before_the_run_and_kept_with_each_trial() {
    let scratch = study(1, BY_COMMANDS);
    scratch.write("study/check.sh", "echo Unknown command. >&2; exit 1");
    assert_mentions(scratch.run(RUN).stderr, "prints: Unknown command.");
    let row = &scratch.rows("run/trials.jsonl")[0];
    assert_eq!(row["checks"][0]["error"], "Unknown command.");
}

#[test]
fn an_answer_reaches_a_check_as_text_whatever_it_holds() {
    let keys = "checks = [{ command = ['sh', 'check.sh', '{answer}', '{answer_file}'] }]";
    let huge = "é".repeat(200_000);
    for (answer, argument) in [
        ("$(touch x); {task} ${HOME}", "$(touch x); {task} ${HOME}"),
        ("--help", " --help"),
        ("-3.5", "-3.5"),
        ("a\0b", "a\u{fffd}b"),
        (&huge, &huge[..30_000]),
    ] {
        let scratch = study(1, keys);
        scratch.write("study/said", json!({ "answer": answer }).to_string());
        let check = r#"printf %s "$1" > argument; cp "$2" whole; [ -n "$1" ]"#;
        scratch.write("study/check.sh", check);
        scratch.run(RUN);
        assert_eq!(outcomes(&scratch), ["A passed", "B passed"]);
        assert_eq!(scratch.read("study/argument"), argument);
        assert_eq!(scratch.read("study/whole"), answer);
    }
}

#[test]
fn an_app_that_is_down_is_refused_and_one_that_is_up_needs_no_page_of_ours() {
    let on_port = |port| {
        study(
            1,
            &format!("url = 'http://127.0.0.1:{port}/'\n{BY_COMMANDS}"),
        )
    };
    assert_refused_unpaid(&on_port(free_port()), "nothing listens there");

    let app = TcpListener::bind("127.0.0.1:0").unwrap();
    let scratch = on_port(app.local_addr().unwrap().port());
    std::thread::spawn(move || app.incoming().for_each(drop));
    scratch.run(RUN);
    assert_eq!(outcomes(&scratch), ["A passed", "B failed"]);
}
