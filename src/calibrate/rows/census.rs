//! What a user's pages hold, or a folder of their screenshots.

use serde::{Deserialize, Serialize};

pub use super::text::TextSize;
use super::text::{PageText, characters_in, needed_size};
use crate::device::Trouble;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Census {
    pub smallest_text_pt: f64,
    /// The shorter side of the smallest target, if there is any.
    pub smallest_target_pt: Option<f64>,
    /// Smallest first.
    pub text_sizes: Vec<TextSize>,
    pub target_sizes: Vec<TargetSize>,
    pub measured: Vec<MeasuredPage>,
    pub skipped: Vec<SkippedPage>,
    /// Each page is a screenshot's file.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub is_of_files: bool,
    /// The screen is not known, so every size that is called `pt` is in pixels of those files.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub is_in_pixels: bool,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct TargetSize {
    /// A class of sizes, as in `16 to 24 pt`.
    pub size: String,
    pub targets: usize,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct MeasuredPage {
    /// As the user gave it.
    pub page: String,
    pub smallest_text_pt: f64,
    pub texts: usize,
    pub targets: usize,
    /// From the top down.
    pub screens: Vec<Screenful>,
    /// It goes on below them.
    pub is_longer: bool,
    /// Absent where a run did not count characters.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub text: Option<PageText>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub troubles: Vec<Trouble>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Screenful {
    /// The text sizes at which it can hold a string.
    pub testable_pt: Vec<f64>,
    /// Those that have a name of their own, and so can be asked for.
    pub named_targets: usize,
    /// The switches and checkboxes among them.
    pub toggles: usize,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct SkippedPage {
    pub page: String,
    pub reason: String,
}

impl Census {
    /// The smallest size that a real share of the text has.
    pub fn need_pt(&self) -> f64 {
        needed_size(&self.text_sizes).unwrap_or_else(|| self.testable_near(0.0))
    }

    /// The size that a word of `pt` is counted under.
    pub fn size_near(&self, pt: f64) -> Option<&TextSize> {
        let distance = |size: &TextSize| (size.pt / pt).ln().abs();
        let sizes = self.text_sizes.iter();
        sizes.min_by(|one, other| distance(one).total_cmp(&distance(other)))
    }

    /// The share of the characters in the sizes that are chosen. `None` if none were counted.
    pub fn share_of(&self, is_chosen: impl Fn(&TextSize) -> bool) -> Option<f64> {
        let all = characters_in(&self.text_sizes);
        let chosen = characters_in(self.text_sizes.iter().filter(|size| is_chosen(size)));
        (all > 0).then(|| chosen as f64 / all as f64)
    }

    pub fn unit(&self) -> &'static str {
        if self.is_in_pixels { "px" } else { "pt" }
    }

    /// What one of its pages is called.
    pub fn noun(&self) -> &'static str {
        if self.is_of_files {
            "screenshot"
        } else {
            "page"
        }
    }

    /// Of the sizes that can hold a string, the one nearest to `pt`.
    pub fn testable_near(&self, pt: f64) -> f64 {
        let screens = self.measured.iter().flat_map(|page| &page.screens);
        screens
            .flat_map(|screen| screen.testable_pt.iter().copied())
            .min_by(|one, other| (one - pt).abs().total_cmp(&(other - pt).abs()))
            .unwrap_or(pt)
    }
}
