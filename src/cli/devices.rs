//! The flags that choose a device and say how it is reached.

use std::net::{IpAddr, SocketAddr};
use std::path::PathBuf;
use std::time::Duration;

use anyhow::ensure;
use clap::Args;
use optotype_image::ImagePath;

use crate::cli::options::PathFlags;
use crate::device::DeviceAccess;
use crate::schema::command::CommandLine;
use crate::schema::device::{Capture, DeviceSpec};

#[derive(Args)]
#[command(next_help_heading = "Device")]
pub struct AccessFlags {
    /// The Chromium or Chrome to run [default: found on PATH]
    #[arg(long, env = "OPTOTYPE_CHROMIUM", value_name = "PROGRAM")]
    chromium: Option<PathBuf>,
    /// Serve pages to the network on this address of this machine, for a phone [default: loopback]
    #[arg(long, value_name = "IP[:PORT]", value_parser = address)]
    serve_on: Option<SocketAddr>,
    /// Seconds to wait for a server, a phone or a command
    #[arg(long, default_value_t = 30.0, value_name = "SECONDS")]
    tool_timeout: f64,
}

fn address(text: &str) -> Result<SocketAddr, &'static str> {
    let address = text
        .parse()
        .or_else(|_| text.parse::<IpAddr>().map(|ip| SocketAddr::new(ip, 0)));
    address
        .ok()
        .filter(|address| !address.ip().is_unspecified())
        .ok_or("give the address that the phone is to open, as in 192.168.1.20")
}

impl AccessFlags {
    pub fn options(&self) -> anyhow::Result<DeviceAccess> {
        ensure!(
            (0.01..=86_400.0).contains(&self.tool_timeout),
            "--tool-timeout must be from 0.01 to 86400 seconds"
        );
        Ok(DeviceAccess {
            chromium: self.chromium.clone(),
            serve_on: self.serve_on,
            timeout: Duration::from_secs_f64(self.tool_timeout),
        })
    }
}

#[derive(Args)]
#[command(next_help_heading = "Device")]
pub struct DeviceFlags {
    /// render, chromium, wda:URL or adb[:SERIAL] [default: render; chromium for an agent]
    #[arg(long, conflicts_with = "mcp")]
    capture: Option<Capture>,
    /// An MCP server's kind: playwright, chrome-devtools, mobile, phoneshell, or a mapping file
    #[arg(long, requires = "server", value_name = "PRESET")]
    mcp: Option<String>,
    /// The MCP server's command; {edge} stands for a max edge
    #[arg(last = true, requires = "mcp")]
    server: Vec<String>,
    #[command(flatten)]
    pub access: AccessFlags,
}

impl DeviceFlags {
    pub fn spec(&self, usual: Option<Capture>) -> anyhow::Result<DeviceSpec> {
        let spec = DeviceSpec {
            capture: self
                .capture
                .clone()
                .or(usual.filter(|_| self.mcp.is_none())),
            mcp: self.mcp.clone(),
            server: self
                .mcp
                .as_ref()
                .map(|_| CommandLine::new(self.server.clone()))
                .transpose()?,
            ..DeviceSpec::default()
        };
        Ok(spec.resolved(crate::editions::Edition::newest())?)
    }
}

/// The sizes that a server is asked for. `usual_edges` apply if it can be told one and none is given.
pub fn asked_of_server(
    spec: &DeviceSpec,
    flags: &PathFlags,
    usual_edges: &[u32],
) -> anyhow::Result<Vec<ImagePath>> {
    ensure!(
        !flags.shapes_encoding() && !flags.sets_format(),
        "a server encodes its own screenshots; set that in its own flags"
    );
    let takes_edge = spec.takes_edge();
    let asked = match spec.asked() {
        Some(asked) if !flags.limits_size() && !takes_edge => vec![asked],
        _ => flags.settings(if takes_edge { usual_edges } else { &[] })?,
    };
    ensure!(
        takes_edge || asked.len() == 1,
        "this server cannot be told a size; put {{edge}} in its command, or give one limit"
    );
    Ok(asked)
}

#[derive(Args)]
#[command(next_help_heading = "Path")]
pub struct ThroughFlag {
    /// Your own resize command in place of ours, as in 'python shrink.py {in} {out} {edge}'; {quality} too
    #[arg(long, conflicts_with_all = ["mcp", "filter", "chroma"], value_name = "COMMAND")]
    pub through: Option<CommandLine>,
}

impl DeviceFlags {
    pub fn choice(&self) -> anyhow::Result<crate::run::options::DeviceChoice> {
        let server = self
            .mcp
            .as_ref()
            .map(|_| CommandLine::new(self.server.clone()))
            .transpose()?;
        Ok(crate::run::options::DeviceChoice {
            capture: self.capture.clone(),
            mcp: self.mcp.clone(),
            server,
        })
    }
}
