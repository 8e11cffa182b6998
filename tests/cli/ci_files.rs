//! Baselines, and the JUnit and Markdown files that a CI job shows.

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
