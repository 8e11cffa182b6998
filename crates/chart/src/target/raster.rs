//! Draws marks into pixels, without a browser.

use image::RgbImage;
use optotype_base::geom::{Captured, Point, Rect, Size};

use super::font::{Coverage, Font};

pub enum Mark<'a> {
    /// Its edges are rounded to whole pixels.
    Box {
        rect: Rect<Captured>,
        colour: [u8; 3],
    },
    Disc {
        centre: Point<Captured>,
        radius: f64,
        colour: [u8; 3],
    },
    /// Unhinted and unkerned; `origin` is the left end of the baseline.
    Text {
        text: &'a str,
        font: &'a Font,
        em: f64,
        origin: Point<Captured>,
        colour: [u8; 3],
    },
}

/// Squares from the top left. `colour_at` is given each one's column and row once, row by row.
pub fn blocks(size: Size, side: u32, mut colour_at: impl FnMut(u32, u32) -> [u8; 3]) -> RgbImage {
    let mut levels = Vec::with_capacity(3 * size.area() as usize);
    let mut line = vec![[0; 3]; size.width as usize];
    for y in 0..size.height {
        if y % side == 0 {
            for (column, block) in (0..).zip(line.chunks_mut(side as usize)) {
                block.fill(colour_at(column, y / side));
            }
        }
        levels.extend_from_slice(line.as_flattened());
    }
    RgbImage::from_raw(size.width, size.height, levels).expect("every row was added")
}

pub fn paint(canvas: &mut RgbImage, marks: &[Mark<'_>]) {
    for mark in marks {
        match *mark {
            Mark::Box { rect, colour } => fill(canvas, rect, colour, |_, _| 1.0),
            Mark::Disc {
                centre,
                radius,
                colour,
            } => paint_disc(canvas, centre, radius, colour),
            Mark::Text {
                text,
                font,
                em,
                origin,
                colour,
            } => {
                let mut pen = origin.x;
                for character in text.chars() {
                    if let Some(glyph) = font.coverage(character, em, pen, origin.y) {
                        paint_glyph(canvas, &glyph, colour);
                    }
                    pen += font.advance(character, em);
                }
            }
        }
    }
}

fn paint_disc(canvas: &mut RgbImage, centre: Point<Captured>, radius: f64, colour: [u8; 3]) {
    let bounds = Rect::new(centre.x, centre.y, centre.x, centre.y).grown(radius + 2.0);
    fill(canvas, bounds, colour, |x, y| {
        let across = f64::from(x) + 0.5 - centre.x;
        let down = f64::from(y) + 0.5 - centre.y;
        let distance = (across * across + down * down).sqrt();
        (radius + 0.5 - distance).clamp(0.0, 1.0) as f32
    });
}

fn paint_glyph(canvas: &mut RgbImage, glyph: &Coverage, colour: [u8; 3]) {
    for (y, row) in (glyph.top..).zip(glyph.values.chunks(glyph.width)) {
        for (x, &ink) in (glyph.left..).zip(row) {
            blend(canvas, x, y, colour, ink);
        }
    }
}

fn fill(
    canvas: &mut RgbImage,
    rect: Rect<Captured>,
    colour: [u8; 3],
    ink: impl Fn(i32, i32) -> f32,
) {
    for y in rect.top.round() as i32..rect.bottom.round() as i32 {
        for x in rect.left.round() as i32..rect.right.round() as i32 {
            blend(canvas, x, y, colour, ink(x, y));
        }
    }
}

fn blend(canvas: &mut RgbImage, x: i32, y: i32, colour: [u8; 3], ink: f32) {
    // A negative coordinate wraps to one far outside the canvas.
    if let Some(pixel) = canvas.get_pixel_mut_checked(x as u32, y as u32) {
        for (channel, target) in pixel.0.iter_mut().zip(colour) {
            let level = f32::from(*channel);
            *channel = (level + ink * (f32::from(target) - level) + 0.5) as u8;
        }
    }
}
