//! `listen -- COMMAND`. Where the command only waits, the test itself plays the agent and its page.

mod actions;
mod forms;
mod named_model;
mod one_judge;

use base64::prelude::{BASE64_STANDARD, Engine};
use image::{Rgb, RgbImage, imageops};
use serde_json::{Value, json};

use crate::listening::{Ended, Listening, asking, picture};
use crate::support::{
    EXIT_STATUS, Scratch, assert_lacks, assert_mentions, assert_near, codes, list, string,
    wait_until,
};

const PROMPT: &str = "Reply with Action: click(start_box='(x,y)'), or finished().";
const WAITS: &str = "sh -c 'until [ -e over ]; do sleep 0.05; done'";

/// An agent with no history.
struct Agent {
    model: &'static str,
    /// How often it asks before it acts.
    calls_a_click: usize,
    /// In points.
    page: [f64; 2],
    scale: u32,
    /// What it does to an answer before clicking.
    convert: fn(f64, f64) -> [f64; 2],
    /// What it does to a screenshot, given the chart's number.
    deliver: fn(Vec<u8>, usize) -> Vec<u8>,
}

const SOUND: Agent = Agent {
    model: "m",
    calls_a_click: 1,
    page: [800.0, 600.0],
    scale: 1,
    convert: |x, y| [x, y],
    deliver: |file, _| file,
};

impl Agent {
    fn run(&self, scratch: &Scratch, flags: &str) -> Ended {
        let _ = std::fs::remove_file(scratch.path("over"));
        let listening = Listening::start(scratch, &format!("{flags} -- {WAITS}"));
        let report = |what: Value| listening.post("/.optotype/report", what);
        let [width, height] = self.page;
        let mut chart = 0;
        loop {
            let file = captured(
                &listening,
                chart,
                &format!("{width}x{height}@{}", self.scale),
            );
            report(json!({"kind": "drawn", "chart": chart}));
            let shot = picture(&(self.deliver)(file, chart));
            let mut request = asking(PROMPT, vec![shot]);
            request["model"] = self.model.into();
            let ask = |_| listening.chat(request.clone())["content"].to_string();
            let said = Vec::from_iter((0..self.calls_a_click).map(ask)).remove(0);
            let numbers = said
                .split(['(', ',', ')'])
                .filter_map(|word| word.parse().ok());
            let [x, y] = Vec::from_iter(numbers)[..] else {
                assert_mentions(&said, "Action: finished()");
                break;
            };
            let [x, y] = (self.convert)(x, y);
            if x < width && y < height {
                report(json!({"kind": "click", "at": {"x": x, "y": y}}));
                chart += 1;
            }
        }
        scratch.write("over", "");
        listening.end()
    }
}

/// Part of the chart is clear, and a browser shows its own white there.
fn over_white(file: &[u8]) -> Vec<u8> {
    let decoded = image::load_from_memory(file).unwrap();
    let mut pixels = decoded.to_rgb8();
    let with_alpha = decoded.into_rgba8();
    let pairs = pixels
        .as_chunks_mut::<3>()
        .0
        .iter_mut()
        .zip(with_alpha.as_chunks::<4>().0);
    for (pixel, source) in pairs {
        if source[3] == 0 {
            *pixel = [255; 3];
        }
    }
    optotype_image::encode_png_quickly(&pixels).bytes.to_vec()
}

fn captured(listening: &Listening, chart: usize, screen: &str) -> Vec<u8> {
    over_white(&listening.get(&format!("/picture/{chart}/{screen}")))
}

fn resized(file: &[u8], width: u32, height: u32) -> Vec<u8> {
    let pixels = image::load_from_memory(file)
        .unwrap()
        .thumbnail_exact(width, height);
    let mut png = std::io::Cursor::new(Vec::new());
    pixels.write_to(&mut png, image::ImageFormat::Png).unwrap();
    png.into_inner()
}

