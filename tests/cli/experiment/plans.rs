//! A first plan: `init`, `--dry-run`, the defaults, and errors that say what to write.

use serde_json::{Value, json};

use super::{PLAN, needs_a_large_image, plan_for_few_tasks, with_commands, with_plan};
use crate::environment::clean_command;
use crate::mock::Mock;
use crate::scripted::{between, say};
use crate::support::{
    Scratch, assert_lacks, assert_mentions, assert_near, codes, files_under, in_repository, list,
    number, string,
};

const REGISTER: &str = "experiment register plan.toml";
const DRY_RUN: &str = "experiment run plan.toml --dry-run";
const NO_WEIGHTS: &str = "HF_HUB_OFFLINE=1 HF_HUB_CACHE=empty";

fn contents(scratch: &Scratch) -> Vec<(std::path::PathBuf, Vec<u8>)> {
    let mut files = files_under(&scratch.path(""));
    files.sort();
    let with_bytes = |file| {
        let bytes = std::fs::read(&file).unwrap();
        (file, bytes)
    };
    files.into_iter().map(with_bytes).collect()
}

fn in_a_shell(scratch: &Scratch, line: &str) -> String {
    let output = clean_command("sh")
        .args(["-c", line])
        .env("GIT_CONFIG_GLOBAL", "/dev/null")
        .current_dir(scratch.path(""))
        .output()
        .unwrap();
    assert!(output.status.success(), "{line}: {output:?}");
    String::from_utf8(output.stdout).unwrap()
}

fn start_a_repository(scratch: &Scratch) {
    let line = "git init && git config user.name A && git config user.email a@example.com";
    in_a_shell(scratch, line);
}

fn error_of(scratch: &Scratch, line: &str) -> String {
    string(&scratch.expect(2, line)["error"]).to_owned()
}

/// Adds each example of an error where the error says to.
fn paste_examples(scratch: &Scratch, error: &str) {
    let mut plan = scratch.read("plan.toml");
    for gap in error.split("The plan has no").skip(1) {
        let (sentence, example) = gap.split_once(":\n").unwrap();
        plan = if sentence.contains("at the top") {
            format!("{example}\n{plan}")
        } else {
            format!("{plan}\n{example}")
        };
    }
    scratch.write("plan.toml", plan);
}

#[test]
#[ignore = "needs Chromium"]
fn init_register_commit_and_run_give_a_verdict_with_only_the_models_name_edited() {
    let scratch = Scratch::new();
    start_a_repository(&scratch);
    let next = scratch.expect(0, "experiment init")["next"].clone();
    scratch.edit("plan.toml", "\"smolvlm\"", "\"openai/m\"");
    let [dry_run, register, add, commit, run] = [0, 1, 2, 3, 4].map(|step| string(&next[step]));
    for command in [dry_run, register, add, commit] {
        in_a_shell(&scratch, command);
    }

    // The script cannot read, so for a large image it says every registered answer.
    let registration = scratch.json("plan.registration.json");
    let tasks = list(&registration["frozen"]["tasks"]).iter();
    let answers: Vec<&str> = tasks
        .filter_map(|task| task["pixels_only"][0].as_str())
        .collect();
    let answers = answers.join(" ");
    let mock = Mock::start(move |request| {
        let image = image::load_from_memory(&request.images()[0]).unwrap();
        say(if image.height() > 512 {
            &answers
        } else {
            "no idea"
        })
    });
    let printed = in_a_shell(&scratch, &format!("{run} --json {}", mock.base_url()));
    let result: Value = serde_json::from_str(&printed).unwrap();
    assert_eq!(result["verdict"], "B is better");
    assert_eq!(result["confirmatory"], true, "{:#}", result["findings"]);
    // Of 80 trials, the text stratum runs its 20, and the pictures stop once they have decided.
    assert!((32..60).contains(&mock.seen().len()));
    assert!(mock.seen().iter().all(|request| !request.holds("Elements")));
}

#[test]
fn the_first_plan_registers_as_it_is_with_power_to_decide_and_no_download() {
    let scratch = Scratch::new();
    assert_eq!(scratch.expect(0, "experiment init")["plan"], "plan.toml");
    let registered = scratch.expect(0, &format!("{NO_WEIGHTS} {REGISTER}"));
    assert!(codes(&registered).is_empty());
    assert!(number(&registered["power"]) > 0.9);
}

