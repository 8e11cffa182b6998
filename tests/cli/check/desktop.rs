//! A real X server, with Chromium, scrot and xdotool.

use std::io::{BufRead, BufReader};
use std::process::{Child, Stdio};

use serde_json::{Value, json};

use super::{codes, happened};
use crate::mock::{Answer, Mock};
use crate::support::{Ran, Scratch, assert_mentions, assert_near, list};
use crate::tools::{chromium_flags, command, python, quoted};

const KIOSK: &str = "--kiosk --window-position=0,0 --window-size=1920,1080";
const WINDOW: &str = "--window-position=700,200 --window-size=1000,760";
const SCREENSHOT: &str = "--screenshot 'scrot -o {out}'";
const CLICK: &str = "--click 'xdotool mousemove {x} {y} click 1'";
const SCROLL: &str = r#"--scroll 'sh -c "xdotool click --repeat 3 $(($0 > 0 ? 5 : 4))" {dy}'"#;

const GESTURES: &str = "--double-click 'xdotool mousemove {x} {y} click --repeat 2 1' \
    --move 'xdotool mousemove {x} {y}' \
    --drag 'xdotool mousemove {x} {y} mousedown 1 mousemove {to_x} {to_y} mouseup 1' \
    --zoom 'scrot -a {x},{y},{width},{height} -o {out}'";

/// 1920x1080, with no window manager.
struct Desktop {
    server: Child,
    display: String,
    scratch: Scratch,
}

impl Desktop {
    fn start() -> Self {
        let mut xvfb = command("Xvfb -displayfd 1 -nolisten tcp -noreset -screen 0 1920x1080x24");
        let mut server = xvfb.stdout(Stdio::piped()).spawn().unwrap();
        let mut number = String::new();
        let mut output = BufReader::new(server.stdout.take().unwrap());
        output.read_line(&mut number).unwrap();
        Self {
            server,
            display: format!("DISPLAY=:{}", number.trim()),
            scratch: Scratch::new(),
        }
    }

    fn run(&self, command: &str, window: &str, flags: &str) -> Ran {
        let open = format!("--open '{}'", browser(window));
        self.scratch
            .run(&format!("{} {command} {open} {flags}", self.display))
    }

    #[track_caller]
    fn check(&self, status: i32, window: &str, flags: &str) -> Value {
        let ran = self.run("check", window, flags);
        assert_eq!(ran.status, status, "{:#}\n{}", ran.json, ran.stderr);
        ran.json
    }
}

impl Drop for Desktop {
    fn drop(&mut self) {
        // Killed, it would leave its lock file.
        let id = rustix::process::Pid::from_child(&self.server);
        rustix::process::kill_process(id, rustix::process::Signal::TERM).unwrap();
        self.server.wait().unwrap();
    }
}

fn browser(window: &str) -> String {
    let flags = chromium_flags().join(" ");
    // The type of run keeps a bar of warnings off the page.
    format!(
        "chromium {flags} --test-type --no-first-run --disable-gpu --no-proxy-server \
         --hide-crash-restore-bubble --user-data-dir=profile {window} {{url}}"
    )
}

#[track_caller]
fn assert_round_trip(result: &Value, expected: f64) {
    for axis in list(&result["round_trip"]) {
        assert_near(axis, expected, 0.003);
    }
}

#[test]
#[ignore = "needs Chromium and .ci/tools"]
fn a_clean_desktop_passes_and_its_user_is_warned_of_the_mouse() {
    let flags = format!("{SCREENSHOT} {CLICK} {SCROLL} {GESTURES}");
    let ran = Desktop::start().run("check", KIOSK, &flags);
    assert_eq!(ran.status, 0, "{:#}\n{}", ran.json, ran.stderr);
    assert_round_trip(&ran.json, 1.0);
    assert_eq!(codes(&ran.json), [""; 0]);
    assert_eq!(list(&ran.json["later_screenshots"]).len(), 2);
    assert_eq!(
        ran.json["not_offered"],
        json!(["scroll sideways", "resize"])
    );
    assert_eq!(ran.json["not_tried"], json!([]));
    assert_mentions(ran.stderr, "The mouse will move");
}

