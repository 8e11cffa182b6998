//! `check`, on real and fake servers, phones and browsers.

mod actions;
mod commands;
#[cfg(unix)]
mod desktop;
mod devices;
mod mcp;

use serde_json::{Value, json};

use crate::support::{Scratch, assert_mentions, assert_near, list, number, string};
use crate::tools::{Phone, command, devtools, fake_server, playwright};

#[track_caller]
fn assert_round_trip(result: &Value, expected: [f64; 2]) {
    for (axis, factor) in expected.into_iter().enumerate() {
        assert_near(&result["round_trip"][axis], factor, 0.004 * factor);
    }
}

/// Without the note on fonts, which depends on the machine.
fn codes(result: &Value) -> Vec<&str> {
    let mut codes = crate::support::codes(result);
    codes.retain(|code| *code != "font_missing");
    codes
}

/// What the page felt of each action of this kind.
fn happened<'a>(result: &'a Value, kind: &str) -> Vec<&'a str> {
    let of_kind = list(&result["actions"])
        .iter()
        .filter(|it| it["action"] == kind);
    of_kind.map(|it| string(&it["happened"])).collect()
}

fn check_fake(arguments: &str) -> String {
    format!("check {}", fake_server(arguments))
}

#[test]
#[ignore = "needs Chromium and .ci/tools"]
fn playwright_79_shrinks_its_screenshots_and_86_does_not() {
    let scratch = Scratch::new();
    let check = |version| {
        let server = playwright(&scratch, version);
        format!("check --mcp playwright -- {server} --viewport-size 1920x1080")
    };
    let old = scratch.expect(1, &check(79));
    assert_round_trip(&old, [0.7625, 0.762]);
    let diagnosis = "land at 76% of their target: \
        the screenshot is 1464x823 of a 1920x1080 page; multiply by 1.31";
    assert_mentions(&old["findings"], diagnosis);

    let new = scratch.expect(0, &check(86));
    assert_round_trip(&new, [1.0; 2]);
    assert_eq!(new["delivered"], json!([1920, 1080]));
    assert_eq!(codes(&new), ["element_boxes"]);
    assert_eq!(new["not_offered"], json!(["zoom"]));
    assert_eq!(new["not_tried"], json!([]));
}

fn check_capped_devtools(version: u32, status: i32) -> Value {
    let check = "check --screen 440x956@3 --agent-converts --mcp chrome-devtools";
    let cap = "--screenshotMaxWidth 512 --screenshotMaxHeight 512 --screenshotFormat jpeg";
    Scratch::new().expect(status, &format!("{check} -- {} {cap}", devtools(version)))
}

#[test]
#[ignore = "run by .ci/acceptance third-party"]
fn third_party_acceptance_devtools_7_ignores_a_cap() {
    let result = check_capped_devtools(7, 1);
    assert_eq!(result["delivered"], json!([707, 1536]));
    assert_mentions(&result["findings"], "before the device scale of 3");
    assert_mentions(&result["findings"], "the screenshot did not follow");
}

#[test]
#[ignore = "needs Chromium and .ci/tools"]
fn devtools_13_keeps_to_a_cap() {
    assert_eq!(check_capped_devtools(13, 0)["delivered"], json!([236, 512]));
}

#[test]
#[ignore = "needs Chromium and .ci/tools"]
fn devtools_13_drops_a_large_screenshot_and_can_be_swept() {
    let scratch = Scratch::new();
    let server = format!("--mcp chrome-devtools -- {}", devtools(13));

    let large = scratch.expect(1, &format!("check --screen 1280x800@2 {server}"));
    assert_eq!(
        codes(&large),
        ["image_lost", "size_depends_on_content", "pixels_as_points"]
    );
    assert_round_trip(&large, [2.0; 2]);

    let sweep = "calibrate --model none --charts 1 --max-edge 512,1024 --screen 440x956@3";
    let swept = scratch.expect(0, &format!("{sweep} {server}"));
    assert_eq!(swept["settings"][1]["sent"], json!([471, 1024]));
}

struct Fault {
    name: &'static str,
    codes: &'static [&'static str],
    words: &'static str,
}

