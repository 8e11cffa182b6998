//! What a path asks for. Clients differ in what they put in front, so only its end is read.

use optotype_base::{keywords, pattern};

keywords! {
    pub enum Api {
        Chat = "chat/completions",
        Responses = "responses",
        Messages = "messages",
        Gemini = "generateContent",
        OllamaChat = "api/chat",
        OllamaGenerate = "api/generate",
    }
}

#[derive(Clone, Debug, PartialEq)]
pub enum Route {
    /// The page of charts, or something that a browser asks any site for.
    Page,
    Model(ModelRoute),
    CountTokens,
    /// A list of models, or facts about one.
    Catalogue,
    Unknown,
}

#[derive(Clone, Debug, PartialEq)]
pub struct ModelRoute {
    pub api: Api,
    /// Gemini and Azure name it in the path.
    pub model: Option<String>,
    /// Only Gemini asks for a stream in the address.
    pub framing: Option<Framing>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Framing {
    Whole,
    Events,
    /// One JSON object a line.
    Lines,
    /// One JSON list of the pieces.
    List,
}

const ENDINGS: [(&str, Api); 7] = [
    ("/chat/completions", Api::Chat),
    ("/responses", Api::Responses),
    ("/messages", Api::Messages),
    (":generateContent", Api::Gemini),
    (":streamGenerateContent", Api::Gemini),
    ("/api/chat", Api::OllamaChat),
    ("/api/generate", Api::OllamaGenerate),
];

impl Route {
    pub fn of(is_post: bool, path: &str, query: &str) -> Self {
        let for_browsers =
            pattern!(r"^/($|chart/|picture/|\.optotype/|\.well-known/|[\w-]+\.(ico|png|txt)$)");
        if for_browsers.is_match(path) {
            return Self::Page;
        }
        let path = path.trim_end_matches('/');
        let api = ENDINGS.iter().find(|(ending, _)| path.ends_with(ending));
        let counts = pattern!(r"(/count_tokens|/input_tokens|:countTokens)$");
        let lists = pattern!(r"(/models(/[^:]+)?|/api/(tags|show|version))$");
        match api {
            Some(&(_, api)) if is_post => Self::Model(ModelRoute::of(api, path, query)),
            _ if is_post && counts.is_match(path) => Self::CountTokens,
            _ if lists.is_match(path) => Self::Catalogue,
            _ => Self::Unknown,
        }
    }
}

impl ModelRoute {
    fn of(api: Api, path: &str, query: &str) -> Self {
        let named = pattern!(r"/models/([^/:]+):|/deployments/([^/]+)/").captures(path);
        let model = named.and_then(|found| found.get(1).or(found.get(2)));
        let framing = match path.ends_with(":streamGenerateContent") {
            true if query.contains("alt=sse") => Some(Framing::Events),
            true => Some(Framing::List),
            false => None,
        };
        Self {
            api,
            model: model.map(|name| name.as_str().to_owned()),
            framing,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_vendors_path_is_known_whatever_stands_before_it() {
        let azure = "/openai/deployments/mine/chat/completions";
        let vertex = "/v1/projects/p/publishers/google/models/gemini-3-pro:generateContent";
        for (path, api, model) in [
            ("/api/v1/chat/completions", Api::Chat, None),
            (azure, Api::Chat, Some("mine")),
            ("/openai/v1/responses", Api::Responses, None),
            ("/v1/v1/messages", Api::Messages, None),
            (vertex, Api::Gemini, Some("gemini-3-pro")),
            ("/api/chat", Api::OllamaChat, None),
        ] {
            let Route::Model(route) = Route::of(true, path, "") else {
                panic!("{path} is not served");
            };
            assert_eq!((route.api, route.model.as_deref()), (api, model));
        }
    }

    #[test]
    fn other_paths_are_told_apart() {
        for (is_post, path, route) in [
            (true, "/v1/messages/count_tokens", Route::CountTokens),
            (true, "/v1beta/models/g:countTokens", Route::CountTokens),
            (false, "/v1/models", Route::Catalogue),
            (false, "/favicon.ico", Route::Page),
            (false, "/v1/responses", Route::Unknown),
            (true, "/v1beta/models/g:embedContent", Route::Unknown),
        ] {
            assert_eq!(Route::of(is_post, path, ""), route, "{path}");
        }
    }
}
