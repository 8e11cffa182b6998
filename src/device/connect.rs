//! Starts or reaches the device that a [`DeviceSpec`] names.

use std::net::SocketAddr;
use std::path::{Path, PathBuf};
use std::time::Duration;

use optotype_base::error::{Result, reject};
use optotype_chart::screen::Screen;

use super::adb::Adb;
use super::chromium::{Chromium, PageAccess};
use super::command::run_command;
use super::command_line::CommandLine;
use super::desktop::Desktop;
use super::mapping::Mapping;
use super::mcp::Mcp;
use super::opener::Opener;
use super::pages::{LOOPBACK, Server};
use super::remote::Remote;
use super::seam::Device;
use super::spec::{Capture, DeviceSpec};
use super::wda::Wda;

/// None of it is stored, and all of it may change when a run resumes.
#[derive(Clone, Debug)]
pub struct DeviceAccess {
    pub chromium: Option<PathBuf>,
    /// Where pages are served for a device that cannot reach loopback.
    pub serve_on: Option<SocketAddr>,
    pub timeout: Duration,
    pub pages: PageAccess,
}

impl DeviceAccess {
    fn serve_pages(&self) -> Result<Server> {
        Server::start(self.serve_on.unwrap_or(LOOPBACK), true)
    }
}

/// A phone has its own screen, and so has a server that is given none.
pub fn connect(
    spec: &DeviceSpec,
    screen: Option<Screen>,
    edge: Option<u32>,
    access: &DeviceAccess,
) -> Result<Box<dyn Device>> {
    let folder = spec.folder.as_deref();
    let timeout = access.timeout;
    if let Some(setup) = &spec.setup {
        run_command(&ready_to_run(setup, spec, edge)?, folder, timeout)?;
    }
    let ready = |line: &Option<CommandLine>| {
        let line = line.as_ref();
        line.map(|line| ready_to_run(line, spec, edge)).transpose()
    };
    let opener = ready(&spec.open)?.map(|line| Opener::new(line, spec.folder.clone(), timeout));
    if let Some(screenshot) = ready(&spec.screenshot)? {
        let mut desktop = Desktop {
            screenshot,
            click: ready(&spec.click)?,
            scroll: ready(&spec.scroll)?,
            gestures: spec.gestures.clone(),
            folder: spec.folder.clone(),
            timeout,
            screen: screen.unwrap_or_default(),
        };
        if screen.is_none() {
            desktop.screen = desktop.screen_in_pixels()?;
        }
        return Ok(Box::new(
            Remote::new(desktop, access.serve_pages()?).opening_with(opener),
        ));
    }
    if let Some(mapping) = &spec.mapping
        && let Some(server) = &spec.server
    {
        let mut server = ready_to_run(server, spec, edge)?;
        if spec.is_fresh_for_each_trial() {
            server = isolated(server, mapping, folder)?;
        }
        let mut mapping = mapping.clone();
        if opener.is_some() {
            mapping.tools.open = None;
            mapping.whole_screen = true;
        }
        let mcp = Mcp::start(mapping, &server, folder, screen, edge, timeout)?;
        return Ok(Box::new(
            Remote::new(mcp, access.serve_pages()?).opening_with(opener),
        ));
    }
    match spec.capture() {
        Capture::Chromium => {
            let browser = Chromium::launch(screen.unwrap_or_default(), access.chromium.as_deref())?;
            Ok(Box::new(browser))
        }
        Capture::Wda(url) => {
            let wda = Wda::connect(url, timeout)?;
            Ok(Box::new(Remote::new(wda, access.serve_pages()?)))
        }
        Capture::Adb(serial) => {
            let pages = access.serve_pages()?;
            let needs_forwarding = pages.address.ip().is_loopback();
            let port = needs_forwarding.then_some(pages.address.port());
            let adb = Adb::connect(serial, port, timeout)?;
            Ok(Box::new(Remote::new(adb, pages)))
        }
        Capture::Render | Capture::Mcp | Capture::Commands => reject!(
            "`render` draws charts and cannot show a page; capture with chromium, wda:URL or adb"
        ),
    }
}

/// Left to itself, a browser server keeps one profile, and its cookies, from start to start.
fn isolated(server: CommandLine, mapping: &Mapping, folder: Option<&Path>) -> Result<CommandLine> {
    let Some(isolation) = &mapping.isolation else {
        return Ok(server);
    };
    let variables = std::env::vars_os().filter_map(|(name, _)| name.into_string().ok());
    let words = server.words().iter();
    let files = words
        .clone()
        .filter_map(|word| configuration_named_by(word, folder));
    let mut settings = variables.chain(words.cloned()).chain(files);
    if server.is_address() || settings.any(|word| isolation.unless.0.is_match(&word)) {
        return Ok(server);
    }
    CommandLine::new([server.words(), std::slice::from_ref(&isolation.flag)].concat())
}

/// The text of the file, for a word such as `--config=browser.json`.
fn configuration_named_by(word: &str, folder: Option<&Path>) -> Option<String> {
    let name = word.rsplit('=').next()?;
    if !name.ends_with(".json") && !name.ends_with(".ini") {
        return None;
    }
    std::fs::read_to_string(folder.unwrap_or(Path::new("")).join(name)).ok()
}

/// Only a plan's commands take variables from the environment: a shell has filled in the flags'.
fn ready_to_run(line: &CommandLine, spec: &DeviceSpec, edge: Option<u32>) -> Result<CommandLine> {
    let filled = line.filled(&[("edge", edge.map(|edge| edge.to_string()))])?;
    if spec.folder.is_some() {
        filled.with_environment()
    } else {
        Ok(filled)
    }
}
