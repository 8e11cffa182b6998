//! Where a stored design differs from the one in hand.

use regex::Regex;
use serde_json::Value;

use crate::secrets::{MASK, REDACTED, redacted_setup};

const MOST_SHOWN: usize = 8;

/// Where two JSON values differ, as in `arm[0].max_edge: 512 -> 640`. Null counts as absent.
///
/// What was not stored cannot be compared: a value that was masked, a device's mapping in
/// format 1, or what an earlier release did with transparent screenshots.
pub fn differences(stored: &Value, now: &Value) -> Vec<String> {
    let mut found = Vec::new();
    // An earlier release may have stored what is hidden today.
    compare(
        "",
        &redacted_setup(stored),
        &redacted_setup(now),
        &mut found,
    );
    if found.len() > MOST_SHOWN {
        let more = found.split_off(MOST_SHOWN).len();
        found.push(format!("and {more} more"));
    }
    found
}

fn compare(place: &str, stored: &Value, now: &Value, found: &mut Vec<String>) {
    match (stored, now) {
        _ if stored == now || stored == MASK => {}
        (Value::Object(old), Value::Object(new)) => {
            let added = new.keys().filter(|key| !old.contains_key(*key));
            for key in old.keys().chain(added) {
                if key == "mapping" && stored[key].is_null() && now[key].is_object() {
                    continue;
                }
                if key == "drops_alpha" && stored[key].is_null() {
                    continue;
                }
                let place = format!("{place}.{key}");
                let place = place.trim_start_matches('.');
                compare(place, &stored[key], &now[key], found);
            }
        }
        (Value::Array(old), Value::Array(new)) if old.len() == new.len() => {
            for (index, (old, new)) in old.iter().zip(new).enumerate() {
                compare(&format!("{place}[{index}]"), old, new, found);
            }
        }
        (Value::Array(old), Value::Array(new)) => {
            found.push(format!("{place}: {} items -> {}", old.len(), new.len()));
        }
        (Value::String(old), Value::String(new)) if may_be_masked(place) && fits(old, new) => {}
        (Value::String(old), Value::String(new)) if fits_redacted(old, new) => {}
        _ => found.push(format!("{place}: {} -> {}", brief(stored), brief(now))),
    }
}

/// Masks stand within the words of a command and within a tool's arguments. In other text, such as
/// an instruction, stars are its author's own.
fn may_be_masked(place: &str) -> bool {
    place.ends_with(']') || place.contains(".arguments.")
}

/// Whether `now` is `stored` with something in place of each mask.
fn fits(stored: &str, now: &str) -> bool {
    // Where a mask still stands, it stands for the same stretch, and hides nothing added after it.
    const HIDDEN: &str = r"(?:\*{1,3}|\*{0,2}[^*].*)";
    let shown: Vec<String> = stored.split(MASK).map(regex::escape).collect();
    Regex::new(&format!("(?s)^{}$", shown.join(HIDDEN))).is_ok_and(|whole| whole.is_match(now))
}

/// Whether `now` is `stored` with one word in place of each secret, which may be unknown today.
fn fits_redacted(stored: &str, now: &str) -> bool {
    if !stored.contains(REDACTED) {
        return false;
    }
    let shown: Vec<String> = stored.split(REDACTED).map(regex::escape).collect();
    Regex::new(&format!("^{}$", shown.join(r"[^\s&]+"))).is_ok_and(|whole| whole.is_match(now))
}

fn brief(value: &Value) -> String {
    format!("{:.70}", value.to_string())
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn word_differs(stored: &str, now: &str) -> bool {
        !differences(&json!({"server": [stored]}), &json!({"server": [now]})).is_empty()
    }

    #[test]
    fn a_stored_mask_matches_whatever_stands_there() {
        assert!(!word_differs("***", "name"));
        assert!(!word_differs("--sort-key=***", "--sort-key=name"));
        assert!(!word_differs("?hotkey=***&key=***", "?hotkey=F5&key=***"));
    }

    #[test]
    fn a_change_beside_a_mask_is_reported() {
        assert!(word_differs("--sort-key=***", "--cache-key=name"));
        assert!(word_differs("?key=***&size=1", "?key=***&size=2"));
        assert!(word_differs("?key=***", "?key=***&size=2"));
        assert!(word_differs("name", "***"));
    }

    #[test]
    fn stars_in_an_instruction_are_no_mask() {
        let stored = json!({"instruction": "Say ***yes***."});
        let now = json!({"instruction": "Never say yes, say no."});
        assert_eq!(differences(&stored, &now).len(), 1);
    }

    #[test]
    fn a_mapping_is_compared_only_if_it_was_stored() {
        let opening_with = |tool: &str| json!({"mapping": {"open": {"tool": tool}}});
        assert!(differences(&json!({}), &opening_with("go")).is_empty());
        assert_eq!(
            differences(&opening_with("go"), &opening_with("visit")),
            [r#"mapping.open.tool: "go" -> "visit""#]
        );
        assert_eq!(differences(&opening_with("go"), &json!({})).len(), 1);
    }

    #[test]
    fn a_mappings_hash_that_was_not_stored_is_a_change() {
        let now = json!({"mapping": "9f8e"});
        assert_eq!(
            differences(&json!({}), &now),
            [r#"mapping: null -> "9f8e""#]
        );
    }
}
