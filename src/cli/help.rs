//! Short help. `-h` shows a command's examples and the flags that they use, and `--help` has all.

use clap::Command;

/// Wider lines are hard to read.
const MOST_COLUMNS: usize = 120;

/// A command's `after_help` holds its examples, one a line.
pub fn shortened(command: Command) -> Command {
    let command = command.max_term_width(MOST_COLUMNS);
    if command.has_subcommands() {
        return command.mut_subcommands(shortened);
    }
    let Some(examples) = command.get_after_help().map(ToString::to_string) else {
        return command;
    };
    let is_used = |flag: &str| {
        examples
            .split_whitespace()
            .any(|word| word == format!("--{flag}"))
    };
    let listed = format!("Examples:\n  {}", examples.replace('\n', "\n  "));
    command
        .mut_args(|argument| {
            // What comes last follows a bare `--`.
            let flag = argument.get_long().or(argument.is_last_set().then_some(""));
            let is_rare = flag.is_some_and(|flag| !is_used(flag));
            argument.hide_short_help(is_rare)
        })
        .after_help(format!("{listed}\n\n--help lists every flag."))
        .after_long_help(listed)
}
