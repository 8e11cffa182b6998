//! The one error type. Each message names the cause and the fix.

use std::path::{Path, PathBuf};

/// Why something could not be done.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// A file, flag or setting that cannot be used.
    #[error("{0}")]
    Input(String),
    /// A file that cannot be read or written.
    #[error("{}: {cause}", path.display())]
    #[non_exhaustive]
    Io {
        /// The file.
        path: PathBuf,
        /// What the operating system said.
        cause: std::io::Error,
    },
    /// The browser or the model failed, so nothing was learned.
    #[error("{0}")]
    Unavailable(String),
}

pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Returns early with [`Error::Input`].
#[macro_export]
macro_rules! reject {
    ($($message:tt)*) => {
        return Err($crate::error::Error::Input(format!($($message)*)))
    };
}
pub use reject;

pub trait AtPath<T> {
    /// Says which file the error is about.
    fn at(self, path: &Path) -> Result<T>;
}

impl<T> AtPath<T> for std::io::Result<T> {
    fn at(self, path: &Path) -> Result<T> {
        self.map_err(|cause| Error::Io {
            path: path.to_owned(),
            cause,
        })
    }
}

impl<T> AtPath<T> for Result<T> {
    fn at(self, path: &Path) -> Result<T> {
        self.map_err(|error| match error {
            Error::Input(message) => Error::Input(format!("{}: {message}", path.display())),
            other => other,
        })
    }
}
