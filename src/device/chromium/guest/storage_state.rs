//! A login as Playwright saves it: cookies, and each origin's `localStorage`.

use std::path::{Path, PathBuf};

use base64::prelude::{BASE64_STANDARD, Engine};
use optotype_base::error::{AtPath, Error, Result, reject};
use optotype_base::files::{MEGABYTE, read_text};
use optotype_base::json::items;
use optotype_base::pattern;
use reqwest::Url;
use serde_json::{Value, json};

use crate::device::chromium::page::Page;
use crate::secrets::remember;

const LARGEST_FILE: u64 = 64 * MEGABYTE;
const LONGEST_TOKEN_ENTRY: usize = 16_000;
const HOW_TO_SAVE: &str = "save it with `npx playwright codegen --save-storage FILE URL`";

struct Cookie {
    /// As the browser takes it.
    fields: Value,
    /// With a dot in front, it stands for its subdomains too.
    domain: String,
    has_expired: bool,
    is_refused: bool,
}

struct Origin {
    url: Url,
    entries: Vec<[String; 2]>,
    has_database: bool,
}

pub struct StorageState {
    path: PathBuf,
    cookies: Vec<Cookie>,
    origins: Vec<Origin>,
}

impl StorageState {
    /// No error quotes the file, which is full of secrets.
    pub fn read(path: &Path) -> Result<Self> {
        if path.to_string_lossy().trim_start().starts_with(['{', '[']) && !path.exists() {
            reject!("--storage-state takes the name of a file, and not its contents");
        }
        let text = read_text(path, LARGEST_FILE)?;
        let (cookies, origins) = parse(&text).at(path)?;
        Ok(Self {
            path: path.to_owned(),
            cookies,
            origins,
        })
    }

    /// Before any page is opened.
    pub fn restore(&mut self, page: &mut Page) -> Result<()> {
        // A saved state holds other sites' cookies too, and a bad one among them does no harm.
        for cookie in self.cookies.iter_mut().filter(|it| !it.has_expired) {
            let fields = cookie.fields.clone();
            let outcome = page.connection.try_call("Network.setCookie", fields)?;
            cookie.is_refused = !outcome.is_ok_and(|it| it["success"] != false);
        }
        // Only a page of an origin can write its storage. We make that page up, so no server is asked.
        page.connection.tab.listener = Some(Box::new(|event, params| {
            let blank = json!({
                "requestId": params["requestId"],
                "responseCode": 200,
                "responseHeaders": [{"name": "content-type", "value": "text/html"}],
                "body": BASE64_STANDARD.encode("<link rel=icon href=data:,>"),
            });
            (event == "Fetch.requestPaused").then_some(("Fetch.fulfillRequest", blank))
        }));
        page.call("Fetch.enable", json!({}))?;
        for origin in self.origins.iter().filter(|it| !it.entries.is_empty()) {
            origin.restore(page).at(&self.path)?;
        }
        page.leave()?;
        page.connection.tab.listener = None;
        page.call("Fetch.disable", json!({})).map(drop)
    }

    /// The likeliest reason that it did not sign us in at this address.
    pub fn why_it_failed(&self, address: &str) -> String {
        let file = self.path.display();
        let url = Url::parse(address).ok();
        let host = url.as_ref().and_then(Url::host_str).unwrap_or_default();
        let cookies = Vec::from_iter(self.cookies.iter().filter(|it| it.is_for(host)));
        let wanted = url.as_ref().map(Url::origin);
        let origin = self
            .origins
            .iter()
            .find(|it| Some(it.url.origin()) == wanted);
        if let Some(cookie) = cookies.iter().find(|it| it.has_expired) {
            format!("the cookie {} in {file} has expired", cookie.fields["name"])
        } else if let Some(cookie) = cookies.iter().find(|it| it.is_refused) {
            format!(
                "the browser refuses the cookie {} in {file}",
                cookie.fields["name"]
            )
        } else if origin.is_some_and(|it| it.has_database) {
            format!("the IndexedDB in {file} is not restored")
        } else if cookies.is_empty() && origin.is_none() {
            format!("{file} holds nothing for {host}")
        } else {
            format!("the login in {file} was not accepted")
        }
    }
}

