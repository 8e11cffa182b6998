//! The requests that a real model or an examinee answers.

use optotype_base::error::Result;

use super::audit::Audit;
use super::event::{Event, Forwarded, RequestEvent, Update};
use super::findings::AnswerTooLate;
use super::images::is_of_missing_chart;
use super::listener::{Listener, exchange};
use super::real::{self, Progress};
use super::refusal;
use crate::api::endpoint::{Incoming, Waiting};
use crate::api::recording::Returned;
use crate::api::request::{Framing, Request};
use crate::api::wire::Api;
use crate::stack::clicks::{Backdrop, Sight};

impl Listener<'_> {
    fn audit_real(&mut self, api: Api, request: &Request) -> Result<Audit> {
        let (number, is_open) = (self.record.requests, self.is_page_open());
        let mut audit = self.auditor.audit(number, api, request, is_open)?;
        self.judge_frame(&mut audit);
        // A real run may be of real pages.
        audit.findings.retain(|found| !is_of_missing_chart(found));
        if let Some(page) = self.cued.as_ref().filter(|_| is_open)
            && let Some(latest) = audit.images.last()
            && let Some(seen) = &latest.seen
        {
            // An examinee sees what its own viewer shows it.
            let rule = latest.rule.as_ref().filter(|_| self.examination.is_none());
            page.was_sent_as(seen, Sight(rule.map(|rule| rule.resize)));
            self.record.backdrop = Backdrop::page_alone(seen).or(self.record.backdrop.take());
        }
        Ok(audit)
    }

    pub(super) fn put_to_examinee(
        &mut self,
        incoming: &Incoming,
        mut request: Request,
        client: Waiting,
    ) -> Result<()> {
        let client = client.hold(request.stream.unwrap_or(Framing::Whole));
        let api = incoming.route.api;
        self.chained.restore_history(&mut request);
        let audited = (self.record.requests, api, self.audit_real(api, &request)?);
        if let Some(examination) = &mut self.examination {
            examination.add(request, incoming.hash(), client, audited);
        }
        Ok(())
    }

    /// Passes on the examinee's answer, if one has come.
    pub fn hear_examinee(&mut self) -> Result<()> {
        let Some(examination) = &mut self.examination else {
            return Ok(());
        };
        let Some(Progress {
            request,
            client,
            kept,
            answer,
        }) = examination.poll()?
        else {
            return Ok(());
        };
        self.record.examinee = examination.examinee.clone().or(self.record.examinee.take());
        let (number, api, mut audit) = kept;
        audit
            .findings
            .extend(answer.is_none().then(|| AnswerTooLate.raise()));
        let said = answer
            .as_ref()
            .map_or("nothing".into(), ToString::to_string);
        let event = RequestEvent {
            number,
            ..self.event(api, &request, audit, said)
        };
        self.report(Update::Measured(Event::Request(event.into())));
        if let Some(answer) = answer {
            let exchange = exchange(api, number, &request);
            client.answer(&answer, exchange);
            self.chained.remember(request, &answer, exchange);
        }
        Ok(())
    }

    pub(super) fn audit_forwarded(
        &mut self,
        api: Api,
        request: &Request,
        returned: &Returned,
    ) -> Result<()> {
        let mut audit = self.audit_real(api, request)?;
        let usage = returned.priced_usage(api, self.prices, request.model.as_deref());
        match returned.is_success() {
            true => refusal::was_answered(&mut audit),
            false => refusal::was_refused(&mut audit, real::not_answered(returned)),
        }
        if returned.is_success() && api.counts_cached_input {
            self.tokens.add(request, &audit.images, usage);
        }
        let answer = returned
            .status
            .map_or("nothing".into(), |status| status.to_string());
        let event = RequestEvent {
            forwarded: Some(Forwarded {
                status: returned.status,
                seconds: returned.seconds,
                usage,
            }),
            ..self.event(api, request, audit, answer)
        };
        self.report(Update::Measured(Event::Request(event.into())));
        Ok(())
    }
}
