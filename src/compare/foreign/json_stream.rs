//! JSON as a stream, so that transcripts and images pass by without being held.
//!
//! Python writes `NaN` and `Infinity`, which JSON lacks, and Inspect marks "no score" with the
//! first. They are replaced on the way in.

use std::io::{self, BufRead, BufReader, Read};

use optotype_base::error::{Error, Result};
use optotype_base::files::{Decoded, MEGABYTE};
use serde::de::DeserializeOwned;
use serde_json::Deserializer;
use serde_json::de::IoRead;

const BUFFER_BYTES: usize = 64 * 1024;

/// Bounds on JSON that is being unpacked, whose size on disk says nothing. An entry is an item or
/// a field of the outermost value.
#[derive(Clone, Copy)]
pub struct Limits {
    pub megabytes: u64,
    pub entries: u64,
    pub megabytes_an_entry: u64,
}

pub fn open(source: impl Read) -> Deserializer<IoRead<impl Read>> {
    open_within(source, None)
}

/// Reads the one value of `source`. `what` is what it should be, as an error would say it.
pub fn parse<T: DeserializeOwned>(
    source: impl Read,
    limits: Option<Limits>,
    what: &str,
) -> Result<T> {
    let mut json = open_within(source, limits);
    let value = T::deserialize(&mut json).and_then(|value| json.end().map(|()| value));
    value.map_err(|cause| unreadable(cause, what))
}

pub fn unreadable(cause: serde_json::Error, what: &str) -> Error {
    Error::Input(
        if cause.io_error_kind() == Some(io::ErrorKind::FileTooLarge) {
            format!("{cause}; split the evaluation into smaller ones")
        } else if cause.io_error_kind() == Some(io::ErrorKind::InvalidData) {
            // It says what is wrong, and the parser's own position adds nothing.
            io::Error::from(cause).to_string()
        } else if cause.is_eof() {
            format!("{what} is cut short; let its run finish, or copy it again")
        } else {
            format!("it cannot be read as {what} ({cause}); give the file as the harness wrote it")
        },
    )
}

fn open_within(source: impl Read, limits: Option<Limits>) -> Deserializer<IoRead<impl Read>> {
    let standard = StandardJson {
        source: Decoded::new(BufReader::with_capacity(BUFFER_BYTES, source)),
        scanner: Scanner::default(),
        limits,
        ready: io::Cursor::default(),
    };
    Deserializer::from_reader(BufReader::with_capacity(BUFFER_BYTES, standard))
}

struct StandardJson<R> {
    source: R,
    scanner: Scanner,
    limits: Option<Limits>,
    ready: io::Cursor<Vec<u8>>,
}

impl<R: BufRead> Read for StandardJson<R> {
    fn read(&mut self, into: &mut [u8]) -> io::Result<usize> {
        while self.ready.fill_buf()?.is_empty() {
            let chunk = self.source.fill_buf()?;
            let length = chunk.len();
            if length == 0 {
                // A word that the end cuts short is the parser's to refuse.
                self.ready = io::Cursor::new(std::mem::take(&mut self.scanner.word));
                break;
            }
            self.ready.set_position(0);
            self.ready.get_mut().clear();
            self.scanner.rewrite(chunk, self.ready.get_mut());
            self.source.consume(length);
            if let Some(limits) = self.limits {
                self.scanner.check(limits)?;
            }
        }
        self.ready.read(into)
    }
}

/// Python's words, and what stands in for each. A minus sign may come before the second.
const STAND_INS: [(&[u8], &[u8]); 2] = [(b"NaN", b"null"), (b"Infinity", b"1e308")];

#[derive(Default)]
struct Scanner {
    in_string: bool,
    after_backslash: bool,
    /// What has come so far of a word in [`STAND_INS`].
    word: Vec<u8>,
    depth: usize,
    bytes: u64,
    /// How many entries have ended, and where the last of them did.
    entries: u64,
    entry_start: u64,
}

impl Scanner {
    fn rewrite(&mut self, mut chunk: &[u8], out: &mut Vec<u8>) {
        while !chunk.is_empty() {
            let plain = self.plain_length(chunk);
            out.extend_from_slice(&chunk[..plain]);
            self.bytes += plain as u64;
            let Some((&byte, rest)) = chunk[plain..].split_first() else {
                return;
            };
            self.take(byte, out);
            chunk = rest;
        }
    }

