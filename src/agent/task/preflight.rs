//! Finds a task's own errors before a model is paid to attempt it.

use std::collections::BTreeSet;
use std::time::{Duration, Instant};

use optotype_base::error::{Error, Result, reject};
use rayon::prelude::*;
use reqwest::Url;
use reqwest::blocking::Client;

use super::definition::Step;
use super::runnable::{Task, is_broken_page};
use super::syntax::{Script, syntax_fault};
use crate::device::{Device, SITE, Site};

/// For all the pages together. One that is not reached by then is judged when its trial starts.
const TIME_FOR_PAGES: Duration = Duration::from_secs(10);
const REQUESTS_AT_ONCE: usize = 8;
/// Each costs a page load in the browser, and a site may turn away every plain request.
const MOST_DOUBTS: usize = 20;

/// A start page that a plain request did not get.
pub struct DoubtfulPage<'a> {
    pub task: &'a Task,
    pub url: &'a str,
    /// `None` if nothing answered.
    pub status: Option<u16>,
}

pub fn has_scripts(task: &Task) -> bool {
    !Script::all_of(&task.definition).is_empty()
}

/// Compiles every script on a blank page of our own browser.
pub fn require_sound_scripts(tasks: &[&Task], browser: &mut dyn Device) -> Result<()> {
    let scripts: Vec<Script<'_>> = tasks
        .iter()
        .flat_map(|task| Script::all_of(&task.definition))
        .collect();
    browser.reset(Site::Empty)?;
    match syntax_fault(&scripts, browser)? {
        Some(fault) => reject!("{fault}"),
        None => Ok(()),
    }
}

/// Asks once for each start page that is not ours, which is far quicker than a browser.
pub fn doubtful_pages<'a>(tasks: &[&'a Task]) -> Result<Vec<DoubtfulPage<'a>>> {
    let mut seen = BTreeSet::new();
    let mut pages = Vec::new();
    for task in tasks {
        if let Some(url) = foreign_start(task)
            && seen.insert(url)
        {
            pages.push((*task, url));
        }
    }
    if pages.is_empty() {
        return Ok(Vec::new());
    }
    let usual = Client::builder().build().map_err(cannot_ask)?;
    // A browser never asks a proxy for a page on its own machine.
    let direct = Client::builder().no_proxy().build().map_err(cannot_ask)?;
    let pool = rayon::ThreadPoolBuilder::new().num_threads(REQUESTS_AT_ONCE);
    let pool = pool.build().map_err(cannot_ask)?;
    let deadline = Instant::now() + TIME_FOR_PAGES;
    let asking = pages.par_iter().filter_map(|(task, url)| {
        let client = if is_loopback(url) { &direct } else { &usual };
        doubt(task, url, client, deadline)
    });
    let mut doubts: Vec<_> = pool.install(|| asking.collect());
    doubts.truncate(MOST_DOUBTS);
    Ok(doubts)
}

/// Refuses a page of an app on this machine that answers with an error, once it has been reset.
pub(super) fn require_start_page(task: &Task) -> Result<()> {
    let Some(url) = task.definition.url.as_ref().filter(|url| is_loopback(url)) else {
        return Ok(());
    };
    let client = Client::builder().no_proxy().build().map_err(cannot_ask)?;
    match doubt(task, url, &client, Instant::now() + TIME_FOR_PAGES) {
        Some(page) if page.status.is_some() => reject!("{}", page.described()),
        _ => Ok(()),
    }
}

pub(super) fn is_loopback(url: &str) -> bool {
    Url::parse(url)
        .is_ok_and(|url| matches!(url.host_str(), Some("localhost" | "127.0.0.1" | "[::1]")))
}

fn cannot_ask(cause: impl std::error::Error) -> Error {
    Error::Unavailable(format!("the start pages cannot be requested: {cause}"))
}

/// `None` if the task's own steps may be what makes the page, or may lead on from it.
fn foreign_start(task: &Task) -> Option<&str> {
    let definition = &task.definition;
    let url = definition.url.as_deref()?;
    let has_steps = !definition.reset.is_empty() || definition.setup.iter().any(Step::opens);
    (!has_steps && !task.serves(url)).then_some(url)
}

fn doubt<'a>(
    task: &'a Task,
    url: &'a str,
    client: &Client,
    deadline: Instant,
) -> Option<DoubtfulPage<'a>> {
    let time_left = deadline.checked_duration_since(Instant::now())?;
    // Only the browser knows where this name leads.
    let status = if url.starts_with(&format!("{SITE}/")) {
        None
    } else {
        match client.get(url).timeout(time_left).send() {
            Ok(response) if !is_broken_page(response.status().as_u16()) => return None,
            Ok(response) => Some(response.status().as_u16()),
            Err(error) if error.is_timeout() => return None,
            Err(_) => None,
        }
    };
    Some(DoubtfulPage { task, url, status })
}

impl DoubtfulPage<'_> {
    /// A site may answer a browser and nothing else, so the browser has the last word.
    pub fn require_loads_in(&self, browser: &mut dyn Device) -> Result<()> {
        browser.reset(self.task.site.clone())?;
        match self.task.open(browser, self.url)? {
            Ok(()) => Ok(()),
            Err(fault) => reject!("{fault}"),
        }
    }

    pub fn is_on_this_machine(&self) -> bool {
        is_loopback(self.url)
    }

    pub fn described(&self) -> String {
        let cause = match self.status {
            Some(status) => format!("HTTP {status}"),
            None => "no answer to this machine".into(),
        };
        self.task.cannot_open(self.url, &cause)
    }
}
