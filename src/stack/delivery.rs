//! How an image reaches the model.

use std::time::{Duration, Instant};

use image::RgbImage;
use optotype_base::error::{Result, reject};
use optotype_image::{Encoded, ImagePath, Shrinker, Shrunk, encode_png_quickly, sweep_pixels};

use super::through;
use crate::device::command_line::CommandLine;
use crate::device::spec::DeviceSpec;
use crate::editions::Edition;

#[derive(Clone, Debug, PartialEq)]
pub enum Delivery {
    /// We resize and encode the screenshot.
    OurPath,
    /// The user's command does. A setting is then only what it is asked for.
    Command(CommandLine),
    /// A server does. Its image goes to the model untouched, and clicks go back to it unconverted.
    Server,
}

impl Delivery {
    pub fn of(device: &DeviceSpec, through: Option<&CommandLine>) -> Self {
        match through {
            Some(command) => Self::Command(command.clone()),
            None if device.mcp.is_some() => Self::Server,
            None => Self::OurPath,
        }
    }

    /// Refuses a command that could not be given a screenshot, or give one back.
    pub fn check_placeholders(&self) -> Result<()> {
        if let Self::Command(command) = self
            && !(command.mentions("in") && command.mentions("out"))
        {
            reject!(
                "--through needs {{in}} and {{out}}, as in 'python shrink.py {{in}} {{out}} {{edge}}'"
            );
        }
        Ok(())
    }
}

/// Turns screenshots into the images that a model is sent.
pub struct Sender {
    pub delivery: Delivery,
    /// Each edition's runs keep the resizing that they began with.
    pub edition: Edition,
    pub command_timeout: Duration,
}

/// A screenshot as it was captured.
#[derive(Clone, Copy)]
pub enum Source<'a> {
    Pixels(&'a RgbImage),
    File(&'a Encoded),
}

#[derive(Clone)]
pub struct SentImage {
    pub image: Encoded,
    /// How long it took to make.
    pub seconds: f64,
}

impl Sender {
    pub fn by_our_path(edition: Edition) -> Self {
        Self {
            delivery: Delivery::OurPath,
            edition,
            command_timeout: Duration::ZERO,
        }
    }

    pub fn send(&self, source: Source<'_>, setting: ImagePath) -> Result<Encoded> {
        Ok(self.sweep(source, &[setting])?.remove(0).image)
    }

    /// The screenshot's image at each of these settings.
    pub fn sweep(&self, source: Source<'_>, settings: &[ImagePath]) -> Result<Vec<SentImage>> {
        let paths = Vec::from_iter(settings.iter().map(|&path| self.edition.delivering(path)));
        let command = match &self.delivery {
            Delivery::OurPath => return source.shrunk(&paths),
            Delivery::Command(command) => Some(command),
            Delivery::Server => None,
        };
        let file = match source {
            Source::Pixels(pixels) => encode_png_quickly(pixels),
            Source::File(file) => file.clone(),
        };
        // One at a time: a user's script may not expect to run beside itself.
        let sent = paths.iter().map(|path| {
            let started = Instant::now();
            let image = match command {
                Some(command) => through::apply(command, self.command_timeout, &file, path)?,
                None => file.clone(),
            };
            let seconds = started.elapsed().as_secs_f64();
            Ok(SentImage { image, seconds })
        });
        sent.collect()
    }
}

impl Source<'_> {
    fn shrunk(self, paths: &[ImagePath]) -> Result<Vec<SentImage>> {
        let shrunk = match self {
            Self::Pixels(pixels) => sweep_pixels(paths, pixels)?,
            Self::File(file) => Shrinker::new().sweep(paths, &file.bytes)?,
        };
        let timed = |shrunk: Shrunk| {
            let times = shrunk.times();
            SentImage {
                image: Encoded::of(&shrunk),
                seconds: (times.decode + times.resize + times.encode).as_secs_f64(),
            }
        };
        Ok(shrunk.into_iter().map(timed).collect())
    }
}
