//! Which device is used, and how it is reached.

use std::fmt;
use std::path::{Path, PathBuf};
use std::str::FromStr;

use optotype_base::error::{Error, Result, reject};
use optotype_base::stored_as_text;
use optotype_image::ImagePath;
use reqwest::Url;
use serde::{Deserialize, Serialize};

use super::command::CommandLine;
use super::mapping::Mapping;
use crate::editions::Edition;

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
        let (kind, rest) = text
            .trim()
            .split_once(':')
            .map_or((text.trim(), None), |(kind, rest)| (kind, Some(rest)));
        Ok(match (kind.to_lowercase().as_str(), rest) {
            ("render", None) => Self::Render,
            ("chromium", None) => Self::Chromium,
            ("mcp", None) => Self::Mcp,
            ("adb", serial) => Self::Adb(
                serial
                    .filter(|serial| !serial.is_empty())
                    .map(str::to_owned),
            ),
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
    /// What `mcp` named when the run was set up. Format 1 did not store it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub mapping: Option<Mapping>,
    pub server: Option<CommandLine>,
    /// Run before the device is started.
    pub setup: Option<CommandLine>,
    pub fresh_server: Option<bool>,
    /// The folder of the plan that named it, where its commands run.
    #[serde(skip)]
    pub folder: Option<PathBuf>,
}

impl DeviceSpec {
    pub fn is_default(&self) -> bool {
        *self == Self::default()
    }

    /// This, with `base` filling in what it leaves out. Naming another kind of device starts afresh.
    pub fn over(&self, base: &Self) -> Self {
        let base = if self.capture.is_some() {
            Self::default()
        } else {
            base.clone()
        };
        Self {
            capture: self
                .capture
                .clone()
                .or(base.capture.filter(|_| self.mcp.is_none())),
            mcp: self.mcp.clone().or(base.mcp),
            mapping: None,
            server: self.server.clone().or(base.server),
            setup: self.setup.clone().or(base.setup),
            fresh_server: self.fresh_server.or(base.fresh_server),
            folder: self.folder.clone().or(base.folder),
        }
    }

    pub fn capture(&self) -> Capture {
        if self.mcp.is_some() {
            Capture::Mcp
        } else {
            self.capture.clone().unwrap_or(Capture::Chromium)
        }
    }

    /// Checks it, and loads the mapping that it names.
    pub fn resolved(mut self, edition: Edition) -> Result<Self> {
        if self.mcp.is_some() != self.server.is_some() || self.capture == Some(Capture::Mcp) {
            reject!(
                "an MCP server needs both a mapping and its command, as in --mcp playwright -- npx @playwright/mcp"
            );
        }
        if self.mcp.is_some() && self.capture.is_some() {
            reject!("a device is either a `capture` or an `mcp` server; keep one");
        }
        let folder = self.folder.as_deref().unwrap_or(Path::new(""));
        self.mapping = self
            .mcp
            .as_deref()
            .map(|name| Mapping::load(name, folder, edition))
            .transpose()?;
        Ok(self)
    }

    /// The size limit that a server's own flags ask for.
    pub fn asked(&self) -> Option<ImagePath> {
        self.mapping.as_ref()?.asked_by(self.server.as_ref()?)
    }

    pub fn mentions_edge(&self) -> bool {
        self.server
            .iter()
            .chain(&self.setup)
            .any(|command| command.mentions("edge"))
    }

    /// Whether there is a way to tell the server a max edge.
    pub fn takes_edge(&self) -> bool {
        let mapping_takes_edge = self.mapping.as_ref().is_some_and(Mapping::takes_edge);
        self.mentions_edge() || (self.asked().is_none() && mapping_takes_edge)
    }
}
