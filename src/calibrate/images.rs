//! Makes, inspects and stores a run's images, by whichever [`Delivery`] it has.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;
use std::time::{Duration, Instant};

use optotype_base::error::Result;
use optotype_base::geom::{Captured, Delivered, OnScreen, Transform};
use optotype_chart::observer::{Inspection, LineReading, inspect};
use optotype_chart::screen::Screen;
use optotype_chart::target::Chart;
use optotype_image::{Encoded, ImagePath, Shrinker, encode_png_quickly};
use rayon::prelude::*;

use super::analysis::pending::{POINTED_CHARTS, ROUNDS_A_POINTED_CHART};
use super::own::{MadeImage, Sender, Subject};
use super::rows::loading::load_calibration;
use super::rows::{Event, ImageRow, Setup, TrialRow};
use super::sameness::is_same_delivery;
use crate::device::command_line::CommandLine;
use crate::render::progress::{Progress, note};
use crate::stack::camera::{Camera, Interruption, ShownChart};
use crate::stack::delivery::Delivery;
use crate::stack::image_faults::stale;
use crate::stack::through;
use crate::store::{EVENTS, IMAGES, Journal, RunFolder, TRIALS};

/// An image as it was delivered, and where its chart should be.
struct DeliveredImage {
    image: Encoded,
    seen: Inspection,
    to_image: Transform<Captured, Delivered>,
    /// As measured, for another program's image.
    to_screen: Option<Transform<Delivered, OnScreen>>,
    seconds: f64,
}

pub struct ImageMaker<'a> {
    folder: &'a RunFolder,
    events: Journal,
    images: Journal,
    trials: Journal,
    /// The images that the run had when this start began.
    earlier: BTreeMap<(usize, usize), ImageRow>,
    /// The chart and the setting of every image that it has now.
    made: BTreeSet<(usize, usize)>,
    setup: &'a Setup,
    subject: Subject,
    camera: Camera,
    command_timeout: Duration,
    /// How many stored images the stack no longer delivers.
    replaced: usize,
}

impl<'a> ImageMaker<'a> {
    pub fn new(
        folder: &'a RunFolder,
        setup: &'a Setup,
        subject: Subject,
        camera: Camera,
        command_timeout: Duration,
    ) -> Result<Self> {
        let events = folder.journal(EVENTS)?;
        if let Some(version) = camera.name() {
            events.append(&Event::Browser { version })?;
        }
        if let Subject::Pages(pages) = &subject {
            let version = pages.browser();
            events.append(&Event::Browser { version })?;
            events.append(&Event::Census(pages.census.clone().into()))?;
        }
        let earlier = load_calibration(folder)?.images;
        Ok(Self {
            folder,
            events,
            images: folder.journal(IMAGES)?,
            trials: folder.journal(TRIALS)?,
            made: earlier.keys().copied().collect(),
            earlier,
            setup,
            subject,
            camera,
            command_timeout,
            replaced: 0,
        })
    }

    /// Adds the images of a sweep that the run lacks, and replaces any that are out of date.
    pub fn bring_up_to_date(&mut self) -> Result<()> {
        let outcome = self.make_all();
        if self.replaced > 0 {
            note(&format!(
                "The stack has changed since this run began: {} of its images are measured again.",
                self.replaced
            ));
        }
        self.unless_spoiled(outcome).map(drop)
    }

    /// One more image, for a search. `None` if the stack spoiled it.
    pub fn add(&mut self, chart: usize, setting: usize) -> Result<Option<ImageRow>> {
        let outcome = self.make(chart, &[setting]);
        Ok(self
            .unless_spoiled(outcome)?
            .and_then(|mut rows| rows.pop()))
    }

    /// A fault that leaves nothing to measure is recorded, and ends the run.
    fn unless_spoiled<T>(&self, outcome: Result<T, Interruption>) -> Result<Option<T>> {
        match outcome {
            Ok(made) => Ok(Some(made)),
            Err(Interruption::Spoiled(spoiled)) => {
                self.events.append(&Event::Spoiled(spoiled))?;
                Ok(None)
            }
            Err(Interruption::Failed(error)) => Err(error),
        }
    }

    fn make_all(&mut self) -> Result<(), Interruption> {
        let screenshots = self.screenshots();
        let what = match self.subject {
            Subject::Charts => "Charts",
            Subject::Pages(_) | Subject::Shots(_) => "Screenshots",
        };
        let progress = Progress::new(what, screenshots.len());
        for (chart, mut settings) in screenshots {
            settings.retain(|&setting| !self.can_reuse(chart, setting));
            if !settings.is_empty() {
                self.make(chart, &settings)?;
            }
            progress.advance();
        }
        Ok(())
    }

