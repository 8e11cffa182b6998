use proptest::prelude::*;

use super::support::{PngStyle, ROW_FILTERS, lossless, pixels_of, scene};
use crate::Filter;
use crate::inflate::{Band, Deflated, Inflater};
use crate::png_rows::PngRows;
use crate::rows::Rows;
use crate::window::Window;

#[test]
fn a_png_of_many_chunks_is_read_by_rows() {
    for (seed, row_filter) in (0..).zip(ROW_FILTERS) {
        let pixels = scene(700, 500, seed);
        let style = PngStyle {
            has_alpha: seed % 2 == 0,
            row_filter,
            chunk_bytes: 8192,
        };
        let file = style.write(&pixels);

        let rows = PngRows::open(&file).unwrap();
        let mut inflater = Inflater::default();
        let inflated = inflater.at_once(&rows.deflated).unwrap();
        let mut window = Window::default();
        window.start(rows.size(), rows.channels(), 1);
        let outcome = rows.read(|_| Some(Band::Borrowed(inflated)), &mut window, |_| {});
        assert_eq!(outcome, Some(()));

        let sent = lossless(700, Filter::Lanczos).shrink(&file).unwrap();
        assert!(pixels_of(&sent) == pixels);
    }
}

proptest! {
    #[test]
    fn a_stream_gives_every_row_only_if_inflating_at_once_does(
        seed: u64,
        width in 1..90u32,
        rows_expected in 38..43usize,
        bytes_lost in 0..9usize,
    ) {
        let rows = scene(width, 40, seed).into_raw();
        let mut zlib = vec![0; 2 * rows.len() + 64];
        let length = libdeflater::Compressor::default().zlib_compress(&rows, &mut zlib).unwrap();
        let deflated = Deflated {
            chunks: zlib[..length - bytes_lost].chunks(100).collect(),
            stride: width as usize * 3,
            rows: rows_expected,
        };
        let mut inflater = Inflater::default();
        let at_once = inflater.at_once(&deflated).map(<[u8]>::to_vec);
        let mut unpack = inflater.by_bands(&deflated);
        let mut band = Band::default();
        let mut streamed = Vec::new();
        while unpack(&mut band).is_some() {
            streamed.extend_from_slice(&band);
        }
        let is_whole = streamed.len() == deflated.stride * rows_expected;
        prop_assert!(is_whole.then_some(streamed) == at_once);
    }

    #[test]
    fn a_damaged_png_is_refused_or_read_right(
        seed: u64,
        share_before_damage in 0.0..1.0,
        cut_short: bool,
        bit in 0..8u8,
    ) {
        let pixels = scene(90, 70, seed);
        let style = PngStyle {
            has_alpha: false,
            row_filter: png::Filter::Adaptive,
            chunk_bytes: 200,
        };
        let mut file = style.write(&pixels);
        let place = (share_before_damage * file.len() as f64) as usize;
        if cut_short {
            file.truncate(place);
        } else {
            file[place] ^= 1 << bit;
        }
        if let Ok(sent) = lossless(90, Filter::Lanczos).shrink(&file) {
            prop_assert!(pixels_of(&sent) == pixels);
        }
    }
}
