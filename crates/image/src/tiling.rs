//! The size rule of a model that cuts an image into tiles.

use optotype_base::geom::Size;

/// SmolVLM's two sizes: the image scaled to its long edge, then stretched to whole tiles.
pub fn smolvlm_sizes(size: Size, max_edge: u32, tile: u32, enlarge: bool) -> [Size; 2] {
    let long = if enlarge {
        max_edge
    } else {
        size.long_edge().next_multiple_of(tile).min(max_edge)
    };
    let fitted = size.oriented_like(long, short_side(size, long).next_multiple_of(2));
    let tiled = size.oriented_like(
        long.next_multiple_of(tile),
        short_side(fitted, long).next_multiple_of(tile),
    );
    [fitted, tiled]
}

/// The short side of an image of this shape whose long side is `long`.
fn short_side(shape: Size, long: u32) -> u32 {
    let aspect = f64::from(shape.width) / f64::from(shape.height);
    let short = if shape.width >= shape.height {
        f64::from(long) / aspect
    } else {
        f64::from(long) * aspect
    };
    (short as u32).max(1)
}
