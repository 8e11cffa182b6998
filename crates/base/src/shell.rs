//! Words as this system's users type them.

/// `None` if a quote is not closed.
pub fn split(line: &str) -> Option<Vec<String>> {
    match cfg!(windows) {
        true => split_for_windows(line),
        false => shlex::split(line),
    }
}

/// One word of a command that is printed for the user to run.
pub fn quoted(word: &str) -> String {
    match cfg!(windows) {
        true => quoted_for_windows(word),
        false => quoted_for_unix(word),
    }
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

/// Only double quotes are understood by cmd, PowerShell and Git Bash alike. PowerShell needs them
/// around braces and commas, and Git Bash around backslashes.
fn quoted_for_windows(word: &str) -> String {
    if is_plain(word, "-_./:@=") {
        return word.into();
    }
    // Backslashes are doubled before a quote, be it the word's own or the closing one.
    let pieces = word.split('"').map(|piece| {
        let last_backslashes = &piece[piece.trim_end_matches('\\').len()..];
        format!("{piece}{last_backslashes}")
    });
    format!("\"{}\"", Vec::from_iter(pieces).join("\\\""))
}

/// By Windows' own rule, a backslash is special only before a double quote. Single quotes group
/// too, as in PowerShell, but not from the middle of a name such as `C:\Users\O'Brien`.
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
        if let Some(after_quote) = after_backslashes.strip_prefix('"') {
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
            let (inside, after_quote) = rest[1..].split_once('\'')?;
            word += inside;
            *rest = after_quote;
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
        let cases: [(&str, &[&str]); 6] = [
            (r"py C:\a\b.py \\host\x", &["py", r"C:\a\b.py", r"\\host\x"]),
            (r#""C:\A B\c.exe" """#, &[r"C:\A B\c.exe", ""]),
            (r"C:\O'Brien\a.cmd #1", &[r"C:\O'Brien\a.cmd", "#1"]),
            (r"'C:\A B\' --to='x y'", &[r"C:\A B\", "--to=x y"]),
            (r#"-c "print(\"it's\")""#, &["-c", r#"print("it's")"#]),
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
