//! A command's calls on their way through `--forward`: what they cost, and what is kept of them.

use std::cell::{Cell, OnceCell};
use std::collections::HashMap;
use std::sync::Arc;
use std::sync::mpsc::Receiver;

use optotype_base::error::Result;
use optotype_image::decode;

use super::meter::{Meter, Stop, Terms};
use super::rules::CommandRules;
use crate::agent::rows::own_agent::{ForwardedCall, ForwardedImage, OwnAgentRun};
use crate::agent::rows::thumbnail::Thumbnail;
use crate::agent::rows::trial::{Outcome, Trial};
use crate::api::endpoint::Heard;
use crate::api::relay::Relay;
use crate::api::request::Picture;
use crate::api::routing::how_to_give_a_key;
use crate::model::cost::Prices;
use crate::model::spending::{Account, charges};
use crate::render::progress::note;
use crate::store::{CHARGES, Journal, RunFolder};

/// What one arm's trials share in one start of a run.
pub struct CommandAccount<'a> {
    arm: &'a str,
    prices: Option<Prices>,
    folder: &'a RunFolder,
    run: &'a Account,
    journal: OnceCell<Arc<Journal>>,
    /// `None` until a call of the arm has been seen.
    dearest: Cell<Option<f64>>,
    /// A dollar limit is set, and the latest trial's calls did not come through us.
    is_bypassed: Cell<bool>,
}

/// The calls of one trial.
pub struct Forwarding<'a> {
    pub relay: Relay,
    calls: Calls<'a>,
}

struct Calls<'a> {
    account: &'a CommandAccount<'a>,
    keeps_screenshots: bool,
    meter: Arc<Meter>,
    heard: Receiver<Heard>,
    roles: HashMap<String, usize>,
    ended: Vec<ForwardedCall>,
}

impl<'a> CommandAccount<'a> {
    pub fn open(
        arm: &'a str,
        prices: Option<Prices>,
        folder: &'a RunFolder,
        run: &'a Account,
    ) -> Result<Self> {
        let earlier = charges(folder)?.into_iter().filter(|it| it.arm == arm);
        let known = earlier.map(|it| if it.is_known { it.usd } else { 0.0 });
        Ok(Self {
            arm,
            prices,
            folder,
            run,
            journal: OnceCell::new(),
            dearest: Cell::new(known.reduce(f64::max)),
            is_bypassed: Cell::new(false),
        })
    }

    /// Why the run must not go on after this trial of the arm.
    pub fn reason_to_stop(&self, trial: &Trial) -> Option<String> {
        if trial.outcome == Outcome::Halted {
            return trial.error.clone();
        }
        (self.is_bypassed.get() && !trial.is_false_start()).then(|| {
            format!(
                "no call of arm {} came through --forward, so no dollar limit can be kept; \
                 give the agent {{base_url}} as its API's address, or if it calls no model \
                 give the arm prices = {{ input = 0, output = 0 }}",
                self.arm
            )
        })
    }

    fn journal(&self) -> Result<Arc<Journal>> {
        if let Some(journal) = self.journal.get() {
            return Ok(Arc::clone(journal));
        }
        let journal = Arc::new(self.folder.journal(CHARGES)?);
        Ok(Arc::clone(self.journal.get_or_init(|| journal)))
    }
}

impl<'a> Forwarding<'a> {
    /// One for each trial, so that a late call is never counted to the next. `None` without
    /// `--forward`.
    pub fn start(rules: &CommandRules, account: &'a CommandAccount<'a>) -> Result<Option<Self>> {
        let Some(upstream) = &rules.forward else {
            return Ok(None);
        };
        let (run_limit, spent) = account.run.budget.dollars();
        let meter = Arc::new(Meter::new(Terms {
            arm: account.arm.to_owned(),
            prices: account.prices,
            trial_limit: rules.max_usd,
            run_limit,
            spent,
            dearest: account.dearest.get().unwrap_or(0.0),
            journal: account.journal()?,
        }));
        let (relay, heard) = Relay::start(upstream, &rules.folder, meter.clone())?;
        let calls = Calls {
            account,
            keeps_screenshots: rules.keeps_screenshots,
            meter,
            heard,
            roles: HashMap::new(),
            ended: Vec::new(),
        };
        Ok(Some(Self { relay, calls }))
    }

    /// It has forbidden a call, and will forbid all others.
    pub fn has_stopped(&self) -> bool {
        self.calls.meter.tally().stop.is_some()
    }

    /// Takes in the calls that have ended, so that their bodies do not pile up.
    pub fn keep_up(&mut self) -> Result<()> {
        self.calls.take_ended()
    }

    /// Writes the calls and their cost into `run`, and charges the budget.
    pub fn end(self, run: &mut OwnAgentRun) -> Result<Option<Stop>> {
        let Self { relay, mut calls } = self;
        drop(relay);
        calls.take_ended()?;
        if calls.ended.iter().any(|call| call.status == Some(401)) {
            let advice = how_to_give_a_key(None);
            note(&format!("The API answered HTTP 401. {advice}"));
        }
        let (account, tally) = (calls.account, calls.meter.tally());
        account.run.budget.charge(tally.charged());
        if tally.saw_a_call() {
            let earlier = account.dearest.get().unwrap_or(0.0);
            account.dearest.set(Some(earlier.max(tally.dearest())));
        }
        let is_unseen = account.dearest.get().is_none();
        let has_a_limit = calls.meter.terms().has_a_limit();
        account.is_bypassed.set(is_unseen && has_a_limit);
        run.calls = calls.ended;
        run.usd = tally.usd();
        run.unreadable_routes = tally.unreadable_routes.clone();
        Ok(tally.stop.clone())
    }
}

impl Calls<'_> {
    fn take_ended(&mut self) -> Result<()> {
        for heard in Vec::from_iter(self.heard.try_iter()) {
            let Heard::Forwarded(incoming, returned) = heard else {
                continue;
            };
            let Ok(request) = incoming.read() else {
                continue;
            };
            let (api, model) = (incoming.route.api, request.model.as_deref());
            let newest = request.pictures.last().map(|picture| self.image(picture));
            let keeps_reply = self.keeps_screenshots && returned.is_success();
            let next_role = self.roles.len();
            self.ended.push(ForwardedCall {
                role: *self.roles.entry(request.role()).or_insert(next_role),
                status: returned.status,
                images_in_request: request.pictures.len(),
                image: newest.transpose()?.flatten(),
                usage: returned.priced_usage(api, self.account.prices, model),
                said: keeps_reply.then(|| returned.said(api)),
                model: request.model,
            });
        }
        Ok(())
    }

    /// `None` if it cannot be read.
    fn image(&self, picture: &Picture) -> Result<Option<ForwardedImage>> {
        let Some((_, info)) = picture.bytes.as_ref().and_then(|bytes| decode(bytes).ok()) else {
            return Ok(None);
        };
        let kept = self.keeps_screenshots.then(|| picture.encoded()).flatten();
        let file = kept.as_ref().map(|image| self.account.folder.store(image));
        Ok(Some(ForwardedImage {
            size: info.size,
            media_type: info.media_type,
            quality: info.quality,
            file: file.transpose()?,
            thumbnail: kept.and_then(|image| Thumbnail::of(&image.bytes)),
        }))
    }
}
