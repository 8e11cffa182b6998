//! `render`, `inspect` and `shrink`.

mod charts;
mod orientation_and_alpha;
mod shrink;
