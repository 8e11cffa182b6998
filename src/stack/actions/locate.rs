//! Finds which part of a picture a cut-out shows, at any size.

use image::GrayImage;
use optotype_base::geom::{Captured, Rect};

/// How many cells a side the two are compared in: to pick the likeliest places, and then to fit one.
const ROUGH_CELLS: usize = 12;
const FINE_CELLS: [usize; 2] = [20, 48];
const PLACES_TO_FIT: usize = 4;

/// Sums from the top left corner, by which the mean of any rectangle takes four look-ups.
pub struct Sums {
    size: [usize; 2],
    sums: Vec<f64>,
}

impl Sums {
    pub fn of(grey: &GrayImage) -> Self {
        let [width, height] = [grey.width(), grey.height()].map(|side| side as usize);
        let mut sums = vec![0.0; width + 1];
        for row in grey.chunks(width) {
            let mut in_row = 0.0;
            sums.push(0.0);
            for &level in row {
                in_row += f64::from(level);
                sums.push(in_row + sums[sums.len() - width - 1]);
            }
        }
        Self {
            size: [width, height],
            sums,
        }
    }

    /// What is beyond the picture counts as black.
    fn up_to(&self, x: f64, y: f64) -> f64 {
        let split = |value: f64, side: usize| {
            let value = value.clamp(0.0, side as f64);
            let whole = (value as usize).min(side - 1);
            (whole, value - whole as f64)
        };
        let ((column, across), (row, down)) = (split(x, self.size[0]), split(y, self.size[1]));
        let along = |row: usize| {
            let first = row * (self.size[0] + 1) + column;
            self.sums[first] * (1.0 - across) + self.sums[first + 1] * across
        };
        along(row) * (1.0 - down) + along(row + 1) * down
    }

    /// The area's cells, less their mean, as a vector of length 1.
    fn pattern(&self, area: &Rect<Captured>, cells: usize) -> Vec<f64> {
        let share = |line: usize| line as f64 / cells as f64;
        let mut corners = Vec::with_capacity((cells + 1) * (cells + 1));
        for row in 0..=cells {
            let y = area.top + share(row) * area.height();
            corners.extend((0..=cells).map(|n| self.up_to(area.left + share(n) * area.width(), y)));
        }
        let cell = |n: usize| {
            let (above, below) = (n + n / cells, n + n / cells + cells + 1);
            corners[above] - corners[above + 1] - corners[below] + corners[below + 1]
        };
        let levels = Vec::from_iter((0..cells * cells).map(cell));
        let mean = levels.iter().sum::<f64>() / levels.len() as f64;
        let squares: f64 = levels.iter().map(|level| (level - mean).powi(2)).sum();
        let length = squares.sqrt().max(1.0);
        levels.iter().map(|level| (level - mean) / length).collect()
    }

    /// How like the cut-out each area is: a correlation, of 1 at most.
    fn likeness(&self, cut: &Self, cells: usize) -> impl Fn(&Rect<Captured>) -> f64 {
        let whole = Rect::new(0.0, 0.0, cut.size[0] as f64, cut.size[1] as f64);
        let wanted = cut.pattern(&whole, cells);
        move |area| {
            let pairs = self.pattern(area, cells).into_iter().zip(&wanted);
            pairs.map(|(found, wanted)| found * wanted).sum()
        }
    }

    /// The area near one of these that is most like the cut-out, and how like it is.
    pub fn locate(&self, cut: &Self, guesses: &[Rect<Captured>]) -> Option<(Rect<Captured>, f64)> {
        let likeness = self.likeness(cut, ROUGH_CELLS);
        let mut ranked = Vec::from_iter(guesses.iter().map(|area| (*area, likeness(area))));
        ranked.sort_by(|a, b| b.1.total_cmp(&a.1));
        let fit = |start| {
            let finer = |(area, _), cells| climb(area, cells, self.likeness(cut, cells));
            FINE_CELLS.into_iter().fold(start, finer)
        };
        let fitted = ranked.into_iter().take(PLACES_TO_FIT).map(fit);
        fitted.max_by(|a, b| a.1.total_cmp(&b.1))
    }
}

/// Moves each side, and each pair of sides, for as long as that helps.
fn climb(
    start: Rect<Captured>,
    cells: usize,
    likeness: impl Fn(&Rect<Captured>) -> f64,
) -> (Rect<Captured>, f64) {
    const MOST_ROUNDS: usize = 8;
    const MOVES: [[f64; 4]; 6] = [
        [1.0, 0.0, 1.0, 0.0],
        [0.0, 1.0, 0.0, 1.0],
        [1.0, 0.0, 0.0, 0.0],
        [0.0, 1.0, 0.0, 0.0],
        [0.0, 0.0, 1.0, 0.0],
        [0.0, 0.0, 0.0, 1.0],
    ];
    let mut best = (start, likeness(&start));
    for share_of_cell in [0.4, 0.1] {
        let [across, down] =
            [start.width(), start.height()].map(|side| share_of_cell * side / cells as f64);
        for _ in 0..MOST_ROUNDS {
            let before = best.1;
            for [left, top, right, bottom] in
                MOVES.into_iter().flat_map(|by| [by, by.map(|by| -by)])
            {
                let moved = Rect::new(
                    best.0.left + left * across,
                    best.0.top + top * down,
                    best.0.right + right * across,
                    best.0.bottom + bottom * down,
                );
                let score = likeness(&moved);
                if score > best.1 {
                    best = (moved, score);
                }
            }
            if best.1 == before {
                break;
            }
        }
    }
    best
}
