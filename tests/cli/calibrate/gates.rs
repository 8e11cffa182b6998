//! A gate judges the stack as it is now, and a clean exit means that the need was tested.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};

use crate::mock::{Mock, answer_from, answer_in_pixels};
use crate::scripted::say;
use crate::support::{Scratch, assert_finds, assert_mentions, codes};

const THROUGH: &str = "--through 'sh shrink.sh {in} {out}' --screen iphone-se --charts 2 --out run";

/// The user's resize script, which is ours at some edge.
fn write_script(scratch: &Scratch, edge: u32) {
    scratch.write(
        "shrink.sh",
        format!("optotype shrink \"$1\" --out \"$2\" --max-edge {edge}"),
    );
}

#[test]
fn a_script_that_got_worse_fails_the_gate_in_the_folder_where_it_passed() {
    let scratch = Scratch::new();
    let line = format!("calibrate --model none {THROUGH}");
    write_script(&scratch, 900);
    scratch.expect(0, &format!("{line} --save-baseline good.json"));
    let gate = format!("{line} --baseline good.json");
    scratch.expect(0, &gate);
    assert_eq!(scratch.rows("run/images.jsonl").len(), 2);

    write_script(&scratch, 400);
    let result = scratch.expect(1, &gate);
    assert_finds(&result, "regression");
    assert_eq!(result["settings"][0]["sent"][1], 400);
    assert_eq!(
        scratch.expect(0, "report run")["settings"],
        result["settings"]
    );
}

#[test]
fn answers_are_kept_while_their_images_are_the_same_and_no_longer() {
    let scratch = Scratch::new();
    let mock = Mock::start(answer_in_pixels);
    let line = format!(
        "calibrate {} --measure reading {THROUGH}",
        mock.flags("openai/m")
    );
    write_script(&scratch, 900);
    assert_eq!(
        scratch.expect(0, &line)["settings"][0]["reading"]["correct"],
        18
    );
    scratch.expect(0, &line);
    assert_eq!(mock.seen().len(), 2 + 2);

    // At this edge a point is 0.6 px, so the scripted reader reads the three sizes from 16 pt.
    write_script(&scratch, 400);
    assert_eq!(
        scratch.expect(0, &line)["settings"][0]["reading"]["correct"],
        6
    );
    assert_eq!(mock.seen().len(), 2 * (2 + 2));
}

#[test]
fn a_gateway_that_got_worse_fails_the_gate_in_the_folder_where_it_passed() {
    let scratch = Scratch::new();
    let is_broken = Arc::new(AtomicBool::new(false));
    let seen_by_mock = Arc::clone(&is_broken);
    let mock = Mock::start(move |request| {
        if seen_by_mock.load(Ordering::Relaxed) {
            say("I cannot see an image.")
        } else {
            answer_in_pixels(request)
        }
    });
    let model = mock.flags("openai/m");
    let line = format!("calibrate {model} --measure reading --max-edge 1024 --out run");
    scratch.expect(0, &format!("{line} --save-baseline good.json"));
    is_broken.store(true, Ordering::Relaxed);
    assert_finds(
        &scratch.expect(1, &format!("{line} --baseline good.json")),
        "regression",
    );
}

#[test]
fn a_need_that_the_pixel_observer_misses_is_untested_and_not_unmet() {
    let scratch = Scratch::new();
    for edge in [300, 150] {
        let line = format!("calibrate --model none --need 8 --max-edge {edge}");
        assert_finds(&scratch.expect(3, &line), "need_not_tested");
    }
    let observed = scratch.expect(0, "calibrate --model none --need 8 --max-edge 400,1024");
    assert_eq!(codes(&observed), ["need_not_tested"]);
}

#[test]
fn a_need_that_no_question_tests_is_inconclusive() {
    let mock = Mock::start(answer_in_pixels);
    let line = format!(
        "calibrate {} --measure pointing --max-edge 512",
        mock.flags("openai/m")
    );
    let scratch = Scratch::new();
    scratch.expect(0, &line);
    assert_eq!(
        codes(&scratch.expect(3, &format!("{line} --need 11"))),
        ["need_not_tested"]
    );
}

#[test]
fn a_result_that_could_not_be_written_is_not_paid_for_twice() {
    for flags in ["", "--out run --baseline base.json"] {
        let scratch = Scratch::new();
        let mock = Mock::start(answer_in_pixels);
        let line = format!(
            "calibrate {} --measure reading --screen iphone-se --max-edge 900 --charts 2",
            mock.flags("openai/m")
        );
        scratch.expect(0, &format!("{line} --out first --save-baseline base.json"));
        // A folder stands where the file should go, so writing fails as on a full disk.
        scratch.write("out.xml/in-the-way", "");
        let line = format!("{line} {flags} --junit out.xml");
        scratch.expect(2, &line);
        std::fs::remove_dir_all(scratch.path("out.xml")).unwrap();
        scratch.expect(0, &line);
        assert_eq!(mock.seen().len(), 2 * (2 + 2), "{flags}");
        scratch.expect(0, &line);
        assert_eq!(mock.seen().len(), 3 * (2 + 2), "{flags}");
    }
}

#[test]
fn one_reply_in_three_in_thousandths_is_a_fault() {
    let calls = AtomicUsize::new(0);
    let mock = Mock::start(
        move |request| match calls.fetch_add(1, Ordering::Relaxed) % 3 {
            0 => answer_from(&request.images()[0], request, |x, y, width, height| {
                [1000.0 * x / width, 1000.0 * y / height]
            }),
            _ => answer_in_pixels(request),
        },
    );
    let model = mock.flags("openai/m");
    let line = format!("calibrate {model} --measure pointing --screen iphone-se --max-edge 640");
    let result = Scratch::new().expect(1, &line);
    assert_eq!(codes(&result), ["units_change"]);
    let message = &result["findings"][0]["message"];
    assert_mentions(
        message,
        "36 points are in pixels, and 18 points are in 0-1000",
    );
}
