//! What the manual shows.

mod help;
mod links;
mod reports;
mod walkthroughs;
