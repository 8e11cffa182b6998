//! The hot path: screenshot bytes in, model-ready bytes and their transform out.

use std::time::Instant;

use image::metadata::Orientation;
use image::{DynamicImage, RgbImage};
use optotype_base::error::Result;
use optotype_base::geom::Size;

use crate::decoding::decode_upright;
use crate::exif::orientation_in;
use crate::inflate::{Band, Inflater};
use crate::jpeg::{JpegFile, JpegRows};
use crate::path::ImagePath;
use crate::pixels::{Pixels, check_size};
use crate::png_rows::PngRows;
use crate::resample::draft_scale;
use crate::rows::Rows;
use crate::shrunk::Shrunk;
use crate::stages::{Job, Overlap, Stages};
use crate::transparency::{self, Flattened};

/// Pushes screenshots through paths, keeping its buffers and filter weights from one to the next.
///
/// If a second core is free, a thread on it shares the work, and ends with the call. The bytes are
/// the same either way.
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
    pub(crate) stages: Stages,
    pub(crate) overlap: Overlap,
}

impl ImagePath {
    /// Pushes a PNG, JPEG or WebP file through the path. For many files, a [`Shrinker`] is faster.
    pub fn shrink(&self, file: &[u8]) -> Result<Shrunk> {
        Shrinker::new().shrink(self, file)
    }
}

/// Pushes pixels through each path.
pub fn sweep_pixels(paths: &[ImagePath], pixels: &RgbImage) -> Result<Vec<Shrunk>> {
    Shrinker::new().sweep_pixels(paths, Pixels::of(pixels), Instant::now())
}

impl Shrinker {
    /// One with no buffers yet.
    pub fn new() -> Self {
        Self::default()
    }

    /// One that never starts a thread, for a caller that has its own work for every core.
    pub fn on_one_thread() -> Self {
        Self {
            overlap: Overlap::Never,
            ..Self::default()
        }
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
        let mut sent = self.sweep_pixels(&paths, pixels, started)?.remove(0);
        if !self.stages.window.fourth_bytes.are_transparency(pixels) {
            return Ok(sent);
        }
        if path.drops_alpha {
            sent.transparency = transparency::blackened(pixels);
            return Ok(sent);
        }
        let on_white = transparency::over_white(pixels);
        Ok(self.sweep_flattened(&paths, &on_white, started)?.remove(0))
    }

    /// Pushes a file through several paths, decoding it once.
    pub fn sweep(&mut self, paths: &[ImagePath], file: &[u8]) -> Result<Vec<Shrunk>> {
        let started = Instant::now();
        if let Some(png) = PngRows::open(file)
            && let Some(sent) = self.sweep_png(paths, &png, started)?
        {
            return Ok(sent);
        }
        let wants_general_codec = paths.iter().any(|path| path.as_first_released);
        if let Some(jpeg) = JpegFile::parse(file).filter(|_| !wants_general_codec)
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
        let mut sent = self.sweep_pixels(paths, Pixels::of(&image.pixels), started)?;
        for shrunk in &mut sent {
            shrunk.transparency = image.loss.clone();
        }
        Ok(sent)
    }

    /// For pixels whose decoding began at `started`. It ignores any fourth byte.
    fn sweep_pixels(
        &mut self,
        paths: &[ImagePath],
        pixels: Pixels<'_>,
        started: Instant,
    ) -> Result<Vec<Shrunk>> {
        let job = self.job(paths, pixels.size, started);
        let sent = self.stages.run(job, &pixels, |()| None)?;
        Ok(sent.expect("pixels in memory are all there"))
    }

    /// `None` if the file is for the general decoder after all.
    fn sweep_png(
        &mut self,
        paths: &[ImagePath],
        png: &PngRows<'_>,
        started: Instant,
    ) -> Result<Option<Vec<Shrunk>>> {
        check_size(png.size())?;
        let job = self.job(paths, png.size(), started);
        if job.is_overlapped {
            let unpack = self.inflater.by_bands(&png.deflated);
            return self.stages.run(job, png, unpack);
        }
        let mut whole = self.inflater.at_once(&png.deflated).map(Band::Borrowed);
        let unpack = |band: &mut _| whole.take().map(|whole| *band = whole);
        self.stages.run(job, png, unpack)
    }

    /// Likewise.
    fn sweep_jpeg(
        &mut self,
        paths: &[ImagePath],
        jpeg: &JpegFile<'_>,
        mut started: Instant,
    ) -> Result<Option<Vec<Shrunk>>> {
        check_size(jpeg.size)?;
        let orientation = orientation_in(jpeg.exif);
        if orientation != Orientation::NoTransforms {
            // Rows cannot be turned one at a time.
            let Some(stored) = JpegRows::new(jpeg, 1).read_whole(&mut self.stages.window) else {
                return Ok(None);
            };
            let mut image = DynamicImage::from(stored);
            image.apply_orientation(orientation);
            let upright = image.into_rgb8();
            return (self.sweep_pixels(paths, Pixels::of(&upright), started)).map(Some);
        }
        paths.iter().try_for_each(ImagePath::validate)?;
        let scale_of = |path: &ImagePath| draft_scale(path, jpeg.size);
        let mut sent = Vec::new();
        for alike in paths.chunk_by(|one, next| scale_of(one) == scale_of(next)) {
            let rows = JpegRows::new(jpeg, scale_of(&alike[0]));
            let unpack = rows.unpacker(self.stages.window.instructions);
            let job = self.job(alike, jpeg.size, started);
            let Some(more) = self.stages.run(job, &rows, unpack)? else {
                return Ok(None);
            };
            sent.extend(more);
            started = Instant::now();
        }
        Ok(Some(sent))
    }

    fn job<'a>(&self, paths: &'a [ImagePath], size: Size, started: Instant) -> Job<'a> {
        Job {
            paths,
            started,
            is_overlapped: self.overlap.suits(size),
        }
    }
}
