//! Commands and paths as Windows' users type them, and programs that end with us.

use std::fs;
use std::net::{TcpListener, TcpStream};
use std::process::{Child, Stdio};

use crate::environment::clean_command;
use crate::support::{Ran, Scratch, assert_mentions, wait_until};

const CHECK: [&str; 5] = ["check", "--screen", "wxga", "--max-edge", "1280"];
/// Writes the port that it holds while it lives.
const HOLD_A_PORT: &str = "
    const server = require('net').createServer((client) => client.on('error', () => {}));
    server.listen(0, '127.0.0.1', () => {
        require('fs').writeFileSync('port', `${server.address().port}\\n`);
    });
    setTimeout(() => process.exit(), 200_000);
    server.on('connection', (client) => client.on('data', () => process.exit()));";
/// Detached, since Node would otherwise end its child itself.
const START_A_DAEMON: &str = "
    const options = { detached: true, stdio: 'ignore' };
    require('child_process').spawn(process.execPath, ['daemon.js'], options).unref();";
const COPY: &str = "require('fs').copyFileSync(process.argv[2], process.argv[3]);";

/// The words reach it as they are, with no Unix shell's rules between. Its temporary folder is `tmp`.
fn start(scratch: &Scratch, words: &[&str]) -> Child {
    fs::create_dir_all(scratch.path("tmp")).unwrap();
    clean_command(env!("CARGO_BIN_EXE_optotype"))
        .arg("--json")
        .args(words)
        .env("TEMP", scratch.path("tmp"))
        .current_dir(scratch.path(""))
        .stdin(Stdio::null())
        .stdout(Stdio::piped())
        .stderr(Stdio::piped())
        .spawn()
        .unwrap()
}

#[track_caller]
fn expect(scratch: &Scratch, status: i32, words: &[&str]) -> serde_json::Value {
    let ran = Ran::of(start(scratch, words));
    assert_eq!(ran.status, status, "{words:?}: {}", ran.stderr);
    ran.json
}

fn through(command: &str) -> Vec<&str> {
    [&CHECK[..], &["--through", command]].concat()
}

#[test]
fn a_script_is_named_by_any_path_with_or_without_its_extension() {
    let scratch = Scratch::new();
    let folders = [r"tools", r"My Tools (x86)", r"O'Brien", "."];
    for folder in folders {
        scratch.write(&format!(r"{folder}\same.cmd"), "@copy %1 %2\r\n");
    }
    let absolute = format!("\"{}\"", scratch.path(r"My Tools (x86)\same.cmd").display());
    for script in [
        r"tools\same.cmd",
        r".\tools\SAME",
        r"O'Brien\same",
        "same",
        &absolute,
    ] {
        expect(&scratch, 0, &through(&format!("{script} {{in}} {{out}}")));
    }
}

#[test]
fn wildcards_are_expanded_whatever_the_letter_case() {
    let scratch = Scratch::new();
    for name in [r"[1]\a.png", r"[1]\B.PNG", r"[1]\c.png"] {
        expect(&scratch, 0, &["render", "--screen", "wxga", "--out", name]);
    }
    fs::rename(scratch.path(r"[1]\c.png"), scratch.path(r"[1]\c.old")).unwrap();
    let shrink = |pattern| ["shrink", pattern, "--max-edge", "300", "--out-dir", "small"];
    expect(&scratch, 0, &shrink(r"[1]\*.png"));
    assert_eq!(fs::read_dir(scratch.path("small")).unwrap().count(), 2);
    let ran = Ran::of(start(&scratch, &shrink("*.webp")));
    assert_ne!(ran.status, 0);
    assert_mentions(ran.json, "*.webp");
}

#[test]
fn a_file_is_replaced_while_another_program_reads_it() {
    let scratch = Scratch::new();
    scratch.write("chart.png", "old");
    let _reading = fs::File::open(scratch.path("chart.png")).unwrap();
    expect(&scratch, 0, &["render", "--out", "chart.png"]);
    assert!(scratch.bytes("chart.png").starts_with(b"\x89PNG"));
}

#[test]
#[ignore = "needs Node"]
fn npx_starts_a_command() {
    let scratch = Scratch::new();
    scratch.write("copy.js", COPY);
    scratch.write("package.json", "{}");
    scratch.write(r"node_modules\.bin\same", "");
    scratch.write(r"node_modules\.bin\same.cmd", "@node copy.js %*\r\n");
    expect(&scratch, 0, &through("npx --offline same {in} {out}"));
}

fn with_a_daemon(then: &str) -> Scratch {
    let scratch = Scratch::new();
    scratch.write("daemon.js", HOLD_A_PORT);
    let once = format!("if (!require('fs').existsSync('port')) {{ {START_A_DAEMON} }}");
    scratch.write("tool.js", format!("{once}{then}"));
    scratch
}

fn daemons_port(scratch: &Scratch) -> u16 {
    wait_until(|| scratch.read("port").ends_with('\n'));
    scratch.read("port").trim().parse().unwrap()
}

fn is_held(port: u16) -> bool {
    TcpListener::bind(("127.0.0.1", port)).is_err()
}

#[test]
#[ignore = "needs Node"]
fn a_kill_leaves_no_descendant_of_a_command_and_no_folder() {
    let scratch = with_a_daemon("setTimeout(() => {}, 200_000);");
    let mut run = start(&scratch, &through("node tool.js {in} {out}"));
    let port = daemons_port(&scratch);
    let folders = || fs::read_dir(scratch.path("tmp")).unwrap().count();
    assert!(is_held(port) && folders() > 0);

    run.kill().unwrap();
    run.wait().unwrap();
    wait_until(|| !is_held(port) && folders() == 0);
}

#[test]
#[ignore = "needs Node"]
fn a_daemon_of_a_command_that_ended_well_stays_and_holds_none_of_our_pipes() {
    let scratch = with_a_daemon(COPY);
    let words = [
        "calibrate",
        "--model",
        "none",
        "--charts",
        "1",
        "--screen",
        "wxga",
        "--max-edge",
        "1280",
    ];
    let words = [&words[..], &["--through", "node tool.js {in} {out}"]].concat();
    // This reads our pipes to their end, which would come only with the daemon's if it held them.
    expect(&scratch, 0, &words);
    let mut daemon = TcpStream::connect(("127.0.0.1", daemons_port(&scratch))).unwrap();
    std::io::Write::write_all(&mut daemon, b"end").unwrap();
}