#[test]
fn init_overwrites_nothing() {
    let scratch = Scratch::new();
    scratch.write("plan.toml", "mine");
    scratch.refuses("experiment init", "never overwritten");
    scratch.refuses("experiment init .", "is a folder");
    scratch.refuses("experiment init new/", "new/plan.toml");
    assert_eq!(
        contents(&scratch),
        [(scratch.path("plan.toml"), b"mine".to_vec())]
    );
}

#[test]
fn the_commands_that_init_prints_work_for_any_file_name() {
    let scratch = Scratch::new();
    start_a_repository(&scratch);
    let name = "-my plans/it's $(touch x).toml";
    // On Windows, this says that the shell is Git Bash.
    let line = format!("MSYSTEM=MINGW64 experiment init -- \"{name}\"");
    let next = scratch.expect(0, &line)["next"].clone();
    for command in &list(&next)[..4] {
        in_a_shell(&scratch, string(command));
    }
    assert_eq!(in_a_shell(&scratch, "git ls-files").lines().count(), 2);
    assert_eq!(in_a_shell(&scratch, "git status --porcelain"), "");
}

#[test]
fn a_printed_command_gives_our_full_path_unless_our_name_will_do() {
    for (setting, is_by_name) in [("", true), ("PATH=", false), ("CARGO=cargo", false)] {
        let result = Scratch::new().expect(0, &format!("{setting} experiment init"));
        let words = shlex::split(string(&result["next"][0])).unwrap();
        assert_eq!(words[0] == "optotype", is_by_name, "{words:?}");
        let version = clean_command(&words[0]).arg("--version").output().unwrap();
        assert!(version.stdout.starts_with(b"optotype "), "{words:?}");
    }
}

#[test]
fn a_plan_with_no_decision_is_refused_with_one_that_works_for_its_arms() {
    let (undecided, _) = PLAN.split_once("decision =").unwrap();
    let odd_name = r#""l\"a\\rge é""#;
    for (empty, large) in [
        ("", "\"large\""),
        ("decision = []", odd_name),
        ("decision = [{ name = 'x', when = [] }]", "\"large\""),
    ] {
        let undecided = undecided.replace("\"large\"", large);
        let scratch = with_plan(&format!("{undecided}{empty}"), 6);
        let error = error_of(&scratch, REGISTER);
        assert_mentions(&error, "no decision rule");
        assert_eq!(error.contains("delete the empty"), !empty.is_empty());
        assert!(!scratch.path("plan.registration.json").exists());

        scratch.write("plan.toml", undecided);
        paste_examples(&scratch, &error);
        scratch.expect(0, REGISTER);
        let plan = &scratch.json("plan.registration.json")["frozen"]["plan"];
        let rule = &plan["decision"][0]["when"][0];
        assert_eq!(
            rule["better"],
            serde_json::from_str::<Value>(large).unwrap()
        );
        assert_eq!(rule["than"], "small");
    }
}

#[test]
fn the_pasted_decision_gives_a_verdict() {
    let (undecided, _) = PLAN.split_once("decision =").unwrap();
    let scratch = with_plan(&with_commands(undecided), 6);
    paste_examples(&scratch, &error_of(&scratch, REGISTER));
    let result = scratch.expect(0, "experiment run plan.toml");
    assert_eq!(result["verdict"], "large is better");
}

#[test]
fn following_the_errors_turns_an_empty_file_into_a_registered_plan() {
    let scratch = Scratch::new();
    scratch.refuses(REGISTER, "experiment init");
    scratch.write("plan.toml", "");
    paste_examples(&scratch, &error_of(&scratch, REGISTER));

    let error = error_of(&scratch, REGISTER);
    let (_, line) = error.split_once("under [primary], as in ").unwrap();
    scratch.edit("plan.toml", "[primary]", &format!("[primary]\n{line}"));
    scratch.expect(0, REGISTER);
}

