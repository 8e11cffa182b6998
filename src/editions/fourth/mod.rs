//! Edition 4: images are resized as in Pillow 13, real stacks' paths and computer-use-mcp have
//! presets, and `check` shows a diagnostic chart.

use optotype_chart::target::Layout;

use super::contents::{Contents, Defaults, Pages, Presets};
use super::{first, third};

pub const COMPUTER_USE: &str = include_str!("../../../calibration/servers/computer-use.toml");

pub const CONTENTS: Contents = Contents {
    check_layout: Layout::Diagnostic,
    resizes_as_first_released: false,
    defaults: Defaults {
        path: "pillow",
        ..third::CONTENTS.defaults
    },
    pages: Pages {
        diagnostic_chart: Some(include_str!("chart.html")),
        ..third::CONTENTS.pages
    },
    presets: Presets {
        servers: &[
            first::PLAYWRIGHT,
            first::CHROME_DEVTOOLS,
            third::MOBILE,
            first::PHONESHELL,
            ("computer-use", COMPUTER_USE),
        ],
        paths: include_str!("../../../calibration/paths-4.toml"),
        ..third::CONTENTS.presets
    },
    ..third::CONTENTS
};
