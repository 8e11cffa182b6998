//! A server that shrinks the larger of a user's labelled screenshots.

use optotype_base::finding::{Finding, Severity, finding};
use optotype_base::geom::Size;

use crate::calibrate::analysis::pixel_cap::{Cap, Limit, PixelCap};
use crate::calibrate::analysis::recommendation::Recommendation;
use crate::calibrate::analysis::setting::Setting;
use crate::calibrate::rows::Run;
use crate::render::words::count;

/// The limit that is advised stays this far under the estimate.
const MARGIN: f64 = 0.98;
const MOST_SIZES_NAMED: usize = 3;

finding! {
    /// Clicks on the larger of your screenshots fall short by the gain that one cap on an image's area
    /// or edge would give, so the server shrinks those and the model answers in what is left. Send
    /// images within the cap, or raise it. It is a note if the recommended setting is within it.
    pub LargeImagesShrunk<'a>(found: &'a PixelCap) = "large_images_shrunk", Fault | Note at Provider;
    let PixelCap { cap, clicks, hits, mapped_hits, .. } = found;
    let limits = Vec::from_iter([*cap].into_iter().chain(found.or_area).map(written));
    let flag = match cap.limit {
        Limit::Edge => format!("--max-edge {:.0}", MARGIN * cap.extent),
        Limit::Area => format!("--max-area {:.0}", (MARGIN * cap.extent).powi(2)),
    };
    let limit = limits.join(", or to ");
    let on_smaller = match found.on_smaller {
        (_, 0) => String::new(),
        (hits, clicks) => format!(" On smaller images, {hits} of {clicks} hit."),
    };
    message("Large images are shrunk to {limit}: clicks land at {}. Of {clicks} such clicks \
             {hits} hit, and {mapped_hits} are on or beside their target once that is undone.\
             {on_smaller}", gains(found));
    fix("Run again with {flag}, and have your agent shrink likewise. Or raise the server's cap, \
         which is often called max_pixels.");
}

pub fn large_images_shrunk(found: &PixelCap, run: &Run, settings: &[Setting]) -> Finding {
    let is_within_the_cap = |pick: Recommendation| {
        let mut images = run.images_of(settings[pick.place].index);
        images.all(|image| !found.cap.shrinks(image.info.size))
    };
    let is_avoided = Recommendation::of_shots(settings, &run.setup).is_some_and(is_within_the_cap);
    let severity = if is_avoided {
        Severity::Note
    } else {
        Severity::Fault
    };
    LargeImagesShrunk(found).raise_as(severity)
}

fn written(cap: Cap) -> String {
    match cap.limit {
        Limit::Edge => format!("a long edge of about {:.0} px", cap.extent),
        Limit::Area => format!("about {:.2} megapixels", cap.extent.powi(2) / 1e6),
    }
}

fn gains(found: &PixelCap) -> String {
    let at = |&size: &Size| format!("{:.2} of their target on {size}", found.cap.gain(size));
    match &found.sizes[..] {
        [smallest, between @ .., largest] if found.sizes.len() > MOST_SIZES_NAMED => format!(
            "{} and at {}, with {} between",
            at(smallest),
            at(largest),
            count(between.len(), "size")
        ),
        sizes => Vec::from_iter(sizes.iter().map(at)).join(", and at "),
    }
}
