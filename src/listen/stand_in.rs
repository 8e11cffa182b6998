//! The requests that the script answers.

use axum::http::StatusCode;
use optotype_base::error::Result;
use optotype_base::finding::Finding;
use optotype_chart::observer::Inspection;

use super::audit::Audit;
use super::conversation::Step;
use super::display;
use super::event::{Event, Update};
use super::findings;
use super::forms::Form;
use super::images::latest_seen;
use super::listener::{Listener, exchange};
use super::page::Aim;
use super::refusal;
use crate::api::endpoint::Waiting;
use crate::api::request::Request;
use crate::api::wire::Api;
use crate::stack::clicks::Backdrop;
use crate::stack::frames::keep_causes;
use crate::stack::image_faults::ProviderResizes;
use crate::stack::pointing::Convention;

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

        self.hear_page();
        if form.is_some() && self.script.begins_anew(&request, &self.page) {
            self.page.start_over();
        }
        self.page.note_request();
        let lost_click = self.settle(&request, form);
        self.zooms.mark(&mut request);
        let mut audit = self
            .auditor
            .audit(number, api, &request, self.page.is_open())?;
        if let Some(cause) = refusal::cause(&audit, &self.allowed) {
            let why = (refusal::status(cause), cause.message.clone());
            self.refuse(api, &request, audit, why, client);
            return Ok(());
        }
        audit.findings.extend(lost_click);

        let is_zoom = request.ends_with_a_zoom();
        let is_judged = !is_zoom && self.take_screenshot(&request, form, &mut audit);
        if is_judged {
            self.judge_frame(&mut audit);
        }
        let unchanged = self.unchanged_screenshot(&request);
        let seen = unchanged.as_ref().or(latest_seen(&audit.images));
        let turn = self.script.turn(&request, seen, &self.page);
        let turn = self.examine_elements(&request, form, seen, turn);
        if !matches!(turn.step, Step::Prepare | Step::SecondHalf) {
            let is_last_hope = !self.goes_on() && !self.record.has_an_image();
            let needs_image = form.is_some_and(|form| form != Form::Description) || is_last_hope;
            let missing = findings::missing_image(&request, needs_image);
            audit
                .findings
                .extend(missing.filter(|_| unchanged.is_none()));
            // A judge is rightly shown earlier screens.
            if let Some(seen) = seen.filter(|_| is_judged)
                && (form.is_some() || !request.is_structured())
            {
                audit.findings.extend(self.page.staleness_of(seen));
            }
        }
        let is_aimed = matches!(turn.step, Step::Aim(_));
        if let Some(seen) = seen {
            self.note_model(&request, seen, is_aimed, &mut audit.findings);
        }
        match (turn.step, seen) {
            (Step::Aim(aim), Some(seen)) => self.expect(aim, &request, seen, &audit.findings),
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

    fn refuse(
        &mut self,
        api: Api,
        request: &Request,
        audit: Audit,
        why: (StatusCode, String),
        client: Waiting,
    ) {
        let (status, message) = why;
        self.record.refused += 1;
        if let Some(seen) = latest_seen(&audit.images)
            && self.record.aimed.is_none()
        {
            self.record.stood_for = Some(self.script.pointer().units_for(request, seen.image.size));
        }
        let event = self.event(api, request, audit, status.to_string());
        self.report(Update::Measured(Event::Request(event.into())));
        client.refuse(api, status, &message);
    }

    /// Shows the course the request's latest image, if it is news. Gives `false` if what is wrong
    /// with it is the course's to judge.
    fn take_screenshot(
        &mut self,
        request: &Request,
        form: Option<Form>,
        audit: &mut Audit,
    ) -> bool {
        let Some((latest, seen)) = audit.images.last().zip(latest_seen(&audit.images)) else {
            return true;
        };
        let is_of_page = self.page.is_shown_in(seen);
        let may_be_of_page = is_of_page || (seen.chart.is_none() && self.page.has_begun());
        let is_news = request.has_picture_since_last_call || !self.page.has_begun();
        if !may_be_of_page || !is_news || !self.script.may_aim(request, form) {
            return true;
        }
        let model = self.script.pointer().units_for(request, seen.image.size);
        self.page.course.see(seen, model.sight());
        if is_of_page {
            self.zooms.screenshot = Some((seen.clone(), latest.hash.clone()));
        }
        if !self.page.course.accounts_for(seen) {
            return true;
        }
        let is_of_this = |found: &Finding| seen.findings.iter().any(|it| it.code == found.code);
        audit.findings.retain(|found| !is_of_this(found));
        false
    }

    /// Compares the request's latest image with what the page drew.
    pub(super) fn judge_frame(&mut self, audit: &mut Audit) {
        if let Some((latest, seen)) = audit.images.last().zip(latest_seen(&audit.images)) {
            audit
                .findings
                .extend(self.page.frames.see(seen, latest.rule.as_ref()));
            keep_causes(&mut audit.findings);
        }
    }

    /// The model's last screenshot, if a zoom has come since, or words that say nothing has changed.
    fn unchanged_screenshot(&self, request: &Request) -> Option<Inspection> {
        let (seen, _) = self.zooms.screenshot.as_ref()?;
        let is_remembered = request.continues.is_some() || !request.pictures.is_empty();
        let has_only_words = is_remembered && !request.has_picture_since_last_call;
        let holds = request.ends_with_a_zoom() || (has_only_words && self.page.is_still(seen));
        holds.then(|| seen.clone())
    }

    fn note_model(
        &mut self,
        request: &Request,
        seen: &Inspection,
        is_aimed: bool,
        findings: &mut Vec<Finding>,
    ) {
        // A planner or a judge may be another model than the one that points.
        if !is_aimed && self.record.aimed.is_some() {
            return;
        }
        let model = self.script.pointer().units_for(request, seen.image.size);
        if model.convention != Convention::Pixels {
            findings.retain(|it| it.code != ProviderResizes::CODE);
        }
        // A later step may resize the page.
        if self.record.early_codes.is_none() {
            self.record.stood_for = Some(model);
            self.record.stated_display = display::stated_in(request);
            self.record.backdrop = Backdrop::page_alone(seen).or(self.record.backdrop.take());
        }
    }

    /// Has the page await the action, if it was aimed in a screenshot of the page.
    fn expect(&mut self, aim: Aim, request: &Request, seen: &Inspection, found: &[Finding]) {
        let form = aim.form;
        self.patience.has_aimed(request);
        let awaited = self.page.is_shown_in(seen).then(|| self.page.begin(aim));
        if awaited.is_none_or(|it| it.is_opening_click) {
            let earlier = self.record.aimed.map_or(0, |(count, _)| count);
            self.record.aimed = Some((earlier + 1, form));
        } else if self.record.early_codes.is_none() {
            self.opening_findings = self.page.findings();
            let early = [&self.record.findings[..], found, &self.opening_findings].concat();
            self.record.early_codes = Some(early.iter().map(|it| it.code).collect());
        }
    }
}
