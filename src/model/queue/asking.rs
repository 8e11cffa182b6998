//! The run's side of a queue: it posts each question, and waits for the answer.

use std::fs::{self, File};
use std::path::Path;
use std::sync::OnceLock;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;
use std::thread::sleep;
use std::time::{Duration, Instant};

use optotype_base::error::{AtPath, Error, Result, reject};
use optotype_base::files::{sha256, write_whole};
use optotype_image::Encoded;
use serde_json::{Value, json};

use super::folder::{
    Answer, ID_DIGITS, IDENTITY, Posted, QUESTION, QueueFolder, RUN, RUN_LOCK, Record,
};
use super::identity::Identity;
use super::invitation::invitation;
use crate::model::reply::Reply;
use crate::model::request::{Request, Turn};
use crate::model::seam::{Failure, Model, Next, Sitting};
use crate::render::progress::note;

const POLL: Duration = Duration::from_millis(20);
/// An examinee holds the run's lock for an instant, to see whether it is free.
const TRIES_AT_THE_LOCK: usize = 25;
const REMINDER_AFTER: Duration = Duration::from_secs(60);

pub struct Queue {
    folder: QueueFolder,
    /// For one answer.
    patience: Duration,
    run: OnceLock<String>,
    has_reminded: AtomicBool,
    _lock: File,
}

impl Queue {
    pub fn open(dir: &Path, patience: Duration) -> Result<Self> {
        fs::create_dir_all(dir).at(dir)?;
        let folder = QueueFolder(std::path::absolute(dir).at(dir)?);
        if !folder.has(RUN_LOCK) && !folder.names().is_empty() {
            reject!(
                "{} holds other files; give exam:DIR a new or empty folder",
                dir.display()
            );
        }
        for _ in 0..TRIES_AT_THE_LOCK {
            if let Some(lock) = folder.lock(RUN_LOCK)? {
                let queue = Self {
                    folder,
                    patience,
                    run: OnceLock::new(),
                    has_reminded: AtomicBool::new(false),
                    _lock: lock,
                };
                queue.withdraw()?;
                return Ok(queue);
            }
            sleep(POLL);
        }
        reject!(
            "another run is asking its questions in {}; wait for it, or give exam:DIR another folder",
            dir.display()
        )
    }

    /// Takes away the question that is posted, if one is.
    fn withdraw(&self) -> Result<()> {
        let Some(posted) = self.folder.read::<Posted>(QUESTION)? else {
            return Ok(());
        };
        let is_its_image = |name: &String| posted.images.contains(name);
        let images = self.folder.names().into_iter().filter(is_its_image);
        self.folder.remove(QUESTION)?;
        for image in images {
            // A viewer may still have it open.
            let _ = fs::remove_file(self.folder.0.join(image));
        }
        Ok(())
    }

    /// `None` if the examinee has seen this question, and it has changed since.
    fn answer_to(&self, trial: &str, request: &Request) -> Result<Option<Reply>> {
        // The same after resuming, so that an answer is found again and nothing is shown twice.
        let place = json!([self.run.get(), trial, request.turns.len()]);
        let id = format!("{:.ID_DIGITS$}", sha256(place.to_string()));
        let (text, image) = newest_of(request);
        let contents = sha256(json!([text, image.map(Encoded::file_name)]).to_string());

        let asked = Record::Asked.of(&id);
        if self.folder.read::<String>(&asked)?.as_ref() != Some(&contents) {
            if self.folder.has(&Record::Taken.of(&id)) {
                return Ok(None);
            }
            self.folder.write(&asked, &contents)?;
        }
        if let Some(answer) = self.folder.read(&Record::Answered.of(&id))? {
            return self.reply_of(answer).map(Some);
        }
        let taken = Record::Taken.of(&id);
        if self.folder.has(&taken) {
            // The time for which the run lay stopped is not the examinee's.
            self.folder.write(&taken, &Value::Null)?;
        }
        self.post(&id, text, image)?;
        let posted = Instant::now();
        loop {
            if let Some(reply) = self.reply_to(&id, posted)? {
                return Ok(Some(reply));
            }
            sleep(POLL);
        }
    }

    /// Posts a question of a run that is never resumed, and gives its id.
    pub fn pose(&self, number: usize, text: String, images: &[Encoded]) -> Result<String> {
        let place = json!([self.run.get(), number]);
        let id = format!("{:.ID_DIGITS$}", sha256(place.to_string()));
        self.folder.write(&Record::Asked.of(&id), &sha256(&text))?;
        self.post(&id, text, images)?;
        Ok(id)
    }

