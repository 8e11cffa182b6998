//! A screenshot of all that the page can be scrolled to, in place of what is in view.

use optotype_base::finding;
use optotype_base::finding::Finding;
use optotype_base::geom::{MapsRects, Rect, Size};
use optotype_chart::observer::Inspection;

use crate::model::provider::Rule;
use crate::stack::image_faults::{ProviderResize, refusal_of};

/// Two lengths are the same if they differ by less than this share.
const SLACK: f64 = 0.02;
/// In views. A capture may stop short of the document's end, and padding to a square adds less.
const LEAST_HEIGHT: f64 = 2.5;

finding! {
    /// The screenshot is of the whole document, and not of what is in view. It grows with the page
    /// until the provider shrinks or refuses it, and most of its points cannot be clicked. An agent
    /// that only reads, or clicks by element, may `--allow` it.
    pub WholeDocument(image: Size, views: f64, outcome: String) = "whole_document", Fault at Capture;
    message("The screenshot is of the whole document, not of the view: \
             it is {image}, and {views:.1} views tall. {outcome}");
    fix("Capture the viewport alone: turn off the full-page option \
         (`fullPage` in Playwright and Puppeteer, `captureBeyondViewport` in CDP).");
}

/// In points.
#[derive(Clone, Copy, PartialEq)]
pub struct Layout {
    pub view: [f64; 2],
    pub document: [f64; 2],
}

impl Layout {
    pub fn captured_whole(&self, seen: &Inspection, rule: Option<&Rule>) -> Option<Finding> {
        if self.document[1] < LEAST_HEIGHT * self.view[1] {
            return None;
        }
        let views = self.height_shown(seen)? / self.view[1];
        Some(WholeDocument(seen.image.size, views, outcome(seen, rule)).raise())
    }

    /// In points. `None` unless the image is of the document.
    fn height_shown(&self, seen: &Inspection) -> Option<f64> {
        let widths = [self.view[0], self.document[0]];
        let [image_width, image_height] = seen.image.size.sides();
        let Some(chart) = &seen.chart else {
            // So tall an image may be shrunk until its chart is lost. Its shape remains.
            let is_its_shape =
                |width: f64| is_same(image_width / image_height, width / self.document[1]);
            return widths
                .into_iter()
                .any(is_its_shape)
                .then_some(self.document[1]);
        };
        let to_page = chart.screen.to_pixels().then(&seen.matrix?).inverse();
        let shown = to_page.apply_rect(&Rect::of(seen.image.size));
        let is_as_wide = widths
            .into_iter()
            .any(|width| is_same(shown.width(), width));
        let is_all = is_same(shown.height(), self.document[1]);
        let is_cut_short = shown.top.abs() < SLACK * self.view[1]
            && image_width != image_height
            && (LEAST_HEIGHT * self.view[1]..self.document[1]).contains(&shown.height());
        (is_as_wide && (is_all || is_cut_short)).then(|| shown.height())
    }
}

fn is_same(one: f64, other: f64) -> bool {
    (one / other - 1.0).abs() < SLACK
}

/// What a provider makes of it.
fn outcome(seen: &Inspection, rule: Option<&Rule>) -> String {
    let size = seen.image.size;
    let mut effects = Vec::new();
    if let Some(rule) = rule {
        if let Some(resize) = ProviderResize::of(size, rule.predict(size)) {
            effects.push(format!("reaches the model as {}", resize.delivered));
        }
        effects.extend(refusal_of(rule, size).map(|reason| format!("is refused {reason}")));
    }
    if effects.is_empty() {
        return "The longer the page, the more it is shrunk or the more it costs.".into();
    }
    format!(
        "By the provider's published rule it {}.",
        effects.join(", and ")
    )
}
