//! An examinee that remembers everything, on a user's pages and labelled screenshots.

use std::collections::{BTreeMap, BTreeSet};

use image::RgbImage;
use serde_json::{Value, json};
use sha2::{Digest, Sha256};

use super::{answer, ended, image_of, next, sit, start};
use crate::support::{Scratch, assert_lacks, assert_mentions, codes, list, number, string};

const SHOTS: &str = "calibrate --model exam:q --shots labels.json --bbox xywh --out run";
const PAGES: &str = "calibrate --model exam:q --pages page.html --screen 800x600@1 --charts 2";

fn pixels_of(question: &Value) -> RgbImage {
    let image = image::load_from_memory(&image_of(question));
    image.unwrap().into_rgb8()
}

fn rows_in(scratch: &Scratch) -> Vec<Value> {
    let rows = std::fs::read_to_string(scratch.path("run/images.jsonl")).unwrap();
    Vec::from_iter(rows.lines().map(|row| serde_json::from_str(row).unwrap()))
}

#[derive(Default)]
struct Memory {
    names: BTreeSet<String>,
    widths: Vec<u32>,
}

impl Memory {
    /// The name that a question asks about, if any. Fails if memory or the disk could help.
    fn meet(&mut self, scratch: &Scratch, question: &Value) -> Option<String> {
        assert_eq!(rows_in(scratch).len(), self.widths.len(), "stored early");
        self.widths.push(pixels_of(question).width());
        assert!(self.widths.is_sorted(), "{:?}", self.widths);
        let name = string(&question["text"]).split('"').nth(1)?.to_owned();
        assert!(self.names.insert(name.clone()), "{name} came twice");
        Some(name)
    }
}

/// Twenty screenshots with one target each, which two labels name.
fn with_labels() -> Scratch {
    let scratch = Scratch::new();
    let mut labels = Vec::new();
    for grey in 0..20 {
        let name = format!("{grey}.png");
        let image = image::GrayImage::from_pixel(200, 100, [grey].into());
        image.save(scratch.path(&name)).unwrap();
        for verb in ["Open", "Show"] {
            let (instruction, bbox) = (format!("{verb} \"{grey}\""), [10, 10, 50, 50]);
            labels.push(json!({"image": name, "instruction": instruction, "bbox": bbox}));
        }
    }
    scratch.write("labels.json", json!(labels).to_string());
    scratch
}

#[test]
fn each_labelled_target_goes_to_one_setting_and_the_settings_are_compared_unpaired() {
    let scratch = with_labels();
    let line = format!("{SHOTS} --max-edge 200,100");
    scratch.refuses(
        &format!("{line} --items 1"),
        "more labels or fewer settings",
    );
    assert_eq!(scratch.expect(0, &format!("{line} --dry-run"))["calls"], 20);

    let mut memory = Memory::default();
    let mut script = |question: &Value| {
        memory.meet(&scratch, question);
        let misses = memory.widths.len() <= 7 || memory.widths.len() == 20;
        if misses { "[90, 45]" } else { "[20, 20]" }.to_owned()
    };
    let run = start(&scratch, &format!("{line} --max-calls 12"));
    assert_eq!(sit(&scratch, "q", &mut script), 12);
    ended(run, 3);
    let run = start(&scratch, &line);
    assert_eq!(sit(&scratch, "q", &mut script), 8);

    let result = ended(run, 0).json;
    assert_eq!(result["recommended"], 200);
    let poorer = &result["settings"][0]["shots"];
    assert_eq!([&poorer["hits"], &poorer["items"]], [3, 10]);
    // Newcombe (1998), table II, gives 0.1705 to 0.8090 for 9 of 10 less 3 of 10.
    for (end, expected) in [-0.8090, -0.1705].into_iter().enumerate() {
        let found = number(&poorer["less_largest"]["interval"][end]);
        assert!((found - expected).abs() < 1e-3, "{found}");
    }
    let report = scratch.report("run/report.html");
    assert_mentions(&report, "It saw the poorest setting first");
    assert_lacks(&report, "The same targets");
}

