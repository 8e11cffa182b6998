use serde_json::json;

use super::*;
use crate::device::command_line::CommandLine;
use crate::store::changes::differences;

const CREDENTIALS: [&str; 5] = [
    "9f8e7d6c5b4a39281706",
    "sk-live-abcdef",
    "QmFzZTY0K2tleQ==",
    "ABCD-1234-EFGH",
    "xkQzPwLmRtYv",
];

#[track_caller]
fn assert_stored_as(flag: &str, value: &str, stored: &str) {
    assert_eq!(word_without_secrets(flag, value), stored, "{flag}");
    let joined = text_without_secrets(&format!("{flag}={value}"));
    assert_eq!(joined, format!("{flag}={stored}"));
}

#[test]
fn a_setting_whose_name_ends_like_a_keys_is_kept() {
    for flag in [
        "--sort-key",
        "--sortKey",
        "--hotkey",
        "--monkey",
        "--foo-key",
    ] {
        assert_stored_as(flag, "name", "name");
        assert_stored_as(flag, "created_at", "created_at");
    }
    assert_stored_as("--cache-key", "9f8e7d6c5b4a", "9f8e7d6c5b4a");
    assert_stored_as("--max-token", "5", "5");
    assert_eq!(text_without_secrets("?sort_key=name"), "?sort_key=name");
}

#[test]
fn a_key_is_hidden_however_plain_it_looks() {
    for flag in [
        "--api-key",
        "--apiKey",
        "--APIKey",
        "--apikey",
        "--key",
        "-key",
        "--token",
        "--foo-token",
        "--password",
        "--client-secret",
        "--access-key",
        "--license-key",
        "--openai-key",
    ] {
        assert_stored_as(flag, "name", MASK);
    }
    assert_eq!(
        text_without_secrets("  passcode: '123456'"),
        "  passcode: '***'"
    );
}

#[test]
fn an_unknown_kind_of_key_is_hidden_if_it_looks_like_a_credential() {
    for value in CREDENTIALS {
        assert_stored_as("--foo-key", value, MASK);
    }
}

#[test]
fn a_key_is_found_within_a_setting() {
    let shown = text_without_secrets("sort_key=name;token=abc");
    assert_eq!(shown, "sort_key=name;token=***");
}

#[test]
fn a_reference_to_a_key_and_the_flag_after_a_switch_are_kept() {
    assert_stored_as("--api-key", "${API_KEY}", "${API_KEY}");
    assert_eq!(word_without_secrets("--no-token", "--fast"), "--fast");
}

#[test]
fn a_variable_is_judged_by_the_words_of_its_name() {
    for name in ["API_KEY", "API_KEY_2", "API_KEYS", "PGPASSWORD", "HF_TOKEN"] {
        assert!(is_secret_variable(name, "ordinary"), "{name}");
    }
    for name in [
        "KEYBOARD_LAYOUT",
        "SORT_KEY",
        "TOKENIZERS_PARALLELISM",
        "SSH_KEY_PATH",
    ] {
        assert!(!is_secret_variable(name, "us-intl-altgr-dead"), "{name}");
    }
    for name in ["FOO_KEY", "KEY_OF_FOO", "FOOKEYPROD"] {
        assert!(is_secret_variable(name, CREDENTIALS[0]), "{name}");
        assert!(!is_secret_variable(name, "ordinary"), "{name}");
    }
}

fn shown(line: &str) -> String {
    line.parse::<CommandLine>().unwrap().to_string()
}

#[test]
fn headers_cookies_and_logins_are_hidden_in_a_command() {
    for (written, stored) in [
        ("-H 'Authorization: Basic dTpw'", "-H Authorization: ***"),
        (
            "-H 'Authorization: Bearer t0'",
            "-H Authorization: Bearer ***",
        ),
        ("'--header=X-Auth: t1'", "--header=X-Auth: ***"),
        ("-H 'X-Api-Key: t2'", "-H X-Api-Key: ***"),
        ("-H 'Cookie: a=1; b=2'", "-H Cookie: ***"),
        ("-b sid=t3", "-b ***"),
        ("--cookie=sid=t4", "--cookie=***"),
        ("-u 'ann:two words'", "-u ann:***"),
        ("-su ann:p1", "-su ann:***"),
        ("-uann:p2", "-uann:***"),
        ("--user=ann:p3", "--user=ann:***"),
        ("-c 'curl --user ann:p4 -s'", "-c curl --user ann:*** -s"),
        ("http://h/?sig=t5&size=1", "http://h/?sig=***&size=1"),
    ] {
        assert_eq!(shown(&format!("c {written}")), format!("c {stored}"));
    }
}

