//! The crate's result type.

/// A result whose error is only ever shown, whichever library it came from.
pub type Computed<T> = Result<T, Box<dyn std::error::Error + Send + Sync>>;
