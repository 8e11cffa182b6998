//! What holds for every command: it can be stopped, it loses no result in silence, it writes where
//! it is told to, and other people's text stays text.

use std::fs::{self, File, Permissions};
use std::io::{BufRead, BufReader, Write};
use std::net::{Shutdown, TcpListener, TcpStream};
use std::os::fd::OwnedFd;
use std::os::unix::fs::{FileTypeExt, PermissionsExt, symlink};
use std::os::unix::net::UnixStream;
use std::process::{Child, Command, Stdio};
use std::time::{Duration, Instant};

use rustix::process::{Pid, Signal, kill_process, test_kill_process};
use serde_json::{Value, json};

use crate::environment::clean_command;
use crate::mock::{Answer, Mock};
use crate::scripted::{ANSWER_IS_OK, task};
use crate::support::{Scratch, assert_lacks, assert_mentions, wait_until};

const CHECK: &str = "check --screen wxga --max-edge 1024";
const CALIBRATE: &str = "calibrate --screen wxga --max-edge 1024";
const FORGERY: &str = "a\nFORGED\r\u{1b}[2K\u{9b}\u{202e}\u{2066}\u{2028}z";
const FORGERY_SPELLED_OUT: &str = r"a\nFORGED\r\u{1b}[2K\u{9b}\u{202e}\u{2066}\u{2028}z";
/// Long enough for a busy machine. It only tells a hang from an ending.
const PATIENCE: Duration = Duration::from_secs(40);

/// A command as a person runs it, without `--json`. Its temporary folder is `tmp`.
fn optotype(scratch: &Scratch, line: &str) -> Command {
    fs::create_dir_all(scratch.path("tmp")).unwrap();
    let mut command = clean_command(env!("CARGO_BIN_EXE_optotype"));
    command
        .args(shlex::split(line).unwrap())
        .current_dir(scratch.path(""))
        .env("TMPDIR", scratch.path("tmp"))
        .stdout(File::create(scratch.path("stdout")).unwrap())
        .stderr(File::create(scratch.path("stderr")).unwrap());
    command
}

/// A started command, which does not outlive a test that fails.
struct Started(Child);

impl Started {
    fn new(command: &mut Command) -> Self {
        Self(command.spawn().unwrap())
    }

    fn signal(&self, signal: Signal) {
        kill_process(Pid::from_child(&self.0), signal).unwrap();
    }

    #[track_caller]
    fn status(mut self) -> Option<i32> {
        let deadline = Instant::now() + PATIENCE;
        loop {
            if let Some(status) = self.0.try_wait().unwrap() {
                return status.code();
            }
            assert!(Instant::now() < deadline, "it never ended");
            std::thread::sleep(Duration::from_millis(10));
        }
    }
}

impl Drop for Started {
    fn drop(&mut self) {
        let _ = self.0.kill();
        let _ = self.0.wait();
    }
}

#[track_caller]
fn assert_exits(status: i32, command: &mut Command) {
    assert_eq!(Started::new(command).status(), Some(status), "{command:?}");
}

fn closed_pipe() -> Stdio {
    std::io::pipe().unwrap().1.into()
}

fn full_disk() -> Stdio {
    let device = File::options().write(true).open("/dev/full");
    device.unwrap().into()
}

#[track_caller]
fn assert_no_temporary_files(scratch: &Scratch) {
    let left: Vec<_> = fs::read_dir(scratch.path("tmp")).unwrap().collect();
    assert!(left.is_empty(), "{left:?}");
}

#[track_caller]
fn assert_forges_nothing(text: &str) {
    assert_mentions(text, "FORGED");
    for steering in [
        "\nFORGED", "\r", "\u{1b}", "\u{9b}", "\u{202e}", "\u{2066}", "\u{2028}",
    ] {
        assert_lacks(text, steering);
    }
}

/// Starts a run whose `--through` command never ends, and gives that command's id too.
fn stuck_in_a_command(scratch: &Scratch, stderr: Stdio) -> (Started, Pid) {
    scratch.write("stuck.sh", "echo $$ > pid; exec sleep 100");
    let through = "--tool-timeout 100 --through 'sh stuck.sh {in} {out}'";
    let line = format!("{CALIBRATE} --model none --charts 1 {through}");
    let run = Started::new(optotype(scratch, &line).stderr(stderr));
    wait_until(|| scratch.read("pid").ends_with('\n'));
    let id = scratch.read("pid").trim().parse().unwrap();
    (run, Pid::from_raw(id).unwrap())
}

#[test]
fn a_signal_leaves_no_program_and_no_folder_whatever_stderr_is() {
    for (signal, stderr) in [
        (Signal::INT, Stdio::null()),
        (Signal::TERM, closed_pipe()),
        (Signal::HUP, full_disk()),
    ] {
        let scratch = Scratch::new();
        let (run, command) = stuck_in_a_command(&scratch, stderr);
        run.signal(signal);
        assert_eq!(run.status(), Some(130));
        assert!(test_kill_process(command).is_err());
        assert_no_temporary_files(&scratch);
    }
}

