//! What a tool can be asked to do.

use optotype_base::geom::Size;

/// By default, nothing.
#[derive(Clone, Copy, Debug, Default)]
pub struct Offer {
    /// How many clicks to begin with.
    pub clicks: usize,
    pub double_click: bool,
    pub moves: bool,
    pub drag: bool,
    pub scroll: Option<Scrolls>,
    pub zoom: bool,
    pub resize: bool,
    pub turn: bool,
    /// The size that the user wants of the page, in points.
    pub asked_size: Option<Size>,
    /// The screen's size in the tool's units, as the tool states it.
    pub click_space: Option<[f64; 2]>,
    /// The page is in a window of a desktop, and a click may be sent beyond the image.
    pub is_desktop: bool,
}

#[derive(Clone, Copy, Debug)]
pub struct Scrolls {
    pub unit: ScrollUnit,
    pub sideways: bool,
    /// It is told where to put the pointer.
    pub at_a_point: bool,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum ScrollUnit {
    /// The image's, the page's or those of a click, since tools differ.
    Pixels,
    /// Pixels that a command turns into notches or a swipe in its own way.
    RoughPixels,
    /// Of a mouse's wheel.
    Notches,
    /// A direction alone, a key, or an amount of something else.
    Unstated,
}
