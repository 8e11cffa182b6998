//! `optotype loops`

use std::path::PathBuf;

use anyhow::ensure;
use clap::Args;

use crate::analysis::loops::Loops;
use crate::report::words::count;
use crate::report::{Output, Status};
use crate::store::{TRIALS, log};

const MOST_TORN_SHOWN: usize = 20;

#[derive(Args)]
pub struct Arguments {
    /// A run folder, its trials.jsonl, or phoneshell's audit.jsonl
    log: PathBuf,
}

pub fn run(Arguments { log }: Arguments) -> anyhow::Result<Output> {
    let (path, mut loops) = (
        if log.is_dir() { log.join(TRIALS) } else { log },
        Loops::default(),
    );
    log::read(&path, |number, line| loops.add(number, line))?;
    ensure!(
        loops.trials > 0 || loops.upper_bound,
        "{} has no line with an agent's `steps` or an audit `event`; give a run's trials.jsonl or phoneshell's audit.jsonl",
        path.display()
    );
    let share = if loops.actions > 0 {
        format!(
            " ({:.1}%)",
            100.0 * loops.repeats as f64 / loops.actions as f64
        )
    } else {
        String::new()
    };
    let counts = format!(
        "{} of {} taps and types{share}",
        loops.repeats, loops.actions
    );
    let mut text = match loops.upper_bound {
        true => format!(
            "At most {counts} were unchanged repeats. This is an upper bound: the log does not say whether the screen changed."
        ),
        false => format!(
            "{counts} were unchanged repeats, in {}.",
            count(loops.trials, "trial")
        ),
    };
    if loops.torn > 0 {
        let numbers: Vec<String> = loops
            .torn_lines
            .iter()
            .take(MOST_TORN_SHOWN)
            .map(u64::to_string)
            .collect();
        let more = if loops.torn > MOST_TORN_SHOWN {
            ", ..."
        } else {
            ""
        };
        text += &format!(
            "\n{} left out: {}{more}",
            count(loops.torn, "torn line"),
            numbers.join(", ")
        );
    }
    Ok(Output::new(&loops, text, Status::Clean))
}
