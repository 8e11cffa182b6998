//! The set of replies that constrained decoding may produce.

const MOST_DIGITS: usize = 4;
const MOST_TEXT_BYTES: usize = 120;

/// One part of a reply.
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

/// How far a text has come towards a reply, from worst to best.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Fit {
    Impossible,
    Unfinished,
    Complete,
}

impl Grammar {
    pub fn fit(&self, text: &str) -> Fit {
        best_of(self.0.iter().map(|pieces| fit_pieces(pieces, text)))
    }
}

fn best_of(fits: impl Iterator<Item = Fit>) -> Fit {
    fits.max().unwrap_or(Fit::Impossible)
}

fn fit_pieces(pieces: &[Piece], text: &str) -> Fit {
    let Some((piece, later)) = pieces.split_first() else {
        return if text.is_empty() {
            Fit::Complete
        } else {
            Fit::Impossible
        };
    };
    match piece {
        Piece::Literal(word) => fit_literal(word, later, text),
        Piece::OneOf(words) => best_of(words.iter().map(|word| fit_literal(word, later, text))),
        // A leading zero is not valid JSON.
        Piece::Number if matches!(text.as_bytes(), [b'0', b'0'..=b'9', ..]) => Fit::Impossible,
        Piece::Number => fit_run(|c| c.is_ascii_digit(), MOST_DIGITS, later, text),
        Piece::Text if text.starts_with(|c| !may_start_text(c)) => Fit::Impossible,
        Piece::Text => fit_run(may_be_in_text, MOST_TEXT_BYTES, later, text),
    }
}

fn fit_literal(word: &str, later: &[Piece], text: &str) -> Fit {
    match text.strip_prefix(word) {
        Some(rest) => fit_pieces(later, rest),
        None if word.starts_with(text) => Fit::Unfinished,
        None => Fit::Impossible,
    }
}

/// Fits one or more characters that `belongs` accepts, and then the `later` pieces.
fn fit_run(belongs: fn(char) -> bool, most_bytes: usize, later: &[Piece], text: &str) -> Fit {
    if text.is_empty() {
        return Fit::Unfinished;
    }
    let rest = text.trim_start_matches(belongs);
    let run_bytes = text.len() - rest.len();
    if (1..=most_bytes).contains(&run_bytes) {
        fit_pieces(later, rest)
    } else {
        Fit::Impossible
    }
}

/// If anything could, a small model would take a token such as `":`, which opens the string and
/// spoils it in one move.
fn may_start_text(character: char) -> bool {
    character.is_alphanumeric() || character == char::REPLACEMENT_CHARACTER
}

fn may_be_in_text(character: char) -> bool {
    !character.is_control() && !matches!(character, '"' | '\\')
}
