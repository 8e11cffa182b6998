//! Draws marks as a web page, whose text the browser rasterises itself.

use base64::prelude::{BASE64_STANDARD, Engine};
use maud::{DOCTYPE, Markup, PreEscaped, html};
use optotype_image::Encoded;

use super::font::Font;
use super::raster::Mark;
use crate::screen::Screen;

/// A style rule that carries a font inside the page.
pub fn font_face(family: &str, weight: u32, font: &Font) -> String {
    let data = BASE64_STANDARD.encode(font.bytes());
    let source = format!("url(data:font/otf;base64,{data})");
    format!("@font-face{{font-family:{family};font-weight:{weight};src:{source}}}")
}

pub fn html(
    screen: Screen,
    paper: [u8; 3],
    backdrop: Option<&Encoded>,
    marks: &[Mark<'_>],
) -> String {
    let fonts = PageFonts::used_by(marks);
    let size = screen.pixels();
    let page = html! {
        (DOCTYPE)
        meta charset="utf-8";
        meta name="viewport" content="width=device-width,initial-scale=1";
        style {
            (PreEscaped(fonts.faces()))
            "html{overflow:hidden;background:" (css(paper)) "}"
            "svg{position:fixed;left:0;top:0;width:100%;height:100%;overflow:visible}"
            "text{font-kerning:none;font-variant-ligatures:none;text-rendering:geometricPrecision}"
        }
        svg {
            g transform={ "scale(" (1.0 / screen.scale()) ")" } {
                @if let Some(backdrop) = backdrop {
                    image width=(size.width) height=(size.height) href=(backdrop.data_url()) {}
                }
                @for mark in marks {
                    (element(mark, &fonts))
                }
            }
        }
    };
    page.into_string()
}

fn element(mark: &Mark<'_>, fonts: &PageFonts<'_>) -> Markup {
    match *mark {
        Mark::Box { rect, colour } => {
            let left = rect.left.round();
            let top = rect.top.round();
            let width = rect.right.round() - left;
            let height = rect.bottom.round() - top;
            html! {
                rect x=(left) y=(top) width=(width) height=(height)
                    fill=(css(colour)) shape-rendering="crispEdges" {}
            }
        }
        Mark::Disc {
            centre,
            radius,
            colour,
        } => html! {
            circle cx=(centre.x) cy=(centre.y) r=(radius) fill=(css(colour)) {}
        },
        Mark::Text {
            text,
            font,
            em,
            origin,
            colour,
        } => html! {
            text x=(origin.x) y=(origin.y) font-size=(em)
                font-family=(fonts.family_of(font)) fill=(css(colour)) { (text) }
        },
    }
}

fn css([red, green, blue]: [u8; 3]) -> String {
    format!("rgb({red},{green},{blue})")
}

/// A page's fonts, each once. A font's family is named by its place here.
struct PageFonts<'a>(Vec<&'a Font>);

impl<'a> PageFonts<'a> {
    fn used_by(marks: &[Mark<'a>]) -> Self {
        let mut fonts = Self(Vec::new());
        for mark in marks {
            if let Mark::Text { font, .. } = mark
                && fonts.place_of(font).is_none()
            {
                fonts.0.push(font);
            }
        }
        fonts
    }

    fn place_of(&self, font: &Font) -> Option<usize> {
        self.0.iter().position(|known| std::ptr::eq(*known, font))
    }

    fn family_of(&self, font: &Font) -> String {
        format!("f{}", self.place_of(font).unwrap_or(0))
    }

    fn faces(&self) -> String {
        self.0
            .iter()
            .map(|font| font_face(&self.family_of(font), 400, font))
            .collect()
    }
}
