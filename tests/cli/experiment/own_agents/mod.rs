//! Arms that are commands.

mod changed_files;
mod dollars;
mod flips;
mod lost_trials;

use serde_json::{Value, json};

use super::confirmatory::{commit, git};
use crate::mock::{Answer, Mock};
use crate::support::{Scratch, assert_finds, assert_mentions, codes, list, string};
use crate::tools::python;

const RUN: &str = "experiment run study/plan.toml --out run";

fn study(agent: &str) -> Scratch {
    study_of(6, agent)
}

fn committed_study(tasks: usize, agent: &str) -> Scratch {
    let scratch = study_of(tasks, agent);
    git(&scratch, "init");
    scratch.expect(0, "experiment register study/plan.toml");
    commit(&scratch);
    scratch
}

/// Tasks with an id and an instruction, and two arms that run `agent.sh`.
fn study_of(tasks: usize, agent: &str) -> Scratch {
    let scratch = Scratch::new();
    let task = |number| format!("[[task]]\nid = 't{number}'\ninstruction = 'Do $(it); {{edge}}'\n");
    scratch.write("study/tasks.toml", String::from_iter((1..=tasks).map(task)));
    scratch.write("study/agent.sh", agent);
    scratch.write(
        "study/plan.toml",
        r#"hypothesis = "Larger screenshots help."
           tasks = ["tasks.toml"]
           incomplete_pairs = "exclude"
           max_excluded = 0.9
           loop = { max_seconds = 60 }
           primary = { arms = ["A", "B"] }
           decision = [{ name = "B is better", when = [{ better = "B", than = "A" }] }]

           [[arm]]
           name = "A"
           path = { max_edge = 512, quality = 60 }
           command = ["sh", "agent.sh", "{task}", "{edge}", "{quality}", "{instruction}"]

           [[arm]]
           name = "B"
           path = { max_edge = 1024, quality = 80 }
           command = ["sh", "agent.sh", "{task}", "{edge}", "{quality}", "{instruction}"]"#,
    );
    scratch
}

fn outcomes(scratch: &Scratch, arm: &str) -> Vec<String> {
    let mut rows = scratch.rows("run/trials.jsonl");
    rows.retain(|row| row["arm"] == arm);
    rows.sort_by_key(|row| row["task"].to_string());
    Vec::from_iter(rows.iter().map(|row| string(&row["outcome"]).to_owned()))
}

#[test]
fn commands_are_registered_alternated_resumed_and_judged() {
    let scratch = study(
        r#"echo "$2 $3 $4" >> calls.txt
           echo Working.
           [ "$2" = 1024 ] && passed=true || passed=false
           echo "{\"passed\": $passed, \"steps\": 3, \"tokens\": $2}""#,
    );
    git(&scratch, "init");
    scratch.expect(0, "experiment register study/plan.toml");
    commit(&scratch);
    let work = scratch.expect(0, &format!("{RUN} --dry-run"));
    assert_eq!((&work["calls"], &work["usd"]), (&json!(12), &Value::Null));

    for _ in 0..2 {
        assert_finds(
            &scratch.expect(3, &format!("{RUN} --max-calls 4")),
            "incomplete",
        );
    }
    let [a, b] = ["512 60", "1024 80"].map(|path| format!("{path} Do $(it); {{edge}}\n"));
    assert_eq!(scratch.read("study/calls.txt"), format!("{a}{b}{b}{a}"));

    let verdict = scratch.expect(0, RUN);
    assert_eq!(scratch.read("study/calls.txt").lines().count(), 12);
    assert_eq!(verdict["verdict"], "B is better");
    assert_eq!(verdict["tests"][0]["p"], 2.0 / 64.0);
    assert_eq!(verdict["confirmatory"], true);
    assert_eq!(verdict["arms"][1]["mean_tokens"], 1024.0);
    assert_eq!(verdict["arms"][1]["mean_steps"], 3.0);
    assert_eq!(codes(&verdict), ["treatment_unverified"]);

    scratch.edit("study/agent.sh", "Working", "Resting");
    scratch.refuses(RUN, "agent.sh");
}

#[test]
#[cfg_attr(windows, ignore = "needs Unix's signals")]
fn a_crash_or_an_unreadable_line_is_an_error_and_no_failure() {
    let scratch = study(
        r#"case "$1 $2" in
             "t1 512") echo '{"passed": true}'; echo Broken. >&2; exit 1 ;;
             "t2 512") kill -9 $$ ;;
             "t3 512") echo '{"passed": true}'; echo Bye. ;;
             "t4 512") echo '{"answer": "42"}' ;;
             *) echo '{"passed": false}' ;;
           esac"#,
    );
    let verdict = scratch.run(RUN).json;
    let error = "agent_error";
    assert_eq!(
        outcomes(&scratch, "A"),
        [error, error, error, error, "failed", "failed"]
    );
    assert_eq!(verdict["exclusions_by_arm"], json!({"A": 4, "B": 0}));
    assert_eq!(verdict["arms"][0]["mean_steps"], Value::Null);
    for cause in ["stderr ends: Broken.", "SIGKILL", "Bye.", "no `passed`"] {
        assert_mentions(scratch.read("run/trials.jsonl"), cause);
    }
}

