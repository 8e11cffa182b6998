//! The request as a whole: its bytes, its formats, and what is round its images.

use base64::prelude::{BASE64_STANDARD, Engine};
use serde_json::{Value, json};

use crate::listening::{Listening, asking, picture};
use crate::support::{Scratch, assert_mentions, codes};

const CHAT: &str = "/v1/chat/completions";

fn chart(scratch: &Scratch) -> Vec<u8> {
    scratch.expect(0, "render --screen 800x600@1 --out chart.png");
    scratch.bytes("chart.png")
}

fn showing(model: &str, media_type: &str, file: &[u8]) -> Value {
    let url = format!("data:{media_type};base64,{}", BASE64_STANDARD.encode(file));
    let mut request = asking("", vec![json!({"type": "image_url", "image_url": url})]);
    request["model"] = model.into();
    request
}

#[test]
fn a_request_is_refused_for_its_bytes_only_by_a_server_that_takes_fewer() {
    let scratch = Scratch::new();
    let mut request = asking("", vec![picture(&chart(&scratch))]);
    let listening = Listening::start(&scratch, "--requests 3");
    let replies = [
        ("claude-sonnet-4-6", 21),
        ("us.anthropic.claude-sonnet-4-6", 21),
        ("claude-sonnet-4-6", 33),
    ]
    .map(|(model, megabytes)| {
        request["model"] = model.into();
        let body = request.to_string() + &" ".repeat(megabytes * 1_000_000);
        listening.post("/v1/messages", body)
    });
    assert_eq!(replies.each_ref().map(|reply| reply.0), [200, 413, 413]);
    assert_eq!(replies[2].1["error"]["type"], "request_too_large");
    let ended = listening.end();
    assert_eq!(codes(&ended.reports[1]), ["request_too_large"]);
    assert_mentions(&ended.reports[1]["findings"], "Bedrock takes 20.0 MB");
    assert_eq!(ended.status, 1);
}

#[test]
fn a_request_that_only_our_busy_chart_makes_too_large_is_noted_and_answered() {
    let scratch = Scratch::new();
    scratch.expect(0, "render --screen 800x600@1 --spec busy --out busy.png");
    let keys = "name = 'it'\napis = '.'\ndate = ''\nsource = ''\nmax_request_bytes = 9000";
    scratch.write("own.toml", format!("[[server]]\n{keys}"));
    let listening = Listening::start(&scratch, "--requests 1 --providers own.toml");
    let request = asking("", vec![picture(&scratch.bytes("busy.png"))]);
    assert_eq!(listening.post(CHAT, request).0, 200);
    let ended = listening.end();
    assert_eq!(codes(&ended.reports[0]), ["request_too_large"]);
    assert_eq!(ended.status, 0);
}

#[test]
fn a_format_is_a_fault_where_the_server_is_known_and_a_note_where_it_is_guessed() {
    let scratch = Scratch::new();
    let mut webp = std::io::Cursor::new(Vec::new());
    let pixels = image::load_from_memory(&chart(&scratch)).unwrap();
    pixels
        .write_to(&mut webp, image::ImageFormat::WebP)
        .unwrap();
    let (webp, gif, tiff) = (&webp.into_inner()[..], &b"GIF89a"[..], &b"II*\0"[..]);
    let llama_cpp = "--provider-rule qwen3-vl-llama.cpp";
    for (flags, model, file, severity) in [
        ("", "claude-sonnet-4-6", webp, None),
        ("", "qwen3-vl:8b", webp, None),
        ("", "Qwen3-VL-8B-Q4_K_M.gguf", webp, Some("note")),
        (llama_cpp, "mine", webp, Some("fault")),
        ("", "gpt-5.4", gif, None),
        ("", "qwen3-vl:8b", gif, Some("note")),
        ("", "gpt-5.4", tiff, Some("fault")),
    ] {
        let listening = Listening::start(&scratch, &format!("--requests 1 {flags}"));
        let (status, _) = listening.post(CHAT, showing(model, "image/webp", file));
        assert_eq!(status == 400, severity == Some("fault"), "{model}");
        let report = &listening.end().reports[0];
        let place = codes(report).iter().position(|&it| it == "format_refused");
        let found = place.and_then(|place| report["findings"][place]["severity"].as_str());
        assert_eq!(found, severity, "{model}");
    }
}

#[test]
fn a_warning_before_an_image_is_quoted_and_the_image_is_still_measured() {
    let scratch = Scratch::new();
    let file = [b"No display named\n", &chart(&scratch)[..]].concat();
    let listening = Listening::start(&scratch, "--requests 1");
    assert_eq!(
        listening.post(CHAT, showing("m", "image/png", &file)).0,
        400
    );
    let report = &listening.end().reports[0];
    assert_eq!(codes(report), ["stray_bytes"]);
    assert_mentions(&report["findings"], "17 bytes before the PNG");
    assert_mentions(&report["findings"], "No display named");
    assert_eq!(report["images"][0]["image"]["size"], json!([800, 600]));
}

#[test]
fn a_real_apis_answer_settles_what_was_foretold() {
    let scratch = Scratch::new();
    let server =
        |keys: &str| format!("[[server]]\nname = 'it'\napis = '.'\ndate = ''\nsource = ''\n{keys}");
    scratch.write("small.toml", server("max_request_bytes = 1000"));
    scratch.write(
        "perhaps.toml",
        server("max_request_bytes = 1000\nguessed = true"),
    );
    let request = asking("", vec![picture(&chart(&scratch))]);
    for (real, foretold, expected) in [
        ("", "small.toml", &[][..]),
        (
            "--providers small.toml",
            "perhaps.toml",
            &["request_too_large"],
        ),
    ] {
        let real = Listening::start(&scratch, &format!("--requests 1 {real}"));
        let flags = format!(
            "--requests 1 --providers {foretold} --forward {}",
            real.origin
        );
        let listening = Listening::start(&scratch, &flags);
        listening.post(CHAT, &request);
        let ended = listening.end();
        assert_eq!(codes(&ended.reports[0]), expected);
        let is_fault = ended.reports[0]["findings"][0]["severity"] == "fault";
        assert_eq!(is_fault, !expected.is_empty());
        real.end();
    }
    scratch.write("bad.toml", server("").replace("'.'", "'('"));
    scratch.refuses("listen --providers bad.toml", "regular expression");
}

#[test]
fn a_command_that_prints_into_its_image_is_told_so() {
    let scratch = Scratch::new();
    let command = r#"sh -c "(echo resizing; cat $0) > $1" {in} {out}"#;
    let ran = scratch.run(&format!("check --screen 800x600@1 --through '{command}'"));
    assert_mentions(&ran.stderr, "9 bytes before the PNG");
}
