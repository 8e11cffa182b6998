//! Saves a request whose answer led to no click, so that its form can be seen.

use std::path::{Path, PathBuf};

use optotype_base::error::Result;
use optotype_base::files::sha256;
use optotype_base::named_file::write_named;
use optotype_base::pattern;
use serde_json::Value;

use crate::secrets::{MASK, is_secret_argument, without_secrets};
use crate::store::destination::{RUNS, prepare_runs_for};

/// Gives a sentence that says where it is, or why it is nowhere.
pub fn save(body: Value) -> String {
    match write(body) {
        Ok(file) => format!(
            "Its request is in {}, without images or keys.",
            file.display()
        ),
        Err(error) => format!("Its request could not be saved ({error})."),
    }
}

fn write(mut body: Value) -> Result<PathBuf> {
    clean("", &mut body);
    let text = format!("{body:#}\n");
    let file = Path::new(RUNS).join(format!("listen-request-{:.8}.json", sha256(&text)));
    prepare_runs_for(&file)?;
    write_named(&file, text.as_bytes())?;
    Ok(file)
}

/// No key is kept, and no image, since one may show the user's other windows.
fn clean(name: &str, value: &mut Value) {
    match value {
        Value::String(text) => {
            let base64 = pattern!(r"(?:[A-Za-z0-9+/_=-]{60,}(?:\r?\n)?){3,}");
            let short = base64.replace_all(text, "[base64]");
            *text = if is_secret_argument(name, &short) {
                MASK.to_owned()
            } else {
                without_secrets(&short)
            };
        }
        Value::Array(items) => items.iter_mut().for_each(|item| clean(name, item)),
        Value::Object(fields) => fields
            .iter_mut()
            .for_each(|(name, field)| clean(name, field)),
        _ => {}
    }
}
