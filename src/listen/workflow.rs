//! Starts the endpoint and the agent, and listens until there is no more to hear.

use std::net::SocketAddr;
use std::ops::ControlFlow;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::Arc;
use std::time::Duration;

use optotype_base::error::Result;
use optotype_base::seeded::unguessable;

use super::audit::Auditor;
use super::conversation::Script;
use super::event::Update;
use super::keyless::Keyless;
use super::listener::{Listener, Outcome, POLL};
use super::named_model::NamedModels;
use super::page::ChartPage;
use super::pointer::Pointer;
use super::real::{CuedPage, Examination, TokenWatch};
use super::record::Record;
use super::watch::{Ending, Watch};
use crate::api::endpoint::Endpoint;
use crate::api::forward::{Forwarder, Upstream};
use crate::api::redirection;
use crate::device::command_line::CommandLine;
use crate::device::{Process, command_for};
use crate::model::cost::Prices;

/// That of the charts which a model behind `--forward` is shown.
const CUE_SEED: u64 = 2000;

pub struct Options {
    pub address: SocketAddr,
    pub pointer: Pointer,
    pub models: NamedModels,
    /// The codes of faults for which no request is refused.
    pub allowed: Vec<&'static str>,
    /// `None` listens until the process or the agent ends.
    pub most_requests: Option<u64>,
    pub agent: Option<CommandLine>,
    /// The variables that the agent gets as they are, though it talks to the stand-in.
    pub passed_variables: Vec<String>,
    /// How long the agent may go without a request.
    pub patience: Option<Duration>,
    pub forward: Option<Upstream>,
    /// An examinee's queue, and how long it may take over an answer.
    pub exam: Option<(PathBuf, Duration)>,
    pub prices: Option<Prices>,
    pub image_folder: Option<PathBuf>,
}

/// It ends early if `tell` breaks.
pub fn listen(
    options: Options,
    mut tell: impl FnMut(&Update) -> ControlFlow<()>,
) -> Result<Outcome> {
    let upstream = options.forward.as_ref();
    let forwarder = upstream.map(|upstream| Forwarder::new(upstream, Path::new(".")));
    let forwarder = forwarder.transpose()?;
    let routing = forwarder.as_ref().map(|it| Arc::clone(&it.routing));
    let (endpoint, heard) = Endpoint::new(forwarder);
    let exam = options.exam.as_ref();
    let examination = exam.map(|(dir, patience)| Examination::open(dir, *patience));
    let is_real = upstream.is_some() || exam.is_some();
    // An examinee may remember another run's charts.
    let seed = exam.map_or(CUE_SEED, |_| unguessable());
    let clicks = options.pointer.clicks;
    let cued = (is_real && clicks > 0).then(|| CuedPage::new(seed, clicks));
    let cued = cued.transpose()?;
    let cued_routes = cued.as_ref().map(CuedPage::routes);
    let page = ChartPage::serve_beside(endpoint.clone(), options.address, cued_routes)?;
    let origin = redirection::origin(page.address());
    let agents_page = options.agent.as_ref().map(|_| format!("{origin}/"));
    let mut listener = Listener {
        script: Script::new(options.pointer, agents_page),
        auditor: Auditor::new(options.models, options.image_folder)?,
        marking: Default::default(),
        chained: Default::default(),
        patience: Default::default(),
        opening_findings: Vec::new(),
        zooms: Default::default(),
        allowed: options.allowed,
        record: match (upstream, exam) {
            (Some(_), _) => Record::of_forwarding(),
            (_, Some(_)) => Record::of_an_examinee(),
            _ => Record::default(),
        },
        prices: options.prices,
        most_requests: options.most_requests,
        has_finished: false,
        is_told_to_stop: false,
        page,
        cued,
        examination: examination.transpose()?,
        tokens: TokenWatch::default(),
        tell: &mut tell,
    };
    listener.report(Update::Listening {
        address: listener.page.address(),
        upstream: upstream.map(|upstream| upstream.host().to_owned()),
        has_examinee: exam.is_some(),
        has_agent: options.agent.is_some(),
    });
    if let Some(examination) = &listener.examination {
        examination.begin()?;
    }
    let mut keyless = None;
    let mut watch = None;
    if let Some(line) = &options.agent {
        let mut command = command_of(line, &origin)?;
        if let Some(routing) = &routing {
            redirection::send_to_forwarder(&mut command, &origin, routing);
        } else {
            redirection::send_to_stand_in(&mut command, &origin);
            let made = keyless.insert(Keyless::make(&mut command, &options.passed_variables)?);
            if !made.withheld.is_empty() {
                listener.report(Update::Withheld(made.withheld.iter().cloned().collect()));
            }
        }
        let clicks = (!is_real).then_some(clicks);
        watch = Some(Watch::of(
            Process::start_aloud(command)?,
            options.patience,
            clicks,
        ));
    }

    let ending = loop {
        let next = heard.recv_timeout(POLL);
        listener.hear_page();
        match next {
            Ok(next) => listener.serve(next)?,
            Err(_) => listener.hear_cued_page(),
        }
        listener.hear_examinee()?;
        if let Some((examination, (_, patience))) = listener.examination.as_ref().zip(exam)
            && examination.has_timed_out
        {
            let seconds = patience.as_secs_f64();
            break Ending::NoAnswer { seconds };
        }
        if !listener.goes_on() && (listener.is_told_to_stop || !listener.awaits_examinee()) {
            break Ending::Enough;
        }
        let standing = listener.standing(endpoint.awaits_a_reply());
        if let Some(ending) = watch.as_mut().and_then(|it| it.ending(&standing)) {
            break ending;
        }
    };
    listener.wait_for_last_answer();
    drop(watch);
    while upstream.is_some()
        && listener.goes_on()
        && let Ok(late) = heard.recv_timeout(POLL)
    {
        listener.serve(late)?;
    }
    Ok(listener.outcome(ending))
}

fn command_of(line: &CommandLine, origin: &str) -> Result<Command> {
    let line = line.filled(&[
        ("url", Some(format!("{origin}/"))),
        ("base_url", Some(redirection::base_url(origin))),
    ])?;
    Ok(command_for(&line, None))
}