#[test]
#[cfg(target_os = "linux")]
fn a_kill_leaves_no_descendant_of_a_command_and_no_folder() {
    let scratch = Scratch::new();
    scratch.write(
        "family.sh",
        "(env -i sleep 200 & echo $! >> ids)  # Only its process group is the command's.
         (setsid sleep 200 & echo $! >> ids)  # Only its environment.
         env -i setsid sh -c 'sleep 200 & echo $! >> ids; wait' &  # Only its parentage.
         echo $$ >> ids
         exec sleep 200",
    );
    let through = "--tool-timeout 100 --through 'sh family.sh {in} {out}'";
    let line = format!("{CALIBRATE} --model none --charts 1 {through}");
    let run = Started::new(&mut optotype(&scratch, &line));
    wait_until(|| scratch.read("ids").lines().count() == 4);
    let is_running = |id: &str| {
        let status = fs::read_to_string(format!("/proc/{id}/stat"));
        status.is_ok_and(|status| !status.contains(") Z "))
    };
    let ids = scratch.read("ids");
    assert!(ids.lines().all(is_running));
    let folders = || fs::read_dir(scratch.path("tmp")).unwrap().count();
    assert!(folders() > 0);

    run.signal(Signal::KILL);
    wait_until(|| !ids.lines().any(is_running) && folders() == 0);
}

#[test]
fn ctrl_c_ends_a_command_whose_stderr_nobody_reads() {
    let (_unread, stderr) = UnixStream::pair().unwrap();
    let mut filler = stderr.try_clone().unwrap();
    let scratch = Scratch::new();
    let (run, _) = stuck_in_a_command(&scratch, OwnedFd::from(stderr).into());
    filler.set_nonblocking(true).unwrap();
    while filler.write(b".").is_ok() {}
    filler.set_nonblocking(false).unwrap();
    run.signal(Signal::INT);
    assert_eq!(run.status(), Some(130));
}

#[test]
fn ctrl_c_stops_the_paid_calls_when_stderr_is_closed() {
    let mock = Mock::start(|_| {
        std::thread::sleep(PATIENCE * 2);
        Answer::Text("?".into())
    });
    let scratch = Scratch::new();
    let model = mock.flags("openai/m");
    let line = format!("{CALIBRATE} --charts 2 --concurrency 1 {model}");
    let mut run = Started::new(optotype(&scratch, &line).stderr(Stdio::piped()));
    wait_until(|| !mock.seen().is_empty());
    drop(run.0.stderr.take());
    run.signal(Signal::INT);
    assert_eq!(run.status(), Some(130));
    assert_eq!(mock.seen().len(), 1);
}

#[test]
#[ignore = "needs Chromium"]
fn chromium_leaves_no_temporary_files() {
    let scratch = Scratch::new();
    let line = "render --screen wxga --capture chromium";
    assert_exits(0, &mut optotype(&scratch, line));
    assert_no_temporary_files(&scratch);
}

#[test]
fn a_closed_or_full_stderr_changes_no_status() {
    let with_progress = format!("{CALIBRATE} --model none --charts 1");
    for stderr in [closed_pipe, full_disk] {
        let scratch = Scratch::new();
        assert_exits(2, optotype(&scratch, "inspect absent.png").stderr(stderr()));
        assert_exits(2, optotype(&scratch, "--json absent").stderr(stderr()));
        assert_exits(0, optotype(&scratch, &with_progress).stderr(stderr()));
    }
}

#[test]
fn a_result_that_is_lost_is_an_error_unless_the_reader_left() {
    let scratch = Scratch::new();
    for line in ["--json presets", "presets", "--help", "--version"] {
        assert_exits(2, optotype(&scratch, line).stdout(full_disk()));
        assert_mentions(scratch.read("stderr"), "could not be written to stdout");
        assert_exits(0, optotype(&scratch, line).stdout(closed_pipe()));
    }
}

/// Sends `listen` these headers and this body, and nothing more.
fn send_to_listen(scratch: &Scratch, headers: &str, body: &[u8]) -> TcpStream {
    wait_until(|| scratch.read("stderr").contains(','));
    let greeting = scratch.read("stderr");
    let (_, from_address) = greeting.split_once("http://").unwrap();
    let (address, _) = from_address.split_once(',').unwrap();
    let mut client = TcpStream::connect(address).unwrap();
    let head =
        format!("POST /v1/chat/completions HTTP/1.1\r\nHost: {address}\r\n{headers}\r\n\r\n");
    client.write_all(head.as_bytes()).unwrap();
    client.write_all(body).unwrap();
    client
}

