//! An Android phone, through the adb program. Its coordinates are pixels.

use std::time::{Duration, Instant};

use optotype_base::error::{Error, Result};
use optotype_base::geom::{Captured, MapsRects, OnScreen, Point, Rect, Size};
use optotype_base::pattern;
use optotype_chart::screen::{Screen, ScreenInternals};
use optotype_image::{Encoded, PNG_SIGNATURE};

use super::adb_rotation::{self, Rotation};
use super::command::run_command;
use super::command_line::CommandLine;
use super::driver::{Drag, Driver, UNKNOWN_URL, characters_in, offered_by_a_phone};
use super::element::{Element, MOST_ELEMENTS, Node};
use super::gesture::Gesture;
use super::process::Errand;
use super::remarks::Refusal;
use super::screenshot::{Claim, Screenshot};
use super::seam::{Abilities, Attempted, View};

const DUMP: &str = "/data/local/tmp/optotype.xml";
const DENSITY_OF_SCALE_ONE: u32 = 160;

pub struct Adb {
    serial: Option<String>,
    timeout: Duration,
    /// The port on which the phone's loopback leads to ours.
    forwarded: Option<String>,
    name: String,
    screen: Screen,
    claims: Vec<Claim>,
    turning_back: Option<Errand>,
}

/// adb joins its arguments and hands them to the phone's shell as they are.
fn quoted(text: &str) -> String {
    format!("'{}'", text.replace('\'', r"'\''"))
}

impl Adb {
    pub fn connect(serial: Option<String>, port: Option<u16>, timeout: Duration) -> Result<Self> {
        let mut adb = Self {
            serial,
            timeout,
            forwarded: None,
            name: String::new(),
            screen: Screen::default(),
            claims: Vec::new(),
            turning_back: None,
        };
        adb.measure()?;
        let release = adb
            .shell("getprop ro.build.version.release")
            .unwrap_or_default();
        adb.name = format!("Android {:.20} over adb", release.trim()).replace("  ", " ");
        if let Some(port) = port.map(|port| format!("tcp:{port}")) {
            adb.run(&["reverse", &port, &port])
                .map_err(|error| Error::Unavailable(format!("{error}; or use --serve-on")))?;
            adb.forwarded = Some(port);
        }
        Ok(adb)
    }

    fn command_with(&self, arguments: &[&str]) -> Vec<String> {
        let mut words = vec!["adb"];
        if let Some(serial) = &self.serial {
            words.extend(["-s", serial]);
        }
        words.extend(arguments);
        words.into_iter().map(str::to_owned).collect()
    }

    /// Its stdout, and the end of its stderr.
    fn run(&self, arguments: &[&str]) -> Result<(Vec<u8>, String)> {
        let line = CommandLine::new(self.command_with(arguments))?;
        run_command(&line, None, self.timeout)
    }

    fn shell(&self, line: &str) -> Result<String> {
        let (stdout, _) = self.run(&["shell", line])?;
        Ok(String::from_utf8_lossy(&stdout).into())
    }

    /// Android's commands print their errors, and then exit as if all were well.
    fn command(&self, line: &str) -> Attempted {
        let (stdout, stderr) = self.run(&["shell", line])?;
        let said = format!("{}\n{stderr}", String::from_utf8_lossy(&stdout));
        match pattern!(r"\b(?:Error|ERROR):.*").find(&said) {
            Some(error) => Ok(Err(Refusal::Said(format!(
                "{:.200}",
                error.as_str().trim()
            )))),
            None => Ok(Ok(())),
        }
    }

