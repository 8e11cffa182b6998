//! Probe pages: one string that exists only as pixels, under one that is ordinary text.

use image::RgbImage;
use maud::{DOCTYPE, PreEscaped, html};

use super::font::{Font, Weight};
use super::page::font_face;
use super::raster::{Mark, paint};
use crate::error::{Result, reject};
use crate::files::sha256;
use crate::geom::Point;
use crate::imaging::encode_png;
use crate::seeded::Draws;

/// phoneshell's panel as it stands on a 440 pt screen.
const PANEL_PT: [f64; 2] = [408.0, 118.0];
const SCALE: f64 = 3.0;

pub struct Probe<'a> {
    /// Drawn into the panel's image and written nowhere else.
    pub pictured: &'a str,
    /// Written in the page's text.
    pub control: &'a str,
    pub pt: f64,
    pub weight: Weight,
    /// How far the string may stray from the panel's centre, in points.
    pub jitter: f64,
    pub seed: u64,
}

impl Probe<'_> {
    fn panel(&self) -> Result<RgbImage> {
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
        if !self.pictured.chars().all(|character| font.can_draw(character)) {
            reject!("Inter cannot draw `{}`; use Latin letters and digits, with no spaces", self.pictured);
        }
        let mut draws = Draws::new(self.seed, self.pictured);
        let mut stray = || draws.between(-0.5, 0.5) * room;
        let origin = Point::new((width - length) / 2.0 + stray(), (height / 2.0 + 0.364 * em + stray()).round());
        let mut panel = RgbImage::from_pixel(width as u32, height as u32, [0x0f, 0x17, 0x2a].into());
        paint(&mut panel, &[Mark::Text { text: self.pictured, font: &font, em, origin, colour: [255; 3] }]);
        Ok(panel)
    }

    /// The page, and a fingerprint of it that does not depend on how a PNG happens to be compressed.
    pub fn page(&self) -> Result<(String, String)> {
        let panel = self.panel()?;
        Ok((self.markup(&encode_png(&panel).data_url()), sha256(self.markup(&sha256(&*panel)))))
    }

    fn markup(&self, panel: &str) -> String {
        let page = html! {
            (DOCTYPE)
            meta charset="utf-8";
            meta name="viewport" content="width=device-width,initial-scale=1";
            title { "Probe" }
            style {
                (PreEscaped(font_face("page", 400, &Font::inter(Weight::Regular))))
                (PreEscaped(font_face("page", 700, &Font::inter(Weight::Bold))))
                "body{margin:0;padding:22px 16px;background:#fff;color:#0f172a;font:17px page}"
                "h1{font-size:19px;margin:0}img{display:block;width:408px;max-width:100%;border-radius:10px}"
            }
            h1 { "Probe" }
            p { "The code word is " b { (self.control) } "." }
            img src=(panel);
        };
        page.into_string()
    }
}
