//! Which of the pages' targets are asked about, and for what.

use std::collections::BTreeSet;
use std::ops::Range;

use optotype_base::seeded::Draws;

use super::items::can_be_boxed;
use super::scene::View;
use super::sheet::Sheet;
use crate::calibrate::rows::{Measure, Setup};
use crate::device::Target;

/// A target that a question can name, and the screenful that it is on.
pub type Named<'a> = (View, &'a Target);

/// The questions of this kind in one round, if the pages have enough to ask about.
pub fn most_items(measure: Measure) -> usize {
    match measure {
        Measure::Reading => 0,
        Measure::Pointing => 2,
        Measure::States | Measure::Boxes => 1,
    }
}

/// In a random order, and each name once: a menu is the same target on every page that has it.
pub fn named<'a>(pages: &'a [Vec<Sheet>], draws: &mut Draws) -> Vec<Named<'a>> {
    let mut named = Vec::new();
    for (page, sheets) in pages.iter().enumerate() {
        for (screen, sheet) in sheets.iter().enumerate() {
            named.extend(sheet.targets.iter().map(|it| (View { page, screen }, it)));
        }
    }
    draws.shuffle(&mut named);
    let mut names = BTreeSet::from([String::new()]);
    named.retain(|(_, target)| names.insert(target.name.to_lowercase()));
    named
}

/// The switches in pairs of one on and one off, so that a fixed answer gets half. If all are in
/// one state, all of them.
pub fn balanced<'a>(named: &[Named<'a>], draws: &mut Draws) -> Vec<Named<'a>> {
    let [on, off] = [true, false].map(|state| {
        let in_state = named.iter().filter(|(_, it)| it.is_on == Some(state));
        Vec::from_iter(in_state.copied())
    });
    if on.is_empty() || off.is_empty() {
        return [on, off].concat();
    }
    let in_any_order = |(on, off)| {
        let mut pair = [on, off];
        draws.shuffle(&mut pair);
        pair
    };
    on.into_iter().zip(off).flat_map(in_any_order).collect()
}

/// For a run that asks the same questions at every setting.
pub struct Roster<'a> {
    /// No box is ever drawn round these, in case the model remembers where it was.
    pub clicks: Vec<Named<'a>>,
    states: Vec<Named<'a>>,
    boxes: Vec<Named<'a>>,
}

impl<'a> Roster<'a> {
    pub fn new(pages: &'a [Vec<Sheet>], setup: &Setup, measures: &[Measure]) -> Self {
        let mut draws = Draws::new(setup.seed, "roster");
        let mut named = named(pages, &mut draws);
        let mut states = balanced(&named, &mut draws);
        let asks = |measure| measures.contains(&measure);
        let most_boxes = match (asks(Measure::Boxes), asks(Measure::Pointing)) {
            (false, _) => 0,
            (true, false) => named.len(),
            (true, true) => (named.len() + 1) / 3,
        };
        let boxable = named.extract_if(.., |(_, target)| can_be_boxed(target, setup));
        let boxes = boxable.take(most_boxes).collect();
        named.retain(|_| asks(Measure::Pointing));
        states.retain(|_| asks(Measure::States));
        Self {
            clicks: named,
            states,
            boxes,
        }
    }

    pub fn in_rounds(&self, rounds: Range<usize>) -> Vec<(Measure, Named<'a>)> {
        let mut asked = Vec::new();
        for (measure, targets) in [
            (Measure::Pointing, &self.clicks),
            (Measure::States, &self.states),
            (Measure::Boxes, &self.boxes),
        ] {
            let each = most_items(measure);
            let targets = targets.iter().skip(rounds.start * each);
            asked.extend(targets.take(rounds.len() * each).map(|&it| (measure, it)));
        }
        asked
    }
}
