//! The colours of a chart's text and ground.

use std::fmt;
use std::str::FromStr;

use optotype_base::error::{Error, Result, reject};
use optotype_base::stored_as_text;

/// Red, green and blue, written as in CSS: `#1d4ed8`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Colour(pub [u8; 3]);

impl Colour {
    pub fn grey(level: u8) -> Self {
        Self([level; 3])
    }

    pub fn grey_level(self) -> Option<u8> {
        let [red, green, blue] = self.0;
        (red == green && green == blue).then_some(red)
    }
}

impl FromStr for Colour {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let digits = text.trim().trim_start_matches('#');
        let is_hex = digits.len() == 6 && digits.chars().all(|digit| digit.is_ascii_hexdigit());
        match u32::from_str_radix(digits, 16).map(u32::to_be_bytes) {
            Ok([_, red, green, blue]) if is_hex => Ok(Self([red, green, blue])),
            _ => {
                reject!("`{text}` is not a colour; write six hexadecimal digits, as in \"#1d4ed8\"")
            }
        }
    }
}

impl fmt::Display for Colour {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let [red, green, blue] = self.0;
        write!(f, "#{red:02x}{green:02x}{blue:02x}")
    }
}

stored_as_text!(Colour);

/// The grey whose WCAG contrast with `paper` is nearest to `ratio`.
pub fn ink_for(paper: u8, ratio: f64) -> u8 {
    let miss = |ink: u8| (contrast(ink, paper) - ratio).abs();
    (0..=255)
        .min_by(|&a, &b| miss(a).total_cmp(&miss(b)))
        .unwrap_or(0)
}

fn contrast(one: u8, other: u8) -> f64 {
    let lighter = luminance(one.max(other));
    let darker = luminance(one.min(other));
    (0.05 + lighter) / (0.05 + darker)
}

/// The light that an sRGB grey gives, from 0 to 1.
fn luminance(level: u8) -> f64 {
    let value = f64::from(level) / 255.0;
    if value <= 0.04045 {
        value / 12.92
    } else {
        ((value + 0.055) / 1.055).powf(2.4)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn contrast_gives_the_greys_that_wcag_checkers_give() {
        assert_eq!(
            [21.0, 4.54, 3.03].map(|ratio| ink_for(255, ratio)),
            [0, 0x76, 0x94]
        );
    }
}
