//! Finds, before any work, an output that would replace something else on the command line.

use std::path::{Path, PathBuf};

use clap::ArgMatches;
use optotype_base::error::Result;
use optotype_base::named_file::{is_stream, lead_to_one_file};
use optotype_base::outputs::{announce, refuse_reading};
use optotype_base::shell;

use crate::store::RunFolder;

/// The flags that name a file to write. `shrink` checks its own, since it may have thousands.
fn output_flags(command: &str) -> &'static [&'static str] {
    match command {
        "calibrate" => &["junit", "markdown", "save_baseline"],
        "check" | "listen" => &["junit", "markdown", "save_baseline", "report"],
        "compare" | "run" | "verdict" => &["junit", "markdown"],
        "render" => &["out"],
        _ => &[],
    }
}

pub fn keep_apart_from_inputs(arguments: &ArgMatches) -> Result<()> {
    let Some((command, flags)) = arguments.subcommand() else {
        return Ok(());
    };
    if command == "experiment" {
        return keep_apart_from_inputs(flags);
    }
    let outputs = output_flags(command);
    let file = |flag: &str| flags.try_get_one::<PathBuf>(flag).ok().flatten();
    // A baseline may be renewed in place, which only a run that passes it does.
    let is_renewal = |flag: &str, path: &Path| {
        flag == "save_baseline" && file("baseline").is_some_and(|old| lead_to_one_file(old, path))
    };
    for &flag in outputs {
        if let Some(path) = file(flag).filter(|path| !is_stream(path) && !is_renewal(flag, path)) {
            announce(&format!("--{}", flag.replace('_', "-")), path)?;
        }
    }
    let others = flags.ids().filter(|id| !outputs.contains(&id.as_str()));
    let values = others.filter_map(|id| flags.get_raw(id.as_str())).flatten();
    for value in values.filter(|_| !outputs.is_empty()) {
        for path in files_named_in(&value.to_string_lossy()) {
            refuse_reading(&path)?;
        }
    }
    Ok(())
}

/// A value may be a file, a run folder, or a command with files among its words.
fn files_named_in(value: &str) -> Vec<PathBuf> {
    let words = shell::split(value).unwrap_or_default();
    let parts = words.iter().flat_map(|word| word.split('='));
    let mut files = Vec::from_iter(parts.chain([value]).map(PathBuf::from));
    files.retain(|file| file.is_file());
    files.extend(RunFolder::records_in(Path::new(value)));
    files
}
