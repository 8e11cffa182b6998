//! Matches the strings in a reply to the rows of a ladder.

use optotype_base::pattern;

use crate::reply::without_thinking;

/// What the reply gave for each of `truths`, or `None` if it holds neither a string nor an admission.
pub fn match_rows(reply: &str, truths: &[&str], alphabet: &str) -> Option<Vec<Option<String>>> {
    let reply = without_thinking(reply);
    let length = truths.first()?.chars().count();
    let mut offered = offered_strings(reply, truths, alphabet, length);
    if offered.is_empty() {
        let admits = pattern!(
            r"(?i)\?|can(no|['’])t|unable|illegible|unreadable|not (legible|readable)|too (small|blurr)|\bno (text|numbers|strings)"
        );
        return admits.is_match(reply).then(|| vec![None; truths.len()]);
    }
    // A model that loops repeats itself, and only the first few strings can be its real attempt.
    let mut seen = std::collections::HashSet::new();
    offered.retain(|string| seen.insert(string.clone()));
    offered.truncate(4 * truths.len());

    // The closest pairs go first, so exact matches are found in any order; ties go to the nearer place in the list.
    let mut pairs: Vec<(usize, usize, usize, usize)> = Vec::new();
    for (row, truth) in truths.iter().enumerate() {
        pairs.extend(offered.iter().enumerate().map(|(place, string)| {
            (
                strsim::levenshtein(truth, string),
                row.abs_diff(place),
                row,
                place,
            )
        }));
    }
    pairs.sort_unstable();
    let (mut rows, mut used) = (vec![None; truths.len()], vec![false; offered.len()]);
    for (_, _, row, place) in pairs {
        if rows[row].is_none() && !used[place] {
            (rows[row], used[place]) = (Some(offered[place].clone()), true);
        }
    }
    Some(rows)
}

fn offered_strings(reply: &str, truths: &[&str], alphabet: &str, length: usize) -> Vec<String> {
    let has = |test: fn(char) -> bool| alphabet.chars().any(test);
    let (digits, upper, lower) = (
        has(char::is_numeric),
        has(char::is_uppercase),
        has(char::is_lowercase),
    );
    let is_script = |c: char| c.is_alphabetic() && !c.is_uppercase() && !c.is_lowercase();
    let same_kind = |c: char| {
        (digits && c.is_numeric())
            || (upper && c.is_uppercase())
            || (lower && c.is_lowercase())
            || (has(is_script) && is_script(c))
    };
    // Case is no error where the alphabet has only one.
    let in_alphabet_case = |word: &str| {
        if upper && !lower {
            word.to_uppercase()
        } else if lower && !upper {
            word.to_lowercase()
        } else {
            word.to_owned()
        }
    };
    let near_a_truth = |word: &str| {
        truths
            .iter()
            .any(|truth| 2 * strsim::levenshtein(truth, word) < length)
    };

    let mut offered = Vec::new();
    for line in reply.replace("\\n", "\n").lines() {
        let line = pattern!(r"^\s*\d{1,2}[.):]\s+").replace(line, "");
        let words: Vec<&str> = line
            .split(|c: char| !c.is_alphanumeric())
            .filter(|word| !word.is_empty())
            .collect();
        // As in "23,456" or "2 3 4 5 6".
        let joined = words.concat();
        let words = if joined.chars().count() == length && joined.chars().all(same_kind) {
            vec![joined.as_str()]
        } else {
            words
        };
        let alone = words.len() == 1;
        for word in words {
            let (count, folded) = (word.chars().count(), in_alphabet_case(word));
            if !(length.div_ceil(2).max(3)..=2 * length).contains(&count) {
                continue;
            }
            let prose = !alone && word.chars().skip(1).all(char::is_lowercase);
            if near_a_truth(&folded) || (word.chars().all(same_kind) && !prose) {
                offered.push(folded);
            }
        }
    }
    offered
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    const TRUTHS: [&str; 3] = ["23456", "98765", "44829"];

    fn rows(reply: &str) -> Option<String> {
        match_rows(reply, &TRUTHS, "23456789").map(|rows| {
            rows.iter()
                .map(|row| row.as_deref().unwrap_or("-"))
                .collect::<Vec<_>>()
                .join(" ")
        })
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
        fn a_row_is_correct_exactly_when_its_string_was_given(words in prop::collection::vec("23456|98765|44829|[2-9]{5}|[a-z]{1,9}", 0..10)) {
            let rows = match_rows(&words.join("\n"), &TRUTHS, "23456789").unwrap_or(vec![None; 3]);
            for (row, truth) in rows.iter().zip(TRUTHS) {
                prop_assert_eq!(row.as_deref() == Some(truth), words.iter().any(|word| word == truth));
            }
        }
    }
}
