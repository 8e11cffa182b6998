//! The figures of `compare` and `experiment` at their edges: lost rows, excluded pairs, p-values
//! at alpha and near zero, and large samples.

pub mod made_up;

use serde_json::{Value, json};

use self::made_up::{Played, Shape};
use crate::environment::clean_command;
use crate::experiment::{PLAN, with_plan};
use crate::support::{Scratch, assert_finds, assert_lacks, assert_mentions, assert_near, list};

/// What a command prints for a person.
pub fn printed(scratch: &Scratch, line: &str) -> String {
    let output = clean_command(env!("CARGO_BIN_EXE_optotype"))
        .args(line.split(' '))
        .current_dir(scratch.path(""))
        .output();
    String::from_utf8(output.unwrap().stdout).unwrap()
}

#[track_caller]
fn assert_csv_refused(text: &str, naming: &str) {
    let scratch = Scratch::new();
    scratch.write("a.csv", text);
    scratch.refuses("compare a.csv a.csv", naming);
}

#[test]
fn a_quote_that_is_never_closed_is_refused_by_line() {
    for rest in ["\nc,0,ok\n", "\nc,0,\"ok\"\nd,0,ok\n", "\n", ""] {
        let text = format!("task_id,passed,note\na,1,ok\n\nb,1,\"never loaded{rest}");
        assert_csv_refused(&text, "line 4 opens a quote");
    }
}

#[test]
fn rows_between_two_stray_quotes_are_not_taken_for_one_cell() {
    for text in [
        "task_id,passed,note\na,1,\"oops\nb,0,ok\nc,0,15\"\nd,1,ok\n",
        "task_id,passed,note\n\"a,z\",1,\"oops\nb,0,15\"\n",
        "task_id;note;passed\na;\"oops;1\nb;15\";0\n",
    ] {
        assert_csv_refused(text, "line 2 opens a quote");
    }
}

#[test]
fn results_above_the_header_are_not_taken_for_titles() {
    assert_csv_refused(
        "a,1\nb,0\ntask_id,passed\nz,1\n",
        "line 1 reads as a result",
    );
}

#[test]
fn a_second_header_with_other_columns_is_not_taken_for_a_task() {
    let joined = "task_id,passed,steps\na,1,3\ntask_id,passed,tokens\nb,0,900\n";
    assert_csv_refused(joined, "line 3 is a second header");
}

#[test]
fn compare_says_how_many_rows_it_did_not_use() {
    let scratch = Scratch::new();
    scratch.write("a.csv", "task_id,passed\na,skip\na,skip\nb,1\na,1\n");
    scratch.write("b.csv", "task_id,passed,model\na,1,x\nb,1,x\nb,0,\n");
    let line = "compare a.csv b.csv --model-b x";
    let result = scratch.expect(0, line);
    assert_eq!(result["superseded_a"], 2);
    assert_eq!(result["superseded_b"], 0);
    assert_eq!(result["other_models_b"], 1);
    let text = printed(&scratch, line);
    assert_mentions(&text, "from A: 2 rows superseded");
    assert_mentions(&text, "from B: 1 row not of the chosen model");
}

#[test]
fn power_counts_a_p_value_that_equals_alpha() {
    let line = "experiment power --rates 0.2,0.9 --pairs 12 --alpha 0.03125";
    assert_near(&Scratch::new().expect(0, line)["power"], 0.848, 0.0005);
}

/// B passes every task and A none. B takes as many steps as the task's number, and A none.
fn lopsided_files(tasks: usize) -> Scratch {
    let scratch = Scratch::new();
    for (file, passed) in [("a.csv", 0), ("b.csv", 1)] {
        let mut text = String::from("task_id,passed,steps,stratum\n");
        for task in 0..tasks {
            let stratum = if task < 5 { "few" } else { "many" };
            text += &format!("{task},{passed},{},{stratum}\n", task * passed);
        }
        scratch.write(file, text);
    }
    scratch
}

#[test]
fn compare_prints_a_p_value_that_underflows_as_a_bound() {
    let text = printed(&lopsided_files(2000), "compare a.csv b.csv");
    assert_mentions(&text, "McNemar p < 1e-300.");
    assert_lacks(&text, "0.0e0");
}

#[test]
fn a_large_comparison_has_t_intervals_in_every_stratum() {
    let result = lopsided_files(2000).expect(0, "compare a.csv b.csv");
    // The whole numbers below n have a sample variance of n (n + 1) / 12.
    let pooled = &result["amounts"][0]["difference"]["interval"];
    let margin = 1.961_151 * (2001.0_f64 / 12.0).sqrt();
    assert_near(&pooled[0], 999.5 - margin, 1e-4);
    let few = &result["strata"]["few"]["amounts"][0]["difference"]["interval"];
    assert_near(&few[1], 2.0 + 2.776_445 * 0.5_f64.sqrt(), 1e-4);
}

/// A run of two arms, in which `outcome` is given the numbers of a task and of an arm.
fn two_arms(tasks: usize, rules: &Value, outcome: fn(usize, usize) -> &'static str) -> Scratch {
    let shape = Shape {
        arms: 2,
        tasks,
        repeats: 1,
    };
    let scratch = Scratch::new();
    shape.write(&scratch, rules, |task, arm| Played {
        outcome: outcome(task, arm),
        input_tokens: [2000, 1000][arm] + task,
    });
    scratch
}

