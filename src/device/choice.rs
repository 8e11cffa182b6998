//! Which device is used, and how it is reached.

use std::fmt;
use std::net::SocketAddr;
use std::path::{Path, PathBuf};
use std::str::FromStr;
use std::time::Duration;

use reqwest::Url;
use serde::{Deserialize, Serialize};

use super::adb::Adb;
use super::mcp::{Mapping, Mcp};
use super::pages::{LOOPBACK, Server};
use super::remote::{Driver, Remote};
use super::wda::Wda;
use super::{Chromium, CommandLine, Device};
use optotype_base::error::{Error, Result, reject};
use optotype_image::ImagePath;
use optotype_base::stored_as_text;
use optotype_chart::screen::Screen;

/// What turns a page into pixels.
#[derive(Clone, Debug, PartialEq)]
pub enum Capture {
    Render,
    Chromium,
    Wda(Url),
    Adb(Option<String>),
    /// An MCP server, which is chosen by its mapping.
    Mcp,
}

impl FromStr for Capture {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let (kind, rest) = text.trim().split_once(':').map_or((text.trim(), None), |(kind, rest)| (kind, Some(rest)));
        Ok(match (kind.to_lowercase().as_str(), rest) {
            ("render", None) => Self::Render,
            ("chromium", None) => Self::Chromium,
            ("mcp", None) => Self::Mcp,
            ("adb", serial) => Self::Adb(serial.filter(|serial| !serial.is_empty()).map(str::to_owned)),
            ("wda", address) => match address.and_then(|address| Url::parse(address).ok()) {
                Some(url) if matches!(url.scheme(), "http" | "https") => Self::Wda(url),
                _ => reject!("give WebDriverAgent's address, as in wda:http://127.0.0.1:8100"),
            },
            _ => reject!("`{text}` is not one of: render, chromium, wda:URL, adb, adb:SERIAL"),
        })
    }
}

impl fmt::Display for Capture {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Render => f.write_str("render"),
            Self::Chromium => f.write_str("chromium"),
            Self::Mcp => f.write_str("mcp"),
            // The rest of an address may hold a key.
            Self::Wda(url) => write!(f, "wda:{}", url.origin().ascii_serialization()),
            Self::Adb(None) => f.write_str("adb"),
            Self::Adb(Some(serial)) => write!(f, "adb:{serial}"),
        }
    }
}

stored_as_text!(Capture);

/// Everything about a device that can change a result. With nothing set, it is Chromium.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct DeviceSpec {
    pub capture: Option<Capture>,
    /// A preset, or a mapping file.
    pub mcp: Option<String>,
    pub server: Option<CommandLine>,
    /// Run before the device is started.
    pub setup: Option<CommandLine>,
    pub fresh_server: Option<bool>,
    /// The folder of the plan that named it, where its commands run.
    #[serde(skip)]
    pub folder: Option<PathBuf>,
}

/// None of it is stored, and all of it may change when a run resumes.
#[derive(Clone, Debug)]
pub struct Reach {
    pub chromium: Option<PathBuf>,
    /// Where pages are served for a device that cannot reach loopback.
    pub serve_on: Option<SocketAddr>,
    pub timeout: Duration,
}

impl DeviceSpec {
    pub fn is_default(&self) -> bool {
        *self == Self::default()
    }

    /// This, with `base` filling in what it leaves out. Naming another kind of device starts afresh.
    pub fn over(&self, base: &Self) -> Self {
        let base = if self.capture.is_some() { Self::default() } else { base.clone() };
        Self {
            capture: self.capture.clone().or(base.capture.filter(|_| self.mcp.is_none())),
            mcp: self.mcp.clone().or(base.mcp),
            server: self.server.clone().or(base.server),
            setup: self.setup.clone().or(base.setup),
            fresh_server: self.fresh_server.or(base.fresh_server),
            folder: self.folder.clone().or(base.folder),
        }
    }

    pub fn capture(&self) -> Capture {
        if self.mcp.is_some() { Capture::Mcp } else { self.capture.clone().unwrap_or(Capture::Chromium) }
    }

    pub fn mapping(&self) -> Result<Option<Mapping>> {
        self.mcp.as_deref().map(|name| Mapping::load(name, self.folder.as_deref().unwrap_or(Path::new("")))).transpose()
    }

    pub fn validate(&self) -> Result<()> {
        if self.mcp.is_some() != self.server.is_some() || self.capture == Some(Capture::Mcp) {
            reject!(
                "an MCP server needs both a mapping and its command, as in --mcp playwright -- npx @playwright/mcp"
            );
        }
        if self.mcp.is_some() && self.capture.is_some() {
            reject!("a device is either a `capture` or an `mcp` server; keep one");
        }
        self.mapping().map(drop)
    }

    /// The size limit that a server's own flags ask for.
    pub fn asked(&self) -> Result<Option<ImagePath>> {
        Ok(self.mapping()?.zip(self.server.as_ref()).and_then(|(mapping, server)| mapping.asked_by(server)))
    }

    pub fn mentions_edge(&self) -> bool {
        self.server.iter().chain(&self.setup).any(|command| command.mentions("edge"))
    }

    /// Whether there is a way to tell the server a max edge.
    pub fn takes_edge(&self) -> Result<bool> {
        Ok(self.mentions_edge()
            || (self.asked()?.is_none() && self.mapping()?.is_some_and(|mapping| mapping.takes_edge())))
    }

    /// A phone has its own screen, and so has a server that is given none.
    pub fn connect(&self, screen: Option<Screen>, edge: Option<u32>, reach: &Reach) -> Result<Box<dyn Device>> {
        let folder = self.folder.as_deref();
        let ready = |command: &CommandLine| {
            let filled = command.filled(&[("edge", edge.map(|edge| edge.to_string()))])?;
            if folder.is_some() { filled.with_environment() } else { Ok(filled) }
        };
        if let Some(setup) = &self.setup {
            ready(setup)?.run(folder, reach.timeout)?;
        }
        let pages = || Server::start(reach.serve_on.unwrap_or(LOOPBACK), true);
        let (driver, pages): (Box<dyn Driver>, _) = match (self.capture(), self.mapping()?.zip(self.server.as_ref())) {
            (_, Some((mapping, server))) => {
                (Box::new(Mcp::start(mapping, &ready(server)?, folder, screen, edge, reach.timeout)?), pages()?)
            }
            (Capture::Wda(url), _) => (Box::new(Wda::connect(url, reach.timeout)?), pages()?),
            (Capture::Adb(serial), _) => {
                let pages = pages()?;
                let forwarded = pages.address.ip().is_loopback().then_some(pages.address.port());
                (Box::new(Adb::connect(serial, forwarded, reach.timeout)?), pages)
            }
            (Capture::Chromium, _) => {
                return Ok(Box::new(Chromium::launch(screen.unwrap_or_default(), reach.chromium.as_deref())?));
            }
            _ => reject!("`render` draws charts and cannot show a page; capture with chromium, wda:URL or adb"),
        };
        Ok(Box::new(Remote::new(driver, pages)))
    }
}
