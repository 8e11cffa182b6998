//! Runs the binary in a scratch folder, with no keys but those a test gives it.

use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::time::{Duration, Instant};

use serde_json::Value;

pub struct Scratch(tempfile::TempDir);

pub struct Ran {
    pub status: i32,
    pub json: Value,
    pub stderr: String,
}

pub fn in_repository(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(path)
}

impl Scratch {
    /// With KEEP_SCRATCH set, the folder stays, to be looked at.
    pub fn new() -> Self {
        Self(
            tempfile::Builder::new()
                .disable_cleanup(std::env::var_os("KEEP_SCRATCH").is_some())
                .tempdir()
                .unwrap(),
        )
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn write(&self, name: &str, contents: impl AsRef<[u8]>) {
        std::fs::write(self.path(name), contents).unwrap();
    }

    pub fn read(&self, name: &str) -> String {
        std::fs::read_to_string(self.path(name)).unwrap_or_default()
    }

    pub fn rows(&self, name: &str) -> Vec<Value> {
        self.read(name)
            .lines()
            .filter_map(|line| serde_json::from_str(line).ok())
            .collect()
    }

    /// Copies a folder of the repository into this one.
    pub fn copy(&self, folder: &str) {
        let source = in_repository(folder);
        for file in files_under(&source) {
            let target = self.0.path().join(file.strip_prefix(&source).unwrap());
            std::fs::create_dir_all(target.parent().unwrap()).unwrap();
            std::fs::copy(file, target).unwrap();
        }
    }

    /// Words of the form NAME=value before the command set the environment.
    pub fn start(&self, line: &str) -> Child {
        let mut command = Command::new(env!("CARGO_BIN_EXE_optotype"));
        for name in [
            "OPENAI_API_KEY",
            "OPENAI_BASE_URL",
            "ANTHROPIC_API_KEY",
            "GEMINI_API_KEY",
            "GOOGLE_API_KEY",
            "OPENROUTER_API_KEY",
        ] {
            command.env_remove(name);
        }
        let words = shlex::split(line).unwrap();
        command.envs(words.iter().map_while(|word| word.split_once('=')));
        command
            .arg("--json")
            .args(words.iter().skip_while(|word| word.contains('=')));
        command
            .current_dir(self.0.path())
            .stdout(Stdio::piped())
            .stderr(Stdio::piped())
            .spawn()
            .unwrap()
    }

    pub fn run(&self, line: &str) -> Ran {
        Ran::of(self.start(line))
    }

    /// The command's JSON, once it has ended with this status.
    #[track_caller]
    pub fn expect(&self, status: i32, line: &str) -> Value {
        let ran = self.run(line);
        assert_eq!(
            ran.status, status,
            "{line}\n{}\n{:#}\n{:#}",
            ran.stderr, ran.json["findings"], ran.json["error"]
        );
        assert_eq!(ran.json["format"], 1);
        ran.json
    }

    #[track_caller]
    pub fn refuses(&self, line: &str, naming: &str) {
        let error = self.expect(2, line)["error"].to_string();
        assert!(error.contains(naming), "{line}: {error}");
    }
}

impl Ran {
    pub fn of(child: Child) -> Self {
        let output = child.wait_with_output().unwrap();
        let (json, stderr) = (
            serde_json::from_slice(&output.stdout).unwrap_or_default(),
            String::from_utf8_lossy(&output.stderr).into(),
        );
        Self {
            status: output.status.code().unwrap_or(-1),
            json,
            stderr,
        }
    }
}

pub fn files_under(folder: &Path) -> Vec<PathBuf> {
    let entries = std::fs::read_dir(folder)
        .unwrap()
        .map(|entry| entry.unwrap().path());
    entries
        .flat_map(|path| {
            if path.is_dir() {
                files_under(&path)
            } else {
                vec![path]
            }
        })
        .collect()
}

pub fn codes(result: &Value) -> Vec<&str> {
    result["findings"]
        .as_array()
        .unwrap()
        .iter()
        .map(|finding| finding["code"].as_str().unwrap())
        .collect()
}

pub fn number(value: &Value) -> f64 {
    value
        .as_f64()
        .unwrap_or_else(|| panic!("{value} is not a number"))
}

#[track_caller]
pub fn wait_until(condition: impl Fn() -> bool) {
    let deadline = Instant::now() + Duration::from_secs(120);
    while !condition() {
        assert!(Instant::now() < deadline, "it never happened");
        std::thread::sleep(Duration::from_millis(10));
    }
}
