//! One trial of an arm that is the user's own agent.

mod last_line;

use std::net::SocketAddr;
use std::path::PathBuf;
use std::process::{Command, ExitStatus};
use std::time::{Duration, Instant};

use optotype_base::error::{Error, Result, reject};

use self::last_line::LastLine;
use crate::agent::arm::Arm;
use crate::agent::rows::own_agent::OwnAgentRun;
use crate::agent::rows::trial::{Outcome, Trial};
use crate::agent::task::definition::Definition;
use crate::agent::task::{ServedTask, Task};
use crate::api::forward::Upstream;
use crate::api::relay::Relay;
use crate::device::command_line::CommandLine;
use crate::device::{Process, Tail, command_for};
use crate::render::progress::note;

/// Of its stdout. A last line that is longer cannot be read.
const MOST_OUTPUT: usize = 1 << 20;

/// What holds for every command of a run.
#[derive(Clone)]
pub struct CommandRules {
    /// The plan's, in which they run.
    pub folder: PathBuf,
    pub time_limit: Duration,
    pub serve_on: SocketAddr,
    pub forward: Option<Upstream>,
}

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
        if !line.is_found_from(&rules.folder) {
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

    pub fn run(&self, task: &Task, repeat: usize) -> Result<Trial> {
        let served = ServedTask::serve(task, repeat, self.rules.serve_on)?;
        let mut trial = Trial::starting(String::new());
        if unless_task_fails(&mut trial, served.prepare())?.is_none() {
            trial.own_agent = Some(OwnAgentRun::default());
            return Ok(trial);
        }
        // One for each trial, so that a late call is never counted to the next.
        let start = |upstream| Relay::start(upstream, &self.rules.folder);
        let relay = self.rules.forward.as_ref().map(start).transpose()?;
        let command = self.command(&task.definition, repeat, &served, relay.as_ref())?;

        let started = Instant::now();
        let ended = self.run_to_end(command)?;
        let said = ended.last_line.as_ref().ok();
        let run = OwnAgentRun {
            seconds: started.elapsed().as_secs_f64(),
            steps: said.and_then(|said| said.steps),
            tokens: said.and_then(|said| said.tokens),
            printed_result: said.is_some_and(|said| said.passed.is_some() || said.answer.is_some()),
            calls: relay.iter().flat_map(Relay::take_calls).collect(),
        };
        if let Some(advice) = Relay::advice_on(&run.calls) {
            note(&advice);
        }
        let blame = |problem: &str| Some(format!("`{}` {problem}; {}", self.line, ended.stderr));
        match ended
            .status
            .map(|status| result_of(status, ended.last_line, &task.definition))
        {
            Some(Ok(said)) => grade(&mut trial, said, &served)?,
            Some(Err(problem)) => {
                trial.outcome = Outcome::AgentError;
                trial.error = blame(&problem);
            }
            None => {
                let limit = self.rules.time_limit.as_secs_f64();
                trial.error = blame(&format!(
                    "did not finish in {limit} s (max_seconds) and was stopped"
                ));
                // A task that could not be set up is still not the agent's failure.
                if unless_task_fails(&mut trial, served.check(""))?.is_some() {
                    trial.outcome = Outcome::TimeLimit;
                }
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

    fn run_to_end(&self, command: Command) -> Result<Ended> {
        let (process, pipes) = Process::start(command, None)?;
        drop(pipes.input);
        let output = Tail::of(pipes.output, MOST_OUTPUT);
        Ok(Ended {
            status: process.wait(self.rules.time_limit),
            last_line: LastLine::of(&output.bytes()),
            stderr: process.last_words(),
        })
    }
}

struct Ended {
    /// `None` if it ran out of time.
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
