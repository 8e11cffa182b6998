//! Draws marks as a web page, whose text the browser rasterises itself.

use base64::prelude::{BASE64_STANDARD, Engine};
use maud::{DOCTYPE, PreEscaped, html};

use super::font::Font;
use super::raster::Mark;
use crate::screen::Screen;
use optotype_image::Encoded;

/// A style rule that carries a font inside the page.
pub fn font_face(family: &str, weight: u32, font: &Font) -> String {
    let data = BASE64_STANDARD.encode(font.bytes());
    format!(
        "@font-face{{font-family:{family};font-weight:{weight};src:url(data:font/otf;base64,{data})}}"
    )
}

pub fn html(screen: Screen, paper: u8, backdrop: Option<&Encoded>, marks: &[Mark<'_>]) -> String {
    let mut fonts: Vec<&Font> = Vec::new();
    let index_of =
        |fonts: &[&Font], font: &Font| fonts.iter().position(|known| std::ptr::eq(*known, font));
    for mark in marks {
        if let Mark::Text { font, .. } = mark
            && index_of(&fonts, font).is_none()
        {
            fonts.push(font);
        }
    }
    let faces: String = fonts
        .iter()
        .enumerate()
        .map(|(index, font)| font_face(&format!("f{index}"), 400, font))
        .collect();
    let css = |[red, green, blue]: [u8; 3]| format!("rgb({red},{green},{blue})");
    let (size, scale) = (screen.pixels(), screen.scale());
    let page = html! {
        (DOCTYPE)
        meta charset="utf-8";
        meta name="viewport" content="width=device-width,initial-scale=1";
        style {
            (PreEscaped(faces))
            "html{overflow:hidden;background:" (css([paper; 3])) "}"
            "svg{position:fixed;left:0;top:0;width:100%;height:100%;overflow:visible}"
            "text{font-kerning:none;font-variant-ligatures:none;text-rendering:geometricPrecision}"
        }
        svg {
            g transform={ "scale(" (1.0 / scale) ")" } {
                @if let Some(backdrop) = backdrop {
                    image width=(size.width) height=(size.height) href=(backdrop.data_url()) {}
                }
                @for mark in marks {
                    @match *mark {
                        Mark::Box { rect, colour } => rect x=(rect.left.round()) y=(rect.top.round())
                            width=(rect.right.round() - rect.left.round()) height=(rect.bottom.round() - rect.top.round())
                            fill=(css(colour)) shape-rendering="crispEdges" {},
                        Mark::Disc { centre, radius, colour } => circle cx=(centre.x) cy=(centre.y) r=(radius) fill=(css(colour)) {},
                        Mark::Text { text, font, em, origin, colour } => text x=(origin.x) y=(origin.y) font-size=(em)
                            font-family={ "f" (index_of(&fonts, font).unwrap_or(0)) } fill=(css(colour)) { (text) },
                    }
                }
            }
        }
    };
    page.into_string()
}
