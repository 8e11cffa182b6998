//! Keeps the user's keys from an agent that talks to the stand-in, so that it runs no billed model.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::process::Command;

use optotype_base::error::Result;
use optotype_base::pattern;
use regex::Captures;

use crate::api::variables;
use crate::api::variables::{EnvFile, Variable};
use crate::api::vendor::{DUMMY_KEY, Hidden};
use crate::api::vendors::VENDORS;
use crate::device::ScratchFolder;
use crate::secrets::is_secret_variable;

/// A dummy in one of these would be sent, and refused, where no key is needed.
const BLANKED: &str = r"^(HF_TOKEN|HUGGING_FACE_HUB_TOKEN|ANTHROPIC_AUTH_TOKEN|\w+_HEADERS)$";
/// These may look like keys, and the agent needs them to reach the network or the screen.
const HARMLESS: &str = r"(?i)^((https?|all|no)_proxy|DBUS_\w+|XDG_\w+|HYPRLAND_\w+|LS_COLORS|(OLD)?PWD|PATH|(PYTHON|NODE_|LD_LIBRARY_)PATH)$";

/// Hugging Face's clients find their login in a file too.
const OTHER_LOGIN: &[(&str, Hidden)] = &[("HF_TOKEN_PATH", Hidden::Nowhere)];

/// It must outlive the agent, whose tools may write where their logins would be.
pub struct Keyless {
    _logins: ScratchFolder,
    /// The variables whose values the agent was not given.
    pub withheld: BTreeSet<String>,
}

impl Keyless {
    /// The variables in `passed` stay as the user has them.
    pub fn make(command: &mut Command, passed: &[String]) -> Result<Self> {
        let is_passed = |name: &str| passed.iter().any(|given| given == name);
        let folders = folders_of(command);
        let files = Vec::from_iter(folders.iter().flat_map(|it| variables::env_files(it)));
        let inherited = variables::inherited();
        let in_files = files.iter().flat_map(|file| &file.variables);

        let addresses = Vec::from_iter(command.get_envs().map(|(name, _)| name.to_owned()));
        let mut withheld = BTreeSet::new();
        // Loaders leave a variable that is already set, so a dummy keeps a file's key out too.
        for variable in inherited.iter().chain(in_files) {
            let is_ours = addresses.iter().any(|name| *name == *variable.name);
            if holds_a_key(variable) && !is_ours && !is_passed(&variable.name) {
                let is_blanked = pattern!(BLANKED).is_match(&variable.name);
                command.env(&variable.name, if is_blanked { "" } else { DUMMY_KEY });
                withheld.insert(variable.name.clone());
            }
        }
        let needed = VENDORS.iter().flat_map(|vendor| vendor.keys);
        command.envs(needed.map(|name| (name, DUMMY_KEY)));

        let logins = ScratchFolder::new()?;
        for login in VENDORS.iter().map(|it| it.login).chain([OTHER_LOGIN]) {
            let is_kept = login.iter().any(|(name, _)| is_passed(name));
            for (name, setting) in login {
                match setting {
                    _ if is_kept => {
                        restore(command, name);
                        withheld.remove(*name);
                        continue;
                    }
                    Hidden::Is(value) => command.env(name, value),
                    Hidden::NowhereIf(has_login) if !has_login() => continue,
                    Hidden::Nowhere | Hidden::NowhereIf(_) => {
                        command.env(name, logins.path().join(name))
                    }
                    Hidden::Unset => command.env_remove(name),
                };
            }
        }
        passed.iter().for_each(|name| restore(command, name));
        load_in_pythons_place(command, &files, &folders, passed);
        Ok(Self {
            _logins: logins,
            withheld,
        })
    }
}

fn restore(command: &mut Command, name: &str) {
    match std::env::var_os(name) {
        Some(value) => command.env(name, value),
        None => command.env_remove(name),
    };
}

