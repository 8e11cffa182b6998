//! The `Device` seam: a screen that can be shown pages, looked at and acted on.

mod adb;
mod chromium;
mod command;
mod connect;
mod desktop;
mod dialog;
mod driver;
mod element;
mod mcp;
mod opener;
pub mod pages;
mod process;
mod remarks;
mod remote;
mod remote_wait;
mod screenshot;
#[cfg(test)]
pub mod scripted;
mod seam;
mod waiting;
mod wda;

pub use chromium::{Chromium, Place, Target, Text, Visitor, Writing};
pub use command::{command_for, run_command};
pub use connect::{DeviceAccess, connect};
pub use dialog::{Dialog, DialogKind, DialogRule};
pub use element::{Element, MOST_CHARACTERS, MOST_ELEMENTS};
pub use pages::{SITE, Site};
pub use process::{Process, ScratchFolder, Tail, end_all_processes};
pub use remarks::{Notice, Refusal};
pub use screenshot::{Claim, Screenshot};
pub use seam::{Abilities, Attempted, Device, Responses, View};
