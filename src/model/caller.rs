//! One call to a model: within the budget, retried with backoff, every attempt logged.

use std::sync::OnceLock;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicU32, AtomicU64};
use std::time::{Duration, Instant};

use optotype_base::error::Result;
use optotype_base::geom::Size;
use optotype_base::seeded::Draws;

use super::budget::Budget;
use super::cost::Prices;
use super::provider::{Rule, rough_tokens};
use super::reply::{Attempt, Reply, Sent};
use super::request::Request;
use super::seam::{Failure, Model, Next};
use super::spec::ModelSpec;

const FIRST_BACKOFF: Duration = Duration::from_millis(500);
const LONGEST_BACKOFF: Duration = Duration::from_secs(30);
/// A server that asks for a longer wait than this is better resumed later.
const LONGEST_ASKED_WAIT: Duration = Duration::from_secs(120);
/// After this many calls in a row use up their attempts, the endpoint is taken to be down.
const CALLS_BEFORE_GIVING_UP: u32 = 4;
/// Gemini's highest flat charge for an image. With no rule, less is never assumed.
pub const HIGHEST_FLAT_IMAGE_TOKENS: u64 = 2240;
/// An allowance for what an API wraps around the messages.
pub const FRAMING_TOKENS: u64 = 64;

#[derive(Clone, Debug, PartialEq)]
pub enum CallError {
    /// This call got no answer; later ones may.
    Transport(String),
    /// The run cannot go on: a budget, a key or a quota.
    Halted(String),
}

pub struct Caller<'a> {
    model: &'a dyn Model,
    rule: Option<Rule>,
    prices: Option<Prices>,
    attempts: u32,
    budget: &'a Budget,
    log: &'a (dyn Fn(&Attempt) -> Result<()> + Sync),
    halted: OnceLock<String>,
    failed_in_a_row: AtomicU32,
    most_input_tokens: AtomicU64,
}

impl<'a> Caller<'a> {
    pub fn new(
        model: &'a dyn Model,
        rule: Option<Rule>,
        prices: Option<Prices>,
        attempts: u32,
        budget: &'a Budget,
        log: &'a (dyn Fn(&Attempt) -> Result<()> + Sync),
    ) -> Self {
        Self {
            model,
            rule,
            prices,
            attempts,
            budget,
            log,
            halted: OnceLock::new(),
            failed_in_a_row: AtomicU32::new(0),
            most_input_tokens: AtomicU64::new(0),
        }
    }

    /// The prices that apply: the embedded model is free whatever the user gave.
    pub fn prices_for(model: &ModelSpec, given: Option<Prices>) -> Option<Prices> {
        if model.is_hosted() {
            given
        } else {
            Some(Prices::FREE)
        }
    }

    pub fn halted(&self) -> Option<&str> {
        self.halted.get().map(String::as_str)
    }

    pub fn calls_left(&self) -> usize {
        self.budget.calls_left()
    }

    /// The most that `request` could cost; 0 when prices are unknown.
    pub fn worst_usd(&self, request: &Request) -> f64 {
        let Some(prices) = self.prices else {
            return 0.0;
        };
        let sizes = request.images().map(|image| image.size);
        let images: u64 = sizes.map(|size| self.worst_image_tokens(size)).sum();
        let predicted = images + request.text_bytes() as u64 + FRAMING_TOKENS;
        let input = predicted.max(self.most_input_tokens.load(Relaxed));
        // Behind a gateway, a model of any name may charge for writing to its cache.
        prices
            .at_worst()
            .of_tokens(input, request.max_tokens.into())
    }

    fn worst_image_tokens(&self, size: Size) -> u64 {
        match &self.rule {
            Some(rule) => rule.predict(size).tokens,
            None => rough_tokens(size).max(HIGHEST_FLAT_IMAGE_TOKENS),
        }
    }

