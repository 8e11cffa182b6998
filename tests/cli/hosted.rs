use std::time::Duration;

use serde_json::{Value, json};

use crate::mock::{Answer, Mock, Seen, VENDORS, answer_from, answer_in_pixels};
use crate::support::{Scratch, codes, files_under, number, wait_until};

const SMALL: &str = "calibrate --screen iphone-se --max-edge 400,600";

/// Shrinks to 1,568 patches of 28 pixels, with a resizer that the product does not use, and answers from what is left.
fn like_claude(request: &Seen) -> Answer {
    let image = image::load_from_memory(&request.images()[0]).unwrap();
    let height_at =
        |width: u32| (f64::from(width * image.height()) / f64::from(image.width())).round() as u32;
    let width = (1..=image.width().min(1568))
        .rev()
        .find(|&width| width.div_ceil(28) * height_at(width).div_ceil(28) <= 1568)
        .unwrap();
    let mut shrunk = std::io::Cursor::new(Vec::new());
    image
        .resize_exact(width, height_at(width), image::imageops::CatmullRom)
        .write_to(&mut shrunk, image::ImageFormat::Png)
        .unwrap();
    answer_from(shrunk.get_ref(), request, |x, y, _, _| {
        [x.round(), y.round()]
    })
}

/// What must not depend on timing.
fn scores(result: &Value) -> Vec<Value> {
    result["settings"]
        .as_array()
        .unwrap()
        .iter()
        .map(|setting| json!([setting["reading"], setting["pointing"]]))
        .collect()
}

#[test]
fn a_provider_that_shrinks_the_image_is_caught_and_a_smaller_image_is_clean() {
    let (scratch, mock) = (Scratch::new(), Mock::start(like_claude));
    let desktop = format!(
        "calibrate --screen 1920x1080@1 {}",
        mock.flags("anthropic/claude-opus-4-6")
    );
    for (edge, status, correction) in [(1920, 1, 1.319), (1440, 0, 1.0)] {
        let result = scratch.expect(status, &format!("{desktop} --max-edge {edge} --out {edge}"));
        let pointing = &result["settings"][0]["pointing"];
        println!("{edge}: {}", pointing["correction"]);
        assert!(
            (0..2).all(|axis| (number(&pointing["correction"][axis]) - correction).abs() < 0.002)
        );
        assert_eq!(
            (
                &pointing["convention"],
                &pointing["corrected"]["hit_rate"]["k"]
            ),
            (&json!("pixels"), &json!(54))
        );
        assert_eq!(codes(&result).contains(&"coordinate_gain"), edge == 1920);
        assert_eq!(
            result["provider_rule"]["largest_untouched"],
            json!([1456, 819])
        );
    }
    assert!(scratch.read("1920/report.html").contains("Miss arrows"));
    let warns = |edge: u32| {
        scratch
            .read(&format!("{edge}/report.html"))
            .contains("Clicks miss at this setting")
    };
    assert!(warns(1920) && !warns(1440));
}

#[test]
fn every_convention_is_recovered_over_every_api_from_untouched_bytes() {
    let cases = [
        ("pixels", None, "xy"),
        ("0-1000", Some(1000.0), "yx"),
        ("0-100", Some(100.0), "xy"),
        ("0-1", Some(1.0), "xy"),
        ("pixels", None, "yx"),
    ];
    for ((convention, range, order), vendor) in cases.into_iter().zip(VENDORS.into_iter().cycle()) {
        let mock = Mock::start(move |request| {
            answer_from(&request.images()[0], request, |x, y, width, height| {
                let [x, y] = range
                    .map_or([x, y], |range| [x / width * range, y / height * range])
                    .map(|value| (value * 1000.0).round() / 1000.0);
                if order == "xy" { [x, y] } else { [y, x] }
            })
        });
        let (scratch, format) = (Scratch::new(), if order == "xy" { "jpeg" } else { "png" });
        let result = scratch.expect(
            0,
            &format!(
                "{SMALL} --format {format} --charts 1 --out run {}",
                mock.flags(&format!("{vendor}/m"))
            ),
        );
        let pointing = &result["settings"][1]["pointing"];
        assert_eq!(
            (
                &pointing["convention"],
                &pointing["order"],
                &result["answered_by"]
            ),
            (&json!(convention), &json!(order), &json!(["scripted"]))
        );
        assert_eq!(
            codes(&result).contains(&"normalised_replies"),
            range.is_some()
        );
        let stored: Vec<Vec<u8>> = files_under(&scratch.path("run/images"))
            .iter()
            .map(|file| std::fs::read(file).unwrap())
            .collect();
        assert!(
            mock.seen()
                .iter()
                .all(|request| stored.contains(&request.images()[0])
                    && !request.body.to_string().contains("\"temperature\""))
        );
    }
}

