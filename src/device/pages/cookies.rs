//! Keeps the cookies that one trial's pages set from the next trial's, in a browser that is not ours.

use axum::http::{HeaderMap, header};
use optotype_base::pattern;
use serde_json::json;

/// A statement to run before a page's own scripts. `headers` are those of the request for it.
pub fn cookie_script(headers: &HeaderMap, is_fresh: bool) -> String {
    let sent = headers.get(header::COOKIE);
    let sent = sent.and_then(|value| value.to_str().ok());
    let found = pattern!(r"(?:^|; )optotype\.([^=;]+)=").captures_iter(sent.unwrap_or_default());
    let notes: Vec<String> = found.map(|note| note[1].into()).collect();
    let script = include_str!("cookies.js");
    format!("({script})({}, {is_fresh});\n", json!(notes))
}