fn ask_listen(scratch: &Scratch, model: &str) -> TcpStream {
    let body = json!({"model": model, "messages": [{"role": "user", "content": "Go."}]});
    let body = body.to_string();
    let length = format!("Content-Length: {}", body.len());
    send_to_listen(scratch, &length, body.as_bytes())
}

#[test]
fn listen_stops_when_its_results_cannot_be_written() {
    let scratch = Scratch::new();
    let listen = Started::new(optotype(&scratch, "--json listen --port 0").stdout(full_disk()));
    let _client = ask_listen(&scratch, "m");
    assert_eq!(listen.status(), Some(2));
}

#[test]
fn listen_tells_a_client_that_hung_up_from_a_body_over_the_limit() {
    let chunked = "Transfer-Encoding: chunked";
    let megabyte = format!("100000\r\n{}\r\n", " ".repeat(1 << 20));
    for (headers, body, said) in [
        ("Content-Length: 100", "{".to_owned(), "hung up"),
        (chunked, megabyte.clone(), "hung up"),
        (chunked, megabyte.repeat(65), "over the limit of 64 MB"),
    ] {
        let scratch = Scratch::new();
        let listen = Started::new(&mut optotype(&scratch, "listen --port 0 --requests 1"));
        let client = send_to_listen(&scratch, headers, body.as_bytes());
        client.shutdown(Shutdown::Write).unwrap();
        assert_eq!(listen.status(), Some(1));
        assert_mentions(scratch.read("stdout"), said);
    }
}

#[test]
fn a_server_that_floods_and_never_reads_is_timed_out() {
    for flood in [
        r#"yes '{"jsonrpc": "2.0", "id": "a", "method": "ping"}'"#,
        r#"yes '{"jsonrpc": "2.0", "id": "a", "method": "roots/list"}'"#,
        r#"yes '{"jsonrpc": "2.0", "method": "notifications/message"}'"#,
        "yes ''",
        "yes log >&2",
    ] {
        let scratch = Scratch::new();
        scratch.write("server.sh", flood);
        let line = "check --tool-timeout 1 --mcp mobile -- sh server.sh";
        assert_exits(3, &mut optotype(&scratch, line));
        assert_mentions(scratch.read("stderr"), "did not answer initialize in 1 s");
    }
}

#[test]
fn a_server_that_reads_has_its_ping_answered() {
    let scratch = Scratch::new();
    let ping = r#"{"jsonrpc": "2.0", "id": "a", "method": "ping"}"#;
    let server = format!("read hello; echo '{ping}'; head -n 1 > answer.json");
    scratch.write("server.sh", server);
    scratch.expect(3, "check --mcp mobile -- sh server.sh");
    let answer = json!({"jsonrpc": "2.0", "id": "a", "result": {}});
    assert_eq!(scratch.json("answer.json"), answer);
}

#[test]
fn a_phone_whose_reply_never_ends_is_timed_out() {
    let phone = TcpListener::bind("127.0.0.1:0").unwrap();
    let address = phone.local_addr().unwrap();
    std::thread::spawn(move || {
        let (mut stream, _) = phone.accept().unwrap();
        BufReader::new(&stream).lines().next();
        stream.write_all(b"HTTP/1.1 200 OK\r\n\r\n").unwrap();
        while stream.write_all(b" ").is_ok() {
            std::thread::sleep(Duration::from_millis(20));
        }
    });
    let scratch = Scratch::new();
    let line = format!("check --tool-timeout 2 --capture wda:http://{address}");
    assert_exits(3, &mut optotype(&scratch, &line));
    assert_mentions(scratch.read("stderr"), "did not answer");
}

#[test]
fn named_files_are_written_through_links_and_keep_their_permissions() {
    let scratch = Scratch::new();
    let names = ["out.md", "out.xml", "base.json", "chart.png", "small.jpg"];
    fs::create_dir(scratch.path("real")).unwrap();
    for name in names {
        symlink(format!("real/{name}"), scratch.path(name)).unwrap();
    }
    let write_all = || {
        let files = "--markdown out.md --junit out.xml --save-baseline base.json";
        scratch.expect(0, &format!("{CHECK} {files}"));
        scratch.expect(0, "render --screen wxga --out chart.png");
        scratch.expect(0, "shrink chart.png --max-edge 300 --out small.jpg");
    };

    write_all();
    for name in names {
        assert!(scratch.path(name).is_symlink(), "{name}");
        scratch.write(&format!("real/{name}"), "stale");
        fs::set_permissions(scratch.path(name), Permissions::from_mode(0o640)).unwrap();
    }

    write_all();
    for name in names {
        assert!(scratch.path(name).is_symlink(), "{name}");
        assert!(!scratch.bytes(name).starts_with(b"stale"), "{name}");
        let mode = scratch.path(name).metadata().unwrap().permissions().mode();
        assert_eq!(mode & 0o777, 0o640, "{name}");
    }
}

