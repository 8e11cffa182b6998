//! OpenAI, whose two APIs many other vendors serve too.

pub mod chat;
pub mod responses;

use std::sync::Arc;

use serde_json::Value;

pub use self::chat::CapField;
use crate::api::dialect::{Dialect, Opening};
use crate::api::settings::{OpenAiApi, Settings};
use crate::api::vendor::{Client, Kind, Vendor};
use crate::api::wire::Api;
use crate::model::generation;
use crate::model::reply::Reply;
use crate::model::request::Request;

pub const VENDOR: Vendor = Vendor {
    hosts: Some(r"(.+\.)?api\.openai\.com"),
    addresses: &[("OPENAI_BASE_URL", "/v1"), ("OPENAI_API_BASE", "/v1")],
    keys: &["OPENAI_API_KEY"],
    other_secrets: &["OPENAI_ADMIN_KEY"],
    key_prefixes: &["sk-proj-", "sk-svcacct-", "sk-admin-"],
    kind: Kind::OpenAi,
    apis: &[chat::API, responses::API],
    client: Some(Client {
        address: Some("https://api.openai.com"),
        listed_headers: Some("OPENAI_CUSTOM_HEADERS"),
        key_companions: &[
            ("OPENAI_ORG_ID", "openai-organization"),
            ("OPENAI_PROJECT_ID", "openai-project"),
        ],
        ..COMPATIBLE
    }),
    ..Vendor::named("openai")
};

/// For any vendor that serves OpenAI's APIs.
pub const COMPATIBLE: Client = Client {
    settings: &["api", "detail"],
    ..Client::new(|opening| dialect(opening, usual_cap(opening), true))
};

#[derive(Clone, Copy)]
enum Way {
    Chat(CapField),
    Responses,
}

#[derive(Clone, Copy)]
struct OpenAi {
    way: Way,
    /// The other API, until it has been tried. `None` if the user chose one.
    fallback: Option<Way>,
}

pub fn usual_cap(opening: &Opening) -> CapField {
    match opening.host {
        "api.openai.com" => CapField::New,
        _ => CapField::Old,
    }
}

pub fn dialect(opening: &Opening, cap: CapField, may_need_responses: bool) -> Arc<dyn Dialect> {
    let chat = Way::Chat(cap);
    let starts_with_responses = may_need_responses
        && opening.edition.wire.prefers_responses
        && generation::needs_responses(&opening.settings.model);
    let (way, fallback) = match opening.settings.api {
        Some(OpenAiApi::Chat) => (chat, None),
        Some(OpenAiApi::Responses) => (Way::Responses, None),
        None if opening.named_api == Some(chat::API) => (chat, None),
        None if opening.named_api == Some(responses::API) => (Way::Responses, None),
        None if starts_with_responses => (Way::Responses, Some(chat)),
        None => (chat, Some(Way::Responses)),
    };
    Arc::new(OpenAi { way, fallback })
}

impl Dialect for OpenAi {
    fn api(&self) -> Api {
        match self.way {
            Way::Chat(_) => chat::API,
            Way::Responses => responses::API,
        }
    }

    fn build(&self, settings: &Settings, request: &Request) -> Value {
        match self.way {
            Way::Chat(cap) => chat::build(settings, request, cap),
            Way::Responses => responses::build(settings, request),
        }
    }

    fn parse(&self, body: &Value, _: &Request) -> Option<Reply> {
        match self.way {
            Way::Chat(_) => chat::parse(body),
            Way::Responses => responses::parse(body),
        }
    }

    fn after(&self, status: u16, refusal: &str) -> Option<Arc<dyn Dialect>> {
        let (way, fallback) = match (self.way, self.fallback) {
            (_, Some(other)) if self.is_wrong_route(status, refusal) => (other, None),
            (Way::Chat(cap), fallback) if matches!(status, 400 | 422) => {
                (Way::Chat(cap.after(refusal)?), fallback)
            }
            _ => return None,
        };
        Some(Arc::new(Self { way, fallback }))
    }

    fn is_wrong_route(&self, status: u16, refusal: &str) -> bool {
        let said = refusal.to_lowercase();
        let names_responses = said.contains("/responses") || said.contains("responses api");
        match self.way {
            Way::Chat(_) => matches!(status, 400 | 404) && names_responses,
            Way::Responses => matches!(status, 404 | 405 | 501),
        }
    }
}
