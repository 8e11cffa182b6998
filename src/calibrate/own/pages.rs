//! Takes the screenshots of a user's pages that a run sends.

use std::ops::Range;

use optotype_base::error::{Error, Result};
use optotype_chart::screen::Screen;
use optotype_chart::target::Spec;

use super::items::Asker;
use super::schedule::{Schedule, View};
use super::strings::Wanted;
use super::{Scene, census, deal, strings};
use crate::calibrate::rows::census::Census;
use crate::calibrate::rows::turn::{Hand, PageTarget};
use crate::calibrate::rows::{Measure, OwnPages, Setup};
use crate::device::{DeviceAccess, Target, Visitor};
use crate::editions::Edition;
use crate::render::progress::note;
use crate::secrets::remember_addresses_in;

/// A page that loaded for the census may fail later, and then another takes its turn.
const TRIES: usize = 4;

pub struct Pages {
    pub census: Census,
    /// As the user gave them.
    addresses: Vec<String>,
    named_targets: Vec<(View, Target)>,
    visitor: Visitor,
    /// The screenful that the visitor is on.
    view: Option<View>,
}

impl Pages {
    pub fn survey(
        pages: &[String],
        screen: Screen,
        access: &DeviceAccess,
        edition: Edition,
    ) -> Result<Self> {
        pages.iter().for_each(|page| remember_addresses_in(page));
        let script = edition.pages.survey_script;
        let mut visitor = Visitor::launch(screen, access.chromium.clone(), script)?;
        let (census, named_targets) = census::take(&mut visitor, pages)?;
        Ok(Self {
            census,
            addresses: pages.to_vec(),
            named_targets,
            visitor,
            view: None,
        })
    }

    pub fn browser(&self) -> String {
        self.visitor.name()
    }

    /// The smallest text that a string can take the place of.
    pub fn need_pt(&self) -> f64 {
        self.census.testable_near(0.0)
    }

    pub fn usual_screenshots(&self, need_pt: f64) -> usize {
        self.schedule(need_pt).usual_length()
    }

    fn schedule(&self, need_pt: f64) -> Schedule {
        Schedule::new(&self.census, self.census.testable_near(need_pt))
    }

    pub fn deal(&self, setup: &Setup, pages: &OwnPages) -> Vec<Hand> {
        let address_of = |view: View| {
            let page = &self.census.measured[view.page].page;
            let place = self.addresses.iter().position(|it| it == page);
            place.expect("a measured page was given")
        };
        deal::of_pages(&self.named_targets, address_of, setup, pages)
    }

    /// The screenshot that has strings to read. Only an examinee's depends on the setting.
    pub fn with_strings(
        &mut self,
        number: usize,
        setting: usize,
        setup: &Setup,
        spec: &Spec,
    ) -> Result<Scene> {
        let schedule = self.schedule(setup.need_pt);
        let is_searched = number >= setup.first_searched_chart();
        let wanted = Wanted {
            spec,
            need_pt: setup.need_pt,
            host_pt: self.census.testable_near(setup.need_pt),
            only_at_need: is_searched,
        };
        for attempt in 0..TRIES {
            let view = if is_searched {
                schedule.at_need(number + attempt)
            } else {
                schedule.of_sweep(number + attempt)
            };
            // Another try must not have the strings of another screenshot.
            let offset = setup.chart_number(number, setting) + ((attempt as u64) << 32);
            let seed = setup.edition.first_seed(setup.seed).wrapping_add(offset);
            let shoot =
                |visitor: &mut Visitor| strings::scene(visitor, &wanted, setup.screen, seed);
            if let Some(mut scene) = self.on(view, shoot)? {
                if setup.is_dealt() {
                    strings::add_unreadable(&mut scene, spec, seed);
                }
                return Ok(scene);
            }
        }
        Err(Error::Unavailable(format!(
            "{TRIES} screenshots in a row failed; give pages that load and then stay still"
        )))
    }

    /// The screenshots that have other questions, in these rounds of them.
    pub fn with_items(
        &mut self,
        rounds: Range<usize>,
        setup: &Setup,
        pages: &OwnPages,
    ) -> Result<Vec<Scene>> {
        let schedule = self.schedule(setup.need_pt);
        let asks = |measure| pages.measures.contains(&measure);
        let asker = |scene, turn| Asker {
            setup,
            pages,
            scene,
            turn,
        };
        let mut scenes = Vec::new();
        for round in rounds {
            if (asks(Measure::Pointing) || asks(Measure::Boxes))
                && let Some((view, turn)) = schedule.for_targets(round)
            {
                let asker = asker(self.name_of(view), turn);
                let made = self.on(view, |visitor| asker.clicks_and_boxes(visitor))?;
                scenes.extend(made.into_iter().flatten());
            }
            if asks(Measure::States)
                && let Some((view, turn)) = schedule.for_toggles(round)
            {
                let asker = asker(self.name_of(view), turn);
                scenes.extend(self.on(view, |visitor| asker.state(visitor))?.flatten());
            }
        }
        Ok(scenes)
    }

    /// The screenshot for a dealt target at a setting. `None` if it cannot be asked about.
    pub fn with_target(
        &mut self,
        dealt: &PageTarget,
        (hands, setting): (&[Hand], usize),
        setup: &Setup,
        pages: &OwnPages,
    ) -> Result<Option<Scene>> {
        let address = self.addresses.get(dealt.page);
        let mut measured = self.census.measured.iter();
        let Some(page) = measured.position(|it| Some(&it.page) == address) else {
            return Ok(None);
        };
        let view = View {
            page,
            screen: dealt.screen,
        };
        let asker = Asker {
            setup,
            pages,
            scene: self.name_of(view),
            turn: 0,
        };
        let unboxed = deal::clicked_later(hands, setting);
        let ask = |visitor: &mut Visitor| asker.about(dealt, &unboxed, visitor);
        Ok(self.on(view, ask)?.flatten())
    }

    fn name_of(&self, view: View) -> String {
        let page = &self.census.measured[view.page].page;
        format!("{page}, screen {}", view.screen + 1)
    }

    /// Does something on a fresh copy of a screenful. `None`, with a word to the user, if it fails.
    fn on<T>(
        &mut self,
        view: View,
        work: impl FnOnce(&mut Visitor) -> Result<T>,
    ) -> Result<Option<T>> {
        match self.go_to(view).and_then(|()| work(&mut self.visitor)) {
            Ok(made) => Ok(Some(made)),
            Err(error) => {
                note(&format!("{} lost a turn: {error}.", self.name_of(view)));
                self.view = None;
                self.visitor.restart()?;
                Ok(None)
            }
        }
    }

    fn go_to(&mut self, view: View) -> Result<()> {
        if self.view.replace(view) == Some(view) {
            return self.visitor.copy_afresh();
        }
        let url = census::url_of(&self.census.measured[view.page].page)?;
        self.visitor.open(&url)?;
        self.visitor.scroll_to(view.screen)
    }
}
