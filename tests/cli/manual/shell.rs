//! Runs commands from the manual, as its reader would type them.

use std::path::Path;

use crate::environment::{clean_command, path_with_optotype};
use crate::mock::Mock;
use crate::support::in_repository;

pub struct Shell<'a> {
    pub folder: &'a Path,
    /// The environment under `target/tools` that gives it `python`.
    pub python: &'a str,
    /// Stands for OpenAI.
    pub model: Option<&'a Mock>,
}

impl Shell<'_> {
    /// The exit status, and all that was printed.
    pub fn run(&self, commands: &str) -> (i32, String) {
        let python = in_repository(&format!("target/tools/{}/bin", self.python));
        let path = format!("{}:{}", python.display(), path_with_optotype().display());
        let base_url = self.model.map(|mock| format!("{}/v1", mock.origin()));
        let output = clean_command("sh")
            .args(["-ec", commands])
            .env("PATH", path)
            .env("PYTHONDONTWRITEBYTECODE", "1")
            .env("BROWSER_USE_CONFIG_DIR", "browser-settings")
            .env("GIT_CONFIG_GLOBAL", "/dev/null")
            .envs(["GIT_AUTHOR_NAME", "GIT_COMMITTER_NAME"].map(|name| (name, "A")))
            .env("EMAIL", "a@example.com")
            .envs(base_url.map(|url| ("OPENAI_BASE_URL", url)))
            .current_dir(self.folder)
            .output()
            .unwrap();
        let printed = [output.stdout, output.stderr].concat();
        (
            output.status.code().unwrap(),
            String::from_utf8_lossy(&printed).into(),
        )
    }
}
