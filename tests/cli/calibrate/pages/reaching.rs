//! Getting to the real page: logins, waiting, what spoils a visit, and a phone's layout.

use std::net::SocketAddr;
use std::os::unix::fs::PermissionsExt;
use std::os::unix::process::CommandExt;
use std::process::{Child, Stdio};
use std::time::{Duration, Instant};

use axum::Router;
use axum::http::{HeaderMap, Uri};
use axum::response::{Html, IntoResponse, Redirect};
use axum::routing::get;
use rustix::process::{Pid, Signal, kill_process, kill_process_group};
use serde_json::{Value, json};
use tokio::runtime::Runtime;

use super::serve;
use crate::environment::clean_command;
use crate::support::{
    Ran, Scratch, assert_lacks, assert_mentions, assert_near, codes, list, string, wait_until,
};

const QUICK: &str = "--model none --charts 1 --max-edge 800";
const DESKTOP: &str = "--screen 800x600@1";
const SESSION: &str = "c41d8e77a2b9f03e";
const TOKEN: &str = "eyJ0eXAi.9f27ab01c3";
const LOGIN: &str = "<body style='font: 20px sans-serif'><p>Please sign in to see your orders</p>
    <p>Accounts belong to their owners alone</p><input> <input type=password>";

fn rows(pt: u32) -> String {
    let row = "<p>Order 48213 was refunded to the customer today</p>";
    format!(
        "<div style='font: {pt}px sans-serif'>{}</div>",
        row.repeat(12)
    )
}

fn calibrate(pages: &str) -> String {
    format!("calibrate {DESKTOP} {QUICK} --pages {pages}")
}

fn measure(html: &str, status: i32, flags: &str) -> Value {
    let scratch = Scratch::new();
    scratch.write("page.html", format!("<!doctype html>{html}"));
    scratch.expect(status, &calibrate(&format!("page.html {flags}")))
}

/// `/orders` wants the cookie, and then the token in localStorage. `/enter` gives both.
fn shop() -> (Runtime, SocketAddr) {
    serve(
        Router::new().fallback(async |uri: Uri, headers: HeaderMap| {
            let cookies = headers.get("cookie").map(|it| it.to_str().unwrap());
            let is_known = cookies.is_some_and(|it| it.contains(SESSION));
            match uri.path() {
                "/orders" if is_known => Html(format!(
                    "<script>if (localStorage.token != '{TOKEN}') location = '/login'</script>
                 <p style='font-size: 18px'>{SESSION}</p>{}",
                    rows(11)
                ))
                .into_response(),
                "/orders" => Redirect::to("/login?state=77f0e1").into_response(),
                "/enter" => Html(format!(
                    "<script>document.cookie = 'who={SESSION}'; localStorage.token = '{TOKEN}';
                 document.title = 'Signed in'</script>"
                ))
                .into_response(),
                _ => Html(LOGIN).into_response(),
            }
        }),
    )
}

fn state(site: SocketAddr, session: &str, expires: f64) -> String {
    let cookie = json!({
        "name": "who", "value": session, "domain": "127.0.0.1", "path": "/",
        "expires": expires, "httpOnly": true, "secure": false, "sameSite": "Lax",
    });
    let storage = json!([{"name": "token", "value": TOKEN}]);
    let origin = json!({"origin": format!("http://{site}"), "localStorage": storage});
    json!({"cookies": [cookie], "origins": [origin]}).to_string()
}

#[test]
#[ignore = "needs Chromium"]
fn a_login_in_a_pages_place_is_an_error_and_one_that_was_asked_for_is_measured() {
    let (_runtime, site) = shop();
    let scratch = Scratch::new();
    scratch.write("fine.html", rows(12));
    let refused = scratch.expect(2, &calibrate(&format!("fine.html http://{site}/orders")));
    for words in [&format!("{site}/login"), "--storage-state", "--cdp"] {
        assert_mentions(&refused["error"], words);
    }
    assert_lacks(&refused["error"], "77f0e1");

    let asked = scratch.expect(0, &calibrate(&format!("{site}/login {site}/home")));
    assert_eq!(asked["need_pt"], 20.0);
    let findings = list(&asked["findings"]).iter();
    let noted = Vec::from_iter(findings.filter(|it| it["code"] == "login_form"));
    assert_eq!(noted.len(), 1);
    assert_mentions(&noted[0]["message"], "/home");
}

