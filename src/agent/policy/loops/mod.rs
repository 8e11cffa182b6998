//! `loops`: counts repeated actions in a log.

mod log;

use std::path::{Path, PathBuf};

use clap::Args;
use optotype_base::error::{Result, reject};
use serde::Serialize;

use self::log::Line;
use crate::agent::endpoints::Repeats;
use crate::render::output::{Output, Status};
use crate::render::words::count;
use crate::store::TRIALS;

/// An audit log has no screens, so the same action within this long is taken as a repeat.
const SOON_SECONDS: f64 = 60.0;
const MOST_TORN_LISTED: usize = 1000;
const MOST_TORN_SHOWN: usize = 20;

#[derive(Args)]
pub struct Arguments {
    /// A run folder, its trials.jsonl, or phoneshell's audit.jsonl
    log: PathBuf,
}

#[derive(Default, Serialize)]
struct Loops {
    /// Taps and types.
    actions: usize,
    repeats: usize,
    /// Some lines have no screen signatures, so a repeat that changed the screen is counted too.
    upper_bound: bool,
    trials: usize,
    torn: usize,
    /// The first thousand.
    torn_lines: Vec<u64>,
    #[serde(skip)]
    last_audited: Option<Line>,
}

pub fn run(Arguments { log }: Arguments) -> anyhow::Result<Output> {
    let file = if log.is_dir() { log.join(TRIALS) } else { log };
    let loops = Loops::in_file(&file)?;
    Ok(Output::new(&loops, loops.text(), Status::Clean))
}

impl Loops {
    fn in_file(file: &Path) -> Result<Self> {
        let mut loops = Self::default();
        log::read(file, |number, line| loops.add(number, line))?;
        if loops.trials == 0 && !loops.upper_bound {
            reject!(
                "{} has no line with an agent's `steps` or an audit `event`; \
             give a run's trials.jsonl or phoneshell's audit.jsonl",
                file.display()
            );
        }
        Ok(loops)
    }

    /// `line` is `None` if it is torn.
    fn add(&mut self, number: u64, line: Option<Line>) {
        let Some(line) = line else {
            self.torn += 1;
            if self.torn <= MOST_TORN_LISTED {
                self.torn_lines.push(number);
            }
            return;
        };
        if let Some(steps) = &line.steps {
            let actions = steps
                .iter()
                .map(|step| (step.action.as_ref(), step.changed));
            let repeats = Repeats::among(actions);
            self.repeats += repeats.unchanged;
            self.actions += repeats.actions;
            self.trials += 1;
        } else if let Some(event) = &line.event {
            self.upper_bound = true;
            if matches!(event.trim_start_matches("do_"), "tap" | "type") {
                let last = self.last_audited.take();
                self.repeats += usize::from(last.is_some_and(|last| is_repeat(&line, &last)));
                self.actions += 1;
                self.last_audited = Some(line);
            }
        }
    }

    fn text(&self) -> String {
        let mut repeats = format!("{} of {} taps and types", self.repeats, self.actions);
        if self.actions > 0 {
            let percent = 100.0 * self.repeats as f64 / self.actions as f64;
            repeats += &format!(" ({percent:.1}%)");
        }
        let mut text = if self.upper_bound {
            format!(
                "At most {repeats} were unchanged repeats. \
             This is an upper bound: the log does not say whether the screen changed."
            )
        } else {
            let trials = count(self.trials, "trial");
            format!("{repeats} were unchanged repeats, in {trials}.")
        };
        if self.torn > 0 {
            let shown = self.torn_lines.iter().take(MOST_TORN_SHOWN);
            let mut numbers: Vec<String> = shown.map(u64::to_string).collect();
            if self.torn > MOST_TORN_SHOWN {
                numbers.push("...".into());
            }
            let lines = count(self.torn, "torn line");
            text += &format!("\n{lines} left out: {}", numbers.join(", "));
        }
        text
    }
}

/// For two taps or types in an audit log.
fn is_repeat(line: &Line, last: &Line) -> bool {
    let has_same_target = line.element == last.element && line.into == last.into;
    let times = line.t.zip(last.t);
    let is_soon = times.is_none_or(|(now, then)| (now - then).abs() < SOON_SECONDS);
    has_same_target && line.text == last.text && is_soon
}
