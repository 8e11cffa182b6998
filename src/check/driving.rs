//! Carries the course's steps out on a device.

use std::sync::Arc;
use std::time::Duration;

use optotype_base::error::{Error, Result};
use optotype_base::geom::{Delivered, OnScreen, Point, Rect};
use optotype_chart::screen::{Screen, ScreenInternals};

use super::analysis::{Examination, LookKind, clicked};
use super::examiner::Examiner;
use super::visit::{Shown, Visit};
use super::{offer, safety};
use crate::device::pages::Charts;
use crate::device::{Attempted, Device, Gesture, Refusal, Site};
use crate::render::terminal::print_to_stderr;
use crate::stack::actions::{Action, Way};
use crate::stack::clicks::{Frame, Sight};

/// The chart that the course begins with.
const FIRST_CHART: u64 = 4;
/// A phone takes its time to turn.
const TURNING: Duration = Duration::from_secs(5);

impl Examiner {
    pub fn examine(&self, device: &mut dyn Device) -> Result<Examination> {
        device.reset(Site::Charts(Arc::clone(&self.charts)))?;
        let whole_points = |screen: Screen| screen.points().map(|side| side.round() as u32).into();
        let offer = offer::of(&device.abilities(), self.asked_screen.map(whole_points));
        let mut visit = Visit::new(self, device);
        visit.examined.offer = offer;
        if visit.look_at_still_charts()? {
            visit.run_course()?;
        }
        Ok(visit.examined)
    }
}

