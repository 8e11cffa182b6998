//! Whether a file should be labelled as UTF-8. With no label, a browser reads it as Windows-1252.

use optotype_base::pattern;

/// ISO-2022-JP is valid UTF-8 too, and is told by its escapes.
const ESCAPE: char = '\u{1b}';

/// A label overrules the file, so one that declares or is in another encoding gets none.
pub fn labelled(media_type: &str, bytes: &[u8]) -> String {
    let is_text = media_type.starts_with("text/") || media_type.ends_with("/javascript");
    if is_text
        && let Ok(text) = std::str::from_utf8(bytes)
        && !text.contains(ESCAPE)
        && declared(media_type, text).is_none_or(|name| name.eq_ignore_ascii_case("utf-8"))
    {
        return format!("{media_type}; charset=utf-8");
    }
    media_type.into()
}

fn declared<'a>(media_type: &str, text: &'a str) -> Option<&'a str> {
    let declaration = match media_type {
        // A comment is matched so that a tag inside it is passed over.
        "text/html" => pattern!(r#"(?is)<!--.*?-->|<meta\s[^>]*charset\s*=\s*["']?\s*([\w-]+)"#),
        "text/css" => pattern!(r#"^@charset "([\w-]+)""#),
        "text/xml" => pattern!(r#"^<\?xml[^>]*encoding\s*=\s*["']([\w-]+)"#),
        _ => return None,
    };
    let mut found = declaration.captures_iter(text);
    Some(found.find_map(|groups| groups.get(1))?.as_str())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_text_that_is_utf_8_and_claims_nothing_else_is_labelled() {
        for (media_type, text) in [
            ("text/html", "<p>café"),
            ("text/html", "<!-- <meta charset=latin1> --><p>café"),
            ("text/javascript", "'café'"),
            ("text/css", "p::after { content: 'é' }"),
            ("text/plain", "café"),
        ] {
            let label = labelled(media_type, text.as_bytes());
            assert_eq!(label, format!("{media_type}; charset=utf-8"));
        }
        for (media_type, bytes) in [
            ("text/html", &b"<p>caf\xe9"[..]),
            ("text/html", b"<META CHARSET='Shift_JIS'>"),
            ("text/css", b"@charset \"iso-8859-1\";"),
            ("image/png", b"PNG"),
        ] {
            assert_eq!(labelled(media_type, bytes), media_type);
        }
    }
}
