//! Writes each action of the course, and finds which of them a request offers.

use optotype_base::geom::{Delivered, Point, Rect, Size};
use serde_json::json;

use super::goal::Goal;
use super::point::WrittenPoint;
use super::scroll::{Scroll, Told};
use super::{Form, Forms};
use crate::api::answer::{Answer, Purpose};
use crate::stack::actions::{Action, Offer, ScrollUnit, Scrolls, Way};

/// Gives a point of the image in the agent's units.
pub type Writer<'a> = &'a dyn Fn(Point<Delivered>) -> WrittenPoint;

pub struct Said {
    pub answer: Answer,
    /// What must follow, if this answer only moves the pointer.
    pub then: Option<Goal>,
}

impl Forms<'_> {
    /// `None` if the request has no way to say it whose meaning is sure.
    pub fn act(&self, action: &Action, write: Writer<'_>) -> Option<Said> {
        let at = |point: &Point<Delivered>| Box::new(write(*point));
        match action {
            Action::Click(point) => {
                let (answer, form) = self.click(write(*point))?;
                let then = (form == Form::MoveThenPress).then_some(Goal::Press);
                Some(Said { answer, then })
            }
            Action::Move(point) => {
                let mut said = self.at_once(Goal::Move(at(point)))?;
                if let Answer::Call(call) = &mut said.answer {
                    // No press is to follow.
                    call.purpose = Purpose::Other;
                }
                Some(said)
            }
            Action::DoubleClick(point) => self
                .at_once(Goal::DoubleClick(Some(at(point))))
                .or_else(|| self.at_once(Goal::ClickTwice(Some(at(point)))))
                .or_else(|| self.after_move(at(point), Goal::DoubleClick(None)))
                .or_else(|| self.after_move(at(point), Goal::ClickTwice(None))),
            Action::Drag { from, to } => self
                .at_once(Goal::Drag(Some(at(from)), at(to)))
                .or_else(|| self.after_move(at(from), Goal::Drag(None, at(to)))),
            Action::Scroll { .. } => self.scroll(action, write).map(|(said, _)| said),
            Action::Zoom(region) => self.at_once(Goal::Zoom(written_region(region, write).into())),
            Action::Resize(size) => self.at_once(Goal::Resize(*size)),
            Action::Turn => None,
        }
    }

    /// The actions besides clicks. A distance can be judged only if `is_in_sent_pixels`.
    pub fn offer(&self, is_in_sent_pixels: bool) -> Offer {
        let (from, to) = (Point::new(100.0, 100.0), Point::new(300.0, 200.0));
        let can = |action| self.act(&action, &in_pixels).is_some();
        // So far, that a field whose bounds would cut any scroll short has no unit to be held to.
        let (pixels, notches) = (2000.0, 3);
        let scroll = |at, way| {
            self.scroll(
                &Action::Scroll {
                    at,
                    way,
                    pixels,
                    notches,
                },
                &in_pixels,
            )
        };
        let scrolls = || {
            let (down, unit) = scroll(from, Way::Down)?;
            let (elsewhere, _) = scroll(to, Way::Down)?;
            scroll(from, Way::Up)?;
            let sideways = scroll(from, Way::Left).and(scroll(from, Way::Right));
            let is_known = (is_in_sent_pixels || unit != ScrollUnit::Pixels)
                && sideways
                    .as_ref()
                    .is_none_or(|(_, its_unit)| *its_unit == unit);
            Some(Scrolls {
                unit: if is_known { unit } else { ScrollUnit::Unstated },
                sideways: sideways.is_some(),
                at_a_point: down.answer.to_string() != elsewhere.answer.to_string(),
            })
        };
        Offer {
            double_click: can(Action::DoubleClick(from)),
            moves: can(Action::Move(from)),
            drag: can(Action::Drag { from, to }),
            scroll: scrolls(),
            zoom: can(Action::Zoom(Rect::new(from.x, from.y, to.x, to.y))),
            resize: can(Action::Resize(Size::new(800, 600))),
            ..Offer::default()
        }
    }

    fn at_once(&self, goal: Goal) -> Option<Said> {
        let (answer, _) = self.say(&goal)?;
        Some(Said { answer, then: None })
    }

    fn after_move(&self, at: Box<WrittenPoint>, then: Goal) -> Option<Said> {
        self.say(&then)?;
        Some(Said {
            then: Some(then),
            ..self.at_once(Goal::Move(at))?
        })
    }

    /// With the unit that its distance is known to have.
    fn scroll(&self, action: &Action, write: Writer<'_>) -> Option<(Said, ScrollUnit)> {
        use ScrollUnit::{Notches, Pixels, RoughPixels, Unstated};
        let &Action::Scroll {
            at,
            way,
            pixels,
            notches,
        } = action
        else {
            return None;
        };
        let told = Told::in_text(&self.all_words(), way.axis());
        let in_unit = |unit| {
            let said = [false, true].into_iter().find_map(|is_direction_named| {
                self.at_once(Goal::Scroll(Box::new(Scroll {
                    at: write(at),
                    way,
                    pixels: pixels.round() as i64,
                    notches: notches.into(),
                    unit,
                    is_direction_named,
                    told,
                })))
            });
            Some((said?, unit))
        };
        let unstated = in_unit(Unstated)?;
        [Pixels, RoughPixels, Notches]
            .into_iter()
            .find_map(in_unit)
            .or(Some(unstated))
    }
}

fn written_region(region: &Rect<Delivered>, write: Writer<'_>) -> WrittenPoint {
    let first = write(Point::new(region.left, region.top));
    let last = write(Point::new(region.right, region.bottom));
    let sides = [first.x.clone(), first.y.clone(), last.x, last.y];
    WrittenPoint {
        corners: json!(sides),
        sides,
        ..first
    }
}

fn in_pixels(at: Point<Delivered>) -> WrittenPoint {
    let [x, y] = [at.x, at.y].map(|value| value.round() as i64);
    let sides = [x - 5, y - 5, x + 5, y + 5].map(|side| json!(side));
    WrittenPoint {
        label: String::new(),
        x: json!(x),
        y: json!(y),
        pair: json!([x, y]),
        corners: json!(sides),
        sides,
    }
}

#[cfg(test)]
mod tests;
