//! Frames against what the page drew, through real browsers and `listen`.

use serde_json::Value;

use crate::listening::{Listening, asking, picture};
use crate::support::{Scratch, assert_mentions, list, shipped};
#[cfg(target_os = "linux")]
use crate::support::{assert_lacks, in_repository};
use crate::tools::playwright;

fn with_code<'a>(result: &'a Value, code: &str) -> Vec<&'a Value> {
    let findings = list(&result["findings"]).iter();
    findings.filter(|it| it["code"] == code).collect()
}

#[test]
fn an_attached_chart_that_is_shrunk_past_reading_is_noted_until_it_has_the_edge_of_the_fix() {
    let scratch = Scratch::new();
    scratch.expect(0, "render --screen 2560x1400@1 --out chart.png");
    let attached = |edge: u32| {
        let shrink = format!("shrink chart.png --max-edge {edge} --out {edge}.jpg");
        scratch.expect(0, &shrink);
        let image = picture(&scratch.bytes(&format!("{edge}.jpg")));
        let listening = Listening::start(&scratch, "--requests 1");
        listening.chat(asking("You are a coding agent.", vec![image]));
        listening.end().reports.remove(0)
    };
    let small = attached(640);
    let note = with_code(&small, "text_too_small")[0];
    assert_mentions(note, "11 pt is 2.7 px");
    assert_mentions(note, "at least 1024 px");
    assert!(with_code(&attached(1024), "text_too_small").is_empty());
}

/// What `check` says of a browser that has our own fonts, and any under `installed`.
#[cfg(target_os = "linux")]
fn missing_fonts(scratch: &Scratch) -> Option<Value> {
    let folders = format!(
        "<dir>{}</dir><dir>{}</dir><cachedir>{}</cachedir>",
        in_repository("targets/fonts").display(),
        scratch.path("installed").display(),
        scratch.path("cache").display()
    );
    scratch.write("fonts.conf", format!("<fontconfig>{folders}</fontconfig>"));
    let setting = format!("FONTCONFIG_FILE='{}'", scratch.path("fonts.conf").display());
    let result = scratch.expect(
        0,
        &format!("{setting} check --capture chromium --screen 800x600@1"),
    );
    with_code(&result, "font_missing").pop().cloned()
}

#[test]
#[ignore = "needs Chromium"]
#[cfg(target_os = "linux")]
fn a_browser_with_only_our_own_fonts_lacks_arabic_and_has_cyrillic() {
    let note = missing_fonts(&Scratch::new()).unwrap();
    assert_mentions(&note, "Korean, Arabic");
    assert_lacks(&note, "Cyrillic");
}

#[test]
#[ignore = "downloads Debian's fonts; run by .ci/acceptance"]
#[cfg(target_os = "linux")]
fn third_party_acceptance_the_packages_that_the_fix_names_leave_no_font_missing() {
    let scratch = Scratch::new();
    let note = missing_fonts(&scratch).unwrap();
    let fix = note["fix"].as_str().unwrap();
    let (_, packages) = fix.split_once("apt install ").unwrap();
    let unpack = "apt-get download $0 && for file in *.deb; do dpkg -x $file installed; done";
    let unpacked = std::process::Command::new("sh")
        .args(["-c", unpack, packages])
        .current_dir(scratch.path(""))
        .status();
    assert!(unpacked.unwrap().success());
    assert_eq!(missing_fonts(&scratch), None);
}

#[test]
#[ignore = "needs Chromium and .ci/tools"]
fn playwrights_full_page_option_is_the_whole_document_and_nothing_else() {
    let scratch = Scratch::new();
    scratch.write(
        "full.toml",
        shipped("calibration/servers/playwright-6.toml"),
    );
    scratch.edit(
        "full.toml",
        r#"type = "png""#,
        r#"fullPage = true, type = "png""#,
    );
    let server = playwright(&scratch, 86);
    let line = format!(
        "check --model anthropic/claude-opus-4-6 --mcp full.toml -- {server} --viewport-size 1000x600"
    );
    let result = scratch.expect(1, &line);
    let faults = list(&result["findings"])
        .iter()
        .filter(|it| it["severity"] == "fault");
    let [fault] = Vec::from_iter(faults)[..] else {
        panic!("{:#}", result["findings"]);
    };
    assert_mentions(fault, "it is 2000x2400, and 4.0 views tall");
    assert_mentions(fault, "over 2000 px");
}
