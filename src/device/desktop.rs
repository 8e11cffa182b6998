//! Any screen, through the user's own commands for a screenshot and for each action.

use std::path::PathBuf;
use std::time::{Duration, Instant};

use optotype_base::error::{Error, Result};
use optotype_base::files::read_limited;
use optotype_base::geom::{OnScreen, Point, Rect};
use optotype_chart::screen::{Screen, ScreenInternals};
use optotype_image::{Encoded, MAX_FILE_BYTES};
use serde_json::{Value, json};

use super::command::run_command;
use super::command_line::CommandLine;
use super::driver::{Driver, UNKNOWN_URL};
use super::element::Element;
use super::gesture::{Distance, Gesture, Offered, region_placeholders};
use super::process::ScratchFolder;
use super::remarks::Refusal;
use super::screenshot::Screenshot;
use super::seam::{Abilities, Attempted, View};
use super::spec::GestureCommands;

pub struct Desktop {
    pub screenshot: CommandLine,
    pub click: Option<CommandLine>,
    pub scroll: Option<CommandLine>,
    pub gestures: GestureCommands,
    pub folder: Option<PathBuf>,
    pub timeout: Duration,
    /// Its points are the units of a click.
    pub screen: Screen,
}

impl Desktop {
    /// For a screen that was not given: a click is then taken to be in the screenshot's pixels.
    pub fn screen_in_pixels(&self) -> Result<Screen> {
        let file = self.picture(&self.screenshot, json!({}))?.file;
        let image = Encoded::sniff(file).map_err(|error| self.unusable(&error))?;
        Screen::new(image.size, 1000)
    }

    fn picture(&self, line: &CommandLine, mut given: Value) -> Result<Screenshot> {
        let started = Instant::now();
        let scratch = ScratchFolder::new()?;
        let out = scratch.path().join("screenshot.png");
        given["out"] = out.to_string_lossy().into();
        let (printed, last_words) = self.run(line, &given)?;
        let taken = |file| Screenshot::new(file, self.screen, started.elapsed().as_secs_f64());
        if !line.mentions("out") {
            return Ok(taken(printed));
        }
        if !out.exists() {
            return Err(Error::Unavailable(format!(
                "`{line}` ended without writing {{out}}; {last_words}"
            )));
        }
        let mut shot = taken(read_limited(&out, MAX_FILE_BYTES)?);
        shot.said = String::from_utf8_lossy(&printed).into_owned();
        Ok(shot)
    }

    fn unusable(&self, error: &Error) -> Error {
        Error::Unavailable(format!(
            "`{}` gave no usable screenshot ({error}); have it write {{out}}, or print the image",
            self.screenshot
        ))
    }

    /// `given` is an object of placeholders' values.
    fn run(&self, line: &CommandLine, given: &Value) -> Result<(Vec<u8>, String)> {
        let written = |value: &Value| value.as_str().map_or(value.to_string(), str::to_owned);
        let values = given.as_object().into_iter().flatten();
        let values = Vec::from_iter(values.map(|(name, it)| (name.as_str(), Some(written(it)))));
        run_command(&line.filled(&values)?, self.folder.as_deref(), self.timeout)
    }

    fn act(&self, line: Option<&CommandLine>, given: Value) -> Attempted {
        let Some(line) = line else {
            return Ok(Err(Refusal::NoSuchTool));
        };
        self.run(line, &given)?;
        Ok(Ok(()))
    }

    fn offered(&self) -> Offered {
        let scroll_takes = |name| self.scroll.as_ref().is_some_and(|line| line.mentions(name));
        Offered {
            double_click: self.gestures.double_click.is_some(),
            moves: self.gestures.move_to.is_some(),
            drag: self.gestures.drag.is_some(),
            scroll_down: self.scroll.is_some(),
            scroll_across: scroll_takes("dx"),
            scroll_at_a_point: scroll_takes("x"),
            distance: match scroll_takes("dy") {
                true => Distance::Rough,
                false => Distance::NotTaken,
            },
            zoom: self.gestures.zoom.is_some(),
            // A window's size is not its page's, so it could not be put back.
            resize: false,
            turn: false,
        }
    }
}

impl Driver for Desktop {
    fn name(&self) -> String {
        format!("the screen that `{}` captures", self.screenshot.words()[0])
    }

    fn abilities(&self) -> Abilities {
        Abilities {
            whole_screen: true,
            clicks: self.click.is_some(),
            offered: self.offered(),
            ..Abilities::default()
        }
    }

    fn screen(&self) -> Screen {
        self.screen
    }

    // These two are the opener's.
    fn blank(&mut self) -> Result<()> {
        Ok(())
    }

    fn open(&mut self, _url: &str) -> Attempted {
        Ok(Err(Refusal::NoSuchTool))
    }

    fn back(&mut self) -> Attempted {
        Ok(Err(Refusal::NoSuchTool))
    }

    fn click(&mut self, at: Point<OnScreen>) -> Attempted {
        self.act(self.click.as_ref(), Gesture::Move(at).placeholders())
    }

    /// So that typing is refused for what it lacks, and not for want of a field.
    fn active_field(&mut self) -> Result<Option<Element>> {
        Ok(Some(Element::default()))
    }

    fn replace_text(&mut self, _field: &Element, _text: &str) -> Attempted {
        Ok(Err(Refusal::NoSuchTool))
    }

    fn press_enter(&mut self) -> Attempted {
        Ok(Err(Refusal::NoSuchTool))
    }

    fn scroll(&mut self, by: [f64; 2]) -> Attempted {
        let at = self.screen.bounds().centre();
        let by = by.map(f64::round);
        self.perform(Gesture::Scroll { at, by })
    }

    fn perform(&mut self, gesture: Gesture) -> Attempted {
        let line = match gesture {
            Gesture::DoubleClick(_) => &self.gestures.double_click,
            Gesture::Move(_) => &self.gestures.move_to,
            Gesture::Drag { .. } => &self.gestures.drag,
            Gesture::Scroll { .. } => &self.scroll,
            Gesture::Resize(_) | Gesture::Turn { .. } => &None,
        };
        self.act(line.as_ref(), gesture.placeholders())
    }

    fn zoom(&mut self, region: Rect<OnScreen>) -> Attempted<Screenshot> {
        match &self.gestures.zoom {
            Some(line) => self.picture(line, region_placeholders(region)).map(Ok),
            None => Ok(Err(Refusal::NoSuchTool)),
        }
    }

    fn screenshot(&mut self) -> Result<Screenshot> {
        self.picture(&self.screenshot, json!({}))
    }

    fn view(&mut self) -> Result<View> {
        Ok(View {
            url: UNKNOWN_URL.into(),
            elements: Vec::new(),
        })
    }
}
