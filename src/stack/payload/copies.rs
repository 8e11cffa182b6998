//! An image that is sent twice, or as text.

use optotype_base::finding;
use optotype_base::finding::{Finding, Severity};
use optotype_base::geom::Size;

use super::files::{InText, as_base64, weight};

/// Tokenisers pack base64 far worse than words.
const BASE64_A_TOKEN: usize = 2;
/// Pages hold icons as data URLs, and a tool may quote a page.
const LARGEST_ICON_PX: u32 = 256;
const LONGEST_ICON: usize = 2000;

finding! {
    /// One turn, or one result of a tool, holds the same image more than once, and each copy is paid
    /// for. The same screen at two steps is no copy, and nor is an unchanged screen among the last
    /// few that an agent shows together.
    pub SentTwice(copies: usize, bytes: usize, tokens: u64) = "image_sent_twice", Note at Request;
    let extra = copies - 1;
    message(
        "The same image is sent {} in one turn. That adds {} and about {} tokens \
         to every request that holds it.",
        if copies == 2 { "twice".into() } else { format!("{copies} times") },
        weight(extra * as_base64(bytes)),
        extra as u64 * tokens
    );
    fix("Attach each screenshot once.");

    /// An image came, and its base64 is in the text as well, where a model pays for it and cannot see
    /// it. The tokens are reckoned at two characters each. It is a note if the text holds some other
    /// image, or if the copy is in MCP's `structuredContent`, which only some clients pass on.
    pub AlsoAsText<'a>(copy: &'a AsText, place: &'a str, tokens: u64) = "image_as_text", Fault | Note at Request;
    message(
        "An image's base64 is also in {place}: {}, where the screenshot itself takes about {tokens}.",
        copy.cost()
    );
    fix("Leave the base64 out of {place}, and send an image only as an image.");

    pub OnlyAsText<'a>(copy: &'a AsText, place: &'a str) = "image_lost", Fault at Request;
    message(
        "An image came only as base64 in {place}, which a model cannot see: {}.",
        copy.cost()
    );
    fix("Send it as an image part; do not turn a tool's whole result into a string.");
}

pub struct AsText {
    characters: usize,
    pub size: Option<Size>,
}

impl AsText {
    /// The longest image in the text that is no icon.
    pub fn within(text: &str) -> Option<Self> {
        let all = InText::all(text).map(|found| Self {
            characters: found.place.len(),
            size: found.size(),
        });
        let large = all.filter(|found| match found.size {
            Some(size) => size.long_edge() > LARGEST_ICON_PX,
            None => found.characters > LONGEST_ICON,
        });
        large.max_by_key(|found| found.characters)
    }

    fn cost(&self) -> String {
        let tokens = self.characters / BASE64_A_TOKEN;
        format!(
            "{} of text, or roughly {tokens} tokens",
            weight(self.characters)
        )
    }

    /// In text that a model is sure to be given, beside a screenshot of this size and these tokens.
    pub fn beside(&self, place: &str, screenshot: Size, tokens: u64) -> Finding {
        let severity = match self.size {
            Some(size) if size != screenshot => Severity::Note,
            _ => Severity::Fault,
        };
        AlsoAsText(self, place, tokens).raise_as(severity)
    }
}
