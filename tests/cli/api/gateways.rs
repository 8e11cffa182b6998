//! Reaching a model through a gateway, and the settings that differ by vendor.

use serde_json::json;

use crate::experiment::{PLAN, with_plan};
use crate::mock::{Answer, Mock, Seen, answer_in_pixels};
use crate::scripted::{tap_next_until_it_goes, twelve_step_task};
use crate::support::{Scratch, assert_lacks, assert_mentions};

const ONE_CALL: &str =
    "calibrate --screen iphone-se --max-edge 600 --charts 1 --measure reading --out run";
const KEY: &str = "k3y-0f-the-gateway-77";
const TEAM: &str = "team-blue-0451";

/// A careless gateway, which repeats every header in an error and then in a reply.
fn echoes_headers(request: &Seen) -> Answer {
    let values = request
        .headers
        .values()
        .map(|value| value.to_str().unwrap());
    let echoed = Vec::from_iter(values).join(" ");
    match request.number {
        0 => Answer::error(503, &echoed),
        _ => Answer::Text(echoed),
    }
}

/// The last request of a run, none of whose files or output holds a secret. `{origin}` is the
/// gateway.
fn sent_with(variables: &str, flags: &str) -> Seen {
    let scratch = Scratch::new();
    let mock = Mock::start(echoes_headers);
    let line = format!("{variables} {ONE_CALL} --markdown out.md --junit out.xml {flags}");
    let ran = scratch.run(&line.replace("{origin}", mock.origin()));
    assert_eq!(mock.seen().len(), 2, "{}\n{}", ran.json, ran.stderr);
    assert_mentions(scratch.read("run/trials.jsonl"), "application/json");
    for secret in [KEY, TEAM] {
        assert_lacks(format!("{} {}", ran.json, ran.stderr), secret);
        scratch.assert_stored_nowhere("", secret);
    }
    mock.seen().remove(1)
}

#[test]
fn a_header_reaches_every_api_and_no_file() {
    for model in ["openai/m", "openai/gpt-6-sol", "anthropic/m", "gemini/m"] {
        let headers = format!("--header 'Authorization: Bearer {KEY}' --header X-Team:{TEAM}");
        let flags = format!("--model {model} --base-url {{origin}} {headers}");
        let request = sent_with("", &flags);
        assert_eq!(request.header("authorization"), format!("Bearer {KEY}"));
        assert_eq!(request.header("x-team"), TEAM);
    }
}

#[test]
fn each_vendors_own_variables_are_honoured() {
    let variables = format!(
        "ANTHROPIC_BASE_URL={{origin}}/claude ANTHROPIC_AUTH_TOKEN={KEY} \
         'ANTHROPIC_CUSTOM_HEADERS=X-One: 1\nX-Team: {TEAM}'"
    );
    let claude = sent_with(&variables, "--model anthropic/m");
    assert_eq!(claude.path, "/claude/v1/messages");
    assert_eq!(claude.header("authorization"), format!("Bearer {KEY}"));
    assert_eq!(claude.header("x-team"), TEAM);

    let variables = format!("GOOGLE_GEMINI_BASE_URL={{origin}}/g GEMINI_API_KEY={KEY}");
    let gemini = sent_with(&variables, "--model gemini/m");
    assert_eq!(gemini.path, "/g/v1beta/models/m:generateContent");
    assert_eq!(gemini.header("x-goog-api-key"), KEY);

    let variables =
        format!("OPENAI_BASE_URL={{origin}}/v1 OPENAI_API_KEY={KEY} OPENAI_PROJECT_ID={TEAM}");
    let openai = sent_with(&variables, "--model openai/m");
    assert_eq!(openai.header("openai-project"), TEAM);
    let variables = format!("OPENAI_BASE_URL={{origin}}/v1 'OPENAI_CUSTOM_HEADERS=X-Team: {TEAM}'");
    assert_eq!(
        sent_with(&variables, "--model openai/m").header("x-team"),
        TEAM
    );

    let variables = format!("AZURE_OPENAI_ENDPOINT={{origin}}/ AZURE_OPENAI_API_KEY={KEY}");
    let azure = sent_with(&variables, "--model azure/ours");
    assert_eq!(azure.path, "/openai/v1/chat/completions");
    assert_eq!(azure.header("api-key"), KEY);
    assert_eq!(azure.header("authorization"), "");
}

