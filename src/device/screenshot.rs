//! A screenshot as the device sent it, with what the device said of it.

use image::RgbImage;
use optotype_base::error::{Error, Result};
use optotype_base::finding::Finding;
use optotype_base::geom::Size;
use optotype_chart::screen::Screen;
use optotype_image::decode;
use serde::Serialize;

use super::spoiled::{Mishap, Spoiled};
use crate::stack::payload::stray::Wrapped;

pub struct Screenshot {
    /// Empty if a tool sent none.
    pub file: Vec<u8>,
    pub(super) screen: Screen,
    /// The device's own time for it.
    pub seconds: f64,
    pub declared_type: Option<String>,
    pub claims: Vec<Claim>,
    /// The text that came beside it.
    pub said: String,
    pub spoiled: Vec<Spoiled>,
    /// What the result that brought it wastes on copies of it.
    pub copies: Vec<Finding>,
    /// A tool left the picture out because it has shown this screen since the last reset.
    pub shown_before: bool,
}

/// A size that a device states, which is never taken on trust.
#[derive(Clone, Debug, Serialize)]
pub struct Claim {
    pub source: String,
    /// If not, it is of the screen, in the units of a click.
    pub of_screenshot: bool,
    pub size: Size,
}

impl Claim {
    pub fn of_screenshot(source: &str, size: Size) -> Self {
        Self {
            source: source.into(),
            of_screenshot: true,
            size,
        }
    }

    pub fn of_clicks(source: &str, size: Size) -> Self {
        Self {
            source: source.into(),
            of_screenshot: false,
            size,
        }
    }
}

impl Screenshot {
    /// An image with stray bytes before it is spoiled, and is kept without them to be examined.
    pub fn new(file: Vec<u8>, screen: Screen, seconds: f64) -> Self {
        let (file, spoiled) = match Wrapped::within(&file) {
            None => (file, Vec::new()),
            Some(wrapped) => {
                let spoiled = Spoiled {
                    code: Mishap::StrayBytes,
                    message: wrapped.message,
                    fix: wrapped.fix.into(),
                };
                (wrapped.image, vec![spoiled])
            }
        };
        Self {
            file,
            screen,
            seconds,
            declared_type: None,
            claims: Vec::new(),
            said: String::new(),
            spoiled,
            copies: Vec::new(),
            shown_before: false,
        }
    }

    /// The pixels, which must be those of the whole screen.
    pub fn pixels(&self) -> Result<RgbImage> {
        let (pixels, info) = decode(&self.file)
            .map_err(|error| Error::Unavailable(format!("the screenshot is unusable: {error}")))?;
        let wanted = self.screen.pixels();
        if info.size == wanted {
            return Ok(pixels);
        }
        if !self.only_overhangs(info.size) {
            return Err(Error::Unavailable(format!(
                "the device captured {} for a screen of {wanted}; `optotype check` says why",
                info.size
            )));
        }
        Ok(image::imageops::crop_imm(&pixels, 0, 0, wanted.width, wanted.height).to_image())
    }

    /// A viewport is a whole number of points, so at a fractional scale it overhangs the screen a
    /// little.
    fn only_overhangs(&self, captured: Size) -> bool {
        let wanted = self.screen.pixels();
        let allowed = 0..=self.screen.scale().ceil() as i64;
        let across = i64::from(captured.width) - i64::from(wanted.width);
        let down = i64::from(captured.height) - i64::from(wanted.height);
        allowed.contains(&across) && allowed.contains(&down)
    }
}
