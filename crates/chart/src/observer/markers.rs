//! Finds the markers, working outwards from the code, and fits the transform to them.

use image::GrayImage;
use optotype_base::geom::{Captured, Delivered, Point, Rect, Transform};
use optotype_stats::Line;

use super::disc::DiscSearch;
use super::levels::{Levels, bounds_of};
use crate::target::Marker;
use crate::target::layout::{Frame, HALO};

const FEWEST_FOR_A_FIT: usize = 6;

#[derive(Clone, Copy)]
struct Match {
    drawn: Point<Captured>,
    found: Point<Delivered>,
}

pub struct FoundMarkers {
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
) -> FoundMarkers {
    let code = frame.code_bounds(0.0);
    let corners = [
        Point::new(code.left, code.top),
        Point::new(code.right, code.bottom),
    ];
    let mut matches = Vec::from(corners.map(|drawn| Match {
        drawn,
        found: from_code.apply(drawn),
    }));
    let axes_swapped = from_code.matrix()[0][0] == 0.0;

    // Each marker found improves the guess for the next one out.
    let mut markers = Vec::new();
    for marker in nearest_first(&frame.markers, code.centre()) {
        let guess = fit(&matches, axes_swapped).unwrap_or(from_code);
        let radii = guess.matrix().map(|[a, b, _]| frame.radius * (a + b).abs());
        let search = DiscSearch {
            grey,
            levels,
            radii,
        };
        if let Some(found) = search.centre_near(guess.apply(marker.at)) {
            matches.push(Match {
                drawn: marker.at,
                found,
            });
            markers.push(Marker {
                label: marker.label.clone(),
                at: found,
            });
        }
    }
    markers.sort_by(|a, b| a.label.cmp(&b.label));

    let marker_matches = &matches[corners.len()..];
    let transform = if markers.len() >= FEWEST_FOR_A_FIT {
        fit(marker_matches, axes_swapped)
    } else if markers.len() >= 2 {
        // A crop on all four sides leaves two markers. The code's corners make up for the rest,
        // if those are truly out of view.
        fit(&matches, axes_swapped)
            .filter(|map| markers_in_view(frame, map, bounds_of(grey)) <= markers.len())
    } else {
        None
    };
    FoundMarkers {
        worst_residual: transform.map_or(0.0, |map| worst_residual(&map, marker_matches)),
        markers,
        transform,
    }
}

fn nearest_first(markers: &[Marker<Captured>], to: Point<Captured>) -> Vec<&Marker<Captured>> {
    let mut sorted: Vec<_> = markers.iter().collect();
    sorted.sort_by(|a, b| a.at.distance(to).total_cmp(&b.at.distance(to)));
    sorted
}

/// How many markers `map` puts inside the image, halo and all.
fn markers_in_view(
    frame: &Frame,
    map: &Transform<Captured, Delivered>,
    image: Rect<Delivered>,
) -> usize {
    let [x_gain, y_gain] = map.gains();
    let in_view = image.grown(-HALO * frame.radius * x_gain.max(y_gain));
    frame
        .markers
        .iter()
        .filter(|marker| in_view.contains(map.apply(marker.at)))
        .count()
}

fn worst_residual(map: &Transform<Captured, Delivered>, matches: &[Match]) -> f64 {
    matches
        .iter()
        .map(|pair| map.apply(pair.drawn).distance(pair.found))
        .fold(0.0, f64::max)
}

/// A gain and an offset per axis: screenshots are turned by quarters or not at all.
fn fit(matches: &[Match], axes_swapped: bool) -> Option<Transform<Captured, Delivered>> {
    if axes_swapped {
        let x = Line::through(matches.iter().map(|pair| (pair.drawn.y, pair.found.x)))?;
        let y = Line::through(matches.iter().map(|pair| (pair.drawn.x, pair.found.y)))?;
        let matrix = [[0.0, x.slope, x.intercept], [y.slope, 0.0, y.intercept]];
        Some(Transform::from_matrix(matrix))
    } else {
        let x = Line::through(matches.iter().map(|pair| (pair.drawn.x, pair.found.x)))?;
        let y = Line::through(matches.iter().map(|pair| (pair.drawn.y, pair.found.y)))?;
        Some(Transform::per_axis(
            [x.slope, y.slope],
            [x.intercept, y.intercept],
        ))
    }
}
