//! Made-up experiments of any size, built from a stored run's rows. No model played a part.

use serde_json::{Value, json};

use crate::support::{Scratch, shipped};

const FIXTURES: &str = "tests/fixtures/format-1";

pub struct Shape {
    /// They are named `arm0`, `arm1` and so on. The first two are the primary's.
    pub arms: usize,
    pub tasks: usize,
    pub repeats: usize,
}

pub struct Played {
    pub outcome: &'static str,
    pub input_tokens: usize,
}

fn fixture(name: &str) -> Value {
    let text = shipped(&format!("{FIXTURES}/{name}"));
    let mut values = serde_json::Deserializer::from_str(&text).into_iter();
    values.next().unwrap().unwrap()
}

impl Shape {
    /// Writes the folder `run`. `rules` replace the plan's keys, and `play` is given the numbers of
    /// a pair and of an arm.
    pub fn write(&self, scratch: &Scratch, rules: &Value, play: impl Fn(usize, usize) -> Played) {
        scratch.write("run/run.json", self.header(rules).to_string());
        let start = json!({"event": "start", "at": "", "browser": "none", "rules": {}});
        scratch.write_rows("run/events.jsonl", [start]);

        let mut row = fixture("experiment/trials.jsonl");
        let mut rows = String::new();
        for pair in 0..self.tasks * self.repeats {
            for arm in 0..self.arms {
                let played = play(pair, arm);
                row["task"] = json!(format!("task{}", pair / self.repeats));
                row["repeat"] = json!(pair % self.repeats);
                row["arm"] = json!(format!("arm{arm}"));
                row["outcome"] = json!(played.outcome);
                row["steps"][0]["reply"]["usage"]["input_tokens"] = json!(played.input_tokens);
                rows += &format!("{row}\n");
            }
        }
        scratch.write("run/trials.jsonl", rows);
    }

    fn header(&self, rules: &Value) -> Value {
        let mut header = fixture("experiment/run.json");
        header["setup"]["registration"] = Value::Null;
        let frozen = &mut header["setup"]["frozen"];
        frozen["arms"] = copies(&frozen["arms"][0], self.arms, |arm, number| {
            arm["settings"]["name"] = json!(format!("arm{number}"));
        });
        frozen["tasks"] = copies(&frozen["tasks"][0], self.tasks, |task, number| {
            task["id"] = json!(format!("task{number}"));
            task["stratum"] = json!("s0");
        });

        let plan = &mut frozen["plan"];
        plan["arm"] = copies(&plan["arm"][0], self.arms, |arm, number| {
            arm["name"] = json!(format!("arm{number}"));
        });
        plan["repeats"] = json!(self.repeats);
        plan["primary"] = json!({"arms": ["arm0", "arm1"], "stratum": "s0"});
        for (key, value) in rules.as_object().unwrap() {
            plan[key] = value.clone();
        }
        header
    }
}

fn copies(original: &Value, count: usize, change: impl Fn(&mut Value, usize)) -> Value {
    let mut copies = vec![original.clone(); count];
    for (number, copy) in copies.iter_mut().enumerate() {
        change(copy, number);
    }
    Value::Array(copies)
}
