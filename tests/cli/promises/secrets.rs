//! Keys are never stored, and settings that are only named like keys are.

use crate::support::Scratch;

const PLAN: &str = "sort-key-plan.toml";
const MAPPING: &str = "keyed-mapping.toml";
const REGISTRATION: &str = "sort-key-plan.registration.json";
const REGISTER: &str = "experiment register sort-key-plan.toml";

/// With the plan as format 1 registered it, which masked the values of `--sort-key` and `--hotkey`.
fn registered_in_format_1() -> Scratch {
    let scratch = Scratch::new();
    scratch.copy("tests/fixtures/format-1");
    scratch
}

fn unregistered() -> Scratch {
    let scratch = registered_in_format_1();
    std::fs::remove_file(scratch.path(REGISTRATION)).unwrap();
    // The fixture has too few tasks for a test.
    scratch.edit(
        PLAN,
        r#"better = "large", than = "small""#,
        r#"arm = "large", at_least = 1"#,
    );
    scratch
}

#[test]
fn a_registration_that_masked_a_setting_still_covers_its_plan() {
    let scratch = registered_in_format_1();
    assert!(scratch.read(REGISTRATION).contains("--hotkey=***"));
    let stored = scratch.json(REGISTRATION);
    assert_eq!(scratch.expect(0, REGISTER)["hash"], stored["hash"]);
    scratch.edit(PLAN, "--hotkey=", "--monkey=");
    scratch.refuses(REGISTER, "--monkey");
}

#[test]
fn a_setting_that_is_named_like_a_key_cannot_change_unseen() {
    for setting in ["--sort-key name", "--sort-key=name", "sort_key=name"] {
        let scratch = unregistered();
        scratch.edit(PLAN, "--sort-key name", setting);
        scratch.expect(0, REGISTER);
        scratch.edit(PLAN, setting, &setting.replace("name", "size"));
        scratch.refuses(REGISTER, "size");
    }
}

#[test]
fn a_commands_key_may_change_after_registering() {
    let scratch = unregistered();
    let first = scratch.expect(0, REGISTER);
    scratch.edit(PLAN, "not-a-real-key", "another-key");
    assert_eq!(scratch.expect(0, REGISTER)["hash"], first["hash"]);
}

#[test]
fn only_variables_that_hold_keys_are_masked_where_their_values_occur() {
    let scratch = unregistered();
    scratch.edit(PLAN, "--hotkey=F5", "colemak-dh opensesame");
    let environment = "KEYBOARD_LAYOUT=colemak-dh SHOP_API_KEY=opensesame";
    scratch.expect(0, &format!("{environment} {REGISTER}"));
    let stored = scratch.read(REGISTRATION);
    assert!(stored.contains("colemak-dh"));
    assert!(!stored.contains("opensesame"));
}

#[test]
fn a_mapping_is_registered_without_its_keys_and_with_the_hash_it_had_in_format_1() {
    let scratch = unregistered();
    scratch.expect(0, REGISTER);
    let stored = scratch.read(REGISTRATION);
    assert!(stored.contains("SERVER_API_KEY=***"));
    assert!(!stored.contains("not-a-real"));

    let now = scratch.json(REGISTRATION);
    let then = registered_in_format_1().json(REGISTRATION);
    let hash = "/frozen/arms/0/mapping";
    assert_eq!(now.pointer(hash).unwrap(), then.pointer(hash).unwrap());
}

#[test]
fn a_registered_mapping_is_read_again_and_an_edit_to_it_is_named() {
    let scratch = unregistered();
    scratch.expect(0, REGISTER);
    scratch.expect(0, REGISTER);
    scratch.edit(MAPPING, "look", "peek");
    scratch.refuses(REGISTER, "mapping.tools.screenshot.tool");
}

#[test]
fn a_plan_cannot_hold_a_mapping_of_its_own() {
    let whole = "{ tools = { open = { tool = 'go' }, screenshot = { tool = 'look' } } }";
    for mapping in ["'keyed-mapping.toml'", "{}", whole] {
        let in_plan = ("[device]", format!("[device]\nmapping = {mapping}"));
        let in_arm = ("400 }", format!("400 }}, device.mapping = {mapping}"));
        for (place, with_mapping) in [in_plan, in_arm] {
            let scratch = unregistered();
            scratch.edit(PLAN, place, &with_mapping);
            scratch.refuses(REGISTER, "cannot have a `mapping` key");
        }
    }
}
