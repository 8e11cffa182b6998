//! Draws each element's box and id on a screenshot.

use image::RgbImage;
use imageproc::drawing::draw_hollow_rect_mut;
use optotype_base::geom::{Captured, MapsRects, OnScreen, Point, Rect};
use optotype_chart::screen::Screen;
use optotype_chart::target::font::{Font, Weight};
use optotype_chart::target::raster::{Mark, paint};

use crate::editions::BoxStyle;

pub fn draw_numbered(
    pixels: &mut RgbImage,
    boxes: impl Iterator<Item = (usize, Rect<OnScreen>)>,
    screen: Screen,
    style: BoxStyle,
) {
    let font = Font::inter(Weight::Bold);
    let em = style.label_pt * screen.scale();
    let thickness = screen.scale().ceil() as u32;
    for (id, bounds) in boxes {
        let bounds = screen.to_pixels().apply_rect(&bounds);
        draw_outline(pixels, &bounds, thickness, style.colour);

        // The label sits above its box, so that it hides none of the element's own text.
        let label = id.to_string();
        let top = (bounds.top - em).max(0.0);
        let right = bounds.left + font.width(&label, em) + 0.3 * em;
        let tab = Mark::Box {
            rect: Rect::new(bounds.left, top, right, top + em),
            colour: style.colour,
        };
        let text = Mark::Text {
            text: &label,
            font: &font,
            em,
            origin: Point::new(bounds.left + 0.15 * em, top + 0.86 * em),
            colour: style.label_colour,
        };
        paint(pixels, &[tab, text]);
    }
}

fn draw_outline(pixels: &mut RgbImage, around: &Rect<Captured>, thickness: u32, colour: [u8; 3]) {
    for ring in 1..=thickness {
        let edge = around.grown(f64::from(ring));
        let outline = imageproc::rect::Rect::at(edge.left as i32, edge.top as i32)
            .of_size(edge.width() as u32, edge.height() as u32);
        draw_hollow_rect_mut(pixels, outline, colour.into());
    }
}
