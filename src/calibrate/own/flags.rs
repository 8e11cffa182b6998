//! The flags that have `calibrate` measure a user's own pages or screenshots.

use std::num::NonZeroUsize;
use std::path::PathBuf;

use clap::{ArgGroup, Args};

use super::folder::is_unlabelled;
use super::labels::BoxForm;
use super::shots::ShotChoice;
use crate::calibrate::rows::item::PointForm;
use crate::device::PageAccess;
use crate::options::wildcards::with_wildcards_expanded;
use crate::stack::pointing::{Convention, Order};

const ONLY_FOR_CHARTS: [&str; 7] = [
    "spec",
    "markers_per_call",
    "mcp",
    "open",
    "screenshot",
    "click",
    "scroll",
];

#[derive(Args)]
#[command(
    next_help_heading = "Your own images",
    group = ArgGroup::new("own_images").args(["pages", "shots"]).conflicts_with_all(ONLY_FOR_CHARTS)
)]
pub struct OwnImageFlags {
    /// Measure these pages in place of charts; their small text sets --need. Nothing is clicked
    #[arg(long, num_args = 1.., value_name = "FILE_OR_URL")]
    pub pages: Vec<String>,
    /// Sign in to them with the cookies and localStorage that Playwright saved. None of it is stored
    #[arg(long, requires = "pages", value_name = "FILE")]
    storage_state: Option<PathBuf>,
    /// Open them in a new tab of a browser that is signed in, as in http://localhost:9222
    #[arg(
        long,
        requires = "pages",
        conflicts_with = "storage_state",
        value_name = "URL"
    )]
    cdp: Option<String>,
    /// Wait up to 30 s for each page to show this CSS selector [default: until it has settled]
    #[arg(long, requires = "pages", value_name = "SELECTOR")]
    wait_for: Option<String>,
    /// Measure a folder of screenshots as pages are measured, or have the model point in labelled
    /// ones, in ScreenSpot's or OSWorld-G's format
    #[arg(long, num_args = 1.., value_name = "FOLDER_OR_LABELS", conflicts_with = "capture")]
    shots: Vec<PathBuf>,
    /// What `bbox` means there: xywh, xyxy or xyxy-0-1 [default: the only one that fits every box]
    #[arg(long, requires = "shots", value_name = "FORM")]
    bbox: Option<BoxForm>,
    /// The folder of those screenshots [default: beside the labels, or images/]
    #[arg(long, requires = "shots", value_name = "DIR")]
    images: Option<PathBuf>,
    /// Use a sample of this many items, which --seed chooses [default: all]
    #[arg(long, requires = "shots", value_name = "N")]
    items: Option<NonZeroUsize>,
    /// How the model gives a click on them: pixels, 0-1000, 0-100 or 0-1 [default: pixels]
    #[arg(long, requires = "own_images")]
    convention: Option<Convention>,
    /// xy or yx [default: xy]
    #[arg(long, requires = "own_images")]
    order: Option<Order>,
}

impl OwnImageFlags {
    pub fn page_access(&self) -> PageAccess {
        PageAccess {
            storage_state: self.storage_state.clone(),
            cdp: self.cdp.clone(),
            wait_for: self.wait_for.clone(),
        }
    }

    pub fn shots(&self) -> ShotChoice {
        let shots = with_wildcards_expanded(&self.shots);
        let (unlabelled, labels) = shots.into_iter().partition(|it| is_unlabelled(it));
        ShotChoice {
            labels,
            unlabelled,
            form: self.bbox,
            image_folder: self.images.clone(),
            most_items: self.items.map(NonZeroUsize::get),
        }
    }

    pub fn points(&self) -> PointForm {
        PointForm {
            convention: self.convention.unwrap_or(Convention::Pixels),
            order: self.order.unwrap_or(Order::Xy),
        }
    }
}
