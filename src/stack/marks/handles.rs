//! Reads which number or ref an agent's own list gives each of the page's elements.

use optotype_base::pattern;

/// That of the last row that names the element, since a history may hold older lists.
pub fn handle_of(name: &str, text: &str) -> Option<String> {
    // A tool's result may be JSON, with its line breaks escaped or an object for each row.
    let rows = Vec::from_iter(pattern!(r"\n|\\n|\}, ?\{").split(text));
    let naming = (0..rows.len()).filter(|&place| rows[place].contains(name));
    naming.rev().find_map(|place| {
        // An element's text may stand alone under its tag.
        let is_alone = pattern!(r"^(\s|\\t)*\w+\s*$").is_match(rows[place]);
        let row = rows[place.checked_sub(usize::from(is_alone))?];
        let is_of_a_button = !is_alone || row.contains("<button");
        handle_in(row).filter(|_| is_of_a_button)
    })
}

/// `None` if the row has several, as a whole page on one line has.
fn handle_in(row: &str) -> Option<String> {
    let spellings = [
        pattern!(r#"\b(?:ref|[ub]?id|index)\\?"?\s?[=:]\s?\\?"?([\w-]*\d[\w-]*)"#),
        pattern!(r"\[(\d+|e\d+|\d+-\d+)\]"),
        pattern!(r"^\s*(?:- )?(@e?\d+)\b"),
        pattern!(r"^\s*(\d+)[:.]?\s+<?(?i:button)\b"),
    ];
    let spelling = spellings.into_iter().find(|it| it.is_match(row))?;
    let mut found = spelling.captures_iter(row);
    let only = found.next().filter(|_| found.next().is_none())?;
    Some(only[1].to_owned())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_handle_is_read_from_the_lists_of_real_agents() {
        for (list, handle) in [
            (
                "[11]<button />\n\tMercury\n*[12]<button />\n\tVenus\n",
                "12",
            ),
            ("[3]<button aria-label=Venus />", "3"),
            ("- button \"Venus\" [active] [ref=e4] [box=1,2,3,4]", "e4"),
            (
                r#"{"result":"- button \"Mercury\" [ref=e3]\n- button \"Venus\" [ref=f1e4]"}"#,
                "f1e4",
            ),
            ("  uid=1_3 button \"Venus\"", "1_3"),
            (
                r#"[{"name":"Mercury","id":6},{"name":"Venus","id":7}]"#,
                "7",
            ),
            ("2 button \"Venus\" 10,20 80x40", "2"),
            (
                "[5] Venus\nClicked button \"Venus\"\n[9] Venus\nClicked Venus again",
                "9",
            ),
        ] {
            assert_eq!(handle_of("Venus", list).as_deref(), Some(handle), "{list}");
        }
    }

    #[test]
    fn no_handle_is_guessed() {
        for list in [
            "[1] Mercury [2] Venus",
            "[1]<img />\nVenus",
            "Venus\n[2]",
            "[0]\n[1]",
        ] {
            assert_eq!(handle_of("Venus", list), None, "{list}");
        }
    }
}
