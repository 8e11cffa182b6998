//! What a chart's strings are made of.

/// The kinds of character that an alphabet has.
pub struct CharacterKinds {
    digits: bool,
    upper: bool,
    lower: bool,
    pub caseless: bool,
}

impl CharacterKinds {
    pub fn of(alphabet: &str) -> Self {
        Self {
            digits: alphabet.contains(char::is_numeric),
            upper: alphabet.contains(char::is_uppercase),
            lower: alphabet.contains(char::is_lowercase),
            caseless: alphabet.contains(is_caseless_letter),
        }
    }

    pub fn cover(&self, word: &str) -> bool {
        word.chars().all(|c| {
            (self.digits && c.is_numeric())
                || (self.upper && c.is_uppercase())
                || (self.lower && c.is_lowercase())
                || (self.caseless && is_caseless_letter(c))
        })
    }

    /// Case is no error where the alphabet has only one.
    pub fn in_own_case(&self, word: &str) -> String {
        if self.upper && !self.lower {
            word.to_uppercase()
        } else if self.lower && !self.upper {
            word.to_lowercase()
        } else {
            word.to_owned()
        }
    }
}

pub fn is_caseless_letter(c: char) -> bool {
    c.is_alphabetic() && !c.is_uppercase() && !c.is_lowercase()
}
