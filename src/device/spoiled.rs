//! Why a screenshot cannot be used.

use optotype_base::finding::{Finding, finding};
use optotype_base::keywords;
use serde::{Deserialize, Serialize};

use crate::stack::payload::stray::StrayBytes;

keywords! {
    pub enum Mishap {
        ImageLost = "image_lost",
        StaleFrame = "stale_frame",
        NoChart = "no_chart",
        PictureWithheld = "picture_withheld",
        PicturedOnce = "pictured_once",
        AnswerLeak = "answer_leak",
        StrayBytes = "stray_bytes",
    }
}

// The device that saw the mishap words it, or a server's mapping does.
finding! {
    /// No image came, or it came as text or could not be decoded, so a model would see nothing. Have
    /// the tool send a whole PNG, JPEG or WebP inline, as an image.
    ImageLost<'a>(said: &'a str, remedy: &'a str) = "image_lost", Fault at Request;
    message("{said}");
    fix("{remedy}");

    /// The screenshot shows an earlier chart, after a load or a click. Wait for the page to be drawn
    /// before capturing, and do not reuse an earlier frame or file.
    StaleFrame<'a>(said: &'a str, remedy: &'a str) = "stale_frame", Fault at Capture;
    message("{said}");
    fix("{remedy}");

    ChartCovered<'a>(said: &'a str, remedy: &'a str) = "no_chart", Fault at Capture;
    message("{said}");
    fix("{remedy}");

    /// The server left out the picture of a layout that it knows. In [phoneshell](phoneshell.md)
    /// that is screen memory: set `memory.enabled: false`.
    PictureWithheld<'a>(said: &'a str, remedy: &'a str) = "picture_withheld", Fault at Request;
    message("{said}");
    fix("{remedy}");

    /// Each screen is pictured once for each server process, so a second arm would get none. Keep
    /// `fresh_server = true`, the default for [phoneshell](phoneshell.md). In `check` it is a note
    /// when only the repeated screenshot lacks a picture.
    PicturedOnce<'a>(said: &'a str, remedy: &'a str) = "pictured_once", Fault | Note at Request;
    message("{said}");
    fix("{remedy}");

    /// The server sends the screen's words as text, so a model need not read them at any edge. In
    /// [phoneshell](phoneshell.md) that is blind mode, which reads the full-size frame: set
    /// `blind.enabled: false`.
    AnswerLeak<'a>(said: &'a str, remedy: &'a str) = "answer_leak", Fault at Request;
    message("{said}");
    fix("{remedy}");
}

/// Why a screenshot cannot be used for a measurement.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Spoiled {
    pub code: Mishap,
    pub message: String,
    pub fix: String,
}

impl Spoiled {
    pub fn stale(expected: u64, got: u64) -> Self {
        Self {
            code: Mishap::StaleFrame,
            message: format!("The frame is stale: expected chart {expected}, got {got}."),
            fix: "Wait for the page to be drawn before capturing, \
                  and do not reuse an earlier frame or file."
                .into(),
        }
    }

    pub fn finding(&self) -> Finding {
        let Self { message, fix, .. } = self;
        match self.code {
            Mishap::ImageLost => ImageLost(message, fix).raise(),
            Mishap::StaleFrame => StaleFrame(message, fix).raise(),
            Mishap::NoChart => ChartCovered(message, fix).raise(),
            Mishap::PictureWithheld => PictureWithheld(message, fix).raise(),
            Mishap::PicturedOnce => PicturedOnce(message, fix).raise(),
            Mishap::AnswerLeak => AnswerLeak(message, fix).raise(),
            Mishap::StrayBytes => StrayBytes(message, fix).raise(),
        }
    }
}
