//! Counts the dollars of one trial's calls, and forbids the call that would pass a limit.

use std::collections::BTreeSet;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use crate::agent::rows::trial::Outcome;
use crate::api::endpoint::{Gate, Incoming};
use crate::api::recording::Returned;
use crate::api::request::{Request, field};
use crate::api::wire::Api;
use crate::model::cost::Prices;
use crate::model::provider::rough_tokens;
use crate::model::spending::Charge;
use crate::model::{FRAMING_TOKENS, HIGHEST_FLAT_IMAGE_TOKENS};
use crate::store::Journal;

/// What is allowed for a reply whose request sets no limit on it.
const UNCAPPED_REPLY_TOKENS: u64 = 4096;
/// A sum of prices that equals a limit must not pass it by rounding.
const ROUNDING_USD: f64 = 1e-9;

pub struct Terms {
    pub arm: String,
    pub prices: Option<Prices>,
    pub trial_limit: Option<f64>,
    pub run_limit: Option<f64>,
    /// By the run, before this trial.
    pub spent: f64,
    /// The arm's dearest call before this trial.
    pub dearest: f64,
    pub journal: Arc<Journal>,
}

/// Why a trial may make no more calls.
#[derive(Clone)]
pub struct Stop {
    pub outcome: Outcome,
    pub reason: String,
}

pub struct Meter {
    terms: Terms,
    started: String,
    tally: Mutex<Tally>,
}

#[derive(Default)]
pub struct Tally {
    calls: Vec<Call>,
    /// Of any one call, in and out.
    most_tokens: u64,
    pub unreadable_routes: BTreeSet<String>,
    pub stop: Option<Stop>,
}

struct Call {
    api: Api,
    model: Option<String>,
    worst_usd: f64,
    usd: Option<f64>,
    has_ended: bool,
}

impl Terms {
    pub fn has_a_limit(&self) -> bool {
        self.run_limit.or(self.trial_limit).is_some() && self.prices != Some(Prices::FREE)
    }
}

impl Tally {
    pub fn saw_a_call(&self) -> bool {
        !self.calls.is_empty() || !self.unreadable_routes.is_empty() || self.stop.is_some()
    }

    /// `None` unless calls were seen, and the cost of each is known.
    pub fn usd(&self) -> Option<f64> {
        let is_counted = self.saw_a_call() && self.unreadable_routes.is_empty();
        let mut calls = self.calls.iter();
        calls.try_fold(is_counted.then_some(0.0)?, |sum, call| {
            Some(sum + call.usd?)
        })
    }

    /// With a call of unknown cost at its worst.
    pub fn charged(&self) -> f64 {
        let calls = self.calls.iter();
        calls.fold(0.0, |sum, call| sum + call.usd.unwrap_or(call.worst_usd))
    }

    pub fn dearest(&self) -> f64 {
        let known = self.calls.iter().filter_map(|call| call.usd);
        known.fold(0.0, f64::max)
    }

    /// What the trial is likely to have cost after one more call. To pass its limit is a failure,
    /// so an agent is not held to a long reply that it only allows.
    fn likely_after_another(&self) -> f64 {
        let dearest = self.dearest();
        let likely = |call: &Call| match call.usd {
            Some(usd) => usd,
            None if dearest == 0.0 && call.has_ended => call.worst_usd,
            None => dearest,
        };
        self.calls.iter().map(likely).sum::<f64>() + dearest
    }

    /// The first reason given is the one that every later call gets.
    fn stop_as(&mut self, outcome: Outcome, reason: String) -> String {
        let stop = self.stop.get_or_insert(Stop { outcome, reason });
        stop.reason.clone()
    }
}

impl Meter {
    pub fn new(terms: Terms) -> Self {
        Self {
            terms,
            started: jiff::Timestamp::now().to_string(),
            tally: Mutex::default(),
        }
    }

    pub fn terms(&self) -> &Terms {
        &self.terms
    }

