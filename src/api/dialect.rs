//! How our own client speaks to a server. A model's name gives a first guess, which the server's
//! refusals correct: behind a gateway a name can mean anything.

use std::sync::Arc;

use serde_json::Value;

use super::settings::Settings;
use super::wire::Api;
use crate::editions::Edition;
use crate::model::reply::Reply;
use crate::model::request::Request;
use crate::model::seam::Failure;

/// What is known before the first call.
pub struct Opening<'a> {
    pub settings: &'a Settings,
    pub edition: Edition,
    pub host: &'a str,
    /// The API whose route the base URL ended with.
    pub named_api: Option<Api>,
}

pub trait Dialect: Send + Sync {
    fn api(&self) -> Api;

    fn build(&self, settings: &Settings, request: &Request) -> Value;

    /// `None` if the body is not this API's reply.
    fn parse(&self, body: &Value, request: &Request) -> Option<Reply>;

    /// A header that lists features, and the one that this body needs in it.
    fn feature_for(&self, _body: &Value) -> Option<(&'static str, &'static str)> {
        None
    }

    /// A failure that is written as a reply, and not as an error.
    fn failure_in(&self, _body: &Value) -> Option<Failure> {
        None
    }

    /// What to try next, if the server refused the way in which it was asked.
    fn after(&self, _status: u16, _refusal: &str) -> Option<Arc<dyn Dialect>> {
        None
    }

    /// Whether a refusal says that the vendor's other API is wanted.
    fn is_wrong_route(&self, _status: u16, _refusal: &str) -> bool {
        false
    }
}
