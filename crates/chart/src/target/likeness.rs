//! Finds the characters that a font draws alike, from its glyphs.

use super::font::Font;

const EM_PX: f64 = 256.0;
/// Roboto's l is 0.04 em taller than its I, which shows only beside a ruler. Its O is 0.1 em wider
/// than its 0.
const SAME_EXTENT_EMS: f64 = 0.05;
/// A cell is then smaller than the gap under the dot of an i.
const CELLS_A_SIDE: usize = 16;
/// Of a cell's area. An edge that is a little off changes less, and a stroke or a gap more.
const SAME_INK: f64 = 0.5;

struct Shape {
    /// The top and bottom of its ink from the baseline, and its width, in ems.
    extent: [f64; 3],
    /// The share of ink in each cell of a grid that is stretched over it.
    cells: Vec<f64>,
}

impl Shape {
    fn of(font: &Font, character: char) -> Option<Self> {
        let glyph = font.coverage(character, EM_PX, 0.0, 0.0)?;
        let is_inked = |x: usize, y: usize| glyph.row(y)[x] >= 0.5;
        let rows = (0..glyph.height()).filter(|&y| (0..glyph.width).any(|x| is_inked(x, y)));
        let columns = (0..glyph.width).filter(|&x| (0..glyph.height()).any(|y| is_inked(x, y)));
        let (top, height) = start_and_length(rows)?;
        let (left, width) = start_and_length(columns)?;

        let mut cells = Vec::new();
        for rows in stretches(top, height) {
            for columns in stretches(left, width) {
                let inked_in = |y| columns.clone().filter(|&x| is_inked(x, y)).count();
                let inked: usize = rows.clone().map(inked_in).sum();
                cells.push(inked as f64 / (rows.len() * columns.len()) as f64);
            }
        }
        let top = f64::from(glyph.top) + top as f64;
        let extent = [top, top + height as f64, width as f64].map(|px| px / EM_PX);
        Some(Self { extent, cells })
    }

    fn is_like(&self, other: &Self) -> bool {
        agree(&self.extent, &other.extent, SAME_EXTENT_EMS)
            && agree(&self.cells, &other.cells, SAME_INK)
    }
}

fn start_and_length(mut rising: impl Iterator<Item = usize>) -> Option<(usize, usize)> {
    let first = rising.next()?;
    Some((first, rising.last().unwrap_or(first) + 1 - first))
}

/// The pixels of each cell along one side. None is empty, however thin the glyph.
fn stretches(start: usize, length: usize) -> impl Iterator<Item = std::ops::Range<usize>> {
    (0..CELLS_A_SIDE).map(move |cell| {
        let from = cell * length / CELLS_A_SIDE;
        let to = ((cell + 1) * length).div_ceil(CELLS_A_SIDE);
        start + from..start + to
    })
}

fn agree(ones: &[f64], others: &[f64], within: f64) -> bool {
    let mut pairs = ones.iter().zip(others);
    pairs.all(|(one, other)| (one - other).abs() < within)
}

/// Each set of two or more characters that the font draws alike, where one is among `shown`.
///
/// A reader is not told the alphabet, so a set may also hold ASCII characters that are never shown.
pub fn drawn_alike(font: &Font, shown: &[char]) -> Vec<String> {
    let ascii = ('0'..='z').filter(char::is_ascii_alphanumeric);
    let unshown = ascii.filter(|character| !shown.contains(character));
    let mut sets: Vec<(Shape, String)> = Vec::new();
    for character in shown.iter().copied().chain(unshown) {
        let Some(shape) = Shape::of(font, character).filter(|_| font.can_draw(character)) else {
            continue;
        };
        match sets.iter_mut().find(|(first, _)| first.is_like(&shape)) {
            Some((_, set)) => set.push(character),
            None if shown.contains(&character) => sets.push((shape, character.into())),
            None => {}
        }
    }
    let sets = sets.into_iter().map(|(_, set)| set);
    sets.filter(|set| set.chars().count() > 1).collect()
}

#[cfg(test)]
mod tests {
    use std::path::Path;

    use super::*;
    use crate::target::Spec;
    use crate::target::font::Weight;

    #[test]
    fn of_all_ascii_letters_and_digits_inter_and_roboto_draw_only_capital_i_and_l_alike() {
        let ascii = Vec::from_iter(('0'..='z').filter(char::is_ascii_alphanumeric));
        for name in ["inter", "roboto"] {
            for weight in [Weight::Regular, Weight::Bold] {
                let font = Font::load(name, weight, Path::new("")).unwrap();
                assert_eq!(drawn_alike(&font, &ascii), ["Il"], "{name} {weight}");
            }
        }
    }

    #[test]
    fn a_letter_is_alike_to_its_twin_in_another_script_even_if_that_is_never_shown() {
        let cyrillic = ['Б', 'В', 'Ж', 'Н'];
        let sets = drawn_alike(&Font::inter(Weight::Regular), &cyrillic);
        assert_eq!(sets, ["ВB", "НH"]);
    }

    #[test]
    fn no_other_built_in_spec_than_look_alikes_has_any() {
        for name in Spec::built_in_names() {
            let sets = Spec::load(&name).unwrap().drawn_alike().unwrap();
            assert_eq!(sets.is_empty(), name != "look-alikes", "{name}: {sets:?}");
        }
    }
}
