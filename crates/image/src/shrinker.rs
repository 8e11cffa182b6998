//! The hot path: screenshot bytes in, model-ready bytes and their transform out.

use std::time::{Duration, Instant};

use image::metadata::Orientation;
use image::{DynamicImage, ImageFormat, RgbImage};
use optotype_base::error::Result;
use optotype_base::finding::Finding;
use optotype_base::geom::{Captured, Delivered, Size, Transform};

use crate::decoding::decode_upright;
use crate::encoding::Encoded;
use crate::exif::orientation_in;
use crate::inflate::Inflater;
use crate::jpeg::{JpegRows, JpegWriter};
use crate::path::ImagePath;
use crate::pixels::{Pixels, check_size};
use crate::png_rows::PngRows;
use crate::png_writing::PngWriter;
use crate::resample::{Resampler, Resize};
use crate::settings::{Chroma, Format};
use crate::transparency::{self, Flattened};
use crate::window::Window;

/// Frames often come from a few screens in turn, and weights take as long as a tenth of a frame.
const MOST_IDLE: usize = 3;
/// A resampler holds its result's pixels, so a large one is not kept.
const LARGEST_IDLE_AREA: u64 = 4_000_000;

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
    png: PngWriter,
    pub(crate) window: Window,
    resamplers: Vec<TimedResampler>,
    /// Those of earlier images, the latest last.
    idle: Vec<Resampler>,
}

struct TimedResampler {
    resampler: Resampler,
    /// The time that it has spent on the current image.
    spent: Duration,
}

/// A screenshot after the path.
#[derive(Clone, Debug)]
pub struct Shrunk {
    pub(crate) image: Encoded,
    pub(crate) transparency: Option<Finding>,
    transform: Transform<Captured, Delivered>,
    times: StageTimes,
}

/// How long each stage took. In a sweep, decoding is shared by all paths, and a resize by those
/// that need the same one.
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

    /// The file's media type, such as `image/jpeg`.
    pub fn media_type(&self) -> &'static str {
        self.image.media_type
    }

    /// Its size in pixels.
    pub fn size(&self) -> Size {
        self.image.size
    }

    /// The map from the screenshot's pixels, once upright, to its pixels.
    pub fn transform(&self) -> Transform<Captured, Delivered> {
        self.transform
    }

    /// Says what was lost, if the path [drops alpha](ImagePath::drops_alpha) and that lost anything.
    pub fn transparency(&self) -> Option<&Finding> {
        self.transparency.as_ref()
    }

    /// Where the time went.
    pub fn times(&self) -> StageTimes {
        self.times
    }
}

impl Encoded {
    pub fn of(sent: &Shrunk) -> Self {
        sent.image.clone()
    }
}

impl ImagePath {
    /// Pushes a PNG, JPEG or WebP file through the path. For many files, a [`Shrinker`] is faster.
    pub fn shrink(&self, file: &[u8]) -> Result<Shrunk> {
        Shrinker::new().shrink(self, file)
    }
}

