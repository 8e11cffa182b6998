//! Looks at a user's own pages. A live page is only loaded, scrolled and read. The survey, which
//! writes strings and flips switches, runs in a copy that has none of the page's scripts.

mod files;
mod original;
mod replica;

use std::path::PathBuf;

use image::RgbImage;
use optotype_base::error::Result;
use optotype_base::geom::{OnScreen, Rect};
use optotype_chart::screen::Screen;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use self::files::Files;
use self::original::{Original, Snapshot};
use self::replica::Replica;
use super::Chromium;
use crate::device::screenful::{Screenful, ShownWord, Target, VisitedPage};
use crate::device::screenshot::Screenshot;

#[derive(Deserialize)]
pub struct About {
    /// The screenfuls that are looked at.
    pub screens: usize,
    /// It goes on below them.
    pub is_longer: bool,
}

#[derive(Deserialize)]
pub struct Text {
    pub pt: f64,
    pub font: String,
    /// `None` over a picture.
    pub contrast: Option<f64>,
    pub words: String,
}

/// What one screenful has that those above it had not.
#[derive(Deserialize)]
pub struct Tally {
    pub texts: Vec<Text>,
    pub target_sizes: Vec<f64>,
    /// The text sizes at which it can hold a string.
    pub testable: Vec<f64>,
}

/// Where a word or a string is, and its size.
#[derive(Clone, Copy, PartialEq, Deserialize)]
pub struct Place {
    pub pt: f64,
    pub bounds: Rect<OnScreen>,
}

/// A string to be put in place of a word.
#[derive(Serialize)]
pub struct Writing {
    /// Its place among [`Visitor::words`].
    pub word: usize,
    pub text: String,
    pub pt: f64,
}

pub struct Visitor {
    original: Original,
    replica: Replica,
    /// Of the screenful that it is on.
    snapshot: Snapshot,
    files: Files,
    screen: Screen,
    executable: Option<PathBuf>,
    script: &'static str,
}

impl Visitor {
    pub fn launch(
        screen: Screen,
        executable: Option<PathBuf>,
        script: &'static str,
    ) -> Result<Self> {
        let launch = || Chromium::launch(screen, executable.as_deref());
        Ok(Self {
            original: Original::new(launch()?),
            replica: Replica::new(launch()?)?,
            snapshot: Snapshot::default(),
            files: Files::default(),
            screen,
            executable,
            script,
        })
    }

    pub fn name(&self) -> String {
        self.original.name()
    }

    /// A page that failed may have hung a browser.
    pub fn restart(&mut self) -> Result<()> {
        *self = Self::launch(self.screen, self.executable.clone(), self.script)?;
        Ok(())
    }

    pub fn visit(&mut self, url: &str) -> Result<VisitedPage> {
        let about = self.open(url)?;
        let mut screens = Vec::new();
        for screen in 0..about.screens {
            self.scroll_to(screen)?;
            let screenshot: Screenshot = self.replica.capture()?;
            let words = optotype_text::find_words(&screenshot.pixels()?);
            let shown = |word| ShownWord {
                word,
                font: None,
                text: None,
                is_new: true,
            };
            screens.push(Screenful {
                screenshot: screenshot.into(),
                words: words.into_iter().map(shown).collect(),
                targets: self.targets()?,
            });
        }
        Ok(VisitedPage {
            screens,
            is_longer: about.is_longer,
        })
    }

    /// Loads a page afresh, with nothing stored from before.
    pub fn open(&mut self, url: &str) -> Result<About> {
        self.original.open(url)?;
        self.files = Files::default();
        self.snapshot = self.original.snapshot(&self.files)?;
        self.copy_afresh()?;
        self.call("about", Value::Null)
    }

    /// Undoes every change, without loading the page again.
    pub fn copy_afresh(&mut self) -> Result<()> {
        self.replica.build(&self.snapshot, &self.files)?;
        self.replica.run::<Value>(self.script).map(drop)
    }

    /// The survey scrolls the copy. The page follows, and what it then shows is copied.
    pub fn scroll_to(&mut self, screen: usize) -> Result<()> {
        self.call::<()>("scrollTo", screen)?;
        let moves = self.replica.moves()?;
        if moves.is_empty() {
            return Ok(());
        }
        self.original.scroll(&moves)?;
        self.snapshot = self.original.snapshot(&self.files)?;
        self.replica.update(&self.snapshot)
    }

    pub fn tally(&mut self) -> Result<Tally> {
        self.call("census", Value::Null)
    }

    pub fn words(&mut self) -> Result<Vec<Place>> {
        self.call("words", Value::Null)
    }

    /// Puts in these strings, and hides all other text.
    pub fn write(&mut self, strings: &[Writing]) -> Result<()> {
        self.call("write", strings)
    }

    /// For each string that was written, `None` unless all of it can be seen.
    pub fn places(&mut self) -> Result<Vec<Option<Place>>> {
        self.call("places", Value::Null)
    }

    pub fn targets(&mut self) -> Result<Vec<Target>> {
        self.call("targets", Value::Null)
    }

    /// Changes the state of one of [`Self::targets`]. False if the new state is drawn with a file
    /// that the page has not loaded: fetching that would tell its server of the change.
    pub fn flip(&mut self, target: usize) -> Result<bool> {
        let refusals = self.files.refusals();
        self.call::<()>("flip", target)?;
        Ok(self.files.refusals() == refusals)
    }

    pub fn screenshot(&mut self) -> Result<RgbImage> {
        self.replica.screenshot()
    }

    fn call<T: DeserializeOwned>(&mut self, name: &str, argument: impl Serialize) -> Result<T> {
        let argument = json!(argument);
        self.replica.run(&format!(
            "globalThis[Symbol.for('optotype')].{name}({argument})"
        ))
    }
}
