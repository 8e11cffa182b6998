//! `calibrate` with a hosted model: what its provider does to images and coordinates.

use std::io::Cursor;

use serde_json::json;

use crate::mock::{Answer, Mock, Seen, VENDORS, answer_from, of_each_image};
use crate::support::{
    Scratch, assert_finds, assert_lacks, assert_mentions, assert_near, codes, files_under, number,
};

pub const SMALL: &str = "calibrate --screen iphone-se --max-edge 400,600 --charts 3";

const FLAT_RULE: &str = "
[[rule]]
name = 'mine'
models = 'opus'
date = 'today'
source = 'me'
resize = { kind = 'flat', tokens = 7 }
";

/// Shrinks to 1,568 patches of 28 pixels, with a resizer that the product does not use, and
/// answers from what is left.
fn like_claude(request: &Seen) -> Answer {
    of_each_image(request, |image| as_claude_sees_it(image, request))
}

fn as_claude_sees_it(image: &[u8], request: &Seen) -> Answer {
    let image = image::load_from_memory(image).unwrap();
    let height_at = |width: u32| {
        let exact = f64::from(width * image.height()) / f64::from(image.width());
        exact.round() as u32
    };
    let width = (1..=image.width().min(1568))
        .rev()
        .find(|&width| width.div_ceil(28) * height_at(width).div_ceil(28) <= 1568)
        .unwrap();
    let shrunk = image.resize_exact(width, height_at(width), image::imageops::CatmullRom);
    let mut png = Cursor::new(Vec::new());
    shrunk.write_to(&mut png, image::ImageFormat::Png).unwrap();
    answer_from(png.get_ref(), request, |x, y, _, _| [x.round(), y.round()])
}

#[test]
fn a_provider_that_shrinks_the_image_is_caught_and_a_smaller_image_is_clean() {
    let scratch = Scratch::new();
    let mock = Mock::start(like_claude);
    let model = mock.flags("anthropic/claude-opus-4-6");
    for (edge, status, correction) in [(1920, 1, 1.319), (1440, 0, 1.0)] {
        let sweep = format!("--screen 1920x1080@1 --max-edge {edge} --charts 3");
        let line = format!("calibrate {sweep} {model} --out {edge}");
        let result = scratch.expect(status, &line);
        let pointing = &result["settings"][0]["pointing"];
        assert_near(&pointing["correction"][0], correction, 0.002);
        assert_near(&pointing["correction"][1], correction, 0.002);
        assert_eq!(pointing["convention"], "pixels");
        assert_eq!(result["recommended"].is_null(), edge == 1920);
        assert_eq!(pointing["corrected"]["hit_rate"]["k"], 54);
        assert_eq!(codes(&result).contains(&"coordinate_gain"), edge == 1920);
        assert_eq!(
            result["provider_rule"]["largest_untouched"],
            json!([1456, 819])
        );
    }
    let warning = "Clicks miss at this setting";
    assert_mentions(scratch.report("1920/report.html"), "Miss arrows");
    assert_lacks(scratch.report("1440/report.html"), warning);

    // With no rule to say that it is shrunk, the edge is recommended, and the warning is needed.
    let unknown = mock.flags("anthropic/m");
    let sweep = "--screen 1920x1080@1 --max-edge 1920 --charts 3";
    scratch.expect(1, &format!("calibrate {sweep} {unknown} --out unknown"));
    assert_mentions(scratch.report("unknown/report.html"), warning);
}

#[derive(Clone, Copy)]
struct Convention {
    name: &'static str,
    /// What the far edge is called, unless replies are in pixels.
    range: Option<f64>,
    order: &'static str,
}

const CONVENTIONS: [Convention; 5] = [
    Convention {
        name: "pixels",
        range: None,
        order: "xy",
    },
    Convention {
        name: "0-1000",
        range: Some(1000.0),
        order: "yx",
    },
    Convention {
        name: "0-100",
        range: Some(100.0),
        order: "xy",
    },
    Convention {
        name: "0-1",
        range: Some(1.0),
        order: "xy",
    },
    Convention {
        name: "pixels",
        range: None,
        order: "yx",
    },
];

