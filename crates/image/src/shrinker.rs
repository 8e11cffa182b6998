//! The hot path: screenshot bytes in, model-ready bytes and their transform out.

use std::time::{Duration, Instant};

use image::RgbImage;

use super::codec::{Encoded, check_size, decode_upright};
use super::jpeg::JpegWriter;
use super::png_rows::{Inflater, PngRows};
use super::resample::{Resampler, Resize};
use super::window::Window;
use super::{Chroma, Format, ImagePath};
use optotype_base::error::Result;
use optotype_base::geom::{Captured, Delivered, Size, Transform};

/// Pushes screenshots through paths, keeping its buffers and filter weights from one to the next.
///
/// ```
/// use optotype::{Chart, ImagePath, Point, Shrinker, Spec};
///
/// let screenshot = Chart::new(&Spec::load("digits")?, "1920x1080@1".parse()?, 1, 11.0)?.png();
/// let mut path = ImagePath::default();
/// path.max_edge = Some(960);
///
/// let mut shrinker = Shrinker::new();
/// let sent = shrinker.shrink(&path, &screenshot)?;
/// let click = sent.transform().inverse().apply(Point::new(100.0, 50.0));
/// assert_eq!((click.x, click.y), (200.0, 100.0));
/// # Ok::<(), optotype::Error>(())
/// ```
#[derive(Default)]
pub struct Shrinker {
    inflater: Inflater,
    jpeg: JpegWriter,
    pub(super) window: Window,
    resamplers: Vec<Resampler>,
}

/// A screenshot after the path.
#[derive(Clone, Debug)]
pub struct Shrunk {
    #[doc(hidden)]
    pub image: Encoded,
    transform: Transform<Captured, Delivered>,
    times: StageTimes,
}

/// How long each stage took. In a sweep, decoding is shared by all paths, and a resize by those that need the same one.
#[derive(Clone, Copy, Debug, Default)]
#[non_exhaustive]
pub struct StageTimes {
    /// From the file to rows of pixels, with the search for flat areas.
    pub decode: Duration,
    /// Both passes of the filter.
    pub resize: Duration,
    /// From the resized pixels to the file.
    pub encode: Duration,
}

impl Shrunk {
    /// The encoded file.
    pub fn bytes(&self) -> &[u8] {
        &self.image.bytes
    }

    /// Its size in pixels.
    pub fn size(&self) -> Size {
        self.image.size
    }

    /// The map from the screenshot's pixels, once upright, to its pixels.
    pub fn transform(&self) -> Transform<Captured, Delivered> {
        self.transform
    }

    /// Where the time went.
    pub fn times(&self) -> StageTimes {
        self.times
    }
}

impl Shrinker {
    /// One with no buffers yet.
    pub fn new() -> Self {
        Self::default()
    }

    /// Pushes a PNG, JPEG or WebP file through a path.
    pub fn shrink(&mut self, path: &ImagePath, file: &[u8]) -> Result<Shrunk> {
        Ok(self.sweep(&[*path], file)?.remove(0))
    }

    /// Pushes a file through several paths, decoding it once.
    pub fn sweep(&mut self, paths: &[ImagePath], file: &[u8]) -> Result<Vec<Shrunk>> {
        let started = Instant::now();
        if let Some(png) = PngRows::open(file) {
            let mut resizing = self.start(paths, check_size(png.size)?, png.channels)?;
            let arrived = |window: &Window| advance(&mut self.resamplers, window, &mut resizing);
            if png
                .read(&mut self.inflater, &mut self.window, arrived)
                .is_some()
            {
                return self.encode(paths, png.size, started, &resizing);
            }
        }
        self.sweep_pixels(paths, &decode_upright(file)?, started)
    }

    #[doc(hidden)]
    pub fn sweep_pixels(
        &mut self,
        paths: &[ImagePath],
        pixels: &RgbImage,
        started: Instant,
    ) -> Result<Vec<Shrunk>> {
        let size = Size::new(pixels.width(), pixels.height());
        let mut resizing = self.start(paths, size, 3)?;
        for source in pixels.chunks_exact(size.width as usize * 3) {
            self.window.push_row(|row, _| row.copy_from_slice(source));
            advance(&mut self.resamplers, &self.window, &mut resizing);
        }
        self.encode(paths, size, started, &resizing)
    }

    /// Readies one resampler for each distinct resize, and returns a clock for each.
    fn start(&mut self, paths: &[ImagePath], size: Size, channels: usize) -> Result<Vec<Duration>> {
        paths.iter().try_for_each(ImagePath::validate)?;
        let wanted: Vec<Resize> = paths.iter().map(|path| resize_of(path, size)).collect();
        self.resamplers.retain(|kept| wanted.contains(&kept.resize));
        let mut clocks = vec![Duration::ZERO; self.resamplers.len()];
        for resize in wanted {
            if self.resamplers.iter().all(|kept| kept.resize != resize) {
                let started = Instant::now();
                self.resamplers.push(Resampler::new(resize));
                clocks.push(started.elapsed());
            }
        }
        self.window.start(
            size,
            channels,
            self.resamplers
                .iter_mut()
                .map(Resampler::start)
                .max()
                .unwrap_or(1),
        );
        Ok(clocks)
    }

    fn encode(
        &mut self,
        paths: &[ImagePath],
        size: Size,
        started: Instant,
        resizing: &[Duration],
    ) -> Result<Vec<Shrunk>> {
        let decode = started.elapsed().saturating_sub(resizing.iter().sum());
        let one = |path: &ImagePath| {
            let (wanted, started) = (resize_of(path, size), Instant::now());
            let mut made = self.resamplers.iter().zip(resizing);
            let (resampler, &resize) = made
                .find(|(made, _)| made.resize == wanted)
                .expect("each path has one");
            let image = if (path.format, path.chroma) == (Format::Jpeg, Chroma::Quarter) {
                let bytes = self.jpeg.write(
                    self.window.instructions,
                    &resampler.pixels,
                    wanted.to,
                    path.quality,
                );
                Encoded {
                    bytes: bytes.into(),
                    media_type: "image/jpeg",
                    size: wanted.to,
                }
            } else {
                path.encode(&resampler.pixels, wanted.to)?
            };
            Ok(Shrunk {
                image,
                transform: Transform::resizing(size.sides(), wanted.to.sides()),
                times: StageTimes {
                    decode,
                    resize,
                    encode: started.elapsed(),
                },
            })
        };
        paths.iter().map(one).collect()
    }
}

fn resize_of(path: &ImagePath, from: Size) -> Resize {
    Resize {
        from,
        to: path.output_size(from),
        filter: path.filter,
    }
}

fn advance(resamplers: &mut [Resampler], window: &Window, clocks: &mut [Duration]) {
    for (resampler, clock) in resamplers
        .iter_mut()
        .zip(clocks)
        .filter(|(resampler, _)| resampler.can_advance(window))
    {
        let started = Instant::now();
        resampler.advance(window);
        *clock += started.elapsed();
    }
}
