//! Plans that stop when the answer is known.

use serde_json::{Value, json};

use super::confirmatory::{commit, git};
use crate::support::{Scratch, assert_finds, assert_near, codes, list, number, string};

const RUN: &str = "experiment run plan.toml --out run";
const B_IS_BETTER: &str = "{ name = 'B is better', when = [{ better = 'B', than = 'A' }] }";
const ONLY_B_PASSES: &str = "[ $1 = B ] && passed=true";

/// `agent` is given the arm and the task, and may set `passed`. `keys` go at the top of the plan.
fn study(tasks: usize, agent: &str, keys: &str) -> Scratch {
    let scratch = Scratch::new();
    let task =
        |number| format!("[[task]]\nid = 't{number}'\ninstruction = 'Do it.'\nstratum = 'main'\n");
    scratch.write("tasks.toml", String::from_iter((0..tasks).map(task)));
    let result = r#"echo "{\"passed\": $passed, \"tokens\": $tokens}""#;
    scratch.write(
        "agent.sh",
        format!("passed=false tokens=5\n{agent}\n{result}"),
    );
    scratch.write(
        "plan.toml",
        format!(
            "{keys}
             hypothesis = 'B is better.'
             tasks = ['tasks.toml']
             incomplete_pairs = 'exclude'
             stop_early = true
             primary = {{ arms = ['A', 'B'], stratum = 'main' }}
             decision = [{B_IS_BETTER}]
             arm = [
                 {{ name = 'A', command = ['sh', 'agent.sh', 'A', '{{task}}'] }},
                 {{ name = 'B', command = ['sh', 'agent.sh', 'B', '{{task}}'] }},
             ]"
        ),
    );
    scratch
}

fn tasks_run(scratch: &Scratch) -> Vec<String> {
    let rows = scratch.rows("run/trials.jsonl");
    let mut tasks = Vec::from_iter(rows.iter().map(|row| string(&row["task"]).to_owned()));
    tasks.dedup();
    tasks
}

/// With 36 tasks the stakes s run from a half to 1, and the wealth is the mean of (1 + s)^wins.
fn p_of_straight_wins(wins: i32) -> f64 {
    f64::from(wins + 1) / (2_f64.powi(wins + 1) - 1.5_f64.powi(wins + 1))
}

#[test]
#[cfg_attr(windows, ignore = "needs Unix's signals")]
fn a_run_stops_at_its_verdict_survives_a_kill_and_never_goes_on() {
    // The ninth trial kills optotype, once.
    let killer = "echo >> calls; [ $(wc -l < calls) -eq 9 ] && kill -9 $(cat pid) && sleep 9";
    let scratch = study(36, &format!("{killer}\n{ONLY_B_PASSES}"), "");
    git(&scratch, "init");
    scratch.expect(0, "experiment register plan.toml");
    commit(&scratch);
    let mut child = scratch.start(RUN);
    scratch.write("pid", child.id().to_string());
    assert_eq!(child.wait().unwrap().code(), None);
    assert_eq!(
        scratch.expect(3, "experiment verdict run")["status"],
        "unfinished"
    );

    assert!(p_of_straight_wins(6) > 0.05 && p_of_straight_wins(7) < 0.05);
    for line in [RUN, RUN, "experiment verdict run"] {
        let verdict = scratch.expect(0, line);
        assert_eq!(verdict["verdict"], "B is better");
        assert_eq!(verdict["confirmatory"], true);
        assert_eq!(codes(&verdict), ["treatment_unverified"]);
        assert_eq!(verdict["stopped"]["pairs_saved"], 29);
        assert_eq!(scratch.rows("run/trials.jsonl").len(), 14);
        let test = &verdict["tests"][0];
        assert_near(&test["p"], p_of_straight_wins(7), 1e-4);
        // Newcombe's interval for a fixed 7 of 7 against 0 of 7 would start at 0.5.
        assert!((0.0..0.2).contains(&number(&test["difference"]["interval"][0])));
        assert_eq!(test["allows_for_stop"], true);
        assert_eq!(verdict["descriptive"][0]["allows_for_stop"], false);
    }
    assert_eq!(scratch.expect(0, &format!("{RUN} --dry-run"))["trials"], 0);
}

#[test]
fn the_seed_orders_the_tasks_and_repeats_count_as_one_task() {
    let [once, thrice, reseeded] = ["", "repeats = 3", "seed = 1"].map(|keys| {
        let scratch = study(36, ONLY_B_PASSES, keys);
        scratch.expect(0, RUN);
        tasks_run(&scratch)
    });
    assert_eq!(once.len(), 7);
    assert_eq!(once, thrice);
    assert_ne!(once, reseeded);
}

#[test]
fn arms_that_are_alike_stop_too() {
    let verdict = study(36, "", "").expect(0, RUN);
    assert_eq!(verdict["verdict"], "not detected");
    assert!(number(&verdict["pairs"]) <= 18.0);
}

