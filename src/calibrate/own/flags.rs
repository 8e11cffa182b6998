//! The flags that have `calibrate` measure a user's own pages or screenshots.

use std::num::NonZeroUsize;
use std::path::PathBuf;

use clap::{ArgGroup, Args};

use super::labels::BoxForm;
use crate::calibrate::ShotChoice;
use crate::calibrate::rows::item::PointForm;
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
    /// Measure these pages in place of charts; their smallest text sets --need. Nothing is clicked
    #[arg(long, num_args = 1.., value_name = "FILE_OR_URL")]
    pub pages: Vec<String>,
    /// Have the model point in these labelled screenshots, in ScreenSpot's or OSWorld-G's format
    #[arg(
        long,
        num_args = 1..,
        value_name = "LABELS.json",
        conflicts_with_all = ["screen", "need", "charts", "capture", "measure"]
    )]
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
    pub fn shots(&self) -> ShotChoice {
        ShotChoice {
            labels: self.shots.clone(),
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
