//! Which actions a run tried, and why it left out the others.

use serde::Serialize;

use crate::stack::actions::{Action, Course, Done, Offer};

/// Everything is empty unless the script chose the steps.
#[derive(Clone, Default, Serialize)]
pub struct Progress {
    /// The steps after the first clicks.
    pub actions: Vec<Done>,
    /// Those that the agent offers. It ended first, or its clicks made them unsafe.
    pub not_reached: Vec<&'static str>,
    /// Those that its requests do not offer, or not so that their arguments can be known.
    pub not_offered: Vec<&'static str>,
}

impl Progress {
    pub fn of(course: &Course, offer: &Offer) -> Self {
        let kinds = [
            ("double click", offer.double_click),
            ("move", offer.moves),
            ("drag", offer.drag),
            ("scroll", offer.scroll.is_some()),
            (SIDEWAYS, offer.scroll.is_some_and(|it| it.sideways)),
            ("zoom", offer.zoom),
            ("resize", offer.resize),
        ];
        let tried = Vec::from_iter(course.attempts().iter().map(|it| kind(it.step.action)));
        let untried = |offered: bool| {
            let left = kinds.iter().filter(|(kind, _)| !tried.contains(kind));
            Vec::from_iter(left.filter(|it| it.1 == offered).map(|it| it.0))
        };
        Self {
            actions: course.actions(),
            not_reached: untried(true),
            not_offered: untried(false),
        }
    }
}

const SIDEWAYS: &str = "sideways scroll";

fn kind(action: Action) -> &'static str {
    match action {
        Action::Scroll { way, .. } if way.axis() == 0 => SIDEWAYS,
        _ => action.name(),
    }
}
