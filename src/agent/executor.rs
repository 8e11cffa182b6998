//! Carries out one action, and says what really happened.

use reqwest::Url;

use super::observation::Observation;
use super::{Arm, Rules};
use crate::device::{Device, Element};
use crate::error::Result;
use crate::geom::{OnScreen, Point, Rect};
use crate::reply::action::{Action, Direction};
use crate::task::Definition;

/// The share of the screen that one swipe moves.
const SWIPE: f64 = 0.6;

pub struct Effect {
    pub report: String,
    pub tapped: Option<Point<OnScreen>>,
}

impl Effect {
    fn said(report: impl Into<String>) -> Self {
        Self { report: report.into(), tapped: None }
    }

    pub fn refused(problem: &str) -> Self {
        Self::said(format!("Not done: {}.", problem.trim_end_matches('.')))
    }
}

pub struct Executor<'a> {
    pub task: &'a Definition,
    pub arm: &'a Arm,
    pub rules: &'a Rules,
}

impl Executor<'_> {
    pub fn execute(&self, device: &mut dyn Device, action: &Action, seen: &Observation) -> Result<Effect> {
        Ok(match action {
            Action::Observe | Action::Done { .. } => Effect::said("Looked again."),
            Action::Tap { id } => tap(device, *id, &seen.elements)?,
            Action::Click { x, y } => self.click(device, [*x, *y], seen)?,
            Action::Type { text, id, submit } => type_text(device, text, *id, *submit, &seen.elements)?,
            Action::Swipe { direction } => {
                let [across, down] = device.screen().points().map(|side| side * SWIPE);
                device.scroll(match direction {
                    Direction::Up => [0.0, -down],
                    Direction::Down => [0.0, down],
                    Direction::Left => [-across, 0.0],
                    Direction::Right => [across, 0.0],
                })?;
                Effect::said(format!("Swiped {direction}."))
            }
            Action::OpenUrl { url } => self.open(device, url)?,
            Action::Back if device.back()? => Effect::said("Went back."),
            Action::Back => Effect::refused("there is no earlier page"),
        })
    }

    fn click(&self, device: &mut dyn Device, said: [f64; 2], seen: &Observation) -> Result<Effect> {
        let Some(size) = seen.image.as_ref().map(|image| image.size) else {
            return Ok(Effect::refused("there is no screenshot to click on"));
        };
        let in_image =
            self.arm.calibration.map_or(Point::new(said[0], said[1]), |calibration| calibration.apply(said, size));
        if !Rect::of(size).contains(in_image) {
            return Ok(Effect::refused("that point is outside the screenshot"));
        }
        let at = seen.to_screen.apply(in_image);
        device.click(at)?;
        let under = (1..).zip(&seen.elements).filter(|(_, element)| element.bounds.contains(at)).last();
        let place = under
            .map_or("where no element is listed".into(), |(id, element)| format!("within [{id}] {}", element.role));
        Ok(Effect { report: format!("Clicked {place}."), tapped: Some(at) })
    }

    fn open(&self, device: &mut dyn Device, written: &str) -> Result<Effect> {
        let parse = |text: &str| Url::parse(text.trim()).ok().filter(|url| matches!(url.scheme(), "http" | "https"));
        // Other schemes would read local files or run scripts.
        let Some(url) = parse(written) else {
            return Ok(Effect::refused("only a full http or https address can be opened"));
        };
        let in_instruction =
            self.task.instruction.split_whitespace().map(|word| word.trim_matches(|c: char| "()<>\"'.,;".contains(c)));
        let given =
            self.task.url.as_deref().into_iter().chain(in_instruction).filter_map(parse).any(|given| given == url);
        if !given && !self.rules.url_shortcuts {
            return Ok(Effect::refused("only an address given in the task may be opened; use the page's own links"));
        }
        Ok(Effect::said(
            device
                .open(url.as_str())?
                .map_or_else(|cause| format!("The page did not load: {cause}."), |()| "Opened it.".into()),
        ))
    }
}

fn tap(device: &mut dyn Device, id: usize, elements: &[Element]) -> Result<Effect> {
    let Some(element) = id.checked_sub(1).and_then(|index| elements.get(index)) else {
        return Ok(Effect::refused("no element has that id"));
    };
    device.click(element.bounds.centre())?;
    Ok(Effect { report: format!("Tapped at [{id}] {}.", element.role), tapped: Some(element.bounds.centre()) })
}

/// Reports never quote the typed text back, so that a model's own words are not mistaken for a leak by the harness.
fn type_text(
    device: &mut dyn Device,
    text: &str,
    id: Option<usize>,
    submit: bool,
    elements: &[Element],
) -> Result<Effect> {
    let mut tapped = None;
    if let Some(id) = id {
        // Tapping a button or a link to focus it would press it.
        if let Some(element) = elements.get(id.wrapping_sub(1)).filter(|element| !element.editable) {
            return Ok(Effect::refused(&format!("[{id}] is a {}, not a text field", element.role)));
        }
        let effect = tap(device, id, elements)?;
        if effect.tapped.is_none() {
            return Ok(effect);
        }
        tapped = effect.tapped;
    }
    let report = match device.fill(text)? {
        None => Effect::refused("no text field has the focus").report,
        Some(held) if held.trim_end() != text.trim_end() => {
            format!(
                "The field holds {held:?}, not what was typed{}.",
                if submit { ", so Enter was not pressed" } else { "" }
            )
        }
        Some(_) if submit => device.press_enter().map(|()| "Typed it and pressed Enter.".into())?,
        Some(_) => "Typed it.".into(),
    };
    Ok(Effect { report, tapped })
}
