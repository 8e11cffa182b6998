//! An iPhone, through WebDriverAgent. Its coordinates are points.

use std::io::Read;
use std::time::{Duration, Instant};

use base64::prelude::{BASE64_STANDARD, Engine};
use optotype_base::error::{Error, Result};
use optotype_base::geom::{OnScreen, Point, Rect, Size};
use optotype_base::pattern;
use optotype_chart::screen::Screen;
use optotype_image::Encoded;
use reqwest::Url;
use reqwest::blocking::Client;
use serde_json::{Value, json};

use crate::device::element::{MOST_ELEMENTS, Node};
use crate::device::remote::{Driver, drag};
use crate::device::{Abilities, Attempted, Claim, Element, Screenshot, View};

const MOST_REPLY_BYTES: u64 = 128 << 20;
/// These two make a read six times slower.
const TREE: &str = "/source?format=json&excluded_attributes=visible,accessible";

pub struct Wda {
    http: Client,
    base: Url,
    session: String,
    name: String,
    screen: Screen,
    claims: Vec<Claim>,
}

/// WebDriverAgent's name for an error, and its message.
type Refusal = (String, String);

impl Wda {
    pub fn connect(base: Url, timeout: Duration) -> Result<Self> {
        let http = Client::builder()
            .no_proxy()
            .redirect(reqwest::redirect::Policy::none())
            .timeout(timeout)
            .build();
        let http = http
            .map_err(|cause| Error::Unavailable(format!("no HTTP client can be made: {cause}")))?;
        let mut wda = Self {
            http,
            base,
            session: String::new(),
            name: String::new(),
            screen: Screen::default(),
            claims: Vec::new(),
        };
        // A USB forward accepts connections with nothing behind it, so only an answer proves life.
        let status = wda.read("/status")?;
        let version = |of: &str| {
            status[of]["version"]
                .as_str()
                .unwrap_or("of unknown version")
                .to_owned()
        };
        wda.name = format!(
            "WebDriverAgent {} on iOS {}",
            version("build"),
            version("os")
        );
        // Starting a session may send the phone home, so it comes before any page.
        wda.start_session()?;
        wda.refuse_if_locked()?;
        wda.measure()?;
        Ok(wda)
    }

    fn failure(&self, what: impl std::fmt::Display) -> Error {
        Error::Unavailable(format!(
            "WebDriverAgent at {} {what}",
            self.base.origin().ascii_serialization()
        ))
    }