    /// How many of the first bytes change nothing.
    fn plain_length(&self, chunk: &[u8]) -> usize {
        let first_special = if self.after_backslash || !self.word.is_empty() {
            Some(0)
        } else if self.in_string {
            chunk.iter().position(|byte| matches!(byte, b'"' | b'\\'))
        } else {
            chunk.iter().position(|byte| {
                matches!(byte, b'"' | b',' | b'[' | b']' | b'{' | b'}' | b'N' | b'I')
            })
        };
        first_special.unwrap_or(chunk.len())
    }

    fn take(&mut self, byte: u8, out: &mut Vec<u8>) {
        self.bytes += 1;
        match byte {
            _ if self.after_backslash => self.after_backslash = false,
            _ if !self.word.is_empty() => return self.spell(byte, out),
            b'"' => self.in_string = !self.in_string,
            b'\\' => self.after_backslash = true,
            b'N' | b'I' => return self.spell(byte, out),
            b'[' | b'{' => self.depth += 1,
            b']' | b'}' => self.depth = self.depth.saturating_sub(1),
            b',' if self.depth == 1 => {
                self.entries += 1;
                self.entry_start = self.bytes;
            }
            _ => {}
        }
        out.push(byte);
    }

    /// Any other word goes on as it is, for the parser to refuse.
    fn spell(&mut self, byte: u8, out: &mut Vec<u8>) {
        self.word.push(byte);
        let begun = STAND_INS
            .iter()
            .find(|(word, _)| word.starts_with(&self.word));
        match begun {
            Some((word, _)) if word.len() > self.word.len() => return,
            Some((_, stand_in)) => out.extend_from_slice(stand_in),
            None => out.extend_from_slice(&self.word),
        }
        self.word.clear();
    }

    fn check(&self, limits: Limits) -> io::Result<()> {
        let limit = if self.bytes > limits.megabytes * MEGABYTE {
            format!("{} MB", limits.megabytes)
        } else if self.entries >= limits.entries {
            format!("{} entries", limits.entries)
        } else if self.bytes - self.entry_start > limits.megabytes_an_entry * MEGABYTE {
            format!("{} MB for one entry", limits.megabytes_an_entry)
        } else {
            return Ok(());
        };
        let message = format!("unpacked, it is over the limit of {limit}");
        Err(io::Error::new(io::ErrorKind::FileTooLarge, message))
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use serde::de::IgnoredAny;
    use serde_json::{Value, json};

    use super::*;

    #[test]
    fn a_word_that_only_starts_like_pythons_is_refused() {
        for text in ["[Nan]", "[None]", "[Inf]", "[NaNa]", "[1] Na", "[1]N"] {
            assert!(
                parse::<Value>(text.as_bytes(), None, "JSON").is_err(),
                "{text}"
            );
        }
    }

    #[test]
    fn endless_json_is_refused_at_whichever_limit_it_meets() {
        let limits = Some(Limits {
            megabytes: 2,
            entries: 1000,
            megabytes_an_entry: 1,
        });
        let refusal = |start: &str| {
            let endless = start.as_bytes().chain(io::repeat(b' '));
            let outcome = parse::<IgnoredAny>(endless, limits, "JSON");
            outcome.unwrap_err().to_string()
        };
        assert!(refusal("[\"").contains("1 MB for one entry"));
        assert!(refusal(&format!("[{}", "0,".repeat(1000))).contains("1000 entries"));
        let long_entry = format!("\"{}\",", "a".repeat(500_000));
        assert!(refusal(&format!("[{}", long_entry.repeat(4))).contains("limit of 2 MB"));
    }

    proptest! {
        #[test]
        fn only_words_outside_strings_change_wherever_a_read_ends(
            text in r#"(NaN|Infinity|[\\"',:\[\]{} é]){0,12}"#,
            read_length in 1..9_usize,
        ) {
            let written = format!("[{0}, NaN,-Infinity,{{{0}:NaN}}]", json!(text));
            let mut scanner = Scanner::default();
            let mut out = Vec::new();
            for chunk in written.as_bytes().chunks(read_length) {
                scanner.rewrite(chunk, &mut out);
            }
            let read: Value = serde_json::from_slice(&out).unwrap();
            prop_assert_eq!(read, json!([text, null, -1e308, {text.clone(): null}]));
            prop_assert_eq!(scanner.entries, 3);
        }
    }
}
