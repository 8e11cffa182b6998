//! The requests that the script answers.

use std::time::Duration;

use axum::http::StatusCode;
use optotype_base::error::Result;
use optotype_base::finding::Finding;

use super::audit::Audit;
use super::conversation::Step;
use super::event::{Event, Update};
use super::findings::{self, ClickLost};
use super::forms::Form;
use super::images::latest_seen;
use super::listener::{Listener, exchange};
use super::refusal;
use crate::api::answer::Purpose;
use crate::api::endpoint::Waiting;
use crate::api::request::Request;
use crate::api::wire::Api;
use crate::stack::clicks::Backdrop;
use crate::stack::image_faults::ProviderResizes;
use crate::stack::pointing::Convention;

/// A click's report may be overtaken by the agent's next request.
const WAIT_FOR_CLICK: Duration = Duration::from_secs(1);

impl Listener<'_> {
    /// The report goes out before the answer, so that a client which has its answer can read it.
    pub(super) fn answer(&mut self, api: Api, mut request: Request, client: Waiting) -> Result<()> {
        let number = self.record.requests;
        self.chained.restore_history(&mut request);
        let forms = self.script.forms(&request);
        let form = forms.of_click();
        self.record.clicks_by_element |=
            form.is_none_or(|form| form == Form::Description) && forms.clicks_by_element();
        self.record.is_browser_use |= findings::is_from_browser_use(&request);

        let mut audit = self
            .auditor
            .audit(number, api, &request, self.page.is_open())?;
        if let Some(cause) = refusal::cause(&audit, &self.allowed) {
            let message = cause.message.clone();
            self.refuse(api, &request, audit, &message, client);
            return Ok(());
        }
        let lost_click = self.lost_click(&request, form);
        self.hear_page(Duration::ZERO);
        let seen = latest_seen(&audit.images);
        let turn = self.script.turn(&request, seen, &self.page);
        if !matches!(turn.step, Step::Prepare | Step::Press) {
            let is_last_hope = !self.goes_on() && !self.record.has_an_image();
            let needs_image = form.is_some_and(|form| form != Form::Description) || is_last_hope;
            let missing = findings::missing_image(&request, needs_image);
            audit.findings.extend(missing);
            // A judge is rightly shown earlier screens.
            if let Some(seen) = seen
                && (form.is_some() || !request.is_structured())
            {
                audit.findings.extend(self.page.staleness_of(seen));
            }
        }
        audit.findings.extend(lost_click);
        // A planner or a judge may be another model than the one that points.
        if let Some(seen) = seen
            && (matches!(turn.step, Step::Aim(_)) || self.record.aimed.is_none())
        {
            let model = self.script.pointer().units_for(&request, seen.image.size);
            if model.convention != Convention::Pixels {
                audit.findings.retain(|it| it.code != ProviderResizes::CODE);
            }
            self.record.stood_for = Some(model);
            self.record.backdrop = Backdrop::page_alone(seen).or(self.record.backdrop.take());
        }
        match (turn.step, seen) {
            (Step::Aim(aim), Some(seen)) => {
                let earlier = self.record.aimed.map_or(0, |(count, _)| count);
                self.record.aimed = Some((earlier + 1, aim.form));
                self.patience.has_aimed(&request);
                self.page.await_click(seen, aim);
            }
            (Step::Finish, _) => self.has_finished = true,
            _ => {}
        }

        let event = self.event(api, &request, audit, turn.answer.to_string());
        self.report(Update::Measured(Event::Request(event.into())));
        let exchange = exchange(api, number, &request);
        client.answer(&turn.answer, exchange);
        self.chained.remember(request, &turn.answer, exchange);
        Ok(())
    }

    fn refuse(&mut self, api: Api, request: &Request, audit: Audit, why: &str, client: Waiting) {
        let status = StatusCode::BAD_REQUEST;
        self.record.refused += 1;
        if let Some(seen) = latest_seen(&audit.images)
            && self.record.aimed.is_none()
        {
            self.record.stood_for = Some(self.script.pointer().units_for(request, seen.image.size));
        }
        let event = self.event(api, request, audit, status.to_string());
        self.report(Update::Measured(Event::Request(event.into())));
        client.refuse(api, status, why);
    }

    /// A fault if the agent has come back for its next step, and its click has not landed. A request
    /// in another form may be part of carrying that click out.
    fn lost_click(&mut self, request: &Request, form: Option<Form>) -> Option<Finding> {
        let awaited = self.page.awaited()?.form;
        // An agent may ask where something is more than once before it clicks.
        let asks_again = form == Some(awaited) && awaited != Form::Location;
        let is_next_step = request.last_call() == Some(Purpose::Click)
            || form == Some(Form::Description)
            || (asks_again && !request.pictures.is_empty());
        if !is_next_step || self.script.is_mid_click(request) {
            return None;
        }
        self.wait_for_click(WAIT_FOR_CLICK);
        let lost = self.page.abandon_click()?;
        if self.patience.bears(request) {
            self.script.take_back_click();
            self.record.aimed = (self.record.aimed).map(|(count, form)| (count - 1, form));
            return None;
        }
        Some(ClickLost(&lost.target.label).raise())
    }
}
