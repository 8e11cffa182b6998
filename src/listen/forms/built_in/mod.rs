//! The tools that are built into an API, and so come with no schema.

mod tool;

pub use self::tool::{BuiltIn, Declared};
use crate::api::table::table_of_files;

// The first that fits a declaration is used.
table_of_files! {
    pub TOOLS: BuiltIn = TOOL in
    claude_computer_toolset,
    claude_browser_toolset,
    gemini_first_computer,
    gemini_computer,
    openai_computer,
    claude_first_computer,
    claude_computer,
}