    pub fn call(&self, trial: &str, request: &Request) -> Result<Reply, CallError> {
        let mut attempt = 1;
        loop {
            let failure = match self.attempt(trial, attempt, request) {
                Ok(reply) => {
                    self.failed_in_a_row.store(0, Relaxed);
                    return Ok(reply);
                }
                Err(failure) => failure,
            };
            let Failure { message, next, .. } = failure;
            match next {
                Next::Halt => return Err(self.halt(message)),
                Next::Skip => return Err(CallError::Transport(message)),
                Next::Retry(Some(wait)) if wait > LONGEST_ASKED_WAIT => {
                    let seconds = wait.as_secs();
                    let reason = format!("the server asks for a wait of {seconds} s: {message}");
                    return Err(self.halt(reason));
                }
                Next::Retry(_) if attempt >= self.attempts => return Err(self.give_up(message)),
                Next::Retry(Some(wait)) => std::thread::sleep(wait),
                Next::Retry(None) => std::thread::sleep(backoff(trial, attempt)),
            }
            attempt += 1;
        }
    }

    /// The first reason given is the one that every later call gets.
    fn halt(&self, reason: String) -> CallError {
        CallError::Halted(self.halted.get_or_init(|| reason).clone())
    }

    /// Ends a call that has used up its attempts, and halts later ones if too many have.
    fn give_up(&self, message: String) -> CallError {
        let failed_in_a_row = self.failed_in_a_row.fetch_add(1, Relaxed) + 1;
        if failed_in_a_row >= CALLS_BEFORE_GIVING_UP {
            self.halt(format!(
                "{CALLS_BEFORE_GIVING_UP} calls in a row got no answer: {message}"
            ));
        }
        CallError::Transport(message)
    }

    fn attempt(&self, trial: &str, attempt: u32, request: &Request) -> Result<Reply, Failure> {
        if let Some(reason) = self.halted() {
            return Err(halting(reason.to_owned()));
        }
        let worst_usd = self.worst_usd(request);
        self.budget.hold(worst_usd).map_err(halting)?;
        let sent = Sent {
            trial: trial.to_owned(),
            attempt,
            at: jiff::Timestamp::now().to_string(),
            worst_usd,
        };
        self.budget.record(&sent).map_err(halting)?;

        let started = Instant::now();
        let outcome = self.model.ask_in(trial, request);
        let seconds = started.elapsed().as_secs_f64();
        let outcome = outcome.map(|reply| self.accounted(reply, seconds));

        let charged_usd = match &outcome {
            Ok(reply) => reply.usage.usd.unwrap_or(worst_usd),
            Err(failure) if failure.maybe_billed => worst_usd,
            Err(_) => 0.0,
        };
        self.budget.settle(worst_usd, charged_usd);

        let failure = outcome.as_ref().err();
        let row = Attempt {
            trial: sent.trial,
            attempt,
            at: sent.at,
            seconds,
            error: failure.map(|failure| failure.message.clone()),
            charged_usd,
        };
        (self.log)(&row).map_err(|error| halting(error.to_string()))?;
        outcome
    }

    /// Writes a reply's time and cost into it, and learns from its count of tokens.
    fn accounted(&self, mut reply: Reply, seconds: f64) -> Reply {
        // An examinee is timed from when it took the question, and not from when that was posted.
        // The embedded model leaves out the time that it spent on other calls.
        if reply.seconds == 0.0 {
            reply.seconds = seconds;
        }
        if reply.usage.usd.is_none()
            && let Some(prices) = self.prices
        {
            let names = reply.model.as_deref().into_iter().chain(self.model.name());
            reply.usage.usd = prices.of_call(&reply.usage, names);
        }
        let input_tokens = reply.usage.input_tokens.unwrap_or(0);
        self.most_input_tokens.fetch_max(input_tokens, Relaxed);
        reply
    }
}

/// A reason of our own to stop: a budget, or a log that cannot be written.
fn halting(message: String) -> Failure {
    Failure {
        message,
        next: Next::Halt,
        maybe_billed: false,
    }
}

/// Doubles each time, with jitter so that concurrent calls do not return together.
fn backoff(trial: &str, attempt: u32) -> Duration {
    let full = FIRST_BACKOFF
        .saturating_mul(2u32.saturating_pow(attempt - 1))
        .min(LONGEST_BACKOFF);
    full.mul_f64(Draws::new(attempt.into(), trial).between(0.5, 1.0))
}
