//! How an image reaches the model.

use crate::device::command_line::CommandLine;
use crate::device::spec::DeviceSpec;

#[derive(Clone, Debug, PartialEq)]
pub enum Delivery {
    /// We resize and encode the screenshot.
    OurPath,
    /// The user's command does. A setting is then only what it is asked for.
    Command(CommandLine),
    /// A server does. Its image goes to the model untouched, and clicks go back to it unconverted.
    Server,
}

impl Delivery {
    pub fn of(device: &DeviceSpec, through: Option<&CommandLine>) -> Self {
        match through {
            Some(command) => Self::Command(command.clone()),
            None if device.mcp.is_some() => Self::Server,
            None => Self::OurPath,
        }
    }
}
