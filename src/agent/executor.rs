//! Carries out one action, and says what really happened.

use optotype_base::error::Result;
use optotype_base::geom::{OnScreen, Point, Rect};

use super::addresses::{given_addresses, web_address};
use super::episode::Episode;
use super::observation::Observation;
use super::tools::action::{Action, Direction};
use crate::device::{Attempted, Device, Element, Refusal};
use crate::editions::{DialogWording, EffectWording, RefusalWording, Template};
use crate::stack::delivery::Delivery;

/// What came of an action.
pub struct Effect {
    /// What was done, or the problem if it was refused.
    text: String,
    pub refused: bool,
    pub tapped: Option<Point<OnScreen>>,
}

impl Effect {
    pub fn done(report: impl Into<String>) -> Self {
        Self {
            text: report.into(),
            refused: false,
            tapped: None,
        }
    }

    pub fn refused(problem: impl Into<String>) -> Self {
        Self {
            text: problem.into(),
            refused: true,
            tapped: None,
        }
    }

    pub fn report(&self, words: &RefusalWording) -> String {
        if !self.refused {
            return self.text.clone();
        }
        let problem = self.text.trim_end_matches('.');
        words.not_done.fill(&[("problem", problem)])
    }

    fn at(self, tapped: Option<Point<OnScreen>>) -> Self {
        Self { tapped, ..self }
    }

    fn unless_refused(self, outcome: Result<(), String>) -> Self {
        match outcome {
            Ok(()) => self,
            Err(problem) => Self::refused(problem),
        }
    }
}

pub struct Executor<'a> {
    pub episode: &'a Episode<'a>,
    pub device: &'a mut dyn Device,
    pub seen: &'a Observation,
    /// How often the input reaches the device: once, but for noise.
    pub arrivals: usize,
}

