//! Only a copy of a page is changed, and the copy looks like the page.

use std::sync::{Arc, Mutex};

use axum::http::Uri;
use axum::response::{Html, IntoResponse, Redirect};
use image::RgbImage;

use super::{PAGE, SCREEN, scripted, serve};
use crate::support::{Scratch, in_repository, list};

/// It tells its server of each change that it notices, through a worker, so that blocking the
/// page's own requests would not stop it. Its styles tell of a flip with no script at all.
const SYNCING: &str = r#"<div id=note contenteditable>Pay Alice before Friday</div>
<style>#remote:checked { background-image: url(/noticed/style) }</style>
<label><input type=checkbox id=remote> Remote</label>
<div style="height: 700px"></div><p>Further down</p>
<script>
  note.focus();
  const worker = new Worker('/worker.js');
  const tell = (what) => worker.postMessage('/noticed/' + what);
  worker.postMessage('/watching');
  const spinner = note.animate({ outlineOffset: ['0', '1px'] }, 1e6);
  const readings = {
    globals: () => Reflect.ownKeys(window).length,
    sheets: () => document.adoptedStyleSheets.length + document.styleSheets.length,
    highlights: () => CSS.highlights.size,
    switches: () => document.querySelectorAll(':checked').length,
    animations: () => spinner.playState,
  };
  for (const [what, read] of Object.entries(readings)) {
    const first = read();
    const timer = setInterval(() => read() == first || (tell(what), clearInterval(timer)), 5);
  }
  addEventListener('DOMContentLoaded', () => new MutationObserver(([change]) => tell(change.type))
    .observe(document, { subtree: true, childList: true, attributes: true, characterData: true }));
</script>"#;

#[test]
#[ignore = "needs Chromium"]
fn a_live_page_notices_no_change_and_its_server_hears_of_none() {
    let asked = Arc::new(Mutex::new(Vec::new()));
    let log = Arc::clone(&asked);
    let (_runtime, address) = serve(axum::Router::new().fallback(async move |uri: Uri| {
        log.lock().unwrap().push(uri.path().to_owned());
        match uri.path() {
            "/worker.js" => {
                let script = "onmessage = ({ data }) => fetch(data)";
                ([("content-type", "text/javascript")], script).into_response()
            }
            _ => Html(format!("{PAGE}{SYNCING}")).into_response(),
        }
    }));
    let scratch = Scratch::new();
    let mock = scripted(scratch.path("run"));
    let flags = format!("--max-edge 800 --charts 4 {}", mock.flags("openai/m"));
    let line = format!("calibrate --pages {address} {SCREEN} {flags} --out run");
    let result = scratch.expect(0, &line);

    let mut asked = asked.lock().unwrap().clone();
    asked.retain(|path| path != "/favicon.ico");
    asked.sort();
    asked.dedup();
    assert_eq!(asked, ["/", "/watching", "/worker.js"]);
    assert!(!list(&scratch.rows("run/images.jsonl")[0]["lines"]).is_empty());
    // One switch both ways, and the other only as it is.
    assert_eq!(result["settings"][0]["states"]["items"], 3);
}

/// Each way of drawing makes a square of 40 pt, in a colour of its own.
const DRAWN: &str = r#"<!doctype html><link rel=stylesheet href=/moved.css>
<style id=empty></style>
<style>
  body { margin: 0; font: 20px monospace }
  body > :not(p, style, script) { display: block; float: left; width: 40px; height: 40px; border: 0 }
  p { clear: both; margin: 0; width: fit-content; line-height: 40px }
  x-late:defined { background: rgb(10 0 200) }
  @font-face { font-family: declared; src: url(/font) }
