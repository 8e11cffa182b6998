//! A real LiteLLM proxy, which translates between the APIs, in front of a scripted model.

use std::net::TcpStream;
use std::process::{Child, Stdio};

use serde_json::{Value, json};

use crate::mock::{Answer, Mock, Seen, answer_in_pixels};
use crate::scripted::{tap_next_until_it_goes, twelve_step_task};
use crate::support::{Scratch, assert_near, wait_until};
use crate::tools::{command, free_port, quoted};

const PROXY_KEY: &str = "sk-0f-the-proxy-1234";

/// Our client, and the API into which the proxy translates it.
const ROUTES: [(&str, &str); 4] = [
    ("openai/claude", "/messages"),
    ("openai/gemini", ":generateContent"),
    ("openai/claude --api responses", "/messages"),
    ("anthropic/gemini", ":generateContent"),
];

struct Proxy {
    child: Child,
    port: u16,
}

impl Proxy {
    fn before(mock: &Mock, scratch: &Scratch) -> Self {
        let model = |name: &str, model: &str| -> Value {
            let upstream = json!({"model": model, "api_base": mock.origin(), "api_key": "none"});
            json!({"model_name": name, "litellm_params": upstream})
        };
        let configuration = json!({
            "model_list": [
                model("claude", "anthropic/claude-opus-4-6"),
                model("gemini", "gemini/gemini-2.5-pro"),
            ],
            "general_settings": {"master_key": PROXY_KEY},
        });
        scratch.write("litellm.yaml", configuration.to_string());
        let program = quoted("target/tools/litellm/bin/litellm");
        let port = free_port();
        let flags = format!("--config litellm.yaml --host 127.0.0.1 --port {port}");
        let child = command(&format!("{program} {flags} --telemetry False"))
            .env("LITELLM_LOCAL_MODEL_COST_MAP", "True")
            .env("LITELLM_LOCAL_ANTHROPIC_BETA_HEADERS", "True")
            .current_dir(scratch.path(""))
            .stdout(Stdio::null())
            .spawn()
            .unwrap();
        let proxy = Self { child, port };
        wait_until(|| TcpStream::connect(("127.0.0.1", port)).is_ok());
        proxy
    }

    fn flags(&self, model: &str) -> String {
        let header = format!("--header 'Authorization: Bearer {PROXY_KEY}'");
        format!(
            "--model {model} --base-url http://127.0.0.1:{} {header}",
            self.port
        )
    }
}

impl Drop for Proxy {
    fn drop(&mut self) {
        self.child.kill().unwrap();
        self.child.wait().unwrap();
    }
}

fn read_point_or_tap(request: &Seen) -> Answer {
    match request.body.get("tools") {
        Some(_) => tap_next_until_it_goes(request),
        None => answer_in_pixels(request),
    }
}

#[test]
#[ignore = "run by .ci/acceptance third-party"]
fn third_party_acceptance_calibrate_and_a_task_of_twelve_steps_run_through_each_translation() {
    let mock = Mock::taking_any_history(read_point_or_tap);
    let home = Scratch::new();
    let proxy = Proxy::before(&mock, &home);
    for (model, upstream) in ROUTES {
        let scratch = Scratch::new();
        let model = proxy.flags(model);
        let line = format!("calibrate --screen iphone-se --max-edge 600 --charts 1 {model}");
        let result = scratch.expect(0, &line);
        assert_near(
            &result["settings"][0]["pointing"]["correction"][0],
            1.0,
            0.005,
        );

        scratch.write("task.toml", twelve_step_task());
        let result = scratch.expect(0, &format!("agent task.toml --screen 440x956@1 {model}"));
        assert_eq!(result["outcome"], "passed");
        let last = mock.seen().pop().unwrap();
        assert!(last.is_to(upstream), "{}", last.path);
        assert_eq!(last.images().len(), 3, "{model}");
        scratch.assert_stored_nowhere("", PROXY_KEY);
    }
}
