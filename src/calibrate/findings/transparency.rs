//! What a user's screenshots lost in being made opaque.

use optotype_base::finding::{Code, Finding, Stage};

use crate::calibrate::rows::Run;

pub fn lost_to_transparency(run: &Run) -> Option<Finding> {
    let shots = run.setup.shots.as_ref()?;
    let lost = run
        .images_of(0)
        .filter(|row| row.lost_to_transparency)
        .count();
    let (outcome, fix) = if shots.drops_alpha == Some(true) {
        (
            "have transparent pixels that turn black, as they do in this preset's stack",
            "Leave out --path to lay them over white, and do the same in your own stack.",
        )
    } else {
        (
            "are light on transparent, so they look blank once they are laid over white",
            "Capture them with an opaque background, or lay them over a dark colour first.",
        )
    };
    let message = format!("{lost} of {} screenshots {outcome}.", shots.images);
    (lost > 0).then(|| Finding::note(Code::Transparent, Stage::Capture, message, fix))
}
