//! Carries out one action, and says what really happened.

use optotype_base::error::Result;
use optotype_base::geom::{OnScreen, Point, Rect};
use reqwest::Url;

use crate::agent::observation::Observation;
use crate::device::{Attempted, Device, Element};
use crate::schema::action::{Action, Direction};
use crate::schema::arm::{Arm, LoopRules};
use crate::schema::task::Definition;

/// The share of the screen that one swipe moves.
const SWIPE: f64 = 0.6;

pub struct Effect {
    pub report: String,
    pub tapped: Option<Point<OnScreen>>,
    pub refused: bool,
}

impl Effect {
    pub fn said(report: impl Into<String>) -> Self {
        Self {
            report: report.into(),
            tapped: None,
            refused: false,
        }
    }

    pub fn refused(problem: &str) -> Self {
        Self {
            refused: true,
            ..Self::said(format!("Not done: {}.", problem.trim_end_matches('.')))
        }
    }

    fn unless_refused(self, outcome: Result<(), String>) -> Self {
        outcome.map_or_else(|problem| Self::refused(&problem), |()| self)
    }
}

pub struct Executor<'a> {
    pub task: &'a Definition,
    pub arm: &'a Arm,
    pub rules: &'a LoopRules,
    /// How often the input reaches the device: once, but for noise.
    pub times: usize,
}

impl Executor<'_> {
    pub fn execute(
        &self,
        device: &mut dyn Device,
        action: &Action,
        seen: &Observation,
    ) -> Result<Effect> {
        Ok(match action {
            Action::Tap { id } => self.tap(device, *id, &seen.elements)?,
            Action::Click { x, y } => self.click(device, [*x, *y], seen)?,
            Action::Type { text, id, submit } => {
                self.type_text(device, text, *id, *submit, &seen.elements)?
            }
            Action::Swipe { direction } => {
                let [across, down] = device.screen().points().map(|side| side * SWIPE);
                let by = match direction {
                    Direction::Up => [0.0, -down],
                    Direction::Down => [0.0, down],
                    Direction::Left => [-across, 0.0],
                    Direction::Right => [across, 0.0],
                };
                Effect::said(format!("Swiped {direction}."))
                    .unless_refused(self.send(|| device.scroll(by))?)
            }
            Action::OpenUrl { url } => self.open(device, url)?,
            Action::Back => Effect::said("Went back.").unless_refused(self.send(|| device.back())?),
            _ => Effect::said("Looked again."),
        })
    }

    /// What the device said of the first time.
    fn send(&self, mut input: impl FnMut() -> Attempted) -> Attempted {
        let outcomes = (0..self.times)
            .map(|_| input())
            .collect::<Result<Vec<_>>>()?;
        Ok(outcomes.into_iter().next().unwrap_or(Ok(())))
    }

    fn click(&self, device: &mut dyn Device, said: [f64; 2], seen: &Observation) -> Result<Effect> {
        let Some(size) = seen.sight.image.as_ref().map(|image| image.size) else {
            return Ok(Effect::refused("there is no screenshot to click on"));
        };
        let in_image = self
            .arm
            .calibration
            .map_or(Point::new(said[0], said[1]), |calibration| {
                calibration.apply(said, size)
            });
        // A server takes the point as it is, and a correction may rightly carry that past the image.
        let as_served = device.abilities().own_path;
        let is_corrected_for_server = as_served && self.arm.calibration.is_some();
        if !is_corrected_for_server && !Rect::of(size).contains(in_image) {
            return Ok(Effect::refused("that point is outside the screenshot"));
        }
        let at = seen.to_screen.apply(in_image);
        let under = (1..)
            .zip(&seen.elements)
            .filter(|(_, element)| element.bounds.contains(at))
            .last();
        let place = match under {
            _ if as_served => "there".into(),
            Some((id, element)) => format!("within [{id}] {}", element.role),
            None => "where no element is listed".into(),
        };
        Ok(Effect {
            tapped: Some(at),
            ..Effect::said(format!("Clicked {place}."))
        }
        .unless_refused(self.send(|| device.click(at))?))
    }

    fn open(&self, device: &mut dyn Device, written: &str) -> Result<Effect> {
        let parse = |text: &str| {
            Url::parse(text.trim())
                .ok()
                .filter(|url| matches!(url.scheme(), "http" | "https"))
        };
        // Other schemes would read local files or run scripts.
        let Some(url) = parse(written) else {
            return Ok(Effect::refused(
                "only a full http or https address can be opened",
            ));
        };
        let in_instruction = self
            .task
            .instruction
            .split_whitespace()
            .map(|word| word.trim_matches(|c: char| "()<>\"'.,;".contains(c)));
        let given = self
            .task
            .url
            .as_deref()
            .into_iter()
            .chain(in_instruction)
            .filter_map(parse)
            .any(|given| given == url);
        if !given && !self.rules.url_shortcuts {
            return Ok(Effect::refused(
                "only an address given in the task may be opened; use the page's own links",
            ));
        }
        let outcome = self.send(|| device.open(url.as_str()))?;
        Ok(Effect::said(outcome.map_or_else(
            |cause| format!("The page did not load: {cause}."),
            |()| "Opened it.".into(),
        )))
    }

    fn tap(&self, device: &mut dyn Device, id: usize, elements: &[Element]) -> Result<Effect> {
        let Some(element) = id.checked_sub(1).and_then(|index| elements.get(index)) else {
            return Ok(Effect::refused("no element has that id"));
        };
        let tapped = (!device.abilities().own_path).then(|| element.bounds.centre());
        let effect = Effect {
            tapped,
            ..Effect::said(format!("Tapped at [{id}] {}.", element.role))
        };
        Ok(effect.unless_refused(self.send(|| device.tap(element))?))
    }

    /// Reports never quote the typed text back, so that a model's own words are not mistaken for a leak by the harness.
    fn type_text(
        &self,
        device: &mut dyn Device,
        text: &str,
        id: Option<usize>,
        submit: bool,
        elements: &[Element],
    ) -> Result<Effect> {
        // Tapping a button or a link to focus it would press it.
        if let Some((id, element)) = id
            .and_then(|id| Some((id, elements.get(id.wrapping_sub(1))?)))
            .filter(|(_, field)| !field.editable)
        {
            return Ok(Effect::refused(&format!(
                "[{id}] is a {}, not a text field",
                element.role
            )));
        }
        let tapped = match id.map(|id| self.tap(device, id, elements)).transpose()? {
            Some(effect) if effect.refused => return Ok(effect),
            effect => effect.and_then(|effect| effect.tapped),
        };
        // Typing replaces the text, so typing it twice is typing it once.
        let report = match if self.times == 0 {
            Ok(None)
        } else {
            device.fill(text)?
        } {
            Err(problem) => {
                return Ok(Effect {
                    tapped,
                    ..Effect::refused(&problem)
                });
            }
            Ok(Some(held)) if held.trim_end() != text.trim_end() => {
                format!(
                    "The field holds {held:?}, not what was typed{}.",
                    if submit {
                        ", so Enter was not pressed"
                    } else {
                        ""
                    }
                )
            }
            Ok(_) if submit => match self.send(|| device.press_enter())? {
                Ok(()) => "Typed it and pressed Enter.".into(),
                Err(problem) => format!("Typed it, but Enter was not pressed: {problem}."),
            },
            Ok(_) => "Typed it.".into(),
        };
        Ok(Effect {
            tapped,
            ..Effect::said(report)
        })
    }
}