fn parse(text: &str) -> Result<(Vec<Cookie>, Vec<Origin>)> {
    let state: Value = serde_json::from_str(text)
        .or_else(|cause| reject!("it is not JSON ({cause}); {HOW_TO_SAVE}"))?;
    // Puppeteer, Selenium and browser extensions save a list of cookies alone.
    let cookies = state.get("cookies").unwrap_or(&state);
    if !cookies.is_array() && !state["origins"].is_array() {
        reject!("it has no list of `cookies` or `origins`; {HOW_TO_SAVE}");
    }
    let cookies = each(cookies, Cookie::of).or_else(|number| {
        reject!("cookie {number} needs a `name`, a `value` and a `domain`; {HOW_TO_SAVE}")
    })?;
    let origins = each(&state["origins"], Origin::of).or_else(|number| {
        reject!(
            "origin {number} needs an address as its `origin`, and a `name` and a `value` in each \
             item of its `localStorage`; {HOW_TO_SAVE}"
        )
    })?;
    Ok((cookies, origins))
}

/// The error is the number of the first item that cannot be read.
fn each<T>(list: &Value, read: impl Fn(&Value) -> Option<T>) -> Result<Vec<T>, usize> {
    let numbered = items(list).iter().zip(1..);
    numbered
        .map(|(item, number)| read(item).ok_or(number))
        .collect()
}

impl Cookie {
    fn of(saved: &Value) -> Option<Self> {
        let [name, value] = name_and_value(saved)?;
        remember_tokens_in(&value);
        let url = saved["url"].as_str().and_then(|it| Url::parse(it).ok());
        let domain = saved["domain"]
            .as_str()
            .or(url.as_ref().and_then(Url::host_str))?;
        let mut fields = json!({
            "name": name,
            "value": value,
            "domain": domain,
            "path": saved["path"].as_str().unwrap_or("/"),
            "secure": saved["secure"] == true,
            "httpOnly": saved["httpOnly"] == true,
        });
        let same_site = saved["sameSite"].as_str().unwrap_or_default();
        match same_site.to_lowercase().as_str() {
            "strict" => fields["sameSite"] = "Strict".into(),
            "lax" => fields["sameSite"] = "Lax".into(),
            // Firefox and WebKit write this where none was set, and Chromium wants it secure.
            "none" | "no_restriction" if saved["secure"] == true => {
                fields["sameSite"] = "None".into();
            }
            _ => {}
        }
        let keys = ["expires", "expirationDate", "expiry"];
        let expires = keys.iter().find_map(|key| saved[key].as_f64());
        let now = jiff::Timestamp::now().as_second() as f64;
        Some(Self {
            fields,
            domain: domain.to_lowercase(),
            // -1 lasts for the session.
            has_expired: expires.is_some_and(|time| time > 0.0 && time < now),
            is_refused: false,
        })
    }

    fn is_for(&self, host: &str) -> bool {
        host == self.domain.trim_start_matches('.')
            || (self.domain.starts_with('.') && host.ends_with(&self.domain))
    }
}

impl Origin {
    fn of(saved: &Value) -> Option<Self> {
        let storage = &saved["localStorage"];
        if !storage.is_array() && !storage.is_null() {
            return None;
        }
        let entries = each(storage, name_and_value).ok()?;
        for [name, value] in &entries {
            let is_of_login = pattern!("(?i)token|auth|session|jwt|key|secret|oidc").is_match(name);
            if is_of_login && value.len() <= LONGEST_TOKEN_ENTRY {
                remember_tokens_in(value);
            }
        }
        Some(Self {
            url: Url::parse(saved["origin"].as_str()?).ok()?,
            entries,
            has_database: !items(&saved["indexedDB"]).is_empty(),
        })
    }

    fn restore(&self, page: &mut Page) -> Result<()> {
        // An extension has storage too.
        if !matches!(self.url.scheme(), "http" | "https" | "file") {
            return Ok(());
        }
        let _ = page.open(self.url.as_str())?;
        let entries = json!(self.entries);
        let script =
            format!("for (const [name, value] of {entries}) localStorage.setItem(name, value)");
        let written = page.evaluate(&script)?;
        written.map(drop).map_err(|cause| {
            Error::Input(format!(
                "the browser refuses the localStorage of {} ({cause:.80}); remove that origin",
                self.url
            ))
        })
    }
}

fn name_and_value(saved: &Value) -> Option<[String; 2]> {
    let value = match &saved["value"] {
        Value::Null => return None,
        Value::String(text) => text.clone(),
        other => other.to_string(),
    };
    Some([saved["name"].as_str()?.to_owned(), value])
}

/// A page may show its token. Settings such as `dark` or `en-GB` are ordinary text, and stay.
fn remember_tokens_in(value: &str) {
    for word in pattern!(r"[\w.+=%-]{12,}").find_iter(value) {
        let word = word.as_str();
        if word.contains(char::is_numeric) && word.contains(char::is_alphabetic) {
            remember(word);
        }
    }
}
