//! Reads a reply that should be one word: a switch's state, or a box's number.
//!
//! A reply that gives two different answers gives none.

use std::collections::BTreeSet;

use optotype_base::pattern;

use super::thinking::without_thinking;

/// `name` is what was asked about, which a reply may repeat.
pub fn is_on(reply: &str, name: &str) -> Option<bool> {
    let state = pattern!(concat!(
        r"(?i)(?:^|:|\b(?:is|turned|switched|toggled|currently|be)\b)\W*",
        r"(not\s+)?(on|off|(?:un)?checked|(?:un)?ticked)\b(\s+(?:the|a|top)\b)?"
    ));
    let text = without_name(reply, name);
    // "On the left" is a place.
    let states = state
        .captures_iter(&text)
        .filter(|found| found.get(3).is_none());
    only(states.map(|found| {
        let word = found[2].to_lowercase();
        let says_on = word != "off" && !word.starts_with("un");
        says_on != found.get(1).is_some()
    }))
}

pub fn number(reply: &str, name: &str) -> Option<String> {
    let text = without_name(reply, name);
    only(
        pattern!("[0-9]+")
            .find_iter(&text)
            .map(|found| found.as_str().to_owned()),
    )
}

/// A name that is short may be the answer itself, and is taken out only in its quotes.
fn without_name(reply: &str, name: &str) -> String {
    let text = without_thinking(reply).replace(&format!("\"{name}\""), "it");
    if name.len() > "off".len() {
        text.replace(name, "it")
    } else {
        text
    }
}

fn only<T: Ord>(answers: impl Iterator<Item = T>) -> Option<T> {
    let mut distinct: BTreeSet<T> = answers.collect();
    distinct.pop_first().filter(|_| distinct.is_empty())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_state_is_read_past_the_name_and_past_a_place() {
        for (reply, state) in [
            (" On.", Some(true)),
            ("**OFF**", Some(false)),
            ("{\"state\": \"off\"}", Some(false)),
            ("The checkbox \"Is on sale\" is not checked.", Some(false)),
            ("It is on the left, and it is currently off.", Some(false)),
            ("Is on sale: unchecked", Some(false)),
            ("It is on, or it is off.", None),
            ("I cannot see it.", None),
        ] {
            assert_eq!(is_on(reply, "Is on sale"), state, "{reply}");
        }
    }

    #[test]
    fn a_number_is_read_past_those_of_the_name() {
        let read = |reply| number(reply, "Page 12");
        assert_eq!(read("The box around Page 12 has number 47.").unwrap(), "47");
        assert_eq!(read("47 or 41"), None);
        assert_eq!(number("12", "12").unwrap(), "12");
    }
}
