//! Whether the strings on a user's pages stood in enough places to speak for them.

use optotype_base::finding::{Finding, finding};
use optotype_base::geom::{Delivered, Rect};

use crate::calibrate::rows::Run;
use crate::render::words::count;

const FEWEST_PLACES: usize = 6;

finding! {
    /// Strings of the needed size stood in fewer than six places on your pages or screenshots, so
    /// no setting is recommended. Give more of them, with more text.
    pub TooLittleText(places: usize) = "too_little_text", Inconclusive at Analysis;
    message("Strings of the needed size stood in only {}, and a recommendation takes \
             {FEWEST_PLACES}.", count(places, "place"));
    fix("Give more pages or screenshots, with more text.");
}

/// A run that did not count its pages' characters keeps the outcome that it had.
pub fn too_little_text(run: &Run, setting: usize) -> Option<Finding> {
    let is_counted = run
        .census
        .as_ref()?
        .measured
        .iter()
        .any(|page| page.text.is_some());
    if !is_counted || !run.setup.edition.defaults.calibrate.searches {
        return None;
    }
    let mut places: Vec<Rect<Delivered>> = Vec::new();
    for image in run.images_of(setting) {
        for (line, bounds) in image.lines.iter().zip(&image.line_bounds) {
            let is_new = !places.iter().any(|place| place.contains(bounds.centre()));
            if is_new && line.pt == run.setup.need_pt {
                places.push(*bounds);
            }
        }
    }
    (places.len() < FEWEST_PLACES).then(|| TooLittleText(places.len()).raise())
}
