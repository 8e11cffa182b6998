//! How numbers are written in a framed grid of dark and light cells.

use std::sync::LazyLock;

use optotype_base::seeded::Draws;

/// The cells that the fields leave hold a checksum, of at most 32 bits.
pub struct Cipher<const FIELDS: usize> {
    /// These two count the frame, which is one cell thick.
    pub columns: usize,
    pub rows: usize,
    pub field_bits: [usize; FIELDS],
    /// Which cells are inverted. It is drawn once, since a search tries thousands of readings.
    pub mask: LazyLock<Mask>,
}

/// Long enough for any grid of ours.
type Mask = [bool; 256];

pub fn mask(purpose: &str) -> Mask {
    let mut draws = Draws::new(0, purpose);
    std::array::from_fn(|_| draws.below(2) == 1)
}

impl<const FIELDS: usize> Cipher<FIELDS> {
    /// The column and row of each bit.
    pub fn data_cells(&self) -> impl Iterator<Item = (usize, usize)> {
        let columns = 1..self.columns - 1;
        (1..self.rows - 1).flat_map(move |row| columns.clone().map(move |column| (column, row)))
    }

    /// Whether each cell is dark, row by row, frame included.
    pub fn cells(&self, fields: [u64; FIELDS]) -> Vec<bool> {
        let mut cells = vec![true; self.columns * self.rows];
        for ((column, row), bit) in self.data_cells().zip(self.seal(fields)) {
            cells[row * self.columns + column] = bit;
        }
        cells
    }

    /// The fields and their checksum, scrambled.
    pub(super) fn seal(&self, fields: [u64; FIELDS]) -> Vec<bool> {
        let mut bits = Vec::new();
        for (value, width) in fields.into_iter().zip(self.field_bits) {
            bits.extend(bits_of(value, width));
        }
        let room = self.data_cells().count() - bits.len();
        bits.extend(bits_of(checksum(&bits), room));
        self.scramble(&bits)
    }

    /// `None` if the checksum fails.
    pub fn fields(&self, bits: &[bool]) -> Option<[u64; FIELDS]> {
        let plain = self.scramble(bits);
        let (payload, sum) = plain.split_at(self.field_bits.iter().sum());
        if !bits_of(checksum(payload), sum.len()).eq(sum.iter().copied()) {
            return None;
        }
        let mut start = 0;
        Some(self.field_bits.map(|width| {
            let field = &payload[start..start + width];
            start += width;
            number(field)
        }))
    }

    /// Its own inverse. It keeps dark and light cells in balance, even for seed 0.
    fn scramble(&self, bits: &[bool]) -> Vec<bool> {
        let cells = bits.iter().zip(&self.mask[..bits.len()]);
        cells.map(|(bit, is_inverted)| bit ^ is_inverted).collect()
    }
}

/// The most significant first.
fn bits_of(value: u64, width: usize) -> impl Iterator<Item = bool> {
    (0..width).rev().map(move |place| value >> place & 1 == 1)
}

fn number(bits: &[bool]) -> u64 {
    bits.iter()
        .fold(0, |value, &bit| value << 1 | u64::from(bit))
}

fn checksum(bits: &[bool]) -> u64 {
    let bytes: Vec<u8> = bits.iter().copied().map(u8::from).collect();
    crc32fast::hash(&bytes).into()
}
