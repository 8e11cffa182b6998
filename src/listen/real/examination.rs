//! Puts an agent's requests to an examinee one at a time, and keeps their clients waiting.

use std::collections::VecDeque;
use std::path::Path;
use std::time::{Duration, Instant};

use optotype_base::error::{Error, Result};
use optotype_base::seeded::unguessable;
use optotype_image::Encoded;

use super::answers::answer_in;
use super::questions::Questions;
use crate::api::answer::Answer;
use crate::api::held::Held;
use crate::api::request::Request;
use crate::editions::Edition;
use crate::model::queue::Queue;
use crate::model::seam::{Model, Sitting};

/// `T` is whatever the caller keeps with a request.
pub struct Examination<T> {
    queue: Queue,
    questions: Questions,
    waiting: VecDeque<Asked<T>>,
    /// The id of the question about the first of those, and when it was posted.
    posted: Option<(String, Instant)>,
    posted_in_all: usize,
    /// An answer whose client had given up, with its request's hash. The retry gets it.
    undelivered: Option<(String, String)>,
    /// Who the examinee says that it is.
    pub examinee: Option<String>,
    pub has_timed_out: bool,
}

struct Asked<T> {
    request: Request,
    hash: String,
    client: Held,
    kept: T,
}

/// A request that has had its turn.
pub struct Progress<T> {
    pub request: Request,
    pub client: Held,
    pub kept: T,
    /// `None` if the client gave up first.
    pub answer: Option<Answer>,
}

impl<T> Examination<T> {
    pub fn open(dir: &Path, patience: Duration) -> Result<Self> {
        Ok(Self {
            queue: Queue::open(dir, patience)?,
            questions: Questions::default(),
            waiting: VecDeque::new(),
            posted: None,
            posted_in_all: 0,
            undelivered: None,
            examinee: None,
            has_timed_out: false,
        })
    }

    /// Prints the paragraph for the examinee.
    pub fn begin(&self) -> Result<()> {
        self.queue.begin(&Sitting {
            run: unguessable().to_string(),
            is_all_new: true,
        })
    }

    pub fn is_busy(&self) -> bool {
        !self.waiting.is_empty()
    }

    /// `hash` is that of the request's body.
    pub fn add(&mut self, request: Request, hash: String, client: Held, kept: T) {
        self.waiting.push_back(Asked {
            request,
            hash,
            client,
            kept,
        });
    }

    /// It never waits.
    pub fn poll(&mut self) -> Result<Option<Progress<T>>> {
        for asked in &mut self.waiting {
            asked.client.keep_alive();
        }
        let Some(first) = self.waiting.front() else {
            return Ok(None);
        };
        let is_retry = |(hash, _): &mut (String, String)| *hash == first.hash;
        let text = if let Some((id, since)) = &self.posted {
            let reply = match self.queue.reply_to(id, *since) {
                Err(Error::Unavailable(_)) => {
                    self.has_timed_out = true;
                    None
                }
                reply => reply?,
            };
            let Some(reply) = reply else {
                return Ok(None);
            };
            self.posted = None;
            self.examinee = reply.model;
            reply.text
        } else if first.client.has_gone() {
            return Ok(self.finish(None));
        } else if let Some((_, text)) = self.undelivered.take_if(is_retry) {
            text
        } else {
            let (text, images) = self.questions.ask(&first.request);
            return self.post(text, &images);
        };

        let Some(answer) = answer_in(&text, &first.request) else {
            return self.post(Edition::newest().listen.not_a_call.into(), &[]);
        };
        self.questions.was_answered(&text);
        let has_gone = first.client.has_gone();
        self.undelivered = has_gone.then(|| (first.hash.clone(), text));
        Ok(self.finish((!has_gone).then_some(answer)))
    }

    fn post(&mut self, text: String, images: &[Encoded]) -> Result<Option<Progress<T>>> {
        self.posted_in_all += 1;
        let id = self.queue.pose(self.posted_in_all, text, images)?;
        self.posted = Some((id, Instant::now()));
        Ok(None)
    }

    fn finish(&mut self, answer: Option<Answer>) -> Option<Progress<T>> {
        self.waiting.pop_front().map(|asked| Progress {
            request: asked.request,
            client: asked.client,
            kept: asked.kept,
            answer,
        })
    }
}
