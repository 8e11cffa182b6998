//! Fonts, and glyph coverage at CSS em sizes.

use std::path::Path;

use ab_glyph::{Font as _, FontArc, PxScale, point};
use optotype_base::error::{Result, reject};
use optotype_base::files::{MEGABYTE, read_limited};
use optotype_base::keywords;
use optotype_targets::fonts;

/// How far below a line's middle Inter's baseline lies when capitals are centred, in ems.
pub const HALF_CAP_HEIGHT: f64 = 0.364;

keywords! {
    pub enum Weight {
        Regular = "regular" | "normal",
        Bold = "bold",
    }
}

#[derive(Clone, Debug)]
pub struct Font(FontArc);

/// How much of each pixel of a box a glyph inks, from 0 to 1, row by row.
pub struct Coverage {
    pub left: i32,
    pub top: i32,
    pub width: usize,
    pub values: Vec<f32>,
}

impl Coverage {
    pub fn height(&self) -> usize {
        self.values.len() / self.width
    }

    pub fn row(&self, y: usize) -> &[f32] {
        &self.values[y * self.width..][..self.width]
    }
}

impl Font {
    pub fn inter(weight: Weight) -> Self {
        Self::load("inter", weight, Path::new("")).expect("Inter is built in")
    }

    /// A built-in font by name, or a font file relative to `folder`.
    pub fn load(name: &str, weight: Weight, folder: &Path) -> Result<Self> {
        let parsed = match built_in(name, weight) {
            Some(bytes) => FontArc::try_from_slice(bytes),
            None => FontArc::try_from_vec(read_font_file(name, weight, folder)?),
        };
        match parsed {
            Ok(font) if has_metrics(&font) => Ok(Self(font)),
            _ => reject!("`{name}` is not a usable font; give a TrueType or OpenType file"),
        }
    }

    pub fn bytes(&self) -> &[u8] {
        self.0.font_data()
    }

    pub fn can_draw(&self, character: char) -> bool {
        let glyph = self.0.glyph_id(character);
        glyph.0 != 0 && self.0.outline(glyph).is_some()
    }

    fn per_unit(&self, em: f64) -> f64 {
        em / f64::from(self.0.units_per_em().expect("checked on loading"))
    }

    pub fn advance(&self, character: char, em: f64) -> f64 {
        f64::from(self.0.h_advance_unscaled(self.0.glyph_id(character))) * self.per_unit(em)
    }

    pub fn width(&self, text: &str, em: f64) -> f64 {
        text.chars()
            .map(|character| self.advance(character, em))
            .sum()
    }

    /// The ink of a glyph whose pen position is (x, baseline).
    pub fn coverage(&self, character: char, em: f64, x: f64, baseline: f64) -> Option<Coverage> {
        // ab_glyph scales by ascent minus descent, where CSS scales by the em.
        let scale = PxScale::from((f64::from(self.0.height_unscaled()) * self.per_unit(em)) as f32);
        let position = point(x as f32, baseline as f32);
        let glyph = self
            .0
            .glyph_id(character)
            .with_scale_and_position(scale, position);
        let outline = self.0.outline_glyph(glyph)?;
        let bounds = outline.px_bounds();
        let width = (bounds.width() as usize).max(1);
        let mut values = vec![0.0; width * bounds.height() as usize];
        outline.draw(|x, y, ink| values[y as usize * width + x as usize] = ink.min(1.0));
        Some(Coverage {
            left: bounds.min.x as i32,
            top: bounds.min.y as i32,
            width,
            values,
        })
    }
}

fn built_in(name: &str, weight: Weight) -> Option<&'static [u8]> {
    match (name.to_lowercase().as_str(), weight) {
        ("inter", Weight::Regular) => Some(fonts::INTER_REGULAR),
        ("inter", Weight::Bold) => Some(fonts::INTER_BOLD),
        ("roboto", Weight::Regular) => Some(fonts::ROBOTO_REGULAR),
        ("roboto", Weight::Bold) => Some(fonts::ROBOTO_BOLD),
        ("noto-sans-cjk", Weight::Regular) => Some(fonts::NOTO_SANS_CJK_REGULAR),
        ("noto-sans-cjk", Weight::Bold) => Some(fonts::NOTO_SANS_CJK_BOLD),
        _ => None,
    }
}

fn read_font_file(name: &str, weight: Weight, folder: &Path) -> Result<Vec<u8>> {
    let path = folder.join(name);
    if !path.is_file() {
        reject!(
            "unknown font `{name}`; use inter, roboto, noto-sans-cjk, \
             or a .ttf or .otf file beside the spec"
        );
    }
    if weight == Weight::Bold {
        reject!("a font file has its own weight; name the bold file and remove `weight`");
    }
    read_limited(&path, 64 * MEGABYTE)
}

fn has_metrics(font: &FontArc) -> bool {
    font.units_per_em().is_some() && font.height_unscaled() > 0.0
}
