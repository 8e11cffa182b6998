//! What the manual shows.

mod help;
mod links;
mod readme;
mod reports;
mod shell;
mod walkthroughs;
