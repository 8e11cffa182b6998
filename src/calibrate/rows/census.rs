//! What a user's pages hold, as their DOM gives it.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};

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
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct TextSize {
    pub pt: f64,
    pub texts: usize,
    pub fonts: BTreeSet<String>,
    /// WCAG's ratio; `None` if all of it lies over pictures.
    pub least_contrast: Option<f64>,
    pub example: String,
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
    /// Of the sizes that can hold a string, the one nearest to `pt`.
    pub fn testable_near(&self, pt: f64) -> f64 {
        let screens = self.measured.iter().flat_map(|page| &page.screens);
        screens
            .flat_map(|screen| screen.testable_pt.iter().copied())
            .min_by(|one, other| (one - pt).abs().total_cmp(&(other - pt).abs()))
            .unwrap_or(pt)
    }
}
