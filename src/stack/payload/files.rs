//! Image files as bytes and as base64: their formats, where they end, and what they weigh.

use base64::prelude::{BASE64_STANDARD, Engine};
use optotype_base::geom::Size;
use optotype_base::pattern;
use optotype_image::{Encoded, PNG_SIGNATURE};

/// A PNG chunk's length, name and checksum.
const AROUND_A_CHUNK: usize = 12;
/// A WebP's first name and length, which that length leaves out.
const RIFF_HEADER: usize = 8;

/// As providers' files spell it.
pub fn format_of(file: &[u8]) -> Option<&'static str> {
    Some(match file {
        _ if file.starts_with(PNG_SIGNATURE) => "PNG",
        [0xff, 0xd8, 0xff, ..] => "JPEG",
        _ if file.starts_with(b"RIFF") && file.get(8..12) == Some(b"WEBP") => "WebP",
        [b'G', b'I', b'F', b'8', ..] => "GIF",
        [b'B', b'M', _, _, _, _, 0, 0, 0, 0, ..] => "BMP",
        [b'I', b'I', 42, 0, ..] | [b'M', b'M', 0, 42, ..] => "TIFF",
        _ => match file.get(4..12)? {
            b"ftypavif" => "AVIF",
            b"ftypheic" | b"ftypheix" | b"ftypmif1" => "HEIC",
            _ => return None,
        },
    })
}

pub fn is_decodable(format: &str) -> bool {
    matches!(format, "PNG" | "JPEG" | "WebP")
}

/// The length of the image with which the file begins.
pub fn length_of_image(file: &[u8]) -> Option<usize> {
    let four_at = |place: usize| file.get(place..)?.first_chunk::<4>().copied();
    let length = match format_of(file)? {
        "PNG" => {
            let mut place = PNG_SIGNATURE.len();
            while &four_at(place + 4)? != b"IEND" {
                place += AROUND_A_CHUNK + u32::from_be_bytes(four_at(place)?) as usize;
            }
            place + AROUND_A_CHUNK
        }
        "JPEG" => length_of_jpeg(file)?,
        "WebP" => RIFF_HEADER + u32::from_le_bytes(four_at(4)?) as usize,
        _ => return None,
    };
    (length <= file.len()).then_some(length)
}

/// Segments are stepped over, since one may hold a thumbnail with an end marker of its own.
fn length_of_jpeg(file: &[u8]) -> Option<usize> {
    let mut place = 2;
    loop {
        place += match *file.get(place..)? {
            [] => return None,
            [0xff, 0xd9, ..] => return Some(place + 2),
            [0xff, 0xc0..=0xcf | 0xda..=0xfe, high, low, ..] => {
                2 + usize::from(u16::from_be_bytes([high, low]))
            }
            _ => 1,
        };
    }
}

/// What a field for base64 holds. If that is not base64, it is the text itself, so that a finding
/// can say what it is.
pub fn from_base64(field: &str) -> Vec<u8> {
    let bytes = BASE64_STANDARD.decode(field.replace(['\r', '\n'], ""));
    bytes.unwrap_or_else(|_| field.into())
}

/// An image's base64 within some text.
pub struct InText {
    pub place: std::ops::Range<usize>,
    /// It may have been cut short.
    pub file: Vec<u8>,
}

impl InText {
    pub fn all(text: &str) -> impl Iterator<Item = Self> {
        // How PNG, JPEG and WebP begin. JSON may escape a slash or the end of a line.
        let base64 = pattern!(
            r"(?:iVBORw0KGgo|\\?/9j\\?/|UklGR)(?:[A-Za-z0-9+/]{4}(?:\r?\n|\\n)?|\\?/|[A-Za-z0-9+])+=*"
        );
        base64.find_iter(text).map(|found| {
            let mut letters = found.as_str().replace(r"\n", "");
            letters.retain(|letter| !matches!(letter, '\\' | '\r' | '\n'));
            letters.truncate(letters.len() / 4 * 4);
            Self {
                place: found.range(),
                file: BASE64_STANDARD.decode(letters).unwrap_or_default(),
            }
        })
    }

    pub fn size(&self) -> Option<Size> {
        Some(Encoded::sniff(self.file.clone()).ok()?.size)
    }
}

pub fn as_base64(bytes: usize) -> usize {
    bytes.div_ceil(3) * 4
}

pub fn weight(bytes: usize) -> String {
    match bytes {
        1 => "1 byte".into(),
        ..10_000 => format!("{bytes} bytes"),
        10_000..1_000_000 => format!("{:.0} kB", bytes as f64 / 1e3),
        _ => format!("{:.1} MB", bytes as f64 / 1e6),
    }
}
