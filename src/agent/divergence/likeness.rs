//! Whether two trials saw and did the same at a step, though their images differ in size.

use std::collections::BTreeSet;

use crate::agent::moves::{Move, Source};
use crate::agent::rows::thumbnail::CELLS;

/// These two are shares of the image's longer side.
const ROUNDING: f64 = 0.003;
const NEAR: f64 = 0.02;
/// Grey levels. A smooth resize and JPEG move a cell by about 2, and a line of text by 10 to 20.
const LEAST_CHANGE: u8 = 8;
/// A resize that drops pixels loses thin lines all over the screen, and moves a cell by less than this.
const LEAST_CHANGE_IF_ALIASED: u8 = 32;
/// A caret or a pointer changes no more cells than this.
const MOST_IDLE_CELLS: usize = 1;
/// First screens that differ in more cells than this are different screens.
const MOST_CELLS_SET_ASIDE: usize = CELLS / 4;

/// How the points of two actions lie.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Places {
    Same,
    Near,
    /// Apart as pixels, and together if the model writes in a frame of its own, such as 0 to 1000.
    SameNumbers,
    Apart,
}

pub struct Likeness<'a> {
    moves: &'a [Vec<Move<'a>>; 2],
    /// The cells in which even the first screens differ, as for a clock or a build's name.
    set_aside: BTreeSet<usize>,
    least_change: u8,
}

impl<'a> Likeness<'a> {
    pub fn of(moves: &'a [Vec<Move<'a>>; 2]) -> Self {
        let mut pairs = moves[0].iter().zip(&moves[1]);
        let first = pairs.find_map(|(a, b)| Some(a.thumbnail()?.differences(b.thumbnail()?)));
        let first = first.unwrap_or_default();
        let is_aliased = cells_changed(&first, LEAST_CHANGE).count() > CELLS / 16
            && cells_changed(&first, LEAST_CHANGE_IF_ALIASED).count() == 0;
        let least_change = match is_aliased {
            true => LEAST_CHANGE_IF_ALIASED,
            false => LEAST_CHANGE,
        };
        // With the faint edge of each difference, which a later screen may tip over the line.
        let mut set_aside = BTreeSet::from_iter(cells_changed(&first, least_change / 2));
        if is_aliased || set_aside.len() > MOST_CELLS_SET_ASIDE {
            set_aside.clear();
        }
        Self {
            moves,
            set_aside,
            least_change,
        }
    }

    pub fn shared_steps(&self) -> usize {
        self.moves[0].len().min(self.moves[1].len())
    }

    pub fn are_as_long(&self) -> bool {
        self.moves[0].len() == self.moves[1].len()
    }

    pub fn at(&self, step: usize) -> [&'a Move<'a>; 2] {
        self.moves.each_ref().map(|moves| &moves[step - 1])
    }

    /// Its step. A command may ask for a screenshot before it has one.
    pub fn first_screen(&self) -> usize {
        let has_screens = |&step: &usize| self.differ(self.at(step), &self.set_aside).is_some();
        (1..=self.shared_steps()).find(has_screens).unwrap_or(1)
    }

    /// The screens differ at the start of this step, and not only as the first ones did.
    pub fn have_come_apart(&self, step: usize) -> bool {
        self.differ(self.at(step), &self.set_aside) == Some(true)
    }

    pub fn differ_at_all(&self, step: usize) -> bool {
        self.differ(self.at(step), &BTreeSet::new()) == Some(true)
    }

    pub fn act_differently(&self, step: usize) -> bool {
        let [a, b] = self.at(step);
        a.gist != b.gist || (self.places(step) == Places::Apart && !self.arrive_together(step))
    }

    /// The step took both to one new screen, as clicks on the two ends of a button do.
    fn arrive_together(&self, step: usize) -> bool {
        if step == self.shared_steps() {
            return false;
        }
        let (before, after) = (self.at(step), self.at(step + 1));
        self.differ(after, &self.set_aside) == Some(false)
            && self.differ([before[0], after[0]], &self.set_aside) == Some(true)
    }

    /// By the points that lie furthest apart.
    pub fn places(&self, step: usize) -> Places {
        let both = self.at(step);
        let edges = both.map(|it| Some(f64::from(it.image.as_ref()?.size.long_edge())));
        // With no image, only equal numbers are known to be one place.
        let [edge_a, edge_b] =
            edges.map(|edge| edge.filter(|_| !edges.contains(&None)).unwrap_or(1.0));
        let of_pair = |(a, b): (&[f64; 2], &[f64; 2])| {
            let gap =
                |by_a: f64, by_b: f64| (a[0] / by_a - b[0] / by_b).hypot(a[1] / by_a - b[1] / by_b);
            // Numbers up to 1 are shares already.
            let are_shares = a.iter().chain(b).all(|number| number.abs() <= 1.0);
            let (as_places, as_numbers) = match are_shares {
                true => (gap(1.0, 1.0), f64::INFINITY),
                false => (
                    gap(edge_a, edge_b),
                    gap(edge_a.max(edge_b), edge_a.max(edge_b)),
                ),
            };
            match (as_places, as_numbers) {
                (..=ROUNDING, _) => Places::Same,
                (..=NEAR, _) => Places::Near,
                (_, ..=NEAR) => Places::SameNumbers,
                _ => Places::Apart,
            }
        };
        let pairs = both[0].points.iter().zip(&both[1].points);
        pairs.map(of_pair).max().unwrap_or(Places::Same)
    }

    /// Whether two steps began on different screens. `None` if one is not known.
    fn differ(&self, [a, b]: [&Move<'_>; 2], set_aside: &BTreeSet<usize>) -> Option<bool> {
        if let (Source::Loop(a), Source::Loop(b)) = (a.source, b.source) {
            return Some(a.signature != b.signature);
        }
        let differences = a.thumbnail()?.differences(b.thumbnail()?);
        let cells = cells_changed(&differences, self.least_change);
        Some(cells.filter(|cell| !set_aside.contains(cell)).count() > MOST_IDLE_CELLS)
    }
}

fn cells_changed(differences: &[u8], least: u8) -> impl Iterator<Item = usize> {
    (0..differences.len()).filter(move |&cell| differences[cell] >= least)
}
