//! Finds out what came of the last action, once the agent is back for its next step.

use std::time::{Duration, Instant};

use optotype_base::finding::Finding;

use super::event::{Event, Update};
use super::forms::Form;
use super::listener::{Listener, POLL};
use super::results::{Zoom, refusal_in};
use crate::api::answer::Purpose;
use crate::api::request::Request;
use crate::stack::actions::Action;
use crate::stack::actions::findings::ClicksLost;

/// How long the last answer has to reach its client, and how long its action has to reach the page.
const WAIT_FOR_LAST_ANSWER: Duration = Duration::from_millis(300);
const WAIT_FOR_LAST_ACTION: Duration = Duration::from_secs(3);
/// A page under a pointer that keeps moving never falls silent.
const LONGEST_WAIT: Duration = Duration::from_secs(8);

impl Listener<'_> {
    /// Gives a fault if a click has not landed. A request in another form than the one that was
    /// given the action may be part of carrying it out.
    pub(super) fn settle(&mut self, request: &Request, form: Option<Form>) -> Option<Finding> {
        let Some(awaited) = self.page.awaited() else {
            if form.is_some() && self.page.has_begun() {
                self.wait_for_page();
            }
            return None;
        };
        let asks_again = form == Some(awaited.form);
        let has_news = !request.pictures.is_empty() || request.last_call().is_some();
        let is_next_step = request.last_call() == Some(Purpose::Click)
            || form == Some(Form::Description)
            || (asks_again && has_news);
        if !is_next_step || self.script.is_mid_action(request) {
            return None;
        }
        self.wait_for_page();
        if !self.page.awaited()?.is_opening_click {
            self.settle_later_step(request);
            return None;
        }
        // An agent may ask where something is any number of times before it clicks.
        if form == Some(Form::Location) {
            self.page.take_back();
            return None;
        }
        if self.patience.bears(request) {
            self.page.take_back();
            self.script.take_back_click();
            self.record.aimed = (self.record.aimed).map(|(count, form)| (count - 1, form));
            return None;
        }
        let (findings, _) = self.page.end(&[]);
        findings.into_iter().find(|it| it.code == ClicksLost::CODE)
    }

    fn settle_later_step(&mut self, request: &Request) {
        if !self.page.has_felt_it() {
            if self.patience.bears_later_step(request) {
                return self.page.take_back();
            }
            let latest = self.page.course.attempts().last();
            let is_zoom = latest.is_some_and(|it| matches!(it.step.action, Action::Zoom(_)));
            let zoom = is_zoom.then(|| self.zooms.take_from(request)).flatten();
            match (zoom, refusal_in(request)) {
                (Some(Zoom::Apart(file)), _) | (Some(Zoom::Usual(file)), None) => {
                    self.page.course.zoomed(file);
                }
                (_, Some(why)) => self.page.course.refused(why),
                (None, None) => {}
            }
        }
        self.end_later_step();
    }

    fn end_later_step(&mut self) {
        self.patience.has_ended_later_step();
        let mut known = self.record.of_actions.clone();
        known.extend(self.opening_findings.iter().cloned());
        if let (_, Some(event)) = self.page.end(&known) {
            self.report(Update::Measured(Event::Action(event)));
        }
    }

    fn wait_for_page(&mut self) {
        let started = Instant::now();
        while started.elapsed() < LONGEST_WAIT && self.hear_one(self.page.course.patience()) {}
    }

    /// The last answer has still to be sent, and perhaps acted on. An agent at its limit of steps
    /// may never act on it, which is no fault.
    pub fn wait_for_last_answer(&mut self) {
        std::thread::sleep(WAIT_FOR_LAST_ANSWER);
        let started = Instant::now();
        while self.page.awaited().is_some()
            && !self.page.course.patience().is_zero()
            && started.elapsed() < WAIT_FOR_LAST_ACTION
        {
            self.hear_one(POLL);
        }
        let is_whole = self.page.has_felt_it() && self.page.course.patience().is_zero();
        match self.page.awaited() {
            Some(_) if is_whole => self.end_later_step(),
            _ => self.page.take_back(),
        }
    }
}
