use std::panic::catch_unwind;
use std::sync::mpsc::channel;

use proptest::prelude::*;
use proptest::sample::select;

use super::support::{PngStyle, ROW_FILTERS, jpeg_of, scene};
use crate::relay::Relay;
use crate::stages::Overlap;
use crate::{Chroma, Fit, Format, ImagePath, Shrinker};

/// The bytes of each path's file, or the error.
fn outcome(
    shrinker: &mut Shrinker,
    paths: &[ImagePath],
    file: &[u8],
) -> Result<Vec<Vec<u8>>, String> {
    let swept = shrinker
        .sweep(paths, file)
        .map_err(|error| error.to_string())?;
    Ok(swept.iter().map(|sent| sent.bytes().to_vec()).collect())
}

#[test]
fn a_panic_on_the_helper_reaches_the_caller_and_does_not_leave_it_waiting() {
    let outcome = catch_unwind(|| {
        let (began, has_begun) = channel();
        let mut unpack = |(): &mut ()| {
            began.send(()).unwrap();
            panic!("on the helper");
        };
        Relay::new(&mut unpack, &mut |_| {}).run(true, |relay| {
            has_begun.recv().unwrap();
            relay.next_band(None)
        })
    });
    assert!(outcome.is_err());
}

prop_compose! {
    fn any_path()(
        edge in prop_oneof![1..30u32, 1..200u32],
        format in select(&[Format::Jpeg, Format::Png]),
        fit in select(&[Fit::Truncate, Fit::Thumbnail]),
        chroma in select(&[Chroma::Quarter, Chroma::Full]),
    ) -> ImagePath {
        ImagePath { max_edge: Some(edge), format, fit, chroma, ..ImagePath::default() }
    }
}

prop_compose! {
    /// Some have lost a byte.
    fn any_file()(
        width in 5..120u32,
        height in 1..250u32,
        seed: u64,
        is_png: bool,
        has_alpha: bool,
        row_filter in select(&ROW_FILTERS),
        loss in prop::option::weighted(0.2, any::<prop::sample::Index>()),
    ) -> Vec<u8> {
        let pixels = scene(width, height, seed);
        let mut file = if is_png {
            PngStyle { has_alpha, row_filter, chunk_bytes: 500 }.write(&pixels)
        } else {
            jpeg_of(&pixels, 90, Chroma::Quarter)
        };
        if let Some(place) = loss {
            file.remove(place.index(file.len()));
        }
        file
    }
}

proptest! {
    #[test]
    fn two_threads_give_what_one_does_whatever_they_did_before(
        files in prop::collection::vec(any_file(), 1..4),
        paths in prop::collection::vec(any_path(), 1..4),
    ) {
        let mut on_two = Shrinker::new();
        on_two.overlap = Overlap::Always;
        for file in files {
            let expected = outcome(&mut Shrinker::on_one_thread(), &paths, &file);
            prop_assert!(outcome(&mut on_two, &paths, &file) == expected);
        }
    }
}
