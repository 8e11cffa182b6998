//! Decodes the JPEGs that screenshots are (baseline, in one scan) a row at a time, to the very
//! pixels that libjpeg gives.
//!
//! At anything unusual or damaged it gives up, and the general decoder reads the file or says what
//! is wrong with it.

mod bands;
mod bits;
mod block;
mod codes;
mod colours;
mod file;
mod flat;
mod grid;
mod inverse;

use image::RgbImage;
use optotype_base::geom::Size;

use self::bands::{Band, BandDecoder};
use self::colours::Colourist;
pub(crate) use self::file::JpegFile;
use self::grid::Grid;
use crate::rows::Rows;
use crate::vectors::{Instructions, with_vectors};
use crate::window::Window;

impl JpegFile<'_> {
    /// Whether the coded data makes exactly the image's tiles.
    pub fn is_sound(&self) -> bool {
        // The samples are not wanted, so as few as possible are made.
        let rows = JpegRows::new(self, 8);
        let mut unpack = rows.unpacker(Instructions::default());
        let mut band = Band::default();
        (0..rows.grid.bands).all(|_| unpack(&mut band).is_some())
    }
}

pub(crate) struct JpegRows<'a> {
    file: &'a JpegFile<'a>,
    scale: u32,
    grid: Grid,
}

impl<'a> JpegRows<'a> {
    /// They are reduced `scale` times: 1, 2, 4 or 8.
    pub fn new(file: &'a JpegFile<'a>, scale: u32) -> Self {
        let grid = Grid::new(file, scale);
        Self { file, scale, grid }
    }

    /// Fills a band at each call. It withholds the last unless the data made exactly the tiles.
    pub fn unpacker(
        &self,
        instructions: Instructions,
    ) -> impl FnMut(&mut Band) -> Option<()> + Send {
        let mut decoder = BandDecoder::new(self.file, &self.grid);
        move |band| with_vectors!(instructions, |vectors| decoder.fill(vectors, band))
    }

    /// `window` is only worked in.
    pub fn read_whole(&self, window: &mut Window) -> Option<RgbImage> {
        let size = self.grid.size;
        let mut unpack = self.unpacker(window.instructions);
        let next_band = |used: Option<Band>| {
            let mut band = used.unwrap_or_default();
            unpack(&mut band).map(|()| band)
        };
        let mut rgb = Vec::new();
        window.start(size, 3, 1);
        self.read(next_band, window, |window| {
            let row = window.distinct_row(window.rank_of(window.rows_seen() - 1));
            rgb.extend_from_slice(&row.as_flattened()[..window.row_bytes]);
        })?;
        RgbImage::from_raw(size.width, size.height, rgb)
    }
}

impl Rows for JpegRows<'_> {
    type Band = Band;

    fn size(&self) -> Size {
        self.file.size
    }

    fn draft_scale(&self) -> u32 {
        self.scale
    }

    fn channels(&self) -> usize {
        3
    }

    fn read(
        &self,
        mut next_band: impl FnMut(Option<Band>) -> Option<Band>,
        window: &mut Window,
        mut arrived: impl FnMut(&Window),
    ) -> Option<()> {
        let mut band_above = Band::default();
        let mut used = None;
        while !window.is_whole() {
            let band = next_band(used)?;
            let colourist = Colourist {
                grid: &self.grid,
                band: &band,
                band_above: &band_above,
            };
            for row in window.rows_seen()..self.grid.rows_completed_by(band.number) {
                with_vectors!(window.instructions, |vectors| {
                    window.push_patched(
                        #[inline(always)]
                        |made| colourist.paint(vectors, row, made),
                    )
                });
                arrived(window);
            }
            used = Some(std::mem::replace(&mut band_above, band));
        }
        Some(())
    }
}
