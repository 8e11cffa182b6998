//! What counts as a command's failure, and what becomes of trials that have no result.

use serde_json::json;

use super::{RUN, committed_study, outcomes, study, study_of};
use crate::mock::{Answer, Mock};
use crate::support::{assert_finds, assert_mentions, codes};

const ONLY_B_PASSES: &str =
    r#"[ $2 = 1024 ] && echo '{"passed": true}' || echo '{"passed": false}'"#;
const BETTER: &str = r#"better = "B", than = "A""#;

#[test]
fn running_out_of_time_is_a_failure_and_so_is_saying_so_with_any_exit_status() {
    let scratch = study(
        r#"case "$1 $2" in
             "t1 512") sleep 600 ;;
             "t2 512") echo '{"passed": false}'; kill -9 $$ ;;
             *512) echo '{"passed": false}'; exit 1 ;;
             *) echo '{"passed": true}' ;;
           esac"#,
    );
    scratch.edit("study/plan.toml", "max_seconds = 60", "max_seconds = 2");
    let verdict = scratch.expect(0, RUN);
    assert_eq!(
        outcomes(&scratch, "A")[..3],
        ["time_limit", "failed", "failed"]
    );
    assert_eq!(verdict["excluded"], 0);
    assert_eq!(verdict["verdict"], "B is better");
}

#[test]
fn a_rule_is_open_only_if_the_trials_with_no_result_could_tip_it() {
    let same = r#"same = ["A", "B"], within = 0.3"#;
    let level = r#"arm = "A", above = 0.6"#;
    let steps = r#"better = "B", than = "A", endpoint = "steps""#;
    // Of 20 tasks, A crashes on the first few and passes the rest, as B passes all.
    // Five losses give p = 1/16, and six give 1/32.
    for (rule, crashes, holds) in [
        (BETTER, 5, json!(false)),
        (BETTER, 6, json!(null)),
        (same, 1, json!(true)),
        (same, 6, json!(null)),
        (level, 1, json!(true)),
        (level, 6, json!(null)),
        (steps, 1, json!(false)),
        (steps, 8, json!(null)),
    ] {
        let agent = format!(
            r#"[ $2 = 512 ] && [ ${{1#t}} -le {crashes} ] && exit 1
               echo "{{\"passed\": true, \"steps\": ${{1#t}}}}""#
        );
        let scratch = study_of(20, &agent);
        scratch.edit("study/plan.toml", BETTER, rule);
        let verdict = scratch.run(RUN).json;
        if holds.is_null() {
            assert_eq!(verdict["status"], "inconclusive", "{rule}, {crashes}");
            assert_finds(&verdict, "too_many_exclusions");
        } else {
            assert_eq!(verdict["decisions"][0]["holds"], holds, "{rule}, {crashes}");
        }
    }
}

#[test]
fn a_win_that_an_excluded_pair_could_undo_is_no_verdict() {
    // Six wins give p = 1/32, and six wins with one loss give 1/8.
    let agent = format!(
        r#"case "$1 $2" in "t7 512") echo '{{"passed": true}}'; exit ;; "t7 1024") exit 1 ;; esac
           {ONLY_B_PASSES}"#
    );
    let verdict = study_of(7, &agent).expect(3, RUN);
    assert_finds(&verdict, "too_many_exclusions");
}

#[test]
fn trials_that_never_started_are_run_on_resuming_and_the_run_is_confirmatory() {
    let under_runs = "experiment run study/plan.toml";
    // Every trial, which stops the run; one arm's; and one task's.
    for (tasks, broken) in [(8, "*"), (6, "*1024"), (6, "t3*")] {
        let agent = format!(
            r#"case "$1 $2" in {broken}) [ -n "$READY" ] || exit 1 ;; esac
               echo "$1 $2" >> ran
               {ONLY_B_PASSES}"#
        );
        let scratch = committed_study(tasks, &agent);
        let false_start = scratch.expect(3, under_runs);
        assert_mentions(&false_start["findings"][0]["fix"], "same command");

        let resumed = scratch.expect(0, &format!("READY=1 {under_runs}"));
        assert_eq!(resumed["run"], false_start["run"]);
        assert_eq!(resumed["verdict"], "B is better");
        assert_eq!(resumed["confirmatory"], true, "{:#}", resumed["findings"]);
        assert_finds(&resumed, "tried_again");
        assert_eq!(scratch.read("study/ran").lines().count(), 2 * tasks);
    }
}

#[test]
fn a_run_in_which_nothing_started_is_no_attempt_until_it_is_resumed() {
    let scratch = committed_study(6, &format!("[ -n \"$READY\" ] || exit 1\n{ONLY_B_PASSES}"));
    scratch.expect(3, RUN);
    let afresh = scratch.expect(0, &format!("READY=1 {RUN}-2"));
    assert_eq!(afresh["confirmatory"], true);
    let second = scratch.expect(0, &format!("READY=1 {RUN}"));
    assert_finds(&second, "not_first_attempt");
}

#[test]
fn tasks_that_always_crash_do_not_keep_a_resumed_run_from_ending() {
    let scratch = study_of(15, "exit 1");
    for status in ["unfinished", "unfinished", "inconclusive"] {
        assert_eq!(scratch.expect(3, RUN)["status"], status);
    }
}

#[test]
fn a_crash_after_a_models_answer_is_not_run_again_but_a_refused_key_is() {
    let agent = r#"echo "$1 $2" >> ran
           optotype calibrate --model openai/m --screen wxga --charts 1 --measure reading \
             --max-edge $2 --quality $3 --out "$$" >&2
           [ $2 = 512 ] && exit 1
           echo '{"passed": false}'"#;
    let scratch = study_of(1, agent);
    let mock = Mock::start(|request| match request.number {
        0 => Answer::Text("?".into()),
        _ => Answer::Raw(401, String::new()),
    });
    let origin = mock.origin();
    let line = format!("OPENAI_BASE_URL={origin}/v1 OPENAI_API_KEY=mine {RUN} --forward {origin}");
    scratch.expect(3, &line);
    let verdict = scratch.expect(3, &line);
    assert_eq!(scratch.read("study/ran"), "t1 512\nt1 1024\nt1 1024\n");
    assert_eq!(outcomes(&scratch, "B"), ["transport_error"; 2]);
    assert!(codes(&verdict).contains(&"tried_again"));
}