#[test]
#[ignore = "needs Chromium"]
fn a_saved_login_gets_in_is_stored_nowhere_and_may_be_renewed_for_a_resumed_run() {
    let (_runtime, site) = shop();
    let scratch = Scratch::new();
    let with = |file| calibrate(&format!("{site}/orders --out run --storage-state {file}"));
    scratch.write("old.json", state(site, SESSION, 1_600_000_000.5));
    scratch.refuses(&with("old.json"), "has expired");

    scratch.write(
        "state.json",
        format!("\u{feff}{}", state(site, SESSION, -1.0)),
    );
    let ran = scratch.run(&with("state.json"));
    assert_eq!(ran.json["need_pt"], 11.0, "{}", ran.json);
    for secret in [SESSION, TOKEN] {
        scratch.assert_stored_nowhere("run", secret);
        assert_lacks(format!("{}{}", ran.json, ran.stderr), secret);
    }

    scratch.write("fresh.json", state(site, &format!("{SESSION}.2"), -1.0));
    let resumed = scratch.expect(0, &with("fresh.json"));
    assert_eq!(resumed["settings"], ran.json["settings"]);
}

#[test]
fn a_login_that_cannot_be_read_is_refused_without_being_quoted() {
    let scratch = Scratch::new();
    for (contents, cause) in [
        (format!("who={SESSION}"), "it is not JSON"),
        (json!({"who": SESSION}).to_string(), "no list of `cookies`"),
        (
            json!([{"name": "who", "value": SESSION}]).to_string(),
            "cookie 1 needs",
        ),
        (
            json!({"origins": [{"origin": SESSION}]}).to_string(),
            "origin 1 needs",
        ),
    ] {
        scratch.write("state.json", contents);
        let refused = scratch.expect(2, &calibrate("a.html --storage-state state.json"));
        assert_mentions(&refused["error"], cause);
        assert_lacks(&refused["error"], SESSION);
    }
}

#[test]
fn an_address_that_is_no_browser_is_refused_with_the_fix() {
    let (_runtime, site) = shop();
    for (address, fix) in [
        (format!("http://{site}"), "--remote-debugging-port"),
        (
            format!("ws://{site}/devtools/browser/{SESSION}"),
            "--remote-debugging-port",
        ),
        (format!("ws://{site}/devtools/page/1"), "one of your tabs"),
        (format!("wss://{site}"), "forward its port"),
    ] {
        let refused = Scratch::new().expect(2, &calibrate(&format!("a.html --cdp {address}")));
        assert_mentions(&refused["error"], fix);
        assert_lacks(&refused["error"], SESSION);
    }
}

struct UsersBrowser {
    process: Child,
    port: String,
    socket_path: String,
}

impl UsersBrowser {
    fn start(scratch: &Scratch, page: &str) -> Self {
        let program = std::env::var("OPTOTYPE_CHROMIUM").unwrap_or("chromium".into());
        let process = clean_command(program)
            .args(["--headless", "--no-sandbox", "--disable-gpu"])
            .args([
                "--disable-background-networking",
                "--disable-component-update",
            ])
            .arg("--remote-debugging-port=0")
            .arg(format!(
                "--user-data-dir={}",
                scratch.path("profile").display()
            ))
            .arg(page)
            .stderr(Stdio::null())
            .process_group(0)
            .spawn()
            .unwrap();
        let told = || scratch.read("profile/DevToolsActivePort");
        wait_until(|| told().contains('/'));
        let (port, socket_path) = told()
            .split_once('\n')
            .map(|(a, b)| (a.into(), b.into()))
            .unwrap();
        Self {
            process,
            port,
            socket_path,
        }
    }

