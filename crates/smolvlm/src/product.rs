//! The one matrix product: rows of 64 inputs times a block of 64 by 64 weights.
//!
//! Each output is summed over the inputs in order, whatever the number of rows and the width of
//! the vectors. So a token's result does not depend on which others are computed with it.

use pulp::{Arch, Simd, WithSimd};

use crate::matrix::{Row, WIDTH};

/// Rows whose sums fit in the registers together.
pub const ROWS: usize = 6;
const HALF: usize = WIDTH / 2;
const HIGH_BITS: u32 = 0xFFFF_0000;

/// A row of weights for each input. It fits in the first-level cache.
pub type Block = [Row; WIDTH];

/// A block whose weights are all bfloat16 values, as in both published models, in half the memory.
/// A word has an output of the left half in its low bits, and one of the right in its high bits.
#[repr(align(64))]
pub struct HalvedBlock([[u32; HALF]; WIDTH]);

impl HalvedBlock {
    /// `None` if any weight would change.
    pub fn of(block: &Block) -> Option<Self> {
        let mut words = [[0; HALF]; WIDTH];
        let mut all_bits = 0;
        for (words, row) in words.iter_mut().zip(block) {
            for (output, word) in words.iter_mut().enumerate() {
                let left = row.0[output].to_bits();
                let right = row.0[output + HALF].to_bits();
                *word = left >> 16 | right;
                all_bits |= left | right;
            }
        }
        (all_bits & !HIGH_BITS == 0).then_some(Self(words))
    }

    pub fn widen_into(&self, block: &mut Block) {
        Arch::new().dispatch(Widening(self, block));
    }
}

/// A block in either form. Its rows are read two vectors at a time.
pub trait Factor: Sized {
    /// Which two of a row's vectors make this pair.
    fn places<S: Simd>(pair: usize) -> [usize; 2];

    /// Those two vectors of one input's weights.
    fn pair<S: Simd>(&self, simd: S, input: usize, pair: usize) -> [S::f32s; 2];

    /// Asks for this byte of the block that is stored after this one.
    #[inline(always)]
    fn prefetch_next(&self, _byte: usize) {}

    /// Adds the product of each row of `input` and this block to that row of `output`.
    fn add_product(&self, input: &[Row], output: &mut [Row]) {
        Arch::new().dispatch(Product(input, self, output));
    }
}

impl Factor for Block {
    #[inline(always)]
    fn places<S: Simd>(pair: usize) -> [usize; 2] {
        [2 * pair, 2 * pair + 1]
    }

    #[inline(always)]
    fn pair<S: Simd>(&self, _: S, input: usize, pair: usize) -> [S::f32s; 2] {
        let (vectors, _) = S::as_simd_f32s(&self[input].0);
        let [first, second] = Self::places::<S>(pair);
        [vectors[first], vectors[second]]
    }
}

impl Factor for HalvedBlock {
    /// A few rows' sums take less time than reading the weights, so memory must never be idle.
    #[inline(always)]
    fn prefetch_next(&self, byte: usize) {
        prefetch(self, size_of::<Self>() + byte);
    }

    #[inline(always)]
    fn places<S: Simd>(pair: usize) -> [usize; 2] {
        [pair, pair + pairs::<S>()]
    }

    #[inline(always)]
    fn pair<S: Simd>(&self, simd: S, input: usize, pair: usize) -> [S::f32s; 2] {
        let words = S::as_simd_u32s(&self.0[input]).0[pair];
        let left = simd.wrapping_dyn_shl_u32s(words, simd.splat_u32s(16));
        let right = simd.and_u32s(words, simd.splat_u32s(HIGH_BITS));
        [
            simd.transmute_f32s_u32s(left),
            simd.transmute_f32s_u32s(right),
        ]
    }
}

/// Asks for the memory that is `bytes` past `start`. It is only a hint, so any address will do.
#[inline(always)]
fn prefetch<T>(start: &T, bytes: usize) {
    let _address = std::ptr::from_ref(start).cast::<i8>().wrapping_add(bytes);
    #[cfg(target_arch = "x86_64")]
    if let Some(sse) = pulp::core_arch::x86::Sse::try_new() {
        sse._mm_prefetch::<{ std::arch::x86_64::_MM_HINT_T0 }>(_address);
    }
}

/// The pairs of vectors in a row.
#[inline(always)]
fn pairs<S: Simd>() -> usize {
    HALF / S::F32_LANES
}

struct Widening<'a>(&'a HalvedBlock, &'a mut Block);

impl WithSimd for Widening<'_> {
    type Output = ();

    #[inline(always)]
    fn with_simd<S: Simd>(self, simd: S) {
        let Self(halved, block) = self;
        for (input, row) in block.iter_mut().enumerate() {
            let (vectors, _) = S::as_mut_simd_f32s(&mut row.0);
            for pair in 0..pairs::<S>() {
                let [left, right] = HalvedBlock::places::<S>(pair);
                [vectors[left], vectors[right]] = halved.pair(simd, input, pair);
            }
        }
    }
}

struct Product<'a, F>(&'a [Row], &'a F, &'a mut [Row]);

