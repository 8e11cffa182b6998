//! What a user's screenshots lost in being made opaque.

use optotype_base::finding::{Finding, finding};

use crate::calibrate::rows::Run;

finding! {
    ShotsBlackened(lost: usize, shots: usize) = "transparent", Note at Capture;
    message("{lost} of {shots} screenshots have transparent pixels that turn black, \
             as they do in this preset's stack.");
    fix("Leave out --path to lay them over white, and do the same in your own stack.");

    ShotsWhitened(lost: usize, shots: usize) = "transparent", Note at Capture;
    message("{lost} of {shots} screenshots are light on transparent, \
             so they look blank once they are laid over white.");
    fix("Capture them with an opaque background, or lay them over a dark colour first.");
}

pub fn lost_to_transparency(run: &Run) -> Option<Finding> {
    let shots = run.setup.shots.as_ref()?;
    let lost = run
        .images_of(0)
        .filter(|row| row.lost_to_transparency)
        .count();
    match shots.drops_alpha {
        _ if lost == 0 => None,
        Some(true) => Some(ShotsBlackened(lost, shots.images).raise()),
        _ => Some(ShotsWhitened(lost, shots.images).raise()),
    }
}
