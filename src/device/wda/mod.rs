//! An iPhone, through WebDriverAgent. Its coordinates are points.

mod client;
mod tree;

use std::time::{Duration, Instant};

use base64::prelude::{BASE64_STANDARD, Engine};
use optotype_base::error::Result;
use optotype_base::geom::{OnScreen, Point, Size};
use optotype_chart::screen::{Screen, ScreenInternals};
use optotype_image::Encoded;
use reqwest::Url;
use serde_json::{Value, json};

use self::client::{Client, TREE};
use super::driver::{Drag, Driver, UNKNOWN_URL, characters_in, offered_by_a_phone};
use super::element::Element;
use super::gesture::{Gesture, Offered};
use super::process::Errand;
use super::remarks::Refusal;
use super::screenshot::{Claim, Screenshot};
use super::seam::{Abilities, Attempted, View};

pub struct Wda {
    client: Client,
    name: String,
    screen: Screen,
    claims: Vec<Claim>,
    turning_back: Option<Errand>,
}

fn version_of(part: &Value) -> &str {
    part["version"].as_str().unwrap_or("of unknown version")
}

impl Wda {
    pub fn connect(base: Url, timeout: Duration) -> Result<Self> {
        let mut client = Client::new(base, timeout)?;
        // A USB forward accepts connections with nothing behind it, so only an answer proves life.
        let status = client.read("/status")?;
        let build = version_of(&status["build"]);
        let system = version_of(&status["os"]);
        // Starting a session may send the phone home, so it comes before any page.
        client.start_session()?;
        let mut wda = Self {
            client,
            name: format!("WebDriverAgent {build} on iOS {system}"),
            screen: Screen::default(),
            claims: Vec::new(),
            turning_back: None,
        };
        wda.refuse_if_locked()?;
        wda.measure()?;
        Ok(wda)
    }

    fn refuse_if_locked(&self) -> Result<()> {
        if let Ok(Value::Bool(true)) = self.client.request("/wda/locked", None)? {
            let problem = "says that the phone is locked, and would drop every tap; unlock it";
            return Err(self.client.failure(problem));
        }
        Ok(())
    }

    /// The scale is taken from a real screenshot: a zoomed display has another than it states.
    fn measure(&mut self) -> Result<()> {
        let window = self.client.read("/window/size")?;
        let display = self.client.read("/wda/screen")?;
        let stated = display["scale"].as_f64().unwrap_or(1.0);
        let points = ["width", "height"].map(|side| window[side].as_f64().unwrap_or(0.0));
        let shot = Encoded::sniff(self.screenshot()?.file).map_err(|error| {
            self.client
                .failure(format!("sent no usable screenshot: {error}"))
        })?;
        let long = shot.size.long_edge();
        let short = shot.size.short_edge();
        let pixels = if points[0] > points[1] {
            Size::new(long, short)
        } else {
            Size::new(short, long)
        };
        let scale = f64::from(long) / points[0].max(points[1]);
        self.screen = Screen::new(pixels, (scale * 1000.0).round() as u32).map_err(|error| {
            self.client
                .failure(format!("reports an impossible screen: {error}"))
        })?;
        let times = |scale: f64| Size::from(points.map(|side| (side * scale).round() as u32));
        self.claims = vec![
            Claim::of_screenshot("/window/size x /wda/screen", times(stated)),
            Claim::of_clicks("/window/size", times(1.0)),
        ];
        Ok(())
    }

    fn tap_at(&mut self, at: Point<OnScreen>, times: usize) -> Attempted {
        let mut touch = vec![json!({"type": "pointerMove", "duration": 0, "x": at.x, "y": at.y})];
        for earlier in 0..times {
            touch.extend((earlier > 0).then(|| json!({"type": "pause", "duration": 80})));
            touch.extend([
                json!({"type": "pointerDown", "button": 0}),
                json!({"type": "pause", "duration": 40}),
                json!({"type": "pointerUp", "button": 0}),
            ]);
        }
        let finger = json!({
            "type": "pointer",
            "id": "finger",
            "parameters": {"pointerType": "touch"},
            "actions": touch,
        });
        self.client
            .command("/actions", json!({"actions": [finger]}))
    }

