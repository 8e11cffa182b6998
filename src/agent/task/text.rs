//! Compares text as a reader sees it, however it happens to be stored.

use std::collections::BTreeSet;

use optotype_base::files::composed;
use optotype_base::pattern;
use unicode_segmentation::UnicodeSegmentation;

/// With one spelling for accents, spaces, hyphens and apostrophes, and without what is invisible.
pub fn as_seen(text: &str) -> String {
    // The soft hyphen, zero-width spaces, and marks of writing direction.
    let invisible = pattern!(r"[\u{ad}\u{200b}\u{2060}\u{feff}\p{Bidi_Control}]");
    let visible = invisible.replace_all(text, "");
    let spaced = pattern!(r"\s+").replace_all(&visible, " ");
    composed(&spaced)
        .replace(['\u{2010}', '\u{2011}'], "-")
        .replace('\u{2019}', "'")
}

/// As seen, and in no letter case.
pub fn folded(text: &str) -> String {
    // Going through capitals makes `ß` and `SS` one, and so `ς` and `σ`, and `ı` and `I`.
    let capitals = as_seen(text).to_lowercase().to_uppercase();
    let small: String = capitals.chars().flat_map(char::to_lowercase).collect();
    // `İ` leaves its dot behind.
    composed(&small.replace("i\u{307}", "i"))
}

/// Whether `words` are in `text`, in any letter case, from one word boundary to another.
pub fn has_whole_words(text: &str, words: &str) -> bool {
    let text = folded(text);
    let words = folded(words);
    let words = words.trim();
    let boundaries = word_boundaries(&text);
    boundaries.iter().any(|&start| {
        text[start..].starts_with(words) && boundaries.contains(&(start + words.len()))
    })
}

/// Unicode's boundaries, and those that it leaves to each language and use.
fn word_boundaries(folded: &str) -> BTreeSet<usize> {
    let mut boundaries = BTreeSet::from([folded.len()]);
    for (start, word) in folded.split_word_bound_indices() {
        boundaries.insert(start);
        for (offset, letter) in word.grapheme_indices(true) {
            let end = offset + letter.len();
            if stands_apart(&word[..offset], letter, &word[end..]) {
                boundaries.extend([start + offset, start + end]);
            }
        }
    }
    boundaries
}

/// Whether a word may begin or end beside this character, inside what Unicode takes for one word.
fn stands_apart(before: &str, character: &str, after: &str) -> bool {
    match character {
        // As in `Answer:Paris`.
        ":" => true,
        // As in `Paris's` and `l'eau`, but not in `can't` or `1'200`.
        "'" => after != "t" && !after.starts_with(char::is_numeric),
        // As in Markdown's `__42__`, but not in `order_42`.
        "_" => [before, after]
            .iter()
            .any(|side| side.chars().all(|other| other == '_')),
        // Katakana has no spaces, and Korean joins its particles to a word.
        _ => pattern!(r"^[\p{Katakana}\p{Hangul}ー]").is_match(character),
    }
}

/// Whether `word` is in `text`, in any letter case, with no ASCII letter or digit touching it.
///
/// This looks for leaks, so it finds more than whole words: `12.5` gives `5` away. Stored runs are
/// judged by it whenever their verdict is rebuilt.
pub fn has_word(text: &str, word: &str) -> bool {
    let text = composed(&text.to_lowercase());
    let word = composed(&word.trim().to_lowercase());
    let is_in_word = |character: char| character.is_ascii_alphanumeric();
    text.match_indices(&word).any(|(start, _)| {
        let before = &text[..start];
        let after = &text[start + word.len()..];
        !before.ends_with(is_in_word) && !after.starts_with(is_in_word)
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_word_is_found_whole_in_any_case_and_however_its_accents_are_stored() {
        for finds in [has_word, has_whole_words] {
            assert!(finds("It is CAF\u{c9}.", "cafe\u{301}"));
            assert!(finds("it is cafe\u{301}", "Caf\u{e9}"));
            assert!(!finds("73421", "7342"));
            assert!(!finds("cafe", "caf\u{e9}"));
        }
    }

    #[test]
    fn part_of_a_word_or_a_number_is_no_answer_but_is_a_leak() {
        for (text, part) in [
            ("никогда", "да"),
            ("café", "caf"),
            ("12.5", "5"),
            ("12.5", "12"),
            ("1,200", "200"),
            ("1'200", "200"),
            ("١٢٣", "٢٣"),
            ("I can't", "can"),
            ("order_42", "42"),
            ("भारतीय", "भारत"),
        ] {
            assert!(!has_whole_words(text, part), "{part} in {text}");
            assert!(has_word(text, part), "{part} in {text}");
        }
    }

    #[test]
    fn whole_words_are_found_beside_punctuation_and_in_languages_with_no_spaces() {
        for (text, words) in [
            ("It is 42.", "42"),
            ("Да, конечно", "да"),
            ("$1,200.", "1,200"),
            ("42円です", "42"),
            ("答案是42", "42"),
            ("東京タワーです", "東京"),
            ("東京タワーです", "タワー"),
            ("コーヒーカップ", "コーヒー"),
            ("서울입니다", "서울"),
            ("42개", "42"),
            ("เมืองหลวงคือกรุงเทพครับ", "กรุงเทพ"),
            ("in New\u{a0}York\nCity", "new york city"),
            ("11 1 1", "1 1"),
            ("'Paris'", "paris"),
            ("Paris\u{2019}s river", "paris"),
            ("l'eau", "eau"),
            ("Answer:Paris", "paris"),
            ("__42__", "42"),
            ("42\u{202f}km", "42"),
            ("STRASSE", "Straße"),
            ("İSTANBUL'da", "istanbul"),
            ("ISPARTA", "ısparta"),
            ("ΟΔΟΣ", "οδος"),
        ] {
            assert!(has_whole_words(text, words), "{words} in {text}");
        }
    }
}