#[test]
fn a_sound_agent_passes_and_is_then_held_to_its_baseline() {
    let scratch = Scratch::new();
    let ended = SOUND.run(
        &scratch,
        "--save-baseline base.json --junit j.xml --markdown m.md",
    );
    let summary = ended.summary(0);
    assert_near(&summary["round_trip"][0], 1.0, 0.003);
    assert_eq!(list(&summary["clicks"]).len(), 6);
    assert!(codes(summary).is_empty(), "{summary}");
    assert_mentions(
        scratch.read("j.xml"),
        r#"name="optotype.listen" tests="1" failures="0""#,
    );
    assert_mentions(
        scratch.read("m.md"),
        "Round trip: 1.00 across and 1.00 down",
    );

    let stretches = Agent {
        convert: |x, y| [x * 800.0 / 700.0, y * 600.0 / 450.0],
        deliver: |file, _| resized(&file, 700, 450),
        ..SOUND
    };
    let ended = stretches.run(&scratch, "--clicks 2 --baseline base.json");
    let summary = ended.summary(1);
    assert_eq!(codes(summary), ["stretched", "regression"]);
    assert_eq!(summary["findings"][0]["severity"], "note");
    scratch.refuses("check --baseline base.json", "not a baseline of `check`");
}

#[test]
fn every_click_at_three_times_its_target_still_lands_on_the_page() {
    let ended = Agent { scale: 3, ..SOUND }.run(&Scratch::new(), "--clicks 4");
    let summary = ended.summary(1);
    assert_eq!(codes(summary), ["pixels_as_points"]);
    assert_eq!(list(&summary["clicks"]).len(), 4);
    assert_near(&summary["round_trip"][1], 3.0, 0.02);
}

#[test]
fn an_agent_that_shrinks_only_busy_pages_is_named() {
    let agent = Agent {
        deliver: |file, chart| match chart % 2 {
            0 => file,
            _ => resized(&file, 640, 480),
        },
        ..SOUND
    };
    let ended = agent.run(&Scratch::new(), "--clicks 2");
    assert_mentions(
        ended.summary(1),
        "arrives as 800x600, and a busy one arrives as 640x480",
    );
}

#[test]
fn with_no_click_it_says_how_far_the_agent_got_unless_none_is_wanted() {
    let scratch = Scratch::new();
    let never_clicks = Agent {
        convert: |_, _| [f64::MAX; 2],
        ..SOUND
    };
    let ended = never_clicks.run(&scratch, "--clicks 2");
    assert_eq!(
        codes(ended.summary(3)),
        ["clicks_lost", "clicks_not_measured"]
    );
    assert_mentions(ended.summary(3), "given 1 click,");

    let ended = never_clicks.run(&scratch, "--clicks 0");
    assert_eq!(ended.summary(0)["round_trip"], Value::Null);

    for flags in ["", "--clicks 0"] {
        let summary = scratch.expect(3, &format!("listen {flags} -- sh -c 'exit 7'"));
        let ending = format!("made no request. Then it ended ({EXIT_STATUS}: 7)");
        assert_mentions(&summary, &ending);
    }
    scratch.refuses("listen -- no-such-agent", "cannot be started");
}

#[test]
fn the_command_gets_our_addresses_and_none_of_the_users_keys() {
    let ran = Scratch::new().run(
        "OPENAI_API_KEY=sk-the-users-own ANTHROPIC_AUTH_TOKEN=the-users-own \
         listen -- sh -c 'echo \"page=$0 api=$1\"; env' {url} {base_url}",
    );
    let (_, rest) = ran.stderr.split_once("page=").unwrap();
    let (origin, _) = rest.split_once("/ api=").unwrap();
    assert_mentions(rest, &format!("api={origin}/v1\n"));
    assert_mentions(rest, &format!("OPENAI_BASE_URL={origin}/v1\n"));
    assert_mentions(rest, &format!("ANTHROPIC_BASE_URL={origin}\n"));
    assert_lacks(rest, "users-own");
    assert_eq!(ran.json["event"], "summary");
}

