//! Joins edges that touch into marks: letters, clumps of letters, icons and the like.

use std::ops::Range;

use image::GrayImage;

use crate::area::Area;
use crate::edges::{self, Pixel};

/// Nothing taller is taken for a letter.
const TALLEST: i32 = 240;

/// The marks that may be text, from left to right.
pub fn find(grey: &GrayImage) -> Vec<Area> {
    if grey.is_empty() {
        return Vec::new();
    }
    let (edges, width) = (edges::find(grey), grey.width() as usize);
    let mut marks = connected(&edges, width);
    marks.retain(|mark| mark.height() <= TALLEST && mark.width() > 1 && mark.height() > 1);
    // No letter is as thin as a divider.
    marks.retain(|mark| mark.height() < 14 * mark.width());
    marks.retain(|&mark| !is_side_of_box(&edges, width, mark));
    marks.sort_by_key(|mark| (mark.left, mark.top));
    without_boxes(grey, &marks)
}

/// The bounds of each group of edges that touch, if only at a corner.
fn connected(edges: &[Pixel], width: usize) -> Vec<Area> {
    let mut groups = Groups::default();
    let mut above: Vec<(Range<i32>, usize)> = Vec::new();
    for (y, row) in (0..).zip(edges.chunks(width)) {
        let mut here = Vec::new();
        for run in runs(row) {
            let group = groups.add(Area::new(run.start, y, run.end, y + 1));
            let first = above.partition_point(|(other, _)| other.end < run.start);
            for (_, other) in above[first..]
                .iter()
                .take_while(|(other, _)| other.start <= run.end)
            {
                groups.join(*other, group);
            }
            here.push((run, group));
        }
        above = here;
    }
    groups.into_areas()
}

fn runs(row: &[Pixel]) -> impl Iterator<Item = Range<i32>> {
    let mut end = 0;
    std::iter::from_fn(move || {
        let start = end + row[end..].iter().position(|&pixel| pixel == Pixel::Edge)?;
        end = start
            + row[start..]
                .iter()
                .take_while(|&&pixel| pixel == Pixel::Edge)
                .count();
        Some(start as i32..end as i32)
    })
}

/// Disjoint sets, whose roots know their bounds.
#[derive(Default)]
struct Groups {
    parents: Vec<usize>,
    areas: Vec<Area>,
}

impl Groups {
    fn add(&mut self, area: Area) -> usize {
        self.parents.push(self.areas.len());
        self.areas.push(area);
        self.areas.len() - 1
    }

    fn root(&mut self, mut group: usize) -> usize {
        while self.parents[group] != group {
            self.parents[group] = self.parents[self.parents[group]];
            group = self.parents[group];
        }
        group
    }

    fn join(&mut self, a: usize, b: usize) {
        let (a, b) = (self.root(a), self.root(b));
        self.parents[b] = a;
        self.areas[a] = self.areas[a].union(self.areas[b]);
    }

    fn into_areas(self) -> Vec<Area> {
        let roots = (0..self.areas.len()).filter(|&group| self.parents[group] == group);
        roots.map(|root| self.areas[root]).collect()
    }
}

/// Whether it runs from one rule to another, as the side of a cell or of a wide button does.
fn is_side_of_box(edges: &[Pixel], width: usize, mark: Area) -> bool {
    let columns = (mark.left as usize).saturating_sub(1)..width.min(mark.right as usize + 1);
    let meets_rule = |y: i32| {
        let mut rows = edges.chunks(width).skip((y - 1).max(0) as usize).take(2);
        rows.any(|row| row[columns.clone()].contains(&Pixel::Rule))
    };
    mark.width() < mark.height() && meets_rule(mark.top) && meets_rule(mark.bottom)
}

/// Drops the outlines of buttons and badges, which surround text, and the insides of large letters.
fn without_boxes(grey: &GrayImage, marks: &[Area]) -> Vec<Area> {
    let mut is_kept = vec![true; marks.len()];
    for (outer, &outline) in marks
        .iter()
        .enumerate()
        .filter(|(_, mark)| mark.height() >= 10)
    {
        let later = marks.iter().enumerate().skip(outer + 1);
        for (inner, &mark) in later.take_while(|(_, mark)| mark.left < outline.right) {
            if !outline.contains(mark.grown(2)) {
                continue;
            }
            if is_hole(grey, mark, outline) || is_part_of_ideograph(grey, mark, outline) {
                is_kept[inner] = false;
            } else if mark.height() >= 6 {
                is_kept[outer] = false;
            }
        }
    }
    let kept = marks.iter().zip(is_kept).filter(|(_, is_kept)| *is_kept);
    kept.map(|(mark, _)| *mark).collect()
}

/// Whether `inner` is filled with the paper that is around `outer`, and has ink on either side.
fn is_hole(grey: &GrayImage, inner: Area, outer: Area) -> bool {
    let level = |x, y| level(grey, x, y);
    let paper = level(outer.left - 1, outer.top - 1);
    let (x, y) = (
        inner.left.midpoint(inner.right - 1),
        inner.top.midpoint(inner.bottom - 1),
    );
    let contrast = level(inner.left - 1, y).abs_diff(paper);
    let (across, down) = (inner.width() / 5, inner.height() / 5);
    let inside = [
        (x, y),
        (x - across, y),
        (x + across, y),
        (x, y - down),
        (x, y + down),
    ];
    inside
        .iter()
        .all(|&(x, y)| level(x, y).abs_diff(paper) < contrast / 2)
}

/// Whether `outer` is upright or square, and has the same ink and paper as `inner`.
fn is_part_of_ideograph(grey: &GrayImage, inner: Area, outer: Area) -> bool {
    let paper = level(grey, outer.left - 1, outer.top - 1);
    let contrast = |area: Area| {
        let row = |y| (area.left..area.right).map(move |x| level(grey, x, y).abs_diff(paper));
        (area.top..area.bottom).flat_map(row).max().unwrap_or(0)
    };
    let above = Area {
        bottom: inner.top,
        ..outer
    };
    let corner = level(grey, inner.right - 1, inner.bottom - 1);
    4 * outer.width() <= 5 * outer.height()
        && corner.abs_diff(paper) < 16
        && contrast(above).abs_diff(contrast(inner)) < 32
}

fn level(grey: &GrayImage, x: i32, y: i32) -> u8 {
    grey.get_pixel(x.max(0) as u32, y.max(0) as u32)[0]
}
