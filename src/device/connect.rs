//! Starts or reaches the device that a [`DeviceSpec`] names.

use std::net::SocketAddr;
use std::path::PathBuf;
use std::time::Duration;

use optotype_base::error::{Result, reject};
use optotype_chart::screen::Screen;

use super::command::run_command;
use crate::device::adb::Adb;
use crate::device::mcp::Mcp;
use crate::device::pages::{LOOPBACK, Server};
use crate::device::remote::{Driver, Remote};
use crate::device::wda::Wda;
use crate::device::{Chromium, Device};
use crate::schema::command::CommandLine;
use crate::schema::device::{Capture, DeviceSpec};

/// None of it is stored, and all of it may change when a run resumes.
#[derive(Clone, Debug)]
pub struct DeviceAccess {
    pub chromium: Option<PathBuf>,
    /// Where pages are served for a device that cannot reach loopback.
    pub serve_on: Option<SocketAddr>,
    pub timeout: Duration,
}

/// A phone has its own screen, and so has a server that is given none.
pub fn connect(
    spec: &DeviceSpec,
    screen: Option<Screen>,
    edge: Option<u32>,
    reach: &DeviceAccess,
) -> Result<Box<dyn Device>> {
    let folder = spec.folder.as_deref();
    let ready = |command: &CommandLine| {
        let filled = command.filled(&[("edge", edge.map(|edge| edge.to_string()))])?;
        if folder.is_some() {
            filled.with_environment()
        } else {
            Ok(filled)
        }
    };
    if let Some(setup) = &spec.setup {
        run_command(&ready(setup)?, folder, reach.timeout)?;
    }
    let pages = || Server::start(reach.serve_on.unwrap_or(LOOPBACK), true);
    let (driver, pages): (Box<dyn Driver>, _) = match (
        spec.capture(),
        spec.mapping.clone().zip(spec.server.as_ref()),
    ) {
        (_, Some((mapping, server))) => (
            Box::new(Mcp::start(
                mapping,
                &ready(server)?,
                folder,
                screen,
                edge,
                reach.timeout,
            )?),
            pages()?,
        ),
        (Capture::Wda(url), _) => (Box::new(Wda::connect(url, reach.timeout)?), pages()?),
        (Capture::Adb(serial), _) => {
            let pages = pages()?;
            let forwarded = pages
                .address
                .ip()
                .is_loopback()
                .then_some(pages.address.port());
            (
                Box::new(Adb::connect(serial, forwarded, reach.timeout)?),
                pages,
            )
        }
        (Capture::Chromium, _) => {
            return Ok(Box::new(Chromium::launch(
                screen.unwrap_or_default(),
                reach.chromium.as_deref(),
            )?));
        }
        _ => reject!(
            "`render` draws charts and cannot show a page; capture with chromium, wda:URL or adb"
        ),
    };
    Ok(Box::new(Remote::new(driver, pages)))
}
