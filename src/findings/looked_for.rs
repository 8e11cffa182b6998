//! Which faults a baseline's release looked for. A stack is held to no others, so that an upgrade
//! alone fails no build.

use optotype_base::finding::{Finding, Severity};
use optotype_base::json::items;
use serde_json::Value;

use super::{catalogue, older_stand_in};

/// The key of a baseline's list.
pub const KEY: &str = "looked_for";
/// Stands in that list for all that follows the first clicks.
const LATER_STEPS: &str = "later_steps";

/// Those of the releases whose baselines have no list.
const BEFORE_LISTS: &str = "
    answer_leak bad_request bars blank_frame cannot_point channels_swapped click_missed
    click_offset click_scale clicks_lost clicks_scatter coordinate_gain coordinate_offset cropped
    distorted image_in_tool_message image_lost image_not_received image_unreadable markers_lost
    mirrored need_not_met no_chart other_convention partly_blank path_moves_markers
    picture_withheld pictured_once pixels_as_points provider_limit rotated same_reply
    scroll_ignored sheared size_depends_on_content size_over_limit stale_frame stretched
    tone_changed transparent wrong_claim wrong_media_type";

/// A code, and those under which earlier releases always told the same fault.
const NAMED_ANEW: &[(&str, &[&str])] = &[
    (
        "repeated",
        &["bars", "cropped", "distorted", "markers_lost"],
    ),
    ("scroll_direction", &["scroll_ignored"]),
    ("stray_bytes", &["image_lost", "image_unreadable"]),
];

/// What this release looks for.
pub fn now() -> Vec<&'static str> {
    let entries = catalogue::entries().into_iter();
    let faults = entries.filter(|entry| entry.severities.contains(&Severity::Fault));
    faults
        .map(|entry| entry.code)
        .chain([LATER_STEPS])
        .collect()
}

/// Whether the baseline's release would have failed on this fault of the result.
pub fn was(baseline: &Value, result: &Value, fault: &Finding, allowed: &[&str]) -> bool {
    let is_listed = |name: &str| match baseline[KEY].as_array() {
        Some(list) => list.iter().any(|listed| listed == name),
        None => BEFORE_LISTS.split_whitespace().any(|listed| listed == name),
    };
    let only_later = items(&result["only_in_later_steps"]);
    let is_later = only_later.iter().any(|code| code == fault.code);
    let was_named_otherwise = NAMED_ANEW.iter().any(|&(new, old)| {
        new == fault.code
            && old
                .iter()
                .all(|code| is_listed(code) && !allowed.contains(code))
    });
    (is_listed(fault.code) || was_named_otherwise)
        && (!is_later || is_listed(LATER_STEPS))
        && !older_stand_in::could_not_see(baseline, result, fault)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_code_that_is_named_anew_exists_and_replaces_one_that_was_looked_for() {
        for (new, old) in NAMED_ANEW {
            assert!(now().contains(new), "{new}");
            let was_known = |code: &&str| BEFORE_LISTS.split_whitespace().any(|it| it == *code);
            assert!(old.iter().all(was_known), "{old:?}");
        }
    }
}
