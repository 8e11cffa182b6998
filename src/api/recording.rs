//! What a real API sent back: its status, its tokens, and the words of its error.

use std::time::Instant;

use optotype_base::pattern;
use serde::de::IgnoredAny;
use serde_json::{Map, Value};

use super::client::failure::excerpt;
use super::routing::Withheld;
use super::wire::Api;
use crate::model::cost::Prices;
use crate::model::reply::{Said, Usage};

/// The tokens of a longer reply are not read.
const MOST_REPLY_BYTES: usize = 16 << 20;

/// What came back.
#[derive(Default)]
pub struct Returned {
    /// `None` if nothing answered.
    pub status: Option<u16>,
    /// No connection was made.
    pub was_never_sent: bool,
    pub seconds: f64,
    /// The key that the request was sent without.
    pub withheld: Option<Withheld>,
    body: Vec<u8>,
}

/// It reports when it is dropped, so that a reply which is cut off is reported too.
pub struct Recording {
    pub returned: Returned,
    started: Instant,
    ended: Option<Box<dyn FnOnce(Returned) + Send + Sync>>,
}

impl Recording {
    pub fn new(ended: impl FnOnce(Returned) + Send + Sync + 'static) -> Self {
        Self {
            returned: Returned::default(),
            started: Instant::now(),
            ended: Some(Box::new(ended)),
        }
    }

    pub fn add(&mut self, piece: &[u8]) {
        if self.returned.body.len() < MOST_REPLY_BYTES {
            self.returned.body.extend_from_slice(piece);
        }
    }
}

impl Drop for Recording {
    fn drop(&mut self) {
        self.returned.seconds = self.started.elapsed().as_secs_f64();
        if let Some(ended) = self.ended.take() {
            ended(std::mem::take(&mut self.returned));
        }
    }
}

impl Returned {
    pub fn is_success(&self) -> bool {
        matches!(self.status, Some(200..300))
    }

    /// A request that was cut off before its reply may have been carried out all the same.
    pub fn may_be_billed(&self) -> bool {
        self.is_success() || (self.status.is_none() && !self.was_never_sent)
    }

    /// Some servers answer 403 to a request that has no key.
    pub fn wants_a_key(&self) -> bool {
        self.status == Some(401) || (self.status == Some(403) && self.withheld.is_some())
    }

    pub fn usage(&self, api: Api) -> Usage {
        if self.body.len() >= MOST_REPLY_BYTES {
            return Usage::default();
        }
        // A stream gives the counts in several pieces, of which the later are the truer.
        let mut counts = Map::new();
        let pieces = self.pieces();
        for piece in &pieces {
            let given = (api.counts_in)(piece).as_object().into_iter().flatten();
            for (name, count) in given.filter(|(_, count)| !count.is_null()) {
                counts.insert(name.clone(), count.clone());
            }
        }
        let mut usage = (api.usage)(&counts.into());
        let is_stream = serde_json::from_slice::<IgnoredAny>(&self.body).is_err();
        if is_stream && !pieces.iter().any(api.completes_counts) {
            usage.output_tokens = None;
            usage.usd = None;
        }
        usage
    }

    /// With its dollars: the API's own figure, or else by these prices for this model.
    pub fn priced_usage(&self, api: Api, prices: Option<Prices>, model: Option<&str>) -> Usage {
        let mut usage = self.usage(api);
        let pieces = self.pieces();
        let places = [
            "/model",
            "/message/model",
            "/response/model",
            "/modelVersion",
        ];
        let answered_by = places.map(|place| pieces.first()?.pointer(place)?.as_str());
        let names = answered_by.into_iter().flatten().chain(model);
        usage.usd = usage.usd.or_else(|| prices?.of_call(&usage, names));
        usage
    }

    pub fn said(&self, api: Api) -> Said {
        (api.said)(&self.pieces())
    }

    /// What an error says, on one line and without keys.
    pub fn words(&self) -> String {
        let places = [
            "/error/metadata/raw",
            "/error/message",
            "/response/error/message",
            "/error",
            "/message",
            "/detail",
        ];
        let pieces = self.pieces();
        let stated_at = |place| pieces.last()?.pointer(place)?.as_str();
        match places.into_iter().find_map(stated_at) {
            Some(stated) => excerpt(stated),
            // A proxy's page, for one.
            None => {
                let markup = pattern!(r"(?is)<(?:style|script).*?</(?:style|script)>|<[^<>]*>");
                excerpt(&markup.replace_all(&String::from_utf8_lossy(&self.body), " "))
            }
        }
    }

    fn pieces(&self) -> Vec<Value> {
        match serde_json::from_slice(&self.body) {
            Ok(Value::Array(pieces)) => pieces,
            Ok(whole) => vec![whole],
            Err(_) => String::from_utf8_lossy(&self.body)
                .lines()
                .filter_map(|line| serde_json::from_str(line.trim_start_matches("data:")).ok())
                .collect(),
        }
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;
    use crate::api::answer::{Answer, Call, Purpose};
    use crate::api::request::Framing;
    use crate::api::vendors::{self, anthropic, gemini};
    use crate::api::wire::{self, Exchange};

    #[test]
    fn a_streams_counts_are_gathered_from_its_pieces() {
        let start = r#"{"message":{"usage":{"input_tokens":90,"output_tokens":1}}}"#;
        let end = r#"{"usage":{"input_tokens":null,"output_tokens":25}}"#;
        let returned = Returned {
            body: format!("event: a\ndata: {start}\n\nevent: b\r\ndata: {end}\r\n").into(),
            ..Returned::default()
        };
        let usage = returned.usage(anthropic::API);
        assert_eq!(
            (usage.input_tokens, usage.output_tokens),
            (Some(90), Some(25))
        );
    }

    fn returned(body: impl Into<Vec<u8>>) -> Returned {
        Returned {
            body: body.into(),
            ..Returned::default()
        }
    }

    #[test]
    fn a_stream_that_was_cut_off_has_no_count_of_its_output() {
        let claudes = r#"data: {"message":{"usage":{"input_tokens":90,"output_tokens":1}}}"#;
        let geminis = r#"data: {"candidates":[{}],"usageMetadata":{"promptTokenCount":90}}"#;
        for (api, body) in [(anthropic::API, claudes), (gemini::API, geminis)] {
            let usage = returned(body).usage(api);
            assert_eq!((usage.input_tokens, usage.output_tokens), (Some(90), None));
        }
    }

    #[test]
    fn what_was_said_is_read_from_every_api_whole_or_streamed() {
        let click = Answer::Call(Call {
            purpose: Purpose::Click,
            name: Some("click".into()),
            toolset: None,
            arguments: json!({"x": 3, "y": 4}),
        });
        for api in vendors::apis() {
            for framing in [Framing::Whole, Framing::Events, Framing::Lines] {
                let exchange = Exchange {
                    api,
                    framing,
                    number: 1,
                    input_tokens: 70,
                };
                let reply = |answer| returned(wire::body(answer, exchange));
                let done = Answer::Text("Done.".into());
                assert_eq!(reply(&done).said(api).text, "Done.", "{api} {framing:?}");
                assert_eq!(reply(&done).usage(api).output_tokens, Some(1), "{api}");
                // That API has no tools.
                if api.name != "api/generate" {
                    let calls = reply(&click).said(api).calls;
                    let calls = Vec::from_iter(calls.iter().map(|it| (&*it.name, &it.arguments)));
                    assert_eq!(calls, [("click", &json!({"x": 3, "y": 4}))], "{api}");
                }
            }
        }
    }
}
