//! What the manual shows.

mod reports;
mod walkthroughs;
