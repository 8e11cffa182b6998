//! Pages that ask, answer late, keep moving and remember.

use std::io::{BufRead, BufReader, Write};
use std::net::TcpListener;
use std::time::Duration;

use serde_json::{Value, json};

use super::{Call, play, recorded_steps};
use crate::mock::{Answer, Mock};
use crate::scripted::{ANSWER_IS_OK, id_of, say, tap, task};
use crate::support::{Scratch, assert_lacks, assert_mentions, number};
use crate::tools::{Phone, devtools, playwright};

const ASKING: &str = "<p id=p>Nothing</p>\
    <button onclick=\"p.textContent = confirm('Delete all?') ? 'Deleted' : 'Kept'\">Clear</button>\
    <button onclick=\"p.textContent = 'Hi ' + prompt('Name?', 'Al')\">Greet</button>\
    <script>onbeforeunload = event => event.preventDefault()</script>";
const PLAIN_BUTTONS: &str = "<style>button { all: unset; display: block; margin: 40px }</style>";

fn tapping(id: usize) -> Call {
    ("tap", json!({"id": id}))
}

fn answering(accept: bool) -> Call {
    ("answer_dialog", json!({"accept": accept}))
}

/// Each of its replies comes after the number of milliseconds that the path gives.
fn slow_server() -> String {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let origin = format!("http://{}", listener.local_addr().unwrap());
    let reply = |mut stream: std::net::TcpStream| {
        let lines = BufReader::new(&stream).lines().map_while(Result::ok);
        let head: Vec<String> = lines.take_while(|line| !line.is_empty()).collect();
        let path = head.first()?.split(['/', ' ']).nth(2)?;
        std::thread::sleep(Duration::from_millis(path.parse().ok()?));
        let sent = "HTTP/1.1 200 OK\r\naccess-control-allow-origin: *\r\n\r\nIt has gone";
        stream.write_all(sent.as_bytes()).ok()
    };
    std::thread::spawn(move || {
        for stream in listener.incoming().flatten() {
            std::thread::spawn(move || reply(stream));
        }
    });
    origin
}

fn assert_the_model_answers_dialogs(scratch: &Scratch, device: &str) {
    scratch.write("task.toml", task("t", ASKING, "page_contains = 'Kept'"));
    let mock = Mock::start(|request| {
        let (name, arguments) = match request.number {
            0 | 3 | 9 => tapping(id_of(request, "Clear").unwrap()),
            1 => ("back", json!({})),
            2 | 8 => answering(false),
            4 => answering(true),
            5 => tapping(id_of(request, "Greet").unwrap()),
            6 => ("answer_dialog", json!({"accept": true, "text": "Bo"})),
            7 => ("back", json!({})),
            _ => return say("ok"),
        };
        Answer::Call(name, arguments)
    });
    let model = mock.flags("openai/m");
    scratch.expect(0, &format!("agent task.toml --out run {model} {device}"));

    let steps = recorded_steps(scratch);
    let told = |step: usize| steps[step]["sent_text"].to_string();
    assert_mentions(told(1), "Delete all?");
    assert_eq!(
        steps[1]["offered"]["tools"],
        json!(["answer_dialog", "done"])
    );
    assert_mentions(told(2), "must be answered first");
    assert_mentions(told(3), "Kept");
    assert_mentions(told(5), "Deleted");
    assert_mentions(told(7), "Hi Bo");
    assert_mentions(told(8), "whether to leave");
    assert_mentions(told(9), "Hi Bo");
}

#[test]
#[ignore = "needs Chromium"]
fn only_the_model_says_yes_to_a_dialog() {
    assert_the_model_answers_dialogs(&Scratch::new(), "--screen 400x300@1");
}

#[test]
#[ignore = "needs Chromium and .ci/tools"]
fn only_the_model_says_yes_to_a_dialog_on_playwrights_server() {
    let scratch = Scratch::new();
    let device = format!("--mcp playwright -- {}", playwright(&scratch, 86));
    assert_the_model_answers_dialogs(&scratch, &device);
}

#[test]
#[ignore = "needs Chromium and .ci/tools"]
fn only_the_model_says_yes_to_a_dialog_on_the_devtools_server() {
    let device = format!("--screen wxga --mcp chrome-devtools -- {}", devtools(13));
    assert_the_model_answers_dialogs(&Scratch::new(), &device);
}

/// The page has a long poll, a request that answers in 3 s, and a timer that does.
fn assert_waits_for_answers_alone(line_for: impl Fn(&str) -> String) {
    let server = slow_server();
    let page = format!(
        "<button onclick=\"fetch('{server}/3000/send').then(r => r.text())\
         .then(text => p.textContent = text)\">Send</button><p id=p>Ready</p>\
         <button onclick=\"p.textContent = 'Saving'; \
         setTimeout(() => p.textContent = 'Saved', 3000)\">Save</button>\
         <script>setTimeout(() => fetch('{server}/100000/poll'), 1000)</script>"
    );
    let scratch = Scratch::new();
    scratch.write("task.toml", task("t", &page, "page_contains = 'Saved'"));
    let mock = Mock::start(|request| match request.number {
        0 => tap(request, "Send").unwrap(),
        1 => tap(request, "It has gone").unwrap_or(say("too soon")),
        2 => tap(request, "Save").unwrap(),
        _ => say("ok"),
    });
    let line = format!("agent task.toml --out run {}", mock.flags("openai/m"));
    scratch.expect(0, &line_for(&line));
    // To wait for the poll would take 10 s.
    assert!(number(&recorded_steps(&scratch)[1]["seconds"]) < 9.0);
}

