//! Keeps a browser from ending a line within a flag, a date, a name or a path.

use optotype_base::pattern;

use crate::secrets::redact;

/// In bytes. A longer word may not fit a phone's line.
const LONGEST_WHOLE: usize = 28;
const SEPARATORS: [char; 4] = ['/', ':', ',', '='];

/// `html` is our own, so every `<` in it starts a tag.
pub fn with_words_kept_whole(html: &str) -> String {
    // A secret could not be found once there were tags within it.
    let html = redact(html);
    let markup = pattern!(r"(?s)<svg.*?</svg>|<style.*?</style>|<[^>]*>");
    let mut marked = String::with_capacity(html.len());
    let mut text_start = 0;
    for found in markup.find_iter(&html) {
        add_text(&mut marked, &html[text_start..found.start()]);
        marked += found.as_str();
        text_start = found.end();
    }
    add_text(&mut marked, &html[text_start..]);
    marked
}

fn add_text(marked: &mut String, text: &str) {
    for spaced in text.split_inclusive(char::is_whitespace) {
        let word = spaced.trim_end();
        if word.len() > LONGEST_WHOLE {
            let parts = Vec::from_iter(word.split_inclusive(SEPARATORS));
            *marked += &as_one_box(&parts.join("<wbr>"));
        } else if pattern!(r"[-?!|}].").is_match(word) {
            // A browser would break it after that mark.
            *marked += &as_one_box(word);
        } else {
            *marked += word;
        }
        *marked += &spaced[word.len()..];
    }
}

/// It goes to the next line whole, and is broken only if it is longer than a line.
fn as_one_box(word: &str) -> String {
    format!(r#"<span class="word">{word}</span>"#)
}
