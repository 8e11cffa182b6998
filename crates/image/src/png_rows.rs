//! Decodes the PNGs that screenshots are (8-bit RGB or opaque RGBA, not interlaced) a row at a time.
//!
//! At anything unusual or damaged it gives up, and the general decoder reads the file or says what
//! is wrong with it.

use image::metadata::Orientation;
use optotype_base::geom::Size;

use crate::exif::orientation_in;
use crate::inflate::{Band, Deflated};
use crate::rows::Rows;
use crate::unfilter::{PAETH, UP, is_zero, undo};
use crate::vectors::with_vectors;
use crate::window::Window;

pub const SIGNATURE: &[u8] = b"\x89PNG\r\n\x1a\n";
pub(crate) const COLOUR_RGB: u8 = 2;
const COLOUR_RGBA: u8 = 6;

pub(crate) struct PngRows<'a> {
    size: Size,
    channels: usize,
    pub deflated: Deflated<'a>,
}

impl<'a> PngRows<'a> {
    pub fn open(file: &'a [u8]) -> Option<Self> {
        let mut rest = file.strip_prefix(SIGNATURE)?;
        let (b"IHDR", header) = next_chunk(&mut rest)? else {
            return None;
        };
        let size = size_in_header(header)?;
        if size.area() == 0 {
            return None;
        }
        // After the size: bit depth, colour type, compression, filter method and interlacing.
        let channels = match header[8..] {
            [8, COLOUR_RGB, 0, 0, 0] => 3,
            [8, COLOUR_RGBA, 0, 0, 0] => 4,
            _ => return None,
        };
        let mut chunks = Vec::new();
        loop {
            match next_chunk(&mut rest)? {
                (b"IDAT", data) => chunks.push(data),
                (b"IEND", _) => break,
                // Rows cannot be turned one at a time.
                (b"eXIf", exif) if orientation_in(exif) != Orientation::NoTransforms => {
                    return None;
                }
                // It names a colour as transparent.
                (b"tRNS", _) => return None,
                // A chunk whose name starts in lower case may be ignored.
                (name, _) if name[0].is_ascii_lowercase() => {}
                _ => return None,
            }
        }
        let deflated = Deflated {
            chunks,
            stride: 1 + size.width as usize * channels,
            rows: size.height as usize,
        };
        Some(Self {
            size,
            channels,
            deflated,
        })
    }

    fn add_row(&self, window: &mut Window, filter: u8, residuals: &[u8]) {
        let instructions = window.instructions;
        let repeats_above = matches!(filter, UP | PAETH)
            && with_vectors!(instructions, |_vectors| is_zero(residuals));
        if repeats_above {
            window.repeat_row();
            return;
        }
        window.push_row(|row, above| {
            with_vectors!(instructions, |vectors| match self.channels {
                3 => undo::<3>(vectors, filter, row, residuals, above),
                _ => undo::<4>(vectors, filter, row, residuals, above),
            })
        });
    }
}

impl<'a> Rows for PngRows<'a> {
    type Band = Band<'a>;

    fn size(&self) -> Size {
        self.size
    }

    fn channels(&self) -> usize {
        self.channels
    }

    fn read(
        &self,
        mut next_band: impl FnMut(Option<Band<'a>>) -> Option<Band<'a>>,
        window: &mut Window,
        mut arrived: impl FnMut(&Window),
    ) -> Option<()> {
        let mut used = None;
        while !window.is_whole() {
            let band = next_band(used)?;
            for row in band.chunks(self.deflated.stride) {
                let (&filter, residuals) = row.split_first()?;
                if filter > PAETH {
                    return None;
                }
                self.add_row(window, filter, residuals);
                if !window.fourth_bytes.are_opaque() {
                    return None;
                }
                arrived(window);
            }
            used = Some(band);
        }
        Some(())
    }
}

/// The width and height that the data of a PNG's first chunk starts with.
pub(crate) fn size_in_header(header: &[u8]) -> Option<Size> {
    let (width, rest) = header.split_first_chunk()?;
    let height = rest.first_chunk()?;
    Some(Size::new(
        u32::from_be_bytes(*width),
        u32::from_be_bytes(*height),
    ))
}

/// A PNG's last EXIF data, which may come before its pixels or after them.
pub(crate) fn exif_of(file: &[u8]) -> Option<&[u8]> {
    let mut rest = file.strip_prefix(SIGNATURE)?;
    let mut exif = None;
    while let Some(chunk) = next_chunk(&mut rest) {
        match chunk {
            (b"eXIf", data) => exif = Some(data),
            (b"IEND", _) => break,
            _ => {}
        }
    }
    exif
}

/// A chunk's name and data, if it is whole and its checksum holds.
fn next_chunk<'a>(rest: &mut &'a [u8]) -> Option<(&'a [u8; 4], &'a [u8])> {
    let (length, after_length) = rest.split_first_chunk()?;
    let data_bytes = u32::from_be_bytes(*length) as usize;
    let (name_and_data, after_data) = after_length.split_at_checked(data_bytes.checked_add(4)?)?;
    let (checksum, after_chunk) = after_data.split_first_chunk()?;
    if crc32fast::hash(name_and_data) != u32::from_be_bytes(*checksum) {
        return None;
    }
    *rest = after_chunk;
    name_and_data.split_first_chunk()
}
