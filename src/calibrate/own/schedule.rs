//! Which screenful of which page each of a run's screenshots shows.

use crate::calibrate::rows::census::{Census, Screenful};

/// A setting is recommended on about ten clean calls at the needed size.
const SCREENSHOTS_AT_NEED: usize = 10;
/// For a page whose text is all of other sizes.
const SCREENSHOTS_OF_ANOTHER_PAGE: usize = 2;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct View {
    /// Its place among the pages that were measured.
    pub page: usize,
    pub screen: usize,
}

/// For each page that has any, the screenfuls that are wanted.
fn by_page(census: &Census, is_wanted: impl Fn(&Screenful) -> bool) -> Vec<Vec<View>> {
    let mut pages = Vec::new();
    for (page, measured) in census.measured.iter().enumerate() {
        let wanted = (0..measured.screens.len()).filter(|&it| is_wanted(&measured.screens[it]));
        pages.push(Vec::from_iter(wanted.map(|screen| View { page, screen })));
    }
    pages.retain(|views| !views.is_empty());
    pages
}

/// Pages take turns, and each goes through its screenfuls. The number is how often that view has
/// had its turn before.
fn in_turn(pages: &[Vec<View>], turn: usize) -> Option<(View, usize)> {
    let views = &pages[turn.checked_rem(pages.len())?];
    let round = turn / pages.len();
    Some((views[round % views.len()], round / views.len()))
}

pub struct Schedule {
    at_need: Vec<Vec<View>>,
    others: Vec<Vec<View>>,
    with_targets: Vec<Vec<View>>,
    with_toggles: Vec<Vec<View>>,
}

impl Schedule {
    /// `host_pt` is the size of the words that strings of the needed size replace.
    pub fn new(census: &Census, host_pt: f64) -> Self {
        let at_need = by_page(census, |screen| screen.testable_pt.contains(&host_pt));
        let mut others = by_page(census, |screen| !screen.testable_pt.is_empty());
        others.retain(|views| at_need.iter().all(|it| it[0].page != views[0].page));
        Self {
            at_need,
            others,
            with_targets: by_page(census, |screen| screen.named_targets > 0),
            with_toggles: by_page(census, |screen| screen.toggles > 0),
        }
    }

    /// Enough to show every page, and to recommend a setting.
    pub fn usual_length(&self) -> usize {
        self.at_need.len().max(SCREENSHOTS_AT_NEED) + self.turns_of_others()
    }

    fn turns_of_others(&self) -> usize {
        self.others.len() * SCREENSHOTS_OF_ANOTHER_PAGE
    }

    pub fn at_need(&self, turn: usize) -> View {
        in_turn(&self.at_need, turn)
            .expect("a page has the hosts' size")
            .0
    }

    /// The other pages take every second turn, until they have had theirs.
    pub fn of_sweep(&self, number: usize) -> View {
        let others_before = (number / 2).min(self.turns_of_others());
        let is_for_others = number % 2 == 1 && others_before < self.turns_of_others();
        match in_turn(&self.others, others_before) {
            Some((view, _)) if is_for_others => view,
            _ => self.at_need(number - others_before),
        }
    }

    pub fn for_targets(&self, turn: usize) -> Option<(View, usize)> {
        in_turn(&self.with_targets, turn)
    }

    pub fn for_toggles(&self, turn: usize) -> Option<(View, usize)> {
        in_turn(&self.with_toggles, turn)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_usual_sweep_has_ten_screenshots_at_the_need_and_two_of_each_other_page() {
        let page = |page| vec![View { page, screen: 0 }];
        let schedule = Schedule {
            at_need: vec![page(1)],
            others: vec![page(0), page(2)],
            with_targets: Vec::new(),
            with_toggles: Vec::new(),
        };
        let pages = (0..schedule.usual_length()).map(|number| schedule.of_sweep(number).page);
        assert_eq!(
            Vec::from_iter(pages),
            [1, 0, 1, 2, 1, 0, 1, 2, 1, 1, 1, 1, 1, 1]
        );
        assert_eq!(schedule.for_targets(0), None);
    }
}
