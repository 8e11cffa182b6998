//! Undoes PNG's row filters. Where a filter left nothing but zeros, whole runs of pixels are copied, not computed.

use std::array::from_fn;

use super::vectors::Vectors;

pub const UP: u8 = 2;
pub const LAST_FILTER: u8 = 4;
/// Pixels that are tested for a short cut together.
const RUN: usize = 16;

#[inline(always)]
pub fn is_zero(bytes: &[u8]) -> bool {
    bytes
        .chunks(256)
        .all(|chunk| chunk.iter().fold(0, |any, byte| any | byte) == 0)
}

/// Makes `row` from what `filter` left of it, for pixels of `N` bytes.
#[inline(always)]
pub fn undo<const N: usize>(
    vectors: impl Vectors,
    filter: u8,
    row: &mut [u8],
    rest: &[u8],
    above: &[u8],
) {
    match filter {
        0 => row.copy_from_slice(rest),
        UP => {
            for (byte, (rest, above)) in row.iter_mut().zip(rest.iter().zip(above)) {
                *byte = rest.wrapping_add(*above);
            }
        }
        _ => {
            let (runs, tail) = row.as_chunks_mut::<N>().0.as_chunks_mut::<RUN>();
            let (rests, tail_rest) = rest.as_chunks::<N>().0.as_chunks::<RUN>();
            let (aboves, tail_above) = above.as_chunks::<N>().0.as_chunks::<RUN>();
            let mut before = [[0; N]; 2];
            for (run, (rest, above)) in runs.iter_mut().zip(rests.iter().zip(aboves)) {
                if *rest != [[0; N]; RUN] || !copy_run(filter, run, above, before) {
                    compute_run(vectors, filter, run, rest, above, before);
                }
                before = [run[RUN - 1], above[RUN - 1]];
            }
            compute_run(vectors, filter, tail, tail_rest, tail_above, before);
        }
    }
}

/// For a run that its filter predicted exactly: whether it is simply the run above, or the pixel to its left.
#[inline(always)]
fn copy_run<const N: usize>(
    filter: u8,
    run: &mut [[u8; N]; RUN],
    above: &[[u8; N]; RUN],
    [left, corner]: [[u8; N]; 2],
) -> bool {
    let is_flat = |colour: [u8; N]| above[0] == colour && above[1..] == above[..RUN - 1];
    match filter {
        4 if left == corner => *run = *above,
        4 if is_flat(corner) => run.fill(left),
        3 if is_flat(left) => *run = *above,
        1 => run.fill(left),
        _ => return false,
    }
    true
}

#[inline(always)]
fn compute_run<const N: usize>(
    vectors: impl Vectors,
    filter: u8,
    run: &mut [[u8; N]],
    rest: &[[u8; N]],
    above: &[[u8; N]],
    before: [[u8; N]; 2],
) {
    let mut left = before[0];
    match filter {
        1 => {
            for (pixel, rest) in run.iter_mut().zip(rest) {
                left = from_fn(|channel| rest[channel].wrapping_add(left[channel]));
                *pixel = left;
            }
        }
        3 => {
            for (pixel, (rest, up)) in run.iter_mut().zip(rest.iter().zip(above)) {
                left = from_fn(|channel| {
                    rest[channel].wrapping_add(left[channel].midpoint(up[channel]))
                });
                *pixel = left;
            }
        }
        _ => vectors.paeth(run, rest, above, before),
    }
}
