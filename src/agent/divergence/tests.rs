//! Commands whose screenshots are 512 and 1024 pixels wide.

use image::{Rgb, RgbImage};
use optotype_image::{Encoded, ImagePath, encode_png_quickly};

use super::*;
use crate::agent::rows::own_agent::{ForwardedCall, ForwardedImage, OwnAgentRun};
use crate::agent::rows::thumbnail::Thumbnail;
use crate::model::reply::Said;

/// A white screen with a dark bar in the row that each digit names.
fn screenshot(bars: &str, edge: u32) -> ForwardedImage {
    let screen = RgbImage::from_fn(1024, 160, |x, y| {
        let is_bar = (100..300).contains(&x) && bars.contains((b'0' + (y / 16) as u8) as char);
        Rgb([if is_bar { 40 } else { 255 }; 3])
    });
    let path = ImagePath::default().with_max_edge(Some(edge));
    let sent = Encoded::of(&path.shrink(&encode_png_quickly(&screen).bytes).unwrap());
    ForwardedImage {
        size: sent.size,
        media_type: sent.media_type.into(),
        quality: None,
        file: Some(sent.file_name()),
        thumbnail: Thumbnail::of(&sent.bytes),
    }
}

/// Each step is its screen's bars, a colon, and the reply.
fn trial(edge: u32, steps: &[&str]) -> Trial {
    let call = |step: &&str| {
        let (bars, text) = step.split_once(':').unwrap();
        ForwardedCall {
            model: None,
            role: 0,
            status: Some(200),
            images_in_request: 1,
            image: Some(screenshot(bars, edge)),
            usage: Default::default(),
            said: Some(Said {
                text: text.into(),
                calls: Vec::new(),
            }),
        }
    };
    Trial {
        own_agent: Some(OwnAgentRun {
            calls: steps.iter().map(call).collect(),
            ..OwnAgentRun::default()
        }),
        ..Trial::starting(String::new())
    }
}

#[track_caller]
fn assert_parted(small: &[&str], large: &[&str], step: usize, cause: &str) {
    let found = Divergence::of([&trial(512, small), &trial(1024, large)], ["A", "B"]);
    assert_eq!(found.step, Some(step), "{}", found.cause);
    assert!(found.cause.contains(cause), "{}", found.cause);
}

#[test]
fn one_place_at_two_scales_is_no_parting_whatever_reason_is_given() {
    assert_parted(
        &[
            r#"1:{"thinking": "Open it", "click": {"x": 100, "y": 20}}"#,
            r#"2:type("10, 20")"#,
        ],
        &[
            r#"1:{"click": {"y": 41, "x": 200}, "thinking": "First"}"#,
            r#"2:type("20, 40")"#,
        ],
        2,
        "the images sent differ",
    );
}

#[test]
fn the_same_numbers_are_one_place_only_if_they_lead_to_one_screen() {
    let small = ["1:click(100, 40)", "2:back()"];
    assert_parted(&small, &["1:click(100, 40)", "2:wait()"], 2, "images");
    assert_parted(&small, &["1:click(100, 40)", "3:wait()"], 1, "sizes");
}

#[test]
fn clicks_far_apart_are_a_parting_unless_both_reach_one_new_screen() {
    let small = ["1:click(50, 20)", "2:back()"];
    assert_parted(&small, &["1:click(290, 40)", "2:wait()"], 2, "images");
    assert_parted(&small, &["1:click(290, 40)", "3:back()"], 1, "images");
    let unmoved = ["1:click(50, 20)", "1:back()"];
    assert_parted(&unmoved, &["1:click(290, 40)", "1:wait()"], 1, "images");
}

#[test]
fn a_banner_and_a_passing_difference_do_not_hide_the_action_that_went_wrong() {
    assert_parted(
        &["1:a()", "2:b()", "3:c()", "4:d()", "5:e()"],
        &["91:a()", "97:b()", "93:c()", "98:d()", "96:f()"],
        3,
        "the same action led to another screen",
    );
}

#[test]
fn prose_is_judged_by_the_screens_that_follow_it() {
    assert_parted(
        &["1:I open it.", "2:Now I save.", "3:Done."],
        &["1:Let me open that.", "2:Saving.", "4:Done."],
        2,
        "different screens",
    );
}
