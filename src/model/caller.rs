//! One call to a model: within the budget, retried with backoff, every attempt logged.

use std::sync::OnceLock;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicU32, AtomicU64};
use std::time::{Duration, Instant};

use optotype_base::error::Result;
use optotype_base::seeded::Draws;

use crate::model::{Budget, Model, Next, Request};
use crate::schema::cost::Prices;
use crate::schema::model::ModelSpec;
use crate::schema::provider::{Rule, rough_tokens};
use crate::schema::reply::{Attempt, Reply};

const FIRST_BACKOFF: Duration = Duration::from_millis(500);
const LONGEST_BACKOFF: Duration = Duration::from_secs(30);
/// A server that asks for a longer wait than this is better resumed later.
const LONGEST_ASKED_WAIT: Duration = Duration::from_secs(120);
/// After this many calls in a row use up their attempts, the endpoint is taken to be down.
const CALLS_BEFORE_GIVING_UP: u32 = 4;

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
        let (halted, failed_in_a_row, most_input_tokens) = Default::default();
        Self {
            model,
            rule,
            prices,
            attempts,
            budget,
            log,
            halted,
            failed_in_a_row,
            most_input_tokens,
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

    /// The most that `request` could cost; 0 when prices are unknown.
    pub fn worst_usd(&self, request: &Request) -> f64 {
        // With no rule, never assume less than Gemini's highest flat charge.
        let tokens = |size| {
            self.rule.as_ref().map_or_else(
                || rough_tokens(size).max(2240),
                |rule| rule.predict(size).tokens,
            )
        };
        let images: u64 = request.images().map(|image| tokens(image.size)).sum();
        let input =
            (images + request.text_bytes() as u64 + 64).max(self.most_input_tokens.load(Relaxed));
        self.prices.map_or(0.0, |prices| {
            prices.of_tokens(input, request.max_tokens.into())
        })
    }

    pub fn call(&self, trial: &str, request: &Request) -> Result<Reply, CallError> {
        let mut attempt = 1;
        loop {
            let failure = match self
                .attempt(trial, attempt, request)
                .map_err(|reason| self.halt(reason))?
            {
                Ok(reply) => {
                    self.failed_in_a_row.store(0, Relaxed);
                    return Ok(reply);
                }
                Err(failure) => failure,
            };
            match failure.next {
                Next::Halt => return Err(self.halt(failure.message)),
                Next::Skip => return Err(CallError::Transport(failure.message)),
                Next::Retry(Some(wait)) if wait > LONGEST_ASKED_WAIT => {
                    return Err(self.halt(format!(
                        "the server asks for a wait of {} s: {}",
                        wait.as_secs(),
                        failure.message
                    )));
                }
                Next::Retry(_) if attempt >= self.attempts => {
                    if self.failed_in_a_row.fetch_add(1, Relaxed) + 1 >= CALLS_BEFORE_GIVING_UP {
                        self.halt(format!(
                            "{CALLS_BEFORE_GIVING_UP} calls in a row got no answer: {}",
                            failure.message
                        ));
                    }
                    return Err(CallError::Transport(failure.message));
                }
                Next::Retry(wait) => {
                    std::thread::sleep(wait.unwrap_or_else(|| backoff(trial, attempt)))
                }
            }
            attempt += 1;
        }
    }

    fn halt(&self, reason: String) -> CallError {
        CallError::Halted(self.halted.get_or_init(|| reason).clone())
    }

    /// The outer error is a reason to halt.
    fn attempt(
        &self,
        trial: &str,
        attempt: u32,
        request: &Request,
    ) -> Result<Result<Reply, super::Failure>, String> {
        if let Some(reason) = self.halted() {
            return Err(reason.to_owned());
        }
        let worst = self.worst_usd(request);
        self.budget.hold(worst)?;
        let (at, started) = (jiff::Timestamp::now().to_string(), Instant::now());
        let mut outcome = self.model.ask(request);
        let seconds = started.elapsed().as_secs_f64();
        let charged_usd = match &mut outcome {
            Ok(reply) => {
                reply.seconds = seconds;
                reply.usage.usd = reply
                    .usage
                    .usd
                    .or_else(|| self.prices?.of_usage(&reply.usage));
                self.most_input_tokens
                    .fetch_max(reply.usage.input_tokens.unwrap_or(0), Relaxed);
                reply.usage.usd.unwrap_or(worst)
            }
            Err(failure) if failure.maybe_billed => worst,
            Err(_) => 0.0,
        };
        self.budget.settle(worst, charged_usd);
        let error = outcome
            .as_ref()
            .err()
            .map(|failure| failure.message.clone());
        (self.log)(&Attempt {
            trial: trial.to_owned(),
            attempt,
            at,
            seconds,
            error,
            charged_usd,
        })
        .map_err(|error| error.to_string())?;
        Ok(outcome)
    }
}

/// Doubles each time, with jitter so that concurrent calls do not return together.
fn backoff(trial: &str, attempt: u32) -> Duration {
    let full = FIRST_BACKOFF
        .saturating_mul(2u32.saturating_pow(attempt - 1))
        .min(LONGEST_BACKOFF);
    full.mul_f64(Draws::new(attempt.into(), trial).between(0.5, 1.0))
}