/// What a command prints under the stand-in, and what we say before it.
fn said_by(scratch: &Scratch, variables: &str, flags_and_command: &str) -> String {
    scratch
        .run(&format!("{variables} listen {flags_and_command}"))
        .stderr
}

#[test]
fn keys_of_any_vendor_are_withheld_unless_named_and_settings_are_not() {
    let keys = [
        "DB_PASSWORD=postgres",
        "NEWCO_KEY=own",
        "GATEWAY_AUTH=own",
        "OPENAI_CUSTOM_HEADERS='x-gate: own'",
        "NEWCO=nc_own4Zq81LmT0aXv93KdPw7",
        "NEWCO_URL=https://me:own@newco.invalid",
        r#"LLM_CONFIG='{"api_key": "own"}'"#,
        "NEWCO_KEY_FILE=/own",
        "AWS_SECRET_ACCESS_KEY=own",
        "AWS_PROFILE=own",
        "AWS_SHARED_CREDENTIALS_FILE=/own",
        "GOOGLE_APPLICATION_CREDENTIALS=/own",
        "ANTHROPIC_VERTEX_BASE_URL=https://me:own@gateway.invalid",
    ];
    let settings =
        "MODEL=claude-sonnet-4-5-20250929 MAX_THINKING_TOKENS=900 DISPLAY=:7 LIBS=/opt/postgresql";
    let variables = format!("{} {settings}", keys.join(" "));
    let scratch = Scratch::new();
    let said = said_by(&scratch, &variables, "-- env");
    let has =
        |said: &str, variable: &str| said.contains(&format!("\n{}\n", variable.replace('\'', "")));
    for key in keys {
        assert!(!has(&said, key), "{key}");
    }
    assert!(settings.split(' ').all(|setting| has(&said, setting)));
    assert_mentions(&said, "LLM_CONFIG, NEWCO, ");
    for moved in ["GOOGLE_VERTEX", "ANTHROPIC_VERTEX", "ANTHROPIC_BEDROCK"] {
        assert_mentions(&said, &format!("{moved}_BASE_URL=http://127.0.0.1:"));
    }

    let said = said_by(
        &scratch,
        &variables,
        "--pass-env NEWCO_KEY,AWS_PROFILE -- env",
    );
    let passed = Vec::from_iter(keys.into_iter().filter(|key| has(&said, key)));
    assert_eq!(passed, [keys[1], keys[8], keys[9], keys[10]]);
    scratch.refuses("listen --pass-env A=b -- env", "only a variable's name");
}

#[test]
fn keys_in_env_files_are_set_before_a_loader_can_and_their_settings_still_arrive() {
    let scratch = Scratch::new();
    scratch.write(".env.local", "OUTER_API_KEY=the-users-own");
    scratch.write("app/agent.sh", "env");
    scratch.write(
        "app/.env",
        "export NEWCO_API_KEY = 'the-users-own'\r\nMODEL=a b # why\nTITLE=\"${MODEL}!\"\n\
         OPENAI_BASE_URL=https://the-users-own.invalid\nSEARCH_API_KEY=passed",
    );
    let said = said_by(&scratch, "", "--pass-env SEARCH_API_KEY -- sh app/agent.sh");
    assert_lacks(&said, "users-own");
    for line in [
        "NEWCO_API_KEY=optotype-dummy-key",
        "OUTER_API_KEY=optotype-dummy-key",
        "PYTHON_DOTENV_DISABLED=1",
        "TITLE=a b!",
        "SEARCH_API_KEY=passed",
    ] {
        assert_mentions(&said, &format!("\n{line}\n"));
    }
}

