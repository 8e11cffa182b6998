//! `calibrate --pages`.

mod copies;
mod folders;
#[cfg(unix)]
mod reaching;

use std::net::SocketAddr;
use std::path::PathBuf;
use std::sync::{Arc, Mutex};

use axum::http::{StatusCode, Uri};
use axum::response::Html;
use serde_json::{Value, json};
use sha2::{Digest, Sha256};

use super::shots::centre_of;
use crate::mock::{Answer, Mock, of_each_image};
use crate::scripted::say;
use crate::support::{Scratch, assert_mentions, codes, list, number, string};

const SCREEN: &str = "--screen 800x600@1";

/// Each target has a colour of its own, and the switch is green when it is on.
const PAGE: &str = r#"<!doctype html><meta charset=utf-8>
<style>
  body { font: 20px sans-serif; margin: 20px }
  button { all: unset; display: block; margin: 30px 0; font-size: 16px }
  input { appearance: none; width: 40px; height: 24px; background: #ccc }
  input:checked { background: #0f0 }
</style>
<p>Orders that are still open</p>
<p style="font-size: 12px; color: #767676">Prices include tax<br>and delivery<br>in the city<br>but not<br>beyond</p>
<button style="width: 200px; height: 50px; background: #f00">Pay</button>
<button style="width: 18px; height: 18px; background: #00f" aria-label="Close"></button>
<label><input type=checkbox> Gift wrap</label>"#;

/// None of it can be seen, so none may set the need.
const UNSEEN: &str = r#"
<div style="font-size: 4px">
  <p hidden>hidden</p>
  <p style="visibility: hidden">invisible</p>
  <p style="opacity: 0">clear <a href=#>link</a></p>
  <p style="color: #fff">white on white</p>
  <p style="position: absolute; left: -9999px">far away</p>
  <a href=# style="position: absolute; width: 1px; height: 1px; overflow: hidden; clip: rect(0 0 0 0)">for readers</a>
  <details><summary style="display: none"></summary>folded</details>
  <div style="height: 0; overflow: hidden">clipped</div>
  <div style="position: relative">covered<div style="position: absolute; inset: -9px; background: #eee"></div></div>
</div>"#;

fn with_page(html: &str) -> Scratch {
    let scratch = Scratch::new();
    scratch.write("page.html", html);
    scratch
}

fn census_of(html: &str) -> Value {
    let line =
        format!("calibrate --pages page.html {SCREEN} --model none --charts 1 --max-edge 800");
    with_page(html).expect(0, &line)
}

/// The strings that a run has recorded for this very image, and the image's width.
fn recorded_strings(run: &std::path::Path, image: &[u8]) -> (Vec<Value>, f64) {
    let hash = format!("{:x}", Sha256::digest(image));
    let rows = std::fs::read_to_string(run.join("images.jsonl")).unwrap();
    let mut rows = rows
        .lines()
        .map(|line| serde_json::from_str::<Value>(line).unwrap());
    let row = rows
        .find(|row| string(&row["file"]).starts_with(&hash))
        .unwrap();
    (
        list(&row["lines"]).to_vec(),
        number(&row["info"]["size"][0]),
    )
}

/// It reads what arrives at 9 px or more, and finds targets and states by their colours.
fn scripted(run: PathBuf) -> Mock {
    Mock::start(move |request| {
        let text = request.text();
        if text.contains("Transcribe") {
            return of_each_image(request, |image| {
                let (lines, width) = recorded_strings(&run, image);
                let legible = lines
                    .iter()
                    .filter(|line| number(&line["pt"]) * width / 800.0 >= 9.0);
                Answer::Text(
                    legible
                        .map(|line| format!("{}\n", string(&line["text"])))
                        .collect::<String>()
                        + "?",
                )
            });
        }
        if text.contains("on or off") {
            return say(if centre_of([0, 255, 0], request).is_some() {
                "On."
            } else {
                "It is off."
            });
        }
        let colour = if text.contains("\"Pay\"") {
            [255, 0, 0]
        } else {
            [0, 0, 255]
        };
        match centre_of(colour, request) {
            Some((centre, _)) if text.contains("Click") => Answer::Text(json!(centre).to_string()),
            _ => say("7"),
        }
    })
}

#[test]
#[ignore = "needs Chromium"]
fn the_census_has_what_can_be_seen_and_sets_the_need() {
    let result = census_of(&format!("{PAGE}{UNSEEN}"));
    let pages = &result["pages"];
    assert_eq!(
        [
            &pages["smallest_text_pt"],
            &pages["smallest_target_pt"],
            &result["need_pt"]
        ],
        [12.0, 18.0, 12.0]
    );
    let sizes = Vec::from_iter(
        list(&pages["text_sizes"])
            .iter()
            .map(|size| number(&size["pt"])),
    );
    assert_eq!(sizes, [12.0, 16.0, 20.0]);
    // The lightest grey that WCAG's AA allows on white.
    // Strokes of 12 px are a little paler than their colour.
    assert!((3.5..=4.5).contains(&number(&pages["text_sizes"][0]["least_contrast"])));
    assert_eq!(pages["text_sizes"][0]["fonts"], json!(["sans-serif"]));
}

#[test]
#[ignore = "needs Chromium"]
fn text_is_measured_as_it_is_drawn_wherever_it_is() {
    let small = "<span style='font-size: 9px'>small print</span>";
    let cases = [
        "<p style='font-size: 18px; transform: scale(0.5)'>small print</p>".to_owned(),
        "<p style='font-size: 18px; zoom: 0.5'>small print</p>".into(),
        "<svg width=200 viewBox='0 0 400 50'><text y=30 font-size=18>small print</text></svg>"
            .into(),
        format!("<div><template shadowrootmode=open>{small}</template></div>"),
        format!("<div style='height: 1500px'></div>{small}"),
        format!(
            "<div style='height: 300px; overflow: auto'><div style='height: 700px'></div>{small}</div>"
        ),
        format!("{small}<div style='position: fixed; inset: 0; pointer-events: none'></div>"),
    ];
    for case in cases {
        let result = census_of(&format!("<!doctype html><p>Large words</p>{case}"));
        assert_eq!(
            [&result["pages"]["smallest_text_pt"], &result["need_pt"]],
            [9.0; 2],
            "{case}"
        );
    }
}

#[test]
#[ignore = "needs Chromium"]
fn a_sweep_reads_points_and_asks_states_and_its_truth_is_in_the_pixels() {
    let scratch = with_page(PAGE);
    let mock = scripted(scratch.path("run"));
    let line = format!(
        "calibrate --pages page.html {SCREEN} --max-edge 400,640,800 --charts 10 {} --out run",
        mock.flags("openai/m")
    );
    let planned = scratch.expect(0, &format!("{line} --dry-run"));
    let result = scratch.expect(0, &line);
    assert_eq!(result["recommended"], 640);
    assert_eq!(planned["calls"], mock.seen().len());
    let setting = &result["settings"][2];
    let count = |key: &str| ["hits", "items"].map(|what| number(&setting[key][what]));
    // Of three targets, one is boxed. It cannot read a box's number, nor find the checkbox.
    assert_eq!([count("states"), count("boxes")], [[1.0, 1.0], [0.0, 1.0]]);
    assert!([[1.0, 2.0], [2.0, 2.0]].contains(&count("targets")));

    let row = &scratch.rows("run/images.jsonl")[2];
    for request in mock.seen() {
        assert!(
            list(&row["lines"])
                .iter()
                .all(|line| !request.text().contains(string(&line["text"])))
        );
    }
}

#[test]
#[ignore = "needs Chromium"]
fn a_finished_run_asks_again_only_if_its_page_has_changed() {
    let scratch = with_page(PAGE);
    let mock = scripted(scratch.path("run"));
    let flags = format!(
        "{SCREEN} --max-edge 800 --charts 1 {}",
        mock.flags("openai/m")
    );
    let line = format!("calibrate --pages page.html {flags} --out run");
    scratch.expect(0, &line);
    let calls = mock.seen().len();
    scratch.expect(0, &line);
    assert_eq!(mock.seen().len(), calls);
    scratch.edit("page.html", "#767676", "#444");
    scratch.expect(0, &line);
    assert!(mock.seen().len() > calls);
}

#[test]
#[ignore = "needs Chromium"]
fn a_search_on_pages_obeys_a_cap_resumes_and_confirms_a_need_that_they_lack() {
    let scratch = with_page(PAGE);
    let mock = scripted(scratch.path("run"));
    let line = format!(
        "calibrate --pages page.html {SCREEN} --need 10 --max-edge auto --confirm --measure reading,states {} --out run",
        mock.flags("openai/m")
    );
    scratch.expect(3, &format!("{line} --max-calls 3"));
    assert_eq!(mock.seen().len(), 3);
    let result = scratch.expect(0, &line);
    // The reader needs 720, and a search may pick the edge after the cheapest.
    assert!([768.0, 800.0].contains(&number(&result["recommended"])));
    assert_eq!(result["provisional"], false);
    assert_eq!(
        result["settings"][number(&result["recommended_setting"]) as usize]["states"]["hits"],
        1
    );
    for row in scratch.rows("run/images.jsonl") {
        assert!(list(&row["lines"]).iter().all(|line| line["pt"] == 10.0));
    }
}

#[test]
#[ignore = "needs Chromium"]
fn pages_are_searched_by_default_and_a_listed_sweep_of_them_goes_on() {
    for edges in ["", "--max-edge 400,640"] {
        let scratch = with_page(PAGE);
        let model = scripted(scratch.path("run"));
        let flags = format!("{SCREEN} {edges} {} --out run", model.flags("openai/m"));
        let result = scratch.expect(0, &format!("calibrate --pages page.html {flags}"));
        // The reader needs 600 for the smallest text.
        assert!([640.0, 768.0].contains(&number(&result["recommended"])));
        assert_eq!(result["provisional"], false);
        let picked = &result["settings"][number(&result["recommended_setting"]) as usize];
        assert_eq!(picked["targets"]["hits"], 2);
    }
}

#[test]
#[ignore = "needs Chromium"]
fn states_are_half_on_and_no_box_or_real_number_gives_an_answer() {
    let mut page = "<!doctype html><body style='font: 14px sans-serif'>".to_owned();
    let mut numbers = Vec::new();
    for n in 0..12 {
        let state = if n < 2 { "checked" } else { "" };
        let real = [23456, 45678, 67892, 89234].map(|first| (first + 111 * n).to_string());
        let real_words = real.join(" and ");
        page += &format!("<p><label><input type=checkbox {state}> Option {n}</label> {real_words}");
        numbers.extend(real);
    }
    let scratch = with_page(&page);
    let mock = Mock::start(move |request| match request.text() {
        text if text.contains("Transcribe") => Answer::Text(numbers.join("\n")),
        _ => say("off"),
    });
    let flags = format!(
        "{SCREEN} --max-edge 800 --out run {}",
        mock.flags("openai/m")
    );
    let result = scratch.run(&format!("calibrate --pages page.html {flags} --json"));
    let setting = &result.json["settings"][0];
    assert_eq!(
        [&setting["states"]["hits"], &setting["states"]["items"]],
        [2, 4]
    );
    assert_eq!(setting["reading"]["correct"], 0);

    let rows = scratch.rows("run/images.jsonl");
    let items = rows.iter().filter_map(|row| row["items"].as_array());
    let items = Vec::from_iter(items.flatten());
    let of = |measure| items.iter().filter(move |it| it["measure"] == measure);
    assert_eq!([of("pointing").count(), of("boxes").count()], [8, 4]);
    for boxed in of("boxes") {
        let file = scratch.path(&format!("run/images/{}", string(&boxed["file"])));
        let pixels = image::open(file).unwrap().into_rgb8();
        let is_pink_at = |y: f64| {
            let mut line = (0..200).map(|x| pixels[(x, y as u32)]);
            line.any(|it| i16::from(it[0]) - i16::from(it[1]) > 60)
        };
        for clicked in of("pointing") {
            let bounds = &clicked["truth"]["boxes"][0];
            assert!(!is_pink_at(number(&bounds["top"]) + 3.0), "{clicked}");
        }
    }
}

#[test]
#[ignore = "needs Chromium"]
fn a_run_of_an_earlier_edition_resumes_with_its_screen_need_images_and_answers() {
    let scratch = Scratch::new();
    scratch.copy("tests/fixtures/edition-4-pages");
    let stored = scratch.read("runs/calibrate-0/images.jsonl");
    let mock = Mock::start(|_| say("?"));
    let line = "calibrate --pages page.html --max-edge 300 --charts 3 --json";
    let result = scratch.run(&format!("{line} {}", mock.flags("openai/m")));

    // Today its two words of small print would not set the need.
    assert_eq!(result.json["need_pt"], 9.0);
    assert_eq!(result.json["complete"], true);
    assert_eq!(scratch.read("runs/calibrate-0/images.jsonl"), stored);
    assert_eq!(mock.seen().len(), 2);
    assert_mentions(mock.seen()[0].text(), "Transcribe all the numbers");
}

/// The site is up for as long as the runtime is kept.
fn serve(site: axum::Router) -> (tokio::runtime::Runtime, SocketAddr) {
    let runtime = tokio::runtime::Runtime::new().unwrap();
    let listener = runtime
        .block_on(tokio::net::TcpListener::bind("127.0.0.1:0"))
        .unwrap();
    let address = listener.local_addr().unwrap();
    runtime.spawn(axum::serve(listener, site).into_future());
    (runtime, address)
}

/// Reports any input that it gets as a request for /touched.
const WATCHFUL: &str = r#"<script>
  const tell = (what) => fetch('/touched/' + what);
  for (const kind of ['click', 'submit', 'change', 'input', 'mousedown', 'keydown', 'focusin'])
    addEventListener(kind, () => tell(kind), true);
  if (confirm('Delete everything?')) tell('confirm');
  window.open('/touched/popup');
</script>"#;

#[test]
#[ignore = "needs Chromium"]
fn nothing_is_clicked_and_a_page_that_fails_is_named_while_the_rest_go_on() {
    let asked = Arc::new(Mutex::new(Vec::new()));
    let log = Arc::clone(&asked);
    let site = axum::Router::new().fallback(async move |uri: Uri| {
        log.lock().unwrap().push(uri.path().to_owned());
        match uri.path() {
            "/shop" => (StatusCode::OK, Html(format!("{PAGE}{WATCHFUL}"))),
            "/canvas" => (StatusCode::OK, Html("<canvas></canvas>".into())),
            _ => (StatusCode::NOT_FOUND, Html("<p>No such page</p>".into())),
        }
    });
    let (_runtime, address) = serve(site);

    let scratch = Scratch::new();
    let mock = scripted(scratch.path("run"));
    let bad = format!("http://{address}/gone missing.html http://{address}/canvas");
    let flags = format!(
        "{SCREEN} --max-edge 800 --charts 2 {} --out run",
        mock.flags("openai/m")
    );
    let result = scratch.expect(
        0,
        &format!("calibrate --pages {bad} {address}/shop {flags}"),
    );
    assert_eq!(codes(&result), ["page_skipped"; 3]);
    for (finding, words) in
        list(&result["findings"])
            .iter()
            .zip(["HTTP 404", "missing.html", "no text"])
    {
        assert_mentions(&finding["message"], words);
    }
    assert_eq!(result["settings"][0]["states"]["items"], 1);
    let asked = asked.lock().unwrap();
    assert!(
        !asked.iter().any(|path| path.contains("touched")),
        "{asked:?}"
    );
    scratch.refuses(
        "calibrate --pages missing.html --model none",
        "no page could be measured",
    );
}

#[test]
#[cfg(feature = "smolvlm")]
#[ignore = "needs Chromium and SmolVLM-256M"]
fn a_real_model_reads_the_strings_that_the_rows_say_are_there() {
    let scratch = with_page(
        "<p style='font: 28px sans-serif; line-height: 2'>one<br>two<br>three<br>four<br>five<br>six",
    );
    let line = "calibrate --pages page.html --screen 500x500@1 --model smolvlm-256m --max-edge 500 --charts 2";
    let result = scratch.run(&format!("{line} --json")).json;
    let reading = &result["settings"][0]["reading"];
    assert_eq!(reading["strings"], 12);
    assert!(number(&reading["correct"]) >= 9.0, "{reading}");
}
