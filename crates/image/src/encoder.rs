//! Encodes one path's image, as far as its format allows while the strips are still arriving.

use std::time::{Duration, Instant};

use image::ImageFormat;
use optotype_base::error::Result;
use optotype_base::geom::Size;

use crate::encoding::Encoded;
use crate::jpeg::JpegWriter;
use crate::path::ImagePath;
use crate::png_writing::PngWriter;
use crate::settings::{Chroma, Format};
use crate::vectors::Instructions;

pub(crate) struct Encoder {
    /// The place, among a sweep's distinct resizes, of the one that it takes strips from.
    pub resize: usize,
    pub spent: Duration,
    path: ImagePath,
    size: Size,
    writer: Writer,
}

enum Writer {
    Jpeg(Box<JpegWriter>),
    Png(PngWriter),
    /// The general encoders take a whole image.
    General(Vec<u8>),
}

impl Encoder {
    /// It takes over the buffers of an `earlier` one of the same kind.
    pub fn new(path: ImagePath, resize: usize, size: Size, earlier: Option<Self>) -> Self {
        let earlier = earlier.map(|earlier| earlier.writer);
        let writer = match path.format {
            Format::Jpeg if path.chroma == Chroma::Quarter => {
                let mut jpeg = match earlier {
                    Some(Writer::Jpeg(jpeg)) => jpeg,
                    _ => Box::default(),
                };
                jpeg.start(size, path.quality);
                Writer::Jpeg(jpeg)
            }
            Format::Png if !path.as_first_released => {
                let mut png = match earlier {
                    Some(Writer::Png(png)) => png,
                    _ => PngWriter::default(),
                };
                png.start(size);
                Writer::Png(png)
            }
            _ => Writer::General(Vec::with_capacity(size.area() as usize * 3)),
        };
        Self {
            resize,
            spent: Duration::ZERO,
            path,
            size,
            writer,
        }
    }

    pub fn add_strip(&mut self, instructions: Instructions, rgb: &[u8]) {
        let started = Instant::now();
        match &mut self.writer {
            Writer::Jpeg(jpeg) => jpeg.add_strip(instructions, rgb),
            Writer::Png(png) => png.add_strip(instructions, rgb),
            Writer::General(whole) => whole.extend_from_slice(rgb),
        }
        self.spent += started.elapsed();
    }

    pub fn finish(&mut self) -> Result<Encoded> {
        let started = Instant::now();
        let size = self.size;
        let image = match &mut self.writer {
            Writer::Jpeg(jpeg) => Encoded::new(jpeg.finish(), ImageFormat::Jpeg, size),
            Writer::Png(png) => Encoded::new(png.finish(), ImageFormat::Png, size),
            Writer::General(whole) => self.path.encode(&std::mem::take(whole), size)?,
        };
        self.spent += started.elapsed();
        Ok(image)
    }
}
