//! Chat Completions counts a stream's tokens only if it is asked to. We ask, and keep the extra
//! piece from the client, which may take every piece to have a choice.

use axum::body::Bytes;
use optotype_base::json::items;
use serde_json::Value;

/// `None` unless the request is for a stream, and does not ask for its counts.
pub fn asking_for_counts(body: &[u8]) -> Option<Bytes> {
    let mut body: Value = serde_json::from_slice(body).ok()?;
    let options = &body["stream_options"];
    let may_ask = options.is_null() || (options.is_object() && options["include_usage"] != true);
    if body["stream"] != true || !may_ask {
        return None;
    }
    body["stream_options"]["include_usage"] = true.into();
    Some(body.to_string().into())
}

/// Passes on a stream of events, without the one that holds only counts.
#[derive(Default)]
pub struct WithoutCounts {
    unfinished_line: Vec<u8>,
}

impl WithoutCounts {
    pub fn pass(&mut self, piece: &[u8]) -> Bytes {
        let mut waiting = std::mem::take(&mut self.unfinished_line);
        waiting.extend_from_slice(piece);
        let mut passed = Vec::new();
        for line in waiting.split_inclusive(|&byte| byte == b'\n') {
            if !line.ends_with(b"\n") && line != b"data: [DONE]" {
                self.unfinished_line = line.to_vec();
            } else if !holds_only_counts(line) {
                passed.extend_from_slice(line);
            }
        }
        passed.into()
    }
}

fn holds_only_counts(line: &[u8]) -> bool {
    let data = line.strip_prefix(b"data:").unwrap_or_default();
    let piece: Value = serde_json::from_slice(data).unwrap_or_default();
    piece["usage"].is_object() && items(&piece["choices"]).is_empty()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_counts_are_left_out_wherever_the_stream_is_split() {
        let words = "data: {\"choices\":[{}],\"usage\":null}\n\n";
        let stream = format!("{words}data: {{\"choices\":[],\"usage\":{{}}}}\n\ndata: [DONE]");
        for length in 1..=stream.len() {
            let mut filter = WithoutCounts::default();
            let pieces = stream.as_bytes().chunks(length);
            let passed = Vec::from_iter(pieces.flat_map(|piece| filter.pass(piece)));
            assert_eq!(passed, format!("{words}\ndata: [DONE]").as_bytes());
        }
    }
}
