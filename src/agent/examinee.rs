//! What the loop cannot measure on an examinee, which forgets nothing.

use optotype_base::error::{Result, reject};
use optotype_base::files::sha256;

use super::policy::settings::{PolicyName, PolicySpec};
use super::task::definition::{Check, Definition, Step};
use crate::device::command_line::CommandLine;

pub fn check_policies(policies: &[PolicySpec]) -> Result<()> {
    use PolicyName::*;
    for policy in policies {
        let need = match policy.name {
            Notice | Budget => continue,
            VerifyStop if policy.by_device => continue,
            Rollback | R3 | Reset | SelectiveReset => "edits the history",
            Subgoal => "asks in a conversation of its own",
            VerifyStop => reject!(
                "verify-stop asks a judge that has not seen the agent think, and an examinee \
                 cannot forget; use verify-stop:by=device, which reads the task's own checks, \
                 or a model behind an API"
            ),
        };
        reject!(
            "the policy {} {need}, and an examinee cannot forget; \
             remove it, or use a model behind an API",
            policy.name
        );
    }
    Ok(())
}

/// What is stored of a task before an examinee replies. A hash stands for each text that may hold
/// the answer, so that resuming still notices a change.
pub fn without_answers(task: &Definition) -> Definition {
    let mut task = task.clone();
    for check in task.checks.iter_mut().chain(&mut task.ready) {
        match check {
            Check::AnswerContains(text)
            | Check::AnswerWord(text)
            | Check::AnswerEquals(text)
            | Check::UrlContains(text)
            | Check::PageContains(text)
            | Check::Script(text) => hide(text),
            Check::Command(line) => hide_command(line),
        }
    }
    for step in task.setup.iter_mut().chain(&mut task.reset) {
        match step {
            Step::Script(script) => hide(script),
            Step::Command(line) => hide_command(line),
            Step::Open(_) => {}
        }
    }
    task.pixels_only.iter_mut().for_each(hide);
    task
}

fn hide(text: &mut String) {
    *text = format!("sha256:{}", sha256(&*text));
}

fn hide_command(line: &mut CommandLine) {
    let mut text = line.to_string();
    hide(&mut text);
    *line = CommandLine::new(vec![text]).expect("a hash is not empty");
}