    /// Unlike /orientation, /rotation tells the two landscapes apart.
    fn turn(&mut self, to_landscape: bool) -> Attempted {
        let before = match self.client.request_in_any_session("/rotation", None)? {
            Ok(rotation) => rotation,
            Err(refusal) => return Ok(Err(Refusal::WebDriverFailed(refusal.to_string()))),
        };
        if self.turning_back.is_none() {
            let mut client = self.client.clone();
            self.turning_back = Some(Errand::new(move || {
                drop(client.command("/rotation", before))
            }));
        }
        // The page's own reports give its new size, and the stated one is out of date.
        self.claims.clear();
        let degrees = if to_landscape { 90 } else { 0 };
        self.client
            .command("/rotation", json!({"x": 0, "y": 0, "z": degrees}))
    }

    fn drag(&mut self, Drag { from, to }: Drag) -> Attempted {
        // A moving chain of W3C actions can take 19 s. The duration is a hold before the move.
        let body = json!({
            "fromX": from.x,
            "fromY": from.y,
            "toX": to.x,
            "toY": to.y,
            "duration": 0.05,
        });
        self.client.command("/wda/dragfromtoforduration", body)
    }
}

impl Driver for Wda {
    fn name(&self) -> String {
        self.name.clone()
    }

    fn abilities(&self) -> Abilities {
        Abilities {
            whole_screen: true,
            click_space: Some(self.screen.points()),
            offered: Offered {
                double_click: true,
                ..offered_by_a_phone()
            },
            ..Abilities::default()
        }
    }

    fn screen(&self) -> Screen {
        self.screen
    }

    fn blank(&mut self) -> Result<()> {
        self.refuse_if_locked()?;
        let _ = self.client.request("/wda/homescreen", Some(&json!({})))?;
        Ok(())
    }

    fn open(&mut self, url: &str) -> Attempted {
        self.client.command("/url", json!({"url": url}))
    }

    fn back(&mut self) -> Attempted {
        let [width, height] = self.screen.points();
        self.drag(Drag {
            from: Point::new(1.0, height / 2.0),
            to: Point::new(0.8 * width, height / 2.0),
        })
    }

    fn click(&mut self, at: Point<OnScreen>) -> Attempted {
        self.tap_at(at, 1)
    }

    fn active_field(&mut self) -> Result<Option<Element>> {
        let Some(frame) = self.client.active_frame()? else {
            return Ok(None);
        };
        let tree = self.client.read(TREE)?;
        Ok(Some(tree::field_at(&tree, &frame, self.screen.bounds())))
    }

    fn replace_text(&mut self, field: &Element, text: &str) -> Attempted {
        // The caret may be anywhere, so each character is deleted in both directions.
        let erase = "\u{8}\u{7f}".repeat(characters_in(field));
        self.client
            .command("/wda/keys", json!({"value": [erase + text]}))
    }

    fn press_enter(&mut self) -> Attempted {
        self.client.command("/wda/keys", json!({"value": ["\n"]}))
    }

    fn scroll(&mut self, by: [f64; 2]) -> Attempted {
        self.drag(Drag::scrolling(self.screen, by))
    }

    fn perform(&mut self, gesture: Gesture) -> Attempted {
        match gesture {
            Gesture::DoubleClick(at) => self.tap_at(at, 2),
            Gesture::Scroll { at, by } => self.drag(Drag::about(at, by)),
            Gesture::Turn { to_landscape } => self.turn(to_landscape),
            _ => Ok(Err(Refusal::NoSuchTool)),
        }
    }

    fn put_back(&mut self, _page: Screen) -> Attempted {
        self.turning_back = None;
        Ok(Ok(()))
    }

    fn screenshot(&mut self) -> Result<Screenshot> {
        let started = Instant::now();
        let encoded = self.client.read("/screenshot")?;
        let text = encoded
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
        let tree = self.client.read(TREE)?;
        Ok(View {
            url: UNKNOWN_URL.into(),
            elements: tree::on_screen(&tree, self.screen.bounds()),
        })
    }
}
