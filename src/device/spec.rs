//! Which device is used, and how it is reached.

use std::fmt;
use std::path::{Path, PathBuf};
use std::str::FromStr;

use optotype_base::error::{Error, Result, reject};
use optotype_base::stored_as_text;
use optotype_image::ImagePath;
use reqwest::Url;
use serde::de::Error as _;
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use super::command_line::CommandLine;
use super::gesture::{DRAG, PLACE};
use super::mapping::Mapping;
use crate::editions::Edition;
use crate::secrets::remember_addresses_in;

const MAPPING_IS_NO_SETTING: &str = "a plan's device cannot have a `mapping` key; \
     put the mapping in a file of its own, and name it with mcp = 'FILE'";

/// What turns a page into pixels.
#[derive(Clone, Debug, PartialEq)]
pub enum Capture {
    Render,
    Chromium,
    Wda(Url),
    Adb(Option<String>),
    /// An MCP server, which is chosen by its mapping.
    Mcp,
    /// Any screen, which is chosen by the command that captures it.
    Commands,
}

impl FromStr for Capture {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        remember_addresses_in(text);
        let (kind, rest) = match text.trim().split_once(':') {
            Some((kind, rest)) => (kind, Some(rest)),
            None => (text.trim(), None),
        };
        Ok(match (kind.to_lowercase().as_str(), rest) {
            ("render", None) => Self::Render,
            ("chromium", None) => Self::Chromium,
            ("mcp", None) => Self::Mcp,
            ("commands", None) => Self::Commands,
            ("adb", None | Some("")) => Self::Adb(None),
            ("adb", Some(serial)) => Self::Adb(Some(serial.into())),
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
            Self::Commands => f.write_str("commands"),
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
    #[serde(
        skip_serializing_if = "Option::is_none",
        serialize_with = "store_mapping",
        deserialize_with = "read_stored_mapping"
    )]
    pub mapping: Option<Mapping>,
    pub server: Option<CommandLine>,
    /// Run before the device is started.
    pub setup: Option<CommandLine>,
    pub fresh_server: Option<bool>,
    /// Opens a page, for a `screenshot` command or a server.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub open: Option<CommandLine>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub screenshot: Option<CommandLine>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub click: Option<CommandLine>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub scroll: Option<CommandLine>,
    #[serde(skip)]
    pub gestures: GestureCommands,
    /// The folder of the plan that named it, where its commands run.
    #[serde(skip)]
    pub folder: Option<PathBuf>,
}

/// A desktop's commands for what only `check` asks of it.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct GestureCommands {
    pub double_click: Option<CommandLine>,
    pub move_to: Option<CommandLine>,
    pub drag: Option<CommandLine>,
    pub zoom: Option<CommandLine>,
}

fn store_mapping<S: Serializer>(mapping: &Option<Mapping>, to: S) -> Result<S::Ok, S::Error> {
    mapping.as_ref().map(Mapping::masked).serialize(to)
}

/// What is not a whole mapping was most likely written in a plan, in mistake for `mcp`.
fn read_stored_mapping<'de, D: Deserializer<'de>>(from: D) -> Result<Option<Mapping>, D::Error> {
    Option::deserialize(from).map_err(|cause| {
        let cause = cause.to_string();
        D::Error::custom(format!("{MAPPING_IS_NO_SETTING} ({})", cause.trim_end()))
    })
}

impl DeviceSpec {
    pub fn is_default(&self) -> bool {
        *self == Self::default()
    }

