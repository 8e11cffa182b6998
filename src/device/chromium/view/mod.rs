//! The element table of the page in our own browser.
//!
//! The accessibility tree has no boxes, and is too slow to fetch whole. So the layout first says
//! which nodes are on the screen, and only those and their ancestors are fetched.

mod node;
mod scan;
mod snapshot;
mod table;
#[cfg(test)]
mod tests;
mod tree;

use std::collections::BTreeMap;

use optotype_base::error::Result;
use optotype_base::geom::{OnScreen, Rect};

use self::tree::Tree;
use super::page::Page;
use crate::device::seam::View;

/// Up to this many elements, a snapshot of the whole layout is as quick as a scan.
const SHORT_PAGE: usize = 2000;

/// Where a page's nodes are.
struct Layout {
    url: String,
    /// The part of each node that is on the screen, by its id in the DOM.
    on_screen: BTreeMap<u64, Rect<OnScreen>>,
}

pub fn read(page: &mut Page, screen: Rect<OnScreen>) -> Result<View> {
    let layout = match scan::layout(page, screen, SHORT_PAGE)? {
        Some(layout) => layout,
        None => snapshot::layout(page, screen)?,
    };
    describe(page, layout)
}

fn describe(page: &mut Page, layout: Layout) -> Result<View> {
    let tree = Tree::holding(page, layout.on_screen.keys().copied())?;
    Ok(View {
        elements: table::list(page, &tree, &layout.on_screen)?,
        url: layout.url,
    })
}
