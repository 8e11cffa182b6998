//! Runs the binary in a scratch folder, with no keys but those a test gives it.

use std::fmt::Display;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Child, Stdio};
use std::time::{Duration, Instant};

use regex::Regex;
use serde_json::Value;

use crate::environment::clean_command;

/// How this system words the number that a program ended with.
pub const EXIT_STATUS: &str = if cfg!(windows) {
    "exit code"
} else {
    "exit status"
};

pub struct Scratch(tempfile::TempDir);

pub struct Ran {
    pub status: i32,
    pub json: Value,
    pub stderr: String,
}

pub fn in_repository(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(path)
}

/// The text of a file of the repository.
pub fn shipped(path: &str) -> String {
    fs::read_to_string(in_repository(path)).unwrap()
}

impl Scratch {
    /// With KEEP_SCRATCH set, the folder stays, to be looked at.
    pub fn new() -> Self {
        let keep = std::env::var_os("KEEP_SCRATCH").is_some();
        let folder = tempfile::Builder::new().disable_cleanup(keep).tempdir();
        Self(folder.unwrap())
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    /// Writes a file, and the folders that lead to it.
    pub fn write(&self, name: &str, contents: impl AsRef<[u8]>) {
        let path = self.path(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, contents).unwrap();
    }

    /// A file's text, which is empty until the file exists.
    pub fn read(&self, name: &str) -> String {
        fs::read_to_string(self.path(name)).unwrap_or_default()
    }

    /// An HTML report, without the markup that keeps its words whole.
    pub fn report(&self, name: &str) -> String {
        let word = Regex::new(r#"<span class="word">(.*?)</span>"#).unwrap();
        word.replace_all(&self.read(name), "$1")
            .replace("<wbr>", "")
    }

    pub fn bytes(&self, name: &str) -> Vec<u8> {
        fs::read(self.path(name)).unwrap()
    }

    pub fn json(&self, name: &str) -> Value {
        serde_json::from_slice(&self.bytes(name)).unwrap()
    }

    /// The whole rows of a JSON Lines file, which may be in the middle of being written.
    pub fn rows(&self, name: &str) -> Vec<Value> {
        self.read(name)
            .lines()
            .filter_map(|line| serde_json::from_str(line).ok())
            .collect()
    }

    pub fn write_rows(&self, name: &str, rows: impl IntoIterator<Item = Value>) {
        let text: String = rows.into_iter().map(|row| format!("{row}\n")).collect();
        self.write(name, text);
    }

    /// Replaces `from` wherever a file has it.
    #[track_caller]
    pub fn edit(&self, name: &str, from: &str, to: &str) {
        let text = self.read(name);
        assert_mentions(&text, from);
        self.write(name, text.replace(from, to));
    }

    /// Copies a folder of the repository into this one.
    pub fn copy(&self, folder: &str) {
        let source = in_repository(folder);
        for file in files_under(&source) {
            let target = self.0.path().join(file.strip_prefix(&source).unwrap());
            fs::create_dir_all(target.parent().unwrap()).unwrap();
            fs::copy(file, target).unwrap();
        }
    }

    /// Words of the form NAME=value before the command set the environment.
    pub fn start(&self, line: &str) -> Child {
        let words = shlex::split(line).unwrap();
        let variables = words.iter().map_while(|word| word.split_once('='));
        let arguments = words.iter().skip_while(|word| word.contains('='));
        clean_command(env!("CARGO_BIN_EXE_optotype"))
            .envs(variables)
            .arg("--json")
            .args(arguments)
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

    #[track_caller]
    pub fn assert_stored_nowhere(&self, folder: &str, secret: &str) {
        for file in files_under(&self.path(folder)) {
            let bytes = fs::read(&file).unwrap();
            let text = String::from_utf8_lossy(&bytes);
            assert!(!text.contains(secret), "{} holds it", file.display());
        }
    }
}

impl Ran {
    pub fn of(child: Child) -> Self {
        let output = child.wait_with_output().unwrap();
        Self {
            status: output.status.code().unwrap_or(-1),
            json: serde_json::from_slice(&output.stdout).unwrap_or_default(),
            stderr: String::from_utf8_lossy(&output.stderr).into(),
        }
    }
}

pub fn files_under(folder: &Path) -> Vec<PathBuf> {
    let mut files = Vec::new();
    for entry in fs::read_dir(folder).unwrap() {
        let path = entry.unwrap().path();
        if path.is_dir() {
            files.extend(files_under(&path));
        } else {
            files.push(path);
        }
    }
    files
}

/// The codes of a result's findings.
pub fn codes(result: &Value) -> Vec<&str> {
    list(&result["findings"])
        .iter()
        .map(|finding| string(&finding["code"]))
        .collect()
}

#[track_caller]
pub fn number(value: &Value) -> f64 {
    let Some(number) = value.as_f64() else {
        panic!("{value} is not a number")
    };
    number
}

#[track_caller]
pub fn string(value: &Value) -> &str {
    let Some(text) = value.as_str() else {
        panic!("{value} is not a string")
    };
    text
}

#[track_caller]
pub fn list(value: &Value) -> &[Value] {
    let Some(items) = value.as_array() else {
        panic!("{value} is not a list")
    };
    items
}

#[track_caller]
pub fn assert_near(value: &Value, expected: f64, tolerance: f64) {
    let miss = (number(value) - expected).abs();
    assert!(
        miss < tolerance,
        "{value} is not within {tolerance} of {expected}"
    );
}

#[track_caller]
pub fn assert_mentions(text: impl Display, words: &str) {
    let text = text.to_string();
    assert!(text.contains(words), "`{words}` is not in: {text}");
}

#[track_caller]
pub fn assert_lacks(text: impl Display, words: &str) {
    let text = text.to_string();
    assert!(!text.contains(words), "`{words}` is in: {text}");
}

#[track_caller]
pub fn assert_finds(result: &Value, code: &str) {
    let found = codes(result);
    assert!(found.contains(&code), "`{code}` is not among {found:?}");
}

/// Takes lines from the result of `inspect`.
#[track_caller]
pub fn assert_read_correctly(lines: &[Value]) {
    for line in lines {
        assert_eq!(line["read"], line["text"], "{lines:?}");
    }
}

#[track_caller]
pub fn wait_until(condition: impl Fn() -> bool) {
    let deadline = Instant::now() + Duration::from_secs(120);
    while !condition() {
        assert!(Instant::now() < deadline, "it never happened");
        std::thread::sleep(Duration::from_millis(10));
    }
}
