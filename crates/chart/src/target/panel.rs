//! A probe page's panel: one string that exists only as pixels.

use image::RgbImage;
use optotype_base::error::{Result, reject};
use optotype_base::geom::Point;
use optotype_base::seeded::Draws;

use super::font::{Font, HALF_CAP_HEIGHT, Weight};
use super::raster::{Mark, paint};

/// phoneshell's panel as it stands on a 440 pt screen.
const PANEL_PT: [f64; 2] = [408.0, 118.0];
const SCALE: f64 = 3.0;
const NAVY: [u8; 3] = [0x0f, 0x17, 0x2a];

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
        let font = Font::inter(self.weight);
        let text = self.pictured;
        let em = self.pt * SCALE;
        let length = font.width(text, em);
        let room = 2.0 * self.jitter * SCALE;
        let sensible = self.pt >= 2.0 && room >= 0.0;
        let fits = length + room <= width && em + room <= height;
        if !sensible || !fits {
            let pt = self.pt;
            reject!(
                "`{text}` at {pt} pt does not fit the 408x118 pt panel; \
                 use a smaller `pt` or `jitter`"
            );
        }
        if !text.chars().all(|character| font.can_draw(character)) {
            reject!("Inter cannot draw `{text}`; use Latin letters and digits, with no spaces");
        }

        let mut draws = Draws::new(self.seed, text);
        let left = (width - length) / 2.0 + draws.between(-0.5, 0.5) * room;
        let baseline = height / 2.0 + HALF_CAP_HEIGHT * em + draws.between(-0.5, 0.5) * room;
        let mark = Mark::Text {
            text,
            font: &font,
            em,
            origin: Point::new(left, baseline.round()),
            colour: [255; 3],
        };
        let mut panel = RgbImage::from_pixel(width as u32, height as u32, NAVY.into());
        paint(&mut panel, &[mark]);
        Ok(panel)
    }
}
