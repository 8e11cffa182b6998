//! Which device shows the pages.

use optotype_base::error::Result;

use crate::device::command_line::CommandLine;
use crate::device::spec::{Capture, DeviceSpec};
use crate::editions::Edition;

#[derive(Clone, Debug, Default)]
pub struct DeviceChoice {
    pub capture: Option<Capture>,
    /// A preset, or a mapping file.
    pub mcp: Option<String>,
    pub server: Option<CommandLine>,
    pub open: Option<CommandLine>,
    pub screenshot: Option<CommandLine>,
    pub click: Option<CommandLine>,
    pub scroll: Option<CommandLine>,
}

impl DeviceChoice {
    /// With nothing chosen, it is Chromium.
    pub fn for_pages(&self, edition: Edition) -> Result<DeviceSpec> {
        let spec = DeviceSpec {
            capture: self.capture.clone(),
            mcp: self.mcp.clone(),
            server: self.server.clone(),
            open: self.open.clone(),
            screenshot: self.screenshot.clone(),
            click: self.click.clone(),
            scroll: self.scroll.clone(),
            ..DeviceSpec::default()
        };
        spec.resolved(edition)
    }

    /// With nothing chosen, we draw the charts ourselves.
    pub fn for_charts(&self, edition: Edition) -> Result<DeviceSpec> {
        let mut spec = self.for_pages(edition)?;
        if spec.is_default() {
            spec.capture = Some(Capture::Render);
        }
        Ok(spec)
    }
}
