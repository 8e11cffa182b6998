//! One examination of a device: shows it pages, hears what they report, and looks at them.

use std::time::{Duration, Instant};

use optotype_base::error::{Error, Result};

use super::analysis::{Examination, Look, LookKind};
use super::examiner::{Examiner, STILL_CHARTS};
use crate::device::Device;
use crate::device::pages::{Charts, Report};
use crate::stack::camera::{DRAWING, TAB_ANIMATION, did_not_open, no_chart_fits};
use crate::stack::clicks::Sight;
use crate::stack::frames::Frames;

/// How long a page is waited for, once one has not reported.
const BRIEFLY: Duration = Duration::from_millis(1500);
/// A page that never stops reporting is not listened to for longer.
const LONGEST_STEP: Duration = Duration::from_secs(15);

const WHOLE_DOCUMENT: &str = "whole_document";

pub struct Visit<'a> {
    pub examiner: &'a Examiner,
    pub device: &'a mut dyn Device,
    pub examined: Examination,
    /// The page that is open is the course's.
    pub is_on_course: bool,
    /// A resize or a turn has yet to be undone.
    pub is_reshaped: bool,
    /// A tool that loads a page only to capture it is not waited for again and again.
    wait: Duration,
}

#[derive(PartialEq)]
pub enum Shown {
    Drawn,
    /// The page has become too small for a chart.
    Collapsed,
    Silent,
}

impl<'a> Visit<'a> {
    pub fn new(examiner: &'a Examiner, device: &'a mut dyn Device) -> Self {
        Self {
            examined: examiner.nothing_yet(device.name(), device.abilities()),
            examiner,
            device,
            is_on_course: false,
            is_reshaped: false,
            wait: DRAWING,
        }
    }

    /// Whether the page still holds a chart.
    pub fn look_at_still_charts(&mut self) -> Result<bool> {
        for (kind, number) in STILL_CHARTS {
            let shown = self.show(&Charts::url(number), number)?;
            if shown == Shown::Collapsed {
                return Ok(false);
            }
            let look = self.look(kind, number)?;
            let shows_no_chart = look.seen.as_ref().is_some_and(|seen| seen.chart.is_none());
            if kind == LookKind::Plain && shown == Shown::Silent && shows_no_chart {
                return Err(Error::Unavailable(self.device.pages().unreached()));
            }
            self.examined.looks.push(look);
        }
        let [(first_kind, first_number), _, (_, last_number)] = STILL_CHARTS;
        let page = |place: usize| self.examined.looks[place].frame().map(|frame| frame.page);
        if !self.examined.abilities.is_desktop {
            // It finds a phone's server out, and a desktop's screenshots are slow.
            let again = self.look(LookKind::Again, last_number)?;
            self.examined.looks.push(again);
        } else if let [Some(first), Some(second), Some(third)] = [0, 1, 2].map(page)
            && first != second
            && second == third
        {
            // A browser that has just started may draw a chart before its window has its size.
            self.examined.frames = Frames::default();
            for look in &mut self.examined.looks {
                look.against_page.clear();
            }
            self.show(&Charts::url(first_number), first_number)?;
            self.examined.looks[0] = self.look(first_kind, first_number)?;
        }
        Ok(true)
    }

    pub fn show(&mut self, url: &str, number: u64) -> Result<Shown> {
        let opened = self.device.open(url)?;
        let deadline = Instant::now() + self.wait;
        let time_left = || deadline.saturating_duration_since(Instant::now());
        while let Some(report) = self.device.pages().next_report(time_left()) {
            match report {
                Report::Drawn { chart, .. } if chart == number => {
                    self.hear(&report);
                    // A desktop's page is clicked where it is, whatever has been painted.
                    if !(self.is_on_course && self.examined.abilities.is_desktop) {
                        self.let_the_screen_catch_up();
                    }
                    return Ok(Shown::Drawn);
                }
                Report::Failed { ref screen } => {
                    self.hear(&report);
                    return match self.examined.frames.has_collapsed() {
                        true => Ok(Shown::Collapsed),
                        false => no_chart_fits(screen),
                    };
                }
                // It is of the page before.
                Report::Drawn { .. } => {}
                _ => self.hear(&report),
            }
        }
        self.wait = BRIEFLY;
        // The tool's word counts only if the page is silent.
        opened.map_err(did_not_open)?;
        Ok(Shown::Silent)
    }

    fn let_the_screen_catch_up(&self) {
        if self.examined.abilities.whole_screen {
            std::thread::sleep(TAB_ANIMATION);
        }
    }

    fn hear(&mut self, report: &Report) {
        self.examined.frames.hear(report);
        if self.is_on_course {
            self.examined.course.hear(report);
        }
    }

    pub fn hear_pending(&mut self) {
        while let Some(report) = self.device.pages().next_report(Duration::ZERO) {
            self.hear(&report);
        }
    }

    /// Until the page has said all. While more is due, it is given at least `least` to say it.
    pub fn hear_out(&mut self, least: Duration) {
        let deadline = Instant::now() + LONGEST_STEP;
        while Instant::now() < deadline {
            let patience = match self.examined.course.patience() {
                Duration::ZERO => Duration::ZERO,
                patience => patience.max(least),
            };
            match self.device.pages().next_report(patience) {
                Some(report) => self.hear(&report),
                None => break,
            }
        }
    }

    fn look(&mut self, kind: LookKind, number: u64) -> Result<Look> {
        let shot = self.device.screenshot()?;
        self.examiner
            .look(kind, number, shot, &mut self.examined.frames)
    }

    pub fn look_on_course(&mut self, kind: LookKind) -> Result<Look> {
        let course = &self.examined.course;
        let number = course.chart().unwrap_or_default();
        let oldest_fresh = course.oldest_fresh_chart().unwrap_or(number);
        self.let_the_screen_catch_up();
        let mut look = self.look(kind, number)?;
        // A picture that came with the action's own reply may be from before a late chart.
        let is_early = look.seen.is_some() && look.seed_seen() != Some(look.seed);
        if !self.device.can_look_again() && oldest_fresh < number && is_early {
            look = self.look(kind, number)?;
        }
        // A picture of the whole document has a scale of its own, and is no view to aim in.
        let is_of_view = look.against_page.iter().all(|it| it.code != WHOLE_DOCUMENT);
        if let Some(seen) = look.seen.as_ref().filter(|_| is_of_view) {
            self.examined.course.see(seen, Sight::default());
            look.is_accounted_for = self.examined.course.accounts_for(seen);
        }
        Ok(look)
    }
}