#[test]
fn the_report_keeps_our_page_and_no_window_beside_it_or_over_it() {
    const PRIVATE: Rgb<u8> = Rgb([201, 3, 202]);
    let on_a_desktop = |file: Vec<u8>, _| {
        let mut desktop = RgbImage::from_pixel(1000, 700, PRIVATE);
        let page = image::load_from_memory(&file).unwrap().into_rgb8();
        imageops::replace(&mut desktop, &page, 150, 50);
        imageops::replace(
            &mut desktop,
            &RgbImage::from_pixel(30, 20, PRIVATE),
            600,
            400,
        );
        optotype_image::encode_png_quickly(&desktop).bytes.to_vec()
    };
    let agent = Agent {
        deliver: on_a_desktop,
        convert: |x, y| [x - 150.0, y - 50.0],
        ..SOUND
    };
    let scratch = Scratch::new();
    let ended = agent.run(&scratch, "--clicks 1");
    let report = scratch.report(string(&ended.summary(0)["report"]));

    let [_, picture] = Vec::from_iter(report.split("data:image/png;base64,"))[..] else {
        panic!("the report has no picture, or several");
    };
    let (data, rest) = picture.split_once('"').unwrap();
    let kept = image::load_from_memory(&BASE64_STANDARD.decode(data).unwrap()).unwrap();
    assert!(kept.to_rgb8().pixels().all(|pixel| *pixel != PRIVATE));
    assert_eq!((kept.width(), kept.height()), (800, 600));
    let place = Vec::from_iter(rest.split(['(', ')']).nth(1).unwrap().split(' '));
    assert_near(&place[4].parse().unwrap(), 150.0, 1.0);
    assert_near(&place[5].parse().unwrap(), 50.0, 1.0);
}

#[test]
fn a_screenshot_that_claudes_toolset_would_refuse_is_a_fault_until_the_fix_is_followed() {
    let scratch = Scratch::new();
    let summary = |screen: &str, toolset: Value, status: i32| {
        scratch.expect(0, &format!("render --screen {screen}@1 --out {screen}.png"));
        let data = BASE64_STANDARD.encode(scratch.bytes(&format!("{screen}.png")));
        let source = json!({"type": "base64", "media_type": "image/png", "data": data});
        let call =
            json!({"type": "tool_use", "id": "t", "name": "screenshot", "toolset_name": toolset});
        let shot = json!({"type": "image", "source": source});
        let result = json!({"type": "tool_result", "tool_use_id": "t", "content": [shot]});
        let request = json!({"model": "claude-sonnet-4-6", "messages": [
            {"role": "assistant", "content": [call]},
            {"role": "user", "content": [result]},
        ]});
        let listening = Listening::start(&scratch, &format!("--clicks 0 --requests 1 -- {WAITS}"));
        let (answered, _) = listening.post("/v1/messages", request);
        assert_eq!(answered, if status == 0 { 200 } else { 400 });
        listening.end().summary(status).clone()
    };
    let refused = summary("1440x900", json!("computer"), 1);
    assert_eq!(codes(&refused), ["provider_limit"]);
    assert_mentions(&refused["findings"][0]["fix"], "Send 1389x868");
    assert!(codes(&summary("1389x868", json!("computer"), 0)).is_empty());
    assert_eq!(
        codes(&summary("1440x900", Value::Null, 0)),
        ["provider_resizes"]
    );
}

#[test]
#[cfg_attr(windows, ignore = "needs Unix's signals")]
fn a_silent_agent_is_ended_with_its_children() {
    let scratch = Scratch::new();
    let agent = "sh -c 'setsid sleep 600 & echo $! > child; wait'";
    let summary = scratch.expect(3, &format!("listen --timeout 2 -- {agent}"));
    assert_mentions(summary, "silent for 2 s");
    let status = format!("/proc/{}/status", scratch.read("child").trim());
    wait_until(|| !std::fs::read_to_string(&status).is_ok_and(|it| it.contains("sleeping")));
}