impl Visit<'_> {
    /// It leaves the device's size as it found it, however it ends.
    fn run_course(&mut self) -> Result<()> {
        let Some(look) = clicked(&self.examined.looks) else {
            return Ok(());
        };
        let (Some(seen), Some(frame)) = (look.seen.clone(), look.frame()) else {
            return Ok(());
        };
        if !self.open_course()? {
            return Ok(());
        }
        self.examined.course.see(&seen, Sight::default());
        // The course looks at the page only once it has acted on it.
        if !self.examined.abilities.clicks {
            let look = self.look_on_course(LookKind::Long)?;
            self.examined.later_looks.push(look);
        }
        self.list_elements();
        let outcome = self.take_steps(frame);
        if self.is_reshaped {
            let undone = self.device.put_back(frame.page);
            self.warn_unless_put_back(&undone);
        }
        outcome
    }

    /// Whether there is a page to act on.
    fn open_course(&mut self) -> Result<bool> {
        self.is_on_course = true;
        match self.show(&Charts::actions_url(FIRST_CHART), FIRST_CHART)? {
            Shown::Drawn => Ok(true),
            Shown::Collapsed => Ok(false),
            Shown::Silent if !self.examined.abilities.clicks => Ok(false),
            Shown::Silent => {
                // A tool may load a page only to capture it.
                self.device.screenshot()?;
                self.hear_out(Duration::ZERO);
                match self.examined.course.chart() {
                    Some(_) => Ok(true),
                    None => Err(Error::Unavailable(self.device.pages().unreached())),
                }
            }
        }
    }

    fn take_steps(&mut self, mut frame: Frame) -> Result<()> {
        loop {
            let offer = safety::safe_offer(&self.examined, &frame);
            let course = &self.examined.course;
            let has_a_page = !self.examined.frames.has_collapsed();
            let Some(step) = course.next(&offer).filter(|_| has_a_page) else {
                return Ok(());
            };
            let action = step.action;
            // Reports of anything earlier must not pass for this step's.
            self.hear_pending();
            self.examined.course.begin(step);
            frame = self
                .examined
                .course
                .attempts()
                .last()
                .map_or(frame, |it| it.frame);

            let reshapes = matches!(action, Action::Resize(_) | Action::Turn);
            if reshapes && self.is_reshaped {
                return self.restore(action, &frame);
            }
            if reshapes {
                self.is_reshaped = true;
                self.examined.frames.expect_resize();
            }
            match self.carry_out(action, &frame)? {
                Ok(()) if action == Action::Turn => self.hear_out(TURNING),
                Ok(()) => self.hear_out(Duration::ZERO),
                Err(refusal) => {
                    self.examined.course.refused(refusal.to_string());
                    // A tool may call it a failure and still have done it.
                    self.hear_out(Duration::ZERO);
                }
            }
            self.examined.course.end();
            self.look_after(action)?;
            self.list_elements();
        }
    }

    /// The course allows for a window's bars. A device knows best how it was turned.
    fn restore(&mut self, action: Action, frame: &Frame) -> Result<()> {
        if action != Action::Turn {
            let undone = self.carry_out(action, frame);
            self.warn_unless_put_back(&undone);
            self.is_reshaped = false;
        }
        Ok(())
    }

    fn warn_unless_put_back(&self, undone: &Attempted) {
        let was_refused = self.examined.course.attempts().last();
        let why = match undone {
            _ if was_refused.is_some_and(|one| one.refusal.is_some()) => return,
            Ok(Ok(())) => return,
            Ok(Err(refusal)) => refusal.to_string(),
            Err(error) => error.to_string(),
        };
        print_to_stderr(&format!("The screen's size could not be put back: {why}"));
    }

    fn carry_out(&mut self, action: Action, frame: &Frame) -> Attempted {
        let device = self.examined.abilities;
        let units = device.units_per_point;
        let sent = |at: Point<Delivered>| Point::<OnScreen>::new(at.x / units, at.y / units);
        let gesture = match action {
            Action::Click(at) => return self.device.click(sent(at)),
            Action::Zoom(region) => {
                let [left, top, right, bottom] =
                    [region.left, region.top, region.right, region.bottom].map(|it| it / units);
                return self.zoom(Rect::new(left, top, right, bottom));
            }
            Action::DoubleClick(at) => Gesture::DoubleClick(sent(at)),
            Action::Move(at) => Gesture::Move(sent(at)),
            Action::Drag { from, to } => Gesture::Drag {
                from: sent(from),
                to: sent(to),
            },
            Action::Scroll {
                at, way, pixels, ..
            } => Gesture::Scroll {
                at: sent(match device.is_phone() {
                    true => safety::middle_of_page(&self.examined.course, frame),
                    false => at,
                }),
                by: way.of(pixels / units),
            },
            Action::Resize(size) => {
                let pixels = size
                    .sides()
                    .map(|side| (side * frame.page.scale()).floor() as u32);
                Gesture::Resize(Screen::new(pixels.into(), frame.page.milli_scale())?)
            }
            Action::Turn => Gesture::Turn {
                to_landscape: frame.image.width < frame.image.height,
            },
        };
        match (self.device.perform(gesture), action) {
            // A command that was written to scroll down may take no other way.
            (Err(error), Action::Scroll { way, .. }) if device.is_desktop && way != Way::Down => {
                Ok(Err(Refusal::Said(error.to_string())))
            }
            (outcome, _) => outcome,
        }
    }

    fn zoom(&mut self, region: Rect<OnScreen>) -> Attempted {
        Ok(self.device.zoom(region)?.map(|shot| {
            self.examined.course.zoomed(&shot.file);
            self.examined.zoom = Some(shot);
        }))
    }

    fn look_after(&mut self, action: Action) -> Result<()> {
        let kind = match action {
            Action::Scroll { .. } => LookKind::AfterScroll,
            Action::Resize(_) | Action::Turn => LookKind::AfterResize,
            _ => LookKind::AfterClick,
        };
        if !self.examined.course.wants_a_look() {
            return Ok(());
        }
        let mut look = self.look_on_course(kind)?;
        // The first may have been caught between two sizes.
        if look.is_accounted_for && self.examined.course.wants_a_look() {
            look = self.look_on_course(kind)?;
        }
        self.examined.later_looks.push(look);
        Ok(())
    }
}
