//! Holds the boxes that a tool listed to the units that its clicks were found to take.

use optotype_base::finding::{Finding, Severity};
use optotype_base::geom::Transform;

use super::examination::{Examination, clicked};
use crate::stack::clicks::{Clicker, Landings};
use crate::stack::marks::Tool;

pub fn finding(examined: &Examination, clicker: Clicker) -> Option<Finding> {
    // Fewer clicks lie too close together to give the units across the page.
    let landings = examined.course.landings().filter(|it| it.all.len() > 2);
    let to_page = landings.as_ref().and_then(Landings::to_page);
    let mut of_clicks = landings.iter().flat_map(|it| it.findings(clicker));
    let tool = Tool {
        frame: clicked(&examined.looks)?.frame()?,
        clicks: to_page.map(|map| Transform::from_matrix(map.matrix())),
        clicks_are_sound: to_page.is_some() && of_clicks.all(|it| it.severity == Severity::Note),
        taps_by_handle: examined.abilities.taps_by_handle,
    };
    tool.judge(&examined.listings)
}
