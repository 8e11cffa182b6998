//! Which screenful each of a run's screenshots with strings shows.

use optotype_base::seeded::Draws;

use super::scene::View;
use super::sheet::{STRINGS, Sheet};

/// A setting is recommended on about ten clean calls at the needed size.
pub const SCREENSHOTS_AT_NEED: usize = 10;
/// For a page whose text is all of other sizes.
const SCREENSHOTS_OF_ANOTHER_PAGE: usize = 2;
/// A call counts the same however few strings it has, so it should have this many.
const FEWEST_STRINGS: usize = 4;
/// Neighbouring words cannot both be replaced, so a screenshot's strings take about this many.
const AMPLE_HOSTS: usize = 2 * STRINGS;

/// For each page that has any, the screenfuls that are wanted.
fn by_page(pages: &[Vec<Sheet>], is_wanted: impl Fn(&Sheet) -> bool) -> Vec<Vec<View>> {
    let mut views = Vec::new();
    for (page, sheets) in pages.iter().enumerate() {
        let wanted = (0..sheets.len()).filter(|&it| is_wanted(&sheets[it]));
        views.push(Vec::from_iter(wanted.map(|screen| View { page, screen })));
    }
    views.retain(|views| !views.is_empty());
    // A run may end before every page has had a turn, and files next to each other look alike.
    if views.len() > SCREENSHOTS_AT_NEED {
        Draws::new(0, "pages").shuffle(&mut views[1..]);
    }
    views
}

/// Pages take turns, and each goes through its screenfuls.
fn in_turn(pages: &[Vec<View>], turn: usize) -> Option<View> {
    let views = &pages[turn.checked_rem(pages.len())?];
    Some(views[turn / pages.len() % views.len()])
}

pub struct Schedule {
    at_need: Vec<Vec<View>>,
    others: Vec<Vec<View>>,
    /// Too few words of the needed size have room for a string.
    pub borrows_places: bool,
}

impl Schedule {
    pub fn new(pages: &[Vec<Sheet>], need_pt: f64) -> Self {
        let sheets = || pages.iter().flatten();
        let most = sheets().map(|it| it.hosts_of(need_pt)).max().unwrap_or(0);
        let has_enough = |it: &Sheet| it.hosts_of(need_pt) >= most.min(FEWEST_STRINGS);
        let shown = sheets().filter(|it| has_enough(it));
        let hosts: usize = shown.map(|it| it.hosts_of(need_pt)).sum();

        let has_room = |it: &Sheet| !it.hosts.is_empty();
        let at_need = by_page(pages, |it| has_room(it) && has_enough(it));
        let mut others = by_page(pages, has_room);
        others.retain(|views| at_need.iter().all(|it| it[0].page != views[0].page));
        Self {
            at_need,
            others,
            borrows_places: hosts < AMPLE_HOSTS || most < FEWEST_STRINGS,
        }
    }

    /// Enough to show every page, and to recommend a setting.
    pub fn usual_length(&self) -> usize {
        self.at_need.len().max(SCREENSHOTS_AT_NEED) + self.turns_of_others()
    }

    fn turns_of_others(&self) -> usize {
        self.others.len() * SCREENSHOTS_OF_ANOTHER_PAGE
    }

    /// `None` if no word has room for a string.
    pub fn at_need(&self, turn: usize) -> Option<View> {
        in_turn(&self.at_need, turn)
    }

    /// The other pages take every second turn, until they have had theirs.
    pub fn of_sweep(&self, number: usize) -> Option<View> {
        let others_before = (number / 2).min(self.turns_of_others());
        if number % 2 == 1 && others_before < self.turns_of_others() {
            in_turn(&self.others, others_before)
        } else {
            self.at_need(number - others_before)
        }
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
            borrows_places: false,
        };
        let views = (0..schedule.usual_length()).filter_map(|number| schedule.of_sweep(number));
        assert_eq!(
            Vec::from_iter(views.map(|view| view.page)),
            [1, 0, 1, 2, 1, 0, 1, 2, 1, 1, 1, 1, 1, 1]
        );
    }
}
