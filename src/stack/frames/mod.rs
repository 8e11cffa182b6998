//! Judges every frame against what the page drew, for `check` and `listen` alike.
//!
//! The pixel observer compares an image with its own chart. This adds what only the page can tell.

mod causes;
mod document;
mod fonts;
mod legibility;
mod page_size;
#[cfg(test)]
mod tests;

use optotype_base::finding::Finding;
use optotype_chart::observer::Inspection;
use optotype_chart::screen::Screen;

pub use self::causes::keep_causes;
use self::document::Layout;
use self::page_size::PageSize;
use crate::device::pages::Report;
use crate::model::provider::Rule;

#[derive(Clone, Default)]
pub struct Frames {
    /// Each that the page has reported.
    layouts: Vec<Layout>,
    size: Option<PageSize>,
    /// The page in the first frame that showed it. A browser may settle on its size until then.
    first_pictured: Option<Screen>,
    was_asked_to_resize: bool,
    scripts_without_font: Vec<String>,
}

impl Frames {
    pub fn hear(&mut self, report: &Report) {
        match report {
            Report::Drawn {
                screen: Some(screen),
                document,
                ..
            } => {
                self.size = Some(PageSize::of(*screen));
                let view = screen.points();
                let layout = document.map(|document| Layout { view, document });
                self.layouts
                    .extend(layout.filter(|new| !self.layouts.contains(new)));
            }
            Report::Failed { screen } => self.size = PageSize::parsed(screen),
            Report::Fonts { missing } => self.scripts_without_font.clone_from(missing),
            _ => {}
        }
    }

    /// From now on the page's size is for the judge of actions.
    pub fn expect_resize(&mut self) {
        self.was_asked_to_resize = true;
    }

    /// What is wrong with one screenshot, beyond `seen.findings`. `rule` is the provider's.
    pub fn see(&mut self, seen: &Inspection, rule: Option<&Rule>) -> Vec<Finding> {
        let pictured = seen.chart.as_ref().map(|chart| chart.screen);
        let mut findings = Vec::new();
        // A chart in a file says nothing of a page.
        if self.size.is_some() {
            self.first_pictured = self.first_pictured.or(pictured);
            let mut layouts = self.layouts.iter();
            let whole = layouts.find_map(|layout| layout.captured_whole(seen, rule));
            let size = pictured.map(PageSize::of).or(self.size);
            findings.extend(whole.or_else(|| self.resized_to(size?)));
        }
        findings.extend(legibility::too_small(seen, rule));
        findings
    }

    /// Whether the page has become too small for a chart, after a frame that showed one.
    pub fn has_collapsed(&self) -> bool {
        self.collapse().is_some()
    }

    /// What the page has told of itself, whether or not a frame showed it.
    pub fn of_page(&self) -> Vec<Finding> {
        let fonts = fonts::missing(&self.scripts_without_font);
        self.collapse().into_iter().chain(fonts).collect()
    }

    fn collapse(&self) -> Option<Finding> {
        self.resized_to(self.size.filter(|size| !size.holds_a_chart())?)
    }

    fn resized_to(&self, size: PageSize) -> Option<Finding> {
        let was = self.first_pictured.filter(|_| !self.was_asked_to_resize)?;
        size.shrunk_from(PageSize::of(was))
    }
}
