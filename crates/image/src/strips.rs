//! Resized rows on their way to the encoders, few enough to stay in cache.

/// Every strip but an image's last has a multiple of this many rows: the height of a JPEG's tile.
pub(crate) const STRIP_ROWS: usize = 16;

#[derive(Default)]
pub(crate) struct Strip {
    /// The place, among a sweep's distinct resizes, of the one that made it.
    pub resize: usize,
    /// It never shrinks, so that it need not be cleared for each row.
    buffer: Vec<u8>,
    length: usize,
}

impl Strip {
    /// Three bytes a pixel.
    pub fn pixels(&mut self) -> &mut [u8] {
        &mut self.buffer[..self.length]
    }

    pub fn clear(&mut self) {
        self.length = 0;
    }

    /// Adds `bytes`, which the caller must fill.
    pub fn grow(&mut self, bytes: usize) -> &mut [u8] {
        let start = self.length;
        self.length += bytes;
        if self.buffer.len() < self.length {
            self.buffer.resize(self.length, 0);
        }
        &mut self.buffer[start..self.length]
    }

    /// Gives up its first `bytes` as a strip, and keeps the rest in the buffer of `spare`.
    pub fn split_off_front(&mut self, bytes: usize, mut spare: Self) -> Self {
        let rest = &self.pixels()[bytes..];
        spare.clear();
        spare.grow(rest.len()).copy_from_slice(rest);
        self.length = bytes;
        std::mem::replace(self, spare)
    }
}
