//! The questions about a user's own images that are dealt to an examinee, one an image.

use serde::{Deserialize, Serialize};

use super::Measure;

/// One setting's turns, in the order that they are asked. A turn's place is its image's `chart`.
pub type Hand = Vec<Turn>;

/// It is stored before it is asked, so it holds no answer.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Turn {
    /// New random strings on a page.
    Strings,
    Target(PageTarget),
    /// By its screenshot's place, and its own among that screenshot's labels.
    Label {
        image: usize,
        label: usize,
    },
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct PageTarget {
    pub measure: Measure,
    /// The page's place among the run's addresses.
    pub page: usize,
    pub screen: usize,
    pub name: String,
}
