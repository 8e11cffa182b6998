//! Writes baseline 4:2:0 JPEG with optimised tables, byte for byte as libjpeg does.

use optotype_base::geom::Size;

use super::blocks::Quantiser;
use super::huffman::{Code, Table};
use super::markers;
use super::quantisation;
use super::tokens::{SYMBOLS_PER_TABLE, Token, Tokens};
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

#[derive(Default)]
pub(crate) struct JpegWriter {
    /// The tables depend on the whole image, so its symbols wait here.
    tokens: Tokens,
}

impl JpegWriter {
    pub fn write(
        &mut self,
        instructions: Instructions,
        rgb: &[u8],
        size: Size,
        quality: u8,
    ) -> Vec<u8> {
        let steps: Vec<u8> = quantisation::steps(quality).collect();
        let step_tables = [&steps[..64], &steps[64..]];
        let quantisers = step_tables.map(Quantiser::new);
        let tokens = &mut self.tokens;
        with_vectors!(instructions, |vectors| {
            tokens.read_image(vectors, rgb, size, &quantisers)
        });
        let counts = tokens.symbol_counts();
        let tables: Vec<Table> = counts
            .chunks(SYMBOLS_PER_TABLE)
            .map(Table::for_counts)
            .collect();

        let mut file = Vec::with_capacity(tokens.as_slice().len() + 1024);
        file.extend([markers::PREFIX, markers::START_OF_IMAGE]);
        write_headers(&mut file, size, step_tables, &tables);
        write_scan(&mut file, tokens.as_slice(), &tables);
        file.extend([markers::PREFIX, markers::END_OF_IMAGE]);
        file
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

fn write_scan(file: &mut Vec<u8>, tokens: &[Token], tables: &[Table]) {
    let codes: Vec<Code> = tables.iter().flat_map(|table| table.codes).collect();
    // The lowest `pending_length` bits of `pending` are still to be written.
    let mut pending = 0u64;
    let mut pending_length = 0;
    for token in tokens {
        let code = codes[usize::from(token.symbol)];
        pending = pending << code.length | u64::from(code.bits);
        pending = pending << token.value_length() | u64::from(token.value_bits);
        pending_length += u16::from(code.length) + token.value_length();
        if pending_length >= 32 {
            pending_length -= 32;
            let word = (pending >> pending_length) as u32;
            write_stuffed(file, &word.to_be_bytes());
        }
    }
    // The last byte is filled with ones.
    let last_word = ((pending << 32 | u64::from(u32::MAX)) >> pending_length) as u32;
    let bytes_left = usize::from(pending_length).div_ceil(8);
    write_stuffed(file, &last_word.to_be_bytes()[..bytes_left]);
}

/// A zero follows each byte that would start a marker.
#[inline(always)]
fn write_stuffed(file: &mut Vec<u8>, bytes: &[u8]) {
    if bytes.iter().all(|&byte| byte != markers::PREFIX) {
        file.extend_from_slice(bytes);
        return;
    }
    for &byte in bytes {
        file.push(byte);
        if byte == markers::PREFIX {
            file.push(0);
        }
    }
}
