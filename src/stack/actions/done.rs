//! What was asked and what happened, for a report.

use std::fmt;

use optotype_base::geom::MapsRects;
use serde::Serialize;

use super::action::{Action, Area, At, Part};
use super::attempt::Attempt;
use super::course::Course;
use super::offer::ScrollUnit;
use super::scrolls::went;
use super::zoom::Zoomed;

/// One step after the opening clicks. Places are the page's, in points.
#[derive(Clone, Debug, Serialize)]
pub struct Done {
    pub action: &'static str,
    pub asked: String,
    pub happened: String,
}

impl Course {
    pub fn actions(&self) -> Vec<Done> {
        let is_told = |one: &&Attempt| !matches!(one.step.part, Part::Opening | Part::Restore);
        let done = |one: &Attempt| Done {
            action: match one.step.part {
                Part::AfterScroll => "click after a scroll",
                Part::AfterResize => "click after a resize",
                _ => one.step.action.name(),
            },
            asked: asked(one),
            happened: match &one.refusal {
                Some(why) => format!("refused: {why}"),
                None => happened(one).unwrap_or("nothing".into()),
            },
        };
        self.attempts.iter().filter(is_told).map(done).collect()
    }
}

impl fmt::Display for Done {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} {}: {}", self.action, self.asked, self.happened)
    }
}

fn asked(one: &Attempt) -> String {
    let place = |at| At(one.frame.on_page(at));
    match one.step.action {
        Action::Click(at) | Action::DoubleClick(at) | Action::Move(at) => {
            format!("at {}", place(at))
        }
        Action::Drag { from, to } => format!("from {} to {}", place(from), place(to)),
        Action::Scroll {
            way,
            pixels,
            notches,
            ..
        } => match one.step.scrolls.map(|it| it.unit) {
            Some(ScrollUnit::Pixels | ScrollUnit::RoughPixels) => format!("{way} {pixels:.0} px"),
            Some(ScrollUnit::Notches) => format!("{way} by {notches}"),
            _ => way.to_string(),
        },
        Action::Zoom(region) => format!(
            "on {}",
            Area(one.frame.to_image.inverse().apply_rect(&region))
        ),
        Action::Resize(size) => format!("to {size}"),
        Action::Turn => format!("from {}", one.size_before),
    }
}

fn happened(one: &Attempt) -> Option<String> {
    Some(match one.step.action {
        Action::Click(_) | Action::DoubleClick(_) | Action::Move(_) => {
            format!("at {}", At(one.landed()?))
        }
        Action::Drag { .. } if one.was_swiped() => "a swipe".into(),
        Action::Drag { .. } => match (At(one.landed()?), one.released()) {
            (from, Some(to)) => format!("from {from} to {}", At(to)),
            (from, None) => format!("from {from}, never released"),
        },
        Action::Scroll { .. } => {
            let way = went(one)?;
            format!("{way} {:.0} pt", one.scrolled()?[way.axis()].abs())
        }
        Action::Zoom(_) => match one.zoomed? {
            Zoomed::Of { shown, .. } => format!("on {}", Area(shown)),
            Zoomed::Screenshot => "the whole screen".into(),
            Zoomed::Unknown => "no part of the page".into(),
        },
        Action::Resize(_) | Action::Turn => format!("to {}", one.resized()?),
    })
}
