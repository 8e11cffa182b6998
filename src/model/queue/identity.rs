//! Who an examinee says that it is. Nothing checks it.

use std::fmt;

use optotype_base::console::one_line;
use serde::{Deserialize, Serialize};

const LONGEST_NAME: usize = 100;

#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Identity {
    model: Option<String>,
    client: Option<String>,
}

impl Identity {
    pub fn new(model: Option<&str>, client: Option<&str>) -> Self {
        let tidy = |name: Option<&str>| {
            let name = name.map(str::trim).filter(|name| !name.is_empty())?;
            Some(format!("{:.LONGEST_NAME$}", one_line(name)))
        };
        Self {
            model: tidy(model),
            client: tidy(client),
        }
    }

    /// A name that either leaves out contradicts nothing.
    pub(super) fn contradicts(&self, other: &Self) -> bool {
        let differ = |a: &Option<String>, b: &Option<String>| a.is_some() && b.is_some() && a != b;
        differ(&self.model, &other.model) || differ(&self.client, &other.client)
    }
}

impl fmt::Display for Identity {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.model.as_deref().unwrap_or("an examinee"))?;
        if let Some(client) = &self.client {
            write!(f, " in {client}")?;
        }
        f.write_str(" (self-reported)")
    }
}
