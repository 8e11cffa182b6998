//! The real servers and Python packages that `.ci/tools` installs, and the fakes that stand in
//! for phones.

use std::io::{BufRead, BufReader};
use std::net::TcpListener;
use std::process::{Child, Command, Stdio};

use serde_json::json;

use crate::environment::clean_command;
use crate::support::{Scratch, in_repository};

pub fn quoted(path: &str) -> String {
    let path = in_repository(path);
    assert!(
        path.exists(),
        "{} is missing; .ci/tools installs it, or .ci/acceptance for a test of its own",
        path.display()
    );
    format!("'{}'", path.display())
}

/// The command line of a script under tests/.
pub fn python(script: &str) -> String {
    let interpreter = quoted("target/tools/python/bin/python");
    let script = quoted(&format!("tests/{script}"));
    format!("{interpreter} -B {script}")
}

pub fn command(line: &str) -> Command {
    let words = shlex::split(line).unwrap();
    let mut command = clean_command(&words[0]);
    command.args(&words[1..]);
    command
}

/// For a server that cannot be told to take any.
pub fn free_port() -> u16 {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    listener.local_addr().unwrap().port()
}

pub fn chromium() -> String {
    which::which("chromium").unwrap().display().to_string()
}

pub fn chromium_flags() -> Vec<&'static str> {
    let mut flags = vec![
        "--disable-background-networking",
        "--disable-component-update",
        "--disable-sync",
        "--disable-quic",
    ];
    flags.extend(is_root().then_some("--no-sandbox"));
    flags
}

fn is_root() -> bool {
    #[cfg(unix)]
    return rustix::process::geteuid().is_root();
    #[cfg(windows)]
    false
}

/// The command line of Playwright's server, whose configuration is written into `scratch`.
pub fn playwright(scratch: &Scratch, version: u32) -> String {
    let configuration = json!({"browser": {"launchOptions": {"args": chromium_flags()}}});
    scratch.write("playwright.json", configuration.to_string());
    let package = format!("target/tools/node_modules/playwright-{version}");
    let script = quoted(&format!("{package}/cli.js"));
    let chromium = chromium();
    format!(
        "node {script} --headless --isolated --caps vision \
         --config playwright.json --executable-path {chromium}"
    )
}

pub fn devtools(version: u32) -> String {
    let package = format!("target/tools/node_modules/devtools-{version}");
    let built = if version == 7 {
        "build"
    } else {
        "out/Default/gen"
    };
    let script = quoted(&format!("{package}/{built}/src/bin/chrome-devtools-mcp.js"));
    let chromium = chromium();
    let flags = chromium_flags().join(" --chromeArg=");
    format!(
        "node {script} --headless --isolated --no-usage-statistics --no-performance-crux \
         --experimentalVision --executablePath {chromium} --chromeArg={flags}"
    )
}

/// The flags for a fake MCP server. `arguments` is its kind, and then any fault.
pub fn fake_server(arguments: &str) -> String {
    let mapping = match arguments.split(' ').next().unwrap() {
        "browser" => quoted("tests/fakes/browser.toml"),
        preset => preset.into(),
    };
    let server = python("fakes/server.py");
    format!("--mcp {mapping} -- {server} {arguments}")
}

/// A script that prints its port, and ends with its stdin.
pub struct Service {
    child: Child,
    pub port: u16,
}

impl Service {
    pub fn start(line: &str) -> Self {
        let mut child = command(line)
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .spawn()
            .unwrap();
        let mut port = String::new();
        let mut output = BufReader::new(child.stdout.take().unwrap());
        output.read_line(&mut port).unwrap();
        let port = port.trim().parse().expect("the script has started");
        Self { child, port }
    }

    pub fn url(&self) -> String {
        format!("http://127.0.0.1:{}", self.port)
    }
}

impl Drop for Service {
    fn drop(&mut self) {
        // Waiting closes its stdin, which ends it.
        self.child.wait().unwrap();
    }
}

pub struct Phone {
    _service: Service,
    /// Goes before the command.
    pub path: String,
    pub capture: String,
}

impl Phone {
    pub fn start(arguments: &str) -> Self {
        let service = Service::start(&format!("{} {arguments}", python("fakes/phone.py")));
        let port = service.port;
        let fakes = quoted("tests/fakes/bin");
        // The fakes start Python for each action, and a version manager's shim is slow to start.
        let python = quoted("target/tools/python/bin");
        let inherited = std::env::var("PATH").unwrap();
        let capture = match arguments.split(' ').next().unwrap() {
            "wda" => format!("--capture wda:{}", service.url()),
            "adb" => format!("--capture adb:{port}"),
            _ => {
                let server =
                    quoted("target/tools/node_modules/@mobilenext/mobile-mcp/lib/index.js");
                format!("--mcp mobile -- node {server}")
            }
        };
        Self {
            _service: service,
            path: format!(
                "PATH={fakes}:{python}:'{inherited}' \
                 MOBILECLI_PATH={fakes}/mobilecli PHONE_PORT={port}"
            ),
            capture,
        }
    }

    /// A command line that uses this phone.
    pub fn runs(&self, line: &str) -> String {
        format!("{} {line} {}", self.path, self.capture)
    }
}
