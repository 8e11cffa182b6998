//! `shrink`: pushes a batch of files through one path.

use std::collections::BTreeMap;
use std::io::{IsTerminal, stdout};
use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;

use clap::Args;
use optotype_base::console::one_line;
use optotype_base::error::{AtPath, Result, reject};
use optotype_base::files::{folder_of, read_limited, read_stream};
use optotype_base::finding::{Finding, Severity};
use optotype_base::geom::{Captured, Delivered, Size, Transform};
use optotype_base::named_file::write_named_unsynced;
use optotype_image::{Format, ImagePath, MAX_FILE_BYTES, Shrinker};
use serde::Serialize;
use serde_json::json;

use crate::options::flags::PathFlags;
use crate::options::wildcards::with_wildcards_expanded;
use crate::render::output::{Output, Status};
use crate::render::terminal::{print_bytes, print_to_stderr};
use crate::render::words::count;
use crate::threads::on_threads;

/// In place of a file's name, it stands for stdin or stdout.
const PIPE: &str = "-";

#[derive(Args)]
#[command(after_help = "\
    optotype shrink shot.png --max-edge 1024 --quality 80 --out small.jpg\n\
    optotype shrink shots/*.png --path pillow-thumbnail --max-edge 1024 --out-dir small")]
pub struct Arguments {
    /// PNG, JPEG or WebP files; - is stdin
    #[arg(required = true, value_name = "IN")]
    inputs: Vec<PathBuf>,
    /// The file to write, for one input, whose extension sets the format; - is stdout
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
    /// The most threads to work on [default: one for each core]
    #[arg(long, value_name = "N")]
    threads: Option<NonZeroUsize>,
    #[command(flatten)]
    path: PathFlags,
}

struct Job {
    input: PathBuf,
    output: PathBuf,
}

#[derive(Serialize)]
struct WrittenFile {
    input: String,
    output: String,
    size: Size,
    bytes: usize,
    matrix: Transform<Captured, Delivered>,
    /// Warnings, which leave the exit status alone.
    findings: Vec<Finding>,
}

pub fn run(arguments: &Arguments, json: bool) -> Result<Output> {
    let is_piped = arguments.out.as_ref().is_some_and(|file| file == PIPE);
    if is_piped && json {
        reject!("stdout cannot hold both the image and JSON; remove --json, or give --out a file");
    }
    if is_piped && stdout().is_terminal() {
        reject!("an image would garble the terminal; pipe it, or give --out a file");
    }
    let path = arguments.path()?;
    let jobs = arguments.jobs(path.format)?;
    // Outputs are resolved through their folder, so it has to exist before they are checked.
    let folder = folder_of(&jobs[0].output);
    std::fs::create_dir_all(folder).at(folder)?;
    if !is_piped {
        refuse_overwriting(&jobs)?;
    }

    let cores = std::thread::available_parallelism().ok();
    let threads = arguments.threads.or(cores).map_or(1, NonZeroUsize::get);
    let mut written = Vec::new();
    let mut failed = Vec::new();
    for (job, outcome) in jobs.iter().zip(run_jobs(&jobs, &path, threads)) {
        match outcome {
            Ok(file) => written.push(file),
            Err(error) => failed.push((job.input.to_string_lossy(), error.to_string())),
        }
    }

    let warnings = warnings(&written);
    for warning in &warnings {
        print_to_stderr(&format!("warning: {} {}", warning.message, warning.fix));
    }
    let mut failures = Vec::new();
    for (input, error) in &failed {
        print_to_stderr(&format!("error: {error}"));
        failures.push(json!({"input": input, "error": error}));
    }
    let text = match (&written[..], &failed[..]) {
        ([only], []) if !is_piped => {
            format!("{}: {}, {} bytes", only.output, only.size, only.bytes)
        }
        _ if jobs.len() == 1 => String::new(),
        _ => format!(
            "{} of {} written to {} ({path}).",
            written.len(),
            count(jobs.len(), "file"),
            folder.display()
        ),
    };
    let json = json!({"files": written, "failed": failures, "findings": warnings});
    let mut output = Output::new(&json, one_line(&text), Status::Clean);
    if let Some((_, error)) = failed.first() {
        output.json["error"] = error.as_str().into();
        output.status = Status::BadInput;
    }
    Ok(output)
}

/// The findings of all the files, each of which starts with its input's name.
fn warnings(written: &[WrittenFile]) -> Vec<Finding> {
    let mut warnings = Vec::new();
    for file in written {
        for mut finding in file.findings.iter().cloned() {
            finding.message = format!("{}: {}", file.input, finding.message);
            warnings.push(finding);
        }
    }
    warnings
}

impl Arguments {
    fn path(&self) -> Result<ImagePath> {
        let mut choice = self.path.choice();
        let named = self.named_format()?;
        if named
            .zip(choice.format)
            .is_some_and(|(named, chosen)| named != chosen)
        {
            reject!("--format and --out disagree; remove --format");
        }
        // A preset that writes PNG takes a quality once the name has made it JPEG.
        if named == Some(Format::Jpeg) {
            choice.format = named;
        }
        let mut path = choice.for_shrinking()?;
        if !path.limits_size() {
            reject!("give a size limit, as in --max-edge 1024");
        }
        path.format = named.unwrap_or(path.format);
        Ok(path)
    }

    fn named_format(&self) -> Result<Option<Format>> {
        let Some(file) = self.out.as_ref().filter(|&file| file != PIPE) else {
            return Ok(None);
        };
        let extension = file.extension().unwrap_or_default().to_string_lossy();
        let Ok(named) = extension.parse() else {
            reject!("--out must end in .jpg, .jpeg, .png or .webp, which sets the format");
        };
        Ok(Some(named))
    }

    fn jobs(&self, format: Format) -> Result<Vec<Job>> {
        let inputs = with_wildcards_expanded(&self.inputs);
        if self.out.is_some() && inputs.len() > 1 {
            reject!("--out takes one input; for several, use --out-dir");
        }
        if self.out.is_none() && inputs.iter().any(|input| input == PIPE) {
            reject!("stdin has no name to keep in --out-dir; use --out FILE, or --out -");
        }
        let folder = self.out_dir.clone().unwrap_or_default();
        let job = |input: &PathBuf| {
            let name = Path::new(input.file_name().unwrap_or("image".as_ref()));
            let in_folder = folder.join(name.with_extension(format.extension()));
            Job {
                input: input.clone(),
                output: self.out.clone().unwrap_or(in_folder),
            }
        };
        Ok(inputs.iter().map(job).collect())
    }
}

/// Where a path leads, and its own entry in its folder. For a link, neither may be lost.
fn places(path: &Path) -> impl Iterator<Item = PathBuf> + use<> {
    let folder = dunce::canonicalize(folder_of(path)).ok();
    let entry = folder
        .zip(path.file_name())
        .map(|(folder, name)| folder.join(name));
    [dunce::canonicalize(path).ok(), entry]
        .into_iter()
        .flatten()
}

/// Refuses a batch that would replace one of its inputs, or one of its own outputs.
fn refuse_overwriting(jobs: &[Job]) -> Result<()> {
    let mut inputs = BTreeMap::new();
    for job in jobs {
        inputs.extend(places(&job.input).map(|place| (place, &job.input)));
    }
    let mut taken = BTreeMap::new();
    for Job { input, output } in jobs {
        if let Some(lost) = places(output).find_map(|place| inputs.get(&place)) {
            reject!(
                "{} is an input and would be overwritten; choose another --out or --out-dir",
                lost.display()
            );
        }
        // Many file systems ignore letter case.
        if let Some(other) = taken.insert(output.to_string_lossy().to_lowercase(), input) {
            reject!(
                "{} and {} would both be written to {}; rename one, or shrink them separately",
                other.display(),
                input.display(),
                output.display()
            );
        }
    }
    Ok(())
}

fn run_jobs(jobs: &[Job], path: &ImagePath, threads: usize) -> Vec<Result<WrittenFile>> {
    let next = AtomicUsize::new(0);
    let has_two_for_each = threads >= 2 * jobs.len();
    let by_thread = on_threads(threads.min(jobs.len()), || {
        let mut shrinker = if has_two_for_each {
            Shrinker::new()
        } else {
            Shrinker::on_one_thread()
        };
        let mut done = Vec::new();
        loop {
            let number = next.fetch_add(1, Relaxed);
            let Some(job) = jobs.get(number) else {
                return done;
            };
            done.push((number, run_job(&mut shrinker, job, path)));
        }
    });
    let in_order: BTreeMap<usize, _> = by_thread.into_iter().flatten().collect();
    in_order.into_values().collect()
}

fn run_job(shrinker: &mut Shrinker, job: &Job, path: &ImagePath) -> Result<WrittenFile> {
    let (file, name) = if job.input == *PIPE {
        let name = Path::new("stdin");
        (read_stream(std::io::stdin(), name, MAX_FILE_BYTES)?, name)
    } else {
        (read_limited(&job.input, MAX_FILE_BYTES)?, &*job.input)
    };
    let sent = shrinker.shrink(path, &file).at(name)?;
    if job.output == *PIPE {
        print_bytes(sent.bytes());
    } else {
        write_named_unsynced(&job.output, sent.bytes())?;
    }
    let mut findings = Vec::from_iter(sent.transparency().cloned());
    for finding in &mut findings {
        finding.severity = Severity::Note;
    }
    Ok(WrittenFile {
        input: job.input.to_string_lossy().into(),
        output: job.output.to_string_lossy().into(),
        size: sent.size(),
        bytes: sent.bytes().len(),
        matrix: sent.transform(),
        findings,
    })
}
