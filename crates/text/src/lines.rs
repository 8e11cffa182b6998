//! Strings marks into words, and words into lines.

use crate::area::Area;

/// A shorter mark is punctuation, or part of a letter. A mark is a pixel taller than its ink.
const SHORTEST_LETTER: i32 = 5;

/// The bounds of its words, from left to right.
pub type Line = Vec<Area>;

struct OpenLine {
    words: Line,
    /// The bounds of the latest word, without its dots and punctuation.
    band: Area,
}

/// `marks` are in order from left to right.
pub fn of(marks: Vec<Area>) -> Vec<Line> {
    let mut open: Vec<OpenLine> = Vec::new();
    let mut lines = Vec::new();
    for mark in marks {
        let ended = open.extract_if(.., |line| line.ends_before(mark));
        lines.extend(ended.map(|line| line.words));
        let takers = open.iter_mut().filter(|line| line.takes_as_letter(mark));
        if let Some(line) = takers.max_by_key(|line| line.likeness(mark)) {
            line.add_letter(mark);
            continue;
        }
        if let Some(line) = open.iter_mut().find(|line| line.takes_as_dot(mark)) {
            line.extend_word(mark);
        }
        // What is a dot to a tall icon may be the first letter of the label beside it.
        if mark.height() >= SHORTEST_LETTER {
            open.push(OpenLine {
                words: vec![mark],
                band: mark,
            });
        }
    }
    lines.extend(open.into_iter().map(|line| line.words));
    lines
}

impl OpenLine {
    fn ends_before(&self, mark: Area) -> bool {
        mark.left - self.band.right > self.band.height() * 3 / 2
    }

    fn takes_as_letter(&self, mark: Area) -> bool {
        let shorter = mark.height().min(self.band.height());
        let taller = mark.height().max(self.band.height());
        shorter >= SHORTEST_LETTER
            && 4 * taller <= 9 * shorter
            && 2 * self.band.shared_rows(mark) > shorter
    }

    /// The share of their rows that they have in common, in hundredths.
    fn likeness(&self, mark: Area) -> i32 {
        100 * self.band.shared_rows(mark) / self.band.union(mark).height()
    }

    fn takes_as_dot(&self, mark: Area) -> bool {
        let height = self.band.height();
        let is_small = 2 * mark.height() <= height + 2 && mark.width() <= 3 * height / 2;
        let is_beside = mark.left - self.band.right <= height / 2;
        let is_level = mark.top >= self.band.top - height / 2 && mark.top < self.band.bottom;
        is_small && is_beside && is_level
    }

    fn add_letter(&mut self, mark: Area) {
        let space = self.band.height().max(mark.height()) / 4;
        if self
            .words
            .last()
            .is_some_and(|word| mark.left - word.right < space)
        {
            self.extend_word(mark);
            self.band = self.band.union(mark);
        } else {
            self.words.push(mark);
            self.band = mark;
        }
    }

    fn extend_word(&mut self, mark: Area) {
        if let Some(word) = self.words.last_mut() {
            *word = word.union(mark);
        }
    }
}
