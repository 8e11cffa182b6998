//! The agent's side of a queue: it waits for a question, and answers it.

use std::fs::File;
use std::path::{Path, PathBuf};
use std::thread::sleep;
use std::time::{Duration, Instant, SystemTime};

use optotype_base::error::{Error, Result, reject};
use serde::Serialize;

use super::folder::{
    Answer, EXAMINEE_LOCK, ID_DIGITS, IDENTITY, Posted, QUESTION, QueueFolder, RUN_LOCK, Record,
};
use super::identity::Identity;

const POLL: Duration = Duration::from_millis(20);
/// An examinee may be started a little before its run.
const WAIT_FOR_A_FIRST_RUN: Duration = Duration::from_secs(60);
const WAIT_FOR_ANOTHER_RUN: Duration = Duration::from_secs(2);

pub struct Examinee {
    folder: QueueFolder,
    identity: Identity,
}

pub enum Waited {
    Question(Question),
    /// The run goes on, and has asked nothing.
    NotYet,
    Ended,
}

#[derive(Serialize)]
pub struct Question {
    pub id: String,
    pub text: String,
    /// They are removed once it is answered.
    pub images: Vec<PathBuf>,
    /// It has been handed out before, perhaps to another examinee.
    pub handed_out_before: bool,
}

impl Examinee {
    pub fn at(dir: &Path) -> Self {
        let dir = std::path::absolute(dir).unwrap_or_else(|_| dir.into());
        Self {
            folder: QueueFolder(dir),
            identity: Identity::default(),
        }
    }

    pub fn calling_itself(self, identity: Identity) -> Self {
        Self { identity, ..self }
    }

    /// Gives the same question until it is answered.
    pub fn next(&self, patience: Duration) -> Result<Waited> {
        let started = Instant::now();
        self.wait_for_queue(patience.min(WAIT_FOR_A_FIRST_RUN))?;
        let _alone = self.wait_alone()?;
        let mut was_alive = false;
        loop {
            let is_alive = self.folder.has_live_run()?;
            was_alive |= is_alive;
            if is_alive && let Some(question) = self.take()? {
                return Ok(Waited::Question(question));
            }
            let waited = started.elapsed();
            if !is_alive && (was_alive || waited >= patience.min(WAIT_FOR_ANOTHER_RUN)) {
                return Ok(Waited::Ended);
            }
            if is_alive && waited >= patience {
                return Ok(Waited::NotYet);
            }
            sleep(POLL);
        }
    }

    /// The first answer stands. If the run has stopped, it is kept until the run resumes.
    pub fn answer(&self, id: &str, text: &str) -> Result<()> {
        self.wait_for_queue(Duration::ZERO)?;
        let is_an_id = id.len() == ID_DIGITS && id.chars().all(|it| it.is_ascii_hexdigit());
        if !is_an_id || !self.folder.has(&Record::Asked.of(id)) {
            let dir = self.folder.0.display();
            match self.waiting()? {
                Some(Posted { id: waiting, .. }) => reject!(
                    "{dir} has no question `{id}`, so nothing was recorded; \
                     the one that waits is {waiting}"
                ),
                None => reject!(
                    "{dir} has no question `{id}`, so nothing was recorded; \
                     get one with `optotype exam next`"
                ),
            }
        }
        let thinking = self.taken_at(id)?.and_then(|taken| taken.elapsed().ok());
        let answer = Answer {
            text: text.into(),
            seconds: thinking.map(|time| time.as_secs_f64()),
        };
        if !self.folder.write_once(&Record::Answered.of(id), &answer)? {
            reject!(
                "question {id} has been answered already, and the first answer stands; \
                 if that was not yours, stop, since a queue has one examinee"
            );
        }
        Ok(())
    }

    pub fn has_live_run(&self) -> Result<bool> {
        self.folder.has_live_run()
    }

    fn wait_for_queue(&self, patience: Duration) -> Result<()> {
        let started = Instant::now();
        let dir = self.folder.0.display();
        while !self.folder.has(RUN_LOCK) {
            let mut arms = self.folder.names();
            arms.retain(|name| self.folder.0.join(name).join(RUN_LOCK).exists());
            arms.sort();
            if !arms.is_empty() {
                reject!(
                    "{dir} has a queue for each arm, and each needs its own examinee; \
                     name one of its folders: {}",
                    arms.join(", ")
                );
            }
            if started.elapsed() >= patience {
                return Err(Error::Unavailable(format!(
                    "no run has put questions in {dir}; check the path, \
                     or start one with --model exam:DIR"
                )));
            }
            sleep(POLL);
        }
        Ok(())
    }

    fn wait_alone(&self) -> Result<File> {
        match self.folder.lock(EXAMINEE_LOCK)? {
            Some(lock) => Ok(lock),
            None => reject!(
                "another examinee is waiting in {}, and a queue has only one; \
                 if that is an earlier command of yours, end it or use what it prints",
                self.folder.0.display()
            ),
        }
    }

    fn waiting(&self) -> Result<Option<Posted>> {
        let posted: Option<Posted> = self.folder.read(QUESTION)?;
        Ok(posted.filter(|it| !self.folder.has(&Record::Answered.of(&it.id))))
    }

    fn taken_at(&self, id: &str) -> Result<Option<SystemTime>> {
        Ok(self.folder.read(&Record::Taken.of(id))?.flatten())
    }

    /// The first identity stands for the whole run.
    fn introduce_itself(&self) -> Result<()> {
        match self.folder.read::<Identity>(IDENTITY)? {
            Some(first) if first.contradicts(&self.identity) => reject!(
                "the examinee of {} is {first}, and a queue has only one; \
                 if that is you, give the same name as before, and otherwise stop",
                self.folder.0.display()
            ),
            None if self.identity != Identity::default() => {
                self.folder.write(IDENTITY, &self.identity)
            }
            _ => Ok(()),
        }
    }

    fn take(&self) -> Result<Option<Question>> {
        let Some(Posted { id, text, images }) = self.waiting()? else {
            return Ok(None);
        };
        self.introduce_itself()?;
        let taken = Record::Taken.of(&id);
        let handed_out_before = self.folder.has(&taken);
        if self.taken_at(&id)?.is_none() {
            self.folder.write(&taken, &SystemTime::now())?;
        }
        Ok(Some(Question {
            handed_out_before,
            images: images.iter().map(|name| self.folder.0.join(name)).collect(),
            id,
            text,
        }))
    }
}
