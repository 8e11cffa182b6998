//! Makes the rows that record a run's images: of a chart, a page or a labelled screenshot.

use optotype_base::error::{Error, Result};
use optotype_base::geom::{Captured, Delivered, MapsRects, OnScreen, Size, Transform};
use optotype_chart::observer::Inspection;
use optotype_chart::observer::line_reading;
use optotype_chart::target::Chart;
use optotype_image::{Encoded, ImageInfo, decode};

use super::scene::Scene;
use crate::calibrate::rows::ImageRow;
use crate::calibrate::rows::item::SentItem;
use crate::stack::delivery::SentImage;

/// A row, and what is stored with it.
pub struct MadeImage {
    pub row: ImageRow,
    /// Its own image, and then the others that its row names.
    pub files: Vec<Encoded>,
    to_image: Transform<Captured, Delivered>,
}

/// The numbers of an image's chart and of its setting.
type ImageKey = (usize, usize);

impl MadeImage {
    fn new(
        (chart, setting): ImageKey,
        sent: SentImage,
        info: ImageInfo,
        to_image: Transform<Captured, Delivered>,
    ) -> Self {
        let row = ImageRow {
            chart,
            setting,
            file: sent.image.file_name(),
            info,
            path_seconds: sent.seconds,
            markers: Vec::new(),
            found: Vec::new(),
            lines: Vec::new(),
            line_bounds: Vec::new(),
            to_screen: None,
            chart_lines: Vec::new(),
            unreadable: Vec::new(),
            items: Vec::new(),
            original: None,
            lost_to_transparency: false,
        };
        Self {
            row,
            files: vec![sent.image],
            to_image,
        }
    }

    /// `to_screen` is as measured, for another program's image.
    pub fn of_chart(
        key: ImageKey,
        chart: &Chart,
        sent: SentImage,
        seen: Inspection,
        to_image: Transform<Captured, Delivered>,
        to_screen: Option<Transform<Delivered, OnScreen>>,
    ) -> Self {
        let mut made = Self::new(key, sent, seen.image, to_image);
        let row = &mut made.row;
        let readable = chart.lines().len() - chart.identity.layout.unreadable_rows();
        let (lines, unreadable) = chart.lines().split_at(readable);
        row.unreadable = unreadable.iter().map(|line| line.text.clone()).collect();
        for (number, (drawn, slot)) in lines.iter().zip(&chart.slots).enumerate() {
            let read = seen.lines.get(number).and_then(|line| line.read.clone());
            row.lines
                .push(line_reading(drawn.text.clone(), drawn.pt, read));
            row.line_bounds.push(to_image.apply_rect(&slot.bounds));
        }
        row.markers = Vec::from_iter(chart.markers().iter().map(|it| it.mapped(&to_image)));
        row.found = seen.markers;
        row.to_screen = to_screen;
        made
    }

    /// The image is taken to be the whole of the scene.
    pub fn of_scene(key: ImageKey, scene: &Scene, sent: SentImage) -> Result<Self> {
        let info = decode(&sent.image.bytes)?.1;
        let to_image = Transform::resizing(scene.size().sides(), sent.image.size.sides());
        let mut made = Self::new(key, sent, info, to_image);
        made.record(scene);
        Ok(made)
    }

    /// Puts a page in place of the chart that took the same path, whose geometry was measured.
    pub fn replace_chart(&mut self, page: &Scene, sent: SentImage) -> Result<()> {
        self.expect_size_of(&sent.image)?;
        let row = &mut self.row;
        row.chart_lines = std::mem::take(&mut row.lines);
        row.file = sent.image.file_name();
        row.info = decode(&sent.image.bytes)?.1;
        row.path_seconds = sent.seconds;
        self.files = vec![sent.image];
        self.record(page);
        Ok(())
    }

    fn record(&mut self, scene: &Scene) {
        let (lines, bounds): (_, Vec<_>) = scene.strings.iter().cloned().unzip();
        let row = &mut self.row;
        row.lines = lines;
        row.line_bounds = Vec::from_iter(bounds.iter().map(|it| self.to_image.apply_rect(it)));
        row.unreadable.clone_from(&scene.unreadable);
        row.original = scene.original.as_ref().map(Encoded::file_name);
        self.place_items(scene, &self.files[0].clone());
        self.files.extend(scene.original.clone());
    }

    /// Adds another screenshot of the page, with its questions.
    pub fn add_items(&mut self, scene: &Scene, image: Encoded) -> Result<()> {
        self.expect_size_of(&image)?;
        self.place_items(scene, &image);
        self.files.push(image);
        Ok(())
    }

    fn place_items(&mut self, scene: &Scene, image: &Encoded) {
        let items = scene.items.iter().map(|item| SentItem {
            item: item.mapped(&self.to_image),
            file: image.file_name(),
            sent: image.size,
        });
        self.row.items.extend(items);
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
pub fn expect_same_shape(source: Size, sent: Size) -> Result<()> {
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