    /// This, with `base` filling in what it leaves out. Naming another kind of device starts
    /// afresh.
    pub fn over(&self, base: &Self) -> Self {
        // Wherever a plan wrote one, it is kept for `resolved` to refuse.
        let mapping = self.mapping.clone().or(base.mapping.clone());
        let mut base = base.clone();
        if self.capture.is_some() {
            base = Self::default();
        }
        if self.mcp.is_some() {
            base.capture = None;
            (base.screenshot, base.click, base.scroll) = (None, None, None);
        }
        if self.screenshot.is_some() {
            (base.capture, base.mcp, base.server) = (None, None, None);
        }
        Self {
            capture: self.capture.clone().or(base.capture),
            mcp: self.mcp.clone().or(base.mcp),
            mapping,
            server: self.server.clone().or(base.server),
            setup: self.setup.clone().or(base.setup),
            fresh_server: self.fresh_server.or(base.fresh_server),
            open: self.open.clone().or(base.open),
            screenshot: self.screenshot.clone().or(base.screenshot),
            click: self.click.clone().or(base.click),
            scroll: self.scroll.clone().or(base.scroll),
            gestures: self.gestures.clone(),
            folder: self.folder.clone().or(base.folder),
        }
    }

    pub fn capture(&self) -> Capture {
        if self.mcp.is_some() {
            Capture::Mcp
        } else if self.screenshot.is_some() {
            Capture::Commands
        } else {
            self.capture.clone().unwrap_or(Capture::Chromium)
        }
    }

    /// Checks what a plan or the flags gave, and loads the mapping that it names.
    pub fn resolved(mut self, edition: Edition) -> Result<Self> {
        if self.mapping.is_some() {
            reject!("{MAPPING_IS_NO_SETTING}");
        }
        if self.mcp.is_some() != self.server.is_some() || self.capture == Some(Capture::Mcp) {
            reject!(
                "an MCP server needs both a mapping and its command, \
                 as in --mcp playwright -- npx @playwright/mcp"
            );
        }
        if self.mcp.is_some() && self.capture.is_some() {
            reject!("a device is either a `capture` or an `mcp` server; keep one");
        }
        self.check_commands()?;
        if let Some(server) = &self.server
            && !server.mentions("edge")
            && self.folder.is_none()
        {
            // A plan's may hold variables, which are filled in only when it runs.
            server.address()?;
        }
        if let Some(name) = &self.mcp {
            let folder = self.folder.as_deref().unwrap_or(Path::new(""));
            let mapping = Mapping::load(name, folder, edition)?;
            if mapping.tools.open.is_none() && self.open.is_none() {
                reject!(
                    "`{name}` has no tool that opens a page; give a command that does, \
                     as in --open 'chromium --kiosk {{url}}'"
                );
            }
            self.mapping = Some(mapping);
        }
        Ok(self)
    }

    /// Resolved. With nothing chosen, we draw the charts ourselves.
    pub fn for_charts(&self, edition: Edition) -> Result<Self> {
        let mut spec = self.clone().resolved(edition)?;
        if spec.is_default() {
            spec.capture = Some(Capture::Render);
        }
        Ok(spec)
    }

    fn check_commands(&self) -> Result<()> {
        let acts = self.click.is_some() || self.scroll.is_some();
        let is_incomplete = match self.screenshot {
            Some(_) => self.open.is_none(),
            None => acts || (self.open.is_some() && self.mcp.is_none()),
        };
        if is_incomplete || self.capture == Some(Capture::Commands) {
            reject!(
                "a screen that is driven by commands needs both `open` and `screenshot`, \
                 as in --open 'chromium --kiosk {{url}}' --screenshot 'scrot -o {{out}}'"
            );
        }
        if self.screenshot.is_some() && (self.capture.is_some() || self.mcp.is_some()) {
            reject!("a `screenshot` command is a device of its own; remove `capture` or `mcp`");
        }
        let needs = [
            ("open", &self.open, &["url"][..]),
            ("click", &self.click, PLACE),
            ("double-click", &self.gestures.double_click, PLACE),
            ("move", &self.gestures.move_to, PLACE),
            ("drag", &self.gestures.drag, DRAG),
            ("zoom", &self.gestures.zoom, PLACE),
        ];
        for (name, line, placeholders) in needs {
            if let Some(line) = line
                && let Some(missing) = placeholders.iter().find(|it| !line.mentions(it))
            {
                reject!("the `{name}` command lacks {{{missing}}}; put it in");
            }
        }
        Ok(())
    }

