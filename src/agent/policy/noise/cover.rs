//! Noise's loading screens and dialogs, which cover a page.

use optotype_base::error::{Error, Result};

use super::NoiseKind;
use crate::device::Device;
use crate::editions::Edition;

/// A function of the edition's cover script.
#[derive(Clone, Copy)]
pub enum CoverCall {
    IsUp,
    EndDelay,
    ShowDelay,
    ShowPopup,
}

impl CoverCall {
    pub fn showing(noise: NoiseKind) -> Option<Self> {
        match noise {
            NoiseKind::Delay => Some(Self::ShowDelay),
            NoiseKind::Popup => Some(Self::ShowPopup),
            NoiseKind::Repeat | NoiseKind::Unexecuted => None,
        }
    }

    fn name(self) -> &'static str {
        match self {
            Self::IsUp => "isUp",
            Self::EndDelay => "endDelay",
            Self::ShowDelay => "delay",
            Self::ShowPopup => "popup",
        }
    }
}

/// Whether the function returned `true`.
pub fn call(device: &mut dyn Device, function: CoverCall, edition: Edition) -> Result<bool> {
    let script = format!("({}).{}()", edition.pages.cover_script, function.name());
    match device.evaluate(&script)? {
        Ok(value) => Ok(value == true),
        Err(cause) => Err(Error::Unavailable(format!(
            "noise cannot be put in this page: {cause}"
        ))),
    }
}