    fn request(&self, path: &str, body: Option<&Value>) -> Result<Result<Value, Refusal>> {
        let url = format!("{}{path}", self.base.as_str().trim_end_matches('/'));
        let request = match body {
            Some(body) => self
                .http
                .post(url)
                .header("content-type", "application/json")
                .body(body.to_string()),
            None => self.http.get(url),
        };
        let silent = || {
            self.failure(format!(
                "did not answer {path}; check that it is running and its port is forwarded"
            ))
        };
        let mut bytes = Vec::new();
        let response = request.send().map_err(|_| silent())?;
        let is_unknown = response.status() == reqwest::StatusCode::NOT_FOUND;
        response
            .take(MOST_REPLY_BYTES)
            .read_to_end(&mut bytes)
            .map_err(|_| silent())?;
        // Frames of off-screen nodes can be a bare Infinity, which is not JSON.
        let text = String::from_utf8_lossy(&bytes);
        let finite = pattern!(r#"("(?:x|y|width|height)"\s*:\s*)(?:-?Infinity|NaN)"#)
            .replace_all(&text, "${1}null");
        let mut parser = serde_json::Deserializer::from_str(&finite);
        // A tree takes two levels of JSON for each of its own, and WebDriverAgent stops at about 60.
        if path.contains(TREE) && depth(&finite) <= 400 {
            parser.disable_recursion_limit();
        }
        let reply: Option<Value> = serde::Deserialize::deserialize(&mut parser).ok();
        let Some(mut reply) = reply.filter(|reply| reply.get("value").is_some()) else {
            let other = || {
                self.failure(format!(
                    "answered {path} with something other than its JSON; check the address"
                ))
            };
            return is_unknown
                .then(|| Err(("unknown command".into(), "check the address".into())))
                .ok_or_else(other);
        };
        if let (Some(id), true) = (
            reply.get("sessionId").filter(|id| id.is_string()).cloned(),
            path == "/session" && reply["value"].is_object(),
        ) {
            reply["value"]["sessionId"] = id;
        }
        let value = reply["value"].take();
        Ok(match value["error"].as_str() {
            Some(error) => Err((
                error.into(),
                value["message"]
                    .as_str()
                    .unwrap_or_default()
                    .chars()
                    .take(300)
                    .collect(),
            )),
            None => Ok(value),
        })
    }

    /// Reads use no session where they can, since two clients evict each other's.
    fn read(&self, path: &str) -> Result<Value> {
        let outcome = match self.request(path, None)? {
            Err((error, _)) if error == "unknown command" => {
                self.request(&format!("/session/{}{path}", self.session), None)?
            }
            outcome => outcome,
        };
        outcome
            .map_err(|(error, message)| self.failure(format!("refused {path}: {error}: {message}")))
    }

    fn start_session(&mut self) -> Result<()> {
        let leave_apps = json!({"shouldWaitForQuiescence": false, "shouldTerminateApp": false, "forceAppLaunch": false});
        let made = self.request(
            "/session",
            Some(&json!({"capabilities": {"firstMatch": [{}], "alwaysMatch": leave_apps}})),
        )?;
        let made = made.map_err(|(error, message)| {
            self.failure(format!("refused a session: {error}: {message}"))
        })?;
        self.session = made["sessionId"].as_str().unwrap_or_default().into();
        // Quality 0 is PNG from the start; the default goes through a lossy format. An old version may not know it.
        let lossless = json!({"settings": {"screenshotQuality": 0}});
        self.request(
            &format!("/session/{}/appium/settings", self.session),
            Some(&lossless),
        )
        .map(drop)
    }

    fn command(&mut self, path: &str, body: Value) -> Attempted {
        let send =
            |wda: &Self| wda.request(&format!("/session/{}{path}", wda.session), Some(&body));
        let outcome = match send(self)? {
            Err((error, _)) if error == "invalid session id" => {
                self.start_session().and_then(|()| send(self))?
            }
            outcome => outcome,
        };
        Ok(outcome
            .map(drop)
            .map_err(|(error, message)| format!("WebDriverAgent said {error}: {message}")))
    }

    fn refuse_if_locked(&self) -> Result<()> {
        match self.request("/wda/locked", None)? {
            Ok(Value::Bool(true)) => {
                Err(self
                    .failure("says that the phone is locked, and would drop every tap; unlock it"))
            }
            _ => Ok(()),
        }
    }

    /// The scale is taken from a real screenshot, since a zoomed display has another than it states.
    fn measure(&mut self) -> Result<()> {
        let (window, stated) = (
            self.read("/window/size")?,
            self.read("/wda/screen")?["scale"].as_f64().unwrap_or(1.0),
        );
        let points = ["width", "height"].map(|side| window[side].as_f64().unwrap_or(0.0));
        let shot = Encoded::sniff(self.screenshot()?.file)
            .map_err(|error| self.failure(format!("sent no usable screenshot: {error}")))?;
        let (long, short) = (shot.size.long_edge(), shot.size.short_edge());
        let pixels = if points[0] > points[1] {
            Size::new(long, short)
        } else {
            Size::new(short, long)
        };
        let scale = f64::from(long) / points[0].max(points[1]);
        self.screen = Screen::new(pixels, (scale * 1000.0).round() as u32)
            .map_err(|error| self.failure(format!("reports an impossible screen: {error}")))?;
        let times = |scale: f64| Size::from(points.map(|side| (side * scale).round() as u32));
        self.claims = vec![
            Claim::of_screenshot("/window/size x /wda/screen", times(stated)),
            Claim::of_clicks("/window/size", times(1.0)),
        ];
        Ok(())
    }

    fn drag(&mut self, [[from_x, from_y], [to_x, to_y]]: [[f64; 2]; 2]) -> Attempted {
        // A moving chain of W3C actions can take 19 s. The duration is a hold before the move.
        let body =
            json!({"fromX": from_x, "fromY": from_y, "toX": to_x, "toY": to_y, "duration": 0.05});
        self.command("/wda/dragfromtoforduration", body)
    }
}

/// The deepest nesting of brackets outside strings.
fn depth(json: &str) -> usize {
    let brackets = pattern!(r#""(?:[^"\\]|\\.)*"|[\[\]{}]"#)
        .find_iter(json)
        .scan(0usize, |level, token| {
            *level = match token.as_str() {
                "[" | "{" => *level + 1,
                "]" | "}" => level.saturating_sub(1),
                _ => *level,
            };
            Some(*level)
        });
    brackets.max().unwrap_or(0)
}

fn element(node: &Value, screen: Rect<OnScreen>) -> Option<Element> {
    let [x, y, width, height] =
        ["x", "y", "width", "height"].map(|field| node["rect"][field].as_f64());
    let (x, y) = (x?, y?);
    let is = |flag: &str, on: bool| node[flag] == on || node[flag] == if on { "1" } else { "0" };
    let flags = [
        is("isEnabled", false).then_some("disabled"),
        is("isFocused", true).then_some("focused"),
    ];
    // An empty field gives its placeholder as its value.
    let value = node["value"]
        .as_str()
        .filter(|&value| node["placeholderValue"] != value);
    Node {
        kind: node["type"].as_str()?,
        name: ["label", "name"]
            .iter()
            .filter_map(|field| node[field].as_str())
            .find(|name| !name.is_empty())
            .unwrap_or(""),
        value: value.or(Some("")),
        flags: flags.into_iter().flatten().collect(),
        bounds: Some(Rect::new(x, y, x + width?, y + height?)),
        handle: None,
    }
    .listed(Some(screen))
}

impl Driver for Wda {
    fn name(&self) -> String {
        self.name.clone()
    }

    fn abilities(&self) -> Abilities {
        Abilities {
            whole_screen: true,
            click_space: Some(self.screen.points()),
            ..Abilities::default()
        }
    }

    fn screen(&self) -> Screen {
        self.screen
    }

    fn blank(&mut self) -> Result<()> {
        self.refuse_if_locked()?;
        self.request("/wda/homescreen", Some(&json!({}))).map(drop)
    }

    fn open(&mut self, url: &str) -> Attempted {
        self.command("/url", json!({"url": url}))
    }

    fn back(&mut self) -> Attempted {
        let [width, height] = self.screen.points();
        self.drag([[1.0, height / 2.0], [0.8 * width, height / 2.0]])
    }

    fn click(&mut self, at: Point<OnScreen>) -> Attempted {
        let touch = json!([
            {"type": "pointerMove", "duration": 0, "x": at.x, "y": at.y},
            {"type": "pointerDown", "button": 0},
            {"type": "pause", "duration": 40},
            {"type": "pointerUp", "button": 0},
        ]);
        let finger = json!({"type": "pointer", "id": "finger", "parameters": {"pointerType": "touch"}, "actions": touch});
        self.command("/actions", json!({"actions": [finger]}))
    }

    fn replace_text(&mut self, field: &Element, text: &str) -> Attempted {
        // The caret may be anywhere, so each character is deleted in both directions.
        let erase = "\u{8}\u{7f}".repeat(
            field
                .value
                .as_ref()
                .map_or(32, |value| value.chars().count()),
        );
        self.command("/wda/keys", json!({"value": [erase + text]}))
    }

    fn press_enter(&mut self) -> Attempted {
        self.command("/wda/keys", json!({"value": ["\n"]}))
    }

    fn scroll(&mut self, by: [f64; 2]) -> Attempted {
        self.drag(drag(self.screen, by))
    }

    fn screenshot(&mut self) -> Result<Screenshot> {
        let started = Instant::now();
        let text = self
            .read("/screenshot")?
            .as_str()
            .unwrap_or_default()
            .replace(['\r', '\n'], "");
        let file = BASE64_STANDARD.decode(text).unwrap_or_default();
        Ok(Screenshot {
            claims: self.claims.clone(),
            ..Screenshot::new(file, self.screen, started.elapsed().as_secs_f64())
        })
    }

    fn view(&mut self) -> Result<View> {
        let (tree, mut elements) = (self.read(TREE)?, Vec::<Element>::new());
        let mut pending = vec![&tree];
        while let Some(node) = pending.pop().filter(|_| elements.len() < MOST_ELEMENTS) {
            // A control's label comes again as its child.
            let is_new = |new: &Element| {
                new.role != "text" || elements.last().is_none_or(|last| last.name != new.name)
            };
            elements.extend(element(node, self.screen.bounds()).filter(is_new));
            pending.extend(node["children"].as_array().into_iter().flatten().rev());
        }
        Ok(View {
            url: "not shown".into(),
            elements,
        })
    }
}
