//! A page whose size changed when nobody asked.

use std::fmt;

use optotype_base::finding;
use optotype_base::finding::Finding;
use optotype_chart::screen::Screen;

/// The share of its width and height that a page keeps when a scrollbar, a phone's toolbars or a
/// browser's notice comes.
const LEAST_KEPT: [f64; 2] = [0.9, 0.7];

finding! {
    /// The page became much smaller during the run, and no action asked for that. Later screenshots
    /// and clicks are then of another layout, or of nothing.
    pub PageCollapsed(was: PageSize, is: PageSize) = "page_collapsed", Fault at Capture;
    message("The page shrank from {was} to {is}, which no action asked for.");
    fix("Set the viewport again after each load and each new tab, and find what changes it: \
         a second client of the browser, or a capture that does not put the size back.");
}

/// Unlike a `Screen`, it may be too small for a chart.
#[derive(Clone, Copy)]
pub struct PageSize {
    points: [f64; 2],
    scale: f64,
}

impl PageSize {
    pub fn of(screen: Screen) -> Self {
        Self {
            points: screen.points(),
            scale: screen.scale(),
        }
    }

    /// From the form `280x15@2.000`.
    pub fn parsed(text: &str) -> Option<Self> {
        let mut numbers = text.split(['x', '@']).map(|word| word.parse::<f32>().ok());
        let mut next = || {
            numbers
                .next()?
                .filter(|number| number.is_finite())
                .map(f64::from)
        };
        Some(Self {
            points: [next()?, next()?],
            scale: next()?,
        })
    }

    pub fn holds_a_chart(self) -> bool {
        self.to_string().parse::<Screen>().is_ok()
    }

    pub fn shrunk_from(self, was: Self) -> Option<Finding> {
        let has_shrunk = |axis: usize| self.points[axis] < LEAST_KEPT[axis] * was.points[axis];
        (0..2)
            .any(has_shrunk)
            .then(|| PageCollapsed(was, self).raise())
    }
}

impl fmt::Display for PageSize {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let [width, height] = self.points;
        write!(f, "{width:.0}x{height:.0}@{}", self.scale as f32)
    }
}
