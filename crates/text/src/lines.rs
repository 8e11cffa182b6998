//! Strings marks into words, and words into lines.

use crate::area::Area;

/// A shorter mark is punctuation, or part of a letter. A mark is a pixel taller than its ink.
const SHORTEST_LETTER: i32 = 5;

/// The bounds of its words, from left to right.
pub type Line = Vec<Area>;

struct OpenLine {
    words: Line,
    /// The rows of the latest word that has letters, as far right as the line has come.
    band: Area,
}

/// `marks` are in order from left to right.
pub fn of(marks: Vec<Area>) -> Vec<Line> {
    let mut open: Vec<OpenLine> = Vec::new();
    let mut lines = Vec::new();
    for mark in marks {
        let ended = open.extract_if(.., |line| {
            mark.left - line.band.right > line.band.height() * 5 / 4
        });
        lines.extend(ended.map(|line| line.words));
        let takers = open.iter_mut().filter(|line| line.takes(mark));
        match takers.max_by_key(|line| (line.band.shared_rows(mark), line.band.right)) {
            Some(line) => line.add(mark),
            None if mark.height() >= SHORTEST_LETTER => open.push(OpenLine {
                words: vec![mark],
                band: mark,
            }),
            None => {}
        }
    }
    lines.extend(open.into_iter().map(|line| line.words));
    lines
}

impl OpenLine {
    fn takes(&self, mark: Area) -> bool {
        let height = self.band.height();
        let shared = self.band.shared_rows(mark);
        if self.is_small(mark) {
            let is_rule = mark.width() > 2 * height;
            let is_close = mark.left - self.band.right <= height / 2;
            return !is_rule && is_close && shared >= 0;
        }
        2 * shared > height.min(mark.height()) && mark.height() <= 2 * height
    }

    fn is_small(&self, mark: Area) -> bool {
        mark.height() < SHORTEST_LETTER || 5 * mark.height() < 2 * self.band.height()
    }

    fn add(&mut self, mark: Area) {
        let is_small = self.is_small(mark);
        let space = self.band.height().max(mark.height()) / 4;
        match self.words.last_mut() {
            Some(word) if is_small || mark.left - word.right < space => {
                *word = word.union(mark);
                self.band.right = word.right;
                if !is_small {
                    self.band = self.band.union(mark);
                }
            }
            _ => {
                self.words.push(mark);
                self.band = mark;
            }
        }
    }
}
