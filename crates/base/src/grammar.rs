//! The set of replies that constrained decoding may produce.

const MOST_DIGITS: usize = 4;
const MOST_TEXT: usize = 120;

#[derive(Clone, Debug)]
pub enum Piece {
    Literal(String),
    OneOf(&'static [&'static str]),
    Number,
    /// The inside of a quoted string, which starts with a letter or a digit.
    Text,
}

impl Piece {
    pub fn word(text: &str) -> Self {
        Self::Literal(text.into())
    }
}

/// Alternatives, each a sequence of pieces that ends in a literal.
#[derive(Clone, Debug)]
pub struct Grammar(pub Vec<Vec<Piece>>);

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Fit {
    Impossible,
    Unfinished,
    Complete,
}

impl Grammar {
    pub fn fit(&self, text: &str) -> Fit {
        self.0
            .iter()
            .map(|pieces| fit(pieces, text))
            .max()
            .unwrap_or(Fit::Impossible)
    }
}

fn fit(pieces: &[Piece], text: &str) -> Fit {
    let Some((piece, later)) = pieces.split_first() else {
        return if text.is_empty() {
            Fit::Complete
        } else {
            Fit::Impossible
        };
    };
    let literal = |word: &str| match text.strip_prefix(word) {
        Some(rest) => fit(later, rest),
        None if word.starts_with(text) => Fit::Unfinished,
        None => Fit::Impossible,
    };
    let run = |belongs: fn(char) -> bool, most: usize| {
        let rest = text.trim_start_matches(belongs);
        match text.len() - rest.len() {
            0 if text.is_empty() => Fit::Unfinished,
            length if (1..=most).contains(&length) => fit(later, rest),
            _ => Fit::Impossible,
        }
    };
    match piece {
        Piece::Literal(word) => literal(word),
        Piece::OneOf(words) => words
            .iter()
            .map(|word| literal(word))
            .max()
            .unwrap_or(Fit::Impossible),
        // A leading zero is not valid JSON.
        Piece::Number if matches!(text.as_bytes(), [b'0', b'0'..=b'9', ..]) => Fit::Impossible,
        Piece::Number => run(|c| c.is_ascii_digit(), MOST_DIGITS),
        // Otherwise a small model takes a token such as `":`, which opens the string and spoils it in one move.
        Piece::Text if text.starts_with(|c: char| !c.is_alphanumeric() && c != '\u{fffd}') => {
            Fit::Impossible
        }
        Piece::Text => run(|c| !c.is_control() && !"\"\\".contains(c), MOST_TEXT),
    }
}
