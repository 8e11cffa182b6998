//! A vendor's API, as a [`Model`].

use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use optotype_base::error::Result;
use serde_json::Value;

use super::dialect::{Api, Dialect, Thinking};
use super::endpoint::Endpoint;
use super::gemini::ScreenPlace;
use super::http::{Connection, Response};
use super::{anthropic, chat, failure, gemini, responses};
use crate::editions::Edition;
use crate::model::reply::Reply;
use crate::model::request::Request;
use crate::model::seam::{Failure, Model, Next};
use crate::model::spec::{ModelSpec, Vendor};
use crate::model::transport::Transport;

pub struct Hosted {
    name: String,
    spec: ModelSpec,
    screen_place: ScreenPlace,
    connection: Connection,
    dialect: Mutex<Dialect>,
}

impl Hosted {
    pub fn new(
        vendor: Vendor,
        name: &str,
        spec: &ModelSpec,
        edition: Edition,
        transport: &Transport,
    ) -> Result<Self> {
        let endpoint = Endpoint::new(vendor, name, transport)?;
        Ok(Self {
            name: name.to_owned(),
            spec: spec.clone(),
            screen_place: ScreenPlace::for_model(name, edition),
            dialect: Mutex::new(Dialect::first(vendor, name, spec, edition, &endpoint)),
            connection: Connection::new(endpoint, transport.timeout)?,
        })
    }

    fn dialect(&self) -> MutexGuard<'_, Dialect> {
        self.dialect.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn build(&self, api: Api, request: &Request) -> Value {
        let Self { name, spec, .. } = self;
        match api {
            Api::Chat(cap) => chat::build(name, spec, request, cap),
            Api::Responses => responses::build(name, spec, request),
            Api::Messages(thinking) => anthropic::build(name, spec, request, thinking),
            Api::GenerateContent => gemini::build(spec, request, self.screen_place),
        }
    }

    /// A refusal of the dialect is tried again at once, in the next one.
    fn failure_in(&self, response: &Response, used: Dialect) -> Option<Failure> {
        let advice_if_denied = &self.connection.endpoint.advice_if_denied;
        let mut failure = failure::diagnose(response, advice_if_denied)?;
        if let Some(next) = used.after(response) {
            let mut current = self.dialect();
            // A concurrent call may have moved on already.
            if *current == used {
                *current = next;
            }
            failure.next = Next::Retry(Some(Duration::ZERO));
        } else if let Some(advice) = failure::refused_setting(response, &self.spec, used.api) {
            failure.message.insert_str(0, &advice);
            failure.next = Next::Halt;
        }
        Some(failure)
    }
}

impl Model for Hosted {
    fn ask(&self, request: &Request) -> Result<Reply, Failure> {
        let dialect = *self.dialect();
        let api = dialect.api;
        let body = self.build(api, request);
        let response = self
            .connection
            .post(api, anthropic::beta_for(&body), &body)?;
        if let Some(refusal) = failure::refusal(&response) {
            return Ok(refusal);
        }
        if let Some(failure) = self.failure_in(&response, dialect) {
            return Err(failure);
        }
        let reply = match api {
            Api::Chat(_) => chat::parse(&response.json),
            Api::Responses => responses::parse(&response.json),
            Api::Messages(_) => anthropic::parse(&response.json),
            Api::GenerateContent => gemini::parse(&response.json),
        };
        let mut reply = reply.ok_or_else(|| failure::not_a_reply(&response))?;
        if api == Api::Messages(Thinking::LeftOut) {
            reply.thinking_dropped = anthropic::thinking_blocks(request);
        }
        Ok(reply)
    }

    fn name(&self) -> Option<&str> {
        Some(&self.name)
    }

    fn host(&self) -> Option<String> {
        let url = &self.connection.endpoint.base;
        let host = url.host_str()?;
        Some(match url.port() {
            Some(port) => format!("{host}:{port}"),
            None => host.to_owned(),
        })
    }
}