/// Button `n` is 100 by 30 pt, with its corner at 20, 30 + 60n. A switch is green when it is on.
fn with_page() -> Scratch {
    let mut page = "<!doctype html><style>body { font: 16px sans-serif; margin: 30px 300px }
        button { all: unset; position: absolute; left: 20px; width: 100px; height: 30px }
        input { appearance: none; position: absolute; left: 600px; width: 40px; height: 30px; margin: 0 }
        input { background: #ccc } input:checked { background: #0f0 }
        </style><p>Orders that<p>are still<p>open today"
        .to_owned();
    for n in 0..8 {
        page += &format!("<button style='top: {}px'>Button {n}</button>", 30 + 60 * n);
    }
    for (n, state) in ["checked", "checked", "", ""].iter().enumerate() {
        let style = format!("top: {}px", 30 + 60 * n);
        page += &format!("<input type=checkbox {state} id=s{n} style='{style}'>");
        page += &format!(
            "<label for=s{n} style='position: absolute; left: 650px; {style}'>Switch {n}</label>"
        );
    }
    let scratch = Scratch::new();
    scratch.write("page.html", page);
    scratch
}

#[test]
#[ignore = "needs Chromium"]
fn no_question_about_a_page_repeats_another_or_gives_it_away() {
    let scratch = with_page();
    let line = format!("{PAGES} --max-edge 800,400 --out run");
    let mut memory = Memory::default();
    let mut boxed = BTreeSet::new();
    let mut script = |question: &Value| {
        let Some(name) = memory.meet(&scratch, question) else {
            return "?".to_owned();
        };
        let (text, pixels) = (string(&question["text"]), pixels_of(question));
        let scale = f64::from(pixels.width()) / 800.0;
        let at = |x: f64, y: f64| pixels.get_pixel((x * scale) as u32, (y * scale) as u32).0;
        let top = |n: u8| 30.0 + 60.0 * f64::from(n);
        let n: u8 = name[7..].parse().unwrap();
        if text.contains("on or off") {
            return if at(620.0, top(n) + 15.0)[0] < 100 {
                "on"
            } else {
                "off"
            }
            .into();
        }
        if text.contains("Click") {
            assert!(!boxed.contains(&n), "a box showed where {name} is");
            return json!([70.0 * scale, (top(n) + 15.0) * scale]).to_string();
        }
        // A box's label lies just above its corner.
        boxed.extend((0..8).filter(|&it| at(20.0, top(it) - 4.0)[1] < 235));
        assert!(boxed.contains(&n));
        "7".into()
    };

    // It is killed with a question out, and the page changes before it resumes.
    let mut run = start(&scratch, &line);
    let first = next(&scratch, "q");
    answer(&scratch, "q", &first, &script(&first));
    let unanswered = next(&scratch, "q");
    run.kill().unwrap();
    run.wait().unwrap();
    scratch.edit(
        "page.html",
        "margin: 30px",
        "background: #fffff0; margin: 30px",
    );
    let run = start(&scratch, &line);
    let asked = sit(&scratch, "q", |question| {
        assert_ne!(question["id"], unanswered["id"]);
        script(question)
    });

    let result = ended(run, 0).json;
    // Two readings, two clicks, two states and two boxes at each setting, less two.
    assert_eq!(asked, 14);
    let mut states = 0.0;
    for setting in list(&result["settings"]) {
        assert_eq!(setting["targets"]["hits"], 2);
        assert_eq!(setting["boxes"]["items"], 2);
        states += number(&setting["states"]["hits"]);
    }
    assert_eq!(states, 4.0);
    let report = scratch.report("run/report.html");
    assert_mentions(&report, "Left out: 1 question");
    assert_lacks(&report, "The same text");
    let other = format!("{PAGES} --max-edge 400 --out other");
    scratch.refuses(&other, "has sat another run");
}

#[test]
#[ignore = "needs Chromium"]
fn a_page_has_new_strings_at_each_setting_and_rows_that_show_outside_help() {
    let line = format!("{PAGES} --max-edge 400,800 --measure reading --seed 5 --out run");
    let rehearsal = with_page();
    let run = start(&rehearsal, &line);
    sit(&rehearsal, "q", |_| "?".into());
    ended(run, 0);
    let rows = rows_in(&rehearsal);
    let crib = BTreeMap::from_iter(rows.iter().map(|row| (&string(&row["file"])[..64], row)));
    let strings = Vec::from_iter(rows.iter().flat_map(|row| list(&row["lines"])));
    let different = BTreeSet::from_iter(strings.iter().map(|line| string(&line["text"])));
    assert_eq!((crib.len(), different.len()), (4, strings.len()));

    for (copied, status) in [("lines", 0), ("unreadable", 1)] {
        let scratch = with_page();
        let run = start(&scratch, &line);
        sit(&scratch, "q", |question| {
            let row = crib[&*format!("{:x}", Sha256::digest(image_of(question)))];
            let texts = list(&row[copied])
                .iter()
                .map(|it| it.get("text").unwrap_or(it));
            Vec::from_iter(texts.map(string)).join("\n")
        });
        let result = ended(run, status).json;
        assert_eq!(codes(&result).contains(&"outside_help"), status == 1);
        assert_eq!(result["recommended"].is_null(), status == 1);
    }
}