impl Executor<'_> {
    pub fn execute(&mut self, action: &Action) -> Result<Effect> {
        if action.is_input() && self.device.dialog()?.is_some() {
            return Ok(Effect::refused(self.dialog_words().is_in_the_way));
        }
        match action {
            Action::Tap { id } => self.tap(*id),
            Action::Click { x, y } => self.click(*x, *y),
            Action::Type { text, id, submit } => self.type_text(text, *id, *submit),
            Action::Swipe { direction } => self.swipe(*direction),
            Action::OpenUrl { url } => self.open(url),
            Action::Back => self.back(),
            Action::AnswerDialog { accept, text } => self.answer_dialog(*accept, text.as_deref()),
            // Of these only `observe` gets here: the loop and the policies answer the others.
            Action::Observe
            | Action::Done { .. }
            | Action::Rollback { .. }
            | Action::Advance { .. } => Ok(Effect::done(self.effects().looked)),
        }
    }

    fn effects(&self) -> &'static EffectWording {
        &self.episode.wording().effects
    }

    fn refusals(&self) -> &'static RefusalWording {
        &self.episode.wording().refusals
    }

    fn dialog_words(&self) -> &'static DialogWording {
        &self.episode.wording().dialog
    }

    fn is_served(&self) -> bool {
        self.episode.arm.delivery() == Delivery::Server
    }

    /// Returns what the device said of the input's first arrival.
    fn send(&mut self, input: impl Fn(&mut dyn Device) -> Attempted) -> Result<Result<(), String>> {
        let mut first = None;
        for _ in 0..self.arrivals {
            if self.device.dialog()?.is_some() {
                first.get_or_insert(Err(Refusal::DialogIsOpen));
                break;
            }
            let outcome = input(self.device)?;
            first.get_or_insert(outcome);
        }
        Ok(first
            .unwrap_or(Ok(()))
            .map_err(|refusal| self.reason(&refusal)))
    }

    fn reason(&self, refusal: &Refusal) -> String {
        refusal.worded(self.episode.wording())
    }

    fn tap(&mut self, id: usize) -> Result<Effect> {
        let Some(element) = self.seen.element(id) else {
            return Ok(Effect::refused(self.refusals().no_such_element));
        };
        let mut effect = Effect::done(naming(self.effects().tapped, id, element));
        if !self.is_served() {
            effect.tapped = Some(element.bounds.centre());
        }
        Ok(effect.unless_refused(self.send(|device| device.tap(element))?))
    }

    fn click(&mut self, x: f64, y: f64) -> Result<Effect> {
        let Some(image) = &self.seen.sight.image else {
            return Ok(Effect::refused(self.refusals().no_screenshot));
        };
        let correction = self.episode.arm.calibration;
        let in_image = match correction {
            Some(correction) => correction.apply([x, y], image.size),
            None => Point::new(x, y),
        };
        // A server takes the point as it is, and a correction may rightly carry it past the image.
        let may_lie_outside = self.is_served() && correction.is_some();
        if !may_lie_outside && !Rect::of(image.size).contains(in_image) {
            return Ok(Effect::refused(self.refusals().outside_screenshot));
        }
        let at = self.seen.to_screen.apply(in_image);
        let effect = Effect::done(self.report_click(at)).at(Some(at));
        Ok(effect.unless_refused(self.send(|device| device.click(at))?))
    }

    fn report_click(&self, at: Point<OnScreen>) -> String {
        let words = self.effects();
        if self.is_served() || self.episode.arm.screenshot_only {
            return words.clicked_on_server.into();
        }
        let elements = &self.seen.elements;
        let innermost = elements
            .iter()
            .rposition(|element| element.bounds.contains(at));
        match innermost {
            Some(index) => naming(words.clicked_element, index + 1, &elements[index]),
            None => words.clicked_no_element.into(),
        }
    }

    fn type_text(&mut self, text: &str, id: Option<usize>, submit: bool) -> Result<Effect> {
        let mut tapped = None;
        if let Some(id) = id {
            let focusing = self.focus(id)?;
            if focusing.refused {
                return Ok(focusing);
            }
            tapped = focusing.tapped;
        }
        Ok(self.fill_focused_field(text, submit)?.at(tapped))
    }

    fn focus(&mut self, id: usize) -> Result<Effect> {
        // Tapping a button or a link to focus it would press it.
        if let Some(element) = self.seen.element(id)
            && !element.editable
        {
            let problem = naming(self.refusals().not_a_field, id, element);
            return Ok(Effect::refused(problem));
        }
        self.tap(id)
    }

    /// A report never quotes the typed text back, so that a model's own words are not mistaken for
    /// a leak by the harness.
    fn fill_focused_field(&mut self, text: &str, submit: bool) -> Result<Effect> {
        let words = self.effects();
        // Typing replaces the text, so typing it twice is typing it once.
        let filled = if self.arrivals == 0 {
            Ok(None)
        } else if self.device.dialog()?.is_some() {
            Err(Refusal::DialogIsOpen)
        } else {
            self.device.fill(text)?
        };
        Ok(match filled {
            Err(refusal) => Effect::refused(self.reason(&refusal)),
            Ok(Some(held)) if held.trim_end() != text.trim_end() => {
                let form = if submit {
                    words.field_differs_so_not_submitted
                } else {
                    words.field_differs
                };
                Effect::done(form.fill(&[("held", &format!("{held:?}"))]))
            }
            Ok(_) if submit => self.submit()?,
            Ok(_) => Effect::done(words.typed),
        })
    }

    fn submit(&mut self) -> Result<Effect> {
        let words = self.effects();
        let report = match self.send(|device| device.press_enter())? {
            Ok(()) => words.typed_and_submitted.into(),
            Err(problem) => words.typed_but_not_submitted.fill(&[("problem", &problem)]),
        };
        Ok(Effect::done(report))
    }

    fn swipe(&mut self, direction: Direction) -> Result<Effect> {
        let share = self.episode.edition.defaults.agent.swipe_share;
        let [across, down] = self.device.screen().points().map(|side| side * share);
        let by = match direction {
            Direction::Up => [0.0, -down],
            Direction::Down => [0.0, down],
            Direction::Left => [-across, 0.0],
            Direction::Right => [across, 0.0],
        };
        let report = self
            .effects()
            .swiped
            .fill(&[("direction", direction.word())]);
        Ok(Effect::done(report).unless_refused(self.send(|device| device.scroll(by))?))
    }

    fn open(&mut self, written: &str) -> Result<Effect> {
        let Some(url) = web_address(written) else {
            return Ok(Effect::refused(self.refusals().not_a_web_address));
        };
        let Episode { task, rules, .. } = self.episode;
        if !rules.url_shortcuts && !given_addresses(&task.definition).contains(&url) {
            return Ok(Effect::refused(self.refusals().address_not_given));
        }
        let report = match self.send(|device| device.open(url.as_str()))? {
            Ok(()) => self.effects().opened.into(),
            Err(cause) => self.effects().not_loaded.fill(&[("cause", &cause)]),
        };
        Ok(Effect::done(report))
    }

    fn answer_dialog(&mut self, accept: bool, text: Option<&str>) -> Result<Effect> {
        let words = self.dialog_words();
        // One that opened since the last look is not the model's to answer until it has read it.
        let Some(dialog) = self.device.dialog()?.filter(|_| self.seen.is_of_dialog()) else {
            return Ok(Effect::refused(words.none_is_open));
        };
        let text = text.unwrap_or(&dialog.suggestion);
        Ok(match self.device.answer_dialog(accept, text)? {
            Ok(()) if accept => Effect::done(words.accepted),
            Ok(()) => Effect::done(words.dismissed),
            Err(refusal) => Effect::refused(self.reason(&refusal)),
        })
    }

    fn back(&mut self) -> Result<Effect> {
        let outcome = self.send(|device| device.back())?;
        Ok(Effect::done(self.effects().went_back).unless_refused(outcome))
    }
}

fn naming(form: Template, id: usize, element: &Element) -> String {
    form.fill(&[("id", &id.to_string()), ("role", &element.role)])
}
