//! `calibrate`: what it sweeps, recommends and keeps.

mod answer_for_an_app;
mod by_default;
mod examinee;
mod gates;
mod pages;
mod readers;
mod search;
mod servers;
mod shots;

use serde_json::{Value, json};

use crate::mock::{Mock, answer_in_pixels};
use crate::scripted::say;
use crate::support::{Scratch, assert_finds, assert_lacks, assert_mentions, codes, list, number};

fn reading_by(mock: &Mock) -> String {
    format!("calibrate {} --measure reading", mock.flags("openai/m"))
}

#[test]
fn without_a_model_the_pixels_are_measured_and_nothing_is_recommended() {
    let result = Scratch::new().expect(0, "calibrate --model none");
    assert!(result["recommended"].is_null());

    let settings = list(&result["settings"]);
    let sent: Value = settings.iter().map(|each| each["sent"].clone()).collect();
    assert_eq!(sent, json!([[235, 512], [471, 1024], [706, 1535]]));
    for setting in settings {
        assert!(setting["reading"].is_null());
        assert!(setting["pointing"].is_null());
        assert!(number(&setting["observer"]["marker_error"]["max_px"]) < 0.5);
    }
}

#[test]
fn qualities_and_chroma_are_swept_and_really_reach_the_bytes() {
    let scratch = Scratch::new();
    let line = "calibrate --model none --charts 1 --out run \
        --max-width 300,600 --quality 30,85 --chroma 4:2:2";
    scratch.expect(0, line);

    let rows = scratch.rows("run/images.jsonl");
    let expected = [(300, 30), (300, 85), (600, 30), (600, 85)];
    assert_eq!(rows.len(), expected.len());
    for (row, (width, quality)) in rows.iter().zip(expected) {
        assert_eq!(row["info"]["size"][0], width);
        assert_eq!(row["info"]["quality"], quality);
        assert_eq!(row["info"]["chroma"], "4:2:2");
    }
}

#[test]
fn the_cheapest_setting_that_meets_the_need_is_recommended_and_report_rebuilds_it() {
    let scratch = Scratch::new();
    let mock = Mock::start(answer_in_pixels);
    let reading = reading_by(&mock);
    let line = format!("{reading} --max-edge 1536,512,1024 --charts 8 --out run");
    let result = scratch.expect(0, &line);
    assert_eq!(result["recommended"], 1024);
    assert_eq!(result["provisional"], true);

    // The scripted reader needs 8 px: 15 pt at 512, and less than the smallest row at 1536.
    let at_512 = &result["settings"][1]["reading"];
    assert!((13.0..=16.0).contains(&number(&at_512["min_pt"])));
    assert_eq!(at_512["wrong"], 0);
    assert_eq!(at_512["omitted"], 48);
    let at_1536 = &result["settings"][0]["reading"];
    assert_eq!(at_1536["min_pt"], json!(6.0));
    assert!(at_1536["interval"][0].is_null());

    std::fs::remove_file(scratch.path("run/report.html")).unwrap();
    assert_eq!(scratch.expect(0, "report run"), result);
    assert_mentions(
        scratch.report("run/report.html"),
        "screenshot_max_edge: 1024",
    );
    assert_eq!(mock.seen().len(), 24 + 2);
}

#[test]
fn few_charts_give_a_provisional_edge_and_a_small_edge_gives_none() {
    let scratch = Scratch::new();
    let mock = Mock::start(answer_in_pixels);
    let reading = format!("{} --charts 3", reading_by(&mock));

    let large_enough = scratch.expect(0, &format!("{reading} --max-edge 1024"));
    assert_eq!(large_enough["provisional"], true);
    let too_small = scratch.expect(0, &format!("{reading} --max-edge 512"));
    assert!(too_small["recommended"].is_null());
    let with_a_need = scratch.expect(1, &format!("{reading} --max-edge 512 --need 11"));
    assert_eq!(codes(&with_a_need), ["need_not_met"]);
}

#[test]
fn an_existing_run_or_folder_is_never_overwritten() {
    let scratch = Scratch::new();
    let quick = "calibrate --model none --charts 1 --max-edge 400";
    let first = scratch.expect(0, quick);
    let second = scratch.expect(0, quick);
    assert_ne!(first["run"], second["run"]);

    scratch.expect(0, &format!("{quick} --out run"));
    let before = scratch.read("run/images.jsonl");
    scratch.expect(0, &format!("{quick} --out run"));
    scratch.refuses(&format!("{quick} --seed 2 --out run"), "seed: 1 -> 2");
    scratch.refuses(&format!("{quick} --out ."), "not a run");
    assert_eq!(scratch.read("run/images.jsonl"), before);
}

#[test]
fn without_weights_the_pixel_results_stand_and_no_model_is_claimed() {
    let line = "HF_HUB_OFFLINE=1 HF_HUB_CACHE=empty calibrate --charts 1";
    let result = Scratch::new().expect(3, line);
    assert_eq!(codes(&result), ["no_model_measured"]);
    assert!(result["settings"][0]["reading"].is_null());
    assert_eq!(result["settings"][0]["observer"]["markers_found"], 18);
}

#[test]
fn a_models_markup_stays_text_in_the_report() {
    let scratch = Scratch::new();
    let mock = Mock::start(|_| say("</pre><script>alert(1)</script>"));
    let model = mock.flags("openai/m");
    let line = format!("calibrate {model} --charts 1 --max-edge 512 --out run");
    let result = scratch.expect(1, &line);
    assert_finds(&result, "cannot_point");
    assert!(result["settings"][0]["pointing"].is_null());
    assert_eq!(result["settings"][0]["reading"]["unparsed"], 9);

    let page = scratch.report("run/report.html");
    assert_mentions(&page, "&lt;script&gt;");
    assert_lacks(&page, "<script");
}

#[test]
#[ignore = "downloads SmolVLM-256M (0.5 GB)"]
fn the_embedded_model_reads_large_text_and_fails_small_text() {
    let line = "calibrate --model smolvlm-256m --charts 2 --max-edge 512";
    let result = Scratch::new().expect(0, line);
    let by_size = &result["settings"][0]["reading"]["by_size"];
    assert!(number(&by_size[0]["correct"]) >= 1.0, "{by_size}");
    assert_eq!(by_size[6]["correct"], 0, "{by_size}");
    assert_eq!(
        result["answered_by"][0],
        "HuggingFaceTB/SmolVLM-256M-Instruct"
    );
    assert_eq!(result["model"]["tiling"], "delivered");
}

#[test]
#[cfg(feature = "smolvlm")]
#[cfg_attr(windows, ignore = "needs Unix's paths")]
fn a_tilde_and_variables_in_the_hubs_paths_are_filled_in() {
    let scratch = Scratch::new();
    let pinned = "d039ab0d4b9311b617e8ffec1d06c8464364aeb3";
    let model = "models--HuggingFaceTB--SmolVLM-256M-Instruct";
    for file in ["config.json", "tokenizer.json", "model.safetensors"] {
        let snapshot = format!("home/big/hub/{model}/snapshots/{pinned}/{file}");
        scratch.write(&snapshot, "not the pinned one");
    }
    let home = scratch.path("home").display().to_string();
    let variables = format!("HOME={home} DISK=big 'HF_HOME=~/$DISK' TRANSFORMERS_OFFLINE=1");
    let line = "calibrate --model smolvlm-256m --charts 1 --max-edge 400";
    let result = scratch.expect(3, &format!("{variables} {line}"));
    assert_mentions(result, &format!("delete {home}/big/hub/{model}"));
}
