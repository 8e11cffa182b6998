//! Results as terminal text, HTML, JUnit and Markdown.

pub mod arrows;
pub mod ci;
pub mod outcome;
pub mod output;
pub mod page;
pub mod progress;
pub mod summary;
pub mod terminal;
pub mod words;
