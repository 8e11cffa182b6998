//! Plans whose verdict can fail a build, and the files that a CI job shows.

use super::confirmatory::{commit, git};
use crate::support::{Scratch, assert_lacks, assert_mentions, codes};

const RUN: &str = "experiment run plan.toml --out run";
const FILES: &str = "--junit out.xml --markdown out.md";
const WORSE: &str = "pr is <b>worse</b> | [x](y)";

/// `pr` does as the file `behaviour` says, which no command names.
fn gate(tasks: usize) -> Scratch {
    let scratch = Scratch::new();
    let task = |number| format!("[[task]]\nid = 't{number}'\ninstruction = 'Do it.'\n");
    scratch.write("tasks.toml", String::from_iter((0..tasks).map(task)));
    scratch.write("agent.sh", r#"echo "{\"passed\": $(cat behaviour)}""#);
    scratch.write("behaviour", "true");
    scratch.write(
        "plan.toml",
        format!(
            r#"hypothesis = "The branch is no worse."
               tasks = ["tasks.toml"]
               incomplete_pairs = "exclude"
               primary = {{ arms = ["main", "pr"] }}
               arm = [
                   {{ name = "main", command = ["echo", '{{"passed": true}}'] }},
                   {{ name = "pr", command = ["sh", "agent.sh"] }},
               ]

               [[decision]]
               name = "{WORSE}"
               when = [{{ better = "main", than = "pr" }}]
               fail = true"#
        ),
    );
    scratch
}

/// How many of the JUnit cases pass, fail, and are errors.
fn cases(scratch: &Scratch) -> [usize; 3] {
    let junit = scratch.read("out.xml");
    let document = roxmltree::Document::parse(&junit).unwrap();
    let count = |tag| {
        document
            .descendants()
            .filter(|it| it.has_tag_name(tag))
            .count()
    };
    let [all, failures, errors] = ["testcase", "failure", "error"].map(count);
    [all - failures - errors, failures, errors]
}

#[test]
fn each_pull_request_gets_its_own_result_and_no_scolding() {
    let scratch = gate(6);
    let line = format!("{RUN} {FILES}");
    let ran = scratch.run(&line);
    assert_eq!((ran.status, cases(&scratch)), (0, [1, 0, 0]));
    assert_eq!(codes(&ran.json), [""; 0]);
    assert_eq!(ran.json["confirmatory"], false);
    let shown = ran.stderr + &scratch.read("out.md");
    assert_mentions(&shown, "Gate passed: not detected");
    for word in ["exploratory", "confirmatory"] {
        assert_lacks(shown.to_lowercase(), word);
    }

    scratch.write("behaviour", "false");
    let verdict = scratch.expect(1, &line);
    assert_eq!(codes(&verdict), ["decision_failed"]);
    assert_eq!(verdict["verdict"], WORSE);
    assert_eq!(cases(&scratch), [0, 1, 0]);
    let escaped = r"Gate failed: pr is \<b\>worse\</b\> \| \[x\](y)";
    assert_mentions(scratch.read("out.md"), escaped);
    assert!(!scratch.path("plan.attempts.jsonl").exists());

    scratch.expect(0, &format!("experiment verdict run/.earlier/1 {FILES}"));
    scratch.expect(1, &format!("experiment verdict run {FILES}"));
    assert_eq!(cases(&scratch), [0, 1, 0]);

    scratch.write("behaviour", "true");
    scratch.expect(0, &format!("{RUN} --resume"));
}

#[test]
fn a_registered_gate_keeps_its_rules_while_the_agent_changes_and_leaves_the_checkout_clean() {
    let scratch = gate(6);
    git(&scratch, "init");
    scratch.expect(0, "experiment register plan.toml");
    commit(&scratch);
    let line = "experiment run plan.toml";
    for _ in 0..2 {
        let verdict = scratch.expect(0, line);
        assert_eq!(codes(&verdict), [""; 0]);
        assert_eq!(verdict["confirmatory"], false);
    }
    assert_eq!(git(&scratch, "status --porcelain"), "");

    scratch.edit("agent.sh", "$(cat behaviour)", "false");
    assert_eq!(codes(&scratch.expect(1, line)), ["decision_failed"]);
    scratch.edit("plan.toml", "incomplete", "alpha = 0.04\nincomplete");
    scratch.refuses(line, "alpha");
}

#[test]
fn an_unfinished_gate_is_resumed_only_on_request() {
    for line in [RUN, "experiment run plan.toml"] {
        for (flag, status) in [("", 1), ("--resume", 0)] {
            let scratch = gate(6);
            scratch.expect(3, &format!("{line} --max-calls 4"));
            // Two ties that are kept leave too few tasks to show anything.
            scratch.write("behaviour", "false");
            scratch.expect(status, &format!("{line} {flag}"));
        }
    }
}

#[test]
fn resuming_passes_over_an_older_unfinished_gate() {
    let scratch = gate(6);
    let line = "experiment run plan.toml";
    scratch.expect(3, &format!("{line} --max-calls 4"));
    scratch.write("behaviour", "false");
    scratch.expect(3, &format!("{line} --max-calls 4"));
    for _ in 0..2 {
        scratch.expect(1, &format!("{line} --resume"));
    }
}

#[test]
fn a_run_with_no_verdict_is_never_green() {
    let scratch = gate(6);
    let line = format!("{RUN} {FILES}");
    scratch.expect(3, &format!("{line} --max-calls 4"));
    assert_eq!(cases(&scratch), [0, 0, 1]);
    assert_mentions(scratch.read("out.md"), "Gate undecided: unfinished");

    scratch.write("behaviour", "garbled");
    scratch.expect(3, &line);
    assert_eq!(cases(&scratch), [0, 0, 1]);

    scratch.write("behaviour", "true");
    let gate = "gate = [{ name = 'hard', when = [{ arm = 'main', at_most = 5 }] }]\nincomplete";
    scratch.edit("plan.toml", "incomplete", gate);
    assert_eq!(scratch.expect(1, &line)["status"], "instrument invalid");
    assert_eq!(cases(&scratch), [0, 1, 0]);

    scratch.edit("plan.toml", "name = 'hard'", "fail = true, name = 'hard'");
    scratch.refuses(&line, "only a [[decision]]");
    assert_eq!(cases(&scratch), [0, 0, 1]);
}

#[test]
fn a_gate_that_could_never_fail_is_refused() {
    gate(5).refuses(RUN, "could never fail a build");
}

#[test]
fn a_gate_leaves_another_plans_run_where_it_is() {
    let scratch = gate(6);
    scratch.edit("plan.toml", "fail = true", "fail = false");
    scratch.expect(0, RUN);
    scratch.edit("plan.toml", "fail = false", "fail = true");
    scratch.refuses(RUN, "a different run");
}