const FAULTS: [Fault; 11] = [
    Fault {
        name: "lags",
        codes: &["stale_frame"],
        words: "stale after a click",
    },
    Fault {
        name: "clip",
        codes: &["scroll_ignored"],
        words: "and the screenshot did not follow",
    },
    Fault {
        name: "stuck",
        codes: &["scroll_ignored"],
        words: "the page did not move",
    },
    Fault {
        name: "no-background",
        codes: &["transparent"],
        words: "no background of its own",
    },
    Fault {
        name: "crop",
        codes: &["cropped", "click_offset", "wrong_claim"],
        words: "Add (45, 27) to clicks",
    },
    Fault {
        name: "bars",
        codes: &["bars", "click_offset", "wrong_claim"],
        words: "Add (-100, ",
    },
    Fault {
        name: "stretch",
        codes: &["stretched", "click_scale", "wrong_claim"],
        words: "80% of their target across, and on it down",
    },
    Fault {
        name: "rotate",
        codes: &["rotated", "wrong_claim"],
        words: "90 degrees clockwise",
    },
    Fault {
        name: "stale",
        codes: &["stale_frame"],
        words: "The frame is stale: expected chart",
    },
    Fault {
        name: "mislabel",
        codes: &["wrong_media_type"],
        words: "its bytes are image/png",
    },
    Fault {
        name: "shrink-busy",
        codes: &["size_depends_on_content"],
        words: "a busy one arrives as 600x450",
    },
];

#[test]
#[ignore = "needs Chromium and .ci/tools"]
fn each_fault_of_a_mapped_server_gets_its_finding() {
    let scratch = Scratch::new();
    let clean = scratch.expect(0, &check_fake("browser"));
    assert_round_trip(&clean, [1.0; 2]);

    for fault in FAULTS {
        let result = scratch.expect(1, &check_fake(&format!("browser {}", fault.name)));
        assert_eq!(codes(&result), fault.codes, "{:#}", result["findings"]);
        assert_mentions(&result["findings"], fault.words);
    }

    let server = fake_server("browser stale");
    let stale = scratch.expect(1, &format!("calibrate --model none {server}"));
    assert_eq!(codes(&stale), ["stale_frame"]);
}

#[track_caller]
fn assert_charts_arrive_whole(phone: &Phone, sent: [u32; 2]) {
    let line = phone.runs("calibrate --model none --max-edge 1024 --charts 2");
    let result = Scratch::new().expect(0, &line);
    let setting = &result["settings"][0];
    assert_eq!(setting["sent"], json!(sent));
    assert_eq!(setting["observer"]["markers_found"], 36);
    assert!(number(&setting["observer"]["marker_error"]["max_px"]) < 0.5);
}

#[test]
#[ignore = "needs Chromium and .ci/tools"]
fn an_iphones_bars_are_allowed_for_and_its_taps_are_in_points() {
    let phone = Phone::start("wda");
    let scratch = Scratch::new();
    let result = scratch.expect(1, &phone.runs("check --report r.html"));
    assert_mentions(scratch.report("r.html"), "The screenshot is not kept");
    assert_round_trip(&result, [3.0; 2]);
    assert_eq!(codes(&result), ["pixels_as_points"]);
    assert_eq!(happened(&result, "turn"), ["to 844x294"]);
    assert_charts_arrive_whole(&phone, [473, 1024]);
}

#[test]
#[ignore = "needs Chromium and .ci/tools"]
fn an_android_phones_bars_are_allowed_for_and_its_taps_are_in_pixels() {
    let phone = Phone::start("adb");
    let result = Scratch::new().expect(0, &phone.runs("check"));
    assert_round_trip(&result, [1.0; 2]);
    assert_eq!(codes(&result), [""; 0]);
    assert_eq!(happened(&result, "turn"), ["to 800x304"]);
    let read = "settings get system accelerometer_rotation; settings get system user_rotation";
    let serial = phone.capture.rsplit(':').next().unwrap();
    let adb = format!("env {} adb -s {serial} shell '{read}'", phone.path);
    assert_eq!(command(&adb).output().unwrap().stdout, b"1\n0");
    assert_charts_arrive_whole(&phone, [512, 1024]);
}

