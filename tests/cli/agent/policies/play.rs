//! One episode with a scripted model.

use serde_json::Value;

use crate::mock::{Answer, Mock, Seen};
use crate::scripted::{PAGE_SAYS_FINISHED, between, say, tap, task};
use crate::support::{Scratch, list, string};

pub type Script = fn(&Seen) -> Answer;

pub struct Played {
    pub result: Value,
    pub trial: Value,
    pub seen: Vec<Seen>,
}

impl Played {
    /// Each intervention, as `step kind`.
    pub fn log(&self) -> Vec<String> {
        list(&self.result["interventions"])
            .iter()
            .map(|made| format!("{} {}", made["step"], string(&made["kind"])))
            .collect()
    }

    pub fn history_lengths(&self) -> Vec<usize> {
        self.seen.iter().map(Seen::earlier_calls).collect()
    }

    #[track_caller]
    pub fn assert_outcome(&self, outcome: &str) {
        assert_eq!(self.result["outcome"], outcome, "{}", self.result);
    }
}

fn play(scratch: &Scratch, vendor: &str, arguments: &str, script: Script) -> Played {
    let mock = Mock::start(script);
    let model = mock.flags(&format!("{vendor}/m"));
    let line = format!("agent {arguments} --out run --screen 440x956@1 {model}");
    let result = scratch.run(&line).json;
    assert!(result["error"].is_null(), "{result}");
    Played {
        result,
        trial: scratch.rows("run/trials.jsonl").remove(0),
        seen: mock.seen(),
    }
}

/// The task is to make the page say "Finished".
pub fn on_page(vendor: &str, html: &str, flags: &str, script: Script) -> Played {
    let scratch = Scratch::new();
    scratch.write("task.toml", task("t", html, PAGE_SAYS_FINISHED));
    play(&scratch, vendor, &format!("task.toml {flags}"), script)
}

pub fn in_app(vendor: &str, task: &str, flags: &str, script: Script) -> Played {
    let arguments = format!("app --task {task} {flags}");
    play(&Scratch::new(), vendor, &arguments, script)
}

/// The app's `switch` task, done right.
pub fn turn_it_on(request: &Seen) -> Answer {
    let text = request.text();
    let setting = between(&text, "Task: Turn on ", " in Settings").unwrap();
    tap(request, "button \"Settings\"")
        .or(tap(request, &format!("\"{setting}\" unchecked")))
        .unwrap_or(say("ok"))
}
