//! What happened to one setting's images on their way to the model.

use optotype_base::finding::{Finding, finding};
use optotype_chart::observer::findings::{NoChart, geometry};
use optotype_chart::screen::Screen;

use crate::calibrate::analysis::setting::Setting;
use crate::calibrate::rows::{ImageRow, Run};
use crate::model::provider::FEWEST_IMAGE_TOKENS;
use crate::stack::delivery::Delivery;
use crate::stack::image_faults;
use crate::stack::received::{ImageNotReceived, too_few_tokens};

const SMALLEST_FINDABLE_EDGE: u32 = 384;
const MOST_MARKER_ERROR_PX: f64 = 1.0;

finding! {
    /// Markers are typically over 1 px from where the path's scale puts them. Run `optotype inspect`
    /// on one of the run's images to see what moved them.
    PathMovesMarkers(error_px: f64) = "path_moves_markers", Fault at Capture;
    message("markers are typically {error_px:.1} px from where the path's scale puts them.");
    fix("Run `optotype inspect` on one of the run's images.");

    MarkersNotLocated(found: usize, drawn: usize) = "markers_lost", Note at Resize;
    message("the pixel observer found {found} of {drawn} markers; \
             charts it could not locate are left out of its reading.");
    fix("It needs a long edge of about 384 pixels. Models are scored regardless.");
}

/// What another program did to the images, beyond shrinking them.
pub fn altered_by_another_program(run: &Run, setting: &Setting) -> Vec<Finding> {
    if run.setup.delivery() == Delivery::OurPath {
        return Vec::new();
    }
    let images = run.images_of(setting.index);
    if run.setup.shots.is_some() {
        let over_asked =
            |image: &ImageRow| image_faults::over_asked(&setting.path, image.info.size, 1.0);
        return image_faults::distinct(images.filter_map(over_asked));
    }
    image_faults::distinct(images.flat_map(|image| alterations(image, setting, run.setup.screen)))
}

fn alterations(image: &ImageRow, setting: &Setting, screen: Screen) -> Vec<Finding> {
    let size = image.info.size;
    let mut findings = Vec::new();
    if let Some(to_screen) = image.to_screen {
        let to_image = to_screen.then(&screen.to_pixels()).inverse();
        findings.extend(geometry(&to_image, screen, size));
    }
    findings.extend(image_faults::over_asked(
        &setting.path,
        size,
        screen.scale(),
    ));
    findings.extend(image_faults::sizes_differ([
        ("one chart", Some(setting.sent)),
        ("another", Some(size)),
    ]));
    if image.found.is_empty() && size.long_edge() >= SMALLEST_FINDABLE_EDGE {
        findings.push(NoChart.raise());
    }
    findings
}

pub fn markers_moved(setting: &Setting) -> Option<Finding> {
    let error_px = setting.observer.marker_error.as_ref()?.median_px;
    (error_px > MOST_MARKER_ERROR_PX).then(|| PathMovesMarkers(error_px).raise())
}

pub fn markers_lost(setting: &Setting) -> Option<Finding> {
    let found = setting.observer.markers_found;
    let drawn = setting.observer.markers_drawn;
    (found < drawn).then(|| MarkersNotLocated(found, drawn).raise())
}

pub fn not_received(run: &Run, setting: &Setting) -> Option<Finding> {
    let fewest_for = |image: &ImageRow| match &run.terms.rule {
        Some(rule) => rule.fewest_tokens(image.info.size),
        None => FEWEST_IMAGE_TOKENS,
    };
    let low_counts: Vec<u64> = run
        .answers(setting.index)
        .filter_map(|answer| {
            let prompt_bytes = answer.question.prompt.len();
            too_few_tokens(&answer.reply.usage, prompt_bytes, fewest_for(answer.image))
        })
        .collect();
    let lowest = low_counts.iter().min()?;
    let expected = match setting.predicted {
        Some(predicted) => format!("about {}", predicted.tokens),
        None => format!("at least {}", 2 * FEWEST_IMAGE_TOKENS),
    };
    Some(ImageNotReceived(low_counts.len(), *lowest, expected).raise())
}

pub fn over_provider_limit(run: &Run, setting: &Setting) -> Option<Finding> {
    let rule = run.terms.rule.as_ref()?;
    let images = run.images_of(setting.index);
    let most_bytes = images.map(|image| image.info.bytes).max()?;
    image_faults::provider_limit(rule, setting.sent, most_bytes, None)
}
