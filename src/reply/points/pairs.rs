//! Finds pairs of coordinates, in each of the shapes that models write them.

use std::ops::Range;

use optotype_base::pattern;
use regex::{Captures, Regex};

const NUMBER: &str = r"-?(?:[0-9]{1,9}(?:\.[0-9]+)?|\.[0-9]+)";
const MOST_POINTS: usize = 200;

pub struct Found {
    pub span: Range<usize>,
    /// In the order written, unless the axes were named; a box gives its centre.
    pub pair: [f64; 2],
}

pub fn find(text: &str) -> Vec<Found> {
    let most_specific_first = [
        indexed(text),
        named(text),
        tagged_boxes(text),
        bracketed(text),
        bare(text),
    ];
    // The most specific shape is the answer's, unless it is a stray among many of a plainer shape.
    let most = most_specific_first.iter().map(Vec::len).max().unwrap_or(0);
    let mut best = most_specific_first
        .into_iter()
        .find(|found| !found.is_empty() && 4 * found.len() >= most)
        .unwrap_or_default();
    best.truncate(MOST_POINTS);
    best
}

/// Molmo2: an image index, then an id, x and y for each point.
fn indexed(text: &str) -> Vec<Found> {
    let mut found = Vec::new();
    let tags = pattern!(r#"coords="([^"]*)""#).captures_iter(text);
    for list in tags.filter_map(|tag| tag.get(1)) {
        let numbers = numbers(list.as_str());
        let triples = numbers.get(1..).unwrap_or_default().chunks_exact(3);
        found.extend(triples.map(|triple| Found {
            span: list.range(),
            pair: [triple[1], triple[2]],
        }));
    }
    found
}

/// `x=412, y=96`, `"y": 96, "x": 412`, `x1="28.3"` and boxes with named corners.
fn named(text: &str) -> Vec<Found> {
    let coordinates = NamedCoordinate::all_in(text);
    let mut found: Vec<Found> = Vec::new();
    let mut rest = &coordinates[..];
    while let [first, second, after @ ..] = rest {
        if first.is_x == second.is_x {
            rest = &rest[1..];
            continue;
        }
        rest = after;
        let pair = if first.is_x {
            [first.value, second.value]
        } else {
            [second.value, first.value]
        };
        let span = first.span.start..second.span.end;
        // In a `<points>` tag x2 starts another point; anywhere else it is a box's far corner.
        let is_far_corner = first.is_second && !ends_inside_points_tag(&text[..span.start]);
        if is_far_corner && let Some(near_corner) = found.last_mut() {
            near_corner.span.end = span.end;
            near_corner.pair = centre(near_corner.pair, pair);
        } else {
            found.push(Found { span, pair });
        }
    }
    found
}

struct NamedCoordinate {
    span: Range<usize>,
    is_x: bool,
    /// Its name ends in `2` or `max`.
    is_second: bool,
    value: f64,
}

impl NamedCoordinate {
    fn all_in(text: &str) -> Vec<Self> {
        let field = pattern!(format!(
            r#"(?i)(?:\b|_)([xy])(_?(?:[0-9]+|min|max))?\\?["']?\s*[:=]\s*\\?["']?({NUMBER})"#
        ));
        field.captures_iter(text).map(Self::read).collect()
    }

    fn read(field: Captures) -> Self {
        let suffix = field.get(2).map_or("", |suffix| suffix.as_str());
        Self {
            span: field.get_match().range(),
            is_x: field[1].eq_ignore_ascii_case("x"),
            is_second: matches!(suffix.trim_start_matches('_'), "2" | "max"),
            value: field[3].parse().unwrap_or(0.0),
        }
    }
}

fn ends_inside_points_tag(text: &str) -> bool {
    let since_last_tag = text.rsplit_once('>').map_or(text, |(_, after)| after);
    since_last_tag.contains("<points")
}

/// `<box>(1,2),(3,4)`
fn tagged_boxes(text: &str) -> Vec<Found> {
    let list = pattern!(format!(
        r"(?:<\|box_start\|>|<box>)(?:\s*\(\s*{NUMBER}\s*,\s*{NUMBER}\s*\),?){{2}}"
    ));
    points_and_boxes(text, list)
}

/// `[1, 2]`, `(1px, 2px)` and `<point>1 2</point>`
fn bracketed(text: &str) -> Vec<Found> {
    const OPEN: &str = r"(?:[\[(]|<point>|<bbox>)";
    const CLOSE: &str = r"(?:[\])]|</)";
    let list = pattern!(format!(
        r#"{OPEN}\s*"?{NUMBER}(?:(?:px)?"?[,\s]\s*"?{NUMBER})+(?:px)?"?\s*{CLOSE}"#
    ));
    points_and_boxes(text, list)
}

/// `1, 2`, `1 2` and a table's `1 | 2`
fn bare(text: &str) -> Vec<Found> {
    let list = pattern!(format!(
        r"{NUMBER}(?:[ \t]*[,|\t][ \t]*{NUMBER}| {NUMBER})+"
    ));
    points_and_boxes(text, list)
}

/// Each match of `list` that holds two numbers, or the four of a box.
fn points_and_boxes(text: &str, list: &Regex) -> Vec<Found> {
    let mut found = Vec::new();
    for matched in list.find_iter(text) {
        let pair = match numbers(matched.as_str())[..] {
            [a, b] => [a, b],
            [a, b, c, d] => centre([a, b], [c, d]),
            _ => continue,
        };
        let span = matched.range();
        found.push(Found { span, pair });
    }
    found
}

fn centre(near: [f64; 2], far: [f64; 2]) -> [f64; 2] {
    [near[0].midpoint(far[0]), near[1].midpoint(far[1])]
}

fn numbers(text: &str) -> Vec<f64> {
    pattern!(NUMBER)
        .find_iter(text)
        .filter_map(|number| number.as_str().parse().ok())
        .collect()
}