    /// Each screenshot that the run should have so far: its chart, and the settings that it serves.
    fn screenshots(&self) -> Vec<(usize, Vec<usize>)> {
        if self.setup.search {
            return self
                .earlier
                .keys()
                .map(|&(chart, setting)| (chart, vec![setting]))
                .collect();
        }
        let settings: Vec<usize> = (0..self.setup.settings.len()).collect();
        // A server is started for each setting; any other screenshot serves them all.
        let groups = settings.chunks(match self.setup.delivery() {
            Delivery::Server => 1,
            Delivery::OurPath | Delivery::Command(_) => settings.len(),
        });
        groups
            .flat_map(|group| (0..self.setup.charts).map(|chart| (chart, group.to_vec())))
            .collect()
    }

    /// Our own charts and path never change. A user's command, server, phone or page may have.
    fn can_reuse(&self, chart: usize, setting: usize) -> bool {
        self.setup.delivery() == Delivery::OurPath
            && self.setup.pages.is_none()
            && Camera::screen_is_ours(&self.setup.capture)
            && self.earlier.contains_key(&(chart, setting))
    }

    fn make(&mut self, number: usize, settings: &[usize]) -> Result<Vec<ImageRow>, Interruption> {
        let paths: Vec<ImagePath> = settings
            .iter()
            .map(|&setting| self.setup.edition.delivering(self.setup.settings[setting]))
            .collect();
        let mut rows = Vec::new();
        for made in self.of_subject(number, settings, &paths)? {
            self.store(&made)?;
            rows.push(made.row);
        }
        Ok(rows)
    }

    fn of_subject(
        &mut self,
        number: usize,
        settings: &[usize],
        paths: &[ImagePath],
    ) -> Result<Vec<MadeImage>, Interruption> {
        let setup = self.setup;
        let sender = Sender {
            delivery: setup.delivery(),
            paths,
            command_timeout: self.command_timeout,
        };
        if let (Subject::Shots(shots), Some(own)) = (&self.subject, &setup.shots) {
            let (scene, is_lost) = shots.scene(number, own, setup.edition)?;
            let mut made = sender.labelled(number, settings, &scene)?;
            for image in &mut made {
                image.row.lost_to_transparency = is_lost;
            }
            return Ok(made);
        }
        let mut made = self.of_chart(number, settings, paths)?;
        let rounds = self.rounds_of_items(number, settings[0]);
        if let (Subject::Pages(pages), Some(own)) = (&mut self.subject, &setup.pages) {
            let read = pages.with_strings(number, setup, &self.camera.charts.specs[0])?;
            let asked = pages.with_items(rounds, setup, own)?;
            sender.replace_charts(&mut made, &read, &asked)?;
        }
        Ok(made)
    }

    /// A search asks a page's other questions only with its first few charts at a setting.
    fn rounds_of_items(&self, number: usize, setting: usize) -> Range<usize> {
        if !self.setup.search {
            return number..number + 1;
        }
        let is_before = |&&(chart, at): &&(usize, usize)| chart < number && at == setting;
        match self.made.iter().filter(is_before).count() {
            POINTED_CHARTS.. => 0..0,
            before => before * ROUNDS_A_POINTED_CHART..(before + 1) * ROUNDS_A_POINTED_CHART,
        }
    }

    fn of_chart(
        &mut self,
        number: usize,
        settings: &[usize],
        paths: &[ImagePath],
    ) -> Result<Vec<MadeImage>, Interruption> {
        let (chart, images) = self.deliver(number as u64, paths)?;
        let mut made = Vec::new();
        for (&setting, delivered) in settings.iter().zip(images) {
            if let Some(spoiled) = stale(&delivered.seen, chart.identity.seed) {
                return Err(Interruption::Spoiled(spoiled));
            }
            made.push(MadeImage {
                files: vec![delivered.image.clone()],
                to_image: delivered.to_image,
                row: delivered.into_row(&chart, number, setting),
            });
        }
        Ok(made)
    }

    fn store(&mut self, MadeImage { row, files, .. }: &MadeImage) -> Result<()> {
        if let Some(stored) = self.earlier.get(&(row.chart, row.setting)) {
            if is_same_delivery(stored, &self.folder.image(&stored.file)?, row, &files[0])? {
                return Ok(());
            }
            // The answers go first, so that a kill cannot leave them beside the new image.
            for question in 0..self.setup.questions.len() + stored.items.len() {
                self.trials
                    .append(&TrialRow::withdrawing((row.chart, row.setting, question)))?;
            }
            self.replaced += 1;
        }
        for file in files {
            self.folder.store(file)?;
        }
        self.made.insert((row.chart, row.setting));
        self.images.append(row)
    }

