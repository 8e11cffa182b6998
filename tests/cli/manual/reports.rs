//! What is printed, and the HTML reports in a real browser.

use serde_json::{Value, json};

use crate::environment::clean_command;
use crate::mock::{Mock, answer_from, answer_in_pixels};
use crate::support::{Scratch, assert_lacks, assert_mentions, list, number, string};
use crate::tools::{chromium, command, python, quoted};

/// Stdout, without `--json`.
fn printed(scratch: &Scratch, line: &str) -> String {
    let words = shlex::split(line).unwrap();
    let mut optotype = clean_command(env!("CARGO_BIN_EXE_optotype"));
    let output = optotype
        .args(words)
        .current_dir(scratch.path(""))
        .output()
        .unwrap();
    String::from_utf8(output.stdout).unwrap()
}

#[test]
fn the_terminal_leads_with_the_answer_and_ends_with_a_command_that_works() {
    let mock = Mock::start(answer_in_pixels);
    let scratch = Scratch::new();
    let flags = "--screen 440x956@1 --max-edge 512,956 --charts 3 --measure reading --out run";
    let text = printed(
        &scratch,
        &format!("calibrate {} {flags}", mock.flags("openai/m")),
    );
    assert!(
        text.starts_with("For 11 pt text, use max edge 956 at JPEG 70.\nThis is provisional"),
        "{text}"
    );
    assert_mentions(&text, "screenshot_max_edge: 956");
    assert_mentions(&text, "pt; could be ");
    assert_lacks(&text, "open]");

    let next = text
        .lines()
        .last()
        .unwrap()
        .strip_prefix("  optotype ")
        .unwrap();
    assert_eq!(scratch.expect(0, next)["provisional"], false);
}

#[test]
fn a_default_run_says_how_sure_it_is_and_what_it_saves_in_one_screenful() {
    let mock = Mock::start(answer_in_pixels);
    let scratch = Scratch::new();
    let model = mock.flags("anthropic/claude-opus-4-6");
    let line = format!("calibrate {model} --screen 440x956@1 --price-in 5 --price-out 25");
    let ran = scratch.run(&format!("{line} --out run"));

    let forecast = ran.stderr.lines().next().unwrap();
    let outlay = forecast.strip_suffix(" --max-calls or --max-usd caps it.");
    assert_mentions(
        printed(&scratch, &format!("{line} --dry-run")),
        outlay.unwrap(),
    );
    let plan = scratch.expect(0, &format!("{line} --dry-run"));
    assert_mentions(forecast, &format!("about {} calls", plan["calls"]));
    assert_mentions(forecast, &format!("at most {} (", plan["calls_range"][1]));
    assert_mentions(forecast, &format!("${:.2})", number(&plan["usd_at_most"])));

    let text = printed(&scratch, "report run");
    let lines = Vec::from_iter(text.lines());
    assert!(lines[1].starts_with("Confirmed: "), "{text}");
    assert_mentions(lines[2], "% less than at ");
    assert!(
        lines.len() + ran.stderr.lines().count() <= 32,
        "{text}\n{}",
        ran.stderr
    );
    assert_lacks(&text, "% to ");
    assert_lacks(&text, "Clicks set this size");
    assert_mentions(scratch.report("run/report.html"), "% to 100%)");
}

#[test]
fn the_saving_is_against_the_next_usual_edge_though_that_was_not_tried() {
    let mock = Mock::start(answer_in_pixels);
    let flags = "--screen 1280x800@1 --max-edge 768 --need 16 --charts 3 --measure reading \
        --provider-rule claude-standard";
    let line = format!("calibrate {} {flags}", mock.flags("openai/m"));
    // The rule counts 28 x 18 patches in 768x480, and 37 x 23 in 1024x640.
    let saving = "cost 40% less than at max edge 1024 (by the provider's rule)";
    assert_mentions(printed(&Scratch::new(), &line), saving);
}

#[test]
fn it_is_said_when_clicks_and_not_text_set_the_size() {
    let mock = Mock::start(|request| {
        answer_from(&request.images()[0], request, |x, y, _, height| {
            let slip = if height < 900.0 {
                60.0 * (x + y).sin()
            } else {
                0.0
            };
            [x, y + slip]
        })
    });
    let flags = "--screen 440x956@1 --max-edge 768,956 --confirm";
    let text = printed(
        &Scratch::new(),
        &format!("calibrate {} {flags}", mock.flags("openai/m")),
    );
    assert_mentions(&text, "screenshot_max_edge: 956");
    assert_mentions(
        &text,
        "Clicks set this size, and not text: at max edge 768, only",
    );
}

