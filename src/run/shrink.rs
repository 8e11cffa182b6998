//! Pushes a batch of files through one path.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;

use optotype_base::error::{AtPath, Result, reject};
use optotype_base::files::{folder_of, read_limited, write_whole_unsynced};
use optotype_base::geom::{Captured, Delivered, Size, Transform};
use optotype_image::{ImagePath, MAX_FILE_BYTES, Shrinker};
use serde::Serialize;

pub struct Job {
    pub input: PathBuf,
    pub output: PathBuf,
}

#[derive(Serialize)]
pub struct Written {
    pub size: Size,
    pub bytes: usize,
    pub matrix: Transform<Captured, Delivered>,
}

/// Refuses, before anything is written, a batch that would replace one of its inputs or one of its own outputs.
pub fn check_outputs(jobs: &[Job]) -> Result<()> {
    let entry = |path: &Path| Some(folder_of(path).canonicalize().ok()?.join(path.file_name()?));
    // An input may be a link, and then neither it nor what it points to may go.
    let inputs: BTreeMap<PathBuf, &Path> = (jobs.iter())
        .flat_map(|job| {
            [job.input.canonicalize().ok(), entry(&job.input)]
                .map(|place| Some((place?, &*job.input)))
        })
        .flatten()
        .collect();
    let mut taken = BTreeMap::new();
    for Job { input, output } in jobs {
        if let Some(lost) = [output.canonicalize().ok(), entry(output)]
            .iter()
            .flatten()
            .find_map(|at| inputs.get(at))
        {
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

/// What came of each job, in the order given.
pub fn run(jobs: &[Job], path: &ImagePath, threads: usize) -> Vec<Result<Written>> {
    let next = AtomicUsize::new(0);
    let work = || {
        let mut shrinker = Shrinker::new();
        let numbers = std::iter::repeat_with(|| next.fetch_add(1, Relaxed))
            .take_while(|&number| number < jobs.len());
        numbers
            .map(|number| (number, one(&mut shrinker, &jobs[number], path)))
            .collect::<Vec<_>>()
    };
    let mut done = std::thread::scope(|scope| {
        let helpers: Vec<_> = (1..threads.min(jobs.len()))
            .map(|_| scope.spawn(work))
            .collect();
        let mut done = work();
        for helper in helpers {
            done.extend(
                helper
                    .join()
                    .unwrap_or_else(|panic| std::panic::resume_unwind(panic)),
            );
        }
        done
    });
    done.sort_by_key(|&(number, _)| number);
    done.into_iter().map(|(_, outcome)| outcome).collect()
}

fn one(shrinker: &mut Shrinker, Job { input, output }: &Job, path: &ImagePath) -> Result<Written> {
    let sent = shrinker
        .shrink(path, &read_limited(input, MAX_FILE_BYTES)?)
        .at(input)?;
    write_whole_unsynced(output, sent.bytes())?;
    Ok(Written {
        size: sent.size(),
        bytes: sent.bytes().len(),
        matrix: sent.transform(),
    })
}
