//! Makes the screenshots that a run sends, from the screenfuls of a user's pages or files.

use std::cell::RefCell;
use std::collections::VecDeque;
use std::ops::Range;
use std::sync::Arc;

use image::RgbImage;
use optotype_base::error::{Result, reject};
use optotype_chart::screen::Screen;
use optotype_image::Encoded;

use super::census::{self, Sighting};
use super::deal;
use super::items::Asker;
use super::roster::{Named, Roster};
use super::scene::{Scene, View};
use super::schedule::Schedule;
use super::sheet::Sheet;
use super::strings::{self, Wanted};
use crate::calibrate::rows::census::Census;
use crate::calibrate::rows::turn::{Hand, PageTarget};
use crate::calibrate::rows::{Measure, OwnPages, Setup, prompt_among_text};

/// A string may not fit on one screenful, and then the next takes its turn.
const TRIES: usize = 8;
/// One page's screenfuls, which are some 15 MB each.
const KEPT_DECODED: usize = 8;

pub struct Pages {
    pub census: Census,
    pub screen: Screen,
    /// `None` for files.
    pub browser: Option<String>,
    /// Of each page that was measured.
    sheets: Vec<Vec<Sheet>>,
    decoded: RefCell<VecDeque<(View, Arc<RgbImage>)>>,
}

impl Pages {
    pub fn of(sighting: Sighting) -> Result<Self> {
        let (screen, browser) = (sighting.screen, sighting.browser.clone());
        let (census, sheets) = census::take(sighting)?;
        Ok(Self {
            census,
            screen,
            browser,
            sheets,
            decoded: RefCell::default(),
        })
    }

    pub fn has_mixed_sizes(&self) -> bool {
        let mut sheets = self.sheets.iter().flatten();
        sheets.any(|sheet| sheet.size != self.screen.pixels())
    }

    pub fn usual_screenshots(&self, need_pt: f64) -> usize {
        Schedule::new(&self.sheets, need_pt).usual_length()
    }

    pub fn deal(&self, setup: &Setup, pages: &OwnPages) -> Vec<Hand> {
        let address_of = |view: View| {
            let page = &self.census.measured[view.page].page;
            let place = pages.addresses.iter().position(|it| it == page);
            place.expect("a page with targets was given by its address")
        };
        deal::of_pages(&self.sheets, address_of, setup, pages)
    }

    /// The screenshot that has strings to read. Only an examinee's depends on the setting.
    pub fn with_strings(&self, number: usize, setting: usize, setup: &Setup) -> Result<Scene> {
        let schedule = Schedule::new(&self.sheets, setup.need_pt);
        let is_searched = number >= setup.first_searched_chart();
        let wanted = Wanted {
            digits: setup.spec.characters.chars().collect(),
            need_pt: setup.need_pt,
            only_at_need: is_searched,
            borrows_places: schedule.borrows_places,
            among_text: prompt_among_text(&setup.model, setup.edition).is_some(),
        };
        let view_at = |turn| {
            if is_searched || setup.is_dealt() {
                schedule.at_need(turn)
            } else {
                schedule.of_sweep(turn)
            }
        };
        let offset = setup.chart_number(number, setting);
        let seed = setup.edition.first_seed(setup.seed).wrapping_add(offset);
        for view in (number..number + TRIES).filter_map(view_at) {
            let sheet = self.sheet(view);
            let mut pixels = Arc::unwrap_or_clone(self.pixels(view)?);
            let strings = strings::write(&mut pixels, sheet, &wanted, seed);
            if strings.is_empty() {
                continue;
            }
            let mut unreadable = Vec::new();
            if setup.is_dealt() {
                let ours = strings.iter().map(|(line, _)| &line.text);
                let readable = Vec::from_iter(ours.chain(&sheet.numbers).cloned());
                unreadable =
                    strings::write_unreadable(&mut pixels, &readable, &wanted.digits, seed);
            }
            return Ok(Scene {
                strings,
                unreadable,
                original: Some(Encoded::sniff(sheet.screenshot.file.clone())?),
                ..Scene::of_items(pixels.into(), Vec::new())
            });
        }
        if !setup.questions.is_empty() {
            let (need, unit) = (setup.need_pt, self.census.unit());
            reject!(
                "no word has room for a string of {need} {unit} on a plain background; \
                 give a smaller --need, or screens with more text"
            );
        }
        let first = View { page: 0, screen: 0 };
        Ok(Scene::of_items(self.pixels(first)?, Vec::new()))
    }

