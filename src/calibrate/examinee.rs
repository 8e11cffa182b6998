//! What a calibration changes for an examinee, which remembers what it is shown.

use optotype_base::seeded::unguessable;

use super::analysis::Calibration;
use super::findings::outside_help;
use super::options::CalibrateOptions;
use super::own::Subject;
use super::rows::Run;

/// A seed that an examinee has not met: that of the run which is resumed, or else a random one.
///
/// `None` for any other model, if the user chose the seed, and for labelled screenshots, which
/// have no random strings.
pub fn unseen_seed(options: &CalibrateOptions, subject: &Subject) -> Option<u64> {
    let resumed = || options.resumed_setup(subject).map(|stored| stored.seed);
    (options.draws_its_seed()).then(|| resumed().unwrap_or_else(unguessable))
}

/// Of an examinee that had outside help, no answer is scored.
pub fn scored_unless_void(run: &Run) -> Calibration {
    let Some(outside_help) = outside_help(run) else {
        return Calibration::of(run);
    };
    let mut without_answers = run.clone();
    without_answers.trials.clear();
    Calibration {
        complete: true,
        findings: vec![outside_help],
        ..Calibration::of(&without_answers)
    }
}
