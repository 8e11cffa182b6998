//! The boxes that a tool lists, and the outlines and badges that it draws, against the true places
//! of the page's elements.

mod badges;
mod correction;
mod drawn;
mod handles;
mod ink;
mod listed;
mod outlines;
mod picks;
#[cfg(test)]
pub mod simulated;

pub use self::drawn::{DrawnMarks, Naming};
pub use self::handles::handle_of;
pub use self::listed::{Listing, Tool};
pub use self::picks::Pick;