    fn measure(&mut self) -> Result<()> {
        let size = self.shell("wm size")?;
        let density = self.shell("wm density")?;
        let Some((stated, dots)) = size_in(&size).zip(density_in(&density)) else {
            return Err(Error::Unavailable(format!(
                "adb gave no screen size or density: {:.200}",
                size + &density
            )));
        };
        let shot = Encoded::sniff(self.screenshot()?.file).map_err(|error| {
            Error::Unavailable(format!("adb sent no usable screenshot: {error}"))
        })?;
        // `wm size` does not follow rotation.
        let turned = (shot.size.width > shot.size.height) != (stated.width > stated.height);
        let pixels = if turned {
            Size::new(stated.height, stated.width)
        } else {
            stated
        };
        self.screen = Screen::new(pixels, dots * 1000 / DENSITY_OF_SCALE_ONE)?;
        self.claims = vec![
            Claim::of_screenshot("wm size", pixels),
            Claim::of_clicks("wm size", pixels),
        ];
        Ok(())
    }

    fn in_pixels(&self, at: Point<OnScreen>) -> String {
        let at = self.screen.to_pixels().apply(at);
        format!("{:.0} {:.0}", at.x, at.y)
    }

    fn swipe(&self, drag: Drag) -> Attempted {
        let from = self.in_pixels(drag.from);
        let to = self.in_pixels(drag.to);
        // Slowly, so that the page is not flung past what the swipe was to reveal.
        self.command(&format!("input swipe {from} {to} 800"))
    }

    fn turn(&mut self, to_landscape: bool) -> Attempted {
        let before = Rotation::read(&self.shell(adb_rotation::READ)?);
        let Some((before, upright)) = before.zip(size_in(&self.shell("wm size")?)) else {
            let why = "its rotation cannot be read, so it could not be put back";
            return Ok(Err(Refusal::Said(why.into())));
        };
        if self.turning_back.is_none() {
            self.turning_back = Some(before.to_be_put_back(self.command_with(&[]), self.timeout));
        }
        // A tablet may be in landscape when it is not turned.
        let quarter_turns = u8::from(to_landscape != (upright.width > upright.height));
        // The page's own reports give its new size, and the stated one is out of date.
        self.claims.clear();
        self.command(&Rotation::fixed_at(quarter_turns).line())
    }

    /// Writes the screen's tree to [`DUMP`], which can fail while the screen moves.
    fn dump_tree(&self) -> Result<()> {
        // A dump that fails leaves the last one in place.
        self.shell(&format!("rm -f {DUMP}"))?;
        let dump = format!("uiautomator dump {DUMP}");
        if self.command(&dump)?.is_ok() {
            return Ok(());
        }
        self.command(&dump)?.map_err(|error| {
            Error::Unavailable(format!(
                "uiautomator failed twice ({error}); turn animations off"
            ))
        })
    }
}

/// An override is printed last, and is what taps and screenshots use.
fn size_in(said: &str) -> Option<Size> {
    let found = pattern!(r"size: (\d+)x(\d+)").captures_iter(said).last()?;
    Some(Size::new(found[1].parse().ok()?, found[2].parse().ok()?))
}

fn density_in(said: &str) -> Option<u32> {
    let found = pattern!(r"density: (\d{2,4})").captures_iter(said).last()?;
    found[1].parse().ok()
}

fn bounds_in(text: &str) -> Option<Rect<Captured>> {
    let found = pattern!(r"\[(-?\d+),(-?\d+)\]\[(-?\d+),(-?\d+)\]").captures(text)?;
    let (_, corners) = found.extract();
    let [left, top, right, bottom] = corners.map(|number| number.parse().unwrap_or(0.0));
    Some(Rect::new(left, top, right, bottom))
}

fn element(node: roxmltree::Node<'_, '_>, screen: Screen) -> Option<Element> {
    let in_pixels = bounds_in(node.attribute("bounds")?)?;
    let kind = node.attribute("class")?;
    let attribute = |name: &str| node.attribute(name).unwrap_or_default();
    let text = attribute("text");
    let is_field = kind.ends_with("EditText");
    let name = if !is_field && !text.is_empty() {
        text
    } else if !attribute("content-desc").is_empty() {
        attribute("content-desc")
    } else {
        attribute("hint")
    };
    let mut flags = Vec::new();
    if attribute("checked") == "true" {
        flags.push("checked");
    }
    if attribute("enabled") == "false" {
        flags.push("disabled");
    }
    if attribute("focused") == "true" {
        flags.push("focused");
    }
    let shows_value = is_field && attribute("password") != "true";
    let node = Node {
        kind,
        name,
        value: shows_value.then_some(text),
        flags,
        bounds: Some(screen.to_pixels().inverse().apply_rect(&in_pixels)),
        handle: None,
    };
    node.listed(Some(screen.bounds()))
}

