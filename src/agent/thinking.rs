//! Says when a model was not shown its own earlier thinking, which is part of its treatment.

use std::collections::BTreeMap;

use optotype_base::finding::{Finding, finding};

use super::rows::episodes::TrialRow;
use super::rows::trial::Trial;

finding! {
    /// The model was not shown some of its earlier thinking. Claude keeps thinking only while all
    /// that came before it is unchanged, so dropping images, changing tools or a policy loses it.
    /// Arms that lose different shares differ in more than the plan says.
    ThinkingDropped(place: String) = "thinking_dropped", Note at Request;
    message("The model was not shown some of its earlier thinking in {place}. \
             Claude keeps thinking only while all that came before it is unchanged.");
    fix("To keep it, leave the history whole: keep as many images as there are steps, \
         offer the same tools at every step, and use no policy.");
}

pub fn dropped_in_trial(trial: &Trial) -> Option<Finding> {
    let calls = calls_affected(trial);
    let place = format!("{calls} of {} calls", trial.replies().count());
    (calls > 0).then(|| ThinkingDropped(place).raise())
}

/// Arms that lose different shares of their thinking differ in more than the plan says.
pub fn dropped_by_arm(rows: &[TrialRow]) -> Option<Finding> {
    let mut by_arm = BTreeMap::<&str, (usize, usize)>::new();
    for row in rows {
        let (affected, calls) = by_arm.entry(&row.arm).or_default();
        *affected += calls_affected(&row.trial);
        *calls += row.trial.replies().count();
    }
    if by_arm.values().all(|&(affected, _)| affected == 0) {
        return None;
    }
    let shares = by_arm.iter();
    let shares =
        shares.map(|(arm, (affected, calls))| format!("{affected} of {calls} calls of arm {arm}"));
    Some(ThinkingDropped(Vec::from_iter(shares).join(", ")).raise())
}

fn calls_affected(trial: &Trial) -> usize {
    let replies = trial.replies();
    replies.filter(|reply| reply.thinking_dropped > 0).count()
}
