//! The bits of a JPEG's scan.

use crate::jpeg::markers;

/// The coded bytes, without the zeros and the markers that were put among them.
pub(super) struct Scan {
    bytes: Vec<u8>,
    /// Where each interval between restart markers ends.
    ends: Vec<usize>,
}

impl Scan {
    /// `None` unless the file's end marker follows the scan.
    pub fn unstuff(mut stuffed: &[u8]) -> Option<Self> {
        let mut bytes = Vec::with_capacity(stuffed.len() + size_of::<u64>());
        let mut ends = Vec::new();
        loop {
            let prefix = memchr::memchr(markers::PREFIX, stuffed)?;
            bytes.extend_from_slice(&stuffed[..prefix]);
            match *stuffed.get(prefix + 1)? {
                0 => bytes.push(markers::PREFIX),
                markers::END_OF_IMAGE => break,
                marker if marker == markers::FIRST_RESTART + (ends.len() % 8) as u8 => {
                    ends.push(bytes.len());
                }
                _ => return None,
            }
            stuffed = &stuffed[prefix + 2..];
        }
        ends.push(bytes.len());
        // Room to read a whole word at the last byte.
        bytes.extend(0u64.to_be_bytes());
        Some(Self { bytes, ends })
    }

    /// The bits from a restart marker on, or from the start.
    pub fn interval(&self, number: usize) -> Option<Bits<'_>> {
        let end = *self.ends.get(number)?;
        let start = number.checked_sub(1).map_or(0, |before| self.ends[before]);
        let mut bits = Bits {
            bytes: &self.bytes,
            next_byte: start,
            end,
            ..Bits::default()
        };
        bits.refill();
        Some(bits)
    }
}

#[derive(Clone, Copy, Default)]
pub(super) struct Bits<'a> {
    bytes: &'a [u8],
    next_byte: usize,
    end: usize,
    /// The next bits, from the highest down.
    pub word: u64,
    count: u32,
}

impl Bits<'_> {
    /// The fewest bits that a refill leaves in the word.
    pub const AFTER_REFILL: u32 = 56;

    /// Past the scan's end, the bits are zeros.
    #[inline(always)]
    pub fn refill(&mut self) {
        if let Some(bytes) = self.bytes.get(self.next_byte..self.next_byte + 8) {
            let bytes = bytes.try_into().expect("there are eight");
            self.word |= u64::from_be_bytes(bytes) >> self.count;
        }
        self.next_byte += (63 - self.count as usize) / 8;
        self.count |= Self::AFTER_REFILL;
    }

    #[inline(always)]
    pub fn skip(&mut self, length: u32) {
        self.word = self.word.wrapping_shl(length);
        self.count -= length;
    }

    /// Whether more was read than the interval holds.
    pub fn has_overrun(&self) -> bool {
        self.bits_read() > self.end * 8
    }

    /// Whether the interval's last tile was read out of step with its data.
    ///
    /// Some cameras leave bytes after an interval, but they still pad its last byte evenly.
    pub fn ends_badly(&self) -> bool {
        let read = self.bits_read();
        if read.div_ceil(8) >= self.end {
            return self.has_overrun();
        }
        let padding_mask = (1u8 << (read.next_multiple_of(8) - read)) - 1;
        let padding = self.bytes[read / 8] & padding_mask;
        padding != 0 && padding != padding_mask
    }

    fn bits_read(&self) -> usize {
        self.next_byte * 8 - self.count as usize
    }
}
