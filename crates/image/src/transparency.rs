//! Lays transparent pixels over white, and says when transparency loses the picture.

use image::{DynamicImage, RgbImage};
use optotype_base::finding::{Finding, Severity, finding};

use crate::pixels::Pixels;

const OPAQUE: u8 = 255;
const HALF_OPAQUE: u8 = 128;
/// A colour whose levels are all below this looks black.
const DARK: u8 = 32;
/// A colour whose levels are all this or more looks white.
const LIGHT: u8 = 224;
/// Fewer than this, such as a window's rounded corners, hide nothing.
const HARMFUL_PERCENT: f64 = 1.0;
const OPAQUE_BACKGROUND: &str =
    "Capture with an opaque background (in Playwright and Puppeteer, leave out omitBackground)";

finding! {
    /// Part of the image has no background. It turns black if its alpha is dropped, and light text
    /// on it vanishes if it is [laid over white](paths.md#transparency). Capture with an opaque
    /// background. Less than 1% of the image, such as a window's rounded corners, is no fault.
    pub Transparent(percent: f64) = "transparent", Fault at Capture;
    message("{percent:.1}% of the image is transparent, \
             so what a model sees there is up to its provider.");
    fix("Drop the alpha channel if it is only padding, or else lay the screenshot over white.");

    Blackened(percent: f64, pixels: usize) = "transparent", Fault | Note at Capture;
    message("{percent:.1}% of the image ({pixels} px) is transparent, \
             and turns black when its alpha is dropped.");
    fix("{OPAQUE_BACKGROUND}, or lay the screenshot over white first.");

    Whitened = "transparent", Note at Capture;
    message("The image is light on transparent, so it looks blank once it is laid over white.");
    fix("{OPAQUE_BACKGROUND}, or lay the screenshot over a dark colour first.");
}

/// What the fourth bytes of an image's pixels have in common.
#[derive(Clone, Copy)]
pub(crate) struct FourthBytes {
    bits_of_all: u8,
    bits_of_any: u8,
}

impl Default for FourthBytes {
    fn default() -> Self {
        Self {
            bits_of_all: u8::MAX,
            bits_of_any: 0,
        }
    }
}

impl FourthBytes {
    pub fn of(pixels: Pixels<'_>) -> Self {
        pixels.rows().fold(Self::default(), Self::with)
    }

    /// These, and those of a row of four-byte pixels.
    #[inline(always)]
    pub fn with(self, row: &[u8]) -> Self {
        // Whole pixels are combined, since that is what compiles to vectors.
        let (mut all, mut any) = (u32::MAX, 0);
        for &pixel in row.as_chunks::<4>().0 {
            all &= u32::from_le_bytes(pixel);
            any |= u32::from_le_bytes(pixel);
        }
        Self {
            bits_of_all: self.bits_of_all & (all >> 24) as u8,
            bits_of_any: self.bits_of_any | (any >> 24) as u8,
        }
    }

    pub fn are_opaque(self) -> bool {
        self.bits_of_all == OPAQUE
    }

    /// Whether they make some of `pixels` transparent, and are not just padding.
    pub fn are_transparency(self, pixels: Pixels<'_>) -> bool {
        if self.are_opaque() || !pixels.order.may_have_alpha() {
            return false;
        }
        // Desktops' captures are BGRA in name only. X11 leaves zeros, and Windows leaves zeros in
        // some windows.
        if pixels.order.starts_with_blue() {
            return self.bits_of_all != self.bits_of_any && !hides_a_picture(pixels);
        }
        // Nobody means a whole picture to be invisible.
        self.bits_of_any != 0 || !hides_a_picture(pixels)
    }
}

fn each(pixels: Pixels<'_>) -> impl Iterator<Item = [u8; 4]> {
    pixels.rows().flat_map(|row| row.as_chunks().0).copied()
}

/// Whether the pixels whose fourth byte is zero have more than one colour.
fn hides_a_picture(pixels: Pixels<'_>) -> bool {
    let mut clear = each(pixels).filter(|pixel| pixel[3] == 0);
    let first = clear.next();
    clear.any(|pixel| Some(pixel) != first)
}

/// Transparent pixels made opaque.
pub struct Flattened {
    pub pixels: RgbImage,
    /// Says what was lost, if anything was.
    pub loss: Option<Finding>,
}

/// Rounds as Pillow's `paste` and `alpha_composite` do.
pub(crate) fn over_white(pixels: Pixels<'_>) -> Flattened {
    let mut rgb = RgbImage::new(pixels.size.width, pixels.size.height);
    let rows = rgb.chunks_mut(3 * pixels.size.width as usize);
    for (row, source) in rows.zip(pixels.rows()) {
        let pairs = row.as_chunks_mut().0.iter_mut().zip(source.as_chunks().0);
        for (blended, &[first, second, third, alpha]) in pairs {
            *blended = [first, second, third].map(|level| {
                let ink = u16::from(255 - level) * u16::from(alpha);
                255 - ((ink + 127) / 255) as u8
            });
            if pixels.order.starts_with_blue() {
                blended.swap(0, 2);
            }
        }
    }
    Flattened {
        loss: whitened(pixels, &rgb),
        pixels: rgb,
    }
}

/// `None` unless something was drawn, and all of it is too light to be seen on white.
fn whitened(pixels: Pixels<'_>, on_white: &RgbImage) -> Option<Finding> {
    let is_blank = on_white.iter().all(|&level| level >= LIGHT);
    let has_ink = || each(pixels).any(|pixel| pixel[3] >= HALF_OPAQUE);
    (is_blank && has_ink()).then(|| Whitened.raise())
}

/// Names the pixels that turn black when alpha is dropped, if any do.
pub(crate) fn blackened(pixels: Pixels<'_>) -> Option<Finding> {
    let turns_black = |&[first, second, third, alpha]: &[u8; 4]| {
        alpha < HALF_OPAQUE && (first | second | third) < DARK
    };
    let count = each(pixels).filter(turns_black).count();
    if count == 0 {
        return None;
    }
    let percent = 100.0 * count as f64 / pixels.size.area() as f64;
    if percent < HARMFUL_PERCENT {
        return Some(Blackened(percent, count).raise_as(Severity::Note));
    }
    Some(Blackened(percent, count).raise())
}

/// `None` unless enough of it is less than half opaque to hide something.
pub(crate) fn see_through(pixels: Pixels<'_>) -> Option<Finding> {
    let count = each(pixels).filter(|pixel| pixel[3] < HALF_OPAQUE).count();
    let percent = 100.0 * count as f64 / pixels.size.area() as f64;
    (percent >= HARMFUL_PERCENT).then(|| Transparent(percent).raise())
}

/// `image` is in 8-bit RGB or RGBA.
pub(crate) fn flattened(image: DynamicImage, drops_alpha: bool) -> Flattened {
    let mut loss = None;
    if let Some(rgba) = image.as_rgba8().map(Pixels::of_rgba)
        && FourthBytes::of(rgba).are_transparency(rgba)
    {
        if !drops_alpha {
            return over_white(rgba);
        }
        loss = blackened(rgba);
    }
    Flattened {
        pixels: image.into_rgb8(),
        loss,
    }
}
