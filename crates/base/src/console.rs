//! Shows text that others wrote, so that it cannot steer a terminal, nor forge or reorder lines.

use std::io::Write;

/// No line of our own starts this far in.
const INDENT: &str = "    ";

/// Whether a character moves the cursor, ends a line or changes the order in which text is shown.
pub fn steers(character: char) -> bool {
    match character {
        '\t' => false,
        // The separators of lines and paragraphs.
        '\u{2028}' | '\u{2029}' => true,
        // Unicode's `Bidi_Control` property.
        '\u{61c}' | '\u{200e}' | '\u{200f}' | '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}' => {
            true
        }
        _ => character.is_control(),
    }
}

/// Spells out each character that steers, as in `\n` and `\u{202e}`.
pub fn one_line(text: &str) -> String {
    let mut line = String::with_capacity(text.len());
    for character in text.chars() {
        if steers(character) {
            line.extend(character.escape_default());
        } else {
            line.push(character);
        }
    }
    line
}

/// For text whose line breaks are all our own.
pub fn printable(text: &str) -> String {
    let lines: Vec<String> = text.split('\n').map(one_line).collect();
    lines.join("\n")
}

/// Writes one message to stderr, which may be closed or full. It may quote anything.
pub fn note(message: &str) {
    let _ = writeln!(std::io::stderr(), "{}", indented(message));
}

/// Sets every line after the first in, so that none can pass for a message of its own.
fn indented(message: &str) -> String {
    let lines: Vec<String> = message.lines().map(one_line).collect();
    lines.join(&format!("\n{INDENT}"))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn what_steers_is_spelled_out() {
        assert_eq!(
            one_line("a\nb\r\u{1b}[2K\u{85}\u{2028}\u{202e}\u{2066}"),
            r"a\nb\r\u{1b}[2K\u{85}\u{2028}\u{202e}\u{2066}"
        );
    }

    #[test]
    fn writing_in_any_script_is_left_alone() {
        let text = "café \"да\" שלום می\u{200c}روم 👩\u{200d}💻 C:\\new";
        assert_eq!(one_line(text), text);
    }

    #[test]
    fn only_the_first_line_of_a_message_starts_at_the_margin() {
        assert_eq!(indented("a\r\nerror: b\rc\n"), "a\n    error: b\\rc");
    }
}
