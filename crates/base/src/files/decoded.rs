//! Bytes as text: UTF-8, or UTF-16 by its byte order mark. No other encoding is guessed at.

use std::io::{self, BufRead, ErrorKind, Read};

use encoding_rs::{Decoder, DecoderResult, UTF_8};

const BUFFER_BYTES: usize = 64 * 1024;

/// Gives a stream's text as UTF-8, without its mark.
///
/// Bytes that are no text give an error of the kind [`ErrorKind::InvalidData`], which names their
/// line. Reading may go on after it.
pub struct Decoded<R> {
    source: R,
    decoder: Decoder,
    text: String,
    consumed: usize,
    /// What follows `text`.
    next: Next,
    line_feeds: usize,
    carriage_returns: usize,
}

#[derive(PartialEq)]
enum Next {
    Text,
    Fault,
    End,
}

impl<R: BufRead> Decoded<R> {
    pub fn new(source: R) -> Self {
        Self {
            source,
            decoder: UTF_8.new_decoder(),
            text: String::with_capacity(BUFFER_BYTES),
            consumed: 0,
            next: Next::Text,
            line_feeds: 0,
            carriage_returns: 0,
        }
    }

    fn decode_more(&mut self) -> io::Result<()> {
        let bytes = self.source.fill_buf()?;
        let is_last = bytes.is_empty();
        self.text.clear();
        self.consumed = 0;
        let (result, taken) =
            self.decoder
                .decode_to_string_without_replacement(bytes, &mut self.text, is_last);
        self.source.consume(taken);
        self.line_feeds += self.text.matches('\n').count();
        self.carriage_returns += self.text.matches('\r').count();
        self.next = match result {
            DecoderResult::Malformed(..) => Next::Fault,
            DecoderResult::InputEmpty if is_last => Next::End,
            _ => Next::Text,
        };
        Ok(())
    }
}

impl<R: BufRead> BufRead for Decoded<R> {
    fn fill_buf(&mut self) -> io::Result<&[u8]> {
        while self.consumed == self.text.len() && self.next != Next::End {
            if self.next == Next::Fault {
                self.next = Next::Text;
                // Lines end with either, or with both.
                let line = self.line_feeds.max(self.carriage_returns) + 1;
                return Err(not_text(line));
            }
            self.decode_more()?;
        }
        Ok(&self.text.as_bytes()[self.consumed..])
    }

    fn consume(&mut self, length: usize) {
        self.consumed += length;
    }
}

impl<R: BufRead> Read for Decoded<R> {
    fn read(&mut self, into: &mut [u8]) -> io::Result<usize> {
        let length = self.fill_buf()?.read(into)?;
        self.consume(length);
        Ok(length)
    }
}

pub(super) fn not_text(line: usize) -> io::Error {
    let message = format!("line {line} is not UTF-8 text; save it as UTF-8");
    io::Error::new(ErrorKind::InvalidData, message)
}

#[cfg(test)]
mod tests {
    use std::io::BufReader;

    use proptest::prelude::*;

    use super::*;

    proptest! {
        #[test]
        fn text_is_the_same_wherever_a_read_ends(text in "[a\né合😀]{0,12}", length in 1..6_usize) {
            let marked = format!("\u{feff}{text}");
            let little: Vec<u8> = marked.encode_utf16().flat_map(u16::to_le_bytes).collect();
            let big: Vec<u8> = marked.encode_utf16().flat_map(u16::to_be_bytes).collect();
            for bytes in [text.as_bytes(), marked.as_bytes(), &little, &big] {
                let decoded = Decoded::new(BufReader::with_capacity(length, bytes));
                prop_assert_eq!(&io::read_to_string(decoded).unwrap(), &text);
            }
        }
    }
}
