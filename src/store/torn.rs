//! Reads a line on which a write failed part of the way, and later writes went on.

use serde::de::DeserializeOwned;
use serde_json::Value;

/// The whole rows of a line that ends with one, and has before it only rows and starts of rows.
/// `None` for any other damage.
pub fn whole_rows<T: DeserializeOwned>(line: &[u8]) -> Option<Vec<T>> {
    let (start, last) = starts_of(line, b"{\"")
        .find_map(|start| Some((start, serde_json::from_slice(&line[start..]).ok()?)))?;
    // The rows of one file all open with the same key.
    let key_length = line[start..].iter().position(|&byte| byte == b':')?;
    let opening = &line[start..=start + key_length];
    let mut rows = rows_among_starts(&line[..start], opening)?;
    rows.push(last);
    Some(rows)
}

fn rows_among_starts<T: DeserializeOwned>(text: &[u8], opening: &[u8]) -> Option<Vec<T>> {
    let mut rows = Vec::new();
    if is_start_of_a_row(text, opening) {
        return Some(rows);
    }
    let mut start = 0;
    for end in starts_of(text, opening).chain([text.len()]) {
        let piece = &text[start..end];
        if !is_start_of_a_row(piece, opening) {
            rows.push(serde_json::from_slice(piece).ok()?);
        }
        start = end;
    }
    Some(rows)
}

fn is_start_of_a_row(text: &[u8], opening: &[u8]) -> bool {
    let opens_like_one = text.starts_with(opening) || opening.starts_with(text);
    opens_like_one && serde_json::from_slice::<Value>(text).is_err_and(|cause| cause.is_eof())
}

/// Each place after the first byte at which `wanted` starts.
fn starts_of(text: &[u8], wanted: &[u8]) -> impl Iterator<Item = usize> {
    (1..text.len()).filter(move |&start| text[start..].starts_with(wanted))
}

#[cfg(test)]
mod tests {
    use serde::Deserialize;

    use super::*;

    const TORN: &str = r#"{"id":1,"x":[-1.5e-3,null,true],"t":"é\"\u0001{","o":{"k":{}}}"#;
    const NEXT: &str = r#"{"id":2,"o":{"k":1}}"#;

    #[derive(Deserialize)]
    struct Row {
        id: u32,
    }

    fn ids(parts: &[&[u8]]) -> Option<Vec<u32>> {
        let rows = whole_rows::<Row>(&parts.concat())?;
        Some(rows.iter().map(|row| row.id).collect())
    }

    #[test]
    fn a_tear_at_any_byte_loses_no_whole_row() {
        let next = NEXT.as_bytes();
        for cut in 1..TORN.len() {
            let start = &TORN.as_bytes()[..cut];
            assert_eq!(ids(&[start, next]), Some(vec![2]), "{cut}");
            assert_eq!(ids(&[start, &next[..9], next]), Some(vec![2]), "{cut}");
        }
        assert_eq!(ids(&[TORN.as_bytes(), next]), Some(vec![1, 2]));
    }

    #[test]
    fn other_damage_is_no_tear() {
        assert_eq!(ids(&[b"junk", NEXT.as_bytes()]), None);
        assert_eq!(ids(&[br#"{"id":1]"#, NEXT.as_bytes()]), None);
        assert_eq!(ids(&[br#"{"id":1,"o":{"k":1}"#]), None);
    }
}