#[test]
fn what_only_looks_like_a_login_is_kept() {
    for line in [
        "python -u script.py",
        "docker run -u 1000:1000 image",
        "fetch -u http://host/page",
        "curl -u ann:${PASSWORD} -b jar.txt -H Accept:image/png",
    ] {
        assert_eq!(shown(line), line);
    }
}

#[test]
fn a_known_secret_is_hidden_however_it_is_spelled() {
    remember("Zq7/Kp+9é=w");
    for spelling in [
        "Zq7/Kp+9é=w",
        r"Zq7\/Kp+9\u00e9=w",
        r"\u005aq7\\\/Kp\u002B9é=w",
        "Zq7%2FKp%2b9%C3%A9%3Dw",
        "Zq7%252FKp%252B9é=w",
    ] {
        assert_eq!(redact(&format!("<{spelling}>")), "<[redacted]>");
    }
}

#[test]
fn no_text_is_changed_by_its_look_or_by_a_dummy_key() {
    for dummy in ["x", "test", "password", "Placeholder", "12345678"] {
        remember(dummy);
    }
    let page = "Placeholder text: test password: 12345678, token=7, at ftp://ann:example@host";
    assert_eq!(redact(page), page);
}

#[test]
fn a_setup_matches_whether_its_secrets_were_stored_or_not() {
    let at = |url: &str| json!({"task": {"url": url}});
    let written = at("http://bob:pw@shop/?token=k9&page=1");
    let stored = redacted_setup(&written);
    assert_eq!(
        stored,
        at("http://[redacted]@shop/?token=[redacted]&page=1")
    );
    assert!(differences(&stored, &written).is_empty());
    assert!(differences(&written, &written).is_empty());
    assert!(differences(&stored, &at("http://bob:new@shop/?token=k10&page=1")).is_empty());

    let changes = differences(&written, &at("http://bob:pw@shop/?token=k9&page=2"));
    assert_eq!(changes.len(), 1);
    assert!(!changes[0].contains("bob:pw"));
}

#[test]
fn a_setup_matches_once_its_secret_has_left_the_environment() {
    let stored = json!({"instruction": "Log in with [redacted] now."});
    let saying = |text: &str| differences(&stored, &json!({"instruction": text}));
    assert!(saying("Log in with h8Gk2-unknown now.").is_empty());
    assert_eq!(saying("Log in with it and pay now.").len(), 1);
}

#[test]
fn a_login_in_an_address_is_hidden_under_any_usual_name() {
    for written in [
        "http://h/?session=#&page=1",
        "http://h/?PHPSESSID=#",
        "http://h/?session_id=#",
        "http://h/?code=#",
        "http://h/?ticket=#",
        "http://h/?oobCode=#",
        "http://h/?SAMLResponse=#",
        "http://h/?user%5Btoken%5D=#",
        "http://h/?X-Amz-Signature=#",
        "http://h/orders;jsessionid=#?page=1",
        "localhost:3000/?sid=#",
    ] {
        for login in ["482913", "7f3a9c1e7b5d2086"] {
            let stored = redacted_setup(&json!({"url": written.replace('#', login)}));
            assert_eq!(stored["url"], written.replace('#', REDACTED));
        }
    }
    assert_eq!(
        text_without_secrets("http://h/?t=eyJhbGci.eyJzdWIi.c2ln"),
        "http://h/?t=***"
    );
}

#[test]
fn a_setting_in_an_address_is_kept_though_a_login_could_have_its_name() {
    let address = "http://h/?code=404&ticket=overdue&sid=7&zipcode=9410355&session_type=a1b2c3d4";
    assert_eq!(text_without_secrets(address), address);
}