#[test]
#[ignore = "needs Chromium and .ci/tools"]
fn a_shrunk_screenshot_is_a_fault_until_its_factor_is_applied() {
    let desktop = Desktop::start();
    let shrink = format!("{} {{out}} {{out}} 1280", python("clients/shrink.py"));
    let screenshot = json!(format!("sh -c \"scrot -o {{out}} && {shrink}\""));
    let shrunk = desktop.check(1, KIOSK, &format!("--screenshot {screenshot} {CLICK}"));
    assert_eq!(shrunk["delivered"], json!([1280, 720]));
    assert_round_trip(&shrunk, 0.667);
    assert_eq!(codes(&shrunk), ["click_scale"]);
    assert_mentions(&shrunk["findings"][0]["fix"], "by 1.50");

    let scaled = r#"--click 'sh -c "xdotool mousemove $(({x} * 3 / 2)) $(({y} * 3 / 2)) click 1"'"#;
    assert_round_trip(
        &desktop.check(0, KIOSK, &format!("--screenshot {screenshot} {scaled}")),
        1.0,
    );
}

#[test]
#[ignore = "needs Chromium and .ci/tools"]
fn a_window_is_found_and_no_click_follows_one_that_missed_it() {
    let desktop = Desktop::start();
    let sound = desktop.check(0, WINDOW, &format!("{SCREENSHOT} {CLICK}"));
    assert_round_trip(&sound, 1.0);
    assert_eq!(codes(&sound), ["bars"]);

    let elsewhere = "--click 'sh -c \"echo {x} {y} >> clicks\"'";
    let drag = "--drag 'sh -c \"echo {x} {y} {to_x} {to_y} >> clicks\"'";
    let lost = desktop.check(
        1,
        WINDOW,
        &format!("{SCREENSHOT} {elsewhere} {SCROLL} {drag}"),
    );
    assert_eq!(codes(&lost), ["bars", "clicks_lost"]);
    assert_eq!(desktop.scratch.read("clicks").lines().count(), 1);
    assert_eq!(lost["scrolled_pt"], Value::Null);

    // With no click, nothing shows that the pointer is over the page.
    let scroll = "--scroll 'touch scrolled'";
    let image_only = desktop.check(0, WINDOW, &format!("{SCREENSHOT} {scroll}"));
    assert_eq!(image_only["not_tried"], json!(["scroll"]));
    assert!(!desktop.scratch.path("scrolled").exists());
    assert_eq!(image_only["clicks_checked"], false);
}

#[test]
#[ignore = "needs Chromium and .ci/tools"]
fn a_second_monitors_screenshot_needs_its_origin_added_to_clicks() {
    let desktop = Desktop::start();
    let on_right_half = "--window-position=960,0 --window-size=960,1080";
    let screenshot = "--screenshot 'scrot -a 960,0,960,1080 -o {out}'";
    let unconverted = desktop.check(1, on_right_half, &format!("{screenshot} {CLICK}"));
    assert_eq!(codes(&unconverted), ["bars", "click_offset"]);
    assert_mentions(&unconverted["findings"][1]["fix"], "Add (960, 0)");

    let adds = r#"--click 'sh -c "xdotool mousemove $(({x} + 960)) {y} click 1"'"#;
    assert_round_trip(
        &desktop.check(0, on_right_half, &format!("{screenshot} {adds}")),
        1.0,
    );
}

#[test]
#[ignore = "needs Chromium and .ci/tools"]
fn computer_use_mcp_scrolls_sideways_the_wrong_way_until_its_directions_are_swapped() {
    let desktop = Desktop::start();
    let server = quoted("target/tools/agents/node_modules/computer-use-mcp/dist/main.js");
    let result = desktop.check(1, KIOSK, &format!("--mcp computer-use -- node {server}"));
    assert_eq!(result["delivered"], json!([1464, 823]));
    assert_round_trip(&result, 1.0);
    assert_eq!(codes(&result), ["scroll_direction"]);
    assert_mentions(&result["findings"][0]["fix"], "the sign of horizontal");
    assert_eq!(result["not_tried"], json!([]));

    let swap = r#"sed -u 's/"left:/"@:/; s/"right:/"left:/; s/"@:/"right:/'"#;
    desktop
        .scratch
        .write("swapped.sh", format!("{swap} | node {server}"));
    let mended = desktop.check(0, KIOSK, "--mcp computer-use -- sh swapped.sh");
    assert_eq!(happened(&mended, "scroll")[1], "right 360 pt");
}

