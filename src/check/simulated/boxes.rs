//! Tools that list the page's elements, with boxes in the image's pixels or in other units.

use std::sync::Arc;

use optotype_base::finding::Finding;
use optotype_base::geom::{MapsRects, OnScreen, Rect, Transform};
use optotype_chart::screen::Screen;

use super::stack::{Draw, Quirk, Stack, figures};
use crate::check::analysis::Check;
use crate::device::Element;
use crate::device::pages::{PageElements, Report};
use crate::stack::marks::simulated::elements_of;

pub const FAULTS: &[Draw] = &[
    |stack, draws| {
        let gains = [draws.between(0.3, 0.85), draws.between(1.2, 3.0)];
        stack.add(Lists(gains[draws.below(2)], [0.0; 2]));
    },
    |stack, draws| stack.add(Lists(1.0, [0.0, draws.between(40.0, 150.0)])),
];
pub const TWINS: &[Draw] = &[|stack, _| stack.add(Lists(1.0, [0.0; 2]))];

/// A factor and a shift, from the image's pixels.
#[derive(Debug)]
struct Lists(f64, [f64; 2]);

impl Lists {
    fn mended_by(&self, finding: &Finding) -> Self {
        let factor = figures(r"by (\d+\.\d+)\.", &finding.fix);
        let shift = figures(r"Add \((-?\d+), (-?\d+)\)", &finding.fix);
        let shifted = |axis: usize| self.1[axis] + shift.get(axis).unwrap_or(&0.0);
        Self(self.0 * factor.first().unwrap_or(&1.0), [0, 1].map(shifted))
    }
}

impl Quirk for Lists {
    fn code(&self) -> Option<&'static str> {
        (self.0 != 1.0 || self.1 != [0.0; 2]).then_some("element_boxes")
    }

    fn is_told_by(&self, finding: &Finding, _: &Check, _: &Stack) -> bool {
        let Self(gain, [x, y]) = self.mended_by(finding);
        (gain - 1.0).abs() < 0.01 && x.hypot(y) < 3.0
    }

    /// Boxes are held to the clicks' units only if those are sound.
    fn hides(&self, _: &str) -> bool {
        true
    }

    fn remedy(&self, finding: &Finding) -> Option<Arc<dyn Quirk>> {
        Some(Arc::new(self.mended_by(finding)))
    }

    fn reports_at_load(&self, screen: Screen) -> Vec<Report> {
        vec![Report::Elements(PageElements {
            screen,
            scrolled: [0.0; 2],
            all: elements_of(screen),
        })]
    }

    fn view(&self, stack: &Stack) -> Option<Vec<Element>> {
        let Rect { left, top, .. } = stack.captured();
        let to_captured: Transform<_, ()> =
            Transform::per_axis([stack.page.scale(); 2], [-left, -top]);
        let to_listed: Transform<_, OnScreen> =
            Transform::per_axis(stack.shrink.map(|by| by * self.0), self.1);
        let listed = elements_of(stack.page).into_iter().map(|element| Element {
            bounds: to_captured.then(&to_listed).apply_rect(&element.bounds),
            name: element.name,
            ..Element::default()
        });
        Some(listed.collect())
    }
}