#[test]
fn a_tasks_own_checks_overrule_what_the_agent_says_of_itself() {
    let scratch = study(r#"echo "{\"passed\": true, \"answer\": \"It is $2.\"}""#);
    let task = "[[task]]\nid = 't'\ninstruction = 'Say.'\nchecks = [{ answer_word = '1024' }]";
    scratch.write("study/tasks.toml", task);
    scratch.expect(0, RUN);
    assert_eq!(
        [outcomes(&scratch, "A"), outcomes(&scratch, "B")],
        [["failed"], ["passed"]]
    );
}

#[test]
fn a_plan_that_commands_could_not_carry_out_is_refused_before_any_runs() {
    for (from, to, naming) in [
        (r#""sh""#, r#""no-such-agent""#, "not on PATH"),
        (
            r#""{edge}", "{quality}""#,
            r#""x""#,
            "the very same command",
        ),
        ("max_edge = 512, ", "", "takes {edge}"),
        (
            r#"name = "A""#,
            "name = 'A'\nboxes = true",
            "`boxes` cannot change",
        ),
        ("{instruction}", "{url}", "task `t1` has none"),
        ("{instruction}", "{base_url}", "give --forward"),
        ("max_seconds = 60", "max_usd = 1", "no dollar limit"),
    ] {
        let scratch = study("touch ran");
        scratch.edit("study/plan.toml", from, to);
        scratch.refuses(RUN, naming);
        assert!(!scratch.path("study/ran").exists() && !scratch.path("run").exists());
    }
}

/// Our own `calibrate` stands in for an agent that finds its API by the usual variable.
fn forwarded(edge: &str, quality: &str, status: i32) -> Value {
    let scratch = study(&format!(
        "optotype calibrate --model openai/m --screen wxga --charts 1 --measure reading \
         --max-edge {edge} --quality {quality} --out \"$1-$2\" >&2; echo '{{\"passed\": true}}'"
    ));
    scratch.write(
        "study/tasks.toml",
        "[[task]]\nid = 't'\ninstruction = 'Read.'",
    );
    if quality != "$3" && edge != "$2" {
        scratch.edit("study/plan.toml", r#""{quality}""#, r#""-""#);
    }
    let mock = Mock::start(|_| Answer::Text("?".into()));
    let key = "sk-the-users-own-key";
    let origin = mock.origin();
    let line = format!("OPENAI_BASE_URL={origin}/v1 OPENAI_API_KEY={key} {RUN} --forward {origin}");
    let verdict = scratch.expect(status, &line);
    assert_eq!(
        mock.seen()[0].header("authorization"),
        format!("Bearer {key}")
    );
    scratch.assert_stored_nowhere("run", key);
    verdict
}

#[test]
fn the_treatment_is_verified_from_what_went_through_forward() {
    let verdict = forwarded("$2", "$3", 0);
    assert_eq!(verdict["sent"][0]["images"], json!(["512x320 JPEG 60"]));
    assert!(
        list(&verdict["sent"])
            .iter()
            .all(|arm| arm["verified"] == true)
    );
    assert_eq!(codes(&verdict), ["not_registered"]);

    for (edge, quality, problem) in [
        ("1024", "$3", "the agent sent 1024x640 JPEG 60"),
        ("$2", "70", "the arm is JPEG 60"),
        ("400", "70", "arms A and B both sent 400x250 JPEG 70"),
    ] {
        let verdict = forwarded(edge, quality, 1);
        assert_eq!(verdict["status"], "no verdict");
        assert_mentions(&verdict["findings"], problem);
    }
}

#[test]
#[ignore = "needs Chromium and .ci/tools"]
fn a_served_task_is_set_up_and_graded_in_the_commands_own_browser() {
    let agent = python("agents/presser.py");
    let scratch = study(&format!("{agent} \"$4\" $([ $2 = 1024 ] && echo press)"));
    scratch.edit("study/plan.toml", "{instruction}", "{url}");
    scratch.write(
        "study/site/index.html",
        "<a href=next.html style='display: block; height: 90px'>Next</a>",
    );
    scratch.write("study/site/next.html", "<p>Arrived");
    scratch.write(
        "study/tasks.toml",
        r#"[[task]]
           id = "a"
           instruction = "Go on."
           site = "site"
           setup = [{ script = "localStorage.runs = Number(localStorage.runs ?? 0) + 1" }]
           ready = [{ page_contains = "Next" }]
           checks = [
               { url_contains = "pages.localhost/next" },
               { page_contains = "Arrived" },
               { script = "Promise.resolve(localStorage.runs == 1)" },
           ]

           [[task]]
           id = "b"
           instruction = "Go on."
           site = "site"
           setup = [{ script = "missing()" }]
           checks = [{ page_contains = "Arrived" }]"#,
    );
    scratch.run(RUN);
    assert_eq!(outcomes(&scratch, "A"), ["failed", "device_error"]);
    assert_eq!(outcomes(&scratch, "B"), ["passed", "device_error"]);
}
