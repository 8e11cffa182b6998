//! Seeded tools that list boxes and draw marks, sound and faulty.

mod drawn;
mod listed;

use optotype_base::finding::Finding;
use optotype_base::geom::{Point, Rect};
use optotype_base::pattern;
use optotype_base::seeded::Draws;
use optotype_chart::screen::Screen;

use crate::device::pages::PageElement;

fn any_page(draws: &mut Draws) -> Screen {
    let wide = [draws.between(900.0, 1500.0), draws.between(600.0, 880.0)];
    let upright = [draws.between(360.0, 440.0), draws.between(700.0, 950.0)];
    let ([width, height], scale) = match draws.below(4) {
        0 => (upright, [2.0, 3.0][draws.below(2)]),
        _ => (wide, [1.0, 1.0, 1.5, 2.0][draws.below(4)]),
    };
    format!("{width:.0}x{height:.0}@{scale}").parse().unwrap()
}

/// As the page lays them out.
pub fn elements_of(page: Screen) -> Vec<PageElement> {
    let [width, height] = page.points();
    let element = |(name, [along, across], [wide, tall]): (&str, [f64; 2], [f64; 2])| {
        let [x, y] = if width > height {
            [along, across]
        } else {
            [across, along]
        };
        let corner = Point::new((x * width).round(), (y * height).round());
        let frame = (name == "Neptune").then_some(corner);
        let inset = if frame.is_some() {
            [40.0, 48.0]
        } else {
            [0.0; 2]
        };
        let [left, top] = [corner.x + inset[0], corner.y + inset[1]];
        PageElement {
            name: name.into(),
            bounds: Rect::new(left, top, left + wide, top + tall),
            frame,
        }
    };
    let places = [
        ("Mercury", [0.23, 0.40], [64.0, 32.0]),
        ("Venus", [0.42, 0.17], [80.0, 40.0]),
        ("Saturn", [0.57, 0.66], [56.0, 44.0]),
        ("Neptune", [0.36, 0.56], [52.0, 26.0]),
    ];
    places.map(element).into()
}

/// A factor and then a shift, on each axis.
#[derive(Clone, Copy, Debug)]
struct Map([f64; 2], [f64; 2]);

impl Map {
    const SAME: Self = Self([1.0; 2], [0.0; 2]);

    fn any_scale(draws: &mut Draws) -> Self {
        let gains = [draws.between(0.45, 0.85), draws.between(1.2, 1.9)];
        Self([gains[draws.below(2)]; 2], [0.0; 2])
    }

    fn any_shift(draws: &mut Draws, lengths: [f64; 2]) -> Self {
        let length = draws.between(lengths[0], lengths[1]);
        let angle = draws.between(0.0, std::f64::consts::TAU);
        Self([1.0; 2], [length * angle.cos(), length * angle.sin()])
    }

    /// What the fix says to do, in its own figures.
    fn of_fix(finding: &Finding) -> Self {
        let mut map = Self::SAME;
        if let Some(by) = pattern!(r"by ([\d.]+\d)(?: across and ([\d.]+))?").captures(&finding.fix)
        {
            map.0 = [1, 2].map(|n| by.get(n).map_or(&by[1], |it| it.as_str()).parse().unwrap());
        }
        if let Some(by) = pattern!(r"[Aa]dd \((-?\d+), (-?\d+)\)").captures(&finding.fix) {
            map.1 = [1, 2].map(|n| by[n].parse().unwrap());
        }
        map
    }

    fn then(self, next: Self) -> Self {
        Self(
            [0, 1].map(|axis| self.0[axis] * next.0[axis]),
            next.of(self.1),
        )
    }

    fn of(self, at: [f64; 2]) -> [f64; 2] {
        [0, 1].map(|axis| self.0[axis] * at[axis] + self.1[axis])
    }
}
