//! Real agents, unmodified, under `listen` and as the arms of an experiment.

use serde_json::{Value, json};

use crate::listening::Listening;
use crate::mock::{Answer, Mock, Seen};
use crate::support::{Scratch, assert_lacks, assert_mentions, assert_near, codes, list, string};
use crate::tools::{chromium, python, quoted};

fn browser_use(arguments: &str) -> String {
    let interpreter = quoted("target/tools/browser-use/bin/python");
    let script = quoted("docs/examples/browser_use_agent.py");
    // It keeps its settings there. With -B, each start would compile all its packages again.
    format!("env BROWSER_USE_CONFIG_DIR=settings {interpreter} {script} {arguments}")
}

/// The command line of a script in tests/agents that uses one of the frameworks on npm.
fn node(script: &str, arguments: &str) -> String {
    let packages = quoted("target/tools/frameworks/node_modules");
    let script = quoted(&format!("tests/agents/{script}"));
    format!("env NODE_PATH={packages} node {script} {{url}} {arguments}")
}

fn agent_s(provider: &str, (width, height): (u32, u32)) -> String {
    let script = quoted("tests/agents/agent_s.sh");
    let program = quoted("target/tools/frameworks/python/bin/agent_s");
    format!(
        "xvfb-run -a -s '-screen 0 1920x1080x24' {script} {program} {{url}} \
         --ground_provider {provider} --ground_model ui-tars-1.5-7b \
         --grounding_width {width} --grounding_height {height}"
    )
}

/// With `--nocapture`, it prints what the manual's table is made from.
#[track_caller]
fn summary_of(status: i32, flags: &str, agent: &str) -> Value {
    let scratch = Scratch::new();
    let ended = Listening::start(&scratch, &format!("{flags} -- {agent}")).end();
    let summary = ended.summary(status);
    println!("{agent}");
    for key in ["round_trip", "actions", "not_offered", "findings"] {
        println!("  {key}: {}", summary[key]);
    }
    summary.clone()
}

/// What a new user gets: `listen` has no flag, and all six clicks land.
#[track_caller]
fn assert_clean_with_no_flag(agent: &str) -> Value {
    let summary = summary_of(0, "", agent);
    assert_round_trip(&summary, 1.0);
    assert_eq!(list(&summary["clicks"]).len(), 6, "{agent}");
    assert_whole(&summary, agent);
    summary
}

/// It took every step that it offers, and understood each.
#[track_caller]
fn assert_whole(summary: &Value, agent: &str) {
    assert_eq!(summary["not_reached"], json!([]), "{agent}");
    assert!(!codes(summary).contains(&"agent_failed"), "{agent}");
    assert_lacks(&summary["actions"], "refused");
}

/// For an agent that takes points in the image that its model `sees` for points on the `page`.
#[track_caller]
fn assert_misses_with_no_flag(agent: &str, sees: [f64; 2], page: [f64; 2]) {
    let summary = summary_of(1, "", agent);
    for axis in 0..2 {
        assert_near(&summary["round_trip"][axis], sees[axis] / page[axis], 0.002);
    }
    let findings = list(&summary["findings"]).iter();
    let faults = findings.filter(|finding| finding["severity"] == "fault");
    assert_eq!(faults.count(), 1, "{summary:#}");
}

#[track_caller]
fn assert_round_trip(summary: &Value, expected: f64) {
    for axis in list(&summary["round_trip"]) {
        assert_near(axis, expected, 0.005 * expected);
    }
}

#[track_caller]
fn assert_sound(agent: &str) {
    let summary = summary_of(0, "--timeout 300 --clicks 3", agent);
    assert_round_trip(&summary, 1.0);
    assert_eq!(list(&summary["clicks"]).len(), 3, "{agent}");
    assert_whole(&summary, agent);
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
    let summary = summary_of(1, "--timeout 300", &agent);
    // Claude sees 1389x868 of the 2560x1600 that is sent.
    assert_round_trip(&summary, 1389.0 / 1280.0);
    let finding = &summary["findings"][0];
    assert_eq!(finding["code"], "pixels_as_points");
    assert_mentions(&finding["fix"], "llm_screenshot_size=(1280, 800)");

    assert_sound(&format!("{agent} --max-edge 1280"));
}