#[test]
#[ignore = "needs Chromium and .ci/tools"]
fn a_desktop_can_be_calibrated() {
    let command = "calibrate --model none --charts 2 --max-edge 1280";
    let result = Desktop::start().run(command, WINDOW, SCREENSHOT).json;
    assert_eq!(result["screen"], "1920x1080@1", "{result}");
    assert_eq!(result["settings"][0]["sent"], json!([1280, 720]));
    assert_eq!(result["settings"][0]["observer"]["markers_found"], 36);
}

#[test]
#[ignore = "needs Chromium and .ci/tools"]
fn an_agent_and_an_experiment_act_on_a_desktop() {
    let desktop = Desktop::start();
    let scratch = &desktop.scratch;
    scratch.write(
        "task.toml",
        r#"[[task]]
           id = "press"
           instruction = "Press it."
           html = "<button style='margin: 400px; width: 400px; height: 200px' onclick='this.remove()'>"
           checks = [{ script = "!document.querySelector('button')" }]"#,
    );
    // It aims at the button as an image of 960 pixels shows it.
    let mock = Mock::start(|request| match request.earlier_calls() {
        0 => Answer::Call("click", json!({"x": 300, "y": 250})),
        _ => Answer::Call("done", json!({"answer": ""})),
    });
    let model = mock.flags("openai/m");
    let agent = format!("agent task.toml --max-edge 960 {model}");
    let ran = desktop.run(&agent, KIOSK, &format!("{SCREENSHOT} {CLICK}"));
    assert_eq!(
        ran.json["outcome"], "passed",
        "{}\n{}",
        ran.json, ran.stderr
    );

    scratch.write(
        "plan.toml",
        format!(
            r#"hypothesis = "The click lands only at 960."
               tasks = ["task.toml"]
               screen = "1920x1080@1"
               incomplete_pairs = "exclude"
               arm = [{{ name = "A", path = {{ max_edge = 960 }} }}, {{ name = "B", path = {{ max_edge = 1920 }} }}]
               primary = {{ arms = ["A", "B"] }}
               decision = [{{ name = "yes", when = [{{ arm = "A", at_least = 1 }}, {{ arm = "B", at_most = 0 }}] }}]

               [device]
               open = "{}"
               screenshot = "scrot -o {{out}}"
               click = "xdotool mousemove {{x}} {{y}} click 1""#,
            browser(KIOSK)
        ),
    );
    let verdict = scratch.expect(
        0,
        &format!("{} experiment run plan.toml {model}", desktop.display),
    );
    assert_eq!(verdict["verdict"], "yes");
}

#[test]
fn commands_that_make_no_device_are_refused() {
    let scratch = Scratch::new();
    for (flags, naming) in [
        (SCREENSHOT, "needs both `open` and `screenshot`"),
        ("--open 'b {url}' --click 'c {x} {y}'", "needs both"),
        ("--open b --screenshot s", "lacks {url}"),
        (
            "--open 'b {url}' --screenshot s --click 'c {x}'",
            "lacks {y}",
        ),
        (
            "--open 'b {url}' --screenshot s --click 'c {x} {y}' --drag 'd {x} {y}'",
            "lacks {to_x}",
        ),
        (
            "--open 'b {url}' --screenshot s --capture adb",
            "a device of its own",
        ),
        (
            "--mcp computer-use -- server",
            "has no tool that opens a page",
        ),
    ] {
        scratch.refuses(&format!("check {flags}"), naming);
    }
    let failed = scratch.expect(
        3,
        "check --screenshot s --open 'sh -c \"echo No display >&2; exit 1\" {url}'",
    );
    assert_mentions(&failed["error"], "No display");
}

#[test]
#[ignore = "needs Chromium and .ci/tools"]
fn a_window_that_is_still_growing_at_the_first_chart_has_no_bars() {
    let desktop = Desktop::start();
    let grow = "xdotool search --onlyvisible --name Chart windowsize 1919 1079; true";
    desktop
        .scratch
        .write("shoot.sh", format!("scrot -o \"$1\"; {grow}"));
    let small = KIOSK.replace("1920,1080", "1500,900");
    let result = desktop.check(0, &small, "--screenshot 'sh shoot.sh {out}'");
    assert_eq!(codes(&result), [""; 0]);
}
