//! What is served: a task's pages, or charts.

use std::path::{Component, Path, PathBuf};
use std::sync::Arc;

use optotype_base::files::{MEGABYTE, read_limited};
use percent_encoding::percent_decode_str;

use crate::device::pages::Charts;

#[derive(Clone, Debug, Default)]
pub enum Site {
    #[default]
    Empty,
    /// One page, at every path.
    Page(Arc<str>),
    Folder(PathBuf),
    Charts(Arc<Charts>),
}

impl Site {
    /// Whether a file or folder of this name is served. Tasks are TOML, and one that lies among its pages holds answers.
    pub fn serves(name: &str) -> bool {
        !name.starts_with('.') && !name.to_lowercase().ends_with(".toml")
    }

    /// The media type and the bytes at a path.
    pub(super) fn file(&self, path: &str) -> Option<(&'static str, Vec<u8>)> {
        match self {
            Self::Empty => None,
            Self::Page(html) => Some((super::HTML, html.as_bytes().into())),
            Self::Charts(charts) => charts.file(path),
            Self::Folder(folder) => {
                let relative = percent_decode_str(path.trim_start_matches('/'))
                    .decode_utf8()
                    .ok()?;
                let plain = |part: Component<'_>| matches!(part, Component::Normal(name) if Self::serves(&name.to_string_lossy()));
                Path::new(&*relative)
                    .components()
                    .all(plain)
                    .then_some(())?;
                let path = folder.join(&*relative);
                let path = if path.is_dir() {
                    path.join("index.html")
                } else {
                    path
                };
                let kind = mime_guess::from_path(&path)
                    .first_raw()
                    .unwrap_or("application/octet-stream");
                Some((kind, read_limited(&path, 64 * MEGABYTE).ok()?))
            }
        }
    }
}
#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_folder_serves_its_pages_but_not_its_task_or_its_neighbours() {
        let root = tempfile::tempdir().unwrap();
        std::fs::create_dir(root.path().join("site")).unwrap();
        for file in [
            "site/index.html",
            "site/a b.css",
            "site/task.toml",
            "site/.env",
            "beside.txt",
        ] {
            std::fs::write(root.path().join(file), "x").unwrap();
        }
        let served = |path: &str| Site::Folder(root.path().join("site")).file(path).is_some();
        assert!(served("/") && served("/a%20b.css"));
        assert!(
            ![
                "/task.toml",
                "/.env",
                "/../beside.txt",
                "/%2e%2e/beside.txt"
            ]
            .into_iter()
            .any(served)
        );
    }
}
