//! Matches the strings in a reply to the rows of a ladder.

mod alike;
mod offered;
#[cfg(test)]
mod tests;

use std::collections::HashSet;

use optotype_base::pattern;

pub use self::alike::spelled_as_drawn;
pub use self::offered::strings_offered;
use super::thinking::without_thinking;

/// What the reply gave for each of `truths`, or `None` if it holds neither a string nor an
/// admission.
pub fn match_rows(reply: &str, truths: &[&str], alphabet: &str) -> Option<Vec<Option<String>>> {
    let reply = without_thinking(reply);
    let mut offered = strings_offered(reply, truths, alphabet);
    if offered.is_empty() {
        return admits_defeat(reply).then(|| vec![None; truths.len()]);
    }
    // A model that loops repeats itself, and only the first few strings can be its real attempt.
    let mut seen = HashSet::new();
    offered.retain(|string| seen.insert(string.clone()));
    offered.truncate(4 * truths.len());
    Some(pair_off(truths, offered))
}

/// Whether the reply's last strings are ones that it has given twice before.
pub fn repeats_itself(reply: &str, truths: &[&str], alphabet: &str) -> bool {
    let offered = strings_offered(reply, truths, alphabet);
    let times_given = |string: &String| offered.iter().filter(|other| *other == string).count();
    // The very last may have been cut short.
    offered
        .iter()
        .rev()
        .take(2)
        .any(|string| times_given(string) >= 3)
}

fn admits_defeat(reply: &str) -> bool {
    let admission = pattern!(concat!(
        r"(?i)\?|can(no|['’])t|unable|illegible|unreadable|not (legible|readable)",
        r"|too (small|blurr)|\bno (text|numbers|strings)"
    ));
    admission.is_match(reply)
}

/// A string that may be meant for a row. The fields are in the order that ranks these.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Pairing {
    edits: usize,
    places_apart: usize,
    row: usize,
    place: usize,
}

/// The closest pairs go first, so exact matches are found in any order.
fn pair_off(truths: &[&str], offered: Vec<String>) -> Vec<Option<String>> {
    let mut pairings = Vec::new();
    for (row, truth) in truths.iter().enumerate() {
        for (place, string) in offered.iter().enumerate() {
            let edits = strsim::levenshtein(truth, string);
            // A string with more than half of its characters wrong is invented, not misread.
            if 2 * edits > truth.chars().count() {
                continue;
            }
            pairings.push(Pairing {
                edits,
                places_apart: row.abs_diff(place),
                row,
                place,
            });
        }
    }
    pairings.sort_unstable();
    let mut unused: Vec<Option<String>> = offered.into_iter().map(Some).collect();
    let mut rows = vec![None; truths.len()];
    for Pairing { row, place, .. } in pairings {
        if rows[row].is_none() {
            rows[row] = unused[place].take();
        }
    }
    rows
}
