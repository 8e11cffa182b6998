//! Matches the strings in a reply to the rows of a ladder.

use std::collections::HashSet;

use optotype_base::pattern;

use crate::reply::thinking::without_thinking;

/// What the reply gave for each of `truths`, or `None` if it holds neither a string nor an
/// admission.
pub fn match_rows(reply: &str, truths: &[&str], alphabet: &str) -> Option<Vec<Option<String>>> {
    let reply = without_thinking(reply);
    let ladder = Ladder {
        truths,
        length: truths.first()?.chars().count(),
        kinds: CharacterKinds::of(alphabet),
    };
    let mut offered = ladder.strings_offered_in(reply);
    if offered.is_empty() {
        return admits_defeat(reply).then(|| vec![None; truths.len()]);
    }
    // A model that loops repeats itself, and only the first few strings can be its real attempt.
    let mut seen = HashSet::new();
    offered.retain(|string| seen.insert(string.clone()));
    offered.truncate(4 * truths.len());
    Some(pair_off(truths, offered))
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
            pairings.push(Pairing {
                edits: strsim::levenshtein(truth, string),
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

/// The strings that were shown, which say what an attempt at one looks like.
struct Ladder<'a> {
    truths: &'a [&'a str],
    /// Of each, in characters.
    length: usize,
    kinds: CharacterKinds,
}

impl Ladder<'_> {
    fn strings_offered_in(&self, reply: &str) -> Vec<String> {
        let mut offered = Vec::new();
        for line in reply.replace("\\n", "\n").lines() {
            let words = self.words_of(line);
            let is_alone = words.len() == 1;
            for word in words {
                if self.is_attempt(&word, is_alone) {
                    offered.push(self.kinds.in_own_case(&word));
                }
            }
        }
        offered
    }

    fn words_of(&self, line: &str) -> Vec<String> {
        let unnumbered = pattern!(r"^\s*\d{1,2}[.):]\s+").replace(line, "");
        let words: Vec<String> = unnumbered
            .split(|c: char| !c.is_alphanumeric())
            .filter(|word| !word.is_empty())
            .map(str::to_owned)
            .collect();
        // As in "23,456" or "2 3 4 5 6".
        let joined = words.concat();
        if joined.chars().count() == self.length && self.kinds.cover(&joined) {
            return vec![joined];
        }
        words
    }

    fn is_attempt(&self, word: &str, is_alone_on_its_line: bool) -> bool {
        let shortest = self.length.div_ceil(2).max(3);
        let longest = 2 * self.length;
        if !(shortest..=longest).contains(&word.chars().count()) {
            return false;
        }
        let is_prose = !is_alone_on_its_line && word.chars().skip(1).all(char::is_lowercase);
        self.is_near_a_truth(word) || (self.kinds.cover(word) && !is_prose)
    }

    fn is_near_a_truth(&self, word: &str) -> bool {
        let word = self.kinds.in_own_case(word);
        let mut truths = self.truths.iter();
        truths.any(|truth| 2 * strsim::levenshtein(truth, &word) < self.length)
    }
}

/// The kinds of character that an alphabet has.
struct CharacterKinds {
    digits: bool,
    upper: bool,
    lower: bool,
    caseless: bool,
}

impl CharacterKinds {
    fn of(alphabet: &str) -> Self {
        Self {
            digits: alphabet.contains(char::is_numeric),
            upper: alphabet.contains(char::is_uppercase),
            lower: alphabet.contains(char::is_lowercase),
            caseless: alphabet.contains(is_caseless_letter),
        }
    }

    fn cover(&self, word: &str) -> bool {
        word.chars().all(|c| {
            (self.digits && c.is_numeric())
                || (self.upper && c.is_uppercase())
                || (self.lower && c.is_lowercase())
                || (self.caseless && is_caseless_letter(c))
        })
    }

    /// Case is no error where the alphabet has only one.
    fn in_own_case(&self, word: &str) -> String {
        if self.upper && !self.lower {
            word.to_uppercase()
        } else if self.lower && !self.upper {
            word.to_lowercase()
        } else {
            word.to_owned()
        }
    }
}

fn is_caseless_letter(c: char) -> bool {
    c.is_alphabetic() && !c.is_uppercase() && !c.is_lowercase()
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    const TRUTHS: [&str; 3] = ["23456", "98765", "44829"];

    fn rows(reply: &str) -> Option<String> {
        let rows = match_rows(reply, &TRUTHS, "23456789")?;
        let shown: Vec<&str> = rows
            .iter()
            .map(|row| row.as_deref().unwrap_or("-"))
            .collect();
        Some(shown.join(" "))
    }

    #[test]
    fn every_way_of_listing_reads_the_same() {
        for reply in [
            "23456 98765 44829.",
            "The numbers are:\n1. 23456\n2. 98,765\n3. 4 4 8 2 9\nB C D",
            "```json\n[\"44829\", \"23456\", \"98765\"]\n```",
            "<think>22222?</think>23456\r\n98765\r\n44829 44829 44829",
        ] {
            assert_eq!(rows(reply).unwrap(), "23456 98765 44829", "{reply}");
        }
    }

    #[test]
    fn wrong_omitted_and_unparsed_stay_apart() {
        assert_eq!(rows("23456\n44329").unwrap(), "23456 - 44329");
        assert_eq!(rows("234567\n?\n?").unwrap(), "234567 - -");
        assert_eq!(rows("23456 23456 23456").unwrap(), "23456 - -");
        assert_eq!(rows("I can't read these.").unwrap(), "- - -");
        assert_eq!(rows("A white page with dots."), None);
        assert_eq!(rows(""), None);
    }

    #[test]
    fn prose_is_not_taken_for_an_attempt_in_other_alphabets() {
        let read = |reply, truths: &[&str], alphabet| match_rows(reply, truths, alphabet).unwrap();
        assert_eq!(
            read("These lines show bcdfg", &["BCDFG", "ZXVTS"], "BCDFGZXVTS"),
            [Some("BCDFG".into()), None]
        );
        assert_eq!(
            read("These lines show aB3dE", &["aB3de", "7hhQ2"], "aB3deh7Q2"),
            [Some("aB3dE".into()), None]
        );
        assert_eq!(
            read(
                "Text: 山川木本。",
                &["山川木本", "東西南北"],
                "山川木本東西南北"
            ),
            [Some("山川木本".into()), None]
        );
    }

    proptest! {
        #[test]
        fn a_row_is_correct_exactly_when_its_string_was_given(
            words in prop::collection::vec("23456|98765|44829|[2-9]{5}|[a-z]{1,9}", 0..10),
        ) {
            let rows = match_rows(&words.join("\n"), &TRUTHS, "23456789").unwrap_or(vec![None; 3]);
            for (row, truth) in rows.iter().zip(TRUTHS) {
                let was_given = words.iter().any(|word| word == truth);
                prop_assert_eq!(row.as_deref() == Some(truth), was_given);
            }
        }
    }
}