fn claim(condition: Value) -> Value {
    json!({"name": "as claimed", "when": [condition]})
}

#[test]
fn a_verdict_prints_a_p_value_that_underflows_as_a_bound() {
    let rules = json!({"decision": [claim(json!({"better": "arm1", "than": "arm0"}))]});
    let scratch = two_arms(1600, &rules, |_, arm| ["failed", "passed"][arm]);
    let text = printed(&scratch, "experiment verdict run");
    assert_mentions(&text, "worse in 0, p < 1e-300");
    assert_lacks(&text, "0.0e0");
}

/// Of ten tasks, so the rate is from 0.6 to 0.8.
fn six_pass_and_two_are_lost(task: usize, _arm: usize) -> &'static str {
    match task {
        0..6 => "passed",
        6..8 => "failed",
        _ => "transport_error",
    }
}

#[test]
fn a_rate_is_settled_only_if_no_excluded_pair_could_tip_it() {
    for (bound, rate, holds) in [
        ("rate_at_least", 0.6, Some(true)),
        ("rate_at_least", 0.7, None),
        ("rate_at_least", 0.8, None),
        ("rate_at_least", 0.81, Some(false)),
        ("rate_at_most", 0.8, Some(true)),
        ("rate_at_most", 0.75, None),
        ("rate_at_most", 0.6, None),
        ("rate_at_most", 0.59, Some(false)),
    ] {
        let rules = json!({"decision": [claim(json!({"arm": "arm1", bound: rate}))]});
        let scratch = two_arms(10, &rules, six_pass_and_two_are_lost);
        let result = scratch.run("experiment verdict run").json;
        match holds {
            Some(holds) => assert_eq!(result["decisions"][0]["holds"], holds, "{bound} {rate}"),
            None => assert_finds(&result, "too_many_exclusions"),
        }
    }
}

#[test]
fn a_count_of_the_first_tasks_ignores_the_later_ones() {
    for (of_first, at_least, holds) in [
        (5, 5, Some(true)),
        (5, 6, Some(false)),
        (8, 7, Some(false)),
        (9, 7, None),
    ] {
        let condition = json!({"arm": "arm1", "of_first": of_first, "at_least": at_least});
        let rules = json!({"decision": [claim(condition)]});
        let scratch = two_arms(10, &rules, six_pass_and_two_are_lost);
        let result = scratch.run("experiment verdict run").json;
        match holds {
            Some(holds) => assert_eq!(result["decisions"][0]["holds"], holds, "{of_first}"),
            None => assert_finds(&result, "too_many_exclusions"),
        }
    }
}

#[test]
fn exactly_the_share_of_exclusions_that_a_plan_allows_is_allowed() {
    let rules = json!({
        "max_excluded": 0.58,
        "decision": [claim(json!({"arm": "arm1", "at_least": 21}))],
    });
    let lose_29 = |task, _| if task < 29 { "device_error" } else { "passed" };
    let result = two_arms(50, &rules, lose_29).expect(0, "experiment verdict run");
    assert_eq!(result["verdict"], "as claimed");
}

#[test]
fn a_relative_change_is_judged_at_the_plans_alpha_after_holm() {
    let fewer_tokens = json!({
        "better": "arm1", "than": "arm0", "endpoint": "tokens", "by_at_least": 0.3,
    });
    // Six tasks of six give p = 1/32, which Holm doubles beside the primary test.
    for (alpha, status) in [(0.05, "inconclusive"), (0.0625, "decided")] {
        let rules = json!({"alpha": alpha, "decision": [claim(fewer_tokens.clone())]});
        let scratch = two_arms(6, &rules, |_, _| "passed");
        let result = scratch.run("experiment verdict run").json;
        assert_eq!(result["status"], status);
        assert_eq!(list(&result["tests"]).len(), 2);
        assert_eq!(result["tests"][1]["p_holm"], 0.0625);
        assert_mentions(&result["decisions"][0]["evidence"], "p = 0.0625");
    }
}

#[test]
fn a_relative_change_may_name_a_tests_arms_in_the_other_order() {
    let fewer_tokens = json!({"better": "arm1", "than": "arm0", "by_at_least": 0.3});
    for (alpha, status) in [(0.03, "inconclusive"), (0.031_25, "decided")] {
        let rules = json!({
            "alpha": alpha,
            "primary": {"arms": ["arm1", "arm0"], "stratum": "s0", "endpoint": "tokens"},
            "decision": [claim(fewer_tokens.clone())],
        });
        let scratch = two_arms(6, &rules, |_, _| "passed");
        assert_eq!(scratch.run("experiment verdict run").json["status"], status);
    }
}

#[test]
fn registering_shares_alpha_with_the_test_of_a_relative_change() {
    let relative = r#"than = "small", endpoint = "tokens", by_at_least = 0.3"#;
    let scratch = with_plan(&PLAN.replace(r#"than = "small""#, relative), 20);
    let registered = scratch.expect(0, "experiment register plan.toml");
    let at_half = "experiment power --rates 0.3,0.8 --pairs 20 --alpha 0.025";
    assert_eq!(registered["power"], scratch.expect(0, at_half)["power"]);
}

#[test]
fn more_first_tasks_than_a_stratum_has_are_refused() {
    let plan = PLAN.replace("rate_at_least = 0.6", "of_first = 4, at_least = 3");
    with_plan(&plan, 3).refuses("experiment register plan.toml", "which has 3");
}
