//! The style sheets, fonts and pictures that a live page has loaded. Its copy gets no others.

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use base64::prelude::{BASE64_STANDARD, Engine};
use optotype_base::pattern;
use regex::Captures;
use reqwest::Url;
use serde_json::{Value, json};

/// How TrueType, OpenType and WOFF files start, in base64.
const FONT_MARKS: [&str; 3] = ["AAEAA", "T1RUT", "d09G"];

enum File {
    Body { kind: String, base64: String },
    MovedTo(String),
}

#[derive(Default)]
struct Shelf {
    by_address: BTreeMap<String, File>,
    refusals: usize,
}

/// Its clones share their contents.
#[derive(Clone, Default)]
pub struct Files(Arc<Mutex<Shelf>>);

impl Files {
    /// Takes what the protocol says of a response, and of its body.
    pub fn add(&self, response: &Value, body: &Value) {
        let mut kind = text(&response["mimeType"]).to_owned();
        let mut base64 = text(&body["body"]).to_owned();
        if body["base64Encoded"] != true {
            kind += ";charset=utf-8";
            base64 = BASE64_STANDARD.encode(base64);
        }
        self.insert(response, File::Body { kind, base64 });
    }

    pub fn add_redirect(&self, response: &Value, next_request: &Value) {
        self.insert(response, File::MovedTo(text(&next_request["url"]).into()));
    }

    /// A `blob:` address means nothing outside the browser that made it.
    pub fn with_blobs_inlined(&self, contents: &str) -> String {
        let shelf = self.shelf();
        let inlined = |found: &Captures<'_>| match shelf.by_address.get(&found[0]) {
            Some(File::Body { kind, base64 }) => format!("data:{kind};base64,{base64}"),
            _ => found[0].to_owned(),
        };
        let blob = pattern!(r#"blob:[^\s"'\\]*?/[0-9a-f-]{36}"#);
        blob.replace_all(contents, inlined).into_owned()
    }

    /// Their addresses, in order.
    pub fn fonts(&self) -> Vec<String> {
        let is_font = |file: &File| match file {
            File::Body { base64, .. } => FONT_MARKS.iter().any(|mark| base64.starts_with(mark)),
            File::MovedTo(_) => false,
        };
        let shelf = self.shelf();
        let fonts = shelf.by_address.iter().filter(|(_, file)| is_font(file));
        fonts.map(|(address, _)| address.clone()).collect()
    }

    /// The call that answers a paused request. None is ever let through.
    pub fn answer(&self, paused: &Value) -> (&'static str, Value) {
        let mut shelf = self.shelf();
        match shelf.by_address.get(&key_of(&paused["request"])) {
            Some(File::Body { kind, base64 }) => {
                fulfil(paused, 200, ["content-type", kind], base64)
            }
            Some(File::MovedTo(address)) => fulfil(paused, 302, ["location", address], ""),
            None => {
                shelf.refusals += 1;
                let refusal = json!({"requestId": paused["requestId"], "errorReason": "Failed"});
                ("Fetch.failRequest", refusal)
            }
        }
    }

    /// How often a file was asked for that the page had not loaded.
    pub fn refusals(&self) -> usize {
        self.shelf().refusals
    }

    fn insert(&self, response: &Value, file: File) {
        self.shelf().by_address.insert(key_of(response), file);
    }

    fn shelf(&self) -> MutexGuard<'_, Shelf> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

pub fn fulfil(
    paused: &Value,
    status: u16,
    [name, value]: [&str; 2],
    base64: &str,
) -> (&'static str, Value) {
    let response = json!({
        "requestId": paused["requestId"],
        "responseCode": status,
        "responseHeaders": [
            {"name": name, "value": value},
            {"name": "access-control-allow-origin", "value": "*"},
        ],
        "body": base64,
    });
    ("Fetch.fulfillRequest", response)
}

fn text(value: &Value) -> &str {
    value.as_str().unwrap_or_default()
}

/// The address of a request or a response, without a login or a fragment.
fn key_of(message: &Value) -> String {
    let Ok(mut url) = Url::parse(text(&message["url"])) else {
        return String::new();
    };
    url.set_fragment(None);
    url.set_username("").ok();
    url.set_password(None).ok();
    url.into()
}
