//! Waits for a page to answer an action, and not for what it is always doing.

use std::collections::HashSet;
use std::time::{Duration, Instant};

use optotype_base::error::Result;
use serde::Deserialize;

/// Must run in a page before [`ACTIVITY`] can.
pub const TRACKER: &str = include_str!("activity.js");
pub const ACTIVITY: &str = "window[Symbol.for('optotype.activity')]?.report(5000)";
/// Milliseconds until the last brief timer fires, of those that are no repeat of an earlier one.
pub const FIRST_TIMERS_DUE: &str = "window[Symbol.for('optotype.activity')]?.firstDue(3000)";
pub const AT_REST: &str = include_str!("at_rest.js");

/// One action can set off a chain of navigations and requests, which is followed only so far.
pub const MOST_ROUNDS: usize = 4;
pub const AFTER_INPUT: Duration = Duration::from_secs(10);
/// Shorter, since it is as a page opens that its long polls begin.
pub const AFTER_OPENING: Duration = Duration::from_secs(5);
/// A reply that has begun and does not end within this is a stream.
const BODY: Duration = Duration::from_secs(2);
/// A request that took this long, and is then made again, is a poll.
const SLOW: Duration = Duration::from_millis(500);
const POLL: Duration = Duration::from_millis(10);

/// What a page is waiting for.
#[derive(Default, Deserialize)]
pub struct Activity {
    pub requests: Vec<Request>,
    /// Until a timer that an input started will fire; 0 if none will soon.
    pub answer_due_ms: u64,
    /// It has a request, a timer, a socket or a worker.
    pub may_change: bool,
}

/// One that has not finished.
#[derive(Clone, Deserialize)]
pub struct Request {
    pub id: String,
    /// Its method, address and body.
    pub what: String,
    #[serde(skip)]
    pub answered: Option<Instant>,
}

impl Request {
    /// The same for each round of a poll, whose counters and times differ.
    fn kind(&self) -> String {
        let words = self.what.split(|letter: char| !letter.is_alphanumeric());
        let lasting = words.filter(|word| !word.contains(char::is_numeric));
        lasting.collect()
    }

    fn is_stream(&self) -> bool {
        self.answered.is_some_and(|began| began.elapsed() > BODY)
    }
}

/// Knows which kinds of request are not worth waiting for. It lasts for one trial.
#[derive(Default)]
pub struct Patience {
    /// They have outlasted a whole wait.
    endless: HashSet<String>,
    /// They are no answer to the present action.
    passed_over: HashSet<String>,
}

impl Patience {
    pub fn before_action(&mut self, pending: &[Request]) {
        let unanswered = pending.iter().filter(|request| request.answered.is_none());
        self.passed_over = unanswered.map(Request::kind).collect();
    }

    /// Waits for the requests that are pending now, and says whether there were any to wait for.
    pub fn wait(
        &mut self,
        deadline: Instant,
        mut pending: impl FnMut() -> Result<Vec<Request>>,
    ) -> Result<bool> {
        let started = Instant::now();
        let mut awaited = pending()?;
        awaited.retain(|request| self.is_worth_waiting_for(request));
        if awaited.is_empty() {
            return Ok(false);
        }
        while !awaited.is_empty() && Instant::now() < deadline {
            if started.elapsed() > SLOW {
                self.passed_over.extend(awaited.iter().map(Request::kind));
            }
            std::thread::sleep(POLL);
            let is_awaited = |request: &Request| awaited.iter().any(|one| one.id == request.id);
            let mut left = pending()?;
            left.retain(|request| is_awaited(request) && !request.is_stream());
            awaited = left;
        }
        if started.elapsed() > BODY {
            self.endless.extend(awaited.iter().map(Request::kind));
        }
        Ok(true)
    }

    fn is_worth_waiting_for(&self, request: &Request) -> bool {
        let kind = request.kind();
        !request.is_stream() && !self.endless.contains(&kind) && !self.passed_over.contains(&kind)
    }
}
