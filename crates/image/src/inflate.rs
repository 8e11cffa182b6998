//! Inflates a PNG's rows. It does not verify zlib's checksum: each chunk's own has been.
//!
//! Inflating everything at once is faster than a stream, but no row can be read until it ends. So
//! the stream is only for when another core reads the rows meanwhile.

use std::borrow::Cow;

use memmap2::MmapMut;
use zlib_rs::{Inflate, InflateFlush, Status};

const ZLIB_HEADER_BYTES: usize = 2;
/// Deflate's matches reach back at most two to this power.
const WINDOW_BITS: u8 = 15;
/// Room for a 4K frame, so that the buffer seldom grows. Only what is written takes memory.
const LEAST_BUFFER_BYTES: usize = 32 << 20;
/// Several times the window, which the stream copies for each band.
const BAND_BYTES: usize = if cfg!(test) { 2 << 10 } else { 128 << 10 };

/// Whole rows, each of which starts with the number of its filter.
pub(crate) type Band<'a> = Cow<'a, [u8]>;

/// A zlib stream, and the rows that it should hold.
pub(crate) struct Deflated<'a> {
    pub chunks: Vec<&'a [u8]>,
    pub stride: usize,
    pub rows: usize,
}

#[derive(Default)]
pub(crate) struct Inflater {
    joined: Vec<u8>,
    inflated: Option<MmapMut>,
}

impl Inflater {
    /// `None` unless the data is exactly the rows.
    pub fn at_once(&mut self, deflated: &Deflated<'_>) -> Option<&[u8]> {
        let length = deflated.stride * deflated.rows;
        if self.inflated.as_ref().is_none_or(|it| it.len() < length) {
            self.inflated = large_buffer(length);
        }
        let inflated = &mut self.inflated.as_mut()?[..length];
        let made = libdeflater::Decompressor::new()
            .deflate_decompress(join(deflated, &mut self.joined), inflated)
            .ok()?;
        (made == length).then_some(inflated)
    }

    /// Fills a band at each call. It withholds the last unless the data was exactly the rows.
    pub fn by_bands<'a>(
        &'a mut self,
        deflated: &Deflated<'_>,
    ) -> impl FnMut(&mut Band<'a>) -> Option<()> + Send + use<'a> {
        let band_bytes = BAND_BYTES.next_multiple_of(deflated.stride);
        let length = deflated.stride * deflated.rows;
        let data = join(deflated, &mut self.joined);
        let mut stream = Inflate::new(false, WINDOW_BITS);
        move |band| {
            let start = stream.total_out() as usize;
            let end = length.min(start + band_bytes);
            let band = band.to_mut();
            band.resize(end - start, 0);
            let unread = &data[stream.total_in() as usize..];
            let status = stream.decompress(unread, band, InflateFlush::NoFlush);
            let has_ended = status.ok()? == Status::StreamEnd;
            let is_full = start < end && stream.total_out() as usize == end;
            (is_full && has_ended == (end == length)).then_some(())
        }
    }
}

/// The chunks as one, without zlib's header.
fn join<'a>(deflated: &Deflated<'_>, joined: &'a mut Vec<u8>) -> &'a [u8] {
    joined.clear();
    joined.reserve(deflated.chunks.iter().map(|chunk| chunk.len()).sum());
    for chunk in &deflated.chunks {
        joined.extend_from_slice(chunk);
    }
    joined.get(ZLIB_HEADER_BYTES..).unwrap_or_default()
}

fn large_buffer(length: usize) -> Option<MmapMut> {
    let buffer = MmapMut::map_anon(length.max(LEAST_BUFFER_BYTES)).ok()?;
    // Faulting in a frame's small pages takes longer than inflating it. A refusal costs only time.
    #[cfg(target_os = "linux")]
    let _ = buffer.advise(memmap2::Advice::HugePage);
    Some(buffer)
}
