//! The shortest codes for the symbols that an image uses, as ITU-T T.81 annex K.2 makes them.

use std::cmp::Reverse;

const LONGEST: usize = 16;
/// An extra symbol that takes the code of all ones, which is forbidden, and is then dropped.
const RESERVED: usize = 256;

#[derive(Clone, Copy, Default)]
pub(super) struct Code {
    pub bits: u16,
    pub length: u8,
}

pub(super) struct Table {
    /// How many codes have each length from 1 to 16, then the symbols in the order of their codes.
    pub stored: Vec<u8>,
    /// By symbol.
    pub codes: [Code; 256],
}

impl Table {
    pub fn for_counts(counts: &[u32]) -> Self {
        let depths = depths_in_tree(counts);
        let mut symbols: Vec<u8> = (0..=255)
            .filter(|&symbol| depths[usize::from(symbol)] > 0)
            .collect();
        symbols.sort_by_key(|&symbol| depths[usize::from(symbol)]);
        let by_length = codes_by_length(&depths);
        Self {
            codes: assign_codes(&by_length, &symbols),
            stored: [by_length, symbols].concat(),
        }
    }
}

struct Tree {
    count: u32,
    symbols: Vec<usize>,
}

impl Tree {
    fn leaf(symbol: usize, count: u32) -> Self {
        Self {
            count,
            symbols: vec![symbol],
        }
    }
}

/// Each symbol's depth in Huffman's tree; 0 for one that is not used.
fn depths_in_tree(counts: &[u32]) -> [usize; RESERVED + 1] {
    let mut trees = Vec::new();
    for (symbol, &count) in counts.iter().enumerate() {
        if count > 0 {
            trees.push(Tree::leaf(symbol, count));
        }
    }
    trees.push(Tree::leaf(RESERVED, 1));

    let mut depths = [0; RESERVED + 1];
    while trees.len() > 1 {
        // Ties go to the higher symbol, and the rarer tree names the merged one: that is libjpeg's
        // order, and so gives its bytes.
        trees.sort_by_key(|tree| (Reverse(tree.count), tree.symbols[0]));
        let mut merged = trees.remove(trees.len() - 1);
        let next_rarest = trees.remove(trees.len() - 1);
        merged.count += next_rarest.count;
        merged.symbols.extend(next_rarest.symbols);
        for &symbol in &merged.symbols {
            depths[symbol] += 1;
        }
        trees.push(merged);
    }
    depths
}

/// The number of codes of each length, once none is too long and the reserved one is gone.
fn codes_by_length(depths: &[usize]) -> Vec<u8> {
    let mut counts = [0u16; RESERVED + 1];
    for &depth in depths {
        if depth > 0 {
            counts[depth] += 1;
        }
    }
    for length in (LONGEST + 1..counts.len()).rev() {
        // One of a pair moves up to their parent, and the other hangs beside a shorter code.
        while counts[length] > 0 {
            let shorter = counts[..length - 1]
                .iter()
                .rposition(|&count| count > 0)
                .expect("257 codes leave room");
            counts[length] -= 2;
            counts[length - 1] += 1;
            counts[shorter] -= 1;
            counts[shorter + 1] += 2;
        }
    }
    // The reserved code is the last of the longest.
    if let Some(longest) = counts.iter().rposition(|&count| count > 0) {
        counts[longest] -= 1;
    }
    counts[1..=LONGEST]
        .iter()
        .map(|&count| count as u8)
        .collect()
}

/// Gives `symbols` consecutive codes, shortest first.
fn assign_codes(by_length: &[u8], symbols: &[u8]) -> [Code; 256] {
    let mut codes = [Code::default(); 256];
    let mut next_bits = 0u32;
    let mut symbols = symbols.iter();
    for (length, &count) in (1..).zip(by_length) {
        for &symbol in symbols.by_ref().take(count.into()) {
            let bits = next_bits as u16;
            codes[usize::from(symbol)] = Code { bits, length };
            next_bits += 1;
        }
        next_bits *= 2;
    }
    codes
}