#[test]
fn the_small_models_answer_is_not_passed_off_as_the_users() {
    let scratch = Scratch::new();
    scratch.copy("calibration/results/smolvlm-500m");
    let text = printed(&scratch, "report .");
    assert_mentions(&text, "--model exam:");
    for said in [text, scratch.report("report.html")] {
        assert_mentions(&said, "the small built-in model needs max edge 1536");
        assert_lacks(&said, "screenshot_max_edge");
    }
    assert_eq!(scratch.run("report .").json["recommended"], 1536);
}

#[test]
fn check_writes_a_report_and_goes_on_without_one_where_it_cannot() {
    let scratch = Scratch::new();
    let result = scratch.expect(0, "check --screen 800x600@1");
    assert_mentions(
        scratch.report(string(&result["report"])),
        "No fault was found",
    );
    std::fs::remove_dir_all(scratch.path("runs")).unwrap();
    scratch.write("runs", "a file is in the way");
    assert!(scratch.expect(0, "check --screen 800x600@1")["report"].is_null());
}

#[test]
fn a_long_key_is_hidden_though_the_page_cuts_long_words_at_their_slashes() {
    let scratch = Scratch::new();
    let key = "wJalr7XUtnFEMI/K7MDENG/bPxRfiCY0123456789";
    let flags = format!("--screen 800x600@1 --model openai/{key} --report r.html");
    scratch.expect(0, &format!("OPENAI_API_KEY={key} check {flags}"));
    assert_mentions(scratch.report("r.html"), "what openai/");
    assert_lacks(scratch.report("r.html"), "K7MDENG");
}

/// A copy of a stored run, and the result of reporting on it.
fn reported(folder: &str) -> (Scratch, Value) {
    let scratch = Scratch::new();
    scratch.copy(folder);
    let result = scratch.run("report .").json;
    (scratch, result)
}

#[test]
fn a_verdict_shows_what_a_policy_counts_only_if_an_arm_has_that_policy() {
    // Neither run has an arm that rolls back, and only R3 ends a trial early.
    for (run, has_r3) in [
        ("r3-vs-notice-small", true),
        ("noise-and-stop-check", false),
    ] {
        let (scratch, result) = reported(&format!("calibration/results/{run}"));
        for shown in [printed(&scratch, "report ."), scratch.report("report.html")] {
            assert_mentions(&shown, "step_limit");
            assert_lacks(&shown, "rollback");
            assert_eq!(shown.contains("early_stops"), has_r3, "{run}");
        }
        assert_mentions(&result["descriptive"], "rollback_depth");
        assert_mentions(&list(&result["arms"])[0]["endpoints"], "early_stops");
    }
}

/// Holds a report to what every one must do, and says how it lies.
#[track_caller]
fn in_a_browser(scratch: &Scratch, result: &Value) -> Value {
    let script = quoted("tests/clients/page_size.cjs");
    let modules = quoted("target/tools/agents/node_modules");
    let mut node = command(&format!("node {script} {modules} {}", chromium()));
    let output = node
        .arg(scratch.path(string(&result["report"])))
        .output()
        .unwrap();
    let looks: Value = serde_json::from_slice(&output.stdout).unwrap();
    for look in [&looks["wide"], &looks["narrow"]] {
        assert_eq!(look["flaws"], json!([]), "{}", look["subject"]);
        assert_ne!(look["paper"], look["dark_paper"]);
        assert!(number(&look["subject_bottom"]) <= 600.0, "{look}");
    }
    assert_eq!(looks["wide"]["tables_without_columns"], 0, "{looks}");
    looks
}

#[track_caller]
fn assert_subject(looks: &Value, [command, on, model]: [&str; 3]) {
    let subject = &looks["narrow"]["subject"];
    assert_mentions(&subject["Run"], &format!("optotype {command}, started 20"));
    assert_mentions(&subject["On"], on);
    assert_mentions(&subject["Model"], model);
}

