//! `calibrate --max-edge auto` and `--confirm`, with a scripted reader that needs 8 px.

use serde_json::{Value, json};

use crate::mock::{Answer, Mock, answer_in_pixels};
use crate::scripted::say;
use crate::support::{Scratch, assert_finds, assert_mentions, codes, list, number};

/// 11 pt arrives as 7.4 px at max edge 640, and as 8.8 px at 768.
const SCREEN: &str = "--screen 440x956@1";

fn search_by(mock: &Mock) -> String {
    format!(
        "calibrate {} {SCREEN} --measure reading --max-edge auto",
        mock.flags("openai/m")
    )
}

fn standings(result: &Value) -> Vec<&str> {
    let legs = list(&result["search"]["legs"]);
    legs.iter()
        .map(|leg| leg["standing"].as_str().unwrap())
        .collect()
}

fn assert_is_cheapest_or_next(result: &Value) {
    assert!(
        [768.0, 896.0].contains(&number(&result["recommended"])),
        "{}",
        result["search"]
    );
}

#[test]
fn the_search_finds_the_edge_and_confirms_it() {
    let scratch = Scratch::new();
    let mock = Mock::start(answer_in_pixels);
    let line = format!("{} --out run", search_by(&mock));
    let found = scratch.expect(0, &line);
    assert_is_cheapest_or_next(&found);
    assert_eq!(found["provisional"], false);
    assert_eq!(
        found["certified"],
        json!({"above": 0.85, "confidence": 0.95})
    );
    assert_eq!(found["search"]["calls"], mock.seen().len() - 2);
    // A clean call multiplies the evidence by 1.171, and the 20th takes it past 1 / (0.05 * 0.9).
    assert_eq!(list(&found["search"]["legs"]).last().unwrap()["calls"], 20);
    assert_eq!(scratch.expect(0, "report run"), found);
    let page = scratch.report("run/report.html");
    assert_mentions(&page, "reads over 85% of such text, with 95% confidence");
    assert_mentions(&page, "The setting of each call, in order");

    let again = scratch.expect(0, &format!("{line} --confirm"));
    assert_eq!(again["search"], found["search"]);
    assert_eq!(again["search"]["calls"], mock.seen().len() - 2);
}

#[test]
fn a_budget_that_ends_before_confirmation_leaves_the_edge_provisional() {
    let mock = Mock::start(answer_in_pixels);
    let line = format!("{} --confirm", search_by(&mock));
    let scratch = Scratch::new();
    let result = scratch.expect(3, &format!("{line} --max-calls 14"));
    assert_is_cheapest_or_next(&result);
    assert_eq!(result["provisional"], true);

    let priced = format!("{line} --price-in 1 --price-out 1 --max-tokens 100 --out priced");
    assert_finds(
        &scratch.expect(3, &format!("{priced} --max-usd 0.005")),
        "incomplete",
    );
    let attempts = scratch.rows("priced/attempts.jsonl");
    let spent: f64 = attempts
        .iter()
        .map(|attempt| number(&attempt["charged_usd"]))
        .sum();
    assert!(spent > 0.0);
    assert!(spent <= 0.005);
}

#[test]
fn a_transport_error_stops_the_search_and_is_never_a_miss() {
    let scratch = Scratch::new();
    let mock = Mock::start(|request| match request.number {
        4 => Answer::Raw(503, "busy".into()),
        _ => answer_in_pixels(request),
    });
    let line = format!("{} --attempts 1", search_by(&mock));
    assert_eq!(scratch.expect(3, &line)["search"]["calls"], 4);
    let resumed = scratch.expect(0, &line);
    assert_is_cheapest_or_next(&resumed);
    assert_eq!(resumed["search"]["calls"], mock.seen().len() - 1 - 2);
}

#[test]
fn a_reader_that_reads_nothing_rules_every_edge_out() {
    let mock = Mock::start(|_| say("I cannot read it."));
    let line = format!("{} --confirm --need 11", search_by(&mock));
    let result = Scratch::new().expect(1, &line);
    assert_eq!(codes(&result), ["need_not_met"]);
    assert!(result["recommended"].is_null());
    assert_eq!(result["provisional"], true);
    assert_eq!(standings(&result).last(), Some(&"ruled_out"));
}

#[test]
fn listed_edges_are_confirmed_and_the_model_points_only_at_the_one_picked() {
    let mock = Mock::start(answer_in_pixels);
    let line = format!(
        "calibrate {} {SCREEN} --max-edge 956,512 --confirm",
        mock.flags("openai/m")
    );
    let result = Scratch::new().expect(0, &line);
    assert_eq!(result["recommended"], 956);
    assert_eq!(result["provisional"], false);
    let picked = &result["settings"][number(&result["recommended_setting"]) as usize];
    assert_eq!(picked["markers"]["asked"], 2 * 18);
    assert_eq!(result["search"]["calls"], mock.seen().len() - 2);
}

#[test]
#[ignore = "needs Chromium"]
fn the_search_works_on_a_browsers_captures() {
    let mock = Mock::start(answer_in_pixels);
    let result = Scratch::new().expect(0, &format!("{} --capture chromium", search_by(&mock)));
    assert_is_cheapest_or_next(&result);
}

#[test]
fn a_dry_run_gives_a_range_and_sends_nothing() {
    let mock = Mock::start(answer_in_pixels);
    let scratch = Scratch::new();
    let line = format!("{} --dry-run --price-in 1 --price-out 4", search_by(&mock));
    let plan = scratch.expect(0, &line);
    assert!(number(&plan["calls_range"][0]) < number(&plan["calls"]));
    assert!(number(&plan["calls"]) < number(&plan["calls_range"][1]));
    assert!(number(&plan["usd_range"][0]) < number(&plan["usd"]));
    assert!(number(&plan["usd"]) < number(&plan["usd_range"][1]));
    let capped = scratch.expect(0, &format!("{line} --confirm --max-calls 50"));
    assert_eq!(capped["calls_range"][1], 50);
    assert!(mock.seen().is_empty());
}

#[test]
fn what_cannot_be_searched_is_refused_with_its_fix() {
    let scratch = Scratch::new();
    let model = "--model openai/m --dry-run";
    scratch.refuses("calibrate --model none --confirm", "give a --model");
    scratch.refuses(
        &format!("calibrate {model} --max-edge auto --measure pointing"),
        "reading",
    );
    scratch.refuses(
        &format!("calibrate {model} --max-edge auto,512"),
        "give it alone",
    );
    scratch.refuses(
        &format!("calibrate {model} --max-edge auto --quality 50,70"),
        "one value",
    );
    scratch.refuses("check --max-edge auto", "only `calibrate`");
    let pixels_only = scratch.expect(
        0,
        &format!("calibrate --model none {SCREEN} --max-edge auto --charts 1"),
    );
    assert_eq!(list(&pixels_only["settings"]).len(), 7);
    assert!(pixels_only["recommended"].is_null());
}
