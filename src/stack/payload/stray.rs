//! Bytes that come before an image or after it, and base64 where its bytes belong.

use optotype_base::finding;
use optotype_base::finding::Finding;
use optotype_base::pattern;
use optotype_image::decode;

use super::files::{InText, format_of, is_decodable, length_of_image, weight};
use crate::secrets::without_secrets;

const LONGEST_QUOTE: usize = 120;
/// An encoder may pad a file, and a command may end it with a new line.
const MOST_PADDING: usize = 16;
/// Noise holds the first bytes of a JPEG now and then, and each such place has to be decoded.
const MOST_TRIES: usize = 8;

finding! {
    /// An image came whole, with something round it. Bytes before it, such as a command's warning, a
    /// data URL's prefix or a second layer of base64, keep any API from reading it. The rest of
    /// the run examines the image without them. Bytes after it are a note, since most decoders
    /// pass over them.
    pub StrayBytes<'a>(what: &'a str, remedy: &'a str) = "stray_bytes", Fault | Note at Encode;
    message("{what}");
    fix("{remedy}");

    BytesAfter<'a>(format: &'a str, after: &'a [u8]) = "stray_bytes", Note at Encode;
    message(
        "The {format} is followed by {}{}. They are sent with every copy of it, \
         and a strict decoder refuses them.",
        weight(after.len()),
        quoted(after)
    );
    fix("Send only the image's own bytes: keep messages on stderr, and empty a buffer before using it again.");
}

/// An image that no decoder would find.
pub struct Wrapped {
    pub image: Vec<u8>,
    pub message: String,
    pub fix: &'static str,
}

impl Wrapped {
    /// `None` if the file begins as an image does, or holds no whole one.
    pub fn within(file: &[u8]) -> Option<Self> {
        if format_of(file).is_some() {
            return None;
        }
        Self::after_bytes(file).or_else(|| Self::in_base64(file))
    }

    fn after_bytes(file: &[u8]) -> Option<Self> {
        let starts = (1..file.len()).filter_map(|start| {
            let format = format_of(&file[start..]).filter(|format| is_decodable(format))?;
            Some((start, format))
        });
        let is_whole = |&(start, _): &(usize, &str)| decode(&file[start..]).is_ok();
        let (start, format) = starts.take(MOST_TRIES).find(is_whole)?;
        let (before, image) = file.split_at(start);
        Some(Self {
            image: image[..length_of_image(image).unwrap_or(image.len())].to_vec(),
            message: format!(
                "The data starts with {} before the {format}{}. No API can read the image behind them.",
                weight(start),
                quoted(before)
            ),
            fix: "Send only the image's own bytes. Keep a command's messages on stderr, \
                  or have it write the image to a file.",
        })
    }

    fn in_base64(file: &[u8]) -> Option<Self> {
        let text = str::from_utf8(file).ok()?;
        let mut found = InText::all(text).take(MOST_TRIES);
        let InText { place, file: image } = found.find(|it| decode(&it.file).is_ok())?;
        let format = format_of(&image)?;
        let (before, after) = (&text[..place.start], text[place.end..].trim());
        let (what, fix) = if before.trim().is_empty() && after.is_empty() {
            let extra = weight(file.len() - image.len());
            let what = format!("The {format} is in base64 once too often, which adds {extra}");
            (what, "Take one encoding to base64 out.")
        } else if pattern!(r"^data:[\w/+.-]*;base64,$").is_match(before) {
            let what = format!("The {format} has a data URL's prefix before it, `{before:.60}`");
            let fix = "Take the prefix off, and encode the image's bytes only once.";
            (what, fix)
        } else {
            let (side, stray) = match before {
                "" => ("after", after),
                _ => ("before", before),
            };
            let (amount, quote) = (weight(stray.len()), quoted(stray.as_bytes()));
            let what = format!("The data has {amount} {side} the {format}'s base64{quote}");
            (what, "Send only the image, with no text round it.")
        };
        Some(Self {
            image,
            message: format!("{what}. No API can read it so."),
            fix,
        })
    }

    pub fn finding(&self) -> Finding {
        StrayBytes(&self.message, self.fix).raise()
    }
}

pub fn after_image(file: &[u8]) -> Option<Finding> {
    let after = &file[length_of_image(file)?..];
    let is_blank = |byte: &u8| *byte == 0 || byte.is_ascii_whitespace();
    let is_padding = after.len() <= MOST_PADDING && after.iter().all(is_blank);
    let format = format_of(file)?;
    (!is_padding).then(|| BytesAfter(format, after).raise())
}

/// How they begin, as a clause: in words if they are text.
fn quoted(bytes: &[u8]) -> String {
    let text = String::from_utf8_lossy(bytes);
    let is_binary = |letter: char| letter == char::REPLACEMENT_CHARACTER || letter == '\0';
    if text.chars().take(LONGEST_QUOTE).any(is_binary) {
        return format!(", in hexadecimal {:02x?}", &bytes[..bytes.len().min(8)]);
    }
    // A key is hidden before it can be cut in two.
    let text = without_secrets(&format!("{text:.4000}"));
    format!(": {:?}", format!("{text:.LONGEST_QUOTE$}"))
}
