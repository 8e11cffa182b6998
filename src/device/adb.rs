//! An Android phone, through the adb program. Its coordinates are pixels.

use std::time::{Duration, Instant};

use optotype_base::error::{Error, Result};
use optotype_base::geom::{Captured, OnScreen, Point, Rect, Size};
use optotype_base::pattern;
use optotype_chart::screen::Screen;
use optotype_image::{Encoded, PNG_SIGNATURE};

use crate::device::element::{MOST_ELEMENTS, Node};
use crate::device::remote::{Driver, drag};
use crate::device::{Abilities, Attempted, Claim, Element, Screenshot, View};
use crate::schema::command::CommandLine;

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

    /// Its stdout, and the end of its stderr.
    fn run(&self, arguments: &[&str]) -> Result<(Vec<u8>, String)> {
        let device = self.serial.iter().flat_map(|serial| ["-s", serial]);
        let words = ["adb"]
            .into_iter()
            .chain(device)
            .chain(arguments.iter().copied())
            .map(str::to_owned);
        super::run_command(&CommandLine::new(words.collect())?, None, self.timeout)
    }

    fn shell(&self, line: &str) -> Result<String> {
        Ok(String::from_utf8_lossy(&self.run(&["shell", line])?.0).into())
    }

    /// Android's commands print their errors, and then exit as if all were well.
    fn command(&self, line: &str) -> Attempted {
        let (stdout, stderr) = self.run(&["shell", line])?;
        let said = format!("{}\n{stderr}", String::from_utf8_lossy(&stdout));
        Ok(pattern!(r"\b(?:Error|ERROR):.*")
            .find(&said)
            .map_or(Ok(()), |error| {
                Err(format!("{:.200}", error.as_str().trim()))
            }))
    }

    fn measure(&mut self) -> Result<()> {
        let (size, density) = (self.shell("wm size")?, self.shell("wm density")?);
        // An override is printed last, and is what taps and screenshots use.
        let stated = pattern!(r"size: (\d+)x(\d+)").captures_iter(&size).last();
        let stated = stated
            .and_then(|found| Some(Size::new(found[1].parse().ok()?, found[2].parse().ok()?)));
        let dots = pattern!(r"density: (\d{2,4})")
            .captures_iter(&density)
            .last()
            .and_then(|found| found[1].parse::<u32>().ok());
        let (Some(stated), Some(dots)) = (stated, dots) else {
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

    fn element(&self, node: roxmltree::Node<'_, '_>) -> Option<Element> {
        let corners = pattern!(r"\[(-?\d+),(-?\d+)\]\[(-?\d+),(-?\d+)\]")
            .captures(node.attribute("bounds")?)?;
        let [left, top, right, bottom] = corners
            .extract()
            .1
            .map(|number| number.parse().unwrap_or(0.0));
        let (field, kind) = (
            |name: &str| node.attribute(name).unwrap_or_default(),
            node.attribute("class")?,
        );
        let label = ["content-desc", "hint"]
            .map(field)
            .into_iter()
            .find(|label| !label.is_empty())
            .unwrap_or_default();
        let is_field = kind.ends_with("EditText");
        let flags = [
            ("checked", "true", "checked"),
            ("enabled", "false", "disabled"),
            ("focused", "true", "focused"),
        ];
        Node {
            kind,
            name: if is_field || field("text").is_empty() {
                label
            } else {
                field("text")
            },
            value: (is_field && field("password") != "true").then(|| field("text")),
            flags: flags
                .iter()
                .filter(|(name, value, _)| field(name) == *value)
                .map(|flag| flag.2)
                .collect(),
            bounds: Some(
                self.screen
                    .to_pixels()
                    .inverse()
                    .apply_rect(&Rect::<Captured>::new(left, top, right, bottom)),
            ),
            handle: None,
        }
        .listed(Some(self.screen.bounds()))
    }
}

impl Driver for Adb {
    fn name(&self) -> String {
        self.name.clone()
    }

    fn abilities(&self) -> Abilities {
        let (click_space, units_per_point) =
            (Some(self.screen.pixels().sides()), self.screen.scale());
        Abilities {
            whole_screen: true,
            click_space,
            units_per_point,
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
            return Ok(Err("adb can type only printable ASCII".into()));
        }
        let length = field
            .value
            .as_ref()
            .map_or(32, |value| value.chars().count());
        let erase = (length > 0).then(|| {
            format!(
                "input keyevent KEYCODE_MOVE_END{}",
                " KEYCODE_DEL".repeat(length)
            )
        });
        // `input text` reads %s as a space and has no escape, so a percent sign ends a piece.
        let pieces = text
            .split_inclusive('%')
            .map(|piece| format!("input text {}", quoted(&piece.replace(' ', "%s"))));
        for line in erase.into_iter().chain(pieces) {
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
        let [from, to] = drag(self.screen, by).map(|[x, y]| self.in_pixels(Point::new(x, y)));
        // Slowly, so that the page is not flung past what the swipe was to reveal.
        self.command(&format!("input swipe {from} {to} 800"))
    }

    fn screenshot(&mut self) -> Result<Screenshot> {
        let started = Instant::now();
        let mut file = self.run(&["exec-out", "screencap", "-p"])?.0;
        // A phone with several displays prints a warning first.
        file.drain(
            ..file
                .windows(PNG_SIGNATURE.len())
                .position(|bytes| bytes == PNG_SIGNATURE)
                .unwrap_or(0),
        );
        Ok(Screenshot {
            claims: self.claims.clone(),
            ..Screenshot::new(file, self.screen, started.elapsed().as_secs_f64())
        })
    }

    fn view(&mut self) -> Result<View> {
        // A dump that fails leaves the last one in place.
        self.shell(&format!("rm -f {DUMP}"))?;
        let dump = || self.command(&format!("uiautomator dump {DUMP}"));
        if let Err(error) = dump().and_then(|outcome| {
            if outcome.is_err() {
                dump()
            } else {
                Ok(outcome)
            }
        })? {
            return Err(Error::Unavailable(format!(
                "uiautomator failed twice ({error}); turn animations off"
            )));
        }
        let text = self.shell(&format!("cat {DUMP}"))?;
        let tree = roxmltree::Document::parse(text.trim()).map_err(|cause| {
            Error::Unavailable(format!("uiautomator's dump cannot be read: {cause}"))
        })?;
        let elements = tree
            .descendants()
            .filter_map(|node| self.element(node))
            .take(MOST_ELEMENTS)
            .collect();
        Ok(View {
            url: "not shown".into(),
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
