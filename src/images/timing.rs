//! Times the stages of many paths on one file, without decoding it again for each.

use image::{DynamicImage, ImageFormat};
use optotype_base::error::Result;
use optotype_base::geom::Size;
use optotype_image::{ImagePath, PixelOrder, Pixels, Shrinker, Shrunk, StageTimes};

pub struct Timed {
    pub path: ImagePath,
    pub sent: Shrunk,
    pub rounds: Vec<StageTimes>,
}

/// Each path is timed alone, on one thread, after a run that warms its buffers.
///
/// Where the paths decode the file alike, the first is timed whole, and the rest from the decoded
/// pixels, with its times for decoding.
pub fn time_paths(file: &[u8], paths: &[ImagePath], rounds: u16) -> Result<Vec<Timed>> {
    let time_whole = |&path| time(path, rounds, |shrinker| shrinker.shrink(&path, file));
    let Some((first, others)) = paths.split_first() else {
        return Ok(Vec::new());
    };
    let mut timings = vec![time_whole(first)?];
    // How a JPEG is decoded may depend on the path.
    let decoded = image::load_from_memory_with_format(file, ImageFormat::Png).ok();
    // Stored pixels do not stand for a file that is turned as it is read.
    let stand_for_file = |pixels: &Pixels<'_>| {
        let sent = Shrinker::new().shrink_pixels(first, *pixels);
        sent.is_ok_and(|sent| sent.bytes() == timings[0].sent.bytes())
    };
    let pixels = decoded.as_ref().and_then(pixels_of).filter(stand_for_file);
    for path in others {
        let Some(pixels) = pixels else {
            timings.push(time_whole(path)?);
            continue;
        };
        let mut timed = time(*path, rounds, |it| it.shrink_pixels(path, pixels))?;
        for (times, whole) in timed.rounds.iter_mut().zip(&timings[0].rounds) {
            times.decode = whole.decode;
        }
        timings.push(timed);
    }
    Ok(timings)
}

/// With the file's own number of channels, on which the time of a resize depends.
fn pixels_of(image: &DynamicImage) -> Option<Pixels<'_>> {
    let order = match image {
        DynamicImage::ImageRgb8(_) => PixelOrder::Rgb,
        DynamicImage::ImageRgba8(_) => PixelOrder::Rgba,
        _ => return None,
    };
    let size = Size::new(image.width(), image.height());
    Pixels::new(image.as_bytes(), size, order).ok()
}

fn time(
    path: ImagePath,
    rounds: u16,
    shrink: impl Fn(&mut Shrinker) -> Result<Shrunk>,
) -> Result<Timed> {
    let mut shrinker = Shrinker::on_one_thread();
    let sent = shrink(&mut shrinker)?;
    let rounds = (0..rounds).map(|_| Ok(shrink(&mut shrinker)?.times()));
    Ok(Timed {
        path,
        sent,
        rounds: rounds.collect::<Result<_>>()?,
    })
}

#[cfg(test)]
mod tests {
    use std::time::Duration;

    use image::{Rgb, RgbImage};
    use optotype_image::encode_png;

    use super::*;

    #[test]
    fn paths_that_decode_alike_share_each_rounds_decoding() {
        let pixels = RgbImage::from_fn(120, 90, |x, y| Rgb([x as u8, y as u8, (x * y) as u8]));
        let file = encode_png(&pixels).bytes;
        let paths = [40, 80].map(|edge| {
            let mut path = ImagePath::default();
            path.max_edge = Some(edge);
            path
        });
        let timings = time_paths(&file, &paths, 3).unwrap();
        let decoding = |path: usize| -> Vec<Duration> {
            let rounds = timings[path].rounds.iter();
            rounds.map(|times| times.decode).collect()
        };
        assert_eq!(decoding(0).len(), 3);
        assert_eq!(decoding(0), decoding(1));
        for (timed, path) in timings.iter().zip(paths) {
            assert_eq!(timed.sent.bytes(), path.shrink(&file).unwrap().bytes());
        }
    }
}
