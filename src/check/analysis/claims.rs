//! Sizes that the user asked for or a device stated, beside those that were measured.

use optotype_base::finding;
use optotype_base::finding::{Finding, Stage};
use optotype_base::geom::Size;
use optotype_base::keywords;
use optotype_chart::screen::Screen;
use optotype_image::{ImagePath, PathInternals};
use serde::Serialize;

use crate::device::Claim;

finding! {
    /// A stated size, scale or factor is not the measured one, and an agent or a model will act on
    /// it. `check` compares the sizes that a device states, and reads the text beside a screenshot
    /// for English phrases such as "the image is 1280x720" and "multiply coordinates by 1.5".
    /// `listen` compares the display that a computer tool declares with the image that is sent.
    WrongClaim<'a>(claim: &'a Claim, what: &'a str, measured: Size) = "wrong_claim", Fault at Capture | Click;
    message("By {}, the {what} is {}; it measures {measured}.", claim.source, claim.size);
    fix("Scale clicks by the measured sizes, not the stated ones.");
}

keywords! {
    /// What a claim gives the size of.
    pub enum Subject {
        Page = "page",
        Screenshot = "screenshot",
        ClickSpace = "screen, in click units",
    }
}

#[derive(Serialize)]
pub struct Compared {
    pub what: Subject,
    pub source: String,
    pub claimed: String,
    pub measured: Option<String>,
}

impl Compared {
    pub(super) fn page(asked: Screen, measured: Option<Screen>) -> Self {
        Self {
            what: Subject::Page,
            source: "--screen".into(),
            claimed: asked.to_string(),
            measured: measured.map(|page| page.to_string()),
        }
    }

    pub(super) fn size_rule(asked: &ImagePath, measured: Option<Size>) -> Self {
        Self {
            what: Subject::Screenshot,
            source: "asked for".into(),
            claimed: asked.size_rule(),
            measured: measured.map(|size| size.to_string()),
        }
    }

    pub(super) fn stated(claim: &Claim, measured: Option<Size>) -> Self {
        let what = if claim.of_screenshot {
            Subject::Screenshot
        } else {
            Subject::ClickSpace
        };
        Self {
            what,
            source: claim.source.clone(),
            claimed: claim.size.to_string(),
            measured: measured.map(|size| size.to_string()),
        }
    }
}

pub fn wrong_claim(claim: &Claim, measured: Size) -> Option<Finding> {
    let mut sides = claim.size.sides().into_iter().zip(measured.sides());
    let is_wrong = sides.any(|(claimed, side)| (claimed - side).abs() > slack(claim, side));
    if !is_wrong {
        return None;
    }
    let (what, stage) = if claim.of_screenshot {
        ("screenshot", Stage::Capture)
    } else {
        ("screen in click units", Stage::Click)
    };
    Some(WrongClaim(claim, what, measured).raise_at(stage))
}

/// A screenshot's size is exact; that of the click space is extrapolated from a few clicks.
fn slack(claim: &Claim, side: f64) -> f64 {
    if claim.of_screenshot {
        1.0
    } else {
        3.0 + 0.01 * side
    }
}
