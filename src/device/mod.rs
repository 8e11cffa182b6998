//! The `Device` seam: a screen that can be shown pages, looked at and acted on.

mod adb;
mod adb_rotation;
mod chromium;
mod command;
pub mod command_line;
mod connect;
mod desktop;
mod dialog;
mod driver;
mod element;
mod gesture;
pub mod mapping;
mod mcp;
mod opener;
pub mod pages;
mod process;
mod remarks;
mod remote;
mod remote_wait;
mod screenful;
mod screenshot;
#[cfg(test)]
pub mod scripted;
mod seam;
pub mod spec;
pub mod spoiled;
mod waiting;
mod wda;

pub use self::chromium::{Chromium, PageAccess, Trouble, Visitor};
pub use self::command::{command_for, run_command};
pub use self::connect::{DeviceAccess, connect};
pub use self::dialog::{Dialog, DialogKind, DialogRule};
pub use self::element::{Element, MOST_CHARACTERS, MOST_ELEMENTS};
#[cfg(test)]
pub use self::gesture::Offered;
pub use self::gesture::{Distance, Gesture};
pub use self::pages::{SITE, Site};
pub use self::process::{Process, ScratchFolder, Tail, end_all_processes};
pub use self::remarks::{Notice, Refusal};
pub use self::screenful::{Screenful, ShownWord, Target, VisitedPage};
pub use self::screenshot::{Claim, Screenshot};
pub use self::seam::{Abilities, Attempted, Device, Evaluated, Responses, View};