    fn reply_of(&self, Answer { text, seconds }: Answer) -> Result<Reply> {
        let identity: Option<Identity> = self.folder.read(IDENTITY)?;
        Ok(Reply {
            text,
            seconds: seconds.unwrap_or_default(),
            model: identity.map(|it| it.to_string()),
            ..Reply::default()
        })
    }

    fn post<'a>(
        &self,
        id: &str,
        text: String,
        shown: impl IntoIterator<Item = &'a Encoded>,
    ) -> Result<()> {
        let mut images = Vec::new();
        for image in shown {
            let extension = image.media_type.trim_start_matches("image/");
            let name = match images.len() {
                0 => format!("{id}.{extension}"),
                earlier => format!("{id}-{}.{extension}", earlier + 1),
            };
            write_whole(&self.folder.0.join(&name), &image.bytes)?;
            images.push(name);
        }
        self.has_reminded.store(false, Relaxed);
        let id = id.to_owned();
        self.folder.write(QUESTION, &Posted { id, text, images })
    }

    /// `None` while the question waits, and an error once it has waited too long.
    pub fn reply_to(&self, id: &str, posted: Instant) -> Result<Option<Reply>> {
        if let Some(answer) = self.folder.read(&Record::Answered.of(id))? {
            self.withdraw()?;
            return self.reply_of(answer).map(Some);
        }
        let dir = self.folder.0.display();
        let is_taken = self.folder.has(&Record::Taken.of(id));
        if posted.elapsed() >= self.patience {
            let seconds = self.patience.as_secs_f64();
            return Err(Error::Unavailable(if is_taken {
                format!(
                    "the examinee took question {id} and gave no answer within {seconds} s; \
                     a late answer is kept, and --timeout waits longer"
                )
            } else {
                format!(
                    "no examinee came for a question within {seconds} s; give an agent the \
                     paragraph that this command prints, and --timeout waits longer"
                )
            }));
        }
        if !is_taken && posted.elapsed() >= REMINDER_AFTER && !self.has_reminded.swap(true, Relaxed)
        {
            note(&format!("No examinee has come for the question in {dir}."));
        }
        Ok(None)
    }
}

impl Model for Queue {
    fn begin(&self, sitting: &Sitting) -> Result<()> {
        let is_resumed = self.folder.read::<String>(RUN)?.as_ref() == Some(&sitting.run);
        let is_taken = |name: &String| name.ends_with(&Record::Taken.of(""));
        let has_examinee = self.folder.names().iter().any(is_taken);
        if !is_resumed && !sitting.is_all_new && has_examinee {
            reject!(
                "the examinee of {} has sat another run, and may remember what this one shows; \
                 give exam:DIR a new folder, and start a new session of the agent",
                self.folder.0.display()
            );
        }
        if !is_resumed {
            self.folder.remove(IDENTITY)?;
        }
        self.folder.write(RUN, &sitting.run)?;
        self.run.get_or_init(|| sitting.run.clone());
        note(&invitation(&self.folder.0, is_resumed && has_examinee));
        Ok(())
    }

    fn ask(&self, request: &Request) -> Result<Reply, Failure> {
        self.ask_in("", request)
    }

    fn ask_in(&self, trial: &str, request: &Request) -> Result<Reply, Failure> {
        let failure = |message: &str, next| Failure {
            message: message.into(),
            next,
            maybe_billed: false,
        };
        match self.answer_to(trial, request) {
            Ok(Some(reply)) => Ok(reply),
            Ok(None) if request.is_of_a_conversation() => Err(failure(
                "the examinee has seen this trial, which went another way when it was run again; \
                 it is not shown twice",
                Next::Skip,
            )),
            Ok(None) => Err(failure(
                "the examinee has seen an image that the stack now delivers differently, and it \
                 is not shown twice; start a new run, with another --out",
                Next::Halt,
            )),
            Err(error) => Err(failure(&error.to_string(), Next::Halt)),
        }
    }
}

/// The instructions and the newest turn. The examinee remembers the turns before.
fn newest_of(request: &Request) -> (String, Option<&Encoded>) {
    let mut parts = Vec::from_iter(request.system.as_deref());
    let mut newest_image = None;
    if let Some(Turn::User { text, image, .. }) = request.turns.last() {
        parts.push(text);
        newest_image = image.as_ref();
    }
    (parts.join("\n\n"), newest_image)
}