#[test]
#[ignore = "needs Chromium and .ci/tools"]
fn a_deaf_phone_a_locked_one_and_a_shrinking_server_are_told_apart() {
    let scratch = Scratch::new();
    let deaf = Phone::start("wda deaf");
    let result = scratch.expect(1, &deaf.runs("check"));
    assert_eq!(codes(&result), ["clicks_lost"]);

    let locked = Phone::start("wda locked");
    let result = scratch.expect(3, &locked.runs("check"));
    assert_mentions(&result["error"], "unlock it");

    let served = Phone::start("mobilecli");
    let result = scratch.expect(1, &served.runs("check --max-edge 512"));
    assert_round_trip(&result, [235.0 / 440.0, 512.0 / 956.0]);
    assert_eq!(codes(&result), ["click_scale"]);
}

#[test]
#[ignore = "needs Chromium and .ci/tools"]
fn what_would_spoil_a_phoneshell_run_is_named_with_its_setting() {
    let scratch = Scratch::new();
    let clean = scratch.expect(0, &check_fake("phoneshell"));
    assert_eq!(clean["delivered"], json!([235, 512]));
    assert!(clean["round_trip"].is_null());
    assert_mentions(&clean["findings"], "fresh_server = true");

    let boxed = scratch.expect(0, &check_fake("phoneshell boxes"));
    assert_eq!(boxed["delivered"], clean["delivered"]);

    for feature in ["memory", "blind"] {
        let result = scratch.expect(1, &check_fake(&format!("phoneshell {feature}")));
        assert_mentions(&result["findings"], &format!("{feature}.enabled: false"));
    }
}

#[test]
#[ignore = "needs Chromium and .ci/tools"]
fn a_swipes_own_picture_from_before_the_page_was_redrawn_is_no_fault() {
    let result = Scratch::new().expect(0, &check_fake("phoneshell slow-page"));
    assert_eq!(codes(&result), ["pictured_once"]);
}

#[test]
#[ignore = "needs Chromium"]
fn our_own_browser_and_path_are_held_to_the_same_rule() {
    let scratch = Scratch::new();
    let plain = scratch.expect(0, "check --capture chromium --screen 1280x800@1");
    assert_round_trip(&plain, [1.0; 2]);

    let shrunk = "check --capture chromium --screen 1440x3040@1 --max-edge 1280";
    let unconverted = scratch.expect(1, shrunk);
    assert_mentions(&unconverted["findings"], "multiply by 2.375");
    let converted = scratch.expect(0, &format!("{shrunk} --agent-converts"));
    assert_round_trip(&converted, [0.421; 2]);

    let fractional = "check --capture chromium --screen 411x914@2.625 --agent-converts";
    let overhanging = scratch.expect(0, fractional);
    assert_round_trip(&overhanging, [2.625; 2]);
    assert_eq!(overhanging["claims"][1]["claimed"], "1082x2399");
}

#[test]
fn a_providers_limit_on_many_images_is_noted() {
    let line = "check --screen 1728x1117@2 --model anthropic/claude-opus-4-6";
    let result = Scratch::new().expect(0, line);
    assert_mentions(&result["findings"], "more than 20 images");
}

#[test]
fn a_known_fault_can_be_allowed_and_no_other_is() {
    let scratch = Scratch::new();
    scratch.expect(0, "render --screen wxga --out chart.png");
    let mut pixels = image::open(scratch.path("chart.png")).unwrap().into_rgb8();
    pixels.as_mut()[3 * 1280 * 600..].fill(0);
    pixels.save(scratch.path("spoiled.png")).unwrap();

    let found = scratch.expect(1, "inspect spoiled.png --allow cropped");
    assert_mentions(&found["findings"], "the bottom 25% (200 pt) is #000000");
    let allowed = scratch.expect(0, "inspect spoiled.png --allow cropped,partly_blank");
    assert_eq!(allowed["findings"][0]["severity"], "note");
    scratch.refuses(
        "inspect spoiled.png --allow partly-blnk",
        "a finding's code",
    );

    let ignores_edge = "check --screen wxga --max-edge 600 --through 'cp {in} {out}' --junit j.xml";
    scratch.expect(1, ignores_edge);
    scratch.expect(0, &format!("{ignores_edge} --allow size_over_limit"));
    assert_mentions(scratch.read("j.xml"), r#"failures="0""#);
}
