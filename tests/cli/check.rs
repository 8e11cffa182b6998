use serde_json::{Value, json};

use crate::support::{Scratch, codes, number};
use crate::tools::{Phone, devtools, fake_server, playwright, python};

#[track_caller]
fn assert_round_trip(result: &Value, expected: [f64; 2]) {
    let near =
        |axis: usize| (number(&result["round_trip"][axis]) / expected[axis] - 1.0).abs() < 0.004;
    assert!(near(0) && near(1), "{}", result["round_trip"]);
}

fn says(result: &Value, words: &str) -> bool {
    result["findings"].to_string().contains(words)
}

#[test]
#[ignore = "needs Chromium and .ci/tools"]
fn playwright_79_shrinks_its_screenshots_and_86_does_not() {
    let scratch = Scratch::new();
    let line = |version| {
        format!(
            "check --mcp playwright -- {} --viewport-size 1920x1080",
            playwright(&scratch, version)
        )
    };
    let old = scratch.expect(1, &line(79));
    assert_round_trip(&old, [0.7625, 0.762]);
    assert!(
        says(
            &old,
            "land at 76% of their target: the screenshot is 1464x823 of a 1920x1080 page; multiply by 1.311"
        ),
        "{old}"
    );
    let new = scratch.expect(0, &line(86));
    assert_round_trip(&new, [1.0; 2]);
    assert_eq!(
        (&new["delivered"], codes(&new).len()),
        (&json!([1920, 1080]), 0)
    );
}

#[test]
#[ignore = "needs Chromium and .ci/tools"]
fn devtools_7_ignores_a_cap_and_13_drops_a_large_screenshot() {
    let (scratch, cap) = (
        Scratch::new(),
        "--screenshotMaxWidth 512 --screenshotMaxHeight 512 --screenshotFormat jpeg",
    );
    let capped = |version| {
        format!(
            "check --screen 440x956@3 --agent-converts --mcp chrome-devtools -- {} {cap}",
            devtools(version)
        )
    };
    let old = scratch.expect(1, &capped(7));
    assert!(
        old["delivered"] == json!([707, 1536]) && says(&old, "before the device scale of 3"),
        "{old}"
    );
    assert_eq!(
        scratch.expect(0, &capped(13))["delivered"],
        json!([236, 512])
    );

    let large = scratch.expect(
        1,
        &format!(
            "check --screen 1280x800@2 --mcp chrome-devtools -- {}",
            devtools(13)
        ),
    );
    assert_eq!(
        codes(&large),
        ["image_lost", "size_depends_on_content", "pixels_as_points"]
    );
    assert_round_trip(&large, [2.0; 2]);

    let sweep = format!(
        "calibrate --model none --charts 1 --max-edge 512,1024 --screen 440x956@3 --mcp chrome-devtools -- {}",
        devtools(13)
    );
    assert_eq!(
        scratch.expect(0, &sweep)["settings"][1]["sent"],
        json!([471, 1024])
    );
}

#[test]
#[ignore = "needs Chromium and .ci/tools"]
fn each_fault_of_a_mapped_server_gets_its_finding() {
    let scratch = Scratch::new();
    assert_round_trip(
        &scratch.expect(0, &format!("check {}", fake_server("browser"))),
        [1.0; 2],
    );
    for (fault, expected, words) in [
        (
            "crop",
            &["cropped", "click_offset", "wrong_claim"][..],
            "Add (45, 27) to clicks",
        ),
        (
            "bars",
            &["bars", "click_offset", "wrong_claim"],
            "Add (-100, ",
        ),
        (
            "stretch",
            &["stretched", "click_scale", "wrong_claim"],
            "80% of their target across and 100% down",
        ),
        (
            "rotate",
            &["rotated", "wrong_claim"],
            "90 degrees clockwise",
        ),
        ("stale", &["stale_frame"], "expected chart 2, got 1"),
        ("mislabel", &["wrong_media_type"], "its bytes are image/png"),
        (
            "shrink-busy",
            &["size_depends_on_content"],
            "a busy one arrives as 600x450",
        ),
    ] {
        let result = scratch.expect(
            1,
            &format!("check {}", fake_server(&format!("browser {fault}"))),
        );
        assert!(
            codes(&result) == expected && says(&result, words),
            "{fault}: {:#}",
            result["findings"]
        );
    }
    let stale = scratch.expect(
        1,
        &format!("calibrate --model none {}", fake_server("browser stale")),
    );
    assert_eq!(codes(&stale), ["stale_frame"]);
}

