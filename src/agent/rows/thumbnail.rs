//! A screenshot's outline, which is much the same at any size and quality that it was sent in.

use base64::prelude::{BASE64_STANDARD, Engine};
use image::imageops::{FilterType, grayscale, resize};
use optotype_image::{Format, ImagePath, decode};
use serde::{Deserialize, Serialize};

/// Across, and down.
const SIDE: u32 = 40;
pub const CELLS: usize = (SIDE * SIDE) as usize;

/// Each cell's grey level, row by row, in base64.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Thumbnail(String);

impl Thumbnail {
    pub fn of(file: &[u8]) -> Option<Self> {
        // Our own resize is the quicker, and leaves little for the one that ignores the shape.
        let mut path = ImagePath::default().with_max_edge(Some(4 * SIDE));
        path.format = Format::Png;
        let (small, _) = decode(path.shrink(file).ok()?.bytes()).ok()?;
        let cells = resize(&grayscale(&small), SIDE, SIDE, FilterType::Triangle);
        Some(Self(BASE64_STANDARD.encode(cells.as_raw())))
    }

    /// By how many grey levels the two differ in each cell.
    pub fn differences(&self, other: &Self) -> Vec<u8> {
        let [ours, theirs] =
            [self, other].map(|it| BASE64_STANDARD.decode(&it.0).unwrap_or_default());
        let changes = ours.iter().zip(&theirs).map(|(a, b)| a.abs_diff(*b));
        changes.collect()
    }
}
