//! One trial of an arm that is the user's own agent.

mod forwarding;
mod last_line;
mod meter;
mod rules;

use std::process::{Command, ExitStatus};
use std::time::{Duration, Instant};

use optotype_base::error::{Error, Result, reject};

pub use self::forwarding::CommandAccount;
use self::forwarding::Forwarding;
use self::last_line::LastLine;
pub use self::rules::{CommandRules, prices_of};
use crate::agent::arm::Arm;
use crate::agent::rows::own_agent::OwnAgentRun;
use crate::agent::rows::trial::{Outcome, Trial};
use crate::agent::task::definition::Definition;
use crate::agent::task::{ServedTask, Task};
use crate::api::relay::Relay;
use crate::device::command_line::CommandLine;
use crate::device::{Process, Tail, command_for};

/// Of its stdout. A last line that is longer cannot be read.
const MOST_OUTPUT: usize = 1 << 20;
/// How often a running command's calls are looked at.
const POLL: Duration = Duration::from_millis(50);

pub struct OwnAgent {
    /// With the environment's values, and not yet a trial's.
    line: CommandLine,
    edge: Option<u32>,
    quality: Option<u8>,
    rules: CommandRules,
}

impl OwnAgent {
    /// Refuses a command that could not start.
    pub fn of(arm: &Arm, line: &CommandLine, rules: &CommandRules) -> Result<Self> {
        let line = line.with_environment()?;
        let program = &line.words()[0];
        let mut rules = rules.clone();
        rules.folder.extend(&arm.folder);
        if line.program_from(&rules.folder).is_none() {
            reject!(
                "arm `{}` runs `{program}`, which is not on PATH or in its folder; \
                 install it, or correct its name",
                arm.name
            );
        }
        if line.mentions("base_url") && rules.forward.is_none() {
            reject!("arm `{}` uses {{base_url}}; give --forward", arm.name);
        }
        Ok(Self {
            line,
            edge: arm.path.and_then(|path| path.max_edge),
            quality: arm.path.map(|path| path.quality),
            rules,
        })
    }

    pub fn run(&self, task: &Task, repeat: usize, account: &CommandAccount<'_>) -> Result<Trial> {
        let served = ServedTask::serve(task, repeat, self.rules.serve_on)?;
        let mut trial = Trial::starting(String::new());
        if unless_task_fails(&mut trial, served.prepare())?.is_none() {
            trial.own_agent = Some(OwnAgentRun {
                usd: Some(0.0),
                ..OwnAgentRun::default()
            });
            return Ok(trial);
        }
        let mut forwarding = Forwarding::start(&self.rules, account)?;
        let relay = forwarding.as_ref().map(|it| &it.relay);
        let command = self.command(&task.definition, repeat, &served, relay)?;

        let started = Instant::now();
        let ended = self.run_to_end(command, forwarding.as_mut())?;
        let said = ended.last_line.as_ref().ok();
        let mut run = OwnAgentRun {
            seconds: started.elapsed().as_secs_f64(),
            steps: said.and_then(|said| said.steps),
            tokens: said.and_then(|said| said.tokens),
            printed_result: said.is_some_and(|said| said.passed.is_some() || said.answer.is_some()),
            ..OwnAgentRun::default()
        };
        let stop = forwarding.map(|it| it.end(&mut run)).transpose()?.flatten();
        let blame = |problem: &str| Some(format!("`{}` {problem}; {}", self.line, ended.stderr));
        let result =
            (ended.status).map(|status| result_of(status, ended.last_line, &task.definition));
        match (stop, result) {
            // Whatever it made of the call that we forbade is no result.
            (Some(stop), _) => cut_off(&mut trial, stop.outcome, Some(stop.reason), &served)?,
            (None, Some(Ok(said))) => grade(&mut trial, said, &served)?,
            (None, Some(Err(problem))) => {
                trial.outcome = Outcome::AgentError;
                trial.error = blame(&problem);
            }
            (None, None) => {
                let limit = self.rules.time_limit.as_secs_f64();
                let error = blame(&format!(
                    "did not finish in {limit} s (max_seconds) and was stopped"
                ));
                cut_off(&mut trial, Outcome::TimeLimit, error, &served)?;
            }
        }
        if run.was_only_turned_away() && !trial.passed() && !trial.outcome.is_error() {
            trial.outcome = Outcome::TransportError;
            trial.error = blame("got no answer to any of its calls through --forward");
        }
        trial.own_agent = Some(run);
        Ok(trial)
    }

