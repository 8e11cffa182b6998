//! Where an agent's models and devices come from.

use optotype_base::error::Result;
use optotype_chart::screen::Screen;

use crate::device::spec::DeviceSpec;
use crate::device::{Device, DeviceAccess};
use crate::editions::Edition;
use crate::model::spec::ModelSpec;
use crate::model::{Model, Transport};
use crate::{device, model};

/// A test implements this to run a workflow on a model and a device of its own.
pub trait Connector {
    /// Called once for each distinct model.
    fn model(&self, spec: &ModelSpec, edition: Edition) -> Result<Box<dyn Model>>;

    /// Called before the first trial, and again whenever the device has to be started afresh.
    fn device(
        &self,
        spec: &DeviceSpec,
        screen: Option<Screen>,
        max_edge: Option<u32>,
    ) -> Result<Box<dyn Device>>;
}

/// Reaches the models and devices that the specs name.
pub struct RealConnector<'a> {
    pub transport: &'a Transport,
    pub access: &'a DeviceAccess,
}

impl Connector for RealConnector<'_> {
    fn model(&self, spec: &ModelSpec, edition: Edition) -> Result<Box<dyn Model>> {
        model::connect(spec, edition, self.transport)
    }

    fn device(
        &self,
        spec: &DeviceSpec,
        screen: Option<Screen>,
        max_edge: Option<u32>,
    ) -> Result<Box<dyn Device>> {
        device::connect(spec, screen, max_edge, self.access)
    }
}