#[test]
#[ignore = "needs Chromium and .ci/tools"]
fn a_phones_bars_are_allowed_for_and_its_units_are_measured() {
    let scratch = Scratch::new();
    for (kind, status, trip, sent) in [("wda", 1, 3.0, [473, 1024]), ("adb", 0, 1.0, [512, 1024])] {
        let phone = Phone::start(kind);
        let run = |status, line: &str| {
            scratch.expect(status, &format!("{} {line} {}", phone.path, phone.capture))
        };
        let result = run(status, "check");
        assert_round_trip(&result, [trip; 2]);
        assert_eq!(codes(&result), ["pixels_as_points"][..status as usize]);
        let setting = &run(0, "calibrate --model none --max-edge 1024 --charts 2")["settings"][0];
        assert_eq!(
            (&setting["sent"], &setting["observer"]["markers_found"]),
            (&json!(sent), &json!(36))
        );
        assert!(number(&setting["observer"]["marker_error"]["max_px"]) < 0.5);
    }
    let deaf = Phone::start("wda deaf");
    assert_eq!(
        codes(&scratch.expect(1, &format!("check {}", deaf.capture))),
        ["clicks_lost"]
    );
    let locked = Phone::start("wda locked");
    assert!(
        scratch.expect(3, &format!("check {}", locked.capture))["error"]
            .to_string()
            .contains("unlock it")
    );
    let mobile = scratch.expect(
        1,
        &format!("check --max-edge 512 {}", fake_server("mobile")),
    );
    assert_round_trip(&mobile, [235.0 / 440.0, 512.0 / 956.0]);
    assert_eq!(codes(&mobile), ["click_scale"]);
}

#[test]
#[ignore = "needs Chromium and .ci/tools"]
fn what_would_spoil_a_phoneshell_run_is_named_with_its_setting() {
    let scratch = Scratch::new();
    let clean = scratch.expect(0, &format!("check {}", fake_server("phoneshell")));
    assert_eq!(
        (&clean["delivered"], &clean["round_trip"]),
        (&json!([235, 512]), &Value::Null)
    );
    assert!(says(&clean, "fresh_server = true"));
    for (fault, setting) in [
        ("memory", "memory.enabled: false"),
        ("blind", "blind.enabled: false"),
    ] {
        assert!(says(
            &scratch.expect(
                1,
                &format!("check {}", fake_server(&format!("phoneshell {fault}")))
            ),
            setting
        ));
    }
}

#[test]
#[ignore = "needs Chromium"]
fn our_own_browser_and_path_are_held_to_the_same_rule() {
    let scratch = Scratch::new();
    assert_round_trip(
        &scratch.expect(0, "check --capture chromium --screen 1280x800@1"),
        [1.0; 2],
    );
    let shrunk = "check --capture chromium --screen 1440x3040@1 --max-edge 1280";
    assert!(says(&scratch.expect(1, shrunk), "multiply by 2.375"));
    assert_round_trip(
        &scratch.expect(0, &format!("{shrunk} --agent-converts")),
        [0.421; 2],
    );
    let overhanging = scratch.expect(
        0,
        "check --capture chromium --screen 411x914@2.625 --agent-converts",
    );
    assert_round_trip(&overhanging, [2.625; 2]);
    assert_eq!(overhanging["claims"][1]["claimed"], "1082x2399");
}

#[test]
#[cfg(target_os = "linux")]
fn a_server_that_hangs_dies_or_prints_junk_is_named_and_leaves_nothing() {
    let scratch = Scratch::new();
    for (script, words) in [
        ("sleep 300", "did not answer initialize in 3 s"),
        (
            "echo out of luck, token=abc123 >&2; exit 7",
            "(exit status: 7); its stderr ends: out of luck, token=***",
        ),
        ("echo Welcome; sleep 300", "printed `Welcome` on stdout"),
    ] {
        // One helper stays in the server's process group, and one leaves it.
        scratch.write(
            "server.sh",
            format!("sleep 300 & echo $! > pids; setsid sleep 300 & echo $! $$ >> pids; {script}"),
        );
        let error = scratch.expect(
            3,
            "check --tool-timeout 3 --junit out.xml --mcp playwright -- sh server.sh",
        )["error"]
            .to_string();
        assert!(
            error.contains(words) && scratch.read("out.xml").contains("errors=\"1\""),
            "{error}"
        );
        let is_gone = |id: &str| {
            std::fs::read_to_string(format!("/proc/{id}/stat"))
                .ok()
                .is_none_or(|stat| stat.contains(") Z"))
        };
        assert_eq!(scratch.read("pids").split_whitespace().count(), 3);
        crate::support::wait_until(|| scratch.read("pids").split_whitespace().all(is_gone));
    }
    scratch.refuses(
        "check --mcp playwright -- no-such-program",
        "cannot be started",
    );
    scratch.refuses(
        "check --mcp playwrong -- sh",
        "neither a mapping file nor one of",
    );
}

