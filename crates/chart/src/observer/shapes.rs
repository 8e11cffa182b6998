//! Finds the dark shapes in an image in one pass, and holds only two rows of runs meanwhile.

use std::ops::Range;

use image::GrayImage;
use memchr::memchr;
use optotype_base::geom::{Delivered, Rect};

/// Dark pixels that touch, by a side or by a corner.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Shape {
    /// The row and the column of its first pixel in reading order.
    first: [u32; 2],
    left: u32,
    right: u32,
    bottom: u32,
    pub area: u32,
}

impl Shape {
    fn of_run(row: u32, columns: &Range<u32>) -> Self {
        Self {
            first: [row, columns.start],
            left: columns.start,
            right: columns.end,
            bottom: row + 1,
            area: columns.end - columns.start,
        }
    }

    fn joined(self, other: Self) -> Self {
        Self {
            first: self.first.min(other.first),
            left: self.left.min(other.left),
            right: self.right.max(other.right),
            bottom: self.bottom.max(other.bottom),
            area: self.area + other.area,
        }
    }

    pub fn bounds(&self) -> Rect<Delivered> {
        let [left, top, right, bottom] =
            [self.left, self.first[0], self.right, self.bottom].map(f64::from);
        Rect::new(left, top, right, bottom)
    }
}

/// The wanted shapes of pixels no lighter than `cut`, in reading order.
pub fn dark_shapes(grey: &GrayImage, cut: u8, is_wanted: impl Fn(&Shape) -> bool) -> Vec<Shape> {
    let mut wanted = Vec::new();
    let mut growing = Growing::default();
    let mut is_dark = Vec::new();
    let rows = grey.chunks(grey.width().max(1) as usize);
    // An empty row at the end finishes the shapes that reach the bottom.
    for (row, levels) in (0..).zip(rows.chain([&[][..]])) {
        is_dark.clear();
        is_dark.extend(levels.iter().map(|&level| u8::from(level <= cut)));
        growing.add_row(row, runs_of_ones(&is_dark));
        growing.take_finished(|shape| {
            if is_wanted(&shape) {
                wanted.push(shape);
            }
        });
    }
    wanted.sort_by_key(|shape| shape.first);
    wanted
}

fn runs_of_ones(bits: &[u8]) -> impl Iterator<Item = Range<u32>> {
    let mut end = 0;
    std::iter::from_fn(move || {
        let start = end + memchr(1, &bits[end..])?;
        end = memchr(0, &bits[start..]).map_or(bits.len(), |length| start + length);
        Some(start as u32..end as u32)
    })
}

/// Dark pixels side by side, and the number of the part that they belong to.
struct Run {
    columns: Range<u32>,
    part: usize,
}

/// A node of a union-find forest. Only a root's shape is up to date.
struct Part {
    shape: Shape,
    parent: usize,
    /// Its number for the next row, once a run is known to carry it there.
    renumbered: Option<usize>,
}

impl Part {
    fn add(parts: &mut Vec<Self>, shape: Shape) -> usize {
        let number = parts.len();
        parts.push(Self {
            shape,
            parent: number,
            renumbered: None,
        });
        number
    }
}

/// The shapes that reach the latest row.
#[derive(Default)]
struct Growing {
    runs: Vec<Run>,
    parts: Vec<Part>,
}

impl Growing {
    fn add_row(&mut self, row: u32, runs: impl Iterator<Item = Range<u32>>) {
        let row_above = std::mem::take(&mut self.runs);
        let mut above = &row_above[..];
        for columns in runs {
            while let [passed, rest @ ..] = above
                && passed.columns.end < columns.start
            {
                above = rest;
            }
            let mut part = Part::add(&mut self.parts, Shape::of_run(row, &columns));
            let touches = |run: &&Run| run.columns.start <= columns.end;
            for run in above.iter().take_while(touches) {
                part = self.join(part, run.part);
            }
            self.runs.push(Run { columns, part });
        }
    }

    /// Hands over the shapes that the latest row did not continue, and forgets all but the others.
    fn take_finished(&mut self, mut finished: impl FnMut(Shape)) {
        let mut continued = Vec::with_capacity(self.runs.len());
        for index in 0..self.runs.len() {
            let root = self.root_of(self.runs[index].part);
            let root = &mut self.parts[root];
            let add = || Part::add(&mut continued, root.shape);
            self.runs[index].part = *root.renumbered.get_or_insert_with(add);
        }
        for (number, part) in self.parts.iter().enumerate() {
            if part.parent == number && part.renumbered.is_none() {
                finished(part.shape);
            }
        }
        self.parts = continued;
    }

    /// Gives the root of the whole.
    fn join(&mut self, one: usize, other: usize) -> usize {
        let [one, other] = [self.root_of(one), self.root_of(other)];
        let [root, child] = [one.min(other), one.max(other)];
        if root != child {
            self.parts[root].shape = self.parts[root].shape.joined(self.parts[child].shape);
            self.parts[child].parent = root;
        }
        root
    }

    fn root_of(&mut self, mut part: usize) -> usize {
        while self.parts[part].parent != part {
            // Skipping a generation keeps the trees shallow.
            let grandparent = self.parts[self.parts[part].parent].parent;
            self.parts[part].parent = grandparent;
            part = grandparent;
        }
        part
    }
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeMap;

    use image::Luma;
    use imageproc::contrast::{ThresholdType, threshold};
    use imageproc::region_labelling::{Connectivity, connected_components};
    use optotype_base::seeded::Draws;
    use proptest::prelude::*;

    use super::*;

    /// The bounds and the area of each, in the order of their labels.
    fn by_imageproc(grey: &GrayImage, cut: u8) -> Vec<(Rect<Delivered>, u32)> {
        let dark = threshold(grey, cut, ThresholdType::BinaryInverted);
        let labels = connected_components(&dark, Connectivity::Eight, Luma([0]));
        let mut shapes = BTreeMap::new();
        for (x, y, label) in labels.enumerate_pixels() {
            let pixel = Rect::new(x.into(), y.into(), (x + 1).into(), (y + 1).into());
            let (bounds, area) = shapes.entry(label[0]).or_insert((pixel, 0));
            *bounds = bounds.union(&pixel);
            *area += 1;
        }
        shapes.remove(&0);
        shapes.into_values().collect()
    }

    proptest! {
        #[test]
        fn shapes_are_those_that_imageproc_labels(
            width in 2..70u32,
            height in 1..70u32,
            cut: u8,
            seed: u64,
        ) {
            let mut draws = Draws::new(seed, "noise");
            let grey = GrayImage::from_fn(width, height, |_, _| Luma([draws.below(256) as u8]));
            let shapes = dark_shapes(&grey, cut, |_| true);
            let found = Vec::from_iter(shapes.iter().map(|shape| (shape.bounds(), shape.area)));
            prop_assert_eq!(found, by_imageproc(&grey, cut));
        }
    }
}