impl Driver for Adb {
    fn name(&self) -> String {
        self.name.clone()
    }

    fn abilities(&self) -> Abilities {
        Abilities {
            whole_screen: true,
            click_space: Some(self.screen.pixels().sides()),
            units_per_point: self.screen.scale(),
            offered: offered_by_a_phone(),
            ..Abilities::default()
        }
    }

    fn screen(&self) -> Screen {
        self.screen
    }

    fn blank(&mut self) -> Result<()> {
        self.command("input keyevent KEYCODE_HOME").map(drop)
    }

    fn open(&mut self, url: &str) -> Attempted {
        self.command(&format!(
            "am start -a android.intent.action.VIEW -d {}",
            quoted(url)
        ))
    }

    fn back(&mut self) -> Attempted {
        self.command("input keyevent KEYCODE_BACK")
    }

    fn click(&mut self, at: Point<OnScreen>) -> Attempted {
        self.command(&format!("input tap {}", self.in_pixels(at)))
    }

    fn replace_text(&mut self, field: &Element, text: &str) -> Attempted {
        if !text.chars().all(|character| matches!(character, ' '..='~')) {
            return Ok(Err(Refusal::OnlyAscii));
        }
        let mut lines = Vec::new();
        let deletions = " KEYCODE_DEL".repeat(characters_in(field));
        if !deletions.is_empty() {
            lines.push(format!("input keyevent KEYCODE_MOVE_END{deletions}"));
        }
        // `input text` reads %s as a space and has no escape, so a percent sign ends a piece.
        for piece in text.split_inclusive('%') {
            lines.push(format!("input text {}", quoted(&piece.replace(' ', "%s"))));
        }
        for line in lines {
            if let Err(refusal) = self.command(&line)? {
                return Ok(Err(refusal));
            }
        }
        Ok(Ok(()))
    }

    fn press_enter(&mut self) -> Attempted {
        self.command("input keyevent KEYCODE_ENTER")
    }

    fn scroll(&mut self, by: [f64; 2]) -> Attempted {
        self.swipe(Drag::scrolling(self.screen, by))
    }

    fn perform(&mut self, gesture: Gesture) -> Attempted {
        match gesture {
            Gesture::Scroll { at, by } => self.swipe(Drag::about(at, by)),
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
        let (mut file, _) = self.run(&["exec-out", "screencap", "-p"])?;
        // A phone with several displays prints a warning first.
        let mut stretches = file.windows(PNG_SIGNATURE.len());
        if let Some(start) = stretches.position(|bytes| bytes == PNG_SIGNATURE) {
            file.drain(..start);
        }
        Ok(Screenshot {
            claims: self.claims.clone(),
            ..Screenshot::new(file, self.screen, started.elapsed().as_secs_f64())
        })
    }

    fn view(&mut self) -> Result<View> {
        self.dump_tree()?;
        let text = self.shell(&format!("cat {DUMP}"))?;
        let tree = roxmltree::Document::parse(text.trim()).map_err(|cause| {
            Error::Unavailable(format!("uiautomator's dump cannot be read: {cause}"))
        })?;
        let elements = tree
            .descendants()
            .filter_map(|node| element(node, self.screen))
            .take(MOST_ELEMENTS)
            .collect();
        Ok(View {
            url: UNKNOWN_URL.into(),
            elements,
        })
    }
}

impl Drop for Adb {
    fn drop(&mut self) {
        if let Some(port) = &self.forwarded {
            let _ = self.run(&["reverse", "--remove", port]);
        }
    }
}
