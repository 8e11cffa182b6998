//! What a real API sent back: its status, its tokens, and the words of its error.

use std::time::Instant;

use optotype_base::pattern;
use serde_json::{Map, Value};

use super::client::failure::excerpt;
use super::routing::Withheld;
use super::wire::Api;
use crate::model::reply::Usage;

/// The tokens of a longer reply are not read.
const MOST_REPLY_BYTES: usize = 16 << 20;

/// What came back.
#[derive(Default)]
pub struct Returned {
    /// `None` if nothing answered.
    pub status: Option<u16>,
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
        for piece in self.pieces() {
            let given = (api.counts_in)(&piece).as_object().into_iter().flatten();
            for (name, count) in given.filter(|(_, count)| !count.is_null()) {
                counts.insert(name.clone(), count.clone());
            }
        }
        (api.usage)(&counts.into())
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
    use super::*;

    #[test]
    fn a_streams_counts_are_gathered_from_its_pieces() {
        let start = r#"{"message":{"usage":{"input_tokens":90,"output_tokens":1}}}"#;
        let end = r#"{"usage":{"input_tokens":null,"output_tokens":25}}"#;
        let returned = Returned {
            body: format!("event: a\ndata: {start}\n\nevent: b\r\ndata: {end}\r\n").into(),
            ..Returned::default()
        };
        let usage = returned.usage(crate::api::vendors::anthropic::API);
        assert_eq!(
            (usage.input_tokens, usage.output_tokens),
            (Some(90), Some(25))
        );
    }
}
