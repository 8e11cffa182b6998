//! Decodes the PNGs that screenshots are (8-bit RGB or RGBA, not interlaced) a row at a time.
//!
//! At anything unusual or damaged it gives up, and the general decoder reads the file or says what is wrong with it.

use super::unfilter::{LAST_FILTER, UP, is_zero, undo};
use super::vectors::with_vectors;
use super::window::Window;
use optotype_base::geom::Size;

pub const SIGNATURE: &[u8] = b"\x89PNG\r\n\x1a\n";
/// How far back deflate may refer.
const HISTORY: usize = 32 << 10;
const INFLATED_AT_ONCE: usize = 128 << 10;
/// In a file that is compressed less than this many times, inflating is the cost, and not missing the cache.
const DENSE: usize = 6;

/// Neither way verifies zlib's checksum: each chunk's own has been.
#[derive(Default)]
pub struct Inflater {
    joined: Vec<u8>,
    inflated: Vec<u8>,
}

impl Inflater {
    fn all_at_once(&mut self, chunks: &[&[u8]], length: usize) -> Option<&[u8]> {
        self.joined.clear();
        chunks
            .iter()
            .for_each(|chunk| self.joined.extend_from_slice(chunk));
        self.inflated.resize(self.inflated.len().max(length), 0);
        let inflated = &mut self.inflated[..length];
        let made = libdeflater::Decompressor::new()
            .deflate_decompress(self.joined.get(2..)?, inflated)
            .ok()?;
        (made == length).then_some(inflated)
    }

    fn by_rows(
        &mut self,
        chunks: &[&[u8]],
        stride: usize,
        mut take_row: impl FnMut(&[u8]) -> Option<()>,
    ) -> Option<()> {
        let length = HISTORY + stride + INFLATED_AT_ONCE;
        self.inflated.resize(self.inflated.len().max(length), 0);
        let (inflated, mut stream) = (&mut self.inflated[..length], fdeflate::Decompressor::new());
        stream.ignore_adler32();
        let (mut taken, mut filled) = (0, 0);
        for mut input in chunks.iter().copied() {
            loop {
                let (consumed, made) = stream.read(input, inflated, filled, false).ok()?;
                (input, filled) = (&input[consumed..], filled + made);
                while filled - taken >= stride {
                    take_row(&inflated[taken..taken + stride])?;
                    taken += stride;
                }
                if filled < length {
                    break;
                }
                let kept = taken.min(filled - HISTORY);
                inflated.copy_within(kept.., 0);
                (taken, filled) = (taken - kept, filled - kept);
            }
        }
        stream.is_done().then_some(())
    }
}

pub struct PngRows<'a> {
    pub size: Size,
    pub channels: usize,
    compressed: Vec<&'a [u8]>,
}

impl<'a> PngRows<'a> {
    pub fn open(file: &'a [u8]) -> Option<Self> {
        let mut rest = file.strip_prefix(SIGNATURE)?;
        let (b"IHDR", &[a, b, c, d, e, f, g, h, 8, colour @ (2 | 6), 0, 0, 0]) =
            next_chunk(&mut rest)?
        else {
            return None;
        };
        let size = Size::new(
            u32::from_be_bytes([a, b, c, d]),
            u32::from_be_bytes([e, f, g, h]),
        );
        let mut compressed = Vec::new();
        loop {
            match next_chunk(&mut rest)? {
                (b"IDAT", data) => compressed.push(data),
                (b"IEND", _) => break,
                (name, _) if name[0].is_ascii_lowercase() => {}
                _ => return None,
            }
        }
        (size.area() > 0).then_some(Self {
            size,
            channels: if colour == 2 { 3 } else { 4 },
            compressed,
        })
    }

    /// Adds each row to `window` and calls `arrived`. `None` unless the data was exactly the image's rows.
    pub fn read(
        &self,
        inflater: &mut Inflater,
        window: &mut Window,
        mut arrived: impl FnMut(&Window),
    ) -> Option<()> {
        let (stride, height) = (
            1 + self.size.width as usize * self.channels,
            self.size.height as usize,
        );
        let take_row = |row: &[u8]| {
            (row[0] <= LAST_FILTER && window.rows_seen() < height).then_some(())?;
            self.add_row(window, row[0], &row[1..]);
            arrived(window);
            Some(())
        };
        if self
            .compressed
            .iter()
            .map(|chunk| chunk.len())
            .sum::<usize>()
            * DENSE
            > stride * height
        {
            inflater
                .all_at_once(&self.compressed, stride * height)?
                .chunks(stride)
                .try_for_each(take_row)?;
        } else {
            inflater.by_rows(&self.compressed, stride, take_row)?;
        }
        (window.rows_seen() == height).then_some(())
    }

    fn add_row(&self, window: &mut Window, filter: u8, rest: &[u8]) {
        let instructions = window.instructions;
        if matches!(filter, UP | LAST_FILTER)
            && with_vectors!(instructions, |_vectors| is_zero(rest))
        {
            return window.repeat_row();
        }
        window.push_row(|row, above| match self.channels {
            3 => with_vectors!(instructions, |vectors| undo::<3>(
                vectors, filter, row, rest, above
            )),
            _ => with_vectors!(instructions, |vectors| undo::<4>(
                vectors, filter, row, rest, above
            )),
        });
    }
}

/// A chunk's name and data, if it is whole and its checksum holds.
fn next_chunk<'a>(rest: &mut &'a [u8]) -> Option<(&'a [u8; 4], &'a [u8])> {
    let (length, after) = rest.split_first_chunk()?;
    let (checked, after) =
        after.split_at_checked((u32::from_be_bytes(*length) as usize).checked_add(4)?)?;
    let (checksum, after) = after.split_first_chunk()?;
    *rest = after;
    checked
        .split_first_chunk()
        .filter(|_| crc32fast::hash(checked) == u32::from_be_bytes(*checksum))
}
