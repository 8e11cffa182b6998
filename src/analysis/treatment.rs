//! Checks that a trial got the treatment of its arm, and nothing else.

use optotype_base::geom::Size;

use crate::analysis::findings::FEWEST_IMAGE_TOKENS;
use crate::schema::episodes::{Episodes, TrialRow};
use crate::schema::registration::Frozen;
use crate::task::has_word;

/// The first way in which the trial's treatment was wrong.
pub fn violation(frozen: &Frozen, episodes: &Episodes, row: &TrialRow) -> Option<String> {
    let arm = frozen.arms.iter().find(|arm| arm.settings.name == row.arm);
    let (Some(arm), Some(task)) = (arm, frozen.tasks.iter().find(|task| task.id == row.task))
    else {
        return Some(format!(
            "{} in arm {} is not in the plan",
            row.task, row.arm
        ));
    };
    if let Some(spoiled) = &row.trial.spoiled {
        return Some(format!(
            "{}, arm {}: {} {}",
            row.task,
            row.arm,
            spoiled.message,
            spoiled.fix.trim_end_matches('.')
        ));
    }
    // A server rounds in its own way, and one that is given no limit may send any size.
    let is_served = arm.settings.device.mcp.is_some();
    let is_free = is_served && arm.settings.path.is_some_and(|path| !path.limits_size());
    let differs = |sent: Size, wanted: Size| {
        !is_free
            && sent
                .width
                .abs_diff(wanted.width)
                .max(sent.height.abs_diff(wanted.height))
                > is_served.into()
    };
    let mut own_words = String::new();
    for (number, step) in (1..).zip(&row.trial.steps) {
        let consulted = row
            .trial
            .consults
            .iter()
            .filter(|consult| consult.step == number);
        own_words.extend(consulted.map(|consult| format!(" {}", consult.reply.text)));
        let fewest_tokens = |size| {
            episodes
                .rules
                .get(&row.arm)
                .map_or(FEWEST_IMAGE_TOKENS, |rule| rule.fewest_tokens(size))
        };
        let reported = step.reply.usage.input_tokens.unwrap_or(0);
        let wrong_image = match (arm.delivers, step.image.as_ref().map(|image| image.size)) {
            (Some(wanted), Some(sent)) if differs(sent, wanted) => {
                Some(format!("the image was {sent}, not the arm's {wanted}"))
            }
            (Some(_), Some(sent)) if (1..fewest_tokens(sent)).contains(&reported) => Some(format!(
                "the model reported {reported} input tokens, too few for the image to have arrived"
            )),
            (Some(_), None) => Some("no image was sent".into()),
            (None, Some(_)) => Some("an image was sent to the no-image arm".into()),
            _ => None,
        };
        let leaks = |answer: &String| {
            (has_word(&row.trial.system, answer) || has_word(&step.sent_text, answer))
                && !has_word(&own_words, answer)
        };
        let leak = task
            .pixels_only
            .iter()
            .any(leaks)
            .then(|| "the pixels-only answer was in text that the harness sent".to_owned());
        if let Some(problem) = wrong_image.or(leak) {
            return Some(format!(
                "{}, arm {}, step {number}: {problem}",
                row.task, row.arm
            ));
        }
        own_words += &format!(
            " {} {}",
            step.reply.text,
            serde_json::json!(step.reply.calls)
        );
    }
    None
}
