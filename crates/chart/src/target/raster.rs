//! Draws marks into pixels, without a browser.

use std::ops::Range;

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
            Mark::Box { rect, colour } => paint_box(canvas, rect, colour),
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

fn paint_box(canvas: &mut RgbImage, rect: Rect<Captured>, colour: [u8; 3]) {
    let width = canvas.width() as usize;
    let (columns, rows) = pixels_in(canvas, rect);
    let pixels = canvas.as_chunks_mut().0;
    for row in rows {
        pixels[row as usize * width..][columns.start as usize..columns.end as usize].fill(colour);
    }
}

fn paint_disc(canvas: &mut RgbImage, centre: Point<Captured>, radius: f64, colour: [u8; 3]) {
    let bounds = Rect::new(centre.x, centre.y, centre.x, centre.y).grown(radius + 2.0);
    let (columns, rows) = pixels_in(canvas, bounds);
    for y in rows {
        for x in columns.clone() {
            let across = f64::from(x) + 0.5 - centre.x;
            let down = f64::from(y) + 0.5 - centre.y;
            let distance = (across * across + down * down).sqrt();
            let ink = (radius + 0.5 - distance).clamp(0.0, 1.0);
            blend(canvas, x, y, colour, ink as f32);
        }
    }
}

fn paint_glyph(canvas: &mut RgbImage, glyph: &Coverage, colour: [u8; 3]) {
    for (y, row) in (glyph.top..).zip(glyph.values.chunks(glyph.width)) {
        for (x, &ink) in (glyph.left..).zip(row) {
            blend(canvas, x, y, colour, ink);
        }
    }
}

/// The columns and the rows of the canvas that a rectangle holds, with its edges rounded.
fn pixels_in(canvas: &RgbImage, rect: Rect<Captured>) -> (Range<i32>, Range<i32>) {
    let span = |from: f64, to: f64, length: u32| {
        let [from, to] = [from, to].map(|edge| (edge.round() as i32).clamp(0, length as i32));
        from..to.max(from)
    };
    let columns = span(rect.left, rect.right, canvas.width());
    (columns, span(rect.top, rect.bottom, canvas.height()))
}

fn blend(canvas: &mut RgbImage, x: i32, y: i32, colour: [u8; 3], ink: f32) {
    // A negative coordinate wraps to one far outside the canvas.
    let pixel = canvas.get_pixel_mut_checked(x as u32, y as u32);
    let Some(pixel) = pixel.filter(|_| ink != 0.0) else {
        return;
    };
    if ink == 1.0 {
        pixel.0 = colour;
        return;
    }
    for (channel, target) in pixel.0.iter_mut().zip(colour) {
        let level = f32::from(*channel);
        *channel = (level + ink * (f32::from(target) - level) + 0.5) as u8;
    }
}
