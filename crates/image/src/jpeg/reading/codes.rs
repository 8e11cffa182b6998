//! Reads Huffman codes, each with the value that follows it.

use std::hint::select_unpredictable;

use super::bits::Bits;

/// Codes of up to this many bits are looked up in one step.
pub(super) const QUICK_BITS: u32 = 11;
/// Two such codes with their values leave a refilled word enough to look up a third.
const MOST_QUICK_LENGTH: u32 = (Bits::AFTER_REFILL - QUICK_BITS) / 2;
const LONGEST: usize = 16;
/// An advance that takes any place past a block's last.
const TO_THE_END: u8 = 64;
const SIXTEEN_ZEROS: u8 = 0xF0;

/// What a code stands for.
#[derive(Clone, Copy, Default)]
#[repr(align(4))]
struct Meaning {
    /// The bits of the code and of the value that follows it.
    length: u8,
    advance: u8,
    /// A one for each bit of the value.
    value_mask: u16,
}

impl Meaning {
    fn of(byte: u8, code_length: u32) -> Self {
        let value_length = byte & 15;
        let ends_block = value_length == 0 && byte != SIXTEEN_ZEROS;
        Self {
            length: code_length as u8 + value_length,
            advance: if ends_block {
                TO_THE_END
            } else {
                byte / 16 + 1
            },
            value_mask: (1 << value_length) - 1,
        }
    }
}

#[derive(Clone, Copy)]
pub(super) struct Symbol {
    /// Zero at the end of a block, and for a run of sixteen zeros.
    pub value: i16,
    /// How many places its coefficient is after the one before.
    pub advance: usize,
}

impl Symbol {
    #[inline(always)]
    fn take(meaning: Meaning, bits: &mut Bits<'_>) -> Self {
        let mask = u32::from(meaning.value_mask);
        let stored = bits.word.rotate_left(meaning.length.into()) as u32 & mask;
        bits.skip(meaning.length.into());
        // A value whose first bit is clear is negative.
        let offset = select_unpredictable(2 * stored <= mask, mask, 0);
        Self {
            value: stored.wrapping_sub(offset) as i16,
            advance: meaning.advance.into(),
        }
    }

    #[inline(always)]
    pub fn ends_block(self) -> bool {
        self.advance == usize::from(TO_THE_END)
    }
}

#[derive(Clone, Copy)]
pub(super) struct Code {
    pub bits: u32,
    pub length: u32,
}

pub(super) struct Codes {
    /// The code for no change of level, or for the end of a block.
    pub zero: Option<Code>,
    /// A length of zero says to look further.
    quick: Box<[Meaning; 1 << QUICK_BITS]>,
    /// For each length, the first 16 bits that start no code so short.
    limits: [u32; LONGEST],
    /// For each length, what to add to a code to get its place in `bytes`.
    offsets: [i32; LONGEST],
    bytes: Vec<u8>,
}

impl Codes {
    /// `stored` has the number of codes of each length, and then what they stand for.
    pub fn new(stored: &[u8]) -> Option<Self> {
        let (counts, bytes) = stored.split_first_chunk::<LONGEST>()?;
        let mut codes = Self {
            zero: None,
            quick: Box::new([Meaning::default(); _]),
            limits: [0; _],
            offsets: [0; _],
            bytes: bytes.to_vec(),
        };
        let mut next_code = 0;
        let mut next_place = 0;
        for (index, &count) in counts.iter().enumerate() {
            codes.offsets[index] = next_place - next_code;
            if next_code + i32::from(count) > 2 << index {
                return None;
            }
            for _ in 0..count {
                let code = Code {
                    bits: next_code as u32,
                    length: index as u32 + 1,
                };
                codes.learn(code, *bytes.get(next_place as usize)?);
                next_code += 1;
                next_place += 1;
            }
            codes.limits[index] = (next_code as u32) << (LONGEST - 1 - index);
            next_code *= 2;
        }
        Some(codes)
    }

    fn learn(&mut self, code: Code, byte: u8) {
        if byte == 0 {
            self.zero = Some(code);
        }
        let meaning = Meaning::of(byte, code.length);
        if code.length > QUICK_BITS || u32::from(meaning.length) > MOST_QUICK_LENGTH {
            return;
        }
        let free_bits = QUICK_BITS - code.length;
        let first = (code.bits << free_bits) as usize;
        self.quick[first..][..1 << free_bits].fill(meaning);
    }

    /// At least every other call must ask to `refill`.
    #[inline(always)]
    pub fn read(&self, bits: &mut Bits<'_>, refill: bool) -> Option<Symbol> {
        // Each code waits for the one before, so the look-up does not also wait for the refill.
        let meaning = self.quick[(bits.word >> (64 - QUICK_BITS)) as usize];
        if meaning.length == 0 {
            bits.refill();
            let symbol = Symbol::take(self.look_further(bits.word)?, bits);
            bits.refill();
            return Some(symbol);
        }
        if refill {
            bits.refill();
        }
        Some(Symbol::take(meaning, bits))
    }

    #[inline(always)]
    fn look_further(&self, word: u64) -> Option<Meaning> {
        let start = (word >> (64 - LONGEST)) as u32;
        // Counted and not searched, since the length is hard to predict.
        let index = self.limits.iter().filter(|&&limit| start >= limit).count();
        let offset = self.offsets.get(index)?;
        let code = (start >> (LONGEST - 1 - index)) as i32;
        let byte = *self.bytes.get((code + offset) as usize)?;
        Some(Meaning::of(byte, index as u32 + 1))
    }
}
