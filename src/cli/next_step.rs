//! Spells out the command to run next, from the one that was just run.

use std::ffi::OsString;

use optotype_base::console::one_line;
use optotype_base::shell::quoted;

use crate::program::program;
use crate::render::output::{NextCommand, NextStep};
use crate::secrets::{redact_message, word_without_secrets};

/// `words` are those of the command that made the result, if it was this one.
pub fn text(next: &NextStep, words: Option<&[OsString]>) -> String {
    let why = next.why;
    let arguments = match (&next.command, words) {
        (NextCommand::Other(arguments), _) => arguments.clone(),
        (NextCommand::Again { without, with }, Some(words)) => changed(words, without, with),
        (NextCommand::Again { with: "", .. }, None) => {
            return format!("{why}, run the command that made this run again.");
        }
        (NextCommand::Again { with, .. }, None) => {
            return format!("{why}, run its command again with {with}, in a new folder.");
        }
    };
    let command = format!("{} {}", program(), redact_message(&arguments));
    format!("{why}:\n  {}", one_line(&command))
}

/// Each of the flags to go `without` takes one value, but for these.
const SWITCHES: [&str; 3] = ["--dry-run", "--confirm", "--resume"];

fn changed(words: &[OsString], without: &[&str], with: &str) -> String {
    let words: Vec<_> = words[1..]
        .iter()
        .map(|word| word.to_string_lossy())
        .collect();
    let end_of_ours = words.iter().position(|word| word == "--");
    let (ours, theirs) = words.split_at(end_of_ours.unwrap_or(words.len()));

    let mut kept = vec!["optotype"];
    let mut ours = ours.iter();
    while let Some(word) = ours.next() {
        match word.split_once('=') {
            Some((flag, _)) if without.contains(&flag) => {}
            None if SWITCHES.contains(&&**word) && without.contains(&&**word) => {}
            None if without.contains(&&**word) => drop(ours.next()),
            _ => kept.push(word),
        }
    }
    kept.extend(with.split_whitespace());
    kept.extend(theirs.iter().map(|word| &**word));
    let shown = kept
        .windows(2)
        .map(|two| quoted(&word_without_secrets(two[0], two[1])));
    Vec::from_iter(shown).join(" ")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_our_own_flags_change_and_the_rest_stays_quoted() {
        let line = "./x calibrate --out=a --charts 3 --through 'a b' --mcp m -- tool --out b --api-key abc";
        let words = shlex::split(line).unwrap().into_iter().map(OsString::from);
        let quote = if cfg!(windows) { "\"" } else { "'" };
        assert_eq!(
            changed(&Vec::from_iter(words), &["--out", "--charts"], "--confirm"),
            "calibrate --through 'a b' --mcp m --confirm -- tool --out b --api-key '***'"
                .replace('\'', quote)
        );
    }
}
