//! Compares addresses, which a browser and a person spell differently.

use optotype_base::files::composed;
use optotype_base::pattern;
use percent_encoding::percent_decode_str;
use regex::Captures;
use reqwest::Url;

/// Escaped, these mean something else: `?next=%2Fpaid` is not the page `/paid`.
const DELIMITERS: [char; 7] = ['/', '?', '#', '&', '=', '+', '%'];

pub fn url_contains(url: &str, part: &str) -> bool {
    if url.contains(part) {
        return true;
    }
    let mut urls = vec![unescaped(url)];
    // A form writes a space as a plus.
    if let Some((page, query)) = url.split_once('?') {
        urls.push(unescaped(&format!("{page}?{}", query.replace('+', " "))));
    }
    let mut parts = vec![unescaped(part)];
    if let Some(part) = with_ascii_host(part) {
        parts.push(unescaped(&part));
    }
    urls.iter()
        .any(|url| parts.iter().any(|part| url.contains(part)))
}

fn unescaped(text: &str) -> String {
    let escapes = pattern!(r"(?:%[89a-fA-F][0-9a-fA-F])+|%[0-7][0-9a-fA-F]");
    let decoded = escapes.replace_all(text, |found: &Captures<'_>| {
        match percent_decode_str(&found[0]).decode_utf8() {
            Ok(characters) if !characters.contains(DELIMITERS) => characters.into_owned(),
            _ => found[0].to_uppercase(),
        }
    });
    composed(&decoded)
}

/// A browser spells the host `café.example` as `xn--caf-dma.example`.
fn with_ascii_host(part: &str) -> Option<String> {
    let host = pattern!(r"^(?:\w*://)?([^/:?#]+)").captures(part)?.get(1)?;
    if host.as_str().is_ascii() {
        return None;
    }
    let parsed = Url::parse(&format!("http://{}", host.as_str())).ok()?;
    Some(part.replacen(host.as_str(), parsed.host_str()?, 1))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_address_holds_a_part_whichever_of_them_is_escaped() {
        for (url, part) in [
            ("http://a.test/caf%C3%A9", "café"),
            ("http://a.test/cafe%CC%81", "café"),
            ("http://a.test/café", "caf%C3%A9"),
            ("http://a.test/caf%C3%A9", "caf%c3%a9"),
            ("http://a.test/?q=red+kettle", "q=red kettle"),
            ("http://a.test/?to=a%40b", "to=a@b"),
            ("http://a.test/?next=%2Fpaid", "%2fpaid"),
            ("http://xn--caf-dma.test/menu", "café.test/menu"),
        ] {
            assert!(url_contains(url, part), "{part} in {url}");
        }
        assert!(!url_contains("http://a.test/login?next=%2Fpaid", "/paid"));
        assert!(!url_contains("http://a.test/caf%C3%A8", "café"));
    }
}
