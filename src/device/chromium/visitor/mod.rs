//! Looks at a user's own pages. A live page is only loaded, scrolled and read.

mod frame;
mod layout;
mod names;
mod tally;
#[cfg(test)]
mod tests;

use std::path::PathBuf;

use optotype_base::error::Result;
use optotype_chart::screen::Screen;

use self::frame::Frame;
use self::tally::Tally;
use super::guest::{Guest, PageAccess};
use crate::device::screenful::{Screenful, VisitedPage};

const MOST_SCREENS: usize = 8;
/// A screenful that has nothing new is not kept, so there may be more steps than screenfuls.
const MOST_STEPS: usize = 2 * MOST_SCREENS;

pub struct Visitor {
    guest: Guest,
    screen: Screen,
    executable: Option<PathBuf>,
    access: PageAccess,
}

impl Visitor {
    pub fn launch(screen: Screen, executable: Option<PathBuf>, access: PageAccess) -> Result<Self> {
        Ok(Self {
            guest: Guest::start(screen, executable.as_deref(), &access)?,
            screen,
            executable,
            access,
        })
    }

    pub fn name(&self) -> String {
        self.guest.name()
    }

    /// A page that failed may have hung the browser.
    pub fn restart(&mut self) -> Result<()> {
        self.guest = Guest::start(self.screen, self.executable.as_deref(), &self.access)?;
        Ok(())
    }

    pub fn visit(&mut self, url: &str) -> Result<VisitedPage> {
        let troubles = self.guest.open(url)?;
        let mut tally = Tally::new(self.screen);
        let mut screens = Vec::new();
        for step in 1.. {
            let screenshot = self.guest.screenshot()?;
            let (frame, layout) = Frame::read_page(&mut self.guest.page, self.screen)?;
            let screenful = tally.add(layout, screenshot)?;
            if screens.is_empty() || has_news(&screenful) {
                screens.push(screenful);
            }
            let is_enough = screens.len() == MOST_SCREENS || step == MOST_STEPS;
            if is_enough || !frame.scroll(&mut self.guest.page)?.has_moved {
                break;
            }
            self.guest.settle()?;
        }
        Ok(VisitedPage {
            screens,
            is_longer: tally.goes_on(),
            troubles,
        })
    }
}

fn has_news(screenful: &Screenful) -> bool {
    screenful.words.iter().any(|it| it.is_new) || screenful.targets.iter().any(|it| it.is_new)
}
