//! The commands that work on image files: `shrink`, `bench`, `render` and `inspect`.

pub mod bench;
pub mod charts;
pub mod shrink;
mod timing;
