//! Limits on calls and dollars, enforced before each request however many are in flight.

use std::sync::{Condvar, Mutex, PoisonError};

use optotype_base::error::Result;

use super::cost::Limits;
use super::reply::Sent;

type Recorder = Box<dyn Fn(&Sent) -> Result<()> + Send + Sync>;

#[derive(Default)]
struct Ledger {
    calls: u64,
    spent: f64,
    held: f64,
    in_flight: u32,
}

pub struct Budget {
    limits: Limits,
    ledger: Mutex<Ledger>,
    settled: Condvar,
    recorder: Recorder,
}

impl Budget {
    pub fn new(limits: Limits, calls_so_far: u64, spent_so_far: f64) -> Self {
        let ledger = Ledger {
            calls: calls_so_far,
            spent: spent_so_far,
            ..Ledger::default()
        };
        Self {
            limits,
            ledger: Mutex::new(ledger),
            settled: Condvar::new(),
            recorder: Box::new(|_| Ok(())),
        }
    }

    /// Has each request written down before it is sent, so that a kill cannot hide it.
    pub fn recording_with(
        self,
        recorder: impl Fn(&Sent) -> Result<()> + Send + Sync + 'static,
    ) -> Self {
        Self {
            recorder: Box::new(recorder),
            ..self
        }
    }

    /// Counts a call whose cost is not ours to see. The error says which limit was reached.
    pub fn count_call(&self) -> Result<(), String> {
        self.hold(0.0)?;
        self.settle(0.0, 0.0);
        Ok(())
    }

    /// `usize::MAX` if there is no limit.
    pub fn calls_left(&self) -> usize {
        let ledger = self.ledger.lock().unwrap_or_else(PoisonError::into_inner);
        let most = self.limits.max_calls.unwrap_or(u64::MAX);
        usize::try_from(most.saturating_sub(ledger.calls)).unwrap_or(usize::MAX)
    }

    /// The limit on dollars, if there is one, and what has been spent.
    pub fn dollars(&self) -> (Option<f64>, f64) {
        let ledger = self.ledger.lock().unwrap_or_else(PoisonError::into_inner);
        (self.limits.max_usd, ledger.spent)
    }

    /// For calls that were kept within the limit by other means.
    pub fn charge(&self, usd: f64) {
        let mut ledger = self.ledger.lock().unwrap_or_else(PoisonError::into_inner);
        ledger.spent += usd;
    }

    /// Records a call that is held. If that fails, the hold ends and the call must not be made.
    pub fn record(&self, sent: &Sent) -> Result<(), String> {
        (self.recorder)(sent).map_err(|error| {
            self.settle(sent.worst_usd, 0.0);
            error.to_string()
        })
    }

    /// Sets aside the most that a call could cost, waiting for calls in flight if they might
    /// leave room. The error says which limit was reached.
    pub fn hold(&self, worst_usd: f64) -> Result<(), String> {
        let ceiling = self.limits.max_usd.unwrap_or(f64::INFINITY);
        let ledger = self.ledger.lock().unwrap_or_else(PoisonError::into_inner);
        let waited = self.settled.wait_while(ledger, |ledger| {
            ledger.in_flight > 0 && ledger.spent + ledger.held + worst_usd > ceiling
        });
        let mut ledger = waited.unwrap_or_else(PoisonError::into_inner);
        if let Some(most) = self.limits.max_calls
            && ledger.calls >= most
        {
            return Err(format!(
                "the call budget ran out after {} calls (--max-calls)",
                ledger.calls
            ));
        }
        if ledger.spent + worst_usd > ceiling {
            return Err(format!(
                "the budget of ${ceiling} (--max-usd) ran out: ${:.4} is spent, \
                 and the next call could cost ${worst_usd:.4} if it used all of --max-tokens",
                ledger.spent
            ));
        }
        ledger.calls += 1;
        ledger.in_flight += 1;
        ledger.held += worst_usd;
        Ok(())
    }

    pub fn settle(&self, held_usd: f64, spent_usd: f64) {
        let mut ledger = self.ledger.lock().unwrap_or_else(PoisonError::into_inner);
        ledger.in_flight -= 1;
        ledger.held -= held_usd;
        ledger.spent += spent_usd;
        self.settled.notify_all();
    }
}
