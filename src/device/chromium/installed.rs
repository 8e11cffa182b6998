//! Finds Chromium, Chrome or Edge.

use std::path::{Path, PathBuf};

use optotype_base::error::{Result, reject};

/// The best comes first.
const NAMES: [&str; 9] = [
    "chromium",
    "chromium-browser",
    "google-chrome",
    "google-chrome-stable",
    "chrome",
    "/Applications/Google Chrome.app/Contents/MacOS/Google Chrome",
    "/Applications/Chromium.app/Contents/MacOS/Chromium",
    "microsoft-edge",
    "/Applications/Microsoft Edge.app/Contents/MacOS/Microsoft Edge",
];
/// Windows' installers put nothing on PATH. Each of these may be in any of [`WINDOWS_FOLDERS`].
const WINDOWS_PROGRAMS: [&str; 3] = [
    r"Google\Chrome\Application\chrome.exe",
    r"Chromium\Application\chrome.exe",
    r"Microsoft\Edge\Application\msedge.exe",
];
const WINDOWS_FOLDERS: [&str; 3] = ["LOCALAPPDATA", "ProgramFiles", "ProgramFiles(x86)"];

pub fn find(setting: Option<&Path>) -> Result<PathBuf> {
    match setting {
        Some(path) => which::which(path).or_else(|_| {
            reject!(
                "{} is not a program; correct --chromium or OPTOTYPE_CHROMIUM",
                path.display()
            )
        }),
        None => match usual_places().find_map(|place| which::which(place).ok()) {
            Some(path) => Ok(path),
            None => reject!(
                "no Chromium, Chrome or Edge was found; install one, \
                 or name it with --chromium or OPTOTYPE_CHROMIUM"
            ),
        },
    }
}

fn usual_places() -> impl Iterator<Item = PathBuf> {
    let on_windows = WINDOWS_PROGRAMS.into_iter().flat_map(|program| {
        let folders = WINDOWS_FOLDERS.into_iter().filter_map(std::env::var_os);
        folders.map(move |folder| Path::new(&folder).join(program))
    });
    NAMES.into_iter().map(PathBuf::from).chain(on_windows)
}
