//! Characters that a chart's font draws alike count as one.

use optotype_base::pattern;
use regex::Captures;

/// The reply, with each attempt at a string spelled as that string is wherever the two look alike.
pub fn spelled_as_drawn(reply: &str, truths: &[&str], alike: &[String]) -> String {
    if alike.is_empty() {
        return reply.into();
    }
    let look = |character: char| {
        let set = alike.iter().find(|set| set.contains(character));
        set.and_then(|set| set.chars().next()).unwrap_or(character)
    };
    let looks = |text: &str| String::from_iter(text.chars().map(look));
    // Two rows may look the same, and then each takes one of the attempts.
    let mut times_matched = vec![0; truths.len()];
    let respell = |found: &Captures<'_>| {
        let word = &found["word"];
        let edits = |row: usize| strsim::levenshtein(&looks(truths[row]), &looks(word));
        let nearest = (0..truths.len()).min_by_key(|&row| (edits(row), times_matched[row]));
        let Some(row) = nearest.filter(|&row| 2 * edits(row) <= truths[row].chars().count()) else {
            return found[0].to_owned();
        };
        times_matched[row] += usize::from(edits(row) == 0);
        let mut drawn = truths[row].chars();
        let as_drawn = |given| drawn.next().filter(|&it| look(it) == look(given));
        let as_drawn = word.chars().map(as_drawn).zip(word.chars());
        let spelled = String::from_iter(as_drawn.map(|(drawn, given)| drawn.unwrap_or(given)));
        found["escape"].to_owned() + &spelled
    };
    let word = pattern!(r"(?<escape>(?:\\n)?)(?<word>[\p{Alphabetic}\p{N}]+)");
    word.replace_all(reply, respell).into_owned()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn spelled(reply: &str, truths: &[&str]) -> String {
        spelled_as_drawn(reply, truths, &["Il".into()])
    }

    #[test]
    fn only_a_swap_of_alike_characters_is_mended() {
        let truths = ["IlIl0m", "O1rnlI"];
        let reply = "I will list them all:\n1. llll0m\n2. 0lrnIl";
        let mended = "I will list them all:\n1. IlIl0m\n2. 0lrnlI";
        assert_eq!(spelled(reply, &truths), mended);
    }

    #[test]
    fn two_rows_that_look_the_same_each_get_their_own_attempt() {
        let truths = ["Il00mm", "lI00mm"];
        assert_eq!(spelled("ll00mm\nll00mm", &truths), "Il00mm\nlI00mm");
    }
}
