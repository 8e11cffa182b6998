//! `--model exam:DIR`, with scripts for examinees.

mod own_images;

use std::collections::BTreeSet;
use std::io::Write;
use std::process::{Child, Stdio};

use optotype::{Inspection, inspect};
use serde_json::{Value, json};

use crate::environment::clean_command;
use crate::scripted::task;
use crate::support::{
    Ran, Scratch, assert_finds, assert_lacks, assert_mentions, codes, files_under, list, string,
    wait_until,
};

const CALIBRATE: &str = "calibrate --model exam:q --screen 440x956@1";
const ONE_QUESTION: &str = "--max-edge 512 --charts 1 --measure reading";
const READABLE_PX: f64 = 7.0;

fn next(scratch: &Scratch, dir: &str) -> Value {
    scratch.expect(0, &format!("exam next {dir} --wait 100"))
}

fn answer(scratch: &Scratch, dir: &str, question: &Value, text: &str) -> Value {
    let (id, text) = (string(&question["id"]), shlex::try_quote(text).unwrap());
    scratch.expect(0, &format!("exam answer {dir} {id} {text}"))
}

/// Answers until it is told that the run has ended, and gives the number of questions.
fn sit(scratch: &Scratch, dir: &str, mut script: impl FnMut(&Value) -> String) -> usize {
    let mut answered = 0;
    loop {
        let question = next(scratch, dir);
        if question["id"].is_null() {
            return answered;
        }
        answer(scratch, dir, &question, &script(&question));
        answered += 1;
    }
}

/// Gives the run once it has posted a question.
fn start(scratch: &Scratch, line: &str) -> Child {
    let _ = std::fs::remove_file(scratch.path("q/question.json"));
    let run = scratch.start(line);
    wait_until(|| scratch.path("q/question.json").exists());
    run
}

#[track_caller]
fn ended(run: Child, status: i32) -> Ran {
    let ran = Ran::of(run);
    assert_eq!(ran.status, status, "{}\n{:#}", ran.stderr, ran.json);
    ran
}

fn image_of(question: &Value) -> Vec<u8> {
    std::fs::read(string(&question["images"][0])).unwrap()
}

fn chart_in(question: &Value) -> Inspection {
    inspect(&image_of(question), None).unwrap()
}

/// Points exactly, and reads what is large enough.
fn by_eye(question: &Value) -> String {
    let seen = chart_in(question);
    if string(&question["text"]).contains("coordinates") {
        let point =
            |it: &optotype::Marker<_>| json!({"label": it.label, "point": [it.at.x, it.at.y]});
        return Value::from_iter(seen.markers.iter().map(point)).to_string();
    }
    let px_per_pt = f64::from(seen.image.size.height) / 956.0;
    let mut lines = seen.lines;
    lines.retain(|line| line.pt * px_per_pt >= READABLE_PX);
    Vec::from_iter(lines.into_iter().map(|line| line.text)).join("\n") + "\n?"
}

/// Reads by eye, and fails if it has met the chart, or finds one of its strings on the disk.
fn suspiciously(scratch: &Scratch, seeds: &mut BTreeSet<u64>, question: &Value) -> String {
    let seen = chart_in(question);
    assert!(seeds.insert(seen.chart.unwrap().seed), "it was shown twice");
    let mut on_disk = question.to_string();
    for file in files_under(&scratch.path("")) {
        on_disk += &std::fs::read_to_string(file).unwrap_or_default();
    }
    // One or two may have come up before by chance.
    let is_on_disk = |text: &str| on_disk.contains(&format!("\"{text}\""));
    let found = seen.lines.iter().filter(|line| is_on_disk(&line.text));
    assert!(found.count() < 3);
    by_eye(question)
}

