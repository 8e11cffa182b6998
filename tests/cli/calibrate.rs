use serde_json::json;

use crate::mock::{Answer, Mock, answer_in_pixels};
use crate::support::{Scratch, codes, number};

#[test]
fn without_a_model_the_pixels_are_measured_and_nothing_is_recommended() {
    let result = Scratch::new().expect(0, "calibrate --model none");
    let settings = result["settings"].as_array().unwrap();
    assert_eq!(
        settings
            .iter()
            .map(|setting| &setting["sent"])
            .collect::<Vec<_>>(),
        [&json!([235, 512]), &json!([471, 1024]), &json!([706, 1535])]
    );
    assert!(
        result["recommended"].is_null()
            && settings
                .iter()
                .all(|setting| setting["reading"].is_null() && setting["pointing"].is_null())
    );
    assert!(
        settings
            .iter()
            .all(|setting| number(&setting["observer"]["marker_error"]["max_px"]) < 0.5)
    );
}

#[test]
fn qualities_and_chroma_are_swept_and_really_reach_the_bytes() {
    let scratch = Scratch::new();
    scratch.expect(0, "calibrate --model none --charts 1 --max-width 300,600 --quality 30,85 --chroma 4:2:2 --out run");
    let sent = scratch.rows("run/images.jsonl").into_iter().map(|row| {
        json!([
            row["info"]["size"][0],
            row["info"]["quality"],
            row["info"]["chroma"]
        ])
    });
    assert_eq!(
        sent.collect::<serde_json::Value>(),
        json!([
            [300, 30, "4:2:2"],
            [300, 85, "4:2:2"],
            [600, 30, "4:2:2"],
            [600, 85, "4:2:2"]
        ])
    );
}

#[test]
fn the_cheapest_setting_that_meets_the_need_is_recommended_and_report_rebuilds_it() {
    let (scratch, mock) = (Scratch::new(), Mock::start(answer_in_pixels));
    let reading = format!("calibrate {} --measure reading", mock.flags("openai/m"));
    let result = scratch.expect(
        0,
        &format!("{reading} --max-edge 1536,512,1024 --charts 8 --out run"),
    );
    assert_eq!(
        (&result["recommended"], &result["provisional"]),
        (&json!(1024), &json!(false))
    );
    // The scripted reader needs 8 px: 15 pt at 512, and less than the smallest row at 1536.
    let at_512 = &result["settings"][1]["reading"];
    assert!(
        (13.0..=16.0).contains(&number(&at_512["min_pt"]))
            && at_512["wrong"] == 0
            && at_512["omitted"] == 48
    );
    assert_eq!(
        (
            &result["settings"][0]["reading"]["min_pt"],
            &result["settings"][0]["reading"]["interval"][0]
        ),
        (&json!(6.0), &json!(null))
    );

    std::fs::remove_file(scratch.path("run/report.html")).unwrap();
    assert_eq!(scratch.expect(0, "report run"), result);
    assert!(
        scratch
            .read("run/report.html")
            .contains("use screenshot_max_edge: 1024")
            && mock.seen().len() == 24
    );

    assert_eq!(
        scratch.expect(0, &format!("{reading} --max-edge 1024"))["provisional"],
        true
    );
    assert!(scratch.expect(0, &format!("{reading} --max-edge 512"))["recommended"].is_null());
    assert_eq!(
        codes(&scratch.expect(1, &format!("{reading} --max-edge 512 --need 11"))),
        ["need_not_met"]
    );
}

#[test]
fn an_existing_run_or_folder_is_never_overwritten() {
    let (scratch, quick) = (
        Scratch::new(),
        "calibrate --model none --charts 1 --max-edge 400",
    );
    assert_ne!(
        scratch.expect(0, quick)["run"],
        scratch.expect(0, quick)["run"]
    );
    scratch.expect(0, &format!("{quick} --out run"));
    let before = scratch.read("run/images.jsonl");
    scratch.expect(0, &format!("{quick} --out run"));
    scratch.refuses(&format!("{quick} --seed 2 --out run"), "seed: 1 -> 2");
    scratch.refuses(&format!("{quick} --out ."), "not a run");
    assert_eq!(scratch.read("run/images.jsonl"), before);
}

#[test]
fn without_weights_the_pixel_results_stand_and_no_model_is_claimed() {
    let result = Scratch::new().expect(
        3,
        "HF_HUB_OFFLINE=1 HF_HUB_CACHE=empty calibrate --charts 1",
    );
    assert_eq!(codes(&result), ["no_model_measured"]);
    assert!(
        result["settings"][0]["reading"].is_null()
            && result["settings"][0]["observer"]["markers_found"] == 18
    );
}

#[test]
fn a_models_markup_stays_text_in_the_report() {
    let (scratch, mock) = (
        Scratch::new(),
        Mock::start(|_| Answer::Text("</pre><script>alert(1)</script>".into())),
    );
    let result = scratch.expect(
        1,
        &format!(
            "calibrate {} --charts 1 --max-edge 512 --out run",
            mock.flags("openai/m")
        ),
    );
    assert!(
        codes(&result).contains(&"cannot_point") && result["settings"][0]["pointing"].is_null()
    );
    assert_eq!(result["settings"][0]["reading"]["unparsed"], 9);
    let page = scratch.read("run/report.html");
    assert!(page.contains("&lt;script&gt;") && !page.contains("<script"));
}

#[test]
#[ignore = "downloads SmolVLM-256M (0.5 GB)"]
fn the_embedded_model_reads_large_text_and_fails_small_text() {
    let result = Scratch::new().expect(
        0,
        "calibrate --model smolvlm-256m --charts 2 --max-edge 512",
    );
    let by_size = &result["settings"][0]["reading"]["by_size"];
    assert!(
        number(&by_size[0]["correct"]) >= 1.0 && by_size[6]["correct"] == 0,
        "{by_size}"
    );
    assert_eq!(
        (&result["answered_by"][0], &result["model"]["tiling"]),
        (
            &json!("HuggingFaceTB/SmolVLM-256M-Instruct"),
            &json!("delivered")
        )
    );
}
