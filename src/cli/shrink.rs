//! `optotype shrink`

use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};

use anyhow::{bail, ensure};
use clap::Args;
use optotype_base::error::AtPath;
use optotype_image::{Format, ImagePath};
use serde_json::json;

use crate::cli::options::PathFlags;
use crate::report::words::count;
use crate::report::{Output, Status};
use crate::run::shrink;
use crate::run::shrink::Job;

#[derive(Args)]
pub struct Arguments {
    /// PNG, JPEG or WebP files
    #[arg(required = true, value_name = "IN")]
    inputs: Vec<PathBuf>,
    /// The file to write, for one input; a name that ends in .png skips the JPEG step
    #[arg(
        long,
        required_unless_present = "out_dir",
        conflicts_with = "out_dir",
        value_name = "FILE"
    )]
    out: Option<PathBuf>,
    /// The folder to write into, under each input's own name
    #[arg(long, value_name = "DIR")]
    out_dir: Option<PathBuf>,
    /// Files worked on at once [default: one for each core]
    #[arg(long, value_name = "N")]
    threads: Option<NonZeroUsize>,
    #[command(flatten)]
    path: PathFlags,
}

impl Arguments {
    fn path(&self) -> anyhow::Result<ImagePath> {
        ensure!(
            self.path.limits_size(),
            "give a size limit, as in --max-edge 1024"
        );
        let mut path = self.path.one(&[])?;
        if let Some(out) = &self.out {
            let Ok(named) = out
                .extension()
                .unwrap_or_default()
                .to_string_lossy()
                .parse::<Format>()
            else {
                bail!("--out must end in .jpg, .jpeg, .png or .webp, which sets the format")
            };
            ensure!(
                self.path.format.is_none_or(|given| given == named),
                "--format and --out disagree; remove --format"
            );
            path.format = named;
        }
        Ok(path)
    }

    fn jobs(&self, format: Format) -> anyhow::Result<Vec<Job>> {
        ensure!(
            self.out.is_none() || self.inputs.len() == 1,
            "--out takes one input; for several, use --out-dir"
        );
        let in_folder = |input: &Path| {
            let name = Path::new(input.file_name().unwrap_or("image".as_ref()))
                .with_extension(format.extension());
            self.out_dir.clone().unwrap_or_default().join(name)
        };
        let job = |input: &PathBuf| Job {
            input: input.clone(),
            output: self.out.clone().unwrap_or_else(|| in_folder(input)),
        };
        Ok(self.inputs.iter().map(job).collect())
    }
}

pub fn run(arguments: Arguments) -> anyhow::Result<Output> {
    let path = arguments.path()?;
    let jobs = arguments.jobs(path.format)?;
    // Outputs are resolved through their folder, so it has to exist before they are checked.
    let folder = optotype_base::files::folder_of(&jobs[0].output);
    std::fs::create_dir_all(folder).at(folder)?;
    shrink::check_outputs(&jobs)?;
    let threads = arguments
        .threads
        .or(std::thread::available_parallelism().ok())
        .map_or(1, NonZeroUsize::get);

    let (mut files, mut failed, mut text) = (Vec::new(), Vec::new(), String::new());
    for (job, outcome) in jobs.iter().zip(shrink::run(&jobs, &path, threads)) {
        let (input, output) = (job.input.to_string_lossy(), job.output.to_string_lossy());
        match outcome {
            Ok(file) => {
                text = format!("{output}: {}, {} bytes", file.size, file.bytes);
                files.push(json!({"input": input, "output": output, "size": file.size, "bytes": file.bytes, "matrix": file.matrix}));
            }
            Err(error) => {
                eprintln!("error: {}", super::printable(&error.to_string()));
                failed.push(json!({"input": input, "error": error.to_string()}));
            }
        }
    }
    if jobs.len() > 1 {
        text = format!(
            "{} of {} written to {} ({path}).",
            files.len(),
            count(jobs.len(), "file"),
            folder.display()
        );
    }
    let mut json = json!({"files": files, "failed": failed});
    if let Some(first) = failed.first() {
        json["error"] = first["error"].clone();
    }
    Ok(Output::new(
        &json,
        text,
        if failed.is_empty() {
            Status::Clean
        } else {
            Status::BadInput
        },
    ))
}
