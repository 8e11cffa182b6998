//! Where a stored design differs from the one in hand.

use serde_json::Value;

/// Where two JSON values differ, as in `arm[0].max_edge: 512 -> 640`. Null counts as absent.
pub fn differences(before: &Value, after: &Value) -> Vec<String> {
    fn walk(place: &str, before: &Value, after: &Value, found: &mut Vec<String>) {
        let brief = |value: &Value| value.to_string().chars().take(70).collect::<String>();
        match (before, after) {
            (Value::Object(old), Value::Object(new)) => {
                for key in old
                    .keys()
                    .chain(new.keys().filter(|key| !old.contains_key(*key)))
                {
                    walk(
                        format!("{place}.{key}").trim_start_matches('.'),
                        &before[key],
                        &after[key],
                        found,
                    );
                }
            }
            (Value::Array(old), Value::Array(new)) if old.len() == new.len() => {
                (0..old.len()).for_each(|index| {
                    walk(
                        &format!("{place}[{index}]"),
                        &old[index],
                        &new[index],
                        found,
                    )
                });
            }
            (Value::Array(old), Value::Array(new)) => {
                found.push(format!("{place}: {} items -> {}", old.len(), new.len()))
            }
            _ if before != after => {
                found.push(format!("{place}: {} -> {}", brief(before), brief(after)))
            }
            _ => {}
        }
    }
    const MOST_SHOWN: usize = 8;
    let mut found = Vec::new();
    walk("", before, after, &mut found);
    if found.len() > MOST_SHOWN {
        let more = found.split_off(MOST_SHOWN).len();
        found.push(format!("and {more} more"));
    }
    found
}
