//! The flags that choose a device and say how it is reached.

use std::net::{IpAddr, SocketAddr};
use std::path::PathBuf;

use clap::Args;

use super::flags::timeout;
use crate::device::DeviceAccess;
use crate::device::command_line::CommandLine;
use crate::device::spec::{Capture, DeviceSpec};

#[derive(Args)]
#[command(next_help_heading = "Device")]
pub struct AccessFlags {
    /// The Chromium, Chrome or Edge to run [default: one that is installed]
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
    let with_any_port = |ip: IpAddr| SocketAddr::new(ip, 0);
    match text.parse().or_else(|_| text.parse().map(with_any_port)) {
        Ok(address) if !address.ip().is_unspecified() => Ok(address),
        _ => Err("give the address that the phone is to open, as in 192.168.1.20"),
    }
}

impl AccessFlags {
    pub fn options(&self) -> anyhow::Result<DeviceAccess> {
        Ok(DeviceAccess {
            chromium: self.chromium.clone(),
            serve_on: self.serve_on,
            timeout: timeout("--tool-timeout", self.tool_timeout)?,
            pages: Default::default(),
        })
    }
}

#[derive(Args)]
#[command(next_help_heading = "Device")]
pub struct DeviceFlags {
    /// render, chromium, wda:URL or adb[:SERIAL] [default: render; chromium for an agent]
    #[arg(long, conflicts_with = "mcp")]
    capture: Option<Capture>,
    /// An MCP server's kind: playwright, chrome-devtools, mobile, phoneshell, computer-use, or a
    /// mapping file
    #[arg(long, requires = "server", value_name = "PRESET")]
    mcp: Option<String>,
    /// The MCP server's command, or the URL of one that is running; {edge} stands for a max edge
    #[arg(last = true, requires = "mcp")]
    server: Vec<String>,
    /// A command that shows {url} on the screen, as in 'chromium --kiosk {url}'; it may keep running
    #[arg(long, value_name = "COMMAND")]
    open: Option<CommandLine>,
    /// A command that captures the screen to {out} or to stdout, as in 'scrot -o {out}'
    #[arg(long, value_name = "COMMAND")]
    screenshot: Option<CommandLine>,
    /// A command that clicks at {x} and {y}, as in 'xdotool mousemove {x} {y} click 1'
    #[arg(long, value_name = "COMMAND")]
    click: Option<CommandLine>,
    /// A command that scrolls by {dx} and {dy}, at {x} and {y} or where the pointer is
    #[arg(long, value_name = "COMMAND")]
    scroll: Option<CommandLine>,
    #[command(flatten)]
    pub access: AccessFlags,
}

impl DeviceFlags {
    /// As it was written, and not yet resolved.
    pub fn choice(&self) -> optotype_base::error::Result<DeviceSpec> {
        let has_server = self.mcp.is_some();
        let server = has_server.then(|| CommandLine::new(self.server.clone()));
        Ok(DeviceSpec {
            capture: self.capture.clone(),
            mcp: self.mcp.clone(),
            server: server.transpose()?,
            open: self.open.clone(),
            screenshot: self.screenshot.clone(),
            click: self.click.clone(),
            scroll: self.scroll.clone(),
            ..DeviceSpec::default()
        })
    }
}

#[derive(Args)]
#[command(next_help_heading = "Path")]
pub struct ThroughFlag {
    /// Your own resize command in place of ours, as in 'python shrink.py {in} {out} {edge}';
    /// {quality} too
    #[arg(long, conflicts_with_all = ["mcp", "filter", "chroma"], value_name = "COMMAND")]
    pub through: Option<CommandLine>,
}
