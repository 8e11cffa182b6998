//! Regular expressions that are written in the source.

/// Compiles a fixed pattern once. The crate that calls it must depend on `regex`.
#[macro_export]
macro_rules! pattern {
    ($pattern:expr) => {{
        static COMPILED: std::sync::LazyLock<regex::Regex> = std::sync::LazyLock::new(|| {
            regex::Regex::new(&$pattern).expect("the pattern is valid")
        });
        &*COMPILED
    }};
}
