//! Scripted readers and pointers that are easy to misjudge, and the charts that they are sent.

use std::collections::{HashMap, HashSet};
use std::sync::Mutex;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use serde_json::Value;

use crate::mock::{Answer, Mock, Seen, answer_from, answer_in_pixels, of_each_image};
use crate::scripted::say;
use crate::support::{
    Scratch, assert_finds, assert_mentions, assert_near, assert_read_correctly, codes, list, number,
};

const FULL_SIZE: &str = "--screen 440x956@1 --max-edge 956";

fn lines_in(request: &Seen) -> Vec<optotype::LineReading> {
    optotype::inspect(&request.images()[0], None).unwrap().lines
}

fn reading_where(is_read: impl Fn(f64) -> bool + Send + Sync + 'static) -> Mock {
    Mock::start(move |request| {
        of_each_image(request, |image| {
            let lines = optotype::inspect(image, None).unwrap().lines;
            let read = lines.into_iter().filter(|line| is_read(line.pt));
            Answer::Text(read.map(|line| line.text + "\n").collect())
        })
    })
}

fn read(mock: &Mock, status: i32, flags: &str) -> Value {
    let line = format!(
        "calibrate {} --measure reading {flags}",
        mock.flags("openai/m")
    );
    Scratch::new().expect(status, &line)
}

#[test]
fn misses_at_the_needed_size_are_not_outvoted_by_perfect_reading_of_the_rest() {
    let seen = AtomicUsize::new(0);
    let mock = reading_where(move |pt| pt != 11.0 || !seen.fetch_add(1, Relaxed).is_multiple_of(4));
    let result = read(&mock, 1, &format!("{FULL_SIZE} --charts 12 --need 11"));
    assert!(result["recommended"].is_null());
    assert_eq!(codes(&result), ["need_not_met"]);
    assert_eq!(result["settings"][0]["reading"]["min_pt"], 13.0);
}

#[test]
fn four_clean_charts_confirm_nothing_and_leave_the_upper_end_open() {
    let result = read(
        &reading_where(|_| true),
        0,
        &format!("{FULL_SIZE} --charts 4"),
    );
    assert_eq!(result["recommended"], 956);
    assert_eq!(result["provisional"], true);
    assert!(result["settings"][0]["reading"]["interval"][1].is_null());
}

#[test]
fn few_charts_need_a_margin_and_many_do_not() {
    // At 768 the reader reads 11 pt and not 8 pt. At 1024 it reads both.
    let mock = Mock::start(answer_in_pixels);
    let sweep = "--screen 440x956@2 --max-edge 768,1024";
    assert_eq!(
        read(&mock, 0, &format!("{sweep} --charts 3"))["recommended"],
        1024
    );
    assert_eq!(
        read(&mock, 0, &format!("{sweep} --charts 10"))["recommended"],
        768
    );
}

#[test]
fn replies_that_end_in_a_loop_are_named() {
    let mock = Mock::start(|request| {
        let lines = lines_in(request);
        say(&format!(
            "{} {}",
            lines[0].text,
            format!("{} ", lines[1].text).repeat(5)
        ))
    });
    let result = read(&mock, 0, &format!("{FULL_SIZE} --charts 3"));
    assert_finds(&result, "replies_loop");
    assert_eq!(result["settings"][0]["calls"]["looped"], 3);
    assert_eq!(result["settings"][0]["reading"]["correct"], 6);
}

#[test]
fn a_cache_that_ignores_the_image_is_named_and_the_model_is_not_blamed() {
    for measure in ["reading,pointing", "pointing"] {
        let cache = Mutex::new(HashMap::new());
        let mock = Mock::start(move |request| {
            let mut cache = cache.lock().unwrap();
            answer_in_pixels(
                cache
                    .entry(request.text())
                    .or_insert_with(|| request.clone()),
            )
        });
        let line = format!(
            "calibrate {} {FULL_SIZE} --measure {measure}",
            mock.flags("openai/m")
        );
        let result = Scratch::new().expect(1, &line);
        assert_eq!(codes(&result), ["same_reply"]);
        assert!(result["recommended"].is_null());
    }
}

#[test]
fn the_same_admission_for_every_chart_is_no_cache() {
    let result = read(
        &Mock::start(|_| say("It is too small to read.")),
        0,
        FULL_SIZE,
    );
    assert_eq!(codes(&result), ["need_not_met"]);
}

fn pointing_by(say: fn(f64, f64, f64, f64) -> [f64; 2]) -> Value {
    let mock = Mock::start(move |request| answer_from(&request.images()[0], request, say));
    let line = format!(
        "calibrate {} {FULL_SIZE} --measure pointing",
        mock.flags("openai/m")
    );
    Scratch::new().expect(1, &line)
}

#[test]
fn a_gain_about_a_fixed_point_is_one_fault() {
    let about_centre =
        pointing_by(|x, y, width, height| [0.8 * x + 0.1 * width, 0.8 * y + 0.1 * height]);
    assert_eq!(codes(&about_centre), ["coordinate_gain"]);
    assert_mentions(&about_centre["findings"][0]["message"], "about the centre");

    let elsewhere =
        pointing_by(|x, y, _, _| [100.0 + 1.2 * (x - 100.0), 700.0 + 1.2 * (y - 700.0)]);
    assert_eq!(codes(&elsewhere), ["coordinate_gain"]);
    let fixed_point = &elsewhere["settings"][0]["pointing"]["fixed_point"];
    assert_near(&fixed_point[0], 100.0, 1.0);
    assert_near(&fixed_point[1], 700.0, 1.0);

    let both = pointing_by(|x, y, _, _| [1.2 * x + 40.0, 1.2 * y + 40.0]);
    assert_eq!(codes(&both), ["coordinate_gain", "coordinate_offset"]);
}

