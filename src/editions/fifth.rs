//! Edition 5: the browser servers' presets pass dialogs to the model, and start with nothing stored.

use super::contents::{Contents, Presets};
use super::{first, fourth, third};

const PLAYWRIGHT: &str = include_str!("../../calibration/servers/playwright-5.toml");
const CHROME_DEVTOOLS: &str = include_str!("../../calibration/servers/chrome-devtools-5.toml");

pub const CONTENTS: Contents = Contents {
    presets: Presets {
        servers: &[
            ("playwright", PLAYWRIGHT),
            ("chrome-devtools", CHROME_DEVTOOLS),
            third::MOBILE,
            first::PHONESHELL,
            ("computer-use", fourth::COMPUTER_USE),
        ],
        ..fourth::CONTENTS.presets
    },
    ..fourth::CONTENTS
};
