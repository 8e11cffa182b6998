//! The files of this folder, embedded so that an installed binary works anywhere.
//!
//! A released file is part of an edition and is never edited: a change is a new file beside it.

pub const SCREENS: &str = include_str!("screens.toml");

/// By name.
pub const CHART_SPECS: [(&str, &str); 11] = [
    ("digits", include_str!("charts/digits.toml")),
    ("letters", include_str!("charts/letters.toml")),
    ("mixed", include_str!("charts/mixed.toml")),
    ("cjk", include_str!("charts/cjk.toml")),
    ("bold", include_str!("charts/bold.toml")),
    ("roboto", include_str!("charts/roboto.toml")),
    ("dark", include_str!("charts/dark.toml")),
    ("low-contrast", include_str!("charts/low-contrast.toml")),
    ("busy", include_str!("charts/busy.toml")),
    ("colour", include_str!("charts/colour.toml")),
    ("look-alikes", include_str!("charts/look-alikes.toml")),
];

/// By name.
pub const TASK_SUITES: [(&str, &str); 7] = [
    ("app-short", include_str!("tasks/app-short.toml")),
    ("app-1014", include_str!("tasks/app-1014.toml")),
    ("app", include_str!("tasks/app.toml")),
    (
        "phoneshell-probes",
        include_str!("tasks/phoneshell-probes.toml"),
    ),
    ("probe-words", include_str!("tasks/probe-words.toml")),
    (
        "probe-small-text",
        include_str!("tasks/probe-small-text.toml"),
    ),
    ("probe-pilot", include_str!("tasks/probe-pilot.toml")),
];

pub mod app {
    pub const TASKS: &str = include_str!("app/tasks.toml");
    pub const STYLE: &str = include_str!("app/style.css");
    pub const SCRIPTS: [&str; 3] = [
        include_str!("app/state.js"),
        include_str!("app/rows.js"),
        include_str!("app/screens.js"),
    ];
}

pub mod fonts {
    pub static INTER_REGULAR: &[u8] = include_bytes!("fonts/Inter-Regular.otf");
    pub static INTER_BOLD: &[u8] = include_bytes!("fonts/Inter-Bold.otf");
    pub static ROBOTO_REGULAR: &[u8] = include_bytes!("fonts/Roboto-Regular.ttf");
    pub static ROBOTO_BOLD: &[u8] = include_bytes!("fonts/Roboto-Bold.ttf");
    pub static NOTO_SANS_CJK_REGULAR: &[u8] =
        include_bytes!("fonts/NotoSansCJK-Subset-Regular.otf");
    pub static NOTO_SANS_CJK_BOLD: &[u8] = include_bytes!("fonts/NotoSansCJK-Subset-Bold.otf");
}
