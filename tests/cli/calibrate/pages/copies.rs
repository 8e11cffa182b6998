//! Only copies of a page's screenshots are changed, and never the page.

use std::sync::{Arc, Mutex};

use axum::http::Uri;
use axum::response::{Html, IntoResponse};

use super::{PAGE, SCREEN, scripted, serve, with_page};
use crate::support::{Scratch, list};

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
    scratch.expect(0, &line);

    let mut asked = asked.lock().unwrap().clone();
    asked.retain(|path| path != "/favicon.ico");
    asked.sort();
    asked.dedup();
    assert_eq!(asked, ["/", "/watching", "/worker.js"]);
    assert!(!list(&scratch.rows("run/images.jsonl")[0]["lines"]).is_empty());
}

/// Each way of drawing makes a square of 40 pt, in a colour of its own.
const DRAWN: &str = r#"<!doctype html><style>body > * { width: 40px; height: 40px; border: 0 }</style>
<div><template shadowrootmode=closed><div style="height: 40px; background: rgb(10 0 200)"></div></template></div>
<canvas id=flat></canvas><iframe sandbox srcdoc="<body style='background: rgb(30 0 200)'>"></iframe>
<script>Object.assign(flat.getContext('2d'), { fillStyle: 'rgb(20 0 200)' }).fillRect(0, 0, 300, 150)</script>
<p style="width: 700px; font: 20px sans-serif">Orders that are still open<br>will be delivered tomorrow<br>unless they were cancelled<br>before the morning<br>of the day before<br>or were never paid<br>by their customers"#;

#[test]
#[ignore = "needs Chromium"]
fn what_is_sent_has_the_shadow_roots_canvases_and_frames_of_the_page() {
    let scratch = with_page(DRAWN);
    let mock = scripted(scratch.path("run"));
    let flags = "--max-edge 800 --format png --charts 1 --measure reading --out run";
    let model = mock.flags("openai/m");
    scratch.expect(
        0,
        &format!("calibrate --pages page.html {SCREEN} {flags} {model}"),
    );

    let sent = image::load_from_memory(&mock.seen()[0].images()[0]).unwrap();
    let sent = sent.into_rgb8();
    for red in [10, 20, 30] {
        let area = sent
            .pixels()
            .filter(|pixel| pixel.0 == [red, 0, 200])
            .count();
        assert_eq!(area, 40 * 40, "red {red}");
    }
}
