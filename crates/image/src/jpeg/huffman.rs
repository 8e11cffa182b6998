//! The shortest codes for the symbols that an image uses, as ITU-T T.81 annex K.2 makes them.

const LONGEST: usize = 16;

pub struct Table {
    /// How many codes have each length from 1 to 16, then the symbols in the order of their codes.
    pub stored: Vec<u8>,
    /// Each symbol's code and its length.
    pub codes: [(u16, u8); 256],
}

impl Table {
    pub fn for_counts(counts: &[u32]) -> Self {
        // Symbol 256 takes the code of all ones, which is forbidden, and is then dropped.
        let used = (0..)
            .zip(counts.iter().chain(&[1]))
            .filter(|&(_, &count)| count > 0);
        let mut trees: Vec<(u32, Vec<usize>)> =
            used.map(|(symbol, &count)| (count, vec![symbol])).collect();
        let mut depths = [0; 257];
        while trees.len() > 1 {
            // Ties go to the higher symbol, and the rarer tree names the merged one: libjpeg's order, and so its bytes.
            trees.sort_by_key(|(count, symbols)| (std::cmp::Reverse(*count), symbols[0]));
            let (next, mut rarest) = (trees.remove(trees.len() - 2), trees.remove(trees.len() - 1));
            rarest.1.extend(next.1);
            rarest.1.iter().for_each(|&symbol| depths[symbol] += 1);
            trees.push((rarest.0 + next.0, rarest.1));
        }
        let mut symbols: Vec<u8> = (0..=255)
            .filter(|&symbol| depths[usize::from(symbol)] > 0)
            .collect();
        symbols.sort_by_key(|&symbol| depths[usize::from(symbol)]);
        let by_length = limited(&depths);
        let (mut codes, mut code, mut next) = ([(0, 0); 256], 0u32, symbols.iter());
        for (length, &count) in (1..).zip(&by_length) {
            for &symbol in next.by_ref().take(count.into()) {
                codes[usize::from(symbol)] = (code as u16, length);
                code += 1;
            }
            code *= 2;
        }
        Self {
            stored: [by_length, symbols].concat(),
            codes,
        }
    }
}

/// The number of codes of each length, once none is too long and the reserved one is gone.
fn limited(depths: &[usize]) -> Vec<u8> {
    let mut counts = [0u16; 257];
    depths
        .iter()
        .filter(|&&depth| depth > 0)
        .for_each(|&depth| counts[depth] += 1);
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
    counts
        .iter_mut()
        .rfind(|count| **count > 0)
        .into_iter()
        .for_each(|count| *count -= 1);
    counts[1..=LONGEST]
        .iter()
        .map(|&count| count as u8)
        .collect()
}