impl Convention {
    fn coordinate(self, pixel: f64, side: f64) -> f64 {
        let exact = self.range.map_or(pixel, |range| pixel / side * range);
        (exact * 1000.0).round() / 1000.0
    }

    fn answer(self, request: &Seen) -> Answer {
        answer_from(&request.images()[0], request, |x, y, width, height| {
            let x = self.coordinate(x, width);
            let y = self.coordinate(y, height);
            if self.order == "xy" { [x, y] } else { [y, x] }
        })
    }
}

#[test]
fn every_convention_is_recovered_over_every_api_from_untouched_bytes() {
    let one_chart = SMALL.replace("--charts 3", "--charts 1");
    for (convention, vendor) in CONVENTIONS.into_iter().zip(VENDORS.iter().cycle()) {
        let scratch = Scratch::new();
        let mock = Mock::start(move |request| convention.answer(request));
        let model = mock.flags(&format!("{vendor}/m"));
        let format = if convention.order == "xy" {
            "jpeg"
        } else {
            "png"
        };
        let line = format!("{one_chart} --format {format} --out run {model}");
        let result = scratch.expect(0, &line);

        let pointing = &result["settings"][1]["pointing"];
        assert_eq!(pointing["convention"], convention.name);
        assert_eq!(pointing["order"], convention.order);
        assert_eq!(result["answered_by"], json!(["scripted"]));
        let normalised = codes(&result).contains(&"normalised_replies");
        assert_eq!(normalised, convention.range.is_some());

        let stored: Vec<Vec<u8>> = files_under(&scratch.path("run/images"))
            .iter()
            .map(|file| std::fs::read(file).unwrap())
            .collect();
        for request in mock.seen() {
            assert!(stored.contains(&request.images()[0]));
            assert!(!request.holds("\"temperature\""));
        }
    }
}

#[test]
fn a_dry_run_needs_no_key_and_writes_nothing() {
    let scratch = Scratch::new();
    let line = "calibrate --dry-run --charts 3 --model anthropic/claude-opus-4-6";
    let plan = scratch.expect(0, line);
    assert_eq!(plan["calls"], 18 + 2);
    assert!(plan["usd"].is_null());
    assert_eq!(plan["settings"][2]["predicted"]["tokens"], 1430);

    let priced = scratch.expect(0, &format!("{line} --price-in 5 --price-out 0"));
    assert_near(&priced["usd"], number(&plan["input_tokens"]) * 5e-6, 1e-9);

    scratch.write("mine.toml", FLAT_RULE);
    let by_my_rule = scratch.expect(0, &format!("{line} --providers mine.toml"));
    assert_eq!(by_my_rule["settings"][2]["predicted"]["tokens"], 7);
    assert!(!scratch.path("runs").exists());
}

/// Rejects one spelling of the token cap, and bills too few tokens to have seen an image.
fn drops_images(request: &Seen) -> Answer {
    if request.body.get("max_tokens").is_some() {
        let error = json!({"error": {"message": "Unsupported parameter: 'max_tokens'."}});
        return Answer::Raw(400, error.to_string());
    }
    let reply = json!({
        "choices": [{"message": {"content": "12345"}}],
        "usage": {"prompt_tokens": 21, "cost": 0.002},
    });
    Answer::Raw(200, reply.to_string())
}

#[test]
fn a_dropped_image_is_noticed_and_the_token_cap_finds_its_spelling() {
    let mock = Mock::start(drops_images);
    let model = mock.flags("openrouter/m");
    let line = format!("{SMALL} --measure reading --detail high {model}");
    let result = Scratch::new().expect(1, &line);
    assert_finds(&result, "image_not_received");
    assert_near(
        &result["settings"][0]["calls"]["usd_per_1000_steps"],
        2.0,
        1e-9,
    );

    let seen = mock.seen();
    assert_eq!(seen.len(), 7);
    let image = &seen[1].body["messages"][0]["content"][0];
    assert_eq!(image["image_url"]["detail"], "high");
}
