//! Scripts that the browser cannot draw. The page tries each one out of sight.

use optotype_base::finding;
use optotype_base::finding::Finding;

/// Each that the page tries, and the Debian package with a font for it.
const SCRIPTS: [(&str, &str); 11] = [
    ("Chinese", "fonts-noto-cjk"),
    ("Japanese", "fonts-noto-cjk"),
    ("Korean", "fonts-noto-cjk"),
    ("Arabic", "fonts-noto-core"),
    ("Hebrew", "fonts-noto-core"),
    ("Cyrillic", "fonts-noto-core"),
    ("Devanagari", "fonts-noto-core"),
    ("Bengali", "fonts-noto-core"),
    ("Tamil", "fonts-noto-core"),
    ("Thai", "fonts-noto-core"),
    ("emoji", "fonts-noto-color-emoji"),
];

finding! {
    /// The browser has no font for some scripts, so a page that brings none of its own shows empty
    /// boxes for them. This is usual in a container.
    pub FontMissing(scripts: String, packages: String) = "font_missing", Note at Capture;
    message("The browser has no font for {scripts}, so a model sees such text as empty boxes.");
    fix("If your pages have any, install fonts where the browser runs. On Debian: apt install {packages}");
}

/// Only our own words are passed on, whatever the page has sent.
pub fn missing(reported: &[String]) -> Option<Finding> {
    let is_missing = |(script, _): &(&str, &str)| reported.iter().any(|name| name == script);
    let (scripts, mut packages): (Vec<_>, Vec<_>) = SCRIPTS.into_iter().filter(is_missing).unzip();
    packages.dedup();
    (!scripts.is_empty()).then(|| FontMissing(scripts.join(", "), packages.join(" ")).raise())
}
