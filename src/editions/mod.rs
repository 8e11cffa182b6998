//! Editions: all that is built in and can change a model's answer, numbered and frozen.
//!
//! A new run or registration takes the newest edition and records its number. A stored one keeps
//! its own, so that it sends the same bytes after an upgrade. CONTRIBUTING.md says how to add one.

mod contents;
mod fifth;
mod first;
mod fourth;
mod paths;
#[cfg(test)]
mod pins;
mod second;
mod seeds;
mod seventh;
mod sixth;
mod template;
mod third;
mod wording;

use std::fmt;
use std::ops::Deref;

use optotype_base::error::{Error, Result, reject};
use optotype_chart::screen::Screen;
use serde::{Deserialize, Serialize};

pub use self::contents::{BoxStyle, Contents, names};
pub use self::template::Template;
pub use self::wording::*;

/// Oldest first. An edition's number is its place here, from 1.
static BUILT_IN: [&Contents; 7] = [
    &first::CONTENTS,
    &second::CONTENTS,
    &third::CONTENTS,
    &fourth::CONTENTS,
    &fifth::CONTENTS,
    &sixth::CONTENTS,
    &seventh::CONTENTS,
];

/// Stored as its number.
#[derive(Clone, Copy, Serialize, Deserialize)]
#[serde(try_from = "usize", into = "usize")]
pub struct Edition {
    number: usize,
    contents: &'static Contents,
}

impl Edition {
    pub const FIRST: Self = Self {
        number: 1,
        contents: &first::CONTENTS,
    };

    /// Oldest first.
    pub fn all() -> impl Iterator<Item = Self> {
        let known = BUILT_IN.iter().copied();
        #[cfg(test)]
        let known = known.chain(added_by_test::editions());
        (1..)
            .zip(known)
            .map(|(number, contents)| Self { number, contents })
    }

    pub fn newest() -> Self {
        Self::all().last().unwrap_or(Self::FIRST)
    }

    /// Reads text that some edition wrote out in full, as the oldest edition that understands it.
    pub fn parse_stored<T>(parse: impl Fn(Self) -> Result<T>) -> Result<T> {
        match Self::all().find_map(|edition| parse(edition).ok()) {
            Some(parsed) => Ok(parsed),
            None => parse(Self::FIRST),
        }
    }

    pub const fn contents(self) -> &'static Contents {
        self.contents
    }

    pub fn default_screen(self) -> Screen {
        self.defaults.screen.parse().expect("it is a preset")
    }
}

impl Deref for Edition {
    type Target = Contents;

    fn deref(&self) -> &Contents {
        self.contents
    }
}

impl PartialEq for Edition {
    fn eq(&self, other: &Self) -> bool {
        self.number == other.number
    }
}

impl fmt::Debug for Edition {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "edition {}", self.number)
    }
}

impl From<Edition> for usize {
    fn from(edition: Edition) -> Self {
        edition.number
    }
}

impl TryFrom<usize> for Edition {
    type Error = Error;

    fn try_from(number: usize) -> Result<Self> {
        match Self::all().find(|edition| edition.number == number) {
            Some(edition) => Ok(edition),
            None => reject!(
                "this release has no edition {number} of its prompts and pages; upgrade optotype"
            ),
        }
    }
}

/// Lets a test stand in for a later release.
#[cfg(test)]
pub mod added_by_test {
    use std::cell::RefCell;

    use super::{Contents, Edition};

    thread_local! {
        static ADDED: RefCell<Vec<&'static Contents>> = const { RefCell::new(Vec::new()) };
    }

    /// Makes `contents` the newest edition, on this thread alone.
    pub fn add(contents: Contents) -> Edition {
        ADDED.with_borrow_mut(|added| added.push(Box::leak(Box::new(contents))));
        Edition::newest()
    }

    pub(super) fn editions() -> Vec<&'static Contents> {
        ADDED.with_borrow(Vec::clone)
    }
}
