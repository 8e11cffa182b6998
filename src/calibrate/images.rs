//! Makes, inspects and stores a run's images, by whichever [`Delivery`] it has.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;
use std::time::Duration;

use optotype_base::error::Result;
use optotype_base::geom::Transform;
use optotype_chart::observer::inspect;
use optotype_image::ImagePath;
use rayon::prelude::*;

use super::analysis::pending::{POINTED_CHARTS, ROUNDS_A_POINTED_CHART};
use super::own::{MadeImage, Scene, Subject, View, expect_same_shape};
use super::rows::loading::load_calibration;
use super::rows::turn::{Hand, Turn};
use super::rows::{Event, ImageRow, Setup, TrialRow};
use super::sameness::is_same_delivery;
use crate::render::progress::{Progress, note};
use crate::stack::camera::{Camera, Interruption, ServedChart};
use crate::stack::delivery::{Delivery, Sender, SentImage, Source};
use crate::stack::image_faults::stale;
use crate::store::{EVENTS, IMAGES, Journal, RunFolder, TRIALS};

pub enum Draft {
    Made(Box<MadeImage>),
    /// A dealt target has left its page, or cannot be shown as its question needs.
    NothingToAsk,
    Spoiled,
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
    /// For each setting, if the run is dealt.
    hands: Option<Vec<Hand>>,
    camera: Camera,
    sender: Sender,
    /// The run is unfinished, and goes on with the screenshots of its pages that it has.
    keeps_pages: bool,
    /// The image of each screenful that was sent as it is, by setting.
    unchanged: BTreeMap<(View, usize), SentImage>,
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
        keeps_pages: bool,
    ) -> Result<Self> {
        let events = folder.journal(EVENTS)?;
        if let Some(version) = camera.name() {
            events.append(&Event::Browser { version })?;
        }
        if let Subject::Pages(pages) = &subject {
            if let Some(version) = pages.browser.clone() {
                events.append(&Event::Browser { version })?;
            }
            events.append(&Event::Census(pages.census.clone().into()))?;
        }
        let run = load_calibration(folder)?;
        let (earlier, mut hands) = (run.images, run.hands);
        if hands.is_none()
            && let Some(dealt) = subject.deal(setup)
        {
            hands = Some(dealt.clone());
            events.append(&Event::Dealt { hands: dealt })?;
        }
        Ok(Self {
            folder,
            events,
            images: folder.journal(IMAGES)?,
            trials: folder.journal(TRIALS)?,
            made: earlier.keys().copied().collect(),
            earlier,
            setup,
            subject,
            hands,
            camera,
            sender: Sender {
                delivery: setup.delivery(),
                edition: setup.edition,
                command_timeout,
            },
            keeps_pages,
            unchanged: BTreeMap::new(),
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

    /// An image of which nothing is stored until it is given to [`Self::store`].
    pub fn draft(&mut self, chart: usize, setting: usize) -> Result<Draft> {
        let outcome = self.of_subject(chart, &[setting]);
        let Some(mut made) = self.unless_spoiled(outcome)? else {
            return Ok(Draft::Spoiled);
        };
        Ok(made
            .pop()
            .map(Box::new)
            .map_or(Draft::NothingToAsk, Draft::Made))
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
        let is_examined = self.setup.model.is_examinee();
        let drawn_as_asked = (self.earlier.keys())
            .filter(|(chart, _)| is_examined || *chart >= self.setup.first_searched_chart())
            .map(|&(chart, setting)| (chart, vec![setting]));
        let swept_charts = if is_examined { 0 } else { self.setup.charts };
        let settings: Vec<usize> = (0..self.setup.settings.len()).collect();
        // A server is started for each setting; any other screenshot serves them all.
        let groups = settings.chunks(match self.setup.delivery() {
            Delivery::Server => 1,
            Delivery::OurPath | Delivery::Command(_) => settings.len(),
        });
        groups
            .flat_map(|group| (0..swept_charts).map(|chart| (chart, group.to_vec())))
            .chain(drawn_as_asked)
            .collect()
    }

    /// Our own charts and path never change. A user's command, server, phone or page may have.
    /// A live page differs at each visit, so an unfinished run keeps what it has. So does an
    /// examinee's, since it cannot be asked again.
    fn can_reuse(&self, chart: usize, setting: usize) -> bool {
        let Some(stored) = self.earlier.get(&(chart, setting)) else {
            return false;
        };
        let is_our_path = self.setup.delivery() == Delivery::OurPath;
        if self.setup.pages.is_none() {
            return is_our_path && Camera::screen_is_ours(&self.setup.capture);
        }
        // Strings that a browser drew cannot be drawn again, to see whether a command has changed.
        let was_painted = stored.original.is_some();
        (self.keeps_pages || self.setup.is_dealt()) && (is_our_path || !was_painted)
    }

    fn make(&mut self, number: usize, settings: &[usize]) -> Result<Vec<ImageRow>, Interruption> {
        let mut rows = Vec::new();
        for made in self.of_subject(number, settings)? {
            self.store(&made)?;
            rows.push(made.row);
        }
        Ok(rows)
    }

    fn of_subject(
        &mut self,
        number: usize,
        settings: &[usize],
    ) -> Result<Vec<MadeImage>, Interruption> {
        let setup = self.setup;
        let paths = Vec::from_iter(settings.iter().map(|&setting| setup.settings[setting]));
        let turn = self
            .hands
            .as_ref()
            .and_then(|hands| hands.get(settings[0])?.get(number).cloned());
        if let (Subject::Shots(shots), Some(own)) = (&self.subject, &setup.shots) {
            let (scene, is_lost) = shots.scene(number, turn.as_ref(), own, setup.edition)?;
            let sent = self.sender.sweep(Source::Pixels(&scene.pixels), &paths)?;
            let mut all = Vec::new();
            for (&setting, sent) in settings.iter().zip(sent) {
                if self.sender.delivery != Delivery::OurPath {
                    expect_same_shape(scene.size(), sent.image.size)?;
                }
                let mut made = MadeImage::of_scene((number, setting), &scene, sent)?;
                made.row.lost_to_transparency = is_lost;
                all.push(made);
            }
            return Ok(all);
        }
        if let Subject::Pages(pages) = &self.subject {
            let first = match (&turn, &self.hands) {
                (Some(Turn::Target(dealt)), Some(hands)) => {
                    pages.with_target(dealt, (hands, settings[0]), setup)?
                }
                _ => Some(pages.with_strings(number, settings[0], setup)?),
            };
            let Some(first) = first else {
                return Ok(Vec::new());
            };
            let others = pages.with_items(self.rounds_of_items(number, settings[0]), setup)?;
            let mut made = self.of_screenful(&first, number, settings, &paths)?;
            for scene in &others {
                for (made, sent) in made.iter_mut().zip(self.send(scene, settings, &paths)?) {
                    made.add_items(scene, sent.image)?;
                }
            }
            return Ok(made);
        }
        match self.sender.delivery {
            Delivery::Server => Ok(vec![self.of_served_chart(number, settings[0])?]),
            _ => self.of_chart(number, settings, &paths),
        }
    }

    fn of_screenful(
        &mut self,
        scene: &Scene,
        number: usize,
        settings: &[usize],
        paths: &[ImagePath],
    ) -> Result<Vec<MadeImage>, Interruption> {
        let screen = self.setup.screen;
        let is_of_screen = scene.size() == screen.pixels();
        let sent = self.send(scene, settings, paths)?;
        // Only a chart's markers show where another program puts things.
        if self.sender.delivery != Delivery::OurPath {
            let mut made = self.of_chart(number, settings, paths)?;
            for (made, sent) in made.iter_mut().zip(sent) {
                made.replace_chart(scene, sent)?;
            }
            return Ok(made);
        }
        let mut all = Vec::new();
        for ((&setting, path), sent) in settings.iter().zip(paths).zip(sent) {
            let mut made = MadeImage::of_scene((number, setting), scene, sent)?;
            if !is_of_screen {
                // Its text sizes are given as if it had the screen's long edge.
                let of_screen = path.output_size(screen.pixels()).sides();
                made.row.to_screen = Some(Transform::resizing(of_screen, screen.points()));
            }
            all.push(made);
        }
        Ok(all)
    }

    /// Many questions show a screenful as it is, and it is shrunk once for them all.
    fn send(
        &mut self,
        scene: &Scene,
        settings: &[usize],
        paths: &[ImagePath],
    ) -> Result<Vec<SentImage>> {
        let known = |&setting: &usize| self.unchanged.get(&(scene.unchanged?, setting)).cloned();
        if let Some(sent) = settings.iter().map(known).collect() {
            return Ok(sent);
        }
        let sent = self.sender.sweep(Source::Pixels(&scene.pixels), paths)?;
        if let Some(view) = scene.unchanged {
            let keys = settings.iter().map(|&setting| (view, setting));
            self.unchanged.extend(keys.zip(sent.iter().cloned()));
        }
        Ok(sent)
    }

    /// A search asks a page's other questions only with its first few charts at a setting. Dealt
    /// questions have an image each.
    fn rounds_of_items(&self, number: usize, setting: usize) -> Range<usize> {
        if self.setup.is_dealt() {
            return 0..0;
        }
        if !self.setup.search {
            let is_of_sweep = number < self.setup.first_searched_chart();
            return number..number + usize::from(is_of_sweep);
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
        let drawn = self.setup.chart_number(number, settings[0]);
        let shown = self.camera.shoot(drawn, self.setup.screen)?;
        let chart = &shown.chart;
        let sent = self.sender.sweep(Source::Pixels(&shown.pixels), paths)?;
        let inspections = sent
            .par_iter()
            .map(|sent| inspect(&sent.image.bytes, Some(&chart.spec)));
        let inspections: Vec<_> = inspections.collect::<Result<_>>()?;

        let captured = [shown.pixels.width(), shown.pixels.height()].map(f64::from);
        let screen_to_chart = self
            .setup
            .screen
            .to_pixels()
            .then(&shown.placement.inverse());
        let mut made = Vec::new();
        for ((&setting, sent), seen) in settings.iter().zip(sent).zip(inspections) {
            if let Some(spoiled) = stale(&seen, chart.identity.seed) {
                return Err(Interruption::Spoiled(spoiled));
            }
            // Our own path's geometry is known, and another program's has to be measured.
            let measured = seen
                .matrix
                .filter(|_| self.sender.delivery != Delivery::OurPath);
            let resizing = Transform::resizing(captured, sent.image.size.sides());
            let to_image = measured.unwrap_or(shown.placement.then(&resizing));
            let to_screen = measured.map(|map| screen_to_chart.then(&map).inverse());
            let key = (number, setting);
            made.push(MadeImage::of_chart(
                key, chart, sent, seen, to_image, to_screen,
            ));
        }
        Ok(made)
    }

    fn of_served_chart(
        &mut self,
        number: usize,
        setting: usize,
    ) -> Result<MadeImage, Interruption> {
        let max_edge = self.setup.settings[setting].max_edge;
        let drawn = self.setup.chart_number(number, setting);
        let ServedChart {
            image,
            seen,
            whole_screen,
            seconds,
        } = self.camera.serve(drawn, max_edge)?;
        let page = seen
            .chart
            .as_ref()
            .map_or(self.setup.screen, |code| code.screen);
        let chart = self.camera.charts.chart(drawn, page)?;
        let resizing = Transform::resizing(page.pixels().sides(), image.size.sides());
        let to_image = seen.matrix.unwrap_or(resizing);
        // The page does not start at a phone's corner, so it says nothing of where the screen does.
        let measured = seen.matrix.filter(|map| !whole_screen || map.is_turned());
        let to_screen = measured.map(|map| page.to_pixels().then(&map).inverse());
        let (key, sent) = ((number, setting), SentImage { image, seconds });
        Ok(MadeImage::of_chart(
            key, &chart, sent, seen, to_image, to_screen,
        ))
    }

    pub fn store(&mut self, MadeImage { row, files, .. }: &MadeImage) -> Result<()> {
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
}
