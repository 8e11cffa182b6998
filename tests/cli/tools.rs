//! The real servers and Python packages that `.ci/tools` installs, and the fakes that stand in for phones.

use std::io::{BufRead, BufReader};
use std::process::{Child, Command, Stdio};

use crate::support::{Scratch, in_repository};

fn quoted(path: &str) -> String {
    let path = in_repository(path);
    assert!(
        path.exists(),
        "{} is missing; run .ci/tools",
        path.display()
    );
    format!("'{}'", path.display())
}

/// The command line of a script under tests/.
pub fn python(script: &str) -> String {
    format!(
        "{} -B {}",
        quoted("target/tools/python/bin/python"),
        quoted(&format!("tests/{script}"))
    )
}

pub fn command(line: &str) -> Command {
    let words = shlex::split(line).unwrap();
    let mut command = Command::new(&words[0]);
    command
        .args(&words[1..])
        .env("NO_PROXY", "127.0.0.1")
        .env("no_proxy", "127.0.0.1");
    command
}

fn chromium_flags() -> Vec<&'static str> {
    let is_root = Command::new("id").arg("-u").output().unwrap().stdout == b"0\n";
    let quiet = [
        "--disable-background-networking",
        "--disable-component-update",
        "--disable-sync",
        "--disable-quic",
    ];
    quiet
        .into_iter()
        .chain(is_root.then_some("--no-sandbox"))
        .collect()
}

pub fn playwright(scratch: &Scratch, version: u32) -> String {
    scratch.write(
        "playwright.json",
        serde_json::json!({"browser": {"launchOptions": {"args": chromium_flags()}}}).to_string(),
    );
    format!(
        "node {} --headless --isolated --caps vision --config playwright.json --executable-path {}",
        quoted(&format!(
            "target/tools/node_modules/playwright-{version}/cli.js"
        )),
        which::which("chromium").unwrap().display()
    )
}

pub fn devtools(version: u32) -> String {
    let built = if version == 7 {
        "build"
    } else {
        "out/Default/gen"
    };
    format!(
        "node {} --headless --isolated --no-usage-statistics --no-performance-crux --experimentalVision --executablePath {} --chromeArg={}",
        quoted(&format!(
            "target/tools/node_modules/devtools-{version}/{built}/src/bin/chrome-devtools-mcp.js"
        )),
        which::which("chromium").unwrap().display(),
        chromium_flags().join(" --chromeArg=")
    )
}

pub fn fake_server(arguments: &str) -> String {
    let kind = arguments.split(' ').next().unwrap();
    let mapping = if kind == "browser" {
        quoted("tests/fakes/browser.toml")
    } else {
        kind.into()
    };
    format!(
        "--mcp {mapping} -- {} {arguments}",
        python("fakes/server.py")
    )
}

pub struct Phone {
    child: Child,
    /// Goes before the command.
    pub path: String,
    pub capture: String,
}

impl Phone {
    pub fn start(arguments: &str) -> Self {
        let line = format!("{} {arguments}", python("fakes/phone.py"));
        let (mut child, mut port) = (
            command(&line)
                .stdin(Stdio::piped())
                .stdout(Stdio::piped())
                .spawn()
                .unwrap(),
            String::new(),
        );
        BufReader::new(child.stdout.take().unwrap())
            .read_line(&mut port)
            .unwrap();
        let scheme = if arguments.starts_with("wda") {
            "wda:http://127.0.0.1"
        } else {
            "adb"
        };
        let path = format!(
            "PATH={}:'{}'",
            quoted("tests/fakes/bin"),
            std::env::var("PATH").unwrap()
        );
        Self {
            child,
            path,
            capture: format!("--capture {scheme}:{}", port.trim()),
        }
    }
}

impl Drop for Phone {
    fn drop(&mut self) {
        // Waiting closes its stdin, which ends it.
        self.child.wait().unwrap();
    }
}