#[test]
#[ignore = "needs Chromium"]
fn a_late_answer_is_waited_for_and_a_long_poll_is_not() {
    assert_waits_for_answers_alone(|line| format!("{line} --screen 400x300@1"));
}

#[test]
#[ignore = "needs Chromium and .ci/tools"]
fn a_late_answer_is_waited_for_on_a_phone() {
    let phone = Phone::start("adb");
    assert_waits_for_answers_alone(|line| phone.runs(line));
}

fn changes(steps: &[Value]) -> Value {
    steps.iter().map(|step| step["changed"].clone()).collect()
}

#[test]
#[ignore = "needs Chromium"]
fn a_clock_or_an_animation_hides_neither_a_loop_nor_a_change() {
    let clock = "<p id=c></p><script>\
        const tick = () => c.textContent = Date(); tick(); setInterval(tick, 1000)</script>";
    let spinner = "<style>@keyframes turn { to { rotate: 1turn } }</style>\
        <div style='width: 30px; height: 30px; background: conic-gradient(red, blue); \
        animation: turn 1.37s linear infinite'></div>";
    let buttons = "<button>Dead</button><button onclick='this.textContent++'>1</button>";
    for moving in [clock, spinner] {
        let page = format!("{PLAIN_BUTTONS}{buttons}{moving}");
        let flags = "--screen 600x400@1 --policy notice:after=2";
        let steps = play(&page, flags, [1, 1, 2, 2, 1].map(tapping).into());
        let expected = json!([false, false, true, true, false, null]);
        assert_eq!(changes(&steps), expected, "{moving}");
        assert_mentions(&steps[2]["sent_text"], "2 times in a row");
    }
}

#[test]
#[ignore = "needs Chromium and .ci/tools"]
fn nothing_that_a_trial_stores_reaches_the_next_on_a_phone() {
    let scratch = Scratch::new();
    let page = "<p id=p>Wait</p><script>\
        const opening = indexedDB.open('data');\
        let isNew = false;\
        opening.onupgradeneeded = () => isNew = true;\
        opening.onsuccess = () => {\
            p.textContent = isNew && !document.cookie ? 'Clean' : 'Used';\
            document.cookie = 'basket=full';\
        }</script>";
    scratch.write("site/shop/index.html", page);
    scratch.write("site/index.html", "<a href=shop/>Shop</a>");
    let task = "[[task]]\nid = 't'\ninstruction = 'Go.'\nsite = 'site'\n";
    scratch.write(
        "task.toml",
        format!("{task}checks = [{{ {ANSWER_IS_OK} }}]"),
    );
    let phone = Phone::start("adb");
    let port = crate::tools::free_port();
    for run in ["first", "second"] {
        let mock = Mock::start(|request| tap(request, "Shop").unwrap_or(say("ok")));
        let model = mock.flags("openai/m");
        let line = format!("agent task.toml --out {run} --serve-on 127.0.0.1:{port} {model}");
        scratch.expect(0, &phone.runs(&line));
        assert_mentions(mock.seen()[1].text(), "Clean");
    }
}

#[test]
#[ignore = "needs Chromium and .ci/tools"]
fn a_servers_cookies_do_not_cross_from_arm_to_arm() {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let address = listener.local_addr().unwrap();
    std::thread::spawn(move || {
        for mut stream in listener.incoming().flatten() {
            let page = "HTTP/1.1 200 OK\r\ncontent-type: text/html\r\n\r\n<p id=p></p><script>\
                p.textContent = document.cookie || 'Clean'; \
                document.cookie = 'basket=full; max-age=999'</script>";
            std::thread::spawn(move || {
                let lines = BufReader::new(&stream).lines().map_while(Result::ok);
                lines.take_while(|line| !line.is_empty()).for_each(drop);
                stream.write_all(page.as_bytes())
            });
        }
    });
    let scratch = Scratch::new();
    let task = format!("[[task]]\nid = 't'\ninstruction = 'Go.'\nurl = 'http://{address}/'\n");
    scratch.write(
        "tasks.toml",
        format!("{task}checks = [{{ {ANSWER_IS_OK} }}]"),
    );
    let server = json!(shlex::split(
        &playwright(&scratch, 86).replace("--isolated", "")
    ));
    let plan = format!(
        "hypothesis = 'Alike.'\ntasks = ['tasks.toml']\nscreen = '400x300@1'\n\
         incomplete_pairs = 'exclude'\nmodel = {{ name = 'openai/m' }}\n\
         primary = {{ arms = ['a', 'b'] }}\n\
         arm = [{{ name = 'a', image = false, policy = ['notice'] }}, {{ name = 'b', image = false }}]\n\
         decision = [{{ name = 'b wins', when = [{{ better = 'b', than = 'a' }}] }}]\n\
         device = {{ mcp = 'playwright', server = {server} }}\n"
    );
    scratch.write("plan.toml", plan);
    let mock = Mock::start(|_| say("ok"));
    let model = mock.flags("openai/m");
    let ran = scratch.run(&format!("experiment run plan.toml --out run {model}"));
    assert_eq!(mock.seen().len(), 2, "{} {}", ran.stderr, ran.json);
    for request in mock.seen() {
        assert_lacks(request.text(), "basket");
    }
}
