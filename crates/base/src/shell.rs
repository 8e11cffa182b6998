//! Words as this system's users type them.

use std::path::Path;

use crate::files::with_slashes;

/// `None` if a quote is not closed.
pub fn split(line: &str) -> Option<Vec<String>> {
    match cfg!(windows) {
        true => split_for_windows(line),
        false => shlex::split(line),
    }
}

/// One word of a command that is printed for the user to run.
pub fn quoted(word: &str) -> String {
    match is_windows_shell() {
        true => quoted_for_windows(word),
        false => quoted_for_unix(word),
    }
}

/// The first word of such a command.
pub fn quoted_program(path: &Path) -> String {
    let path = with_slashes(path);
    match path.split_once('/').filter(|_| is_windows_shell()) {
        // PowerShell does not run a word that starts with a quote.
        Some((drive, rest)) => format!("{drive}/{}", quoted(rest)),
        None => quoted(&path),
    }
}

/// Git Bash sets this variable.
fn is_windows_shell() -> bool {
    cfg!(windows) && std::env::var_os("MSYSTEM").is_none()
}

fn is_plain(word: &str, punctuation: &str) -> bool {
    let is_plain = |c: char| c.is_ascii_alphanumeric() || punctuation.contains(c);
    !word.is_empty() && word.chars().all(is_plain)
}

/// The library's own rule also quotes a list of edges, and `{url}`.
fn quoted_for_unix(word: &str) -> String {
    match word == "{url}" || is_plain(word, "-_./:@,=") {
        true => word.into(),
        false => shlex::try_quote(word).unwrap_or_default().into_owned(),
    }
}

/// cmd knows only double quotes, and PowerShell needs them around braces and commas too.
fn quoted_for_windows(word: &str) -> String {
    // PowerShell takes `@name` for a variable, and cuts `-x.y` in two.
    let is_syntax = word.starts_with('@') || (word.starts_with('-') && word.contains('.'));
    if is_plain(word, "-_./:@=") && !is_syntax {
        return word.into();
    }
    // No spelling of these suits both shells, and PowerShell might run what it found in them.
    if word.contains(['$', '`']) || word.contains(r#"\""#) {
        return format!("'{}'", word.replace('\'', "''"));
    }
    // Doubled, so that they do not escape the closing quote.
    let last_backslashes = &word[word.trim_end_matches('\\').len()..];
    format!("\"{}{last_backslashes}\"", word.replace('"', "\"\""))
}

/// By Windows' own rule, a backslash is special only before a double quote. Single quotes group
/// too, as in PowerShell, but not from the middle of a name such as `C:\Users\O'Brien`.
/// Within either kind, a doubled quote stands for one.
fn split_for_windows(line: &str) -> Option<Vec<String>> {
    let mut words = Vec::new();
    let mut rest = line.trim_start();
    while !rest.is_empty() {
        words.push(next_word(&mut rest)?);
        rest = rest.trim_start();
    }
    Some(words)
}

fn next_word(rest: &mut &str) -> Option<String> {
    let mut word = String::new();
    let mut is_in_quotes = false;
    while let Some(next) = rest.chars().next() {
        let after_backslashes = rest.trim_start_matches('\\');
        if is_in_quotes && let Some(after_quotes) = rest.strip_prefix("\"\"") {
            word.push('"');
            *rest = after_quotes;
        } else if let Some(after_quote) = after_backslashes.strip_prefix('"') {
            let backslashes = rest.len() - after_backslashes.len();
            word += &"\\".repeat(backslashes / 2);
            match backslashes % 2 {
                0 => is_in_quotes = !is_in_quotes,
                _ => word.push('"'),
            }
            *rest = after_quote;
        } else if !is_in_quotes && next.is_whitespace() {
            break;
        } else if !is_in_quotes && next == '\'' && (word.is_empty() || word.ends_with('=')) {
            let mut pieces = Vec::new();
            while let Some(after_opening) = rest.strip_prefix('\'') {
                let (inside, after_closing) = after_opening.split_once('\'')?;
                pieces.push(inside);
                *rest = after_closing;
            }
            word += &pieces.join("'");
        } else {
            word.push(next);
            *rest = &rest[next.len_utf8()..];
        }
    }
    (!is_in_quotes).then_some(word)
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    #[test]
    fn a_windows_command_keeps_its_paths() {
        let cases: [(&str, &[&str]); 7] = [
            (r"py C:\a\b.py \\host\x", &["py", r"C:\a\b.py", r"\\host\x"]),
            (r#""C:\A B\c.exe" """#, &[r"C:\A B\c.exe", ""]),
            (r"C:\O'Brien\a.cmd #1", &[r"C:\O'Brien\a.cmd", "#1"]),
            (r"'C:\A B\' --to='x y'", &[r"C:\A B\", "--to=x y"]),
            (r#"-c "print(\"it's\")""#, &["-c", r#"print("it's")"#]),
            (r#""a ""b""" 'it''s'"#, &[r#"a "b""#, "it's"]),
            (r#" "a b\\"  c"#, &[r"a b\", "c"]),
        ];
        for (line, words) in cases {
            assert_eq!(split_for_windows(line).unwrap(), words, "{line}");
        }
        assert_eq!(split_for_windows(r#"a "b"#), None);
        assert_eq!(split_for_windows("a 'b"), None);
    }

    proptest! {
        #[test]
        fn printed_words_are_read_back(words in prop::collection::vec(r#"[a é\\"'={},$]{0,8}"#, 0..4)) {
            let line = |quote: fn(&str) -> String| {
                Vec::from_iter(words.iter().map(|word| quote(word))).join(" ")
            };
            prop_assert_eq!(&split_for_windows(&line(quoted_for_windows)).unwrap(), &words);
            prop_assert_eq!(&shlex::split(&line(quoted_for_unix)).unwrap(), &words);
        }
    }
}
