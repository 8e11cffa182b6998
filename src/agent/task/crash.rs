//! Tells a check that crashed from one that failed, since Python and Node exit 1 for both.

use optotype_base::pattern;

/// Whether stderr reports an uncaught exception. A failed assertion is a check's way to fail.
pub fn has_crashed(stderr: &str) -> bool {
    let uncoloured = pattern!(r"\x1b\[[0-9;]*m|\r").replace_all(stderr, "");
    let text = uncoloured.trim_end();
    let python = pattern!(r#"(?m)^  File ".*", line \d+.*\n(?: .*\n)*(\S+)"#);
    if let Some(exception) = python.captures_iter(text).last() {
        return !exception[1].contains("AssertionError");
    }
    if pattern!(r"\n(Node\.js|Bun) v\d.*$").is_match(text) {
        return !pattern!("AssertionError|matcherResult").is_match(text);
    }
    pattern!(r"python[\d.]*(\.exe)?: .*No module named").is_match(text)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_uncaught_exception_is_a_crash_unless_it_is_an_assertion() {
        let python = "Traceback (most recent call last):\n  \
                      File \"c.py\", line 3, in <module>\n    main()\n";
        let node =
            |error| format!("/c.js:1\n\n{error}\n    at main (/c.js:1:7)\n\nNode.js v22.1.0\n");
        for crash in [
            format!("{python}psycopg.OperationalError: refused\n\tIs the server running?\n"),
            format!("{python}AssertionError\n\nDuring handling:\n\n{python}KeyError: 'a'\n"),
            "  File \u{1b}[35m\"c.py\"\u{1b}[0m, line 1\r\n    if\r\n      ^\r\nSyntaxError: x"
                .into(),
            "/usr/bin/python3: No module named checks\n".into(),
            node("TypeError: rows is not iterable"),
        ] {
            assert!(has_crashed(&crash), "{crash}");
        }
        for failure in [
            format!("{python}AssertionError: 0 orders\n"),
            node("AssertionError [ERR_ASSERTION]: 0 == 1"),
            "Error: no such order\n".into(),
        ] {
            assert!(!has_crashed(&failure), "{failure}");
        }
    }
}