#[test]
fn calibrate_shuffles_its_rows_and_render_does_not() {
    let scratch = Scratch::new();
    let sizes = |lines: &Value| Vec::from_iter(list(lines).iter().map(|line| number(&line["pt"])));
    let rendered = sizes(&scratch.expect(0, "render --screen 440x956@1")["lines"]);
    assert!(rendered.is_sorted_by(|a, b| a >= b));

    scratch.expect(0, &format!("calibrate --model none {FULL_SIZE} --out run"));
    for row in scratch.rows("run/images.jsonl") {
        assert_ne!(sizes(&row["lines"]), rendered);
        let file = row["file"].as_str().unwrap();
        assert_eq!(
            scratch.expect(0, &format!("inspect run/images/{file}"))["lines"],
            row["lines"]
        );
    }
}

#[test]
fn coloured_text_is_read_better_with_full_chroma_and_grey_text_is_not() {
    let read_by_chroma = |spec: &str| {
        let line = format!("calibrate --model none --spec {spec} --max-edge 768 --chroma 420,444");
        let result = Scratch::new().expect(0, &line);
        [0, 1].map(|setting| number(&result["settings"][setting]["observer"]["reading"]["correct"]))
    };
    let [subsampled, full] = read_by_chroma("colour");
    assert!(subsampled < full, "{subsampled} and {full}");
    let [subsampled, full] = read_by_chroma("digits");
    assert_eq!(subsampled, full);
}

/// How many strings of one chart count as read, when each is given with these letters replaced.
fn read_with_replaced(spec: &str, from: char, to: &'static str) -> f64 {
    let mock = Mock::start(move |request| {
        let lines = lines_in(request).into_iter();
        Answer::Text(
            lines
                .map(|line| line.text.replace(from, to) + "\n")
                .collect(),
        )
    });
    let result = read(&mock, 0, &format!("{FULL_SIZE} --charts 1 --spec {spec}"));
    number(&result["settings"][0]["reading"]["correct"])
}

#[test]
fn look_alikes_asks_only_for_the_differences_that_its_font_draws() {
    assert_eq!(read_with_replaced("look-alikes", 'I', "l"), 9.0);
    assert_eq!(read_with_replaced("look-alikes", 'l', "I"), 9.0);
    assert!(read_with_replaced("look-alikes", 'O', "0") < 9.0);
    assert!(read_with_replaced("look-alikes", '1', "l") < 9.0);
}

#[test]
fn a_spec_whose_strings_mostly_look_the_same_is_refused_before_any_call() {
    let scratch = Scratch::new();
    let mock = reading_where(|_| true);
    scratch.write("bars.toml", "characters = \"Il17\"\nlength = 6");
    let line = format!("calibrate {} --spec bars.toml", mock.flags("openai/m"));
    scratch.refuses(&line, "`inter` draws these characters alike: Il");
    assert!(mock.seen().is_empty());
}

#[test]
fn runs_on_neighbouring_seeds_share_no_chart_and_inspect_rebuilds_each() {
    let mock = reading_where(|_| true);
    for seed in [0, 1, 2, u64::MAX] {
        let result = read(&mock, 0, &format!("{FULL_SIZE} --charts 2 --seed {seed}"));
        assert_eq!(result["settings"][0]["reading"]["correct"], 18);
    }
    let mut seen = mock.seen();
    seen.retain(|request| request.images().len() == 1);
    let charts = HashSet::<_>::from_iter(seen.iter().map(|request| request.images()));
    assert_eq!((seen.len(), charts.len()), (8, 8));
}

#[test]
fn the_reading_prompt_says_to_guess() {
    let scratch = Scratch::new();
    let mock = reading_where(|_| true);
    let model = mock.flags("openai/m");
    let line = format!("calibrate {model} --measure reading {FULL_SIZE} --charts 1 --out run");
    scratch.expect(0, &line);
    assert_mentions(
        scratch.read("run/run.json"),
        "one per line. Give your best guess",
    );
}

#[test]
fn the_new_specs_read_back_at_full_size_and_look_alikes_pair_r_with_n() {
    let scratch = Scratch::new();
    for spec in ["colour", "look-alikes"] {
        scratch.expect(0, &format!("render --spec {spec}"));
        assert_read_correctly(list(&scratch.expect(0, "inspect chart.png")["lines"]));
    }
    let lines = scratch.expect(0, "render --spec look-alikes")["lines"].clone();
    let all: String = list(&lines)
        .iter()
        .map(|line| line["text"].as_str().unwrap())
        .collect();
    assert!(all.contains("rn"));
    assert!(
        all.replace("rn", "")
            .chars()
            .all(|glyph| "0O1lIm".contains(glyph))
    );

    scratch.write("half.toml", "ink = \"#ff0000\"");
    scratch.refuses("render --spec half.toml", "`ink` and `paper` together");
    scratch.write("named.toml", "ink = \"red\"\npaper = \"#ffffff\"");
    scratch.refuses("render --spec named.toml", "six hexadecimal digits");
}
