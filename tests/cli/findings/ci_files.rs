//! Baselines, and the JUnit and Markdown files that a CI job shows.

use crate::environment::clean_command;
use crate::support::{Scratch, assert_mentions, codes};

fn failures(junit: &str) -> usize {
    let document = roxmltree::Document::parse(junit).unwrap();
    document
        .descendants()
        .filter(|node| node.has_tag_name("failure"))
        .count()
}

#[test]
fn ci_files_show_a_regression() {
    let scratch = Scratch::new();
    let before = "check --screen wxga --max-edge 1024 --save-baseline base.json --junit clean.xml";
    scratch.expect(0, before);
    assert_eq!(failures(&scratch.read("clean.xml")), 0);

    let after = "check --screen wxga --max-edge 800 --quality 50 \
        --baseline base.json --junit out.xml --markdown out.md";
    let worse = scratch.expect(1, after);
    assert_eq!(codes(&worse), ["regression"; 2]);
    assert_eq!(failures(&scratch.read("out.xml")), 2);
    let row = "| `regression` | resize | fault | The screenshot was 1024x640 and is now 800x500.";
    assert_mentions(scratch.read("out.md"), row);

    scratch.refuses(
        "calibrate --model none --baseline base.json",
        "not a baseline of `calibrate`",
    );
}

#[test]
fn ci_files_keep_a_servers_text_as_text() {
    let scratch = Scratch::new();
    scratch.write("server.sh", r"printf '<b>|[x](y)\033\n'; sleep 9");
    // What an earlier job left must be replaced.
    scratch.write("out.xml", "<testsuite><failure/></testsuite>");
    let line = "check --junit out.xml --markdown out.md --mcp mobile -- sh server.sh";
    scratch.expect(3, line);
    assert_eq!(failures(&scratch.read("out.xml")), 0);
    assert_mentions(scratch.read("out.md"), r"\<b\>\|\[x\](y)");
}

#[test]
fn only_a_run_that_passes_its_baseline_replaces_it() {
    let scratch = Scratch::new();
    scratch.expect(
        0,
        "check --screen 800x600@1 --max-edge 700 --quality 60 --save-baseline b.json",
    );
    let saved = scratch.read("b.json");
    let gate = "check --screen 800x600@1 --baseline b.json --save-baseline ./b.json";
    scratch.expect(1, &format!("{gate} --max-edge 500"));
    assert_eq!(scratch.read("b.json"), saved);
    scratch.expect(0, &format!("{gate} --max-edge 700 --quality 90"));
    assert_eq!(
        scratch.json("b.json")["screenshots"][0]["image"]["quality"],
        90
    );
}

#[test]
fn no_output_replaces_a_file_that_the_command_needs() {
    let scratch = Scratch::new();
    let calibrate = "calibrate --model none --screen 800x600@1 --max-edge 500 --charts 1";
    scratch.expect(0, &format!("{calibrate} --out run --save-baseline b.json"));
    scratch.expect(0, "render --screen 800x600@1 --out shot.png");
    scratch.write("copy.sh", r#"cp "$1" "$2""#);
    scratch.write(
        "labels.json",
        r#"[{"image": "shot.png", "instruction": "Go", "bbox": [9, 9, 5, 5]}]"#,
    );
    let shots = "calibrate --model none --shots labels.json --bbox xywh";
    for (file, line) in [
        ("b.json", format!("{calibrate} --baseline b.json --junit")),
        (
            "run/images.jsonl",
            format!("{calibrate} --out run --markdown"),
        ),
        (
            "copy.sh",
            "check --through 'sh copy.sh {in} {out}' --report".into(),
        ),
        ("labels.json", format!("{shots} --save-baseline")),
        ("shot.png", format!("{shots} --junit")),
        ("b.json", "check --save-baseline b.json --markdown".into()),
    ] {
        let before = scratch.bytes(file);
        scratch.refuses(&format!("{line} ./{file}"), "would be overwritten");
        assert_eq!(scratch.bytes(file), before, "{line}");
    }
}

#[test]
#[ignore = "needs Chromium"]
fn a_baseline_of_other_pages_cannot_be_compared() {
    let scratch = Scratch::new();
    let line = "calibrate --model none --screen 800x600@1 --max-edge 800 --charts 1 --pages";
    for page in ["a.html", "b.html"] {
        scratch.write(
            page,
            "<p style='font: 14px sans-serif'>Orders that are open",
        );
    }
    scratch.expect(0, &format!("{line} a.html --save-baseline a.json"));
    let other = scratch.expect(3, &format!("{line} b.html --baseline a.json"));
    assert_eq!(codes(&other), ["baseline_differs"]);
    scratch.expect(0, &format!("{line} a.html --baseline a.json"));
}

#[test]
fn git_passes_over_our_runs_and_no_other_tools() {
    for (other_file, untracked) in [(None, ""), (Some("runs/loss.csv"), "?? runs/loss.csv\n")] {
        let scratch = Scratch::new();
        let git = |words: &[&str]| {
            let mut git = clean_command("git");
            git.args(words)
                .current_dir(scratch.path(""))
                .output()
                .unwrap()
                .stdout
        };
        git(&["init"]);
        if let Some(file) = other_file {
            scratch.write(file, "0.1");
        }
        scratch.expect(0, "check --screen 800x600@1");
        scratch.expect(
            0,
            "calibrate --model none --screen 800x600@1 --max-edge 500 --charts 1",
        );
        assert_eq!(
            git(&["status", "--short", "--untracked-files"]),
            untracked.as_bytes()
        );
    }
}
