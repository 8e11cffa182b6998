//! Each revision of the protocol over each transport, against servers that are built on the
//! official SDKs.

use std::net::{TcpListener, TcpStream};
use std::process::Stdio;

use serde_json::{Value, json};

use crate::support::{Scratch, assert_lacks, assert_mentions, assert_near, wait_until};
use crate::tools::{Service, command, free_port, playwright, python, quoted};

const TEAM: &str = "the-blue-team";

fn with_server(line: &str, server: &str) -> String {
    let mapping = quoted("tests/fakes/browser.toml");
    format!("{line} --mcp {mapping} -- {server}")
}

fn sdk_server(arguments: &str) -> String {
    format!("{} {arguments}", python("fakes/sdk_server.py"))
}

#[track_caller]
fn assert_sound(result: &Value) {
    assert_mentions(&result["device"], "sdk-browser 7");
    assert_eq!(result["delivered"], json!([800, 600]));
    assert_near(&result["round_trip"][0], 1.0, 0.004);
}

#[test]
#[ignore = "needs Chromium and .ci/tools"]
fn the_python_sdk_is_checked_over_stdio_with_a_handshake_and_without() {
    for arguments in ["stdio", "stdio-newest linked"] {
        let line = with_server("check", &sdk_server(arguments));
        assert_sound(&Scratch::new().expect(0, &line));
    }
}

#[test]
#[ignore = "needs Chromium and .ci/tools"]
fn the_python_sdk_is_checked_over_http_and_its_header_is_stored_nowhere() {
    for arguments in ["http", "http-json linked"] {
        let scratch = Scratch::new();
        let server = Service::start(&sdk_server(arguments));
        let address = format!("{}/mcp", server.url());
        let refused = scratch.expect(3, &with_server("check", &address));
        assert_mentions(&refused["error"], "--header");

        let address = format!("{address} --header 'X-Team: {TEAM}'");
        let checked = scratch.expect(0, &with_server("check --markdown out.md", &address));
        assert_sound(&checked);
        assert_lacks(checked, TEAM);
        let calibrate = "calibrate --model none --charts 1 --out run";
        scratch.expect(0, &with_server(calibrate, &address));
        scratch.assert_stored_nowhere("", TEAM);
    }
}

#[test]
#[ignore = "needs Chromium and .ci/tools"]
fn playwright_is_checked_over_http_in_a_session_of_an_older_revision() {
    let scratch = Scratch::new();
    let port = free_port();
    let line = format!(
        "{} --host 127.0.0.1 --port {port}",
        playwright(&scratch, 79)
    );
    let mut server = command(&format!("{line} --allowed-hosts 127.0.0.1:{port}"))
        .current_dir(scratch.path(""))
        .stderr(Stdio::null())
        .spawn()
        .unwrap();
    wait_until(|| TcpStream::connect(("127.0.0.1", port)).is_ok());
    let address = format!("http://127.0.0.1:{port}/mcp");
    let ran = scratch.run(&format!(
        "check --screen 1920x1080@1 --mcp playwright -- {address}"
    ));
    server.kill().unwrap();
    server.wait().unwrap();
    assert_eq!(ran.status, 1, "{:#}", ran.json);
    assert_near(&ran.json["round_trip"][0], 0.7625, 0.004);
}

#[test]
fn an_address_where_nothing_answers_or_that_has_stray_words_is_an_error_with_its_fix() {
    let scratch = Scratch::new();
    let silent = TcpListener::bind("127.0.0.1:0").unwrap();
    let address = format!(
        "http://{}/mcp?token=not-for-show",
        silent.local_addr().unwrap()
    );
    let check = format!("check --tool-timeout 0.3 --mcp playwright -- {address}");
    assert_mentions(&scratch.expect(3, &check)["error"], "hung");

    drop(silent);
    let error = scratch.expect(3, &check.replace("0.3", "20"))["error"].clone();
    assert_mentions(&error, "check that it is running");
    assert_lacks(error, "not-for-show");

    scratch.refuses(&format!("{check} --headless"), "only --header");
    scratch.refuses(&format!("{check} --header sesame"), "is not a header");
}
