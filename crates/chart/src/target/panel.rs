//! A probe page's panel: one string that exists only as pixels.

use image::RgbImage;

use super::font::{Font, Weight};
use super::raster::{Mark, paint};
use optotype_base::error::{Result, reject};
use optotype_base::geom::Point;
use optotype_base::seeded::Draws;

/// phoneshell's panel as it stands on a 440 pt screen.
const PANEL_PT: [f64; 2] = [408.0, 118.0];
const SCALE: f64 = 3.0;

pub struct Panel<'a> {
    /// Drawn into the panel's image and written nowhere else.
    pub pictured: &'a str,
    pub pt: f64,
    pub weight: Weight,
    /// How far the string may stray from the panel's centre, in points.
    pub jitter: f64,
    pub seed: u64,
}

impl Panel<'_> {
    pub fn draw(&self) -> Result<RgbImage> {
        let [width, height] = PANEL_PT.map(|side| side * SCALE);
        let (font, em) = (Font::inter(self.weight), self.pt * SCALE);
        let (length, room) = (font.width(self.pictured, em), 2.0 * self.jitter * SCALE);
        if !(self.pt >= 2.0 && room >= 0.0 && length + room <= width && em + room <= height) {
            reject!(
                "`{}` at {} pt does not fit the 408x118 pt panel; use a smaller `pt` or `jitter`",
                self.pictured,
                self.pt
            );
        }
        if !self
            .pictured
            .chars()
            .all(|character| font.can_draw(character))
        {
            reject!(
                "Inter cannot draw `{}`; use Latin letters and digits, with no spaces",
                self.pictured
            );
        }
        let mut draws = Draws::new(self.seed, self.pictured);
        let mut stray = || draws.between(-0.5, 0.5) * room;
        let origin = Point::new(
            (width - length) / 2.0 + stray(),
            (height / 2.0 + 0.364 * em + stray()).round(),
        );
        let mut panel =
            RgbImage::from_pixel(width as u32, height as u32, [0x0f, 0x17, 0x2a].into());
        paint(
            &mut panel,
            &[Mark::Text {
                text: self.pictured,
                font: &font,
                em,
                origin,
                colour: [255; 3],
            }],
        );
        Ok(panel)
    }
}
