//! The pass across. It turns eight rows on their side, so that one vector holds a column.

use std::ops::Range;

use super::weights::Taps;
use crate::vectors::{Block, ColumnPair, TwoWeights, Vectors, with_vectors};
use crate::window::Window;

/// The rows that go across together, and the columns that are turned together.
pub(super) const STRIP: usize = 8;
const GROUP_BYTES: usize = STRIP * 3;

/// Eight resized columns.
struct Group {
    /// The source's columns that they are made of.
    sources: Range<usize>,
    /// For each, its first pair of source columns.
    first_pairs: [usize; STRIP],
    /// The same number for each, so that the loop over them is predicted.
    weights: Vec<TwoWeights>,
}

impl Group {
    fn of(columns: &[Taps]) -> Self {
        let pairs_in = |taps: &Taps| taps.end().div_ceil(2) - taps.first / 2;
        let pairs = columns.iter().map(pairs_in).max().unwrap_or(1);
        let column = |index: usize| &columns[index.min(columns.len() - 1)];
        let first_pairs = std::array::from_fn(|index| column(index).first / 2);
        let mut weights = Vec::with_capacity(pairs * STRIP);
        for (index, first) in first_pairs.into_iter().enumerate() {
            let weight_of = |source| column(index).weight_of(source);
            let two_from = |pair| TwoWeights::new([weight_of(2 * pair), weight_of(2 * pair + 1)]);
            weights.extend((first..first + pairs).map(two_from));
        }
        Self {
            sources: columns[0].first..column(STRIP).end(),
            first_pairs,
            weights,
        }
    }
}

pub(super) struct Across {
    groups: Vec<Group>,
    /// The strip on its side. Only the parts that are needed are up to date.
    pairs: Vec<ColumnPair>,
    /// The runs of groups that were blended. The others are as in the row above the strip.
    blended: Vec<Range<usize>>,
    /// By row, and then by group.
    made: [Vec<[u8; GROUP_BYTES]>; STRIP],
}

impl Across {
    pub fn new(columns: &[Taps], source_width: usize) -> Self {
        let groups: Vec<Group> = columns.chunks(STRIP).map(Group::of).collect();
        // A column's last pairs may be weightless, and past the row's end.
        let most_pairs = groups.iter().map(|group| group.weights.len() / STRIP).max();
        let pairs = (source_width + STRIP) / 2 + most_pairs.unwrap_or(0);
        Self {
            pairs: vec![ColumnPair::default(); pairs],
            blended: Vec::new(),
            made: std::array::from_fn(|_| vec![[0; _]; groups.len()]),
            groups,
        }
    }

    /// Resizes `rows`, but for the parts in which `source` is as it was in the row `since`.
    pub fn blend(&mut self, rows: [&[u8]; STRIP], source: &Window, since: Option<usize>) {
        self.find_changed_groups(source, since);
        with_vectors!(source.instructions, |vectors| {
            // Rows that are known to be of one length need one bounds check between them.
            let rows = rows.map(|row| &row[..rows[0].len()]);
            let mut turned = 0;
            for index in self.blended.iter().cloned().flatten() {
                let group = &self.groups[index];
                let needed = (group.sources.start / STRIP).max(turned);
                turned = group.sources.end.div_ceil(STRIP);
                for square in needed..turned {
                    let pairs = &mut self.pairs[square * STRIP / 2..];
                    match source.channels {
                        3 => turn_square::<3>(vectors, &rows, square, pairs),
                        _ => turn_square::<4>(vectors, &rows, square, pairs),
                    }
                }
                let upright = vectors.transpose(&blend_group(vectors, group, &self.pairs));
                for (row, pixels) in self.made.iter_mut().zip(&upright) {
                    row[index] = vectors.narrow(pixels);
                }
            }
        });
    }

    fn find_changed_groups(&mut self, source: &Window, since: Option<usize>) {
        self.blended.clear();
        for (index, group) in self.groups.iter().enumerate() {
            let bytes = group.sources.start * source.channels..group.sources.end * source.channels;
            if since.is_some_and(|row| source.is_unchanged(bytes, row)) {
                continue;
            }
            match self.blended.last_mut() {
                Some(run) if run.end == index => run.end += 1,
                _ => self.blended.push(index..index + 1),
            }
        }
    }

    /// Makes a copy of the row above into one row of the strip that was last blended.
    pub fn patch_row(&self, lane: usize, row: &mut [u8]) {
        let made = self.made[lane].as_flattened();
        for run in &self.blended {
            let bytes = run.start * GROUP_BYTES..row.len().min(run.end * GROUP_BYTES);
            row[bytes.clone()].copy_from_slice(&made[bytes]);
        }
    }
}

/// Turns eight columns of the strip into the first four of `pairs`.
#[inline(always)]
fn turn_square<const CHANNELS: usize>(
    vectors: impl Vectors,
    rows: &[&[u8]; STRIP],
    square: usize,
    pairs: &mut [ColumnPair],
) {
    let start = square * STRIP * CHANNELS;
    let end = start + size_of::<Block>();
    let mut upright = [[0; _]; STRIP];
    for (pixels, row) in upright.iter_mut().zip(rows) {
        let bytes: &Block = row[start..end].try_into().expect("it is a block");
        *pixels = if CHANNELS == 3 {
            vectors.widen(bytes)
        } else {
            *bytes
        };
    }
    let columns = vectors.transpose(&upright);
    for (pair, [left, right]) in pairs[..STRIP / 2].iter_mut().zip(columns.as_chunks().0) {
        *pair = vectors.pair_columns(left, right);
    }
}

#[inline(always)]
fn blend_group(vectors: impl Vectors, group: &Group, pairs: &[ColumnPair]) -> [Block; STRIP] {
    let count = group.weights.len() / STRIP;
    let mut columns = [[0; _]; STRIP];
    let mut rest = &group.weights[..];
    for (column, &first) in columns.iter_mut().zip(&group.first_pairs) {
        let weights;
        (weights, rest) = rest.split_at(count);
        *column = vectors.blend_columns(&pairs[first..], weights);
    }
    columns
}
