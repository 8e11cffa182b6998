//! What every command keeps to, and what a release must go on doing.

#[cfg(unix)]
mod output;
mod released_api;
mod secrets;
pub mod stored;
mod stored_format_2;
#[cfg(windows)]
mod windows;
#[cfg(windows)]
mod windows_shells;
