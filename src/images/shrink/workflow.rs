//! `shrink`: pushes a batch of files through one path.

use std::collections::BTreeMap;
use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;

use optotype_base::error::{AtPath, Result, reject};
use optotype_base::files::{folder_of, read_limited, read_stream};
use optotype_base::finding::{Finding, Severity};
use optotype_base::geom::{Captured, Delivered, Size, Transform};
use optotype_base::named_file::write_named_unsynced;
use optotype_image::{Format, ImagePath, MAX_FILE_BYTES, Shrinker, Shrunk};
use serde::Serialize;

use crate::options::PathChoice;
use crate::threads::on_threads;

/// In place of a file's name, it stands for stdin or stdout.
const PIPE: &str = "-";

pub struct ShrinkOptions {
    pub inputs: Vec<PathBuf>,
    pub output: ShrinkOutput,
    /// If `None`, one for each core.
    pub threads: Option<NonZeroUsize>,
    pub path: PathChoice,
}

pub enum ShrinkOutput {
    /// For one input. Its extension sets the format.
    File(PathBuf),
    /// Each input keeps its name.
    Folder(PathBuf),
}

/// What came of each input, in the order given.
pub struct Batch {
    pub path: ImagePath,
    pub folder: PathBuf,
    pub written: Vec<WrittenFile>,
    pub failed: Vec<FailedFile>,
}

#[derive(Serialize)]
pub struct WrittenFile {
    pub input: String,
    pub output: String,
    pub size: Size,
    pub bytes: usize,
    pub matrix: Transform<Captured, Delivered>,
    /// Warnings, which leave the exit status alone.
    pub findings: Vec<Finding>,
    /// The image, if it is still to be written to stdout.
    #[serde(skip)]
    pub for_stdout: Option<Shrunk>,
}

#[derive(Serialize)]
pub struct FailedFile {
    pub input: String,
    pub error: String,
}

struct Job {
    input: PathBuf,
    output: PathBuf,
}

impl ShrinkOutput {
    pub fn is_stdout(&self) -> bool {
        matches!(self, Self::File(file) if file == PIPE)
    }
}

pub fn shrink(options: &ShrinkOptions) -> Result<Batch> {
    let path = options.path()?;
    let jobs = options.jobs(path.format)?;
    // Outputs are resolved through their folder, so it has to exist before they are checked.
    let folder = folder_of(&jobs[0].output).to_owned();
    std::fs::create_dir_all(&folder).at(&folder)?;
    if !options.output.is_stdout() {
        refuse_overwriting(&jobs)?;
    }

    let cores = std::thread::available_parallelism().ok();
    let threads = options.threads.or(cores).map_or(1, NonZeroUsize::get);
    let mut batch = Batch {
        path,
        folder,
        written: Vec::new(),
        failed: Vec::new(),
    };
    for (job, outcome) in jobs.iter().zip(run_jobs(&jobs, &path, threads)) {
        match outcome {
            Ok(file) => batch.written.push(file),
            Err(error) => batch.failed.push(FailedFile {
                input: job.input.to_string_lossy().into(),
                error: error.to_string(),
            }),
        }
    }
    Ok(batch)
}

impl ShrinkOptions {
    fn path(&self) -> Result<ImagePath> {
        let mut choice = self.path.clone();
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
        match &self.output {
            ShrinkOutput::File(file) if file != PIPE => {
                let extension = file.extension().unwrap_or_default().to_string_lossy();
                let Ok(named) = extension.parse() else {
                    reject!("--out must end in .jpg, .jpeg, .png or .webp, which sets the format");
                };
                Ok(Some(named))
            }
            _ => Ok(None),
        }
    }

    fn jobs(&self, format: Format) -> Result<Vec<Job>> {
        match (&self.output, &self.inputs[..]) {
            (_, []) => reject!("there is nothing to shrink; name a file"),
            (ShrinkOutput::File(file), [input]) => Ok(vec![Job {
                input: input.clone(),
                output: file.clone(),
            }]),
            (ShrinkOutput::File(_), _) => {
                reject!("--out takes one input; for several, use --out-dir")
            }
            (_, inputs) if inputs.iter().any(|input| input == PIPE) => {
                reject!("stdin has no name to keep in --out-dir; use --out FILE, or --out -")
            }
            (ShrinkOutput::Folder(folder), inputs) => {
                let job = |input: &PathBuf| {
                    let name = Path::new(input.file_name().unwrap_or("image".as_ref()));
                    let output = folder.join(name.with_extension(format.extension()));
                    Job {
                        input: input.clone(),
                        output,
                    }
                };
                Ok(inputs.iter().map(job).collect())
            }
        }
    }
}

/// Where a path leads, and its own entry in its folder. For a link, neither may be lost.
fn places(path: &Path) -> impl Iterator<Item = PathBuf> + use<> {
    let folder = folder_of(path).canonicalize().ok();
    let entry = folder
        .zip(path.file_name())
        .map(|(folder, name)| folder.join(name));
    [path.canonicalize().ok(), entry].into_iter().flatten()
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
    let by_thread = on_threads(threads.min(jobs.len()), || {
        let mut shrinker = Shrinker::new();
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
    let is_for_stdout = job.output == *PIPE;
    if !is_for_stdout {
        write_named_unsynced(&job.output, sent.bytes())?;
    }
    let mut findings = Vec::new();
    if let Some(mut finding) = sent.transparency.clone() {
        finding.severity = Severity::Note;
        findings.push(finding);
    }
    Ok(WrittenFile {
        input: job.input.to_string_lossy().into(),
        output: job.output.to_string_lossy().into(),
        size: sent.size(),
        bytes: sent.bytes().len(),
        matrix: sent.transform(),
        findings,
        for_stdout: is_for_stdout.then_some(sent),
    })
}