    pub fn tally(&self) -> MutexGuard<'_, Tally> {
        self.tally.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// 0 when prices are unknown.
    fn worst_usd(&self, call: &Incoming, request: &Request, tally: &Tally) -> f64 {
        let Some(prices) = self.terms.prices else {
            return 0.0;
        };
        let mut input = call.length() as u64 + FRAMING_TOKENS;
        for picture in &request.pictures {
            let base64_bytes = picture.bytes.as_ref().map_or(0, Vec::len) as u64 * 4 / 3;
            let tokens = picture.encoded().map_or(0, |it| rough_tokens(it.size));
            input = input.saturating_sub(base64_bytes) + tokens.max(HIGHEST_FLAT_IMAGE_TOKENS);
        }
        if request.continues.is_some() {
            input = input.saturating_add(tally.most_tokens);
        }
        let output = longest_reply(call).unwrap_or(UNCAPPED_REPLY_TOKENS);
        let predicted = prices.at_worst().of_tokens(input, output);
        predicted.max(self.terms.dearest).max(tally.dearest())
    }

    fn check_limits(&self, worst_usd: f64, tally: &mut Tally) -> Result<(), String> {
        if let Some(stop) = &tally.stop {
            return Err(stop.reason.clone());
        }
        if let Some(limit) = self.terms.trial_limit
            && tally.likely_after_another() > limit + ROUNDING_USD
        {
            let reason = format!("another call would take the trial past its ${limit} (max_usd)");
            return Err(tally.stop_as(Outcome::CostLimit, reason));
        }
        let spent = self.terms.spent + tally.charged();
        if let Some(limit) = self.terms.run_limit
            && spent + worst_usd > limit + ROUNDING_USD
        {
            let reason = format!(
                "the budget of ${limit} (--max-usd) ran out: ${spent:.4} is spent or set aside, \
                 and the next call of arm {} could cost ${worst_usd:.4}",
                self.terms.arm
            );
            return Err(tally.stop_as(Outcome::Halted, reason));
        }
        Ok(())
    }

    fn write(&self, call: usize, usd: f64, is_known: bool) -> Result<(), String> {
        let charge = Charge {
            arm: self.terms.arm.clone(),
            started: self.started.clone(),
            call,
            usd,
            is_known,
        };
        let written = self.terms.journal.append(&charge);
        written.map_err(|error| error.to_string())
    }
}

impl Gate for Meter {
    fn admit(&self, call: &Incoming) -> Result<usize, String> {
        let request = call.read().unwrap_or_default();
        let mut tally = self.tally();
        let worst_usd = self.worst_usd(call, &request, &tally);
        self.check_limits(worst_usd, &mut tally)?;
        let number = tally.calls.len();
        self.write(number, worst_usd, false)
            .map_err(|cause| tally.stop_as(Outcome::Halted, cause))?;
        tally.calls.push(Call {
            api: call.route.api,
            model: request.model,
            worst_usd,
            usd: None,
            has_ended: false,
        });
        Ok(number)
    }

    fn settle(&self, number: usize, returned: &Returned) {
        let mut tally = self.tally();
        let call = &mut tally.calls[number];
        let usage = returned.priced_usage(call.api, self.terms.prices, call.model.as_deref());
        let usd = if returned.may_be_billed() {
            usage.usd
        } else {
            Some(0.0)
        };
        (call.usd, call.has_ended) = (usd, true);
        let counts = [usage.input_tokens, usage.output_tokens].into_iter();
        let tokens = counts.flatten().fold(0, u64::saturating_add);
        tally.most_tokens = tally.most_tokens.max(tokens);
        if let Some(usd) = usd
            && let Err(cause) = self.write(number, usd, true)
        {
            tally.stop_as(Outcome::Halted, cause);
        }
    }

    fn admit_unreadable(&self, path: &str) -> Result<(), String> {
        let mut tally = self.tally();
        if !self.terms.has_a_limit() {
            tally.unreadable_routes.insert(path.to_owned());
            return Ok(());
        }
        let reason = format!(
            "arm {} calls {path}, whose cost cannot be read, so no dollar limit can be kept; \
             remove the limit, or have the agent make that call to the API itself",
            self.terms.arm
        );
        Err(tally.stop_as(Outcome::Halted, reason))
    }
}

/// The request's own limit on its reply, in any API's spelling.
fn longest_reply(call: &Incoming) -> Option<u64> {
    let body = call.json().ok()?;
    let caps = [
        &body["max_tokens"],
        &body["max_completion_tokens"],
        &body["max_output_tokens"],
        field(field(&body, "generation_config"), "max_output_tokens"),
        &body["options"]["num_predict"],
    ];
    let cap = caps.into_iter().find_map(|cap| cap.as_u64())?;
    Some(cap.saturating_mul(body["n"].as_u64().unwrap_or(1)))
}
