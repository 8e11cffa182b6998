//! Why a screenshot cannot be used.

use optotype_base::finding::{Code, Finding, Stage};
use optotype_base::keywords;
use serde::{Deserialize, Serialize};

keywords! {
    pub enum Mishap {
        ImageLost = "image_lost",
        StaleFrame = "stale_frame",
        NoChart = "no_chart",
        PictureWithheld = "picture_withheld",
        PicturedOnce = "pictured_once",
        AnswerLeak = "answer_leak",
    }
}

impl From<Mishap> for Code {
    fn from(mishap: Mishap) -> Self {
        match mishap {
            Mishap::ImageLost => Self::ImageLost,
            Mishap::StaleFrame => Self::StaleFrame,
            Mishap::NoChart => Self::NoChart,
            Mishap::PictureWithheld => Self::PictureWithheld,
            Mishap::PicturedOnce => Self::PicturedOnce,
            Mishap::AnswerLeak => Self::AnswerLeak,
        }
    }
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
        let stage = match self.code {
            Mishap::StaleFrame | Mishap::NoChart => Stage::Capture,
            _ => Stage::Request,
        };
        Finding::fault(self.code.into(), stage, &self.message, &self.fix)
    }
}
