//! TOML as people write it, with keys in any letter case.

use serde::de::DeserializeOwned;

use crate::error::{Error, Result, reject};

/// Parses TOML whose keys may be in any letter case.
pub(crate) fn parse_toml<T: DeserializeOwned>(text: &str) -> Result<T> {
    let written = toml::Value::Table(toml::from_str(text).map_err(as_input_error)?);
    let lowercased = with_lowercase_keys(&written)?;
    if lowercased == written {
        // Only errors from the text itself carry a line number.
        return toml::from_str(text).map_err(as_input_error);
    }
    lowercased.try_into().map_err(as_input_error)
}

fn as_input_error(error: toml::de::Error) -> Error {
    Error::Input(error.to_string().trim_end().to_owned())
}

fn with_lowercase_keys(value: &toml::Value) -> Result<toml::Value> {
    match value {
        toml::Value::Table(table) => Ok(table_with_lowercase_keys(table)?.into()),
        toml::Value::Array(items) => {
            let items: Result<Vec<_>> = items.iter().map(with_lowercase_keys).collect();
            Ok(items?.into())
        }
        other => Ok(other.clone()),
    }
}

fn table_with_lowercase_keys(table: &toml::Table) -> Result<toml::Table> {
    let mut lowercased = toml::Table::new();
    for (key, value) in table {
        let value = match (key.to_lowercase().as_str(), value) {
            // The names of a tool's arguments are another program's, and keep their case.
            ("arguments", _) => value.clone(),
            ("variables", toml::Value::Table(named)) => keeping_names(named)?.into(),
            _ => with_lowercase_keys(value)?,
        };
        if lowercased.insert(key.to_lowercase(), value).is_some() {
            reject!("the key `{key}` is given twice, in different letter case; keep one");
        }
    }
    Ok(lowercased)
}

/// For a table whose keys are names that the user chose.
fn keeping_names(table: &toml::Table) -> Result<toml::Table> {
    let mut named = toml::Table::new();
    for (name, value) in table {
        named.insert(name.clone(), with_lowercase_keys(value)?);
    }
    Ok(named)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn keys_are_read_in_any_case_but_never_twice() {
        let table: toml::Table = parse_toml("Name = 'Keep'").unwrap();
        assert_eq!(table["name"].as_str(), Some("Keep"));
        assert!(parse_toml::<toml::Table>("a = 1\nA = 2").is_err());
    }

    #[test]
    fn deep_nesting_is_refused() {
        let nested = format!("a = {}{}", "[".repeat(50_000), "]".repeat(50_000));
        assert!(parse_toml::<toml::Table>(&nested).is_err());
    }
}
