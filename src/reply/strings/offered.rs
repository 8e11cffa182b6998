//! Finds the words of a reply that are attempts at a chart's strings.

use optotype_base::pattern;
use regex::Captures;

use crate::reply::thinking::without_thinking;

/// In the order given, repeats included.
pub fn strings_offered(reply: &str, truths: &[&str], alphabet: &str) -> Vec<String> {
    let Some(first) = truths.first() else {
        return Vec::new();
    };
    let shown = ShownStrings {
        truths,
        length: first.chars().count(),
        alphabet,
        kinds: CharacterKinds::of(alphabet),
    };
    let text = without_coordinates(&without_thinking(reply).replace("\\n", "\n"));
    let mut offered = Vec::new();
    for line in text.lines() {
        let words = shown.words_of(line);
        let is_alone = words.len() == 1;
        for word in words {
            if shown.is_attempt(&word, is_alone) {
                offered.push(shown.kinds.in_own_case(&word));
            }
        }
    }
    offered
}

/// Some models give each string's box beside it, and those numbers are no attempts.
fn without_coordinates(text: &str) -> String {
    let coordinates = pattern!(concat!(
        r#"(?i)\b(?:b?box|bounding|rect|point|pos|coord|loc)\w*["']?\s*[:=]\s*"#,
        r"[\[(][\[\]()\d\s.,-]*[\])]",
        r#"|["'](?:[xy]\d?|[xy]_?m(?:in|ax)|left|top|right|bottom|width|height)["']\s*:\s*[\d.]+"#,
        r"|<(?:box|\|box_start\||\|det\|)>[^<]*<",
    ));
    coordinates.replace_all(text, " ").into_owned()
}

/// The strings that were shown, which say what an attempt at one looks like.
struct ShownStrings<'a> {
    truths: &'a [&'a str],
    /// Of each, in characters.
    length: usize,
    alphabet: &'a str,
    kinds: CharacterKinds,
}

impl ShownStrings<'_> {
    fn words_of(&self, line: &str) -> Vec<String> {
        let line: String = line
            .chars()
            .map(|character| self.plain(character))
            .collect();
        let line = pattern!(r"^\s*\d{1,2}[.):]\s+").replace(&line, "");
        let line = self.without_separators(&line);
        let words: Vec<&str> = line
            .split(|c: char| !c.is_alphanumeric())
            .filter(|word| !word.is_empty())
            .collect();
        // As in "2 3 4 5 6".
        let joined = words.concat();
        if joined.chars().count() == self.length && self.kinds.cover(&joined) {
            return vec![joined];
        }
        words
            .into_iter()
            .flat_map(|word| self.taken_out_of_prose(word))
            .collect()
    }

    /// Full-width forms become ASCII, and the letters of a language with no spaces become spaces
    /// unless the strings are made of such letters.
    fn plain(&self, character: char) -> char {
        const FULL_WIDTH_OFFSET: u32 = 0xFEE0;
        match character {
            '！'..='～' => {
                char::from_u32(character as u32 - FULL_WIDTH_OFFSET).unwrap_or(character)
            }
            _ if is_caseless_letter(character) && !self.kinds.caseless => ' ',
            _ => character,
        }
    }

    /// As in "23,456", where the digits together are as long as a string.
    fn without_separators(&self, line: &str) -> String {
        let grouped = pattern!(r"\b\d{1,3}(?:[,.'’\u{a0}\u{202f}]\d{3})+\b|\b\d{1,3}(?: \d{3})+\b");
        let join = |found: &Captures<'_>| {
            let digits = found[0].replace(|c: char| !c.is_numeric(), "");
            if digits.chars().count() == self.length {
                digits
            } else {
                found[0].to_owned()
            }
        };
        grouped.replace_all(line, join).into_owned()
    }

    /// In Chinese or Japanese a sentence is one word, and a string is a stretch of it.
    fn taken_out_of_prose(&self, word: &str) -> Vec<String> {
        // One character too many is a misreading.
        if !self.kinds.caseless || word.chars().count() <= self.length + 1 {
            return vec![word.to_owned()];
        }
        let mut stretches = Vec::new();
        for stretch in word.split(|character| !self.alphabet.contains(character)) {
            let before = stretches.len();
            let within = self.truths.iter().filter(|truth| stretch.contains(**truth));
            stretches.extend(within.map(|truth| (*truth).to_owned()));
            if stretches.len() == before {
                stretches.push(stretch.to_owned());
            }
        }
        stretches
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
