//! Times as they are stored.

pub fn now() -> String {
    format!("{:.0}", jiff::Timestamp::now())
}