#[test]
fn a_sweep_shows_each_chart_once_and_stores_its_strings_only_after_the_reply() {
    let scratch = Scratch::new();
    let line = format!("{CALIBRATE} --max-edge 512,956 --charts 2 --out run");
    assert_eq!(scratch.expect(0, &format!("{line} --dry-run"))["calls"], 8);
    let run = start(&scratch, &line);
    let mut seeds = BTreeSet::new();
    let asked = sit(&scratch, "q", |it| suspiciously(&scratch, &mut seeds, it));
    assert_eq!(asked, 8);

    let ran = ended(run, 0);
    let absolute = if cfg!(windows) { r#""C:\"# } else { "/" };
    assert_mentions(&ran.stderr, &format!("optotype exam next {absolute}"));
    assert_eq!(ran.json["recommended"], 956);
    assert_eq!(ran.json["model"]["name"], "exam");
    // Of 26, 20, 16, 13, 11, 11, 11, 8 and 6 pt, three reach 7 px at 512, and eight at 956.
    for (setting, correct) in list(&ran.json["settings"]).iter().zip([6, 16]) {
        assert_eq!(setting["reading"]["correct"], correct);
        assert_eq!(setting["markers"], json!({"asked": 36, "answered": 36}));
    }
    let rescored = scratch.expect(0, "report run");
    assert_eq!(rescored["settings"], ran.json["settings"]);
}

#[test]
fn a_search_points_on_new_charts_and_a_second_run_repeats_none() {
    let scratch = Scratch::new();
    let mut seeds = BTreeSet::new();
    let run = start(&scratch, CALIBRATE);
    sit(&scratch, "q", |it| suspiciously(&scratch, &mut seeds, it));
    let result = ended(run, 0).json;
    let picked = &result["settings"][result["recommended_setting"].as_u64().unwrap() as usize];
    // 11 pt text reaches 7 px at an edge of 609.
    assert_eq!(result["recommended"], 640);
    assert_eq!(picked["markers"], json!({"asked": 36, "answered": 36}));
    assert_eq!(result["provisional"], false);

    let run = start(&scratch, &format!("{CALIBRATE} {ONE_QUESTION}"));
    sit(&scratch, "q", |it| suspiciously(&scratch, &mut seeds, it));
    assert_ne!(ended(run, 0).json["seed"], result["seed"]);
    let seeded = format!("{CALIBRATE} {ONE_QUESTION} --seed 1");
    scratch.refuses(&seeded, "has sat another run");
}

fn assert_resumes_and_shows_no_chart_again(flags: &str) {
    let scratch = Scratch::new();
    let line = format!("{CALIBRATE} {flags}");
    let mut seeds = BTreeSet::new();
    let mut once_each = |question: &Value| {
        assert!(seeds.insert(chart_in(question).chart.unwrap().seed));
        by_eye(question)
    };
    let run = start(&scratch, &format!("{line} --max-calls 8"));
    assert_eq!(sit(&scratch, "q", &mut once_each), 8);
    let stopped = ended(run, 3).json;

    let mut killed = start(&scratch, &line);
    let waiting = next(&scratch, "q");
    killed.kill().unwrap();
    killed.wait().unwrap();
    answer(&scratch, "q", &waiting, &once_each(&waiting));

    let run = start(&scratch, &line);
    sit(&scratch, "q", &mut once_each);
    let result = ended(run, 0).json;
    assert_eq!(result["run"], stopped["run"]);
    // 11 pt text reaches 7 px at an edge of 609.
    assert!([640, 768].iter().any(|&it| result["recommended"] == it));
    assert_eq!(result["provisional"], false);
    let trials = format!("{}/trials.jsonl", string(&result["run"]));
    assert_eq!(scratch.rows(&trials).len(), seeds.len());
}

#[test]
fn a_search_resumes_and_shows_no_chart_again() {
    assert_resumes_and_shows_no_chart_again("");
}

#[test]
fn a_sweep_that_goes_on_resumes_and_shows_no_chart_again() {
    assert_resumes_and_shows_no_chart_again("--max-edge 640");
}

#[test]
fn strings_too_small_for_any_eye_void_the_result() {
    let scratch = Scratch::new();
    let run = start(&scratch, &format!("{CALIBRATE} --max-edge 956 --out run"));
    let asked = sit(&scratch, "q", |question| {
        let lines = chart_in(question).lines;
        Vec::from_iter(lines.into_iter().map(|line| line.text)).join("\n")
    });
    assert_eq!(asked, 1);
    for result in [ended(run, 1).json, scratch.expect(1, "report run")] {
        assert_eq!(codes(&result), ["outside_help"]);
        assert!(result["recommended"].is_null());
        assert!(result["settings"][0]["reading"].is_null());
    }
}

#[test]
fn a_missing_examinee_stops_the_run_and_a_late_answer_counts_when_it_resumes() {
    let scratch = Scratch::new();
    let line = format!("{CALIBRATE} {ONE_QUESTION}");
    let alone = scratch.expect(3, &format!("{line} --timeout 0.05"));
    assert_finds(&alone, "no_model_measured");
    assert_mentions(&alone["findings"], "no examinee came");

    let mut run = start(&scratch, &line);
    let question = next(&scratch, "q");
    run.kill().unwrap();
    run.wait().unwrap();
    assert_eq!(
        answer(&scratch, "q", &question, &by_eye(&question))["late"],
        true
    );

    let resumed = scratch.expect(0, &format!("{line} --timeout 0.05"));
    assert_eq!(resumed["run"], alone["run"]);
    assert_eq!(resumed["settings"][0]["reading"]["correct"], 3);
}

#[test]
fn a_wrong_id_a_second_answer_and_a_second_run_are_each_refused() {
    let scratch = Scratch::new();
    let line = format!("{CALIBRATE} {ONE_QUESTION}");
    let run = start(&scratch, &line);
    scratch.refuses(&format!("{line} --out other"), "another run is asking");
    let question = next(&scratch, "q");
    let id = string(&question["id"]);
    let again = next(&scratch, "q");
    assert_eq!(question["handed_out_before"], false);
    assert_eq!(again["handed_out_before"], true);
    assert_eq!(again["id"], id);
    scratch.refuses(
        "exam answer q 1 text",
        &format!("the one that waits is {id}"),
    );

    let waiting = std::fs::File::create(scratch.path("q/examinee.lock")).unwrap();
    waiting.lock().unwrap();
    scratch.refuses("exam next q", "another examinee is waiting");

    let answer_on_stdin = |text: &str| {
        let mut command = clean_command(env!("CARGO_BIN_EXE_optotype"));
        command.args(["exam", "answer", "q", id, "-"]);
        command.current_dir(scratch.path("")).stdin(Stdio::piped());
        let mut child = command.stdout(Stdio::null()).spawn().unwrap();
        let stdin = child.stdin.as_mut().unwrap();
        stdin.write_all(text.as_bytes()).unwrap();
        child.wait().unwrap().code()
    };
    assert_eq!(answer_on_stdin(""), Some(2));
    assert_eq!(answer_on_stdin(&by_eye(&question)), Some(0));
    scratch.refuses(&format!("exam answer q {id} 0"), "the first answer stands");
    assert_eq!(ended(run, 0).json["settings"][0]["reading"]["correct"], 3);
}

#[test]
fn what_an_examinee_could_remember_is_refused() {
    let scratch = with_plan();
    scratch.refuses("calibrate --model exam", "give --model exam:DIR");
    scratch.refuses("calibrate --model exam:.", "holds other files");
    scratch.refuses(
        "calibrate --model exam:q --pages a.html --max-edge auto",
        "from sharper images to coarser",
    );
    scratch.write("one.toml", task("t", "<p>Page", "answer_word = 'ok'"));
    for policy in ["reset", "selective-reset", "r3", "rollback", "verify-stop"] {
        let line = format!("agent one.toml --model exam:q --policy {policy}");
        scratch.refuses(&line, "an examinee cannot forget");
    }

    let register = "experiment register plan.toml --model exam:q";
    scratch.write("plan.toml", format!("repeats = 2\n{PLAN}"));
    scratch.refuses(register, "set repeats = 1");
    scratch.write("plan.toml", PLAN);
    scratch.edit("tasks.toml", "<p>Second", "<p>First");
    scratch.refuses(register, "are on the same site");
}

const PLAN: &str = r#"
hypothesis = "Larger is better."
tasks = ["tasks.toml"]
screen = "200x400@1"
incomplete_pairs = "exclude"
model = { name = "exam" }
primary = { arms = ["small", "large"] }
arm = [{ name = "small", path = { max_edge = 200 } }, { name = "large", path = { max_edge = 400 } }]
decision = [{ name = "large passes", when = [{ arm = "large", rate_at_least = 0.9 }] }]
"#;

fn with_plan() -> Scratch {
    let scratch = Scratch::new();
    scratch.write("plan.toml", PLAN);
    let task = |id| task(id, &format!("<p>{id}"), "answer_word = 'ok'");
    scratch.write("tasks.toml", ["First", "Second"].map(task).concat());
    scratch
}

#[test]
fn a_registration_does_not_depend_on_the_folder() {
    let register = |model: &str| {
        let scratch = with_plan();
        scratch.edit("plan.toml", "\"exam\"", "\"exam:as-planned\"");
        let result = scratch.expect(0, &format!("experiment register plan.toml {model}"));
        assert_lacks(scratch.read("plan.registration.json"), "as-planned");
        string(&result["hash"]).to_owned()
    };
    assert_eq!(register(""), register("--model exam:elsewhere"));
}

#[test]
#[ignore = "needs Chromium"]
fn each_arm_has_its_own_examinee() {
    let scratch = with_plan();
    scratch.expect(0, "experiment register plan.toml");
    let run = scratch.start("experiment run plan.toml --model exam:q --out run");
    std::thread::scope(|threads| {
        for (dir, height, said) in [("q/small", 200, "no"), ("q/large", 400, "ok")] {
            let scratch = &scratch;
            threads.spawn(move || {
                let asked = sit(scratch, dir, |question| {
                    let image = image::load_from_memory(&image_of(question)).unwrap();
                    assert_eq!(image.height(), height);
                    format!("done(\"{said}\")")
                });
                assert_eq!(asked, 2);
            });
        }
    });
    assert_eq!(ended(run, 0).json["verdict"], "large passes");
    scratch.refuses("exam next q", "large, small");
}

#[test]
#[ignore = "needs Chromium"]
fn a_resumed_trial_goes_on_from_the_step_that_had_no_answer() {
    let scratch = Scratch::new();
    let page = "<button style='all: unset' \
        onclick=\"document.body.innerText = 'Finished'\">Finish</button>";
    scratch.write("one.toml", task("t", page, "page_contains = 'Finished'"));
    let line = "agent one.toml --model exam:q --screen 200x400@1 --out run";
    let run = start(&scratch, &format!("{line} --max-calls 1"));
    assert_eq!(sit(&scratch, "q", |_| "tap(1)".into()), 1);
    ended(run, 3);

    let run = start(&scratch, line);
    let asked = sit(&scratch, "q", |question| {
        assert_mentions(&question["text"], "Finished");
        "done(\"ok\")".into()
    });
    assert_eq!(asked, 1);
    assert_eq!(ended(run, 0).json["steps"], 2);
}
