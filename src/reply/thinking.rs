//! Sets a model's reasoning apart from its answer.

/// Replies are read up to this length, which no honest answer nears.
const MOST_BYTES: usize = 64 * 1024;

/// The reply without the reasoning that some servers leave in it.
pub fn without_thinking(reply: &str) -> &str {
    let mut answer = reply;
    for end in ["</think>", "</thinking>"] {
        if let Some((_, after)) = answer.rsplit_once(end) {
            answer = after;
        }
    }
    // Reasoning that was cut off has no end.
    for start in ["<think>", "<thinking>"] {
        if let Some((before, _)) = answer.split_once(start) {
            answer = before;
        }
    }
    &answer[..answer.floor_char_boundary(MOST_BYTES)]
}
