//! Judges clicks that name an element by its number or ref.

use optotype_base::finding;
use optotype_base::finding::Finding;
use optotype_base::geom::{OnScreen, Point};
use serde::Serialize;

use super::correction::Correction;
use crate::device::pages::PageElement;

/// A tool may aim a little beside an element's middle.
const SLACK_PT: f64 = 4.0;

finding! {
    /// A click by an element's number or ref hit something else than the element that the agent's
    /// own list gives that number. The list and the click may count differently, or the click may
    /// take the element's box in the wrong units.
    Another<'a>(pick: &'a Pick, hit: &'a str) = "wrong_element", Fault at Click;
    message(
        "A click on element {}, which is listed as the button {}, hit {hit}.",
        pick.handle,
        pick.element
    );
    fix("Look the number up in the same list that the model was sent, counting from the same start.");

    Beside(correction: Correction) = "wrong_element", Fault at Click;
    message("Clicks by element miss their elements: they are {}.", correction.symptom());
    fix("{correction}, in the page's CSS pixels.");
}

#[derive(Clone, Serialize)]
pub struct Pick {
    /// Its name.
    pub element: String,
    pub handle: String,
    pub intended: Point<OnScreen>,
    /// `None` if no click reached the page.
    pub landed: Option<Point<OnScreen>>,
    /// The element that the page says was clicked.
    pub hit: Option<String>,
}

impl Pick {
    pub fn of(element: &PageElement, handle: String) -> Self {
        Self {
            element: element.name.clone(),
            handle,
            intended: element.bounds.centre(),
            landed: None,
            hit: None,
        }
    }

    pub fn is_right(&self) -> bool {
        self.hit.as_ref() == Some(&self.element)
    }

    pub fn judge(picks: &[Self]) -> Option<Finding> {
        let mut wrong = picks
            .iter()
            .filter(|it| it.landed.is_some() && !it.is_right());
        let first = wrong.clone().next()?;
        let pairs = Vec::from_iter(
            picks
                .iter()
                .filter_map(|it| Some((it.landed?, it.intended))),
        );
        if pairs.len() > 1
            && let Some(correction) = Correction::simplest(&pairs, SLACK_PT)
            && correction.factor.iter().all(|&factor| factor > 0.0)
        {
            return Some(Beside(correction).raise());
        }
        let on_a_button =
            wrong.find_map(|it| Some((it, format!("the button {}", it.hit.as_ref()?))));
        let (pick, hit) = on_a_button.unwrap_or((first, "no button".into()));
        Some(Another(pick, &hit).raise())
    }
}
