//! Finds that an image holds one chart several times.

use optotype_base::finding::{Finding, finding};
use optotype_base::geom::{Delivered, Rect};

finding! {
    /// The image holds the page more than once, as tiles or copies. A browser that is asked for more
    /// pixels than it drew may fill them so. No point in such an image has one place on the page,
    /// so nothing else is measured in it.
    pub Repeated(copies: usize, across: usize, down: usize) = "repeated", Fault at Capture;
    message("The page is repeated: the image holds {copies} copies of it, \
             {across} across and {down} down.");
    fix("Capture the view once, at the size and scale at which it is drawn. \
         In Chromium, set the device scale on the page, and give the screenshot no clip.");
}

/// `places` are those of one code.
pub fn repeated(places: &[Rect<Delivered>]) -> Option<Finding> {
    let [first, _, ..] = places else {
        return None;
    };
    let lines = |start: fn(&Rect<Delivered>) -> f64, extent: f64| {
        let mut starts = Vec::from_iter(places.iter().map(start));
        starts.sort_by(f64::total_cmp);
        starts.dedup_by(|next, kept| *next - *kept < extent / 2.0);
        starts.len()
    };
    let across = lines(|place| place.left, first.width());
    let down = lines(|place| place.top, first.height());
    Some(Repeated(places.len(), across, down).raise())
}
