//! Decodes the JPEGs that screenshots are (baseline, in one scan) a row at a time, to the very
//! pixels that libjpeg gives.
//!
//! At anything unusual or damaged it gives up, and the general decoder reads the file or says what
//! is wrong with it.

mod bits;
mod codes;
mod colours;
mod flat;
mod inverse;
mod layout;
mod plane;
mod planes;

use image::RgbImage;
use optotype_base::geom::Size;

use self::bits::Scan;
use self::colours::Colourist;
use self::layout::Layout;
use self::planes::Planes;
use crate::vectors::{Instructions, with_vectors};
use crate::window::Window;

pub(crate) struct JpegRows<'a>(Layout<'a>);

impl<'a> JpegRows<'a> {
    pub fn open(file: &'a [u8]) -> Option<Self> {
        Layout::parse(file).map(Self)
    }

    pub fn size(&self) -> Size {
        self.0.size
    }

    pub fn exif(&self) -> &[u8] {
        self.0.exif
    }

    /// Whether the coded data makes exactly the image's tiles. `None` if it is laid out unusually.
    pub fn is_sound(&self) -> Option<bool> {
        let scan = Scan::unstuff(self.0.scan)?;
        let mut planes = Planes::new(&self.0, &scan);
        let instructions = Instructions::default();
        while !planes.is_whole() {
            if with_vectors!(instructions, |vectors| planes.decode_band(vectors)).is_none() {
                return Some(false);
            }
        }
        Some(true)
    }

    /// `window` is only worked in.
    pub fn read_whole(&self, window: &mut Window) -> Option<RgbImage> {
        let size = self.size();
        let mut rgb = Vec::new();
        window.start(size, 3, 1);
        self.read(window, |window| {
            let row = window.distinct_row(window.rank_of(window.rows_seen() - 1));
            rgb.extend_from_slice(&row.as_flattened()[..window.row_bytes]);
        })?;
        RgbImage::from_raw(size.width, size.height, rgb)
    }

    /// Adds each row to `window`, in RGB, and calls `arrived`.
    pub fn read(&self, window: &mut Window, mut arrived: impl FnMut(&Window)) -> Option<()> {
        let layout = &self.0;
        let instructions = window.instructions;
        let scan = Scan::unstuff(layout.scan)?;
        let mut planes = Planes::new(layout, &scan);
        let colourist = Colourist::new(layout);
        for row in 0..layout.size.height as usize {
            // Chroma is interpolated, so a row needs the one below it.
            while planes.rows_decoded() <= row + 1 && !planes.is_whole() {
                with_vectors!(instructions, |vectors| planes.decode_band(vectors))?;
            }
            with_vectors!(instructions, |vectors| {
                window.push_patched(
                    #[inline(always)]
                    |made| colourist.paint(vectors, &planes, row, made),
                )
            });
            arrived(window);
        }
        Some(())
    }
}
