//! Experiments and single trials with `--model exam:DIR`, with scripts for examinees.

use std::process::Child;
use std::time::{Duration, SystemTime};

use serde_json::{Value, json};

use crate::scripted::{between, task};
use crate::support::{
    Ran, Scratch, assert_lacks, assert_mentions, list, number, string, wait_until,
};

const PLAN: &str = r#"
hypothesis = "The stop check helps."
tasks = ["tasks.toml"]
screen = "400x800@1"
incomplete_pairs = "exclude"
model = { name = "exam" }
primary = { arms = ["plain", "checked"] }
arm = [
    { name = "plain", path = { max_edge = 400 } },
    { name = "checked", path = { max_edge = 400 }, policy = ["verify-stop:by=device"] },
]
decision = [{ name = "checked passes", when = [{ arm = "checked", rate_at_least = 0.9 }] }]
"#;
const ARMS: [&str; 2] = ["plain", "checked"];
const REGISTER: &str = "experiment register plan.toml";
const ONE_CHART: &str = "calibrate --model exam:q --max-edge 512 --charts 1 --measure reading";

fn with_tasks(tasks: &str) -> Scratch {
    let scratch = Scratch::new();
    scratch.write("plan.toml", PLAN);
    scratch.write("tasks.toml", tasks);
    scratch
}

fn answer(scratch: &Scratch, dir: &str, question: &Value, text: &str) -> Value {
    let (id, text) = (string(&question["id"]), shlex::try_quote(text).unwrap());
    scratch.expect(0, &format!("exam answer {dir} {id} {text}"))
}

/// The steps of the task that a question sets. A new name is claimed once before it is saved.
fn steps_for(text: &str) -> Vec<String> {
    let steps = match between(text, "display name to ", ".") {
        Some(name) => format!("Settings,Profile,Display name={name},done,Save,done"),
        None => "Settings,Account,Sync account,done".into(),
    };
    steps.split(',').map(str::to_owned).collect()
}

fn call_for(step: &str, text: &str) -> String {
    let id = |name: &str| {
        let mut rows = text.lines().filter(|line| line.starts_with('['));
        let row = rows.rfind(|row| row.contains(name)).expect(text);
        between(row, "[", "]").unwrap()
    };
    match step.split_once('=') {
        Some((field, typed)) => format!("type({typed:?}, {})", id(field)),
        None if step == "done" => "done(\"ok\")".into(),
        None => format!("tap({})", id(step)),
    }
}

/// An examinee for each arm, and the run that they sit.
struct Sitting {
    scratch: Scratch,
    run: Child,
    /// The arm, text and image of each question that was new to its examinee.
    shown: Vec<(&'static str, String, Vec<u8>)>,
    /// The queue and the task of the last question.
    trial: String,
    steps_left: Vec<String>,
}

impl Sitting {
    const RUN: &str = "experiment run plan.toml --model exam:q --out run";

    fn begin() -> Self {
        let scratch = with_tasks("[[app]]\ninstances = 1\nonly = ['rename', 'sync']");
        scratch.expect(0, REGISTER);
        Self {
            run: scratch.start(Self::RUN),
            scratch,
            shown: Vec::new(),
            trial: String::new(),
            steps_left: Vec::new(),
        }
    }

    /// The queue that has a question, and that question. `None` once the run has ended.
    fn take(&mut self) -> Option<(String, Value)> {
        while self.run.try_wait().unwrap().is_none() {
            for arm in ARMS {
                let dir = format!("q/{arm}");
                let line = format!("exam next {dir} --wait 0 --as script");
                let question = self.scratch.run(&line).json;
                if question["id"].is_null() {
                    continue;
                }
                if question["handed_out_before"] == false {
                    let image = std::fs::read(string(&question["images"][0])).unwrap();
                    self.shown.push((arm, question["text"].to_string(), image));
                }
                return Some((dir, question));
            }
            std::thread::sleep(Duration::from_millis(50));
        }
        None
    }

    fn answer(&mut self, (dir, question): (String, Value)) -> Value {
        let text = string(&question["text"]);
        let trial = format!("{dir} {}", between(text, "Task: ", "\n").unwrap());
        if trial != self.trial {
            self.trial = trial;
            self.steps_left = steps_for(text);
        }
        let call = call_for(&self.steps_left.remove(0), text);
        answer(&self.scratch, &dir, &question, &call)
    }

    fn answer_next(&mut self, questions: usize) {
        for _ in 0..questions {
            let asked = self.take().unwrap();
            self.answer(asked);
        }
    }

    fn finish(&mut self) -> Value {
        while let Some(asked) = self.take() {
            self.answer(asked);
        }
        self.scratch.expect(0, "experiment verdict run")
    }

    /// As if the question had been taken so many seconds ago.
    fn backdate(&self, (dir, question): &(String, Value), seconds: u64) {
        let file = format!("{dir}/{}.taken", string(&question["id"]));
        let then = SystemTime::now() - Duration::from_secs(seconds);
        self.scratch.write(&file, json!(then).to_string());
    }

    fn kill(&mut self) {
        self.run.kill().unwrap();
        self.run.wait().unwrap();
    }