</style>
<div class=linked></div><div class=inserted></div><div class=adopted></div><x-late></x-late>
<div id=closed_host></div><img src=/square.svg><img id=made><canvas id=flat></canvas>
<canvas id=tainted></canvas><iframe sandbox srcdoc="<body style='background: rgb(100 0 200)'>"></iframe>
<div id=animated></div>
<p style="font-family: declared; background: #0f0">!.!.!.!</p>
<p style="font-family: scripted; background: #ff0">!.!.!.!</p>
<p style="background: #0ff">!.!.!.!</p>
<p>one<br>two<br>three</p>
<script>
  const square = (red) => `<svg xmlns="http://www.w3.org/2000/svg" style="background: rgb(${red} 0 200)"/>`;
  customElements.define('x-late', class extends HTMLElement {});
  empty.sheet.insertRule('.inserted { background: rgb(20 0 200) }');
  const sheet = new CSSStyleSheet();
  sheet.replaceSync('.adopted { background: rgb(30 0 200) }');
  document.adoptedStyleSheets = [sheet];
  closed_host.attachShadow({ mode: 'closed' }).innerHTML = '<div style="height: 40px; background: rgb(40 0 200)">';
  made.src = URL.createObjectURL(new Blob([square(50)], { type: 'image/svg+xml' }));
  for (const [canvas, red] of [[flat, 60], [tainted, 70]]) {
    Object.assign(canvas.getContext('2d'), { fillStyle: `rgb(${red} 0 200)` }).fillRect(0, 0, 300, 150);
  }
  const foreign = Object.assign(new Image(), { src: `http://localhost:${location.port}/square.svg` });
  foreign.onload = () => tainted.getContext('2d').drawImage(foreign, -9, -9, 1, 1);
  animated.animate({ background: 'rgb(110 0 200)' }, { fill: 'forwards' });
  fetch('/font?bytes').then((it) => it.arrayBuffer()).then((it) => document.fonts.add(new FontFace('scripted', it)));
</script>"#;

fn area_of(colour: [u8; 3], image: &RgbImage) -> usize {
    image.pixels().filter(|pixel| pixel.0 == colour).count()
}

fn width_of(colour: [u8; 3], image: &RgbImage) -> Option<u32> {
    let pixels = image.enumerate_pixels();
    pixels.filter(|it| it.2.0 == colour).map(|it| it.0).max()
}

#[test]
#[ignore = "needs Chromium"]
fn what_is_sent_has_the_styles_fonts_pictures_canvases_shadow_roots_and_frames_of_the_page() {
    let (_runtime, address) = serve(axum::Router::new().fallback(async |uri: Uri| {
        let typed = |kind, body| ([("content-type", kind)], body).into_response();
        match uri.path() {
            "/moved.css" => Redirect::to("/styles/all.css").into_response(),
            "/styles/all.css" => typed("text/css", "@import 'part.css';"),
            "/styles/part.css" => typed("text/css", ".linked { background: rgb(80 0 200) }"),
            "/square.svg" => typed(
                "image/svg+xml",
                "<svg xmlns='http://www.w3.org/2000/svg' style='background: rgb(90 0 200)'/>",
            ),
            "/font" => std::fs::read(in_repository("targets/fonts/Roboto-Bold.ttf"))
                .unwrap()
                .into_response(),
            _ => Html(DRAWN).into_response(),
        }
    }));
    let scratch = Scratch::new();
    let mock = scripted(scratch.path("run"));
    let flags = "--max-edge 800 --format png --charts 1 --measure reading --out run";
    let model = mock.flags("openai/m");
    scratch.expect(
        0,
        &format!("calibrate --pages {address} {SCREEN} {flags} {model}"),
    );

    let sent = image::load_from_memory(&mock.seen()[0].images()[0]).unwrap();
    let sent = sent.into_rgb8();
    for red in (10..=110).step_by(10) {
        assert_eq!(area_of([red, 0, 200], &sent), 40 * 40, "red {red}");
    }
    let [declared, scripted, fallback] =
        [[0, 255, 0], [255, 255, 0], [0, 255, 255]].map(|colour| width_of(colour, &sent));
    assert!(declared.is_some() && declared < fallback);
    assert_eq!(scripted, declared);
}
