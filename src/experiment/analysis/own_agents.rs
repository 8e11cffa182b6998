//! Holds what the user's own agents sent against what their arms say.

use std::collections::BTreeSet;

use optotype_base::finding::{Finding, finding};
use optotype_image::PathInternals;
use serde::Serialize;

use crate::agent::arm::Arm;
use crate::agent::rows::episodes::Episodes;
use crate::agent::rows::own_agent::{ForwardedImage, OwnAgentRun};
use crate::experiment::registration::Frozen;

finding! {
    /// What an arm's own agent sent was not seen, or has no `path` to be held to. Give each arm its
    /// `path`, and run with `--forward`.
    TreatmentUnverified(doubts: Vec<String>) = "treatment_unverified", Note at Analysis;
    message("The treatment was not verified for {}.", doubts.join(", "));
    fix("Give each arm its `path`, and run with --forward and the API's address.");
}

/// What is known of one arm's requests.
#[derive(Serialize)]
pub struct SentByArm {
    pub arm: String,
    /// Those with a result.
    pub trials: usize,
    /// Of them, those whose calls went through `--forward`.
    pub trials_seen: usize,
    /// Each size and encoding.
    pub images: BTreeSet<String>,
    /// Every trial was seen, and held against the arm's path.
    pub verified: bool,
}

/// One for each arm that is a command.
pub fn sent_by_arm(frozen: &Frozen, episodes: &Episodes) -> Vec<SentByArm> {
    let arms = frozen.arms.iter().map(|arm| &arm.settings);
    let commands = arms.filter(|arm| arm.command.is_some());
    commands.map(|arm| SentByArm::of(arm, episodes)).collect()
}

impl SentByArm {
    fn of(arm: &Arm, episodes: &Episodes) -> Self {
        let rows = episodes.rows.iter();
        let rows = rows.filter(|row| row.arm == arm.name && !row.trial.was_cut_short());
        let runs = Vec::from_iter(rows.filter_map(|row| row.trial.own_agent.as_ref()));
        let trials_seen = runs.iter().filter(|run| is_seen(run)).count();
        let images = runs.iter().flat_map(|run| run.images());
        let states_treatment = arm.path.is_some() || arm.sends_no_image;
        Self {
            arm: arm.name.clone(),
            trials: runs.len(),
            trials_seen,
            images: images.map(ForwardedImage::described).collect(),
            verified: states_treatment && trials_seen > 0 && trials_seen == runs.len(),
        }
    }

    fn doubt(&self) -> String {
        let why = if self.trials_seen == 0 {
            "none of its calls were seen".into()
        } else if self.trials_seen < self.trials {
            format!(
                "only {} of its {} trials were seen",
                self.trials_seen, self.trials
            )
        } else {
            "it has no path to hold its images to".into()
        };
        format!("arm {} ({why})", self.arm)
    }
}

/// An image that is given by link cannot be measured.
fn is_seen(run: &OwnAgentRun) -> bool {
    let mut calls = run.calls.iter();
    !run.calls.is_empty() && calls.all(|call| call.images_in_request == 0 || call.image.is_some())
}

pub fn unverified(sent: &[SentByArm]) -> Option<Finding> {
    let doubtful = sent.iter().filter(|arm| !arm.verified);
    let doubts = Vec::from_iter(doubtful.map(SentByArm::doubt));
    (!doubts.is_empty()).then(|| TreatmentUnverified(doubts).raise())
}

/// Two arms whose paths differ, and whose agents yet sent the very same kinds of image.
pub fn treated_alike(frozen: &Frozen, sent: &[SentByArm]) -> Option<String> {
    let path_of = |seen: &SentByArm| {
        let mut arms = frozen.arms.iter().map(|arm| &arm.settings);
        arms.find(|arm| arm.name == seen.arm)?.path
    };
    for (index, one) in sent.iter().enumerate() {
        for other in &sent[index + 1..] {
            let are_verified = one.verified && other.verified;
            if are_verified && one.images == other.images && path_of(one) != path_of(other) {
                let images = Vec::from_iter(one.images.iter().map(String::as_str)).join(", ");
                return Some(format!(
                    "arms {} and {} both sent {images}",
                    one.arm, other.arm
                ));
            }
        }
    }
    None
}

/// The first way in which a trial's calls were not its arm's.
pub fn violation(arm: &Arm, run: &OwnAgentRun) -> Option<String> {
    let has_image = run.sent_an_image();
    if arm.sends_no_image && has_image {
        return Some("an image was sent in the no-image arm".into());
    }
    let path = arm.path?;
    if !run.calls.is_empty() && !has_image {
        return Some("no image was sent".into());
    }
    let sets_quality = arm.command.as_ref()?.mentions("quality");
    run.images().find_map(|image| {
        let wanted = if !path.allows(image.size) {
            path.size_rule()
        } else if sets_quality && image.quality != Some(path.quality) {
            format!("JPEG {}", path.quality)
        } else {
            return None;
        };
        Some(format!(
            "the agent sent {}, and the arm is {wanted}",
            image.described()
        ))
    })
}
