//! Stands where the embedded model would be, in a build without it.

use std::path::Path;

use optotype_base::error::{Error, Result};

use crate::model::seam::Model;
use crate::model::spec::Tiling;

fn absent() -> Error {
    let message = "this build has no embedded model; \
                   build with the `smolvlm` feature, or choose a hosted --model";
    Error::Unavailable(message.into())
}

pub fn open(_: &str, _: Option<&Path>, _: Tiling) -> Result<Box<dyn Model>> {
    Err(absent())
}

pub fn revision(_: &str, _: Option<&Path>) -> Result<String> {
    Err(absent())
}

pub fn is_former_revision(_: &str, _: Option<&Path>, _: &str) -> bool {
    false
}