    /// The id, address and title of each.
    fn tabs(&self) -> Vec<[String; 3]> {
        let client = reqwest::blocking::Client::builder()
            .no_proxy()
            .build()
            .unwrap();
        let reply = client
            .get(format!("http://127.0.0.1:{}/json", self.port))
            .send();
        let targets: Value = serde_json::from_str(&reply.unwrap().text().unwrap()).unwrap();
        let tabs = list(&targets).iter().filter(|it| it["type"] == "page");
        tabs.map(|tab| ["id", "url", "title"].map(|key| string(&tab[key]).to_owned()))
            .collect()
    }
}

impl Drop for UsersBrowser {
    fn drop(&mut self) {
        let _ = kill_process_group(Pid::from_child(&self.process), Signal::KILL);
        let _ = self.process.wait();
    }
}

#[test]
#[ignore = "needs Chromium"]
fn a_running_browser_lends_its_login_and_is_left_with_its_own_tabs_even_after_ctrl_c() {
    let (_runtime, site) = shop();
    let scratch = Scratch::new();
    let browser = UsersBrowser::start(&scratch, &format!("http://{site}/enter"));
    wait_until(|| {
        browser
            .tabs()
            .iter()
            .any(|[_, _, title]| title == "Signed in")
    });
    let own_tabs = browser.tabs();

    let socket = format!("ws://127.0.0.1:{}{}", browser.port, browser.socket_path);
    let ran = scratch.run(&calibrate(&format!(
        "{site}/orders --cdp {socket} --out run"
    )));
    assert_eq!(ran.json["need_pt"], 11.0, "{}", ran.json);
    assert_lacks(format!("{}{}", ran.json, ran.stderr), &browser.socket_path);
    scratch.assert_stored_nowhere("run", &browser.socket_path);
    wait_until(|| browser.tabs() == own_tabs);

    let port = format!("http://127.0.0.1:{}", browser.port);
    let waiting = scratch.start(&calibrate(&format!(
        "{site}/orders --cdp {port} --wait-for h1"
    )));
    wait_until(|| {
        browser
            .tabs()
            .iter()
            .any(|[_, url, _]| url.ends_with("/orders"))
    });
    kill_process(Pid::from_child(&waiting), Signal::INT).unwrap();
    assert_eq!(Ran::of(waiting).status, 130);
    wait_until(|| browser.tabs() == own_tabs);
}

#[test]
#[ignore = "needs Chromium"]
fn content_is_waited_for_through_timers_and_requests_and_a_restless_page_is_not() {
    let page =
        "<p id=orders style='font-size: 24px'>Your orders are on their way</p><p id=clock></p>
        <script>
          setTimeout(async () => orders.outerHTML = await (await fetch('/rows')).text(), 2000);
          (function tick() { clock.textContent = Date.now(); setTimeout(tick, 100) })();
          setInterval(() => fetch('/rows?at=' + Date.now()), 700);
        </script>";
    let site = Router::new()
        .route("/", get(async move || Html(page)))
        .route("/rows", get(async || rows(10)));
    let (_runtime, site) = serve(site);
    let started = Instant::now();
    let result = Scratch::new().expect(0, &calibrate(&format!("{site} --dry-run")));
    assert_eq!(result["need_pt"], 10.0);
    // A page that never rests is given up on after 15 s.
    assert!(started.elapsed() < Duration::from_secs(15));
}

#[test]
#[ignore = "needs Chromium"]
fn what_comes_too_late_to_foresee_is_waited_for_by_its_selector() {
    let page = format!(
        "<p style='font-size: 24px'>Your orders</p><main hidden>{}</main>
         <script>setTimeout(() => document.querySelector('main').hidden = false, 4000)</script>",
        rows(10)
    );
    assert_eq!(measure(&page, 0, "--wait-for 'main p'")["need_pt"], 10.0);
    let refused = measure(&page, 2, "--wait-for 'p:has-text(Order)'");
    assert_mentions(&refused["error"], "is not a CSS selector");
}