    /// Whether it is started again for each trial, which gives a server a new browser and our
    /// pages a new origin. Our own browser needs no such help, and a desktop would gain a window.
    pub fn is_fresh_for_each_trial(&self) -> bool {
        let keeps_state = self.capture() != Capture::Chromium && self.open.is_none();
        self.fresh_server.unwrap_or(keeps_state)
    }

    pub fn moves_the_mouse(&self) -> bool {
        let server_clicks = |mapping: &Mapping| mapping.tools.click.is_some();
        let acts = self.click.is_some() || self.scroll.is_some();
        self.open.is_some() && (acts || self.mapping.as_ref().is_some_and(server_clicks))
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
        let is_running = self.server.as_ref().is_some_and(CommandLine::is_address);
        let mapping_takes_edge = self.mapping.as_ref().is_some_and(|mapping| {
            mapping.tool_takes_edge() || (mapping.has_size_flags() && !is_running)
        });
        self.mentions_edge() || (self.asked().is_none() && mapping_takes_edge)
    }
}

#[cfg(test)]
mod tests {
    use optotype_base::format::MAPPING;
    use serde_json::json;

    use super::*;

    const WITH_KEYS: &str = r#"
        environment = ["API_KEY=hidden1", "DB=pg://me:hidden2@host", "KEYBOARD_LAYOUT=dvorak"]
        text = { url = 'token: (.+)' }

        [tools]
        enter = { tool = "press", arguments = { key = "Enter", sortKey = "name" } }
        swipe = { tool = "press", arguments = { key = "{key}", token = "{dx}" } }
        screenshot = { tool = "look", arguments = { flags = ["--token", "hidden3"] } }

        [tools.open]
        tool = "go"

        [tools.open.arguments]
        url = "{url}?api_key=hidden4"
        apiKey = "hidden5"
        key = "hidden6a7b8c9d0"
        passcode = 424242
        headers = { Authorization = "Bearer hidden7" }
        credentials = [{ value = "hidden8" }]
    "#;

    fn with_mapping(mapping: Mapping) -> DeviceSpec {
        DeviceSpec {
            mapping: Some(mapping),
            ..DeviceSpec::default()
        }
    }

    #[test]
    fn a_mapping_is_stored_with_its_settings_and_without_its_keys() {
        let stored = json!(with_mapping(MAPPING.parse_toml(WITH_KEYS).unwrap()));
        assert!(!stored.to_string().contains("hidden"), "{stored:#}");
        let mapping = &stored["mapping"];
        assert_eq!(
            mapping["environment"],
            json!(["API_KEY=***", "DB=pg://***@host", "KEYBOARD_LAYOUT=dvorak"])
        );
        assert_eq!(mapping["text"]["url"], "token: (.+)");
        let arguments = |tool: &str| mapping["tools"][tool]["arguments"].clone();
        assert_eq!(arguments("open")["passcode"], "***");
        assert_eq!(
            arguments("enter"),
            json!({"key": "Enter", "sortKey": "name"})
        );
        assert_eq!(arguments("swipe"), json!({"key": "{key}", "token": "{dx}"}));
    }

    #[test]
    fn a_masked_mapping_is_read_and_stored_again_unchanged() {
        let mut stored = json!(with_mapping(MAPPING.parse_toml(WITH_KEYS).unwrap()));
        stored["mapping"]["tools"]["open"]["arguments"]["password"] = json!(null);
        assert_eq!(json!(DeviceSpec::deserialize(&stored).unwrap()), stored);
        let absent = DeviceSpec::deserialize(json!({"mapping": null})).unwrap();
        assert!(absent.is_default());
    }

    #[test]
    fn every_preset_is_stored_whole() {
        for (name, _) in Edition::FIRST.presets.servers {
            let spec = with_mapping(Mapping::load(name, Path::new(""), Edition::FIRST).unwrap());
            assert_eq!(DeviceSpec::deserialize(json!(spec)).unwrap(), spec);
        }
    }
}