/// Loaders start from the script's folder, or from the working one.
fn folders_of(command: &Command) -> Vec<PathBuf> {
    let words = command.get_args().chain([command.get_program()]);
    let scripts = words.map(Path::new).filter(|word| word.is_file());
    let scripts = scripts.filter_map(|script| dunce::canonicalize(script).ok());
    let folders = scripts.filter_map(|script| Some(script.parent()?.to_owned()));
    folders.chain(dunce::canonicalize(".")).collect()
}

/// Python's loader is often told to override what is set. So where it would find a key it is turned
/// off, and the file's other settings are given here. Nothing is taken from a folder further up,
/// which may not be the user's.
fn load_in_pythons_place(
    command: &mut Command,
    files: &[EnvFile],
    folders: &[PathBuf],
    passed: &[String],
) {
    let is_own = |file: &&EnvFile| folders.iter().any(|it| file.path == it.join(".env"));
    let own_files = files.iter().filter(is_own);
    let variables = Vec::from_iter(own_files.flat_map(|file| &file.variables));
    if !variables.iter().any(|variable| holds_a_key(variable)) {
        return;
    }
    command.env("PYTHON_DOTENV_DISABLED", "1");

    let inherited = variables::inherited().into_iter();
    let mut given = BTreeMap::from_iter(inherited.map(|it| (it.name, it.value)));
    for (name, value) in command.get_envs() {
        let name = name.to_string_lossy().into_owned();
        if value.is_some() || !passed.contains(&name) {
            given.insert(name, value.unwrap_or_default().to_string_lossy().into());
        }
    }
    for Variable { name, value } in variables {
        if !given.contains_key(name) {
            let value_of = |found: &Captures| given.get(&found[1]).cloned().unwrap_or_default();
            let value = pattern!(r"\$\{(\w+)\}").replace_all(value, value_of);
            command.env(name, &*value);
            given.insert(name.clone(), value.into_owned());
        }
    }
}

/// A doubt counts as a key: a setting that is withheld is named, and the user can pass it on.
fn holds_a_key(Variable { name, value }: &Variable) -> bool {
    let is_switch_or_count = pattern!(r"(?i)^(true|false|yes|no|on|off|[\d.]{0,7})$");
    if is_switch_or_count.is_match(value) || pattern!(HARMLESS).is_match(name) {
        return false;
    }
    // A file that holds a key is as good as the key.
    let name = pattern!(r"(?i)_(file|path)$").replace(name, "");
    let is_named = pattern!(r"(?i)(^|_)(key|auth|bearer|cookies?|creds|headers|jwt|pat)$");
    // As in JSON, a query, a header, a list of flags, or an address with a login.
    let has_one_inside = pattern!(
        r#"(?ix) (key|secret|token|password)["']?\s*[:=] | --[\w-]*(key|token)\s | \bbearer\s
                 | ://[^/\s]*:[^/\s]*@ | https?://[^/\s]+@"#
    );
    is_secret_variable(&name, value)
        || is_named.is_match(&name)
        || has_one_inside.is_match(value)
        || looks_random(value)
}

/// Whether it is a key by its look alone, as one of a vendor that we do not know may be.
fn looks_random(value: &str) -> bool {
    let is_one_token = pattern!(r"^\w[\w.:+/=,-]+$").is_match(value);
    if !is_one_token || value.contains(":/") || Path::new(value).exists() {
        return false;
    }
    let mut prefixes = VENDORS.iter().flat_map(|vendor| vendor.key_prefixes);
    let is_uuid = pattern!(r"^[[:xdigit:]]{8}(-[[:xdigit:]]{4}){3}-[[:xdigit:]]{12}$");
    let mut runs = pattern!("[A-Za-z0-9]{20,}").find_iter(value);
    prefixes.any(|prefix| value.starts_with(prefix))
        || is_uuid.is_match(value)
        || runs.any(|run| {
            run.as_str()
                .contains(|letter: char| letter.is_ascii_digit())
        })
}
