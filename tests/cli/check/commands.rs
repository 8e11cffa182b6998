//! The user's own programs: a server after `--`, and a resizer given to `--through`.

use serde_json::json;

use crate::support::{EXIT_STATUS, Scratch, assert_mentions, codes};
use crate::tools::python;

#[cfg(target_os = "linux")]
fn has_ended(process: &str) -> bool {
    match std::fs::read_to_string(format!("/proc/{process}/stat")) {
        Ok(status) => status.contains(") Z"),
        Err(_) => true,
    }
}

#[test]
#[cfg(target_os = "linux")]
fn a_server_that_hangs_dies_or_prints_junk_is_named_and_leaves_nothing() {
    let scratch = Scratch::new();
    // One helper stays in the server's process group, and one leaves it.
    let helpers = "sleep 300 & echo $! > pids; setsid sleep 300 & echo $! $$ >> pids";
    let check = "check --tool-timeout 3 --junit out.xml --mcp playwright -- sh server.sh";
    for (script, words) in [
        ("sleep 300", "did not answer initialize in 3 s"),
        (
            "echo out of luck, token=abc123 >&2; exit 7",
            "(exit status: 7); its stderr ends: out of luck, token=***",
        ),
        ("echo Welcome; sleep 300", "printed `Welcome` on stdout"),
    ] {
        scratch.write("server.sh", format!("{helpers}; {script}"));
        let result = scratch.expect(3, check);
        assert_mentions(&result["error"], words);
        assert_mentions(scratch.read("out.xml"), "errors=\"1\"");

        let processes = scratch.read("pids");
        assert_eq!(processes.split_whitespace().count(), 3);
        crate::support::wait_until(|| processes.split_whitespace().all(has_ended));
    }
}

#[test]
fn a_missing_server_or_mapping_is_refused() {
    let scratch = Scratch::new();
    scratch.refuses(
        "check --mcp playwright -- no-such-program",
        "cannot be started",
    );
    scratch.refuses(
        "check --mcp playwrong -- sh",
        "neither a mapping file nor one of",
    );
}

#[test]
fn a_commands_hang_failure_or_silence_is_reported_with_its_stderr() {
    let scratch = Scratch::new();
    let line = "calibrate --model none --tool-timeout 3 --through 'sh shrink.sh {in} {out}'";
    for (script, words) in [
        ("sleep 300", "did not finish in 3 s"),
        ("exit 4", &*format!("failed ({EXIT_STATUS}: 4)")),
        ("true", "without writing {out}"),
        ("echo text > \"$2\"", "not a PNG, JPEG or WebP"),
    ] {
        scratch.write("shrink.sh", format!("echo my own words >&2; {script}"));
        let result = scratch.expect(3, line);
        assert_mentions(&result["error"], words);
        assert_mentions(&result["error"], "my own words");
    }
}

#[test]
fn a_command_runs_without_a_shell_and_must_take_what_is_swept() {
    let scratch = Scratch::new();
    scratch.refuses("calibrate --through 'cat {in} > {out}'", "without a shell");
    scratch.refuses(
        "calibrate --max-edge 1,2 --through 'cp {in} {out}'",
        "put {edge}",
    );

    // A shell would run the substitution in this folder's name.
    std::fs::create_dir(scratch.path("a b $(touch x)")).unwrap();
    let line = "'TMPDIR=a b $(touch x)' \
        calibrate --model none --charts 1 --screen wxga --through 'cp {in} {out}'";
    let copied = scratch.expect(0, line);
    assert_eq!(copied["settings"][0]["format"], "png");
    assert!(copied["settings"][0]["filter"].is_null());
    assert!(!scratch.path("x").exists());
}

fn through_pillow(fault: &str, flags: &str) -> String {
    let script = python("clients/shrink.py");
    let command = format!("{script} {{in}} {{out}} {{edge}} {fault}");
    format!("calibrate --model none --max-edge 512,900 --through \"{command}\" {flags}")
}

#[test]
#[ignore = "needs .ci/tools"]
fn a_pillow_script_is_measured_and_held_to_its_baseline() {
    let scratch = Scratch::new();
    let clean = scratch.expect(0, &through_pillow("", "--save-baseline base.json"));
    // Pillow's thumbnail rounds where our path truncates.
    assert_eq!(clean["settings"][0]["sent"], json!([236, 512]));
    scratch.expect(0, &through_pillow("", "--baseline base.json"));

    let padded = scratch.expect(1, &through_pillow("pad", ""));
    assert_eq!(codes(&padded), ["bars", "bars"]);
    let scaled = scratch.expect(1, &through_pillow("scale", ""));
    assert_mentions(&scaled["findings"], "before the device scale of 3");
    let coarse = scratch.expect(1, &through_pillow("coarse", "--baseline base.json"));
    assert_mentions(&coarse["findings"], "the pixel observer read");
}