/// Pushes pixels through each path.
pub fn sweep_pixels(paths: &[ImagePath], pixels: &RgbImage) -> Result<Vec<Shrunk>> {
    Shrinker::new().sweep_pixels(paths, pixels, Instant::now())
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

    /// Pushes pixels through a path.
    ///
    /// ```
    /// use optotype::{ImagePath, PixelOrder, Pixels, Shrinker, Size};
    ///
    /// let captured = vec![255; 5632 * 768];
    /// let pixels = Pixels::with_stride(&captured, Size::new(1366, 768), PixelOrder::Bgra, 5632)?;
    /// let mut path = ImagePath::default();
    /// path.max_edge = Some(683);
    /// let sent = Shrinker::new().shrink_pixels(&path, pixels)?;
    /// assert_eq!(sent.size(), Size::new(683, 384));
    /// # Ok::<(), optotype::Error>(())
    /// ```
    pub fn shrink_pixels(&mut self, path: &ImagePath, pixels: Pixels<'_>) -> Result<Shrunk> {
        let started = Instant::now();
        let paths = [*path];
        // Nearly all are opaque, and resizing them shows it at no cost.
        self.resize_rows(&paths, pixels)?;
        let is_transparent = self.window.fourth_bytes.are_transparency(pixels);
        if is_transparent && !path.drops_alpha {
            let on_white = transparency::over_white(pixels);
            return Ok(self.sweep_flattened(&paths, &on_white, started)?.remove(0));
        }
        let mut sent = self.encode_all(&paths, pixels.size, started)?.remove(0);
        if is_transparent {
            sent.transparency = transparency::blackened(pixels);
        }
        Ok(sent)
    }

    /// Pushes a file through several paths, decoding it once.
    pub fn sweep(&mut self, paths: &[ImagePath], file: &[u8]) -> Result<Vec<Shrunk>> {
        let started = Instant::now();
        if let Some(png) = PngRows::open(file) {
            check_size(png.size)?;
            self.start(paths, png.size, png.channels)?;
            let arrived = |window: &Window| advance(&mut self.resamplers, window);
            let outcome = png.read(&mut self.inflater, &mut self.window, arrived);
            if outcome.is_some() {
                return self.encode_all(paths, png.size, started);
            }
        }
        let wants_general_codec = paths.iter().any(|path| path.as_first_released);
        if let Some(jpeg) = JpegRows::open(file).filter(|_| !wants_general_codec)
            && let Some(sent) = self.sweep_jpeg(paths, &jpeg, started)?
        {
            return Ok(sent);
        }
        let mut sent = Vec::new();
        for alike in paths.chunk_by(|one, next| one.drops_alpha == next.drops_alpha) {
            let decoded = decode_upright(file, alike[0].drops_alpha)?;
            sent.extend(self.sweep_flattened(alike, &decoded, started)?);
        }
        Ok(sent)
    }

    fn sweep_flattened(
        &mut self,
        paths: &[ImagePath],
        image: &Flattened,
        started: Instant,
    ) -> Result<Vec<Shrunk>> {
        let mut sent = self.sweep_pixels(paths, &image.pixels, started)?;
        for shrunk in &mut sent {
            shrunk.transparency = image.loss.clone();
        }
        Ok(sent)
    }

    /// As [`Self::sweep`], for pixels whose decoding began at `started`.
    fn sweep_pixels(
        &mut self,
        paths: &[ImagePath],
        pixels: &RgbImage,
        started: Instant,
    ) -> Result<Vec<Shrunk>> {
        let pixels = Pixels::of(pixels);
        self.resize_rows(paths, pixels)?;
        self.encode_all(paths, pixels.size, started)
    }

    /// Ignores any fourth byte.
    fn resize_rows(&mut self, paths: &[ImagePath], pixels: Pixels<'_>) -> Result<()> {
        self.start(paths, pixels.size, pixels.order.channels())?;
        for source in pixels.rows() {
            self.window.push_row(|row, _| row.copy_from_slice(source));
            advance(&mut self.resamplers, &self.window);
        }
        // The filter treats all channels alike, so only the fewer pixels need be put in order.
        if pixels.order.starts_with_blue() {
            for timed in &mut self.resamplers {
                let (resized, _) = timed.resampler.pixels().as_chunks_mut::<3>();
                resized.iter_mut().for_each(|pixel| pixel.swap(0, 2));
            }
        }
        Ok(())
    }

    /// `None` if the file is for the general decoder after all.
    fn sweep_jpeg(
        &mut self,
        paths: &[ImagePath],
        jpeg: &JpegRows<'_>,
        started: Instant,
    ) -> Result<Option<Vec<Shrunk>>> {
        let size = jpeg.size();
        check_size(size)?;
        let orientation = orientation_in(jpeg.exif());
        if orientation == Orientation::NoTransforms {
            self.start(paths, size, 3)?;
            let arrived = |window: &Window| advance(&mut self.resamplers, window);
            let outcome = jpeg.read(&mut self.window, arrived);
            return outcome
                .map(|()| self.encode_all(paths, size, started))
                .transpose();
        }
        // Rows cannot be turned one at a time.
        let Some(stored) = jpeg.read_whole(&mut self.window) else {
            return Ok(None);
        };
        let mut image = DynamicImage::from(stored);
        image.apply_orientation(orientation);
        self.sweep_pixels(paths, &image.into_rgb8(), started)
            .map(Some)
    }

    /// Readies one resampler for each distinct resize, and the window that they read from.
    fn start(&mut self, paths: &[ImagePath], size: Size, channels: usize) -> Result<()> {
        paths.iter().try_for_each(ImagePath::validate)?;
        let wanted: Vec<Resize> = paths.iter().map(|path| Resize::of(path, size)).collect();
        self.idle
            .extend(self.resamplers.drain(..).map(|timed| timed.resampler));
        for resize in wanted {
            if resampler_for(&mut self.resamplers, resize).is_none() {
                let started = Instant::now();
                let kept = self
                    .idle
                    .extract_if(.., |idle| idle.resize == resize)
                    .next();
                let resampler = kept.unwrap_or_else(|| Resampler::new(resize));
                let spent = started.elapsed();
                self.resamplers.push(TimedResampler { resampler, spent });
            }
        }
        self.idle
            .retain(|idle| idle.resize.to.area() <= LARGEST_IDLE_AREA);
        self.idle.drain(..self.idle.len().saturating_sub(MOST_IDLE));
        let rows_needed = self
            .resamplers
            .iter()
            .map(|timed| timed.resampler.rows_needed())
            .max();
        self.window.start(size, channels, rows_needed.unwrap_or(1));
        for timed in &mut self.resamplers {
            timed.resampler.restart(&self.window);
        }
        Ok(())
    }

    /// Encodes each path's resized pixels, once every row of the `source` has been read.
    fn encode_all(
        &mut self,
        paths: &[ImagePath],
        source: Size,
        started: Instant,
    ) -> Result<Vec<Shrunk>> {
        // Decoding and resizing take turns, so decoding gets the time that is left over.
        let resizing = self.resamplers.iter().map(|timed| timed.spent).sum();
        let decoding = started.elapsed().saturating_sub(resizing);
        paths
            .iter()
            .map(|path| self.encode(path, source, decoding))
            .collect()
    }

    fn encode(&mut self, path: &ImagePath, source: Size, decoding: Duration) -> Result<Shrunk> {
        let resize = Resize::of(path, source);
        let started = Instant::now();
        let timed = resampler_for(&mut self.resamplers, resize).expect("each path has one");
        let pixels = timed.resampler.pixels();
        let instructions = self.window.instructions;
        let size = resize.to;
        let image = match path.format {
            Format::Jpeg if path.chroma == Chroma::Quarter => {
                let bytes = self.jpeg.write(instructions, pixels, size, path.quality);
                Encoded::new(bytes, ImageFormat::Jpeg, size)
            }
            Format::Png if !path.as_first_released => {
                let bytes = self.png.write(instructions, pixels, size);
                Encoded::new(bytes, ImageFormat::Png, size)
            }
            _ => path.encode(pixels, size)?,
        };
        Ok(Shrunk {
            image,
            transparency: None,
            transform: Transform::resizing(source.sides(), resize.to.sides()),
            times: StageTimes {
                decode: decoding,
                resize: timed.spent,
                encode: started.elapsed(),
            },
        })
    }
}

fn resampler_for(resamplers: &mut [TimedResampler], resize: Resize) -> Option<&mut TimedResampler> {
    resamplers
        .iter_mut()
        .find(|timed| timed.resampler.resize == resize)
}

/// Lets each resampler use the rows that have arrived.
fn advance(resamplers: &mut [TimedResampler], window: &Window) {
    for timed in resamplers {
        // Most rows complete no resized row, and then the clock is not read.
        if timed.resampler.can_advance(window) {
            let started = Instant::now();
            timed.resampler.advance(window);
            timed.spent += started.elapsed();
        }
    }
}
