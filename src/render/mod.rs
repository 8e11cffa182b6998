//! Results as terminal text, HTML, JUnit and Markdown.

pub mod arrows;
pub mod ci;
mod line_breaks;
pub mod outcome;
pub mod output;
pub mod page;
pub mod progress;
pub mod subject;
pub mod summary;
pub mod table;
pub mod terminal;
pub mod words;
