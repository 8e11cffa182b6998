//! Loads each of a user's pages once, and keeps what was on its screenfuls.

use std::path::Path;

use optotype_base::error::{Error, Result, reject};
use optotype_base::pattern;
use optotype_chart::screen::Screen;
use reqwest::Url;

use super::census::{Seen, Sighting};
use crate::calibrate::rows::census::SkippedPage;
use crate::device::{DeviceAccess, Visitor};
use crate::render::progress::Progress;
use crate::secrets::remember_addresses_in;

const MOST_PAGES: usize = 100;

pub fn visit(pages: &[String], screen: Screen, access: &DeviceAccess) -> Result<Sighting> {
    if pages.len() > MOST_PAGES {
        reject!("that is more than {MOST_PAGES} pages; give a sample of them");
    }
    pages.iter().for_each(|page| remember_addresses_in(page));
    let mut visitor = Visitor::launch(screen, access.chromium.clone(), access.pages.clone())?;
    let progress = Progress::new("Pages", pages.len());
    let mut seen = Vec::new();
    let mut skipped = Vec::new();
    for page in pages {
        let mut skip = |reason: Error| {
            skipped.push(SkippedPage {
                page: page.clone(),
                reason: reason.to_string(),
            });
        };
        match url_of(page).map(|url| visitor.visit(&url)) {
            Ok(Ok(visited)) => seen.push(Seen {
                name: page.clone(),
                px_per_pt: screen.scale(),
                visited,
            }),
            // Such as a login form, which the other pages are likely to meet too.
            Ok(Err(error @ Error::Input(_))) => reject!("{page}: {error}"),
            Ok(Err(error)) => {
                skip(error);
                visitor.restart()?;
            }
            Err(error) => skip(error),
        }
        progress.advance();
    }
    Ok(Sighting {
        screen,
        browser: Some(visitor.name()),
        is_in_pixels: false,
        seen,
        skipped,
    })
}

/// A file or a folder if there is one of that name, and otherwise a web address.
fn url_of(page: &str) -> Result<String> {
    let path = Path::new(page);
    let file = if path.is_dir() {
        &path.join("index.html")
    } else {
        path
    };
    if let Ok(file) = dunce::canonicalize(file)
        && let Ok(url) = Url::from_file_path(file)
    {
        return Ok(url.into());
    }
    if pattern!(r"^(?i)(https?|file)://").is_match(page) {
        Ok(page.to_owned())
    } else if pattern!(r"^(localhost|[\w.-]+:\d+)(/|$)").is_match(page) {
        Ok(format!("http://{page}"))
    } else {
        reject!("there is no such file, and an address starts with http:// or https://")
    }
}
