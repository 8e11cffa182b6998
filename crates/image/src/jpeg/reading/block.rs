//! Decodes one block into its place in a band.

use super::bits::Bits;
use super::file::Component;
use super::grid::BlockPlace;
use super::inverse::Coefficients;
use crate::vectors::Vectors;

const LAST_PLACE: usize = 63;

/// `dc` is the first coefficient of the component's latest block, from which this one's is a
/// difference. `samples` start at the block's first.
#[inline(always)]
pub(super) fn decode(
    vectors: impl Vectors,
    bits: &mut Bits<'_>,
    component: &Component,
    dc: &mut i16,
    block: &BlockPlace,
    samples: &mut [u8],
) -> Option<()> {
    *dc = dc.wrapping_add(component.dc_codes.read(bits, true)?.value);
    let steps = &component.steps;
    let mut symbol = component.ac_codes.read(bits, false)?;
    if symbol.ends_block() {
        fill(block, samples, steps.flat_level(*dc));
        return Some(());
    }

    let mut coefficients = Coefficients::ZERO;
    coefficients.set(0, *dc);
    let mut place = symbol.advance;
    'block: loop {
        for refill in [true, false] {
            if place >= LAST_PLACE {
                break 'block;
            }
            // A load may wait for the address of an earlier store, so the store comes last.
            let next = component.ac_codes.read(bits, refill)?;
            coefficients.set(place, symbol.value);
            symbol = next;
            place += symbol.advance;
        }
    }
    if place == LAST_PLACE {
        coefficients.set(place, symbol.value);
    } else if !symbol.ends_block() {
        return None;
    }
    match block.side {
        8 => write::<8>(block, samples, coefficients.samples::<8>(vectors, steps)),
        4 => write::<4>(block, samples, coefficients.samples::<4>(vectors, steps)),
        2 => write::<2>(block, samples, coefficients.samples::<2>(vectors, steps)),
        _ => samples[0] = steps.flat_level(*dc),
    }
    Some(())
}

#[inline(always)]
pub(super) fn fill(block: &BlockPlace, samples: &mut [u8], level: u8) {
    let flat = [[level; 8]; 8];
    match block.side {
        8 => write::<8>(block, samples, flat),
        4 => write::<4>(block, samples, flat),
        2 => write::<2>(block, samples, flat),
        _ => samples[0] = level,
    }
}

#[inline(always)]
fn write<const SIDE: usize>(block: &BlockPlace, samples: &mut [u8], rows: [[u8; 8]; 8]) {
    // A narrow type shows the compiler that nothing overflows, so that one check serves every row.
    let stride = block.stride as u32 as usize;
    let samples = &mut samples[..(SIDE - 1) * stride + SIDE];
    for (row, made) in rows[..SIDE].iter().enumerate() {
        samples[row * stride..row * stride + SIDE].copy_from_slice(&made[..SIDE]);
    }
}
