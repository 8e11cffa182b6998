//! What a file of this folder says of its tool.

use serde_json::Value;

use crate::listen::forms::goal::Goal;
use crate::stack::actions::ScrollUnit;
use crate::stack::pointing::Convention;

/// The name to call, if it is not the tool's own, and the arguments.
pub type Action = (Option<&'static str>, Value);

pub struct BuiltIn {
    pub is_declared: fn(&Declared) -> bool,
    /// `None` if the tool cannot do it.
    pub action: fn(&Goal, &Declared) -> Option<Action>,
    pub scrolls_by: ScrollUnit,
    /// The one of Anthropic's that it is.
    pub toolset: Option<&'static str>,
    /// The units that it always has, if any.
    pub convention: Option<Convention>,
}

/// A tool as a request declares it.
pub struct Declared<'a> {
    pub whole: &'a Value,
    /// Its `type`, or nothing.
    pub kind: &'a str,
    pub name: Option<&'a str>,
    pub has_schema: bool,
    /// The one that the request names, or nothing.
    pub model: &'a str,
}
