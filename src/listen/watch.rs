//! Decides when an agent that `listen` started has run for long enough.

use std::process::ExitStatus;
use std::time::{Duration, Instant};

use crate::device::Process;

/// An agent that has been measured gets this long to end by itself.
const TIME_TO_END: Duration = Duration::from_secs(5);
/// One that makes this many requests for each click or later step, and these besides, is in a loop.
const REQUESTS_A_CLICK: u64 = 5;
const OTHER_REQUESTS: u64 = 20;
/// A real model is paid for, so its agent gets only this many after a click, or after the last.
const REQUESTS_FOR_A_CUED_CLICK: u64 = 12;
const REQUESTS_TO_END: u64 = 3;
pub const USUAL_PATIENCE: Duration = Duration::from_secs(120);

/// Why `listen` stopped.
pub enum Ending {
    AgentExited(ExitStatus),
    Silence {
        seconds: f64,
    },
    /// The examinee's time ran out.
    NoAnswer {
        seconds: f64,
    },
    /// It had what it came for, or as many requests as it allows.
    Enough,
}

/// How a run stands.
pub struct Standing {
    pub requests: u64,
    /// How many actions have followed the first clicks.
    pub later_steps: usize,
    /// More requests would tell no more.
    pub has_enough: bool,
    /// The agent waits for a real model, and that time is not its own.
    pub is_waiting: bool,
    /// `None` unless a real model's page has been opened.
    pub cued_clicks: Option<usize>,
}

/// Dropping it ends the agent, and all that the agent started.
pub struct Watch {
    agent: Process,
    patience: Option<Duration>,
    /// `None` for a real run, which takes its own course until it opens the page.
    clicks: Option<usize>,
    requests: u64,
    last_heard: Instant,
    has_enough_since: Option<Instant>,
    /// The cued clicks so far, and how many requests had come by the latest.
    latest_click: Option<(usize, u64)>,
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
            latest_click: None,
        }
    }

    pub fn ending(&mut self, now: &Standing) -> Option<Ending> {
        if let Some(status) = self.agent.wait(Duration::ZERO) {
            return Some(Ending::AgentExited(status));
        }
        if now.requests > self.requests || now.is_waiting {
            self.requests = now.requests;
            self.last_heard = Instant::now();
        }
        let usual = now.cued_clicks.map(|_| USUAL_PATIENCE);
        if let Some(patience) = self.patience.or(usual)
            && self.last_heard.elapsed() > patience
        {
            let seconds = patience.as_secs_f64();
            return Some(Ending::Silence { seconds });
        }
        let is_over = match now.cued_clicks {
            Some(clicks) => self.is_cued_run_over(clicks, now),
            None => self.is_scripted_run_over(self.clicks?, now),
        };
        is_over.then_some(Ending::Enough)
    }

    fn is_scripted_run_over(&mut self, clicks: usize, now: &Standing) -> bool {
        let for_clicks =
            REQUESTS_A_CLICK.saturating_mul(clicks.saturating_add(now.later_steps) as u64);
        let is_looping = now.requests >= for_clicks.saturating_add(OTHER_REQUESTS);
        if now.has_enough {
            self.has_enough_since.get_or_insert_with(Instant::now);
        }
        let since = self.has_enough_since;
        is_looping || since.is_some_and(|since| since.elapsed() > TIME_TO_END)
    }

    fn is_cued_run_over(&mut self, clicks: usize, now: &Standing) -> bool {
        if self.latest_click.is_none_or(|(known, _)| known != clicks) {
            self.latest_click = Some((clicks, now.requests));
            self.last_heard = Instant::now();
        }
        let since_click = now.requests - self.latest_click.map_or(0, |(_, requests)| requests);
        if !now.has_enough {
            return since_click >= REQUESTS_FOR_A_CUED_CLICK;
        }
        since_click >= REQUESTS_TO_END || self.last_heard.elapsed() > TIME_TO_END
    }
}
