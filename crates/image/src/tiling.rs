//! The size rule of a model that cuts an image into tiles.

use optotype_base::geom::Size;

/// SmolVLM's two sizes: the image scaled to its long edge, then stretched to whole tiles.
pub fn smolvlm_sizes(size: Size, max_edge: u32, tile: u32, enlarge: bool) -> [Size; 2] {
    let long = if enlarge {
        max_edge
    } else {
        size.long_edge().next_multiple_of(tile).min(max_edge)
    };
    let short_side = |of: Size| {
        let aspect = f64::from(of.width) / f64::from(of.height);
        ((if of.width >= of.height {
            f64::from(long) / aspect
        } else {
            f64::from(long) * aspect
        }) as u32)
            .max(1)
    };
    let fitted = size.oriented_like(long, short_side(size).next_multiple_of(2));
    [
        fitted,
        size.oriented_like(
            long.next_multiple_of(tile),
            short_side(fitted).next_multiple_of(tile),
        ),
    ]
}
