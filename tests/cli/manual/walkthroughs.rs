//! Runs every command of the manual's walkthroughs, and holds it to the output shown under it.

use super::shell::Shell;
use crate::mock::Mock;
use crate::scripted::{between, say};
use crate::support::{Scratch, assert_mentions, files_under, in_repository};

const EMBEDDED: &str = "smolvlm";

struct Step {
    commands: String,
    shown: String,
}

/// Each block of commands, with the block of output that follows it.
fn steps_of(page: &str) -> Vec<Step> {
    let text = std::fs::read_to_string(in_repository(&format!("docs/{page}.md"))).unwrap();
    let step = |block: &str| Step {
        commands: block.split_once("```").unwrap().0.into(),
        shown: between(block, "```text\n", "```").unwrap().into(),
    };
    text.split("```sh\n").skip(1).map(step).collect()
}

/// With a `script`, that takes the embedded model's place, and its answers are not the ones shown.
fn walk_through(page: &str, script: Option<&Mock>) {
    let scratch = Scratch::new();
    // A walkthrough may write beside its folder.
    std::fs::create_dir(scratch.path("work")).unwrap();
    for file in files_under(&in_repository("docs/examples")) {
        let name = file.file_name().unwrap();
        std::fs::copy(&file, scratch.path("work").join(name)).unwrap();
    }
    let model = script.map_or(EMBEDDED, |_| "openai/m");
    scratch.edit("work/small-text.toml", EMBEDDED, model);
    let shell = Shell {
        folder: &scratch.path("work"),
        python: "browser-use",
        model: script,
    };
    let steps = steps_of(page);
    assert!(steps.len() >= 3, "{page} has lost its commands");
    for Step { commands, shown } in steps {
        let (status, printed) = shell.run(&commands.replace(EMBEDDED, model));
        assert_eq!(status, i32::from(shown.contains("fault [")), "{printed}");
        if script.is_some() && commands.contains(" runs/") {
            // The script reads nothing.
            assert_mentions(printed, " 0 of ");
        } else {
            // Later lines have times and names that differ from run to run.
            let first_line = shown.lines().find(|&line| line != "…");
            assert_mentions(printed, first_line.unwrap());
        }
    }
}

#[test]
#[ignore = "needs Chromium"]
fn choosing_a_setting_and_running_an_experiment_work_with_a_scripted_model() {
    let mock = Mock::start(|_| say("?"));
    walk_through("choose-a-setting", Some(&mock));
    walk_through("run-an-experiment", Some(&mock));
}

#[test]
#[ignore = "needs Chromium and .ci/tools"]
fn checking_a_stack_finds_what_is_shown() {
    walk_through("check-a-stack", None);
}

#[test]
#[ignore = "needs Chromium and the 500M model, and takes ten minutes"]
fn acceptance_the_embedded_model_gives_the_answers_that_are_shown() {
    walk_through("choose-a-setting", None);
    walk_through("run-an-experiment", None);
}