#[test]
fn a_count_holds_the_stop_back_until_no_result_could_change_it() {
    let keys = "gate = [{ name = 'B works', when = [{ arm = 'B', at_least = 10 }] }]
                prediction = [{ name = 'most', when = [{ arm = 'B', at_least = 30 }] }]";
    let verdict = study(36, ONLY_B_PASSES, keys).expect(0, RUN);
    assert_eq!(verdict["pairs"], 10);
    assert_eq!(verdict["predictions"][0]["holds"], Value::Null);
}

#[test]
fn a_test_of_fixed_size_is_made_on_every_task_or_not_at_all() {
    let cheaper =
        "{ name = 'cheaper', when = [{ better = 'B', than = 'A', endpoint = 'tokens' }] }";
    let run = |agent: &str| {
        let scratch = study(12, &format!("[ $1 = B ] && tokens=1\n{agent}"), "");
        scratch.edit(
            "plan.toml",
            B_IS_BETTER,
            &format!("{B_IS_BETTER}, {cheaper}"),
        );
        scratch.expect(0, RUN)
    };
    let whole = run("");
    assert_eq!(
        (&whole["verdict"], &whole["pairs"]),
        (&json!("cheaper"), &json!(12))
    );

    // Two tests share alpha, so it takes a seventh win.
    let stopped = run(ONLY_B_PASSES);
    assert_eq!(
        (&stopped["verdict"], &stopped["pairs"]),
        (&json!("B is better"), &json!(7))
    );
    assert_eq!(stopped["decisions"][1]["holds"], Value::Null);
    assert_eq!(stopped["tests"][1]["p_holm"], 1.0);
}

#[test]
fn other_strata_are_run_in_full_whether_they_come_before_or_after() {
    let keys = "gate = [{ name = 'control', when = [{ arm = 'B', stratum = 'z', at_least = 2 }] }]";
    let scratch = study(36, ONLY_B_PASSES, keys);
    let task =
        |id: &str| format!("[[task]]\nid = '{id}'\ninstruction = 'Do.'\nstratum = '{id:.1}'\n");
    let others = ["a1", "z1", "z2"].map(task).concat();
    scratch.write("tasks.toml", scratch.read("tasks.toml") + &others);
    let verdict = scratch.expect(0, RUN);
    assert_eq!(verdict["verdict"], "B is better");
    let pairs = list(&verdict["arms"])
        .iter()
        .map(|arm| number(&arm["passed"]["n"]));
    assert_eq!(Vec::from_iter(pairs), [1.0, 1.0, 7.0, 7.0, 2.0, 2.0]);
}

#[test]
fn a_lost_trial_counts_against_the_stop_until_it_is_tried_again() {
    let crash = "[ $1 = B ] && mkdir crashed && exit 1";
    let scratch = study(36, &format!("{crash}\n{ONLY_B_PASSES}"), "");
    // It might have been a tie, so seven other wins are needed. It is not tried after the stop.
    for _ in 0..2 {
        let verdict = scratch.expect(0, RUN);
        assert_eq!(
            (&verdict["pairs"], &verdict["excluded"]),
            (&json!(7), &json!(1))
        );
    }

    // Resuming tries false starts first.
    let scratch = study(36, &format!("[ ! -e up ] && exit 1\n{ONLY_B_PASSES}"), "");
    assert_finds(
        &scratch.expect(3, &format!("{RUN} --max-calls 2")),
        "incomplete",
    );
    scratch.write("up", "");
    scratch.expect(0, RUN);
    assert_eq!(scratch.rows("run/trials.jsonl").len(), 2 + 14);

    // Had A passed and B failed in the lost pair, eight wins would be too few.
    let crash = "mkdir crashed$1 && exit 1";
    let verdict = study(36, &format!("{crash}\n{ONLY_B_PASSES}"), "").expect(0, RUN);
    assert!(number(&verdict["pairs"]) > 8.0);
}

#[test]
fn the_pairs_to_expect_are_given_before_the_run() {
    let scratch = study(36, "", "repeats = 2");
    scratch.edit(
        "plan.toml",
        "stratum =",
        "expected_rates = [0, 1], stratum =",
    );
    let registered = scratch.expect(0, "experiment register plan.toml");
    let work = scratch.expect(0, &format!("{RUN} --dry-run"));
    for figures in [&registered, &work["stop_early"]] {
        assert_eq!(figures["expected_pairs"], 14.0);
        assert_eq!(figures["power"], 1.0);
    }
    let power = scratch.expect(0, "experiment power --rates 0,1 --pairs 36 --stop-early");
    assert_eq!(power["expected_pairs"], 7.0);
}

#[test]
fn what_a_stop_could_not_serve_is_refused() {
    let register = "experiment register plan.toml";
    let scratch = study(36, "", "");
    scratch.edit("plan.toml", "stratum =", "endpoint = 'tokens', stratum =");
    scratch.refuses(register, "remove `stop_early`");

    // Six wins would do for a test of fixed size.
    let scratch = study(36, "", "");
    scratch.edit(
        "plan.toml",
        "than = 'A' }",
        "than = 'A' }, { arm = 'B', at_most = 6 }",
    );
    scratch.refuses(register, "at most 6 of the tasks");
}
