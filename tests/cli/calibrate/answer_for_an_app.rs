//! What `calibrate` concludes from a user's pages: the share read, the clicks and the baseline.

use std::path::Path;

use serde_json::{Value, json};
use sha2::{Digest, Sha256};

use crate::mock::{Answer, Mock, Seen, of_each_image};
use crate::support::{
    Scratch, assert_finds, assert_lacks, assert_mentions, assert_near, list, number, string,
};

const CALIBRATE: &str = "calibrate --pages page.html --screen 800x600@1";
/// 40 characters, besides its spaces.
const ORDER: &str = "<p>Order 48213 was refunded to the customer today</p>";

fn page(body: &str) -> String {
    format!("<!doctype html><meta charset=utf-8><body style='font: 14px sans-serif'>{body}")
}

fn styled(style: &str, text: &str, times: usize) -> String {
    format!("<div style='{style}'>{}</div>", text.repeat(times))
}

/// It reads what arrives at 9 px or more, and hits targets in images of this width or more.
fn reader(run: &Path, width_to_hit: f64) -> Mock {
    let rows = run.join("images.jsonl");
    let answer = move |request: &Seen, image: &[u8]| {
        let hash = format!("{:x}", Sha256::digest(image));
        let is_sent = |it: &Value| string(&it["file"]).starts_with(&hash);
        let rows = std::fs::read_to_string(&rows).unwrap();
        let mut rows = rows
            .lines()
            .map(|line| serde_json::from_str::<Value>(line).unwrap());
        if !request.text().contains("Click") {
            let row = rows.find(is_sent).unwrap();
            let scale = number(&row["info"]["size"][0]) / 800.0;
            let legible = list(&row["lines"])
                .iter()
                .filter(|it| number(&it["pt"]) * scale >= 9.0);
            let lines: String = legible
                .map(|it| format!("{}\n", string(&it["text"])))
                .collect();
            return Answer::Text(lines + "?");
        }
        let mut items = rows.flat_map(|row| row["items"].as_array().cloned().unwrap_or_default());
        let is_asked = |it: &Value| is_sent(it) && request.text().contains(string(&it["prompt"]));
        let item = items.find(is_asked).unwrap();
        let target = &item["truth"]["boxes"][0];
        let middle = |low, high| number(&target[low]).midpoint(number(&target[high]));
        let slip = if number(&item["sent"][0]) < width_to_hit {
            90.0
        } else {
            0.0
        };
        Answer::Text(json!([middle("left", "right"), middle("top", "bottom") + slip]).to_string())
    };
    Mock::start(move |request| of_each_image(request, |image| answer(request, image)))
}

fn measure(body: &str, flags: &str, width_to_hit: f64, status: i32) -> (Scratch, Value, Mock) {
    let scratch = Scratch::new();
    scratch.write("page.html", page(body));
    let mock = reader(&scratch.path("run"), width_to_hit);
    let line = format!("{CALIBRATE} {flags} {} --out run", mock.flags("openai/m"));
    let result = scratch.expect(status, &line);
    (scratch, result, mock)
}

#[test]
#[ignore = "needs Chromium"]
fn each_edge_has_its_share_of_the_text_and_crops_of_what_it_loses() {
    let body = styled("font-size: 12px", ORDER, 3) + &styled("font-size: 20px", ORDER, 9);
    let (scratch, result, _) = measure(&body, "--max-edge 320,400,640 --measure reading", 0.0, 0);
    assert_eq!(result["recommended"], 640);
    // The 20 pt text is three quarters of it, and arrives as 8, 10 and 16 px.
    for (setting, share) in list(&result["settings"]).iter().zip([0.0, 0.75, 1.0]) {
        assert_near(&setting["text_read"]["share"], share, 0.01);
    }
    let report = scratch.report("run/report.html");
    assert_mentions(&report, "At 400, it reads about 75% of your text");
    assert_mentions(&report, "The original");
    assert_mentions(&report, "page.html");
    assert_lacks(&report, "pixel observer");
}

#[test]
#[ignore = "needs Chromium"]
fn a_search_goes_up_to_the_edge_at_which_the_pages_targets_are_hit() {
    let names = ["Pay", "Cancel", "Print", "Share", "Refund", "Close"];
    let buttons = names.map(|name| format!("<button style='font: inherit'>{name}</button> "));
    let body = styled("font-size: 20px", &(buttons.concat() + &ORDER.repeat(8)), 1);
    let flags = "--measure reading,pointing";
    // The text needs 360.
    let (_, by_text, mock) = measure(&body, flags, 0.0, 0);
    assert!(number(&by_text["recommended"]) <= 448.0);
    assert_eq!(by_text["search"]["calls"], mock.seen().len() - 2);
    let (scratch, by_clicks, _) = measure(&body, flags, 640.0, 0);
    assert_eq!(by_clicks["recommended"], 640);
    assert_eq!(by_clicks["provisional"], false);
    assert_mentions(scratch.report("run/report.html"), "Clicks set this size");
}

#[test]
#[ignore = "needs Chromium"]
fn two_words_are_too_few_to_recommend_from() {
    let body = "<p>Username</p><p>Password</p>";
    let (_, result, _) = measure(body, "--max-edge 800 --charts 20 --measure reading", 0.0, 3);
    assert!(result["recommended"].is_null());
    assert_finds(&result, "too_little_text");
}

#[test]
#[ignore = "needs Chromium"]
fn a_baseline_fails_on_smaller_or_fainter_text_and_not_on_other_words() {
    let scratch = Scratch::new();
    let line = format!("{CALIBRATE} --model none --max-edge 800 --charts 1");
    let small_print = |times| styled("font-size: 11px", "<p>Tax included</p>", times);
    let held = |status, body: String| {
        scratch.write("page.html", page(&body));
        scratch.expect(status, &format!("{line} --baseline base.json"))
    };
    let usual = ORDER.repeat(10) + &small_print(1);
    scratch.write("page.html", page(&usual));
    let saved = scratch.expect(0, &format!("{line} --save-baseline base.json"));
    assert_eq!(saved["need_pt"], 14.0);

    let reworded = held(
        0,
        "<p>Nothing is due before March</p>".repeat(4) + &small_print(8),
    );
    assert_eq!(reworded["need_pt"], 11.0);
    let smaller = held(1, styled("font-size: 11px", &usual, 1));
    assert_mentions(&smaller["findings"], "page.html is smaller");
    let fainter = held(1, styled("color: #bbb", &usual, 1));
    assert_mentions(&fainter["findings"], "page.html is fainter");

    // As saved before characters were counted, when the smallest text was the need.
    let mut older = scratch.json("base.json");
    older["pages"]["measured"][0]["text"] = Value::Null;
    older["need_pt"] = 11.0.into();
    scratch.write("base.json", older.to_string());
    held(0, usual);
    held(1, styled("font-size: 8px", ORDER, 10));
}