    fn command(
        &self,
        task: &Definition,
        repeat: usize,
        served: &ServedTask<'_>,
        relay: Option<&Relay>,
    ) -> Result<Command> {
        let line = self.line.filled(&[
            ("task", Some(task.id.clone())),
            ("instruction", Some(served.addressed(&task.instruction))),
            ("url", task.url.as_ref().map(|url| served.addressed(url))),
            ("edge", self.edge.map(|edge| edge.to_string())),
            ("quality", self.quality.map(|quality| quality.to_string())),
            ("repeat", Some(repeat.to_string())),
            ("base_url", relay.map(Relay::base_url)),
        ])?;
        let mut command = command_for(&line, Some(&self.rules.folder));
        if let Some(relay) = relay {
            relay.redirect(&mut command);
        }
        Ok(command)
    }

    fn run_to_end(
        &self,
        command: Command,
        mut forwarding: Option<&mut Forwarding<'_>>,
    ) -> Result<Ended> {
        let (process, pipes) = Process::start(command, None)?;
        drop(pipes.input);
        let output = Tail::of(pipes.output, MOST_OUTPUT);
        let deadline = Instant::now() + self.rules.time_limit;
        let mut status = None;
        while status.is_none()
            && let Some(left) = deadline.checked_duration_since(Instant::now())
        {
            status = process.wait(left.min(POLL));
            match &mut forwarding {
                Some(calls) if calls.has_stopped() => break,
                Some(calls) => calls.keep_up()?,
                None => {}
            }
        }
        Ok(Ended {
            status,
            last_line: LastLine::of(&output.bytes()),
            stderr: process.last_words(),
        })
    }
}

struct Ended {
    /// `None` if it had to be stopped.
    status: Option<ExitStatus>,
    last_line: Result<LastLine, String>,
    stderr: String,
}

/// The error says what the command did in place of giving one.
fn result_of(
    status: ExitStatus,
    last_line: Result<LastLine, String>,
    task: &Definition,
) -> Result<LastLine, String> {
    // Test runners report a failure by their exit status too.
    if !status.success() && !last_line.as_ref().is_ok_and(LastLine::admits_failure) {
        return Err(format!("failed ({status})"));
    }
    last_line?.fitting(task)
}

/// A task that could not be set up is still not the agent's failure.
fn cut_off(
    trial: &mut Trial,
    outcome: Outcome,
    error: Option<String>,
    served: &ServedTask<'_>,
) -> Result<()> {
    trial.error = error;
    if outcome.is_error() || unless_task_fails(trial, served.check(""))?.is_some() {
        trial.outcome = outcome;
    }
    Ok(())
}

/// A task's own checks have the last word.
fn grade(trial: &mut Trial, said: LastLine, served: &ServedTask<'_>) -> Result<()> {
    let answer = said.answer.as_deref().unwrap_or_default();
    if let Some(checks) = unless_task_fails(trial, served.check(answer))? {
        trial.outcome = match said.passed {
            _ if !checks.is_empty() => Outcome::of_checks(&checks),
            Some(true) => Outcome::Passed,
            _ => Outcome::Failed,
        };
        trial.checks = checks;
    }
    trial.answer = said.answer;
    Ok(())
}

/// `None` if the task could not be set up or graded, which is then the trial's error.
fn unless_task_fails<T>(trial: &mut Trial, result: Result<T>) -> Result<Option<T>> {
    match result {
        Ok(value) => Ok(Some(value)),
        Err(Error::Unavailable(fault)) => {
            trial.outcome = Outcome::DeviceError;
            trial.error = Some(fault);
            Ok(None)
        }
        Err(other) => Err(other),
    }
}