#[test]
fn a_named_file_may_be_stdout_or_a_pipe() {
    let scratch = Scratch::new();
    // By a link, so that a program which replaces what it is given cannot harm the device.
    symlink("/dev/stdout", scratch.path("out.md")).unwrap();
    let pipe = scratch.path("out.xml");
    assert_exits(0, clean_command("mkfifo").arg(&pipe));
    let reading = pipe.clone();
    let reader = std::thread::spawn(|| fs::read_to_string(reading).unwrap());

    let line = format!("{CHECK} --markdown out.md --junit out.xml");
    assert_exits(0, &mut optotype(&scratch, &line));
    let printed = scratch.read("stdout");
    assert!(printed.starts_with("## optotype check: clean"), "{printed}");
    assert_mentions(printed, "\nNo fault was found.");
    assert!(pipe.metadata().unwrap().file_type().is_fifo());
    assert_mentions(reader.join().unwrap(), "</testsuites>");
}

#[test]
fn githubs_step_summary_is_appended_to() {
    let scratch = Scratch::new();
    scratch.write("summary.md", "Earlier");
    let summary = scratch.path("summary.md");
    let mut check = optotype(&scratch, &format!("{CHECK} --markdown summary.md"));
    assert_exits(0, check.env("GITHUB_STEP_SUMMARY", summary));
    assert_mentions(scratch.read("summary.md"), "Earlier\n\n## optotype check");
}

#[test]
fn a_regression_is_not_called_faultless() {
    let scratch = Scratch::new();
    scratch.expect(0, &format!("{CHECK} --save-baseline base.json"));
    let same = format!("{CHECK} --baseline base.json");
    assert_exits(0, &mut optotype(&scratch, &same));
    assert_mentions(scratch.read("stdout"), "No fault was found.");

    let worse = format!("{same} --quality 50 --markdown out.md --junit out.xml");
    assert_exits(1, &mut optotype(&scratch, &worse));
    for name in ["stdout", "out.md", "out.xml"] {
        assert_mentions(scratch.read(name), "[regression]");
        assert_lacks(scratch.read(name), "No fault was found");
    }
}

#[test]
fn a_files_name_forges_no_line() {
    let scratch = Scratch::new();
    let chart = format!("'{FORGERY}.png'");
    for line in [
        format!("render --screen wxga --out {chart}"),
        format!("shrink {chart} --max-edge 300 --out '{FORGERY}.jpg'"),
        format!("{CALIBRATE} --model none --charts 1 --out '{FORGERY}'"),
    ] {
        assert_exits(0, &mut optotype(&scratch, &line));
        assert_forges_nothing(&scratch.read("stdout"));
        assert_mentions(scratch.read("stdout"), FORGERY_SPELLED_OUT);
    }
    for line in [format!("inspect 'absent{FORGERY}'"), chart] {
        assert_exits(2, &mut optotype(&scratch, &line));
        assert_forges_nothing(&scratch.read("stderr"));
    }
}

#[test]
fn a_servers_last_words_forge_no_line() {
    let scratch = Scratch::new();
    scratch.write("words", FORGERY);
    let line = "check --markdown out.md --junit out.xml --mcp mobile -- sh -c 'cat words >&2'";
    assert_exits(3, &mut optotype(&scratch, line));
    for name in ["stderr", "out.md", "out.xml"] {
        assert_forges_nothing(&scratch.read(name));
    }
}

#[test]
fn a_models_name_forges_no_line_and_is_whole_in_json() {
    let printed = |flags: &str| {
        let scratch = Scratch::new();
        let line = format!("listen --port 0 --requests 1 {flags}");
        let listen = Started::new(&mut optotype(&scratch, &line));
        let _client = ask_listen(&scratch, FORGERY);
        listen.status();
        scratch.read("stdout")
    };
    assert_mentions(printed(""), FORGERY_SPELLED_OUT);
    let json = printed("--json");
    assert_forges_nothing(&json);
    let event: Value = serde_json::from_str(&json).unwrap();
    assert_eq!(event["model"], FORGERY);
}

#[test]
#[ignore = "needs Chromium"]
fn an_agents_answer_forges_no_line() {
    let mock = Mock::start(|_| Answer::Call("done", json!({"answer": FORGERY})));
    let scratch = Scratch::new();
    let task = task("t", "<p>Hello</p>", ANSWER_IS_OK);
    scratch.write("tasks.toml", task);
    let model = mock.flags("openai/m");
    let line = format!("agent tasks.toml --out run {model}");
    assert_exits(1, &mut optotype(&scratch, &line));
    assert_forges_nothing(&scratch.read("stdout"));
}