#[test]
fn faults_a_kill_and_concurrency_change_no_score() {
    let (scratch, clean) = (Scratch::new(), Mock::start(answer_in_pixels));
    let expected = scratch.expect(0, &format!("{SMALL} {}", clean.flags("openai/m")));
    let faulty = Mock::start(|request| match request.number {
        1 | 9 => Answer::Raw(429, "slow down".into()),
        2 | 12 => Answer::Raw(500, String::new()),
        3 => Answer::Raw(200, "<html>gateway</html>".into()),
        5 => Answer::Raw(
            200,
            json!({"error": {"code": 502, "message": "upstream"}}).to_string(),
        ),
        7 | 14 => {
            std::thread::sleep(Duration::from_secs(60));
            Answer::Text("99999".into())
        }
        _ => answer_in_pixels(request),
    });
    let line = format!("{SMALL} --out run {}", faulty.flags("openai/m"));
    let mut first = scratch.start(&line);
    wait_until(|| faulty.seen().len() == 8);
    first.kill().unwrap();
    first.wait().unwrap();
    assert_eq!(scratch.rows("run/trials.jsonl").len(), 3);

    assert_eq!(
        scores(&scratch.expect(0, &format!("{line} --concurrency 6 --timeout 4"))),
        scores(&expected)
    );
    assert_eq!(scratch.rows("run/trials.jsonl").len(), 12);
    assert!(
        scratch
            .rows("run/attempts.jsonl")
            .iter()
            .filter(|attempt| attempt["error"].is_string())
            .count()
            >= 7
    );
}

#[test]
fn a_call_that_never_gets_through_is_not_a_wrong_answer() {
    let mock = Mock::start(|request| {
        if request.number < 5 {
            Answer::Raw(503, "busy".into())
        } else {
            answer_in_pixels(request)
        }
    });
    let (scratch, line) = (
        Scratch::new(),
        format!("{SMALL} --out run {}", mock.flags("gemini/m")),
    );
    let setting = scratch.expect(3, &line)["settings"][0].clone();
    assert_eq!(
        (
            &setting["calls"]["transport_errors"],
            &setting["reading"]["strings"]
        ),
        (&json!(1), &json!(18))
    );
    assert_eq!(
        scratch.expect(0, &line)["settings"][0]["reading"]["strings"],
        27
    );
    assert_eq!(mock.seen().len(), 5 + 12);
}

#[test]
fn a_missing_or_rejected_key_stops_at_once_and_is_stored_nowhere() {
    const KEY: &str = "sk-made-up-for-this-test";
    for (vendor, header) in
        VENDORS
            .into_iter()
            .zip(["authorization", "x-api-key", "x-goog-api-key"])
    {
        let (scratch, variable) = (Scratch::new(), format!("{}_API_KEY", vendor.to_uppercase()));
        scratch.refuses(&format!("calibrate --model {vendor}/m"), &variable);
        let mock = Mock::start(move |request| {
            match request.number {
            0 => Answer::Text(format!("your key is {KEY}")),
            _ => Answer::Raw(
                401,
                json!({"error": {"message": format!("bad key {}", request.headers[header].to_str().unwrap())}})
                    .to_string(),
            ),
        }
        });
        let ran = scratch.run(&format!(
            "{variable}={KEY} {SMALL} --out run {}",
            mock.flags(&format!("{vendor}/m"))
        ));
        assert!(
            ran.status == 3 && ran.stderr.contains(&variable) && mock.seen().len() == 2,
            "{}",
            ran.stderr
        );
        assert!(
            mock.seen()[0].headers[header]
                .to_str()
                .unwrap()
                .ends_with(KEY)
        );
        let stored = files_under(&scratch.path("run"))
            .into_iter()
            .map(|file| String::from_utf8_lossy(&std::fs::read(file).unwrap()).into_owned());
        assert!(
            stored
                .chain([ran.stderr, ran.json.to_string()])
                .all(|text| !text.contains(KEY))
        );
    }
}

