//! Stands where the embedded model would be, in a build without it.

use std::path::Path;

use optotype_base::error::{Error, Result};

use crate::model::embedded::{Model, Tiling};

fn absent() -> Error {
    Error::Unavailable(
        "this build has no embedded model; build with the `smolvlm` feature, or choose a hosted --model".into(),
    )
}

pub fn open(_: &str, _: Option<&Path>, _: Tiling) -> Result<Box<dyn Model>> {
    Err(absent())
}

pub fn revision(_: &str, _: Option<&Path>) -> Result<String> {
    Err(absent())
}
