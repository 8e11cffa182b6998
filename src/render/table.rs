//! A table on the page. Where its columns would not fit, each row becomes a group of labelled values.

use maud::{Markup, html};

/// In characters. Longer text may be wrapped, to no less than this width.
const LONGEST_ON_ONE_LINE: usize = 16;
/// In characters, as style.css has it.
const COLUMN_GAP: usize = 1;
/// The characters that fit in a sixth of a phone's line.
const A_SIXTH: usize = 7;

/// Its widths are in characters.
pub struct Cell {
    contents: Markup,
    /// On one line.
    full_width: usize,
    least_width: usize,
}

impl Cell {
    pub fn text(text: &str) -> Self {
        Self::styled(text, html! { (text) })
    }

    /// `contents` shows `text`.
    pub fn styled(text: &str, contents: Markup) -> Self {
        let full_width = text.chars().count();
        Self {
            contents,
            full_width,
            least_width: longest_word(text).max(full_width.min(LONGEST_ON_ONE_LINE)),
        }
    }

    /// It shrinks with its column.
    pub fn picture(contents: Markup) -> Self {
        Self {
            contents,
            full_width: 2 * LONGEST_ON_ONE_LINE,
            least_width: LONGEST_ON_ONE_LINE,
        }
    }
}

struct Column<'a> {
    name: &'a str,
    least_width: usize,
    /// Its part of a line of labelled values. It is the same in every row, so that they line up.
    sixths: usize,
}

impl<'a> Column<'a> {
    fn of(name: &'a str, cells: &[&Cell]) -> Self {
        let least_widths = cells.iter().map(|cell| cell.least_width);
        let full_widths = cells.iter().map(|cell| cell.full_width);
        let full_width = full_widths.fold(name.len(), usize::max);
        Self {
            name,
            least_width: least_widths.fold(longest_word(name), usize::max) + COLUMN_GAP,
            sixths: full_width.div_ceil(A_SIXTH).min(6),
        }
    }

    fn cell(&self, cell: &Cell) -> Markup {
        let wraps = cell.full_width > LONGEST_ON_ONE_LINE;
        html! {
            td.wraps[wraps] data-label=(self.name) style={ "--sixths:" (self.sixths) } {
                (cell.contents)
            }
        }
    }
}

/// A row may end early.
pub fn html(header: &[impl AsRef<str>], rows: &[Vec<Cell>]) -> Markup {
    let mut columns = Vec::new();
    for (place, name) in header.iter().enumerate() {
        let cells = Vec::from_iter(rows.iter().filter_map(|row| row.get(place)));
        columns.push(Column::of(name.as_ref(), &cells));
    }
    let least_width: usize = columns.iter().map(|column| column.least_width).sum();
    html! {
        div.table style={ "--needs:" (least_width) "ch" } {
            table {
                thead { tr { @for column in &columns { th { (column.name) } } } }
                tbody {
                    @for row in rows {
                        tr { @for (column, cell) in columns.iter().zip(row) { (column.cell(cell)) } }
                    }
                }
            }
        }
    }
}

fn longest_word(text: &str) -> usize {
    let lengths = text.split_whitespace().map(|word| word.chars().count());
    lengths.max().unwrap_or_default()
}
