//! What a task file may ask of a command.

use optotype_base::error::{Result, reject};
use optotype_base::pattern;

use super::definition::{Check, Definition, Step, takes_answer};

const MOST_SECONDS: f64 = 86_400.0;

/// Refuses a command that no trial could run, or that would run a model's text as code.
pub fn check_commands(task: &Definition) -> Result<()> {
    let id = &task.id;
    if let Some(seconds) = task.command_seconds
        && !(seconds > 0.0 && seconds <= MOST_SECONDS)
    {
        reject!("task `{id}` has command_seconds = {seconds}; give over 0, up to {MOST_SECONDS}");
    }
    let steps = task.steps().filter_map(Step::command);
    let mut before_the_agent = steps.chain(task.ready.iter().filter_map(Check::command));
    if let Some(line) = before_the_agent.find(|line| takes_answer(line)) {
        reject!("task `{id}` runs `{line}` before there is an answer; move it to `checks`");
    }
    for line in task.commands() {
        if line.mentions("url") && task.url.is_none() {
            reject!("task `{id}` has a command with {{url}}, and no `url`; give it one");
        }
        let is_argument = pattern!(r"^([\w-]+=)?\{answer\}$");
        let mut words = line.words().iter().enumerate();
        if words.any(|(index, word)| {
            word.contains("{answer}") && (index == 0 || !is_argument.is_match(word))
        }) {
            reject!(
                "task `{id}` has {{answer}} where a model's text could be run as code, in \
                 `{line}`; pass it as an argument of its own, or read {{answer_file}}"
            );
        }
    }
    Ok(())
}
