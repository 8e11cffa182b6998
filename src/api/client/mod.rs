//! A vendor's API, as a [`Model`].

mod endpoint;
pub mod failure;
mod http;
mod keys;
#[cfg(test)]
mod tests;

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use optotype_base::error::{Result, reject};

use self::endpoint::Endpoint;
use self::http::{Connection, Response};
use super::dialect::{Dialect, Opening};
use super::settings::Settings;
use super::vendor::Vendor;
use crate::editions::Edition;
use crate::model::reply::Reply;
use crate::model::request::Request;
use crate::model::seam::{Failure, Model, Next};
use crate::model::spec::ModelSpec;
use crate::model::transport::Transport;

pub struct Hosted {
    settings: Settings,
    connection: Connection,
    dialect: Mutex<Arc<dyn Dialect>>,
}

impl Hosted {
    pub fn new(
        vendor: &Vendor,
        name: &str,
        spec: &ModelSpec,
        edition: Edition,
        transport: &Transport,
    ) -> Result<Self> {
        let Some(client) = &vendor.client else {
            reject!("{vendor} has no client here; reach it through a gateway, as openai/NAME");
        };
        let endpoint = Endpoint::new(vendor, client, name, transport)?;
        let settings = Settings {
            model: name.to_owned(),
            api: spec.api,
            detail: spec.detail,
            media_resolution: spec.media_resolution,
            reasoning_effort: spec.reasoning_effort.clone(),
            temperature: spec.temperature,
        };
        let dialect = (client.first_dialect)(&Opening {
            settings: &settings,
            edition,
            host: endpoint.base.host_str().unwrap_or_default(),
            named_api: endpoint.named_api,
        });
        Ok(Self {
            settings,
            dialect: Mutex::new(dialect),
            connection: Connection::new(endpoint, transport.timeout)?,
        })
    }

    fn dialect(&self) -> MutexGuard<'_, Arc<dyn Dialect>> {
        self.dialect.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// A refusal of the dialect is tried again at once, in the next one.
    fn failure_in(&self, response: &Response, used: &Arc<dyn Dialect>) -> Option<Failure> {
        let advice_if_denied = &self.connection.endpoint.advice_if_denied;
        let stated = failure::diagnose(response, advice_if_denied);
        let mut failure = stated.or_else(|| used.failure_in(&response.json))?;
        if let Some(next) = used.after(response.status, &response.text) {
            let mut current = self.dialect();
            // A concurrent call may have moved on already.
            if Arc::ptr_eq(&current, used) {
                *current = next;
            }
            failure.next = Next::Retry(Some(Duration::ZERO));
        } else if let Some(advice) = failure::refused_setting(response, &self.settings, &**used) {
            failure.message.insert_str(0, &advice);
            failure.next = Next::Halt;
        }
        Some(failure)
    }
}

impl Model for Hosted {
    fn ask(&self, request: &Request) -> Result<Reply, Failure> {
        let dialect = Arc::clone(&self.dialect());
        let body = dialect.build(&self.settings, request);
        let route = dialect.api().route_for(&self.settings.model);
        let feature = dialect.feature_for(&body);
        let response = self.connection.post(&route, feature, &body)?;
        if let Some(refusal) = failure::refusal(&response, dialect.api()) {
            return Ok(refusal);
        }
        if let Some(failure) = self.failure_in(&response, &dialect) {
            return Err(failure);
        }
        let reply = dialect.parse(&response.json, request);
        reply.ok_or_else(|| failure::not_a_reply(&response))
    }

    fn name(&self) -> Option<&str> {
        Some(&self.settings.model)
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