#[test]
fn budgets_hold_under_concurrency_and_the_run_resumes() {
    let (scratch, mock) = (Scratch::new(), Mock::start(answer_in_pixels));
    let line = format!(
        "{SMALL} --concurrency 8 --out run {}",
        mock.flags("openai/m")
    );
    scratch.refuses(&format!("{line} --max-usd 1"), "unknown");
    assert!(
        scratch.expect(3, &format!("{line} --max-calls 3"))["settings"][0]["calls"]["usd_per_1000_steps"].is_null()
    );
    assert_eq!(mock.seen().len(), 3);

    let priced = format!("{line} --price-in 1000 --price-out 1");
    scratch.expect(3, &format!("{priced} --max-usd 4"));
    let spent: f64 = scratch
        .rows("run/trials.jsonl")
        .iter()
        .filter_map(|row| row["reply"]["usage"]["usd"].as_f64())
        .sum();
    assert!(
        spent > 0.0 && spent <= 4.0 && mock.seen().len() < 12,
        "{spent}"
    );
    // 224x400 is 279 tokens to the mock.
    assert!(
        (number(&scratch.expect(0, &priced)["settings"][0]["calls"]["usd_per_1000_steps"])
            - 279.04)
            .abs()
            < 1e-6
    );
    assert_eq!(mock.seen().len(), 12);
}

#[test]
fn a_dry_run_needs_no_key_and_writes_nothing() {
    let (scratch, line) = (
        Scratch::new(),
        "calibrate --dry-run --model anthropic/claude-opus-4-6",
    );
    let plan = scratch.expect(0, line);
    assert!(
        plan["calls"] == 18
            && plan["usd"].is_null()
            && plan["settings"][2]["predicted"]["tokens"] == 1430
    );
    let priced = scratch.expect(0, &format!("{line} --price-in 5 --price-out 0"));
    assert!((number(&priced["usd"]) - number(&plan["input_tokens"]) * 5e-6).abs() < 1e-9);
    scratch.write("mine.toml", "[[rule]]\nname = 'mine'\nmodels = 'opus'\ndate = 'today'\nsource = 'me'\nresize = { kind = 'flat', tokens = 7 }");
    assert_eq!(
        scratch.expect(0, &format!("{line} --providers mine.toml"))["settings"][2]["predicted"]["tokens"],
        7
    );
    assert!(!scratch.path("runs").exists());
}

#[test]
fn a_dropped_image_is_noticed_and_the_token_cap_finds_its_spelling() {
    let mock = Mock::start(|request| {
        match request.body.get("max_tokens") {
        Some(_) => Answer::Raw(400, json!({"error": {"message": "Unsupported parameter: 'max_tokens'."}}).to_string()),
        None => Answer::Raw(
            200,
            json!({"choices": [{"message": {"content": "12345"}}], "usage": {"prompt_tokens": 21, "cost": 0.002}})
                .to_string(),
        ),
    }
    });
    let result = Scratch::new().expect(
        1,
        &format!(
            "{SMALL} --measure reading --detail high {}",
            mock.flags("openrouter/m")
        ),
    );
    assert!(codes(&result).contains(&"image_not_received") && mock.seen().len() == 7);
    assert_eq!(
        mock.seen()[1].body["messages"][0]["content"][0]["image_url"]["detail"],
        "high"
    );
    assert!((number(&result["settings"][0]["calls"]["usd_per_1000_steps"]) - 2.0).abs() < 1e-9);
}
