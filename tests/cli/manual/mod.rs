//! What the manual shows.

mod help;
mod reports;
mod walkthroughs;
