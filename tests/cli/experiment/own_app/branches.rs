//! The plan that `init --gate` writes: this branch against main.

use base64::prelude::{BASE64_STANDARD, Engine};
use serde_json::{Value, json};

use crate::environment::clean_command;
use crate::mock::{Answer, Mock, Seen};
use crate::scripted::between;
use crate::support::{
    Scratch, assert_finds, assert_mentions, in_repository, list, shipped, string,
};
use crate::tools::{Service, python, quoted};

const PLAN: &str = "shop/evals/gate.toml";
const TASKS: &str = "shop/evals/gate.tasks.toml";
const API: &str = "https://api.openai.com/v1";
/// Django's colour for a button that deletes.
const RED: [u8; 3] = [0xba, 0x21, 0x21];

fn shell(scratch: &Scratch, line: &str) {
    let output = clean_command("sh")
        .args(["-ec", line])
        .env("GIT_CONFIG_GLOBAL", "/dev/null")
        .envs(["GIT_AUTHOR_NAME", "GIT_COMMITTER_NAME"].map(|name| (name, "A")))
        .env("EMAIL", "a@example.com")
        .current_dir(scratch.path("shop"))
        .output()
        .unwrap();
    assert!(output.status.success(), "{line}: {output:?}");
}

/// Commits the folder `shop` and writes its gate. Returns the printed command that checks main out.
fn init_gate(scratch: &Scratch, agent: &str) -> String {
    shell(
        scratch,
        "git init -b master; git add .; git commit -m Start",
    );
    let next = scratch.expect(0, &format!("experiment init --gate {PLAN}"))["next"].clone();
    scratch.edit(PLAN, r#"".venv/bin/python", "agent.py""#, agent);
    format!("cd ..; {}", string(&next[0]))
}

#[test]
fn a_gate_needs_a_repository_and_overwrites_no_tasks() {
    let scratch = Scratch::new();
    scratch.refuses("experiment init --gate", "git repository");
    scratch.write("plan.tasks.toml", "mine");
    scratch.refuses("experiment init --gate", "never overwritten");
    assert!(!scratch.path("plan.toml").exists());
}

#[test]
#[cfg_attr(windows, ignore = "needs Unix's paths")]
fn each_arm_runs_in_its_own_checkout_and_a_registration_holds_the_other_one() {
    let scratch = Scratch::new();
    scratch.write("shop/said", r#"{"passed": true}"#);
    let check_out_main = init_gate(&scratch, r#""sh", "-c", "cat said""#);
    scratch.edit(PLAN, "{url}", "{task}");
    let task = |number| format!("[[task]]\nid = '{number}'\ninstruction = 'Go.'\n");
    scratch.write(TASKS, String::from_iter((1..=6).map(task)));
    let run = format!("experiment run {PLAN}");
    scratch.refuses(&run, "git worktree add");

    shell(&scratch, &check_out_main);
    scratch.write("shop/said", r#"{"passed": false}"#);
    assert_eq!(scratch.expect(1, &run)["verdict"], "this branch is worse");

    scratch.edit(PLAN, "fail = true", "");
    scratch.expect(0, &format!("experiment register {PLAN}"));
    scratch.write("main/said", "{}");
    scratch.refuses(&run, "git checkout");

    // A checkout that git cannot read must not be left out of what is frozen.
    for file in ["shop/.git/worktrees/main/index", "main/.git"] {
        scratch.write(file, "damaged");
        scratch.refuses(&format!("experiment register {PLAN}"), "git cannot read");
    }
}

/// Looks, clicks the middle of what is red in the screenshot, and says that it is done.
fn model(request: &Seen) -> Answer {
    let act = |action: Value| {
        let id = format!("call_{}", request.number);
        json!({"type": "computer_call", "id": id, "call_id": id, "status": "completed",
               "actions": [action], "pending_safety_checks": []})
    };
    let items = list(&request.body["input"]).iter();
    let shots = Vec::from_iter(items.filter_map(|item| item["output"]["image_url"].as_str()));
    let item = match shots[..] {
        [] => act(json!({"type": "screenshot"})),
        [shot] => {
            let [x, y] = middle_of_red(shot);
            act(json!({"type": "click", "button": "left", "x": x, "y": y}))
        }
        _ => json!({"type": "message", "id": "m", "role": "assistant", "status": "completed",
                    "content": [{"type": "output_text", "text": "Deleted.", "annotations": []}]}),
    };
    let usage = json!({"input_tokens": 1000, "output_tokens": 20, "total_tokens": 1020,
                       "input_tokens_details": {"cached_tokens": 0, "cache_write_tokens": 0},
                       "output_tokens_details": {"reasoning_tokens": 0}});
    let reply = json!({"id": "r", "object": "response", "model": "gpt-5.6", "status": "completed",
                       "output": [item], "usage": usage});
    Answer::Raw(200, reply.to_string())
}

fn middle_of_red(data_url: &str) -> [usize; 2] {
    let (_, encoded) = data_url.split_once(',').unwrap();
    let image = image::load_from_memory(&BASE64_STANDARD.decode(encoded).unwrap());
    let image = image.unwrap().into_rgb8();
    let pixels = image.enumerate_pixels();
    let red = Vec::from_iter(pixels.filter(|(_, _, pixel)| pixel.0 == RED));
    let x: usize = red.iter().map(|&(x, _, _)| x as usize).sum();
    let y: usize = red.iter().map(|&(_, y, _)| y as usize).sum();
    [x / red.len(), y / red.len()]
}

/// As the walkthrough gives it, but for the API and the places of files.
fn command_of_the_ci_job(api: &str) -> String {
    let page = shipped("docs/run-an-experiment.md");
    let command = between(&page, "run: >\n", "- uses:").unwrap();
    let command = command.trim().strip_prefix("optotype ").unwrap();
    assert_mentions(command, API);
    command
        .replace(API, api)
        .replace("evals/gate.toml", PLAN)
        .replace("$GITHUB_STEP_SUMMARY", "summary.md")
}

#[test]
#[ignore = "needs Chromium and .ci/tools"]
fn a_real_agent_on_django_passes_the_build_until_its_clicks_are_not_mapped_back() {
    let scratch = Scratch::new();
    scratch.write("shop/.gitignore", "*.sqlite3");
    let shop = in_repository("tests/agents/shop");
    shell(&scratch, &format!("cp -R '{}/.' .", shop.display()));
    let folder = scratch.path("shop");
    let app = format!("{} '{}'", python("agents/shop/app.py"), folder.display());
    let app = Service::start(&app);

    let check_out_main = init_gate(&scratch, r#"".venv/bin/python", "-B", "-m", "agent""#);
    shell(&scratch, &check_out_main);
    let venv = quoted("target/tools/python");
    shell(
        &scratch,
        &format!("ln -s {venv} .venv; ln -s {venv} ../main/.venv"),
    );
    scratch.edit(PLAN, "# keep_screenshots", "keep_screenshots");
    let example = scratch.read(TASKS);
    let task = |number| {
        let page = format!("{}/admin/auth/group/{number}/delete/", app.url());
        example
            .replace("cancel-order", &format!("team-{number}"))
            .replace("Cancel order 1042.", "Delete this group.")
            .replace("http://127.0.0.1:8000/", &page)
    };
    scratch.write(TASKS, String::from_iter((1..=7).map(task)));

    let mock = Mock::taking_any_history(model);
    let key = "sk-the-teams-own-key";
    let api = format!("{}/v1", mock.origin());
    let run = format!(
        "PATH={}:'{}' PYTHONPATH={} OPENAI_API_KEY={key} OPENAI_BASE_URL={api} {}",
        quoted("target/tools/python/bin"),
        std::env::var("PATH").unwrap(),
        quoted("tests/fakes"),
        command_of_the_ci_job(&api),
    );
    scratch.expect(0, &run);
    let trials = scratch.rows("runs/gate/trials.jsonl");
    assert!((2..14).contains(&trials.len()), "it did not stop early");
    assert!(trials.iter().all(|trial| trial["outcome"] == "passed"));

    let mapped_back = "x * SHRUNK_BY, y * SHRUNK_BY";
    scratch.edit("shop/agent/__main__.py", mapped_back, "x, y");
    let verdict = scratch.expect(1, &run);
    assert_finds(&verdict, "decision_failed");
    for trial in scratch.rows("runs/gate/trials.jsonl") {
        assert_eq!(trial["answer"], "Deleted.");
        let expected = if trial["arm"] == "main" {
            "passed"
        } else {
            "failed"
        };
        assert_eq!(trial["outcome"], expected);
    }
    assert_mentions(scratch.read("runs/junit.xml"), "<failure");
    assert_mentions(scratch.read("summary.md"), "this branch is worse");
    scratch.assert_stored_nowhere("runs", key);
}
