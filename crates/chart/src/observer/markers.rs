//! Finds the markers, working outwards from the code, and fits the transform to them.

use std::f64::consts::TAU;

use image::GrayImage;

use super::{Levels, sample};
use crate::target::Marker;
use crate::target::layout::{Frame, HALO};
use optotype_base::geom::{Captured, Delivered, Point, Rect, Size, Transform};
use optotype_stats::{Line, median};

const RAYS: usize = 48;
const FEWEST_FOR_A_FIT: usize = 6;

type Match = (Point<Captured>, Point<Delivered>);

pub struct Found {
    pub markers: Vec<Marker<Delivered>>,
    /// `None` if too few markers were found to trust one.
    pub transform: Option<Transform<Captured, Delivered>>,
    /// The largest distance from a marker to where the transform puts it.
    pub worst_residual: f64,
}

pub fn locate(
    grey: &GrayImage,
    frame: &Frame,
    from_code: Transform<Captured, Delivered>,
    levels: Levels,
) -> Found {
    let code = frame.code_bounds(0.0);
    let corners = [
        Point::new(code.left, code.top),
        Point::new(code.right, code.bottom),
    ];
    let mut matches: Vec<Match> = corners
        .iter()
        .map(|&corner| (corner, from_code.apply(corner)))
        .collect();
    let turned = from_code.matrix()[0][0] == 0.0;

    // Each marker found improves the guess for the next one out.
    let mut outwards: Vec<&Marker<Captured>> = frame.markers.iter().collect();
    outwards.sort_by(|a, b| {
        a.at.distance(code.centre())
            .total_cmp(&b.at.distance(code.centre()))
    });
    let mut markers = Vec::new();
    for marker in outwards {
        let guess = fit(&matches, turned).unwrap_or(from_code);
        let radii = guess.matrix().map(|[a, b, _]| frame.radius * (a + b).abs());
        let expected = guess.apply(marker.at);
        let nudges = [(0.0, 0.0), (0.6, 0.0), (-0.6, 0.0), (0.0, 0.6), (0.0, -0.6)];
        let mut starts = nudges
            .into_iter()
            .map(|(x, y)| Point::new(expected.x + x * radii[0], expected.y + y * radii[1]));
        if let Some(at) = starts.find_map(|start| disc_centre(grey, start, radii, levels)) {
            matches.push((marker.at, at));
            markers.push(Marker {
                label: marker.label.clone(),
                at,
            });
        }
    }
    markers.sort_by(|a, b| a.label.cmp(&b.label));
    let (with_code, matches) = (fit(&matches, turned), &matches[corners.len()..]);
    // A crop on all four sides leaves two markers. The code's corners make up for the rest, if those are truly out of view.
    let image = Rect::<Delivered>::of(Size::new(grey.width(), grey.height()));
    let explains_the_rest = |map: &Transform<Captured, Delivered>| {
        let in_view = image.grown(-HALO * frame.radius * map.gains()[0].max(map.gains()[1]));
        matches.len() >= 2
            && frame
                .markers
                .iter()
                .filter(|marker| in_view.contains(map.apply(marker.at)))
                .count()
                <= matches.len()
    };
    let transform = if matches.len() >= FEWEST_FOR_A_FIT {
        fit(matches, turned)
    } else {
        with_code.filter(explains_the_rest)
    };
    let residuals = transform.iter().flat_map(|map| {
        matches
            .iter()
            .map(move |&(from, to)| map.apply(from).distance(to))
    });
    Found {
        worst_residual: residuals.fold(0.0, f64::max),
        markers,
        transform,
    }
}

/// A gain and an offset per axis: screenshots are turned by quarters or not at all.
fn fit(matches: &[Match], turned: bool) -> Option<Transform<Captured, Delivered>> {
    let source = |from: Point<Captured>| {
        if turned {
            (from.y, from.x)
        } else {
            (from.x, from.y)
        }
    };
    let x = Line::through(matches.iter().map(|&(from, to)| (source(from).0, to.x)))?;
    let y = Line::through(matches.iter().map(|&(from, to)| (source(from).1, to.y)))?;
    Some(if turned {
        Transform::from_matrix([[0.0, x.slope, x.intercept], [y.slope, 0.0, y.intercept]])
    } else {
        Transform::per_axis([x.slope, y.slope], [x.intercept, y.intercept])
    })
}

/// The centre of the disc near `start`, from its outer edge alone, so that its letter cannot pull it aside.
fn disc_centre(
    grey: &GrayImage,
    start: Point<Delivered>,
    radii: [f64; 2],
    levels: Levels,
) -> Option<Point<Delivered>> {
    let mut centre = start;
    for _ in 0..6 {
        let reaches: Vec<Option<f64>> = (0..RAYS)
            .map(|ray| edge_along(grey, centre, radii, direction(ray), levels))
            .collect();
        let (mut shift, mut pairs) = ([0.0; 2], 0.0);
        for ray in 0..RAYS / 2 {
            if let (Some(out), Some(back)) = (reaches[ray], reaches[ray + RAYS / 2]) {
                shift = [0, 1].map(|axis| shift[axis] + (out - back) * direction(ray)[axis]);
                pairs += 1.0;
            }
        }
        if pairs < 4.0 {
            return None;
        }
        let shift = shift.map(|sum| sum / pairs);
        centre = Point::new(
            centre.x + shift[0] * radii[0],
            centre.y + shift[1] * radii[1],
        );
        if shift[0].hypot(shift[1]) < 0.005 {
            // A clipped or covered disc has no true centre to report.
            let reaches: Vec<f64> = reaches.into_iter().collect::<Option<_>>()?;
            let radius = median(&reaches)?;
            let tolerance = 0.04 + 0.5 / radii[0].min(radii[1]);
            let round = reaches
                .iter()
                .all(|reach| (reach - radius).abs() < tolerance);
            return (round && (radius - 1.0).abs() < 0.15).then_some(centre);
        }
    }
    None
}

fn direction(ray: usize) -> [f64; 2] {
    let (sine, cosine) = (TAU * ray as f64 / RAYS as f64).sin_cos();
    [cosine, sine]
}

/// Where a ray last passes from dark to light within the halo, in radii.
fn edge_along(
    grey: &GrayImage,
    centre: Point<Delivered>,
    radii: [f64; 2],
    toward: [f64; 2],
    levels: Levels,
) -> Option<f64> {
    const STEP: f64 = 0.02;
    let darkness = |step: u32| {
        let reach = f64::from(step) * STEP;
        sample(
            grey,
            centre.x + reach * radii[0] * toward[0],
            centre.y + reach * radii[1] * toward[1],
        )
        .map(|level| levels.darkness(level))
    };
    (33..68).rev().find_map(|step| {
        let (inner, outer) = (darkness(step)?, darkness(step + 1)?);
        (inner >= 0.5 && outer < 0.5)
            .then(|| (f64::from(step) + (inner - 0.5) / (inner - outer)) * STEP)
    })
}
