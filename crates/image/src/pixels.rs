//! A screenshot that is already decoded, as a capture library hands it over.

use image::{RgbImage, RgbaImage};
use optotype_base::error::{Result, reject};
use optotype_base::geom::Size;
use optotype_base::keywords;

use crate::rows::Rows;
use crate::window::Window;

const MAX_PIXELS: u64 = 100_000_000;
/// The most that JPEG can hold.
const MAX_SIDE: u32 = 65_500;

keywords! {
    /// The order of a pixel's bytes.
    #[non_exhaustive]
    pub enum PixelOrder {
        /// Three bytes, as in Pillow's arrays.
        Rgb = "rgb",
        /// Four bytes, as in a canvas. The fourth is alpha, unless it would hide the whole picture.
        Rgba = "rgba",
        /// Three bytes, as in OpenCV.
        Bgr = "bgr",
        /// Four bytes, as most desktops' capture gives them. The fourth is alpha, unless it is
        /// the same throughout or there is a picture where it is zero.
        Bgra = "bgra",
        /// Four bytes, of which the last is ignored.
        Rgbx = "rgbx",
        /// The same, with blue first.
        Bgrx = "bgrx",
    }
}

impl PixelOrder {
    /// The bytes of one pixel.
    pub fn channels(self) -> usize {
        match self {
            Self::Rgb | Self::Bgr => 3,
            Self::Rgba | Self::Bgra | Self::Rgbx | Self::Bgrx => 4,
        }
    }

    pub(crate) fn starts_with_blue(self) -> bool {
        matches!(self, Self::Bgr | Self::Bgra | Self::Bgrx)
    }

    pub(crate) fn may_have_alpha(self) -> bool {
        matches!(self, Self::Rgba | Self::Bgra)
    }
}

/// Rows of 8-bit pixels, from the top down, which are borrowed and not copied.
#[derive(Clone, Copy, Debug)]
pub struct Pixels<'a> {
    bytes: &'a [u8],
    pub(crate) size: Size,
    pub(crate) order: PixelOrder,
    stride: usize,
}

impl<'a> Pixels<'a> {
    /// Rows with nothing between them. `bytes` must be exactly their length.
    pub fn new(bytes: &'a [u8], size: Size, order: PixelOrder) -> Result<Self> {
        let row_bytes = size.width as usize * order.channels();
        Self::with_stride(bytes, size, order, row_bytes)
    }

    /// Rows that start `stride` bytes apart. The last need not be padded.
    pub fn with_stride(
        bytes: &'a [u8],
        size: Size,
        order: PixelOrder,
        stride: usize,
    ) -> Result<Self> {
        check_size(size)?;
        let row_bytes = size.width as usize * order.channels();
        if stride < row_bytes {
            reject!(
                "a stride of {stride} is less than a row of {size} {order} pixels, \
                 which is {row_bytes} bytes; give the stride in bytes"
            );
        }
        // Too many bytes are refused too: they mean padded rows, which would come out sheared.
        let padded = stride.saturating_mul(size.height as usize);
        let before_last_row = stride.saturating_mul(size.height as usize - 1);
        if !(before_last_row.saturating_add(row_bytes)..=padded).contains(&bytes.len()) {
            reject!(
                "{size} {order} pixels with a stride of {stride} take {padded} bytes, \
                 and {} were given; check the size, the order and the stride",
                bytes.len()
            );
        }
        Ok(Self {
            bytes,
            size,
            order,
            stride,
        })
    }

    pub(crate) fn rows(&self) -> impl Iterator<Item = &'a [u8]> + use<'a> {
        let row_bytes = self.size.width as usize * self.order.channels();
        let rows = self.bytes.chunks(self.stride);
        rows.map(move |row| &row[..row_bytes])
    }

    pub(crate) fn of(image: &'a RgbImage) -> Self {
        Self {
            bytes: image,
            size: size_of_image(image),
            order: PixelOrder::Rgb,
            stride: image.width() as usize * 3,
        }
    }

    pub(crate) fn of_rgba(image: &'a RgbaImage) -> Self {
        Self {
            bytes: image,
            size: Size::new(image.width(), image.height()),
            order: PixelOrder::Rgba,
            stride: image.width() as usize * 4,
        }
    }
}

impl Rows for Pixels<'_> {
    type Band = ();

    fn size(&self) -> Size {
        self.size
    }

    fn channels(&self) -> usize {
        self.order.channels()
    }

    fn starts_with_blue(&self) -> bool {
        self.order.starts_with_blue()
    }

    fn read(
        &self,
        _: impl FnMut(Option<()>) -> Option<()>,
        window: &mut Window,
        mut arrived: impl FnMut(&Window),
    ) -> Option<()> {
        for source in self.rows() {
            window.push_row(|row, _| row.copy_from_slice(source));
            arrived(window);
        }
        Some(())
    }
}

pub(crate) fn size_of_image(pixels: &RgbImage) -> Size {
    Size::new(pixels.width(), pixels.height())
}

pub(crate) fn check_size(size: Size) -> Result<()> {
    if size.area() > MAX_PIXELS || size.long_edge() > MAX_SIDE || size.area() == 0 {
        reject!(
            "the image is {size}, outside the limit of 100 megapixels and 1 to 65,500 a side; \
             use a smaller one"
        );
    }
    Ok(())
}
