//! A screen: its pixels and how many of them make a point.

use std::collections::BTreeMap;
use std::fmt;
use std::str::FromStr;

use optotype_base::error::{Error, Result, reject};
use optotype_base::geom::{Captured, MapsRects, OnScreen, Rect, Size, Transform};
use optotype_base::stored_as_text;
use serde::Deserialize;

pub const DEFAULT_SCREEN: &str = "iphone-17-pro-max";

/// A screen, parsed from a preset's name (`iphone-17-pro-max`, `ipad-landscape`) or from points and
/// scale (`440x956@3`).
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Screen {
    pixels: Size,
    /// Thousandths, so that a chart's code holds the scale exactly.
    milli_scale: u32,
}

impl Screen {
    /// The size of a screenshot.
    pub fn pixels(&self) -> Size {
        self.pixels
    }

    /// Pixels per point.
    pub fn scale(&self) -> f64 {
        f64::from(self.milli_scale) / 1000.0
    }

    /// The map from points to a screenshot's pixels.
    pub fn to_pixels(&self) -> Transform<OnScreen, Captured> {
        Transform::per_axis([self.scale(); 2], [0.0; 2])
    }

    /// The width and the height, in points.
    pub fn points(&self) -> [f64; 2] {
        self.pixels.sides().map(|side| side / self.scale())
    }

    /// `None` if the text is not of the form `440x956@3`.
    fn from_geometry(text: &str) -> Option<Result<Self>> {
        let (size, scale) = text.split_once('@').unwrap_or((text, "1"));
        let (width, height) = size.split_once(['x', '×'])?;
        let number = |text: &str| text.trim().parse::<f64>().ok();
        let milli_scale = (number(scale.trim_end_matches('x'))? * 1000.0).round();
        let pixels = |points: f64| (points * milli_scale / 1000.0).round() as u32;
        let size = Size::new(pixels(number(width)?), pixels(number(height)?));
        Some(Self::new(size, milli_scale as u32))
    }
}

impl Default for Screen {
    fn default() -> Self {
        DEFAULT_SCREEN.parse().expect("it is a preset")
    }
}

impl FromStr for Screen {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let lowered = text.trim().to_lowercase();
        let (name, orientation) = split_orientation(&lowered);
        let presets = Self::presets();
        let geometry = presets.get(name).map_or(name, String::as_str);
        let Some(screen) = Self::from_geometry(geometry) else {
            let names = presets.into_keys().collect::<Vec<_>>().join(", ");
            reject!(
                "unknown screen `{text}`; give points and scale, as in 440x956@3, \
                 or one of these presets, with -landscape or -portrait to turn it: {names}"
            );
        };
        let screen = screen?;
        let long = screen.pixels.long_edge();
        let short = screen.pixels.short_edge();
        let pixels = match orientation {
            Some(Orientation::Landscape) => Size::new(long, short),
            Some(Orientation::Portrait) => Size::new(short, long),
            None => screen.pixels,
        };
        Ok(Self { pixels, ..screen })
    }
}

enum Orientation {
    Landscape,
    Portrait,
}

fn split_orientation(text: &str) -> (&str, Option<Orientation>) {
    if let Some(name) = text.strip_suffix("-landscape") {
        (name, Some(Orientation::Landscape))
    } else if let Some(name) = text.strip_suffix("-portrait") {
        (name, Some(Orientation::Portrait))
    } else {
        (text, None)
    }
}

impl fmt::Display for Screen {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let [width, height] = self.points().map(|side| (side * 100.0).round() / 100.0);
        write!(f, "{width}x{height}@{}", self.scale())
    }
}

stored_as_text!(Screen);

/// What our own crates need of a screen, beyond its public interface.
pub trait ScreenInternals: Sized {
    fn new(pixels: Size, milli_scale: u32) -> Result<Self>;
    fn milli_scale(&self) -> u32;
    fn bounds(&self) -> Rect<OnScreen>;
    fn presets() -> BTreeMap<String, String>;
}

impl ScreenInternals for Screen {
    fn new(pixels: Size, milli_scale: u32) -> Result<Self> {
        if !(500..=8000).contains(&milli_scale) {
            reject!("a screen's scale must be from 0.5 to 8, as in 440x956@3");
        }
        if pixels.short_edge() < 200 || pixels.long_edge() > 16_000 || pixels.area() > 100_000_000 {
            reject!(
                "a screen of {pixels} pixels is out of range; \
                 use 200 to 16,000 a side and at most 100 megapixels"
            );
        }
        Ok(Self {
            pixels,
            milli_scale,
        })
    }

    fn milli_scale(&self) -> u32 {
        self.milli_scale
    }

    fn bounds(&self) -> Rect<OnScreen> {
        self.to_pixels()
            .inverse()
            .apply_rect(&Rect::of(self.pixels))
    }

    fn presets() -> BTreeMap<String, String> {
        #[derive(Deserialize)]
        struct Presets {
            screens: BTreeMap<String, String>,
        }
        toml::from_str::<Presets>(optotype_targets::SCREENS)
            .expect("built-in presets parse")
            .screens
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    #[test]
    fn presets_give_their_panels_pixels_in_either_orientation() {
        for (name, size) in [
            ("iphone-17-pro-max", [1320, 2868]),
            ("iPhone-17-Pro-Max-Landscape", [2868, 1320]),
            ("pixel-8", [1080, 2400]),
            ("desktop-4k-portrait", [2160, 3840]),
        ] {
            assert_eq!(name.parse::<Screen>().unwrap().pixels(), size.into());
        }
    }

    #[test]
    fn impossible_screens_are_refused() {
        for text in [
            "0x0@1",
            "440x956@0",
            "nanxinf@1",
            "-440x956@3",
            "99999x99999",
            "nokia",
        ] {
            assert!(text.parse::<Screen>().is_err(), "{text}");
        }
    }

    proptest! {
        #[test]
        fn a_screen_survives_being_stored(
            width in 200..9000u32,
            height in 200..9000u32,
            scale in 500..=8000u32,
        ) {
            let screen = Screen::new(Size::new(width, height), scale).unwrap();
            prop_assert_eq!(screen.to_string().parse::<Screen>().unwrap(), screen);
        }
    }
}