#[test]
#[ignore = "needs Chromium"]
fn a_dialog_a_spinner_and_missing_styles_are_each_named_and_their_lookalikes_are_not() {
    let scratch = Scratch::new();
    let rows = rows(14);
    let over = "position: fixed; inset: 0; background:";
    let spinner = "<style>@keyframes turn { to { rotate: 1turn } }</style>
        <div class=wheel style='width: 30px; height: 30px; border: solid; animation: turn 1s infinite'></div>";
    let pages = [
        (
            "modal",
            format!("{rows}<dialog id=d>We use cookies</dialog><script>d.showModal()</script>"),
        ),
        (
            "veil",
            format!("{rows}<div style='{over} #0006'><p>Join our newsletter</p></div>"),
        ),
        ("waiting", format!("<p>Your orders</p>{spinner}")),
        ("widget", format!("{spinner}{rows}")),
        ("bare", format!("<link rel=stylesheet href=gone.css>{rows}")),
        (
            "shell",
            format!("<link rel=stylesheet href=here.css><div style='{over} #fff'>{rows}</div>"),
        ),
        (
            "banner",
            format!("{rows}<div role=dialog style='{over} #eee; top: 90%'>Cookies</div>"),
        ),
    ];
    scratch.write("here.css", "p { color: navy }");
    for (name, html) in &pages {
        scratch.write(&format!("{name}.html"), html);
    }
    let names = pages.map(|(name, _)| format!("{name}.html")).join(" ");
    let result = scratch.expect(1, &calibrate(&names));
    let about = |page: &str| {
        let findings = list(&result["findings"]).iter();
        let own = findings.filter(|it| string(&it["message"]).contains(&format!("{page}.html")));
        Vec::from_iter(own.map(|it| format!("{} {}", string(&it["code"]), string(&it["severity"]))))
    };
    assert_eq!(about("modal"), ["page_covered fault"]);
    assert_eq!(about("veil"), ["page_covered fault"]);
    assert_eq!(about("waiting"), ["page_loading fault"]);
    assert_eq!(about("widget"), ["page_loading note"]);
    assert_eq!(about("bare"), ["styles_missing fault"]);
    assert!(
        about("shell").is_empty() && about("banner").is_empty(),
        "{:?}",
        codes(&result)
    );
    for named in [
        "We use cookies",
        "Join our newsletter",
        "div.wheel",
        "gone.css",
    ] {
        assert_mentions(&result["findings"], named);
    }
}

#[test]
#[ignore = "needs Chromium"]
fn a_phone_has_touch_and_shrinks_a_page_that_has_no_viewport_tag() {
    let scratch = Scratch::new();
    let tag = "<meta name=viewport content='width=device-width'>";
    let for_touch = "<style>@media (pointer: coarse) { p { font-size: 17px } }</style>";
    scratch.write("tagged.html", format!("{tag}{for_touch}{}", rows(11)));
    scratch.write("wide.html", rows(20));
    let on_phone = |page| {
        let line = format!("calibrate --screen 392x700@2 {QUICK} --pages {page}");
        scratch.expect(0, &line)["need_pt"].clone()
    };
    assert_eq!(on_phone("tagged.html"), 17.0);
    // A phone lays such a page out 980 wide.
    assert_near(&on_phone("wide.html"), 20.0 * 392.0 / 980.0, 0.3);
}

#[test]
fn a_sandbox_that_cannot_start_is_explained() {
    let scratch = Scratch::new();
    let dying =
        "#!/bin/sh\necho '[FATAL:zygote_host_impl_linux.cc] No usable sandbox!' >&2\nseq 900 >&2";
    scratch.write("chromium", dying);
    let program = scratch.path("chromium");
    std::fs::set_permissions(&program, std::fs::Permissions::from_mode(0o755)).unwrap();
    let ran = scratch.run(&calibrate(&format!(
        "a.html --chromium {}",
        program.display()
    )));
    assert_mentions(&ran.json["error"], "OPTOTYPE_NO_SANDBOX=1");
}