    /// The kind of each question about a target, in the first so many rounds.
    pub fn items_in(&self, rounds: usize, setup: &Setup) -> Vec<Measure> {
        let asked = self.roster(setup).in_rounds(0..rounds);
        asked.into_iter().map(|(measure, _)| measure).collect()
    }

    /// A screenshot for each question about a target, in these rounds of them.
    pub fn with_items(&self, rounds: Range<usize>, setup: &Setup) -> Result<Vec<Scene>> {
        let roster = self.roster(setup);
        let unboxed = Vec::from_iter(roster.clicks.iter().map(|(_, it)| it.name.to_lowercase()));
        let mut scenes = Vec::new();
        for (measure, named) in roster.in_rounds(rounds) {
            scenes.extend(self.about(named, measure, &unboxed, setup)?);
        }
        Ok(scenes)
    }

    /// The screenshot for a dealt target at a setting. `None` if it can no longer be asked about.
    pub fn with_target(
        &self,
        dealt: &PageTarget,
        (hands, setting): (&[Hand], usize),
        setup: &Setup,
    ) -> Result<Option<Scene>> {
        let Some(named) = self.find(dealt, setup) else {
            return Ok(None);
        };
        let unboxed = deal::clicked_later(hands, setting);
        self.about(named, dealt.measure, &unboxed, setup)
    }

    fn find(&self, dealt: &PageTarget, setup: &Setup) -> Option<Named<'_>> {
        let address = setup.pages.as_ref()?.addresses.get(dealt.page)?;
        let page = (self.census.measured.iter()).position(|it| it.page == *address)?;
        let screen = dealt.screen;
        let mut targets = self.sheets[page].get(screen)?.targets.iter();
        let target = targets.find(|it| it.name == dealt.name)?;
        Some((View { page, screen }, target))
    }

    fn about(
        &self,
        (view, target): Named<'_>,
        measure: Measure,
        unboxed: &[String],
        setup: &Setup,
    ) -> Result<Option<Scene>> {
        let page = &self.census.measured[view.page].page;
        let asker = Asker {
            setup,
            scene: format!("{page}, screen {}", view.screen + 1),
        };
        let pixels = self.pixels(view)?;
        if measure == Measure::Boxes {
            let mut others = Vec::from_iter(&self.sheet(view).targets);
            others.retain(|it| !it.name.is_empty() && !unboxed.contains(&it.name.to_lowercase()));
            return Ok(Some(asker.boxed(
                target,
                others,
                Arc::unwrap_or_clone(pixels),
            )));
        }
        let item = match measure {
            Measure::States => asker.state(target),
            _ => asker.click(target),
        };
        Ok(item.map(|item| Scene {
            unchanged: Some(view),
            ..Scene::of_items(pixels, vec![item])
        }))
    }

    fn roster(&self, setup: &Setup) -> Roster<'_> {
        let measures = setup.pages.as_ref().map_or(&[][..], |it| &it.measures);
        Roster::new(&self.sheets, setup, measures)
    }

    fn sheet(&self, view: View) -> &Sheet {
        &self.sheets[view.page][view.screen]
    }

    fn pixels(&self, view: View) -> Result<Arc<RgbImage>> {
        let mut decoded = self.decoded.borrow_mut();
        if let Some((_, pixels)) = decoded.iter().find(|(it, _)| *it == view) {
            return Ok(Arc::clone(pixels));
        }
        let pixels = Arc::new(self.sheet(view).screenshot.pixels()?);
        decoded.truncate(KEPT_DECODED - 1);
        decoded.push_front((view, Arc::clone(&pixels)));
        Ok(pixels)
    }
}
