//! Checks grade what a reader would, and a task's own errors are never the agent's.

use std::io::{BufRead, BufReader, Write};
use std::net::TcpListener;

use serde_json::{Value, json};

use crate::experiment::{PLAN, with_plan};
use crate::mock::{Mock, answer_in_pixels};
use crate::scripted::{ANSWER_IS_OK, say, task};
use crate::support::{Scratch, assert_mentions, list};
use crate::tools::fake_server;

fn task_with(keys: &str) -> Scratch {
    let scratch = Scratch::new();
    let text = format!("[[task]]\nid = 't'\ninstruction = 'Go.'\n{keys}");
    scratch.write("task.toml", text);
    scratch
}

/// Whether each check held, once a model has given this answer.
fn graded(scratch: &Scratch, answer: &'static str) -> Value {
    let mock = Mock::start(move |_| say(answer));
    let model = mock.flags("openai/m");
    let ran = scratch.run(&format!("agent task.toml --out run --max-edge 256 {model}"));
    assert!(ran.status < 2, "{}", ran.json);
    let trials = scratch.rows("run/trials.jsonl");
    let checks = list(&trials[0]["checks"]).iter();
    checks.map(|check| check["passed"].clone()).collect()
}

#[track_caller]
fn assert_refused_unpaid(scratch: &Scratch, command: &str, naming: &str) {
    let mock = Mock::start(|_| say("ok"));
    scratch.refuses(&format!("{command} {}", mock.flags("openai/m")), naming);
    assert!(mock.seen().is_empty());
}

/// The address of a server that has no pages, and says so on a page.
fn server_with_no_pages() -> String {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let url = format!("http://{}/gone", listener.local_addr().unwrap());
    std::thread::spawn(move || {
        for mut stream in listener.incoming().flatten() {
            let lines = BufReader::new(&stream).lines().map_while(Result::ok);
            lines.take_while(|line| !line.is_empty()).for_each(drop);
            let head = "HTTP/1.1 404 Not Found\r\nContent-Type: text/html\r\nConnection: close";
            let _ = write!(stream, "{head}\r\n\r\n<h1>Not found</h1>");
        }
    });
    url
}

#[test]
#[ignore = "needs Chromium"]
fn answers_pages_and_addresses_are_graded_as_a_reader_sees_them() {
    let scratch = task_with(
        r#"site = "site"
        url = "café.html"
        checks = [
            { answer_word = "да" },
            { answer_word = "5" },
            { answer_word = "straße" },
            { page_contains = "Total 5 kettles" },
            { page_contains = "Total 6" },
            { page_contains = "crème" },
            { script = "dessert == 'brûlée'" },
            { url_contains = "café" },
            { script = "document.querySelector('#absent').checked" },
            { script = "JSON.parse('')" },
        ]"#,
    );
    let page = "<p>Total&nbsp;5<br>ket&shy;tles, crème<script src=a.js></script>";
    scratch.write("site/café.html", page);
    scratch.write("site/a.js", "dessert = 'brûlée'");
    assert_eq!(
        graded(&scratch, "никогда 12.5 STRASSE"),
        json!([
            false, false, true, true, false, true, true, true, false, false
        ])
    );
}

#[test]
#[ignore = "needs Chromium"]
fn a_script_that_does_not_compile_is_refused_before_any_call() {
    let scratch = Scratch::new();
    scratch.write("task.toml", task("t", "<p>Page", "script = 'a ==='"));
    assert_refused_unpaid(&scratch, "agent task.toml", "`t` has a script in `checks`");

    let scratch = with_plan(PLAN, 3);
    let last = task("last", "<p>Page", ANSWER_IS_OK) + "setup = [{ script = 'go(' }]";
    scratch.write("tasks.toml", scratch.read("tasks.toml") + &last);
    let mock = Mock::start(|_| say("ok"));
    let run = format!("experiment run plan.toml {}", mock.base_url());
    scratch.refuses(&run, "`last` has a script in `setup`");
    assert!(mock.seen().is_empty());
}

#[test]
#[ignore = "needs Chromium"]
fn a_selector_that_can_match_nothing_is_an_error_and_no_failure() {
    let scratch = Scratch::new();
    let check = r#"script = "document.querySelector('p[') != null""#;
    scratch.write("task.toml", task("t", "<p>Page", check));
    let mock = Mock::start(|_| say("ok"));
    let result = scratch.expect(3, &format!("agent task.toml {}", mock.flags("openai/m")));
    assert_mentions(&result["error"], "correct the script");
}

