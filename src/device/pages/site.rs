//! What is served: a task's pages, or charts.

use std::path::{Component, Path, PathBuf};
use std::sync::Arc;

use optotype_base::files::{MEGABYTE, read_limited};
use percent_encoding::percent_decode_str;
use reqwest::Url;

use super::charset::labelled;
use super::charts::Charts;
use super::content::{Content, SITE_HOST};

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
    /// Whether a file or folder of this name is served. Tasks are TOML, and one that lies
    /// among its pages holds answers.
    pub fn serves(name: &str) -> bool {
        !name.starts_with('.') && !name.to_lowercase().ends_with(".toml")
    }

    /// Whether the address is of a file that this site's folder does not serve.
    pub fn lacks(&self, url: &str) -> bool {
        let (Self::Folder(folder), Ok(url)) = (self, Url::parse(url)) else {
            return false;
        };
        url.host_str() == Some(SITE_HOST) && path_in(folder, url.path()).is_none()
    }

    pub(super) fn file(&self, path: &str) -> Option<Content> {
        match self {
            Self::Empty => None,
            Self::Page(html) => Some(Content::html(html)),
            Self::Charts(charts) => charts.file(path),
            Self::Folder(folder) => file_in(folder, path),
        }
    }
}

fn path_in(folder: &Path, url_path: &str) -> Option<PathBuf> {
    let decoded = percent_decode_str(url_path.trim_start_matches('/'));
    let relative = PathBuf::from(&*decoded.decode_utf8().ok()?);
    if !relative.components().all(is_served) {
        return None;
    }
    let mut path = folder.join(relative);
    if path.is_dir() {
        path.push("index.html");
    }
    // Windows has other names for a file, such as `task.toml.` and `TASK~1.TOM`.
    let real = dunce::canonicalize(&path).ok()?;
    (path.is_file() && Site::serves(&real.file_name()?.to_string_lossy())).then_some(path)
}

fn file_in(folder: &Path, url_path: &str) -> Option<Content> {
    let path = path_in(folder, url_path)?;
    let media_type = mime_guess::from_path(&path)
        .first_raw()
        .unwrap_or("application/octet-stream");
    let bytes = read_limited(&path, 64 * MEGABYTE).ok()?;
    Some(Content::new(&labelled(media_type, &bytes), bytes))
}

fn is_served(part: Component<'_>) -> bool {
    match part {
        Component::Normal(name) => Site::serves(&name.to_string_lossy()),
        _ => false,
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
        let site = Site::Folder(root.path().join("site"));
        for path in ["/", "/a%20b.css"] {
            assert!(site.file(path).is_some(), "{path}");
        }
        for path in [
            "/task.toml",
            "/.env",
            "/../beside.txt",
            "/%2e%2e/beside.txt",
        ] {
            assert!(site.file(path).is_none(), "{path}");
        }
    }
}