#[test]
fn a_common_slip_is_told_its_fix() {
    let scratch = Scratch::new();
    scratch.expect(0, "experiment init");
    let plan = scratch.read("plan.toml");
    let path = "path = { max_edge = 512, quality = 70 }";
    let rule = r#"[{ better = "B", than = "A" }]"#;
    for (from, to, fix) in [
        ("[model]", "[model]\nalpha = 0.1", "at the top of the file"),
        ("[model]", "max_calls = 9\n[model]", "under [budget]"),
        ("[loop]", "[loop]\nscreenshot_only = true", "each [[arm]]"),
        ("[loop]", "base_url = 'x'\n[loop]", "--base-url"),
        (path, "max_edge = 512", "in an arm's path"),
        (path, "path = 512", "path = { max_edge"),
        (path, "model = 'openai/m'", "model = { name"),
        ("name = \"A\"", "name = 512", "in quotes"),
        (rule, "'B > A'", "when = [{ better"),
        ("[\"probe-small-text\"]", "'probe-small-text'", "is a list"),
        ("arms = [\"A\", \"B\"]", "", "names two arms"),
        ("arms = [\"A\", \"B\"]", "arms = ['A', 'b']", "one of: A, B"),
        ("[0.3, 0.8]", "[30, 80]", "20% as 0.2"),
        ("[model]", "repeats = 0\n[model]", "has 40 x 0"),
    ] {
        scratch.write("plan.toml", &plan);
        scratch.edit("plan.toml", from, to);
        let error = error_of(&scratch, REGISTER);
        assert_mentions(&error, fix);
        assert!(error.matches("Fix:").count() <= 1, "{error}");
    }
}

#[test]
fn register_lists_what_it_fills_in_and_nothing_that_was_given() {
    let scratch = with_plan(&format!("Alpha = 0.05\n{PLAN}"), 6);
    let own = "800, quality = 70 }, policy = ['notice'], noise = 'popup'";
    scratch.edit("plan.toml", "800 }", own);
    let defaults = scratch.expect(0, REGISTER)["defaults"].clone();
    for (key, value) in [
        ("repeats", json!(1)),
        ("seed", json!(0)),
        ("max_excluded", json!(0.2)),
        ("otherwise", json!("not detected")),
        ("model.max_tokens", json!(4096)),
        ("loop.max_steps", json!(25)),
        ("primary.stratum", json!("main")),
        ("primary.endpoint", json!("passed")),
        ("primary.expected_rates", json!([0.3, 0.8])),
        ("arm.small.path.quality", json!(70)),
        ("arm.small.screenshot_only", json!(false)),
        ("arm.large.policy", json!(["notice:after=1:cycles=3"])),
        ("arm.large.noise", json!("popup=0.2")),
    ] {
        assert_eq!(defaults[key], value, "{key}");
    }
    for given in ["alpha", "screen", "model.name", "arm.large.path.quality"] {
        assert!(defaults.get(given).is_none(), "{given}");
    }
    let printed = in_a_shell(&scratch, &format!("optotype {REGISTER}"));
    assert_mentions(&printed, "max_excluded");
    assert_lacks(&printed, "iphone");

    let flags = "--model openai/other --max-tokens 9";
    let replication = scratch.expect(0, &format!("{REGISTER} {flags}"));
    assert_lacks(&replication["defaults"], "model.");
}

#[test]
fn a_dry_run_needs_no_registration_key_or_weights_and_leaves_nothing() {
    let scratch = Scratch::new();
    scratch.expect(0, "experiment init");
    let before = contents(&scratch);
    let embedded = scratch.expect(0, &format!("{NO_WEIGHTS} {DRY_RUN}"));
    assert_eq!(embedded["trials"], 80);
    assert_eq!(embedded["calls_range"], json!([80, 80]));
    assert_eq!(embedded["usd"], 0.0);
    assert_eq!(embedded["exploratory"], true);
    assert!(embedded["seconds"].is_null());

    let mock = Mock::start(|_| say("unasked"));
    let hosted = scratch.expect(0, &format!("{DRY_RUN} {}", mock.flags("openai/m")));
    assert!(hosted["usd"].is_null() && hosted["usd_range"].is_null());
    assert!(mock.seen().is_empty());
    assert!(contents(&scratch) == before);
}