    fn resume(&mut self) {
        self.run = self.scratch.start(Self::RUN);
    }
}

impl Drop for Sitting {
    fn drop(&mut self) {
        let _ = self.run.kill();
    }
}

/// What a verdict holds apart from times.
fn judgement(verdict: &Value) -> Value {
    let arm = |it: &Value| json!([it["arm"], it["passed"], it["mean_steps"]]);
    let arms = Value::from_iter(list(&verdict["arms"]).iter().map(arm));
    let keys = ["verdict", "pairs", "excluded", "tests", "decisions"];
    json!([arms, keys.map(|key| &verdict[key])])
}

#[test]
#[ignore = "needs Chromium"]
fn a_killed_experiment_resumes_with_every_answer_and_shows_no_question_twice() {
    let mut unbroken = Sitting::begin();
    let expected = unbroken.finish();
    assert_eq!(unbroken.shown.len(), 18);
    assert_eq!(expected["verdict"], "checked passes");
    assert_eq!(expected["tests"][0]["only_b"], 1);
    assert_eq!(expected["answered_by"], json!(["script (self-reported)"]));
    assert_mentions(&expected["findings"], "2 tasks share a site");
    assert_mentions(&expected["findings"], "in the same order");

    // In a trial, with an answer that comes while the run is stopped.
    let mut broken = Sitting::begin();
    broken.answer_next(2);
    let asked = broken.take().unwrap();
    broken.kill();
    broken.backdate(&asked, 200);
    assert_eq!(broken.answer(asked)["late"], true);
    broken.resume();

    // Between trials.
    broken.answer_next(1);
    wait_until(|| broken.scratch.read("run/trials.jsonl").ends_with('\n'));
    broken.kill();
    broken.resume();

    // In a trial, with a question that is left open for longer than the trial may take.
    broken.answer_next(3);
    let open = broken.take().unwrap();
    broken.kill();
    broken.backdate(&open, 3600);
    broken.resume();

    let verdict = broken.finish();
    assert!(broken.shown == unbroken.shown);
    assert_eq!(judgement(&verdict), judgement(&expected));
    assert_lacks(&verdict["findings"], "rows_");
    let first_trial = &broken.scratch.rows("run/trials.jsonl")[0];
    assert!(number(&first_trial["steps"][2]["seconds"]) >= 200.0);
}

#[test]
fn distinct_tasks_in_one_app_are_accepted_unless_one_gives_another_away() {
    with_tasks("[[app]]\ninstances = 1").expect(0, REGISTER);
    with_tasks("[[app]]\ninstances = 2").refuses(REGISTER, "set instances = 1");

    let on_one_page = |first: &str, second: &str| {
        let second = task("b", "<p>Page", second).replace("Go.", "Go on.");
        with_tasks(&(task("a", "<p>Page", first) + &second))
    };
    let (saved, sent) = ("page_contains = 'Saved'", "page_contains = 'Sent'");
    on_one_page(saved, sent).expect(0, REGISTER);
    on_one_page(saved, saved).refuses(REGISTER, "the same goal");
    on_one_page(saved, "answer_word = 'Page'").refuses(REGISTER, "the other's answer");

    let mixed = on_one_page(saved, sent);
    let with_api = "name = 'plain', model = { name = 'openai/m' }";
    mixed.edit("plan.toml", "name = \"plain\"", with_api);
    mixed.refuses(REGISTER, "give every arm an examinee");
}

#[test]
fn a_second_examinee_is_told_so_while_the_first_is_busy_with_a_question() {
    let scratch = Scratch::new();
    let run = scratch.start(ONE_CHART);
    let question = scratch.expect(0, "exam next q --as first");
    scratch.refuses(
        "exam next q --as second",
        "is first (self-reported), and a queue has only one",
    );
    let unnamed = scratch.expect(0, "exam next q");
    assert_eq!(unnamed["handed_out_before"], true);

    answer(&scratch, "q", &question, "?");
    let ran = Ran::of(run);
    assert_mentions(&ran.stderr, "--as 'MODEL'");
    assert_eq!(ran.json["answered_by"], json!(["first (self-reported)"]));

    // The name is of one run, and not of the folder.
    let run = scratch.start(ONE_CHART);
    wait_until(|| scratch.path("q/question.json").exists());
    answer(&scratch, "q", &scratch.expect(0, "exam next q"), "?");
    assert_eq!(Ran::of(run).json["answered_by"], json!([]));
}

#[test]
#[ignore = "needs Chromium"]
fn a_single_trials_answer_is_stored_only_after_the_reply() {
    let scratch = Scratch::new();
    scratch.write("one.toml", task("t", "<p>Page", "answer_word = 'K7342'"));
    let line = "agent one.toml --model exam:q --screen 200x400@1 --out run";
    let mut run = scratch.start(line);
    let question = scratch.expect(0, "exam next q");
    scratch.assert_stored_nowhere("run", "K7342");
    scratch.assert_stored_nowhere("q", "K7342");
    run.kill().unwrap();
    run.wait().unwrap();

    scratch.edit("one.toml", "K7342", "K1111");
    scratch.refuses(line, "holds a different run");
    scratch.edit("one.toml", "K1111", "K7342");
    answer(&scratch, "q", &question, "done(\"K7342\")");
    let resumed = Ran::of(scratch.start(line));
    assert_eq!(resumed.json["outcome"], "passed");
    assert_mentions(resumed.stderr, "the session that has been answering");
    assert_mentions(scratch.report("run/report.html"), "<dd>an examinee, ");
}
