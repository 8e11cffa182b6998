//! Sends a user's screenshots through each path, and makes the rows that record them.

use std::time::{Duration, Instant};

use optotype_base::error::{Error, Result};
use optotype_base::geom::{Captured, Delivered, Size, Transform};
use optotype_image::{Encoded, ImagePath, Shrinker, decode, encode_png_quickly};

use super::Scene;
use crate::calibrate::rows::ImageRow;
use crate::calibrate::rows::item::SentItem;
use crate::stack::delivery::Delivery;
use crate::stack::through;

/// A row, and what is stored with it.
pub struct MadeImage {
    pub row: ImageRow,
    /// Its own image, and then those of its items.
    pub files: Vec<Encoded>,
    pub to_image: Transform<Captured, Delivered>,
}

pub struct Sender<'a> {
    pub delivery: Delivery,
    pub paths: &'a [ImagePath],
    pub command_timeout: Duration,
}

struct SentImage {
    image: Encoded,
    seconds: f64,
}

impl Sender<'_> {
    /// Puts a page in place of the chart that took each path, whose geometry was measured.
    pub fn replace_charts(
        &self,
        made: &mut [MadeImage],
        read: &Scene,
        asked: &[Scene],
    ) -> Result<()> {
        for (made, sent) in made.iter_mut().zip(self.send(read)?) {
            made.expect_size_of(&sent.image)?;
            let (lines, bounds): (_, Vec<_>) = read.strings.iter().cloned().unzip();
            let row = &mut made.row;
            row.chart_lines = std::mem::replace(&mut row.lines, lines);
            row.line_bounds = bounds
                .iter()
                .map(|it| made.to_image.apply_rect(it))
                .collect();
            row.file = sent.image.file_name();
            row.info = decode(&sent.image.bytes)?.1;
            row.path_seconds = sent.seconds;
            made.files = vec![sent.image];
        }
        for scene in asked {
            for (made, sent) in made.iter_mut().zip(self.send(scene)?) {
                made.expect_size_of(&sent.image)?;
                made.add_items(scene, sent.image);
            }
        }
        Ok(())
    }

    /// A labelled screenshot at each of these settings.
    pub fn labelled(
        &self,
        number: usize,
        settings: &[usize],
        scene: &Scene,
    ) -> Result<Vec<MadeImage>> {
        let source = Size::new(scene.pixels.width(), scene.pixels.height());
        let mut all = Vec::new();
        for (&setting, sent) in settings.iter().zip(self.send(scene)?) {
            if self.delivery != Delivery::OurPath {
                expect_same_shape(source, sent.image.size)?;
            }
            let row = ImageRow {
                chart: number,
                setting,
                file: sent.image.file_name(),
                info: decode(&sent.image.bytes)?.1,
                path_seconds: sent.seconds,
                markers: Vec::new(),
                found: Vec::new(),
                lines: Vec::new(),
                line_bounds: Vec::new(),
                to_screen: None,
                chart_lines: Vec::new(),
                items: Vec::new(),
                lost_to_transparency: false,
            };
            let mut made = MadeImage {
                row,
                files: Vec::new(),
                to_image: Transform::resizing(source.sides(), sent.image.size.sides()),
            };
            made.add_items(scene, sent.image);
            all.push(made);
        }
        Ok(all)
    }

    fn send(&self, scene: &Scene) -> Result<Vec<SentImage>> {
        let Delivery::Command(command) = &self.delivery else {
            let shrunk = Shrinker::new().sweep_pixels(self.paths, &scene.pixels, Instant::now())?;
            let sent = shrunk.into_iter().map(|shrunk| {
                let times = shrunk.times();
                SentImage {
                    image: shrunk.image,
                    seconds: (times.decode + times.resize + times.encode).as_secs_f64(),
                }
            });
            return Ok(sent.collect());
        };
        let screenshot = encode_png_quickly(&scene.pixels);
        let by_command = |path| {
            let started = Instant::now();
            let image = through::apply(command, self.command_timeout, &screenshot, path)?;
            let seconds = started.elapsed().as_secs_f64();
            Ok(SentImage { image, seconds })
        };
        self.paths.iter().map(by_command).collect()
    }
}

impl MadeImage {
    fn add_items(&mut self, scene: &Scene, image: Encoded) {
        self.row
            .items
            .extend(scene.items.iter().map(|item| SentItem {
                item: item.mapped(&self.to_image),
                file: image.file_name(),
                sent: image.size,
            }));
        self.files.push(image);
    }

    fn expect_size_of(&self, page: &Encoded) -> Result<()> {
        if page.size == self.row.info.size {
            return Ok(());
        }
        Err(Error::Unavailable(format!(
            "the command made a page {} and a chart {}, so nothing on the page can be placed; \
             give it a fixed size",
            page.size, self.row.info.size
        )))
    }
}

/// With no markers to measure by, a command's image is taken to be the whole screenshot.
fn expect_same_shape(source: Size, sent: Size) -> Result<()> {
    const ROUNDING_PX: f64 = 2.0;
    let scale = f64::from(sent.long_edge()) / f64::from(source.long_edge());
    let is_off =
        |axis: usize| (source.sides()[axis] * scale - sent.sides()[axis]).abs() > ROUNDING_PX;
    if is_off(0) || is_off(1) {
        return Err(Error::Unavailable(format!(
            "the command made a screenshot of {source} into {sent}, so its labels cannot be placed; \
             use one that keeps the shape, or a --path"
        )));
    }
    Ok(())
}
