//! Tells which harness wrote a file, from the keys of its first object.

use std::fmt;
use std::io::{BufRead, BufReader, Read};

use optotype_base::files::MEGABYTE;
use serde::Deserializer;
use serde::de::{DeserializeSeed, IgnoredAny, MapAccess, SeqAccess, Visitor};

use super::json_stream;
use super::row::normalised;

const BYTES_LOOKED_AT: u64 = 4 * MEGABYTE;
const ZIP_SIGNATURE: &[u8] = b"PK\x03\x04";

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Shape {
    InspectArchive,
    InspectJson,
    Promptfoo,
    PromptfooLines,
    OsWorld,
    ScreenSpotPro,
}

impl Shape {
    /// `None` for plain rows, and for whatever is left to their reader to refuse.
    pub fn of(source: impl Read) -> Option<Self> {
        let mut start = BufReader::new(source.take(BYTES_LOOKED_AT));
        if start.fill_buf().ok()?.starts_with(ZIP_SIGNATURE) {
            return Some(Self::InspectArchive);
        }
        let mut keys = Vec::new();
        // The look may end in the middle of the object. The keys so far are enough.
        let _ = FirstKeys(&mut keys).deserialize(&mut json_stream::open(start));
        let has = |wanted: &str| keys.iter().any(|key| key == wanted);
        if has("taskid") {
            let is_plain = has("passed") || has("skipped");
            let is_osworld = has("application") && has("status") && has("score");
            (is_osworld && !is_plain).then_some(Self::OsWorld)
        } else if has("eval") {
            Some(Self::InspectJson)
        } else if has("promptidx") || has("testidx") || has("gradingresult") {
            Some(Self::PromptfooLines)
        } else if has("details") && (has("metrics") || keys.len() == 1) {
            // Long details may fill the look.
            Some(Self::ScreenSpotPro)
        } else if has("evalid") || has("results") {
            Some(Self::Promptfoo)
        } else {
            None
        }
    }
}

/// Gathers the [`normalised`] keys of an object, or of the first object in an array.
struct FirstKeys<'a>(&'a mut Vec<String>);

impl<'de> DeserializeSeed<'de> for FirstKeys<'_> {
    type Value = ();

    fn deserialize<D: Deserializer<'de>>(self, from: D) -> Result<(), D::Error> {
        from.deserialize_any(self)
    }
}

impl<'de> Visitor<'de> for FirstKeys<'_> {
    type Value = ();

    fn expecting(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str("an object or an array")
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut items: A) -> Result<(), A::Error> {
        items.next_element_seed(self).map(drop)
    }

    fn visit_map<A: MapAccess<'de>>(self, mut fields: A) -> Result<(), A::Error> {
        while let Some(key) = fields.next_key::<String>()? {
            self.0.push(normalised(&key).into());
            fields.next_value::<IgnoredAny>()?;
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn plain_rows_stay_plain_whatever_else_they_hold() {
        for row in [
            r#"{"eval":{},"version":2,"results":[],"Task ID":1,"passed":true}"#,
            r#"[{"application":"os","task_id":1,"status":"success","score":0,"passed":1}]"#,
            r#"{"cost":NaN,"testIdx":1,"task_id":1,"skipped":true}"#,
            "eval,task_id,passed",
        ] {
            assert_eq!(Shape::of(row.as_bytes()), None, "{row}");
        }
    }
}
