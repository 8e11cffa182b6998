//! Decides when an agent that `listen` started has run for long enough.

use std::time::{Duration, Instant};

use super::summary::Ending;
use crate::device::Process;

/// An agent that has been measured gets this long to end by itself.
const TIME_TO_END: Duration = Duration::from_secs(5);
/// One that makes this many requests for each click that is wanted, and these besides, is in a loop.
const REQUESTS_A_CLICK: u64 = 5;
const OTHER_REQUESTS: u64 = 20;

/// Dropping it ends the agent, and all that the agent started.
pub struct Watch {
    agent: Process,
    patience: Option<Duration>,
    /// `None` for a real run, which is left to take its course.
    clicks: Option<usize>,
    requests: u64,
    last_heard: Instant,
    has_enough_since: Option<Instant>,
}

impl Watch {
    pub fn of(agent: Process, patience: Option<Duration>, clicks: Option<usize>) -> Self {
        Self {
            agent,
            patience,
            clicks,
            requests: 0,
            last_heard: Instant::now(),
            has_enough_since: None,
        }
    }

    pub fn ending(&mut self, requests: u64, has_enough: bool) -> Option<Ending> {
        if let Some(status) = self.agent.wait(Duration::ZERO) {
            return Some(Ending::AgentExited(status));
        }
        if requests > self.requests {
            self.requests = requests;
            self.last_heard = Instant::now();
        }
        if let Some(patience) = self.patience
            && self.last_heard.elapsed() > patience
        {
            let seconds = patience.as_secs_f64();
            return Some(Ending::Silence { seconds });
        }

        let for_clicks = REQUESTS_A_CLICK.saturating_mul(self.clicks? as u64);
        let is_looping = requests >= for_clicks.saturating_add(OTHER_REQUESTS);
        if has_enough {
            self.has_enough_since.get_or_insert_with(Instant::now);
        }
        let since = self.has_enough_since;
        let has_had_time = since.is_some_and(|since| since.elapsed() > TIME_TO_END);
        (is_looping || has_had_time).then_some(Ending::Enough)
    }
}
