//! An edition's path presets, and how it resizes.

use std::collections::BTreeMap;

use optotype_base::error::{Result, reject};
use optotype_base::keywords;
use optotype_image::{ImagePath, PathInternals};
use serde::{Deserialize, Serialize};

use super::Edition;

keywords! {
    /// How far a preset's image is the same as its stack's.
    pub enum Exactness {
        Bytes = "bytes",
        Pixels = "pixels",
        Size = "size",
    }
}

#[derive(Serialize, Deserialize)]
pub struct AboutPath {
    /// Whose path it is.
    pub stack: String,
    pub exact: Exactness,
    /// The stack's own limit on the longer side.
    pub usual_edge: Option<u32>,
}

#[derive(Deserialize)]
pub struct PathPresets {
    pub paths: BTreeMap<String, ImagePath>,
    #[serde(default)]
    pub about: BTreeMap<String, AboutPath>,
}

impl Edition {
    pub fn path_presets(self) -> PathPresets {
        toml::from_str(self.presets.paths).expect("built-in presets parse")
    }

    pub fn path_preset(self, name: &str) -> Result<ImagePath> {
        let presets = self.path_presets().paths;
        let Some(path) = presets.get(&name.to_lowercase()) else {
            let names: Vec<String> = presets.into_keys().collect();
            reject!(
                "unknown path preset `{name}`; use one of: {}",
                names.join(", ")
            );
        };
        Ok(*path)
    }

    /// The limit that a preset's stack applies unless it is told another.
    pub fn usual_edge_of(self, preset: &str) -> Option<u32> {
        let about = self.path_presets().about;
        about.get(&preset.to_lowercase())?.usual_edge
    }

    /// `path`, so that it gives the bytes that it gave when this edition was the newest.
    pub fn delivering(self, path: ImagePath) -> ImagePath {
        match self.resizes_as_first_released {
            true => path.first_released(),
            false if self.drafts_jpegs => path,
            false => path.without_drafts(),
        }
    }
}

#[cfg(test)]
mod tests {
    use image::{Rgb, RgbImage};
    use optotype_image::sweep_pixels;

    use super::*;

    #[test]
    fn a_thumbnail_is_made_from_a_draft_only_from_edition_6_on() {
        let pixels = RgbImage::from_fn(256, 192, |x, y| Rgb([(x * y) as u8, x as u8, y as u8]));
        let jpeg = &sweep_pixels(&[ImagePath::default()], &pixels).unwrap()[0];
        for edition in Edition::all().skip(3) {
            let preset = edition.path_preset("pillow-thumbnail").unwrap();
            let path = preset.with_max_edge(Some(24));
            let sent = edition.delivering(path).shrink(jpeg.bytes()).unwrap();
            let undrafted = path.without_drafts().shrink(jpeg.bytes()).unwrap();
            assert_eq!(sent.bytes() == undrafted.bytes(), edition.number < 6);
        }
    }
}
