//! Any screen, through the user's own commands for a screenshot, a click and a scroll.

use std::path::PathBuf;
use std::time::{Duration, Instant};

use optotype_base::error::{Error, Result};
use optotype_base::files::read_limited;
use optotype_base::geom::{OnScreen, Point};
use optotype_chart::screen::{Screen, ScreenInternals};
use optotype_image::{Encoded, MAX_FILE_BYTES};

use super::command::run_command;
use super::command_line::CommandLine;
use super::driver::{Driver, UNKNOWN_URL};
use super::element::Element;
use super::process::ScratchFolder;
use super::remarks::Refusal;
use super::screenshot::Screenshot;
use super::seam::{Abilities, Attempted, View};

pub struct Desktop {
    pub screenshot: CommandLine,
    pub click: Option<CommandLine>,
    pub scroll: Option<CommandLine>,
    pub folder: Option<PathBuf>,
    pub timeout: Duration,
    /// Its points are the units of a click.
    pub screen: Screen,
}

impl Desktop {
    /// For a screen that was not given: a click is then taken to be in the screenshot's pixels.
    pub fn screen_in_pixels(&self) -> Result<Screen> {
        let (file, _) = self.take_screenshot()?;
        let image = Encoded::sniff(file).map_err(|error| self.unusable(&error))?;
        Screen::new(image.size, 1000)
    }

    /// The file, and what the command printed beside it.
    fn take_screenshot(&self) -> Result<(Vec<u8>, String)> {
        let scratch = ScratchFolder::new()?;
        let out = scratch.path().join("screenshot.png");
        let values = [("out", Some(out.to_string_lossy().into()))];
        let (printed, last_words) = self.run(&self.screenshot.filled(&values)?)?;
        if !self.screenshot.mentions("out") {
            return Ok((printed, String::new()));
        }
        if !out.exists() {
            return Err(Error::Unavailable(format!(
                "`{}` ended without writing {{out}}; {last_words}",
                self.screenshot
            )));
        }
        let said = String::from_utf8_lossy(&printed).into_owned();
        Ok((read_limited(&out, MAX_FILE_BYTES)?, said))
    }

    fn unusable(&self, error: &Error) -> Error {
        Error::Unavailable(format!(
            "`{}` gave no usable screenshot ({error}); have it write {{out}}, or print the image",
            self.screenshot
        ))
    }

    fn run(&self, line: &CommandLine) -> Result<(Vec<u8>, String)> {
        run_command(line, self.folder.as_deref(), self.timeout)
    }

    fn act(&self, line: Option<&CommandLine>, numbers: [(&str, f64); 2]) -> Attempted {
        let Some(line) = line else {
            return Ok(Err(Refusal::NoSuchTool));
        };
        let whole = |(name, number): (_, f64)| (name, Some((number.round() as i64).to_string()));
        self.run(&line.filled(&numbers.map(whole))?)?;
        Ok(Ok(()))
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
            scrolls: self.scroll.is_some(),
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
        self.act(self.click.as_ref(), [("x", at.x), ("y", at.y)])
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

    fn scroll(&mut self, [dx, dy]: [f64; 2]) -> Attempted {
        self.act(self.scroll.as_ref(), [("dx", dx), ("dy", dy)])
    }

    fn screenshot(&mut self) -> Result<Screenshot> {
        let started = Instant::now();
        let (file, said) = self.take_screenshot()?;
        let mut shot = Screenshot::new(file, self.screen, started.elapsed().as_secs_f64());
        shot.said = said;
        Ok(shot)
    }

    fn view(&mut self) -> Result<View> {
        Ok(View {
            url: UNKNOWN_URL.into(),
            elements: Vec::new(),
        })
    }
}