#[test]
#[ignore = "run by .ci/acceptance third-party"]
fn third_party_acceptance_browser_use_hits_the_elements_that_it_numbers() {
    let summary = summary_of(0, "--timeout 300", &browser_use("gpt-5.6 {url}"));
    assert_eq!(summary["delivered"], json!([1280, 800]));
    let hits = list(&summary["element_clicks"]).iter().map(|it| &it["hit"]);
    assert_eq!(Vec::from_iter(hits), ["Mercury", "Venus", "Saturn"]);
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
#[ignore = "run by .ci/acceptance third-party"]
fn third_party_acceptance_stagehand_is_sound_while_claude_sees_the_whole_size() {
    for mode in ["hybrid", "cua"] {
        let agent = node("stagehand.cjs", &format!("1280x800 {mode}"));
        let summary = assert_clean_with_no_flag(&agent);
        // Its client for Claude's tool knows `move`, and the tool's word is `mouse_move`.
        let drops_a_move = summary["findings"]
            .to_string()
            .contains("A move never reached");
        assert_eq!(drops_a_move, mode == "cua");
    }
}

/// It clicks where the model says, and Anthropic's guide gives 1456x819 for 1920x1080.
#[test]
#[ignore = "run by .ci/acceptance third-party"]
fn third_party_acceptance_stagehand_falls_short_once_claude_sees_a_smaller_image() {
    for mode in ["hybrid", "cua"] {
        let agent = node("stagehand.cjs", &format!("1920x1080 {mode}"));
        assert_misses_with_no_flag(&agent, [1456.0, 819.0], [1920.0, 1080.0]);
    }
}

/// Its prompt names no units. It divides by 1000 for 1.0, and by the model's 1288x812 for 1.5.
#[test]
#[ignore = "run by .ci/acceptance third-party"]
fn third_party_acceptance_ui_tars_is_sound_with_the_model_of_each_version() {
    for version_and_model in ["1.0 ui-tars-7b-dpo", "1.5 ui-tars-1.5-7b"] {
        assert_clean_with_no_flag(&node("ui_tars.cjs", version_and_model));
    }
}

#[test]
#[ignore = "run by .ci/acceptance third-party"]
fn third_party_acceptance_ui_tars_misses_when_set_to_the_version_before_its_models() {
    let agent = node("ui_tars.cjs", "1.0 ui-tars-1.5-7b");
    assert_misses_with_no_flag(&agent, [1288.0, 812.0], [1000.0, 1000.0]);
}

#[test]
#[ignore = "run by .ci/acceptance third-party"]
fn third_party_acceptance_magnitude_maps_its_stretched_screenshots_back_for_claude() {
    let agent = node("magnitude.cjs", "anthropic/claude-sonnet-4.6");
    let summary = assert_clean_with_no_flag(&agent);
    assert_eq!(summary["delivered"], json!([1024, 768]));
}

/// With this provider, its README's, the grounder's requests name no model that we know.
#[test]
#[ignore = "run by .ci/acceptance third-party"]
fn third_party_acceptance_agent_s_is_sound_with_a_planner_and_a_grounder() {
    let agent = agent_s("huggingface", (1920, 1080));
    let summary = assert_clean_with_no_flag(&agent);
    assert!(!codes(&summary).contains(&"history_grows"));
}

/// It divides by the size that its user gives, and the model rounds each side to a multiple of 28.
#[test]
#[ignore = "run by .ci/acceptance third-party"]
fn third_party_acceptance_agent_s_is_sound_only_when_given_the_size_that_its_grounder_sees() {
    let agent = agent_s("openai", (1920, 1080));
    assert_misses_with_no_flag(&agent, [1932.0, 1092.0], [1920.0, 1080.0]);
    assert_clean_with_no_flag(&agent_s("openai", (1932, 1092)));
}

#[test]
#[ignore = "run by .ci/acceptance third-party"]
fn third_party_acceptance_pydantic_ai_is_sound_with_playwrights_server() {
    let interpreter = quoted("target/tools/frameworks/python/bin/python");
    let script = quoted("tests/agents/pydantic_ai_mcp.py");
    let server = quoted("target/tools/node_modules/playwright-86/cli.js");
    let settings = quoted("tests/agents/playwright.json");
    let chromium = chromium();
    for model in ["anthropic:claude-sonnet-4-6", "openai:gpt-5.6"] {
        let agent = format!(
            "{interpreter} {script} {model} {{url}} \
             node {server} --caps vision --config {settings} --executable-path {chromium}"
        );
        let summary = assert_clean_with_no_flag(&agent);
        assert_eq!(summary["not_offered"], json!(["zoom"]));
        assert!(codes(&summary).contains(&"history_grows"));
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