#[test]
#[ignore = "needs .ci/tools"]
fn a_calibration_has_its_plot_on_the_first_screen_and_is_short() {
    let mock = Mock::start(answer_in_pixels);
    let scratch = Scratch::new();
    let mut results = vec![scratch.expect(0, &format!("calibrate {}", mock.flags("openai/m")))];
    for published in ["smolvlm-500m", "smolvlm-500m-search", "smolvlm-500m-pages"] {
        let copy = Scratch::new();
        copy.copy(&format!("calibration/results/{published}"));
        std::fs::rename(copy.path(""), scratch.path(published)).unwrap();
        results.push(scratch.run(&format!("report {published}")).json);
    }
    for result in results {
        let looks = in_a_browser(&scratch, &result);
        assert!(number(&looks["wide"]["height"]) <= 2700.0, "{looks}");
        assert!(
            number(&looks["wide"]["plot_bottom"]).max(number(&looks["narrow"]["plot_bottom"]))
                <= 800.0,
            "{looks}"
        );
    }
}

#[test]
#[ignore = "needs .ci/tools"]
fn a_stored_run_of_each_kind_fits_a_phone_and_says_what_it_is_of() {
    let published = |name: &str| format!("calibration/results/{name}");
    let fixture = |name: &str| format!("tests/fixtures/format-1/{name}");
    let unnamed = "an examinee, which did not name its model";
    for (folder, subject) in [
        (
            published("capable-1080p"),
            ["calibrate", "1920x1080@1", unnamed],
        ),
        (
            published("capable-adminlte"),
            ["calibrate", ":3000/index.html", unnamed],
        ),
        (
            published("capable-exam-mcp"),
            ["exam", "440x956@3", "did not name itself"],
        ),
        (
            published("r3-vs-notice-small"),
            ["experiment", "18 tasks of app-short", "SmolVLM2-500M"],
        ),
        (
            published("noise-and-stop-check"),
            ["experiment", "440x956@3", unnamed],
        ),
        (fixture("rollback"), ["agent", "Chrome/156", "openai/m"]),
        (fixture("replay"), ["replay", "12 stuck states", "openai/m"]),
        (
            fixture("through"),
            ["calibrate", "1 chart", "none was called"],
        ),
    ] {
        let (scratch, result) = reported(&folder);
        let looks = in_a_browser(&scratch, &result);
        assert_subject(&looks, subject);
        if subject[0] == "experiment" {
            assert!(number(&looks["narrow"]["plot_bottom"]) <= 800.0, "{looks}");
        }
    }
}

#[test]
#[ignore = "needs .ci/tools"]
fn a_check_fits_a_phone_and_says_what_it_is_of_but_not_its_key() {
    let scratch = Scratch::new();
    let sound = scratch.expect(0, "check --capture chromium --screen 800x600@1");
    assert_subject(
        &in_a_browser(&scratch, &sound),
        ["check", "Chrome/", "none was called"],
    );

    let shrink = python("clients/shrink.py");
    let key = "API_KEY=wJalr7XUtnFEMI/K7MDENG/bPxRfiCY0123456789";
    let pads = format!("--through \"env {key} {shrink} {{in}} {{out}} {{edge}} pad\"");
    let flags = "--screen 1280x800@1 --model openai/m --report check.html";
    let faulty = scratch.expect(1, &format!("check {pads} {flags}"));
    let looks = in_a_browser(&scratch, &faulty);
    assert_subject(
        &looks,
        ["check", "1280x800@1", "none was called; what openai/m"],
    );
    assert_mentions(&looks["narrow"]["subject"]["Through"], "shrink.py {in}");
    let page = scratch.report("check.html");
    assert_lacks(&page, "K7MDENG");
    let stage = string(&faulty["findings"][0]["stage"]);
    assert_mentions(page, &format!("<li class=\"fault\"><b>{stage}</b>"));
}

#[test]
#[ignore = "needs .ci/tools"]
fn listens_report_fits_a_phone_and_does_not_pass_its_script_off_as_a_model() {
    let scratch = Scratch::new();
    let agent = python("clients/agent.py");
    let line = format!("listen --clicks 2 --report r.html -- {agent} {{url}} unconverted");
    assert_mentions(printed(&scratch, &line), "fault [click_scale]");
    let looks = in_a_browser(&scratch, &json!({"report": "r.html"}));
    assert_subject(
        &looks,
        [
            "listen",
            "1280x800@1",
            "none was called; a script stood in for m",
        ],
    );
    assert_mentions(&looks["narrow"]["subject"]["Agent"], "agent.py {url}");
}