impl<F: Factor> WithSimd for Product<'_, F> {
    type Output = ();

    #[inline(always)]
    fn with_simd<S: Simd>(self, simd: S) {
        let Self(input, block, output) = self;
        for (input, output) in input.chunks(ROWS).zip(output.chunks_mut(ROWS)) {
            match input.len() {
                1 => add_rows::<S, 1>(simd, input, block, output),
                2 => add_rows::<S, 2>(simd, input, block, output),
                3 => add_rows::<S, 3>(simd, input, block, output),
                4 => add_rows::<S, 4>(simd, input, block, output),
                5 => add_rows::<S, 5>(simd, input, block, output),
                _ => add_rows::<S, ROWS>(simd, input, block, output),
            }
        }
    }
}

/// Takes two pairs of vectors at a time where the registers hold their sums.
#[inline(always)]
fn add_rows<S: Simd, const N: usize>(
    simd: S,
    input: &[Row],
    block: &impl Factor,
    output: &mut [Row],
) {
    if const { N <= 2 || S::REGISTER_COUNT >= 32 } {
        add_tiles::<S, _, N, 2>(simd, &input[..N], block, &mut output[..N]);
    } else {
        add_tiles::<S, _, N, 1>(simd, &input[..N], block, &mut output[..N]);
    }
}

#[inline(always)]
fn add_tiles<S: Simd, F: Factor, const N: usize, const PAIRS: usize>(
    simd: S,
    input: &[Row],
    block: &F,
    output: &mut [Row],
) {
    for tile in 0..pairs::<S>() / PAIRS {
        let first_pair = tile * PAIRS;
        let sums = tile_sums::<S, N, PAIRS>(simd, input, block, first_pair);
        for (row, sums) in output.iter_mut().zip(&sums) {
            let (totals, _) = S::as_mut_simd_f32s(&mut row.0);
            for (offset, sums) in sums.iter().enumerate() {
                let [first, second] = F::places::<S>(first_pair + offset);
                totals[first] = simd.add_f32s(totals[first], sums[0]);
                totals[second] = simd.add_f32s(totals[second], sums[1]);
            }
        }
    }
}

#[inline(always)]
fn tile_sums<S: Simd, const N: usize, const PAIRS: usize>(
    simd: S,
    input: &[Row],
    block: &impl Factor,
    first_pair: usize,
) -> [[[S::f32s; 2]; PAIRS]; N] {
    let zeros = [[simd.splat_f32s(0.0); 2]; PAIRS];
    let mut sums = [zeros; N];
    for at in 0..WIDTH {
        let mut weights = zeros;
        for (offset, pair) in weights.iter_mut().enumerate() {
            let pairs_read = first_pair * WIDTH + at * PAIRS + offset;
            block.prefetch_next(pairs_read * size_of::<S::u32s>());
            *pair = block.pair(simd, at, first_pair + offset);
        }
        for row in 0..N {
            let value = simd.splat_f32s(input[row].0[at]);
            for (sums, weights) in sums[row].iter_mut().zip(&weights) {
                sums[0] = simd.mul_add_e_f32s(value, weights[0], sums[0]);
                sums[1] = simd.mul_add_e_f32s(value, weights[1], sums[1]);
            }
        }
    }
    sums
}

#[cfg(test)]
mod tests {
    use optotype_base::seeded::Draws;
    use proptest::prelude::*;

    use super::*;

    /// The product by its definition, with each output's sum made in the order of the inputs.
    fn textbook_product(input: &[Row], block: &Block, output: &mut [Row]) {
        for (input, output) in input.iter().zip(output) {
            for (column, total) in output.0.iter_mut().enumerate() {
                let terms = input.0.iter().zip(block);
                *total += terms.fold(0.0, |sum, (x, weights)| x.mul_add(weights.0[column], sum));
            }
        }
    }

    /// At the widths of NEON, AVX2 and AVX-512.
    fn products_at_each_width(input: &[Row], block: &impl Factor, start: &[Row]) -> [Vec<Row>; 3] {
        let mut outputs = [(); 3].map(|()| start.to_vec());
        Product(input, block, &mut outputs[0]).with_simd(pulp::Scalar128b);
        Product(input, block, &mut outputs[1]).with_simd(pulp::Scalar256b);
        Product(input, block, &mut outputs[2]).with_simd(pulp::Scalar512b);
        outputs
    }

    proptest! {
        #![proptest_config(ProptestConfig::with_cases(48))]

        #[test]
        fn a_product_has_the_textbooks_bits_at_every_vector_width(seed: u64, rows in 1..15usize) {
            let mut draws = Draws::new(seed, "product");
            let mut row = || Row(std::array::from_fn(|_| draws.normal() as f32));
            let input = Vec::from_iter((0..rows).map(|_| row()));
            let start = Vec::from_iter((0..rows).map(|_| row()));
            let mut block: Block = std::array::from_fn(|_| row());
            prop_assert!(HalvedBlock::of(&block).is_none());
            for row in &mut block {
                row.change(|weight| half::bf16::from_f32(weight).to_f32());
            }
            let halved = HalvedBlock::of(&block).unwrap();

            let mut widened = [[Row::ZERO; WIDTH]; 3];
            halved.widen_into(&mut widened[0]);
            Widening(&halved, &mut widened[1]).with_simd(pulp::Scalar128b);
            Widening(&halved, &mut widened[2]).with_simd(pulp::Scalar512b);
            prop_assert!(widened == [block; 3]);

            let mut expected = start.clone();
            textbook_product(&input, &block, &mut expected);
            let of_whole = products_at_each_width(&input, &block, &start);
            let of_halved = products_at_each_width(&input, &halved, &start);
            prop_assert!(of_whole.iter().chain(&of_halved).all(|output| *output == expected));
        }
    }
}
