//! Edition 7: the app's profile shows the display name that is stored.

use optotype_targets::app::SCRIPTS;

use super::contents::{AppPage, Contents, Pages};
use super::sixth;

const PROFILE: &str = include_str!("seventh/profile.js");

const EARLIER: Contents = sixth::CONTENTS;

pub const CONTENTS: Contents = Contents {
    pages: Pages {
        app: AppPage {
            scripts: &[SCRIPTS[0], SCRIPTS[1], SCRIPTS[2], PROFILE],
            ..EARLIER.pages.app
        },
        ..EARLIER.pages
    },
    ..EARLIER
};
