//! Writes baseline 4:2:0 JPEG with optimised tables, byte for byte as libjpeg does.

use optotype_base::geom::Size;

use super::blocks::Quantiser;
use super::huffman::Table;
use super::markers;
use super::quantisation;
use super::tokens::{ALL_SYMBOLS, SYMBOLS_PER_TABLE, Tokens, value_length_of};
use crate::vectors::{Instructions, with_vectors};

/// Version 1.1, with square pixels and no thumbnail.
const JFIF_HEADER: &[u8] = b"JFIF\0\x01\x01\0\0\x01\0\x01\0\0";
const BITS_PER_SAMPLE: u8 = 8;
/// Three components, each with its number, its sampling across and down, and its table of steps.
const FRAME_COMPONENTS: &[u8] = &[3, 1, 0x22, 0, 2, 0x11, 1, 3, 0x11, 1];
/// Three components, each with its number and its Huffman tables; then all 64 coefficients.
const SCAN_HEADER: &[u8] = &[3, 1, 0x00, 2, 0x11, 3, 0x11, 0, 63, 0];
/// Luma's DC and AC tables, then chroma's.
const HUFFMAN_TABLE_IDS: [u8; 4] = [0x00, 0x10, 0x01, 0x11];

pub(crate) struct JpegWriter {
    size: Size,
    /// Luma's table, and then chroma's.
    steps: Vec<u8>,
    /// The tables depend on the whole image, so its symbols wait here.
    tokens: Tokens,
}

impl Default for JpegWriter {
    fn default() -> Self {
        Self {
            size: Size::new(0, 0),
            steps: Vec::new(),
            tokens: Tokens::default(),
        }
    }
}

impl JpegWriter {
    pub fn start(&mut self, size: Size, quality: u8) {
        self.size = size;
        self.steps = quantisation::steps(quality).collect();
        self.tokens.clear();
    }

    pub fn add_strip(&mut self, instructions: Instructions, rgb: &[u8]) {
        let quantisers = self.step_tables().map(Quantiser::new);
        let width = self.size.width as usize;
        with_vectors!(instructions, |vectors| {
            self.tokens.add_strip(vectors, rgb, width, &quantisers)
        });
    }

    pub fn finish(&self) -> Vec<u8> {
        let counts = self.tokens.counts.chunks(SYMBOLS_PER_TABLE);
        let tables: Vec<Table> = counts.map(Table::for_counts).collect();
        let mut file = vec![markers::PREFIX, markers::START_OF_IMAGE];
        write_headers(&mut file, self.size, self.step_tables(), &tables);
        write_stuffed(&mut file, &coded(&self.tokens, &tables));
        file.extend([markers::PREFIX, markers::END_OF_IMAGE]);
        file
    }

    fn step_tables(&self) -> [&[u8]; 2] {
        self.steps.split_at(64).into()
    }
}

fn write_headers(file: &mut Vec<u8>, size: Size, step_tables: [&[u8]; 2], tables: &[Table]) {
    write_segment(file, markers::JFIF, &[JFIF_HEADER]);
    for (id, steps) in (0..).zip(step_tables) {
        write_segment(file, markers::QUANTISATION_TABLE, &[&[id], steps]);
    }
    let height = (size.height as u16).to_be_bytes();
    let width = (size.width as u16).to_be_bytes();
    let frame = [&[BITS_PER_SAMPLE][..], &height, &width, FRAME_COMPONENTS];
    write_segment(file, markers::BASELINE_FRAME, &frame);
    for (id, table) in HUFFMAN_TABLE_IDS.into_iter().zip(tables) {
        write_segment(file, markers::HUFFMAN_TABLE, &[&[id], &table.stored]);
    }
    write_segment(file, markers::START_OF_SCAN, &[SCAN_HEADER]);
}

fn write_segment(file: &mut Vec<u8>, marker: u8, parts: &[&[u8]]) {
    let body = parts.concat();
    // The length counts its own two bytes.
    let length = body.len() as u16 + 2;
    file.extend([markers::PREFIX, marker]);
    file.extend(length.to_be_bytes());
    file.extend(body);
}

/// Each token's code and value, with the last byte filled with ones.
fn coded(tokens: &Tokens, tables: &[Table]) -> Vec<u8> {
    // For each symbol: its code, with room for its value, and the length of both.
    let codes: [(u32, u32); ALL_SYMBOLS] = std::array::from_fn(|symbol| {
        let code = tables[symbol / SYMBOLS_PER_TABLE].codes[symbol % SYMBOLS_PER_TABLE];
        let value_length = value_length_of(symbol);
        let length = u32::from(code.length) + value_length;
        (u32::from(code.bits) << value_length, length)
    });
    let uses = codes.iter().zip(tokens.counts);
    let all_bits: usize = uses
        .map(|(code, uses)| code.1 as usize * uses as usize)
        .sum();
    let mut bytes = vec![0; all_bits / 8 + size_of::<u64>()];
    // The latest bits, the last of them lowest.
    let mut latest = 0u64;
    let mut written = 0;
    for token in tokens.as_slice() {
        let (code, length) = codes[usize::from(token.symbol) % ALL_SYMBOLS];
        latest = latest << length | u64::from(code | u32::from(token.value_bits));
        // A whole word from the unfinished byte on is stored each time, which needs no branch.
        let word = latest << (64 - written % 8 - length as usize);
        bytes[written / 8..][..size_of::<u64>()].copy_from_slice(&word.to_be_bytes());
        written += length as usize;
    }
    bytes[all_bits / 8] |= u8::MAX >> (all_bits % 8);
    bytes.truncate(all_bits.div_ceil(8));
    bytes
}

/// A zero follows each byte that would start a marker.
fn write_stuffed(file: &mut Vec<u8>, bytes: &[u8]) {
    let mut start = 0;
    for prefix in memchr::memchr_iter(markers::PREFIX, bytes) {
        file.extend_from_slice(&bytes[start..=prefix]);
        file.push(0);
        start = prefix + 1;
    }
    file.extend_from_slice(&bytes[start..]);
}
