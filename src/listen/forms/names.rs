//! What the names of tools, fields and arguments tell.

use optotype_base::pattern;

/// Whether the name is of something else that is done at a point.
pub fn names_another_input(name: &str) -> bool {
    let others = pattern!(
        r"double|dbl|triple|\bright ?click|click right|middle|long|hold|drag|scroll|swipe|hover|move"
    );
    others.is_match(&spaced(name))
}

/// Whether the words are of a way to pick an element from the page's own tree.
pub fn names_an_element(words: &str) -> bool {
    let ways = pattern!(
        r"\b(ref|reference|index|idx|selector|xpath|locator|[ub]?id|(element|label) number)\b"
    );
    ways.is_match(&spaced(words))
}

pub fn names_a_description(name: &str) -> bool {
    let names = pattern!(r"\b(description|desc|target|element|query|instruction|prompt)\b");
    names.is_match(&spaced(name))
}

/// A name in any style, as lower-case words with spaces between them.
pub fn spaced(name: &str) -> String {
    let parted = pattern!(r"([a-z0-9])([A-Z])").replace_all(name, "$1 $2");
    parted.replace(['_', '-', '.', ':'], " ").to_lowercase()
}

/// Whether it is the name of how many times to click.
pub fn names_a_count(name: &str) -> bool {
    pattern!(r"^(click ?count|(num|number of|n) clicks|clicks)$").is_match(&spaced(name))
}

/// Which side of a size it names, the width being 0.
pub fn side_named(name: &str) -> Option<usize> {
    let mut sides = ["width", "height"].into_iter();
    sides.position(|side| spaced(name).trim_end_matches(" px") == side)
}

#[derive(Clone, Copy, PartialEq)]
pub enum End {
    Start,
    Finish,
}

/// The end of a drag that a name is of, and what a click would call it: `x` for `start_x`.
pub fn end_named(name: &str) -> (Option<End>, String) {
    let words = spaced(name);
    let marks = [
        (
            End::Start,
            pattern!(r"\b(start|from|source|src|origin)\b|1$"),
        ),
        (End::Finish, pattern!(r"\b(end|to|destination|dest)\b|2$")),
    ];
    match marks.into_iter().find(|(_, mark)| mark.is_match(&words)) {
        Some((end, mark)) => match mark.replace(&words, "").trim() {
            "" => (Some(end), "at".into()),
            rest => (Some(end), rest.into()),
        },
        None => (None, words),
    }
}
