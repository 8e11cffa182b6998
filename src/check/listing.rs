//! Asks a tool for its list of elements, and finds the page's own in it.

use optotype_base::geom::Point;

use super::analysis::{Look, clicked};
use super::visit::Visit;
use crate::device::Element;
use crate::device::pages::PageElements;
use crate::stack::marks::Listing;

impl Visit<'_> {
    /// Once before the page has scrolled, and once after. At any other step it does nothing.
    pub fn list_elements(&mut self) {
        let frame = clicked(&self.examined.looks).and_then(Look::frame);
        let (Some(truth), Some(frame)) = (self.device.pages().elements(), frame) else {
            return;
        };
        let PageElements {
            screen,
            scrolled,
            all,
        } = truth;
        let is_due = match &self.examined.listings[..] {
            [] => true,
            [first] => !first.found.is_empty() && first.scrolled != scrolled,
            _ => false,
        };
        // The clicks' units were measured on a page of that size.
        if !is_due || screen != frame.page {
            return;
        }
        // A tool that cannot list is still checked in every other way.
        let listed = self.device.view().map_or(Vec::new(), |view| view.elements);
        let units = self.examined.abilities.units_per_point;
        let found = all.into_iter().filter_map(|element| {
            let named = listed.iter().filter(|it| it.name == element.name);
            let given = named.min_by_key(|it| it.role != "button")?;
            let middle = self.has_a_whole_box(given).then(|| given.bounds.centre())?;
            Some((element, Point::new(units * middle.x, units * middle.y)))
        });
        let found = found.collect();
        self.examined.listings.push(Listing { found, scrolled });
    }

    /// Devices cut a box at the screen's edge, and its middle then says nothing.
    fn has_a_whole_box(&self, Element { bounds, .. }: &Element) -> bool {
        let [width, height] = self.device.screen().points();
        let gaps = [
            bounds.left,
            bounds.top,
            width - bounds.right,
            height - bounds.bottom,
        ];
        bounds.width() > 0.0 && !gaps.contains(&0.0)
    }
}
