//! Two ways to inflate a PNG's rows. Neither verifies zlib's checksum: each chunk's own has been.

/// How far back deflate may refer.
const HISTORY: usize = 32 << 10;
const INFLATED_AT_ONCE: usize = 128 << 10;
const ZLIB_HEADER_BYTES: usize = 2;

#[derive(Default)]
pub(crate) struct Inflater {
    joined: Vec<u8>,
    inflated: Vec<u8>,
}

impl Inflater {
    /// `None` unless the chunks hold exactly `length` bytes.
    pub fn all_at_once(&mut self, chunks: &[&[u8]], length: usize) -> Option<&[u8]> {
        self.joined.clear();
        for chunk in chunks {
            self.joined.extend_from_slice(chunk);
        }
        let deflated = self.joined.get(ZLIB_HEADER_BYTES..)?;
        let inflated = room_in(&mut self.inflated, length);
        let made = libdeflater::Decompressor::new()
            .deflate_decompress(deflated, inflated)
            .ok()?;
        (made == length).then_some(inflated)
    }

    /// Hands over rows of `stride` bytes from a buffer that stays in cache. `None` if the stream
    /// is damaged, or if `take_row` gives up.
    pub fn by_rows(
        &mut self,
        chunks: &[&[u8]],
        stride: usize,
        mut take_row: impl FnMut(&[u8]) -> Option<()>,
    ) -> Option<()> {
        let inflated = room_in(&mut self.inflated, HISTORY + stride + INFLATED_AT_ONCE);
        let mut stream = fdeflate::Decompressor::new();
        stream.ignore_adler32();
        let mut taken = 0;
        let mut filled = 0;
        for mut input in chunks.iter().copied() {
            loop {
                let (consumed, made) = stream.read(input, inflated, filled, false).ok()?;
                input = &input[consumed..];
                filled += made;
                while filled - taken >= stride {
                    take_row(&inflated[taken..taken + stride])?;
                    taken += stride;
                }
                if filled < inflated.len() {
                    break;
                }
                // Make room, but keep the unfinished row and all that the stream may refer to.
                let dropped = taken.min(filled - HISTORY);
                inflated.copy_within(dropped.., 0);
                taken -= dropped;
                filled -= dropped;
            }
        }
        stream.is_done().then_some(())
    }
}

/// The first `length` bytes of a buffer that only ever grows.
fn room_in(buffer: &mut Vec<u8>, length: usize) -> &mut [u8] {
    if buffer.len() < length {
        buffer.resize(length, 0);
    }
    &mut buffer[..length]
}
