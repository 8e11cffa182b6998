//! What a path asks for. Clients differ in what they put in front, so only its end is read.

use optotype_base::pattern;
use serde_json::Value;

use super::request::Framing;
use super::request::{Request, start_of};
use super::vendors;
use super::wire::Api;

const LONGEST_MODEL_NAME: usize = 200;

#[derive(Clone, Debug, PartialEq)]
pub enum Route {
    /// The page of charts, or something that a browser asks any site for.
    Page,
    Model(ModelRoute),
    CountTokens(Api),
    /// A list of models, or facts about one.
    Catalogue,
    Unknown,
}

#[derive(Clone, Debug, PartialEq)]
pub struct ModelRoute {
    pub api: Api,
    /// The one that the path names.
    model: Option<String>,
    /// The stream that the address asks for.
    framing: Option<Framing>,
}

impl Route {
    pub fn of(is_post: bool, path: &str, query: &str) -> Self {
        let for_browsers =
            pattern!(r"^/($|chart/|picture/|\.optotype/|\.well-known/|[\w-]+\.(ico|png|txt)$)");
        if for_browsers.is_match(path) {
            return Self::Page;
        }
        let path = path.trim_end_matches('/');
        for api in vendors::apis().filter(|_| is_post) {
            if let Some(route) = ModelRoute::of(api, path, query) {
                return Self::Model(route);
            }
            if api.counting_route.is_some_and(|end| path.ends_with(end)) {
                return Self::CountTokens(api);
            }
        }
        match pattern!(r"(/models(/[^:]+)?|/api/(tags|show|version))$").is_match(path) {
            true => Self::Catalogue,
            false => Self::Unknown,
        }
    }
}

impl ModelRoute {
    fn of(api: Api, path: &str, query: &str) -> Option<Self> {
        let (start, before_model) = api.routes.iter().find_map(|route| {
            let (before_model, end) = route.split_once("{model}").unwrap_or(("", route));
            Some((path.strip_suffix(end)?, before_model))
        })?;
        // Azure puts a deployment's name in front of a route that names no model.
        let marker = if before_model.is_empty() {
            "/deployments/"
        } else {
            before_model
        };
        let named = start.rsplit_once(marker);
        Some(Self {
            api,
            model: named
                .and_then(|(_, rest)| rest.split('/').next())
                .map(str::to_owned),
            framing: (api.framing_at)(path, query),
        })
    }

    /// `None` if the body has no messages.
    pub fn read(&self, body: &Value) -> Option<Request> {
        let mut request = (self.api.read)(body)?;
        let model = body["model"].as_str().or(self.model.as_deref());
        request.model = model.map(|name| start_of(name, LONGEST_MODEL_NAME));
        request.stream = request.stream.or(self.framing);
        Some(request)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::api::vendors::{anthropic, gemini};

    #[test]
    fn each_vendors_path_is_known_whatever_stands_before_it() {
        let azure = "/openai/deployments/mine/chat/completions";
        let vertex = "/v1/projects/p/publishers/google/models/gemini-3-pro:generateContent";
        for (path, api, model) in [
            ("/api/v1/chat/completions", "chat/completions", None),
            (azure, "chat/completions", Some("mine")),
            ("/openai/v1/responses", "responses", None),
            ("/v1/v1/messages", "messages", None),
            (vertex, "generateContent", Some("gemini-3-pro")),
            ("/api/chat", "api/chat", None),
        ] {
            let Route::Model(route) = Route::of(true, path, "") else {
                panic!("{path} is not served");
            };
            assert_eq!((route.api.name, route.model.as_deref()), (api, model));
        }
    }

    #[test]
    fn other_paths_are_told_apart() {
        for (is_post, path, route) in [
            (
                true,
                "/v1/messages/count_tokens",
                Route::CountTokens(anthropic::API),
            ),
            (
                true,
                "/v1beta/models/g:countTokens",
                Route::CountTokens(gemini::API),
            ),
            (false, "/v1/models", Route::Catalogue),
            (false, "/favicon.ico", Route::Page),
            (false, "/v1/responses", Route::Unknown),
            (true, "/v1beta/models/g:embedContent", Route::Unknown),
        ] {
            assert_eq!(Route::of(is_post, path, ""), route, "{path}");
        }
    }
}
