//! Opens what a run is to look at.

use optotype_base::error::{Result, reject};

use super::options::CalibrateOptions;
use super::own::{Pages, Shots, Subject, folder, visits};
use super::rows::Measure;
use crate::device::spec::Capture;
use crate::editions::Edition;
use crate::stack::pointing::Convention;

impl CalibrateOptions {
    /// Loads every page or reads every file, so that what is wrong with them shows at once.
    /// Flags that cannot work together are refused first, since pages are slow to load.
    pub(super) fn subject(&self) -> Result<Subject> {
        if self.points.convention == Convention::Ambiguous {
            reject!("--convention is pixels, 0-1000, 0-100 or 0-1");
        }
        let is_of_pages = |measure: &Measure| matches!(measure, Measure::States | Measure::Boxes);
        if self.pages.is_empty() && self.run.measure.iter().any(is_of_pages) {
            reject!("states and boxes are measured on your own pages; give --pages");
        }
        if !self.shots.labels.is_empty() {
            return self.labelled().map(Subject::Shots);
        }
        if !self.has_screenfuls() {
            return Ok(Subject::Charts);
        }
        if self.is_for_examinee() && self.asks_for_search() {
            reject!(
                "a search goes from sharper images to coarser ones, and an examinee would \
                 remember your pages; list the edges, as in --max-edge 512,768,1024, or give none"
            );
        }
        if (self.chart.need_pt).is_some_and(|pt| !(1.0..=200.0).contains(&pt)) {
            reject!("--need is a text size from 1 to 200");
        }
        let pages = if self.pages.is_empty() {
            self.unlabelled()?
        } else {
            self.visited()?
        };
        Ok(Subject::Pages(Box::new(pages)))
    }

    fn asks_for_search(&self) -> bool {
        self.path.searches_edge || self.run.confirm
    }

    fn labelled(&self) -> Result<Shots> {
        if self.has_screenfuls() {
            reject!("--shots takes files of labels or screenshots without them; give one kind");
        }
        if self.asks_for_search() {
            reject!(
                "a search goes by what a model reads, and labels have only clicks; \
                 list the edges, as in --max-edge 1024,1536"
            );
        }
        let given = [
            ("--screen", self.chart.screen.is_some()),
            ("--need", self.chart.need_pt.is_some()),
            ("--charts", self.run.charts.is_some()),
            ("--measure", !self.run.measure.is_empty()),
        ];
        if let Some((flag, _)) = given.iter().find(|(_, is_given)| *is_given) {
            let file = &self.shots.labels[0];
            if !file.exists() {
                reject!(
                    "there is no folder or file {}; check --shots",
                    file.display()
                );
            }
            reject!("{flag} cannot be used with labels; remove it, or give --shots a folder");
        }
        let usual_seed = Edition::newest().defaults.calibrate.seed;
        let seed = self.chart.seed.unwrap_or(usual_seed);
        Shots::read(&self.shots, seed, self.is_for_examinee())
    }

    fn unlabelled(&self) -> Result<Pages> {
        let shots = &self.shots;
        if shots.form.is_some() || shots.image_folder.is_some() || shots.most_items.is_some() {
            reject!("--bbox, --images and --items are for a file of labels; remove them");
        }
        if self.run.measure.contains(&Measure::Pointing) {
            reject!("screenshots with no labels have no known targets; give labels, or --pages");
        }
        let pages = Pages::of(folder::read(&shots.unlabelled, self.chart.screen()?)?)?;
        if self.through.is_some() && pages.has_mixed_sizes() {
            reject!("--through is measured on one screen; give screenshots of one size");
        }
        Ok(pages)
    }

    fn visited(&self) -> Result<Pages> {
        let is_ours = |capture: &Capture| matches!(capture, Capture::Render | Capture::Chromium);
        if !self.device.capture.as_ref().is_none_or(is_ours) {
            reject!("--pages are shown in our own Chromium; remove --capture, and give --screen");
        }
        // The usual screen is the edition's. A stored run is known by its flags alone, so it can be
        // sought before the pages are loaded.
        let unloaded = &Subject::Charts;
        let screen = self.screen(self.kept(unloaded).edition, unloaded)?;
        Pages::of(visits::visit(&self.pages, screen, &self.access)?)
    }
}