#[test]
fn another_server_gets_nothing_from_a_vendors_variables_and_its_401_says_what_to_do() {
    let home = Mock::start(answer_in_pixels);
    for (vendor, variables, header) in [
        (
            "openai",
            "OPENAI_API_KEY=# OPENAI_ORG_ID=#",
            "authorization",
        ),
        ("openai", &*home.with_key("openai", "#"), "authorization"),
        ("openrouter", "OPENROUTER_API_KEY=#", "authorization"),
        ("azure", "AZURE_OPENAI_AD_TOKEN=#", "api-key"),
        ("gemini", "GOOGLE_API_KEY=#", "x-goog-api-key"),
        (
            "anthropic",
            "ANTHROPIC_API_KEY=# ANTHROPIC_CUSTOM_HEADERS=X-Team:#",
            "x-api-key",
        ),
    ] {
        let other = Mock::start(|_| Answer::error(401, "who are you?"));
        let variables = variables.replace('#', KEY);
        let model = other.flags(&format!("{vendor}/m"));
        let ran = Scratch::new().run(&format!("{variables} {ONE_CALL} {model}"));
        assert_lacks(format!("{:?}", other.seen()[0].headers), KEY);
        assert_eq!(ran.status, 3);
        assert_mentions(ran.stderr, &format!("--header \"{header}: "));
    }
}

#[test]
fn a_key_in_a_header_is_not_sent_to_two_vendors() {
    let [first, second] = [(); 2].map(|()| Mock::start(answer_in_pixels));
    let plan = PLAN.replace("800 }", "800 }, model = { name = 'anthropic/m' }");
    let scratch = with_plan(&plan, 2);
    let variables = [
        first.with_key("openai", "a"),
        second.with_key("anthropic", "b"),
    ]
    .join(" ");
    let run = format!("experiment run plan.toml --exploratory --header Authorization:{KEY}");
    scratch.refuses(&format!("{variables} {run}"), "both openai and anthropic");
}

#[test]
fn a_header_that_is_not_one_is_refused_without_being_shown() {
    let line = format!("{ONE_CALL} --model openai/m --header {KEY}");
    let ran = Scratch::new().run(&line);
    assert_eq!(ran.status, 2);
    let said = format!("{} {}", ran.json, ran.stderr);
    assert_mentions(&said, "is not a header");
    assert_lacks(said, KEY);
}

#[test]
fn effort_is_written_as_each_api_wants_it() {
    for (model, pointer, expected) in [
        ("openai/gpt-5.4", "/reasoning_effort", "low"),
        ("openai/gpt-6-sol", "/reasoning/effort", "low"),
        ("anthropic/claude-opus-5-5", "/output_config/effort", "low"),
        (
            "gemini/gemini-3.5-flash",
            "/generationConfig/thinkingConfig/thinkingLevel",
            "LOW",
        ),
    ] {
        let mock = Mock::start(answer_in_pixels);
        let line = format!("{ONE_CALL} --reasoning-effort low {}", mock.flags(model));
        Scratch::new().run(&line);
        assert_eq!(mock.seen()[0].body.pointer(pointer), Some(&json!(expected)));
    }
}

#[test]
fn a_temperature_that_the_model_refuses_costs_one_call_at_most() {
    let mock = Mock::start(|_| Answer::error(400, "`temperature` is deprecated for this model."));
    let line = |model| format!("calibrate --temperature 0 {}", mock.flags(model));
    Scratch::new().refuses(&line("anthropic/claude-opus-5-5"), "temperature");
    assert!(mock.seen().is_empty());
    let behind_an_alias = Scratch::new().expect(3, &line("anthropic/our-best"));
    assert_mentions(behind_an_alias, "refuses this --temperature");
    assert_eq!(mock.seen().len(), 1);
}

#[test]
fn the_cap_on_cost_counts_what_the_users_own_key_is_billed() {
    let mock = Mock::start(|_| {
        let usage = json!({
            "prompt_tokens": 900,
            "cost": 0.05,
            "is_byok": true,
            "cost_details": {"upstream_inference_cost": 0.95},
        });
        let reply = json!({"choices": [{"message": {"content": "?"}}], "usage": usage});
        Answer::Raw(200, reply.to_string())
    });
    let prices = "--price-in 1 --price-out 1 --max-usd 1.5";
    let line = format!("calibrate {prices} {}", mock.flags("openrouter/m"));
    Scratch::new().expect(3, &line);
    assert_eq!(mock.seen().len(), 2);
}

#[test]
#[ignore = "needs Chromium"]
fn from_gemini_3_the_screen_goes_inside_the_function_response() {
    for (model, is_inside) in [("gemini-3.5-flash", true), ("gemini-2.5-pro", false)] {
        let scratch = Scratch::new();
        scratch.write("task.toml", twelve_step_task());
        let mock = Mock::start(tap_next_until_it_goes);
        let model = mock.flags(&format!("gemini/{model}"));
        scratch.expect(0, &format!("agent task.toml --screen 440x956@1 {model}"));
        let last = mock.seen().pop().unwrap();
        assert_eq!(last.images().len(), 3);
        let part = &last.messages().last().unwrap()["parts"][0];
        assert_eq!(part["functionResponse"]["parts"].is_array(), is_inside);
    }
}
