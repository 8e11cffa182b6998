//! What is kept of commands' steps, and where the report says that they parted.

use base64::prelude::{BASE64_STANDARD, Engine};
use image::{Rgb, RgbImage};
use optotype_image::{ImagePath, encode_png_quickly};
use serde_json::{Value, json};

use super::{RUN, study_of};
use crate::mock::{Answer, Mock};
use crate::support::{Scratch, assert_lacks, assert_mentions, files_under, list};

const KEY: &str = "sk-the-users-own-key";

/// Each of three steps sends a screen with a bar in a place of its own. Only arm B passes `t1`.
fn study() -> Scratch {
    let scratch = study_of(
        2,
        r#"for step in 1 2 3; do
             curl -sS -H "Authorization: Bearer $OPENAI_API_KEY" -d @$2-$step.json \
               $OPENAI_BASE_URL/chat/completions
           done >&2
           [ "$1 $2" = "t1 512" ] && echo '{"passed": false}' || echo '{"passed": true}'"#,
    );
    for (edge, quality) in [(512, 60), (1024, 80)] {
        for step in 1..=3 {
            let shade = |_, y| Rgb([if y / 40 == step { 0 } else { 255 }; 3]);
            let screen = encode_png_quickly(&RgbImage::from_fn(1024, 200, shade));
            let mut path = ImagePath::default().with_max_edge(Some(edge));
            path.quality = quality;
            let jpeg = BASE64_STANDARD.encode(path.shrink(&screen.bytes).unwrap().bytes());
            let content = json!([
                {"type": "text", "text": format!("{edge} {step}")},
                {"type": "image_url", "image_url": {"url": format!("data:image/jpeg;base64,{jpeg}")}},
            ]);
            let body = json!({"model": "m", "messages": [{"role": "user", "content": content}]});
            scratch.write(&format!("study/{edge}-{step}.json"), body.to_string());
        }
    }
    scratch
}

/// The model clicks one place in both sizes, and then misreads the smaller.
fn run(scratch: &Scratch) -> Value {
    let mock = Mock::start(|request| match request.text().trim() {
        "512 1" => Answer::Call("click", json!({"x": 100, "y": 30})),
        "1024 1" => Answer::Call("click", json!({"x": 200, "y": 60})),
        "512 2" => Answer::Call("type", json!({"text": "1284"})),
        "1024 2" => Answer::Call("type", json!({"text": "1234"})),
        _ => Answer::Text(format!("I am done, with {KEY}.")),
    });
    let (keys, origin) = (mock.with_key("openai", KEY), mock.origin());
    scratch.expect(0, &format!("{keys} {RUN} --forward {origin}"))
}

#[test]
fn a_flip_is_shown_from_the_step_at_which_arms_of_two_sizes_parted() {
    let scratch = study();
    scratch.edit(
        "study/plan.toml",
        "loop =",
        "keep_screenshots = true\nloop =",
    );
    scratch.refuses(RUN, "give --forward");
    let flips = json!([{
        "task": "t1",
        "repeat": 0,
        "arms": ["A", "B"],
        "passed_in": "B",
        "step": 2,
        "cause": "the images sent differ",
    }]);
    assert_eq!(run(&scratch)["flips"], flips);
    assert_eq!(files_under(&scratch.path("run/images")).len(), 6);
    scratch.assert_stored_nowhere("run", KEY);

    let report = scratch.report("run/report.html");
    assert_mentions(&report, "<dd>m, called by the commands</dd>");
    for shown in ["A, step 2", "B, step 2", "1284", "B, step 3"] {
        assert_mentions(&report, shown);
    }
    assert_lacks(&report, "A, step 1");
    assert_eq!(report.matches("data:image/jpeg").count(), 4);

    std::fs::remove_dir_all(scratch.path("run/images")).unwrap();
    assert_eq!(scratch.expect(0, "experiment verdict run")["flips"], flips);
}

#[test]
fn unless_the_plan_asks_no_screenshot_or_reply_is_kept_and_the_report_names_the_key() {
    let scratch = study();
    let verdict = run(&scratch);
    assert_eq!(verdict["flips"][0]["step"], Value::Null);
    assert_eq!(
        verdict["arms"][0]["failed_at"],
        json!({"said that it failed": 1})
    );
    assert!(!scratch.path("run/images").exists());
    for private in ["1284", "thumbnail"] {
        assert_lacks(scratch.read("run/trials.jsonl"), private);
    }
    assert_mentions(scratch.report("run/report.html"), "keep_screenshots = true");
}

#[test]
fn flips_are_listed_for_every_two_arms_that_a_rule_compares() {
    let agent = r#"[ $2 = 1024 ] && echo '{"passed": false}' || echo '{"passed": true}'"#;
    let scratch = study_of(1, agent);
    let third = "\n[[arm]]\nname = 'C'\ncommand = ['sh', 'agent.sh', '{task}', '0']";
    scratch.write("study/plan.toml", scratch.read("study/plan.toml") + third);
    scratch.edit("study/plan.toml", r#"than = "A""#, r#"than = "C""#);
    let verdict = scratch.expect(0, RUN);
    let arms = list(&verdict["flips"]).iter().map(|flip| &flip["arms"]);
    assert_eq!(json!(Vec::from_iter(arms)), json!([["A", "B"], ["C", "B"]]));
}