#[test]
fn a_page_that_the_site_lacks_is_refused_on_loading() {
    for keys in ["url = 'shpo.html?a=1'", "setup = [{ open = 'shpo.html' }]"] {
        let scratch = task_with(&format!(
            "site = 'site'\n{keys}\nchecks = [{{ {ANSWER_IS_OK} }}]"
        ));
        scratch.write("site/index.html", "<p>Shop");
        assert_refused_unpaid(&scratch, "agent task.toml", "shpo.html");
    }
}

#[test]
#[ignore = "needs Chromium"]
fn a_start_page_that_is_not_found_is_never_the_agents_failure() {
    let url = server_with_no_pages();
    let keys = format!("url = '{url}'\nchecks = [{{ {ANSWER_IS_OK} }}]");
    assert_refused_unpaid(&task_with(&keys), "agent task.toml", "HTTP 404");

    // A reset might have made the page, so this is known only once the trial has started.
    let scratch = task_with(&format!("{keys}\nreset = [{{ script = '1' }}]"));
    let mock = Mock::start(|_| say("ok"));
    let model = mock.flags("openai/m");
    let result = scratch.expect(3, &format!("agent task.toml --agent-opens-page {model}"));
    assert_mentions(&result["error"], "HTTP 404");
    assert!(mock.seen().is_empty());
}

#[test]
fn a_fit_for_another_model_screen_or_size_is_refused() {
    let scratch = Scratch::new();
    scratch.write("task.toml", task("t", "<p>Page", ANSWER_IS_OK));
    let mock = Mock::start(answer_in_pixels);
    let fitted = mock.flags("openai/m");
    let sizes = "--screen 400x800@2 --max-edge 800";
    let calibrate = format!("calibrate --measure pointing --charts 2 --out fit {sizes} {fitted}");
    scratch.write("fit.json", scratch.run(&calibrate).json.to_string());

    let other = mock.flags("openai/other");
    for fit in ["fit", "fit.json"] {
        let agent = format!("agent task.toml --calibration {fit}");
        for (flags, naming) in [
            (format!("{sizes} {other}"), "made for openai/m"),
            (format!("{sizes} {fitted} --detail low"), "--detail"),
            (
                format!("--screen 800x1600@1 --max-edge 800 {fitted}"),
                "made on the screen",
            ),
            (
                format!("--screen 400x800@2 --max-edge 600 {fitted}"),
                "no pointing fit at 300x600",
            ),
        ] {
            scratch.refuses(&format!("{agent} {flags}"), naming);
        }
    }
}

#[test]
#[ignore = "needs Chromium and .ci/tools"]
fn a_fit_must_be_of_the_size_that_a_server_really_sends() {
    let scratch = Scratch::new();
    scratch.write("task.toml", task("t", "<p>Page", ANSWER_IS_OK));
    let pointing = json!({
        "convention": "pixels",
        "order": "xy",
        "correction": [1, 1],
        "offset": [0, 0],
    });
    let fit = json!({"capture": "mcp", "settings": [{"sent": [31, 64], "pointing": pointing}]});
    scratch.write("fit.json", fit.to_string());
    let mock = Mock::start(|_| say("ok"));
    let model = mock.flags("openai/m");
    let server = fake_server("phoneshell");
    let line = format!("agent task.toml --calibration fit.json {model} {server}");
    scratch.refuses(&line, "but the server sends");
}

#[test]
#[ignore = "needs Chromium"]
fn commands_beside_the_task_file_reset_grade_and_verify_a_stop() {
    let scratch = Scratch::new();
    scratch.write(
        "app/task.toml",
        "[[task]]
         id = 't'
         instruction = 'Go.'
         html = 'Orders'
         reset = [{ command = ['rm', '-f', 'ordered'] }]
         checks = [
             { command = ['test', '-e', 'ordered'] },
             { command = ['test', 'ok', '=', '{answer}'] },
         ]",
    );
    scratch.write("app/ordered", "");
    let ordered = scratch.path("app/ordered");
    let calls = std::sync::atomic::AtomicUsize::new(0);
    // The first claim is false, and the second is true.
    let mock = Mock::start(move |_| {
        if calls.fetch_add(1, std::sync::atomic::Ordering::Relaxed) == 1 {
            std::fs::write(&ordered, "").unwrap();
        }
        say("ok")
    });
    let model = mock.flags("openai/m");
    let line = format!("agent app/task.toml --max-edge 256 --policy verify-stop:by=device {model}");
    let result = scratch.expect(0, &line);
    assert_eq!(result["steps"], 2);
    assert_eq!(result["interventions"][0]["kind"], "rejected");

    scratch.edit("app/task.toml", "'rm', '-f'", "'touch'");
    scratch.edit("app/task.toml", "'{answer}'", "'ok'");
    assert_refused_unpaid(&scratch, "agent app/task.toml", "hold before the agent");
}