#[test]
fn a_commands_hang_failure_or_silence_is_reported_with_its_stderr() {
    let scratch = Scratch::new();
    for (script, words) in [
        ("sleep 300", "did not finish in 3 s"),
        ("exit 4", "failed (exit status: 4)"),
        ("true", "without writing {out}"),
        ("echo text > \"$2\"", "not a PNG, JPEG or WebP"),
    ] {
        scratch.write("shrink.sh", format!("echo my own words >&2; {script}"));
        let error = scratch.expect(
            3,
            "calibrate --model none --tool-timeout 3 --through 'sh shrink.sh {in} {out}'",
        )["error"]
            .to_string();
        assert!(
            error.contains(words) && error.contains("my own words"),
            "{error}"
        );
    }
    scratch.refuses("calibrate --through 'cat {in} > {out}'", "without a shell");
    scratch.refuses(
        "calibrate --max-edge 1,2 --through 'cp {in} {out}'",
        "put {edge}",
    );
    // A shell would run the substitution in this folder's name.
    std::fs::create_dir(scratch.path("a b $(touch x)")).unwrap();
    let copied = scratch
        .expect(0, "'TMPDIR=a b $(touch x)' calibrate --model none --charts 1 --screen wxga --through 'cp {in} {out}'");
    assert_eq!(
        (
            &copied["settings"][0]["format"],
            &copied["settings"][0]["filter"]
        ),
        (&json!("png"), &Value::Null)
    );
    assert!(!scratch.path("x").exists());
}

#[test]
#[ignore = "needs .ci/tools"]
fn a_pillow_script_is_measured_and_held_to_its_baseline() {
    let scratch = Scratch::new();
    let line = |fault: &str| {
        format!(
            "calibrate --model none --max-edge 512,900 --through \"{} {{in}} {{out}} {{edge}} {fault}\"",
            python("clients/shrink.py")
        )
    };
    let clean = scratch.expect(0, &format!("{} --save-baseline base.json", line("")));
    // Pillow's thumbnail rounds where our path truncates.
    assert_eq!(clean["settings"][0]["sent"], json!([236, 512]));
    scratch.expect(0, &format!("{} --baseline base.json", line("")));
    assert_eq!(codes(&scratch.expect(1, &line("pad"))), ["bars", "bars"]);
    assert!(says(
        &scratch.expect(1, &line("scale")),
        "before the device scale of 3"
    ));
    assert!(says(
        &scratch.expect(1, &format!("{} --baseline base.json", line("coarse"))),
        "the pixel observer read"
    ));
}

#[test]
fn ci_files_show_a_regression_and_keep_text_as_text() {
    let scratch = Scratch::new();
    scratch.expect(
        0,
        "check --screen wxga --max-edge 1024 --save-baseline base.json --junit clean.xml",
    );
    let worse = scratch.expect(
        1,
        "check --screen wxga --max-edge 800 --quality 50 --baseline base.json --junit out.xml --markdown out.md",
    );
    assert_eq!(codes(&worse), ["regression"; 2]);
    let failures = |file: &str| {
        roxmltree::Document::parse(&scratch.read(file))
            .unwrap()
            .descendants()
            .filter(|node| node.has_tag_name("failure"))
            .count()
    };
    assert_eq!((failures("clean.xml"), failures("out.xml")), (0, 2));
    assert!(scratch.read("out.md").contains(
        "| `regression` | resize | fault | The screenshot was 1024x640 and is now 800x500."
    ));
    scratch.refuses(
        "calibrate --model none --baseline base.json",
        "not a baseline of `calibrate`",
    );

    scratch.write("server.sh", r"printf '<b>|[x](y)\033\n'; sleep 9");
    scratch.expect(
        3,
        "check --junit out.xml --markdown out.md --mcp mobile -- sh server.sh",
    );
    assert!(failures("out.xml") == 0 && scratch.read("out.md").contains(r"\<b\>\|\[x\](y)"));
    let many = scratch.expect(
        0,
        "check --screen 1728x1117@2 --model anthropic/claude-opus-4-6",
    );
    assert!(says(&many, "more than 20 images"));
}