    /// One chart, and its image at each path.
    fn deliver(
        &mut self,
        number: u64,
        paths: &[ImagePath],
    ) -> Result<(Chart, Vec<DeliveredImage>), Interruption> {
        let screen = self.setup.screen;
        match self.setup.delivery() {
            Delivery::OurPath => {
                let shown = self.camera.shoot(number, screen)?;
                let images = by_our_path(&shown, paths)?;
                Ok((shown.chart, images))
            }
            Delivery::Command(command) => {
                let shown = self.camera.shoot(number, screen)?;
                let images = by_command(&command, self.command_timeout, &shown, paths, screen)?;
                Ok((shown.chart, images))
            }
            Delivery::Server => {
                let (chart, image) = by_server(&mut self.camera, number, &paths[0], screen)?;
                Ok((chart, vec![image]))
            }
        }
    }
}

fn by_our_path(shown: &ShownChart, paths: &[ImagePath]) -> Result<Vec<DeliveredImage>> {
    Shrinker::new()
        .sweep_pixels(paths, &shown.pixels, Instant::now())?
        .into_par_iter()
        .map(|sent| {
            let times = sent.times();
            Ok(DeliveredImage {
                seen: inspect(sent.bytes(), Some(&shown.chart.spec))?,
                to_image: shown.placement.then(&sent.transform()),
                to_screen: None,
                seconds: (times.decode + times.resize + times.encode).as_secs_f64(),
                image: sent.image,
            })
        })
        .collect()
}

/// One at a time: a user's script may not expect to run beside itself.
fn by_command(
    command: &CommandLine,
    timeout: Duration,
    shown: &ShownChart,
    paths: &[ImagePath],
    screen: Screen,
) -> Result<Vec<DeliveredImage>> {
    let screenshot = encode_png_quickly(&shown.pixels);
    let screen_to_chart = screen.to_pixels().then(&shown.placement.inverse());
    let mut images = Vec::new();
    for path in paths {
        let started = Instant::now();
        let image = through::apply(command, timeout, &screenshot, path)?;
        let seconds = started.elapsed().as_secs_f64();
        let seen = inspect(&image.bytes, Some(&shown.chart.spec))?;
        let resizing = Transform::resizing(screenshot.size.sides(), image.size.sides());
        images.push(DeliveredImage {
            to_image: seen.matrix.unwrap_or(shown.placement.then(&resizing)),
            to_screen: seen.matrix.map(|map| screen_to_chart.then(&map).inverse()),
            image,
            seen,
            seconds,
        });
    }
    Ok(images)
}

fn by_server(
    camera: &mut Camera,
    number: u64,
    asked: &ImagePath,
    screen: Screen,
) -> Result<(Chart, DeliveredImage), Interruption> {
    let served = camera.serve(number, asked.max_edge)?;
    let page = served
        .seen
        .chart
        .as_ref()
        .map_or(screen, |code| code.screen);
    let resizing = Transform::resizing(page.pixels().sides(), served.image.size.sides());
    // The page does not start at a phone's corner, so it says nothing of where the screen does.
    let measured = served
        .seen
        .matrix
        .filter(|map| !served.whole_screen || map.is_turned());
    let image = DeliveredImage {
        to_image: served.seen.matrix.unwrap_or(resizing),
        to_screen: measured.map(|map| page.to_pixels().then(&map).inverse()),
        image: served.image,
        seen: served.seen,
        seconds: served.seconds,
    };
    Ok((camera.charts.chart(number, page)?, image))
}

impl DeliveredImage {
    fn into_row(self, chart: &Chart, number: usize, setting: usize) -> ImageRow {
        let Self { seen, to_image, .. } = self;
        let lines = chart.lines().iter().enumerate().map(|(row, drawn)| {
            let read = seen.lines.get(row).and_then(|line| line.read.clone());
            LineReading::new(drawn, read)
        });
        ImageRow {
            chart: number,
            setting,
            file: self.image.file_name(),
            path_seconds: self.seconds,
            markers: chart
                .markers()
                .iter()
                .map(|marker| marker.mapped(&to_image))
                .collect(),
            line_bounds: chart
                .slots
                .iter()
                .map(|slot| to_image.apply_rect(&slot.bounds))
                .collect(),
            lines: lines.collect(),
            info: seen.image,
            found: seen.markers,
            to_screen: self.to_screen,
            chart_lines: Vec::new(),
            items: Vec::new(),
            lost_to_transparency: false,
        }
    }
}
