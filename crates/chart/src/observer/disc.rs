//! Finds one marker's centre from its outer edge alone, so that its letter cannot pull it aside.

use std::f64::consts::TAU;

use image::GrayImage;
use optotype_base::geom::{Delivered, Point};
use optotype_stats::median;

use super::levels::{Levels, sample};

const RAYS: usize = 48;
const MOST_ROUNDS: usize = 6;
const FEWEST_DIAMETERS: u32 = 4;
/// Where a search starts, in radii from the expected centre.
const STARTS: [[f64; 2]; 5] = [[0.0, 0.0], [0.6, 0.0], [-0.6, 0.0], [0.0, 0.6], [0.0, -0.6]];

pub struct DiscSearch<'a> {
    pub grey: &'a GrayImage,
    pub levels: Levels,
    /// The expected radius across and down, in the image's pixels.
    pub radii: [f64; 2],
}

impl DiscSearch<'_> {
    pub fn centre_near(&self, expected: Point<Delivered>) -> Option<Point<Delivered>> {
        STARTS
            .into_iter()
            .find_map(|offset| self.centre_from(self.moved(expected, offset)))
    }

    fn moved(&self, point: Point<Delivered>, [across, down]: [f64; 2]) -> Point<Delivered> {
        Point::new(
            point.x + across * self.radii[0],
            point.y + down * self.radii[1],
        )
    }

    fn centre_from(&self, start: Point<Delivered>) -> Option<Point<Delivered>> {
        let mut centre = start;
        for _ in 0..MOST_ROUNDS {
            let edges: Vec<Option<f64>> = (0..RAYS)
                .map(|ray| self.edge_along(centre, direction(ray)))
                .collect();
            let shift = shift_to_centre(&edges)?;
            centre = self.moved(centre, shift);
            if shift[0].hypot(shift[1]) < 0.005 {
                // A clipped or covered disc has no true centre to report.
                let edges: Vec<f64> = edges.into_iter().collect::<Option<_>>()?;
                return self.is_a_marker(&edges).then_some(centre);
            }
        }
        None
    }

    /// Whether the edge is round, and about as far out as expected.
    fn is_a_marker(&self, edges: &[f64]) -> bool {
        let Some(radius) = median(edges) else {
            return false;
        };
        let tolerance = 0.04 + 0.5 / self.radii[0].min(self.radii[1]);
        let round = edges.iter().all(|edge| (edge - radius).abs() < tolerance);
        round && (radius - 1.0).abs() < 0.15
    }

    /// Where a ray last passes from dark to light within the halo, in radii.
    fn edge_along(&self, centre: Point<Delivered>, toward: [f64; 2]) -> Option<f64> {
        const STEP: f64 = 0.02;
        let darkness = |step: u32| {
            let distance = f64::from(step) * STEP;
            let x = centre.x + distance * self.radii[0] * toward[0];
            let y = centre.y + distance * self.radii[1] * toward[1];
            sample(self.grey, x, y).map(|level| self.levels.darkness(level))
        };
        let mut inner = darkness(68);
        for step in (33..68).rev() {
            let outer = std::mem::replace(&mut inner, darkness(step));
            if let Some(inner) = inner
                && let Some(outer) = outer
                && inner >= 0.5
                && outer < 0.5
            {
                let crossing = (inner - 0.5) / (inner - outer);
                return Some((f64::from(step) + crossing) * STEP);
            }
        }
        None
    }
}

/// The move, in radii, that evens out the edges found along opposite rays.
fn shift_to_centre(edges: &[Option<f64>]) -> Option<[f64; 2]> {
    let mut sums = [0.0; 2];
    let mut diameters = 0;
    for ray in 0..RAYS / 2 {
        if let Some(out) = edges[ray]
            && let Some(back) = edges[ray + RAYS / 2]
        {
            let [across, down] = direction(ray);
            sums[0] += (out - back) * across;
            sums[1] += (out - back) * down;
            diameters += 1;
        }
    }
    if diameters < FEWEST_DIAMETERS {
        return None;
    }
    Some(sums.map(|sum| sum / f64::from(diameters)))
}

fn direction(ray: usize) -> [f64; 2] {
    let (sine, cosine) = (TAU * ray as f64 / RAYS as f64).sin_cos();
    [cosine, sine]
}
