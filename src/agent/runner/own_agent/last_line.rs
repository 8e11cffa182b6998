//! What an agent says of its trial, in the last line of its stdout.

use serde::Deserialize;
use serde_json::Value;

use crate::agent::task::definition::Definition;

#[derive(Debug, Deserialize)]
pub struct LastLine {
    pub passed: Option<bool>,
    pub answer: Option<String>,
    pub steps: Option<u64>,
    pub tokens: Option<u64>,
}

impl LastLine {
    /// The error is a sentence about the command, without its subject.
    pub fn of(stdout: &[u8]) -> Result<Self, String> {
        let mut lines = stdout.trim_ascii_end().rsplit(|&byte| byte == b'\n');
        let Ok(line) = str::from_utf8(lines.next().unwrap_or_default()) else {
            return Err(
                "ended with a line that is not UTF-8; print it as UTF-8, or with \\u escapes"
                    .into(),
            );
        };
        let line = line.trim_start_matches('\u{feff}');
        let unreadable = |why: String| {
            format!(
                "ended with the line {line:?}, which cannot be read ({why}); \
                 print {{\"passed\": true}} or {{\"answer\": \"...\"}} last",
                line = String::from_iter(line.chars().take(200))
            )
        };
        match serde_json::from_str(line) {
            Ok(object @ Value::Object(_)) => {
                Self::deserialize(object).map_err(|cause| unreadable(cause.to_string()))
            }
            _ => Err(unreadable("it is not a JSON object".into())),
        }
    }

    pub fn admits_failure(&self) -> bool {
        self.passed == Some(false)
    }

    /// Itself, if it says what this task is graded by.
    pub fn fitting(self, task: &Definition) -> Result<Self, String> {
        let reads_answer = task.checks.iter().any(|check| !check.reads_device());
        if self.admits_failure() {
            Ok(self)
        } else if task.checks.is_empty() && self.passed.is_none() {
            Err("gave no `passed`, and the task has no checks; print it, or add checks".into())
        } else if reads_answer && self.answer.is_none() {
            Err("gave no `answer` for the task's checks; print one, if only an empty one".into())
        } else if self.passed.is_none() && self.answer.is_none() {
            Err("gave neither `passed` nor `answer`; print one".into())
        } else {
            Ok(self)
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_last_line_that_is_not_empty_is_read() {
        let stdout = b"{\"passed\": false}\r\nlog \xff\r\n{\"passed\": true, \"steps\": 3}\r\n\r\n";
        let said = LastLine::of(stdout).unwrap();
        assert_eq!((said.passed, said.steps), (Some(true), Some(3)));
    }

    #[test]
    fn an_answer_in_another_encoding_is_refused_and_not_graded() {
        let in_gbk = b"{\"answer\": \"\xba\xcf\xbc\xc6\"}";
        assert!(LastLine::of(in_gbk).unwrap_err().contains("UTF-8"));
    }

    #[test]
    fn nothing_is_guessed_from_a_line_of_another_form() {
        for line in [
            "",
            "true",
            "[true]",
            "{'passed': True}",
            r#"{"passed": "false"}"#,
        ] {
            assert!(LastLine::of(line.as_bytes()).is_err(), "{line}");
        }
    }
}
