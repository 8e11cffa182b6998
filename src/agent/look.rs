//! A screen in a form that tells which of its parts differ from another's.

use std::cell::OnceCell;
use std::collections::BTreeSet;

use optotype_base::geom::Size;
use optotype_image::decode;

use crate::device::{Device, Element, View};

/// Along a screenshot's longer side.
const CELLS: u32 = 128;
/// A clock's other digits change too in their turn, so its neighbouring cells go with it.
const MARGIN_ACROSS: i32 = 6;
const MARGIN_DOWN: i32 = 1;
/// The share of a phone's height that shows its clock, signal and battery.
const STATUS_BAR: f64 = 0.05;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Part {
    Cell {
        down: i32,
        across: i32,
    },
    /// Of this row of the table.
    Digits(usize),
    Words(usize),
}

pub type Parts = BTreeSet<Part>;

impl Part {
    pub fn is_cell(&self) -> bool {
        matches!(self, Self::Cell { .. })
    }

    /// It, and what changes along with it.
    pub fn with_margin(self) -> Vec<Self> {
        let (down, across) = match self {
            Self::Cell { down, across } => (down, across),
            Self::Words(row) => return vec![self, Self::Digits(row)],
            Self::Digits(_) => return vec![self],
        };
        let mut cells = Vec::new();
        for down in down - MARGIN_DOWN..=down + MARGIN_DOWN {
            for across in across - MARGIN_ACROSS..=across + MARGIN_ACROSS {
                cells.push(Self::Cell { down, across });
            }
        }
        cells
    }

    pub fn is_level_with(&self, other: &Self) -> bool {
        matches!((self, other), (Self::Cell { down, .. }, Self::Cell { down: theirs, .. }) if down == theirs)
    }
}

/// A screenshot, which is decoded only if it has to be compared with one that differs.
pub struct Frame {
    file: Vec<u8>,
    has_status_bar: bool,
    /// Each cell's checksum, row by row.
    checksums: OnceCell<Vec<Vec<u32>>>,
}

impl Frame {
    pub fn new(file: Vec<u8>, device: &dyn Device) -> Self {
        let abilities = device.abilities();
        Self {
            file,
            has_status_bar: abilities.whole_screen && !abilities.is_desktop,
            checksums: OnceCell::new(),
        }
    }

    pub fn differences(&self, other: &Self) -> Parts {
        let mut parts = Parts::new();
        if self.file == other.file {
            return parts;
        }
        let (ours, theirs) = (self.checksums(), other.checksums());
        let rows = ours.len().max(theirs.len());
        let top = match self.has_status_bar {
            true => (rows as f64 * STATUS_BAR) as usize,
            false => 0,
        };
        for down in top..rows {
            for across in 0..CELLS as usize {
                let cell = |grid: &[Vec<u32>]| grid.get(down)?.get(across).copied();
                if cell(ours) != cell(theirs) {
                    let (down, across) = (down as i32, across as i32);
                    parts.insert(Part::Cell { down, across });
                }
            }
        }
        parts
    }

    fn cell_count(&self) -> usize {
        self.checksums().iter().map(Vec::len).sum()
    }

    fn checksums(&self) -> &[Vec<u32>] {
        self.checksums.get_or_init(|| match decode(&self.file) {
            Ok((pixels, info)) => checksums(&pixels, info.size),
            Err(_) => Vec::new(),
        })
    }
}

fn checksums(rgb: &[u8], size: Size) -> Vec<Vec<u32>> {
    let side = size.long_edge().div_ceil(CELLS) as usize;
    let line_bytes = 3 * size.width as usize;
    let of_band = |band: &[u8]| {
        let mut cells = vec![crc32fast::Hasher::new(); line_bytes.div_ceil(3 * side)];
        for line in band.chunks(line_bytes) {
            for (cell, piece) in cells.iter_mut().zip(line.chunks(3 * side)) {
                cell.update(piece);
            }
        }
        cells.into_iter().map(crc32fast::Hasher::finalize).collect()
    };
    rgb.chunks(line_bytes * side).map(of_band).collect()
}

pub struct Look {
    pub url: String,
    /// What no clock or animation changes: the rows' roles and states, and any percentage.
    outline: Vec<String>,
    rows: Vec<String>,
    pub frame: Frame,
}

impl Look {
    pub fn new(view: &View, frame: Frame, device: &dyn Device) -> Self {
        let bar_bottom = device.screen().points()[1] * STATUS_BAR;
        let is_in_status_bar = |element: &Element| {
            let has_place = element.bounds.height() > 0.0;
            let is_high = has_place && element.bounds.centre().y < bar_bottom;
            frame.has_status_bar && is_high && element.role == "text"
        };
        let mut outline = Vec::new();
        let mut rows = Vec::new();
        for element in view.elements.iter().filter(|one| !is_in_status_bar(one)) {
            let Element {
                role, name, state, ..
            } = without_idle_focus(element);
            let progress = if name.contains('%') { &name } else { "" };
            outline.push(format!("{role} {} {progress}", without_digits(&state)));
            rows.push(format!("{name} {state}"));
        }
        Self {
            url: view.url.clone(),
            outline,
            rows,
            frame,
        }
    }

    /// `None` if they are plainly different screens.
    pub fn differences(&self, other: &Self) -> Option<Parts> {
        if self.url != other.url || self.outline != other.outline {
            return None;
        }
        let mut parts = Parts::new();
        for (row, (ours, theirs)) in self.rows.iter().zip(&other.rows).enumerate() {
            if without_digits(ours) != without_digits(theirs) {
                parts.insert(Part::Words(row));
            } else if ours != theirs {
                parts.insert(Part::Digits(row));
            }
        }
        let reworded = parts.iter().filter(|part| matches!(part, Part::Words(_)));
        if reworded.count() > (self.rows.len() / 2).max(3) {
            return None;
        }
        let cells = self.frame.differences(&other.frame);
        // With no words to go by, an action's effect could not be seen under so much motion.
        let has_words = self.rows.iter().any(|row| !row.trim().is_empty());
        if !has_words && !cells.is_empty() && 4 * cells.len() > self.frame.cell_count() {
            return None;
        }
        parts.extend(cells);
        Some(parts)
    }
}

fn without_digits(text: &str) -> String {
    text.replace(char::is_numeric, "")
}

/// A dead button takes the focus like any other, so only a field's focus counts.
pub fn without_idle_focus(element: &Element) -> Element {
    let mut element = element.clone();
    if !element.editable {
        let states = element.state.split(' ').filter(|&word| word != "focused");
        element.state = states.collect::<Vec<_>>().join(" ");
    }
    element
}
