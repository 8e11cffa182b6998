//! Starts each arm's device when its turn comes.

use optotype_base::error::Result;
use optotype_chart::screen::Screen;

use super::connector::Connector;
use crate::agent::arm::Arm;
use crate::device::Device;
use crate::device::spec::DeviceSpec;
use crate::stack::delivery::Delivery;

/// One device runs at a time, since arms may share a phone or a settings file.
pub struct Devices<'a> {
    pub connector: &'a dyn Connector,
    screen: Option<Screen>,
    running: Option<RunningDevice>,
}

struct RunningDevice {
    spec: DeviceSpec,
    max_edge: Option<u32>,
    device: Box<dyn Device>,
}

impl<'a> Devices<'a> {
    pub fn new(connector: &'a dyn Connector, screen: Option<Screen>) -> Self {
        Self {
            connector,
            screen,
            running: None,
        }
    }

    pub fn for_arm(&mut self, arm: &Arm) -> Result<&mut dyn Device> {
        let max_edge = edge_told_to_device(arm);
        let running = match self.running.take() {
            Some(running) if running.spec == arm.device && running.max_edge == max_edge => running,
            other => {
                // It must have ended before the next one starts.
                drop(other);
                RunningDevice {
                    spec: arm.device.clone(),
                    max_edge,
                    device: self.connector.device(&arm.device, self.screen, max_edge)?,
                }
            }
        };
        Ok(&mut *self.running.insert(running).device)
    }

    pub fn stop(&mut self) {
        self.running = None;
    }
}

/// Only a server or a setup command can be told one. Other devices serve every edge alike.
fn edge_told_to_device(arm: &Arm) -> Option<u32> {
    if arm.delivery() == Delivery::Server || arm.device.setup.is_some() {
        arm.path?.max_edge
    } else {
        None
    }
}
