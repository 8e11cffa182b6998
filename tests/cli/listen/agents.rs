//! Real agents, unmodified, under `listen` and as the arms of an experiment.

use serde_json::{Value, json};

use crate::listening::Listening;
use crate::mock::{Answer, Mock, Seen};
use crate::support::{Scratch, assert_mentions, assert_near, codes, list, string};
use crate::tools::{python, quoted};

fn browser_use(arguments: &str) -> String {
    let interpreter = quoted("target/tools/browser-use/bin/python");
    let script = quoted("docs/examples/browser_use_agent.py");
    // It keeps its settings there. With -B, each start would compile all its packages again.
    format!("env BROWSER_USE_CONFIG_DIR=settings {interpreter} {script} {arguments}")
}

#[track_caller]
fn summary_of(status: i32, flags: &str, agent: &str) -> Value {
    let scratch = Scratch::new();
    let listening = Listening::start(&scratch, &format!("--timeout 300 {flags} -- {agent}"));
    listening.end().summary(status).clone()
}

#[track_caller]
fn assert_round_trip(summary: &Value, expected: f64) {
    for axis in list(&summary["round_trip"]) {
        assert_near(axis, expected, 0.005 * expected);
    }
}

#[track_caller]
fn assert_sound(agent: &str) {
    let summary = summary_of(0, "--clicks 3", agent);
    assert_round_trip(&summary, 1.0);
    assert_eq!(list(&summary["clicks"]).len(), 3, "{agent}");
    assert!(!codes(&summary).contains(&"agent_failed"), "{agent}");
}

#[test]
#[ignore = "run by .ci/acceptance third-party"]
fn third_party_acceptance_browser_use_maps_its_stretched_screenshots_back_for_sonnet() {
    assert_sound(&browser_use("claude-sonnet-4-6 {url}"));
}

#[test]
#[ignore = "run by .ci/acceptance third-party"]
fn third_party_acceptance_browser_use_overshoots_for_opus_until_the_fix_is_followed() {
    let agent = browser_use("claude-opus-4-6 {url} --scale 2");
    let summary = summary_of(1, "", &agent);
    // Claude sees 1389x868 of the 2560x1600 that is sent.
    assert_round_trip(&summary, 1389.0 / 1280.0);
    let finding = &summary["findings"][0];
    assert_eq!(finding["code"], "pixels_as_points");
    assert_mentions(&finding["fix"], "llm_screenshot_size=(1280, 800)");

    assert_sound(&format!("{agent} --max-edge 1280"));
}

#[test]
#[ignore = "run by .ci/acceptance third-party"]
fn third_party_acceptance_browser_use_has_only_its_delivery_checked_when_it_clicks_by_element() {
    let summary = summary_of(3, "", &browser_use("gpt-5.6 {url}"));
    assert_eq!(summary["delivered"], json!([1280, 800]));
    assert_eq!(codes(&summary), ["clicks_not_measured"]);
    assert_mentions(&summary["findings"], "only delivery could be checked");
}

#[test]
#[ignore = "run by .ci/acceptance third-party"]
fn third_party_acceptance_midscene_is_sound_in_thousandths_and_in_pixels() {
    let packages = quoted("target/tools/agents/node_modules");
    let script = quoted("tests/agents/midscene.cjs");
    for (family, style) in [("qwen3-vl", "act"), ("gpt-5", "act"), ("qwen3-vl", "tap")] {
        assert_sound(&format!(
            "env NODE_PATH={packages} MIDSCENE_MODEL_NAME=m MIDSCENE_MODEL_FAMILY={family} \
             node {script} {{url}} {style}"
        ));
    }
}

#[test]
#[ignore = "needs Chromium and .ci/tools"]
fn the_vendors_loops_and_the_agents_sdk_are_sound() {
    let script = python("agents/vendor_loops.py");
    for name in [
        "openai_computer",
        "anthropic_computer",
        "anthropic_browser",
        "agents_sdk",
    ] {
        assert_sound(&format!("{script} {name} {{url}}"));
    }
}

/// It presses the page's button, but only if its screenshot is large.
fn presses_what_it_can_see(request: &Seen) -> Answer {
    let schema = &request.body["response_format"]["json_schema"]["schema"];
    if schema["properties"]["verdict"].is_object() {
        return Answer::Text(json!({"verdict": true}).to_string());
    }
    let screenshot = image::load_from_memory(&request.images()[0]).unwrap();
    let text = request.text();
    let button = regex::Regex::new(r"\[(\d+)\]<button")
        .unwrap()
        .captures(&text);
    let action = match button {
        Some(found) if screenshot.width() > 1000 => {
            json!({"click": {"index": found[1].parse::<u32>().unwrap()}})
        }
        _ => json!({"done": {"text": "Sent.", "success": true}}),
    };
    Answer::Text(json!({"memory": "", "action": [action]}).to_string())
}

#[test]
#[ignore = "needs Chromium and .ci/tools"]
fn browser_use_is_both_arms_of_an_experiment() {
    let scratch = Scratch::new();
    scratch.write(
        "tasks.toml",
        r#"[[task]]
           id = "send"
           instruction = "Press Send."
           html = "<button onclick=\"this.outerHTML = 'It has gone'\">Send</button>"
           checks = [{ page_contains = "It has gone" }]"#,
    );
    let agent = browser_use("gpt-5.6 {url} --task {instruction} --max-edge {edge}");
    let command = json!(shlex::split(&agent).unwrap());
    scratch.write(
        "plan.toml",
        format!(
            r#"hypothesis = "Larger screenshots help."
               tasks = ["tasks.toml"]
               incomplete_pairs = "exclude"
               arm = [
                   {{ name = "small", path = {{ max_edge = 640 }}, command = {command} }},
                   {{ name = "large", path = {{ max_edge = 1280 }}, command = {command} }},
               ]
               primary = {{ arms = ["small", "large"] }}
               decision = [{{ name = "it helps", when = [{{ arm = "large", at_least = 1 }}] }}]"#
        ),
    );
    let mock = Mock::start(presses_what_it_can_see);
    let line = format!(
        "OPENAI_API_KEY=none experiment run plan.toml --forward {}",
        mock.origin()
    );
    let verdict = scratch.expect(0, &format!("{line} --out run"));

    assert_eq!(verdict["verdict"], "it helps");
    let rows = scratch.rows("run/trials.jsonl");
    let outcomes = Vec::from_iter(rows.iter().map(|row| string(&row["outcome"])));
    assert_eq!(outcomes, ["failed", "passed"]);
    assert_eq!(verdict["sent"][0]["images"], json!(["640x400 PNG"]));
    assert_eq!(verdict["sent"][1]["verified"], true);
}