#[test]
fn a_dry_run_prices_each_arms_images_and_replies() {
    let scratch = Scratch::new();
    scratch.expect(0, "experiment init");
    scratch.edit("plan.toml", "\"smolvlm\"", "\"anthropic/claude-opus-4-6\"");
    let priced = |input, output| {
        let line = format!("{DRY_RUN} --price-in {input} --price-out {output}");
        scratch.expect(0, &line)
    };
    // Claude counts 28 px squares: 235x512 has 9 x 19, and 706x1535 has 26 x 55.
    let of_images = f64::from(40 * (9 * 19 + 26 * 55));
    let of_text = number(&priced(1, 0)["usd"]) * 1e6 - of_images;
    assert!((30.0..150.0).contains(&(of_text / 80.0)), "{of_text}");
    assert_near(&priced(0, 1)["usd_at_most"], 80.0 * 4096.0 / 1e6, 1e-9);

    let own_prices = "name = \"B\"\nprices = { input = 0, output = 3 }";
    scratch.edit("plan.toml", "name = \"B\"", own_prices);
    assert_near(&priced(0, 1)["usd_at_most"], 160.0 * 4096.0 / 1e6, 1e-9);
    assert!(scratch.expect(0, DRY_RUN)["usd"].is_null());
    scratch.refuses(&format!("{DRY_RUN} --max-usd 1"), "--price-in");
}

#[test]
fn a_dry_run_gives_a_range_for_trials_of_several_steps_and_holds_it_to_the_budget() {
    let scratch = with_plan(
        &format!(
            "repeats = 2\nloop = {{ max_steps = 5 }}\n{}",
            plan_for_few_tasks()
        ),
        3,
    );
    scratch.expect(0, REGISTER);
    let work = scratch.expect(0, &format!("{DRY_RUN} --price-in 1 --price-out 1"));
    assert_eq!(work["exploratory"], false);
    assert_eq!(work["calls_range"], json!([12, 60]));
    assert!(number(&work["usd_range"][0]) * 5.0 < number(&work["usd"]));
    assert!(work["budget"].is_null());
    for (calls, outlook) in [(11, "too small"), (59, "may run out"), (60, "enough")] {
        let line = format!("{DRY_RUN} --max-calls {calls}");
        assert_eq!(scratch.expect(0, &line)["budget"], outlook);
    }
    scratch.edit("plan.toml", "800", "900");
    scratch.refuses(DRY_RUN, "changed since it was registered");
}

#[test]
#[ignore = "needs Chromium"]
fn a_dry_run_counts_only_what_is_left_and_takes_its_time_from_what_is_done() {
    let scratch = with_plan(&plan_for_few_tasks(), 3);
    let mock = Mock::start(needs_a_large_image);
    let run = format!("experiment run plan.toml {}", mock.base_url());
    scratch.expect(0, REGISTER);
    let stopped = scratch.expect(3, &format!("{run} --max-calls 2"));
    let folder = string(&stopped["run"]);

    let before = contents(&scratch);
    let work = scratch.expect(0, &format!("{DRY_RUN} --max-calls 5"));
    assert!(contents(&scratch) == before);
    assert_eq!(work["resumes"], folder);
    assert_eq!(
        (&work["trials"], &work["trials_done"]),
        (&json!(4), &json!(2))
    );
    assert_eq!(work["budget"], "too small");
    let rows = scratch.rows(&format!("{folder}/trials.jsonl"));
    let times = rows[..2]
        .iter()
        .map(|row| number(&row["steps"][0]["seconds"]));
    assert_near(&work["seconds"], 2.0 * times.sum::<f64>(), 1e-9);

    scratch.expect(0, &run);
    assert_eq!(
        number(&work["calls_at_this_pace"]) as usize,
        mock.seen().len() - 2
    );
    let in_folder = format!("{DRY_RUN} --out {folder}");
    assert_eq!(scratch.expect(0, &in_folder)["trials"], 0);
    scratch.refuses(&format!("{in_folder} --exploratory"), "a different run");
}

#[test]
fn the_manuals_plan_runs_dry_and_its_arms_take_path_presets() {
    let manual = std::fs::read_to_string(in_repository("docs/experiments.md")).unwrap();
    let plan = between(&manual, "```toml\n", "```").unwrap();
    let scratch = Scratch::new();
    scratch.copy("targets/tasks");
    scratch.write("plan.toml", plan);
    scratch.expect(0, DRY_RUN);

    let plain = "{ max_edge = 1024 }";
    let with_presets = plan
        .replace("1280x800@1", "440x956@3")
        .replacen(
            plain,
            r#"{ preset = "pillow-thumbnail", max_edge = 512 }"#,
            1,
        )
        .replacen(plain, r#""claude""#, 1);
    scratch.write("plan.toml", with_presets);
    let printed = in_a_shell(&scratch, &format!("optotype {DRY_RUN}"));
    assert_mentions(&printed, "236x512");
    assert_mentions(&printed, "722x1568");
}
