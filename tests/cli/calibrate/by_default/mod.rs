//! What `calibrate --model M` answers when it is left to choose how far to go.

mod reader;
mod resuming;

use serde_json::{Value, json};

use self::reader::{Reader, SHARP};
use crate::mock::Mock;
use crate::support::{
    Scratch, assert_finds, assert_lacks, assert_mentions, codes, list, number, string,
};
use crate::tools::devtools;

/// 11 pt arrives as 2.9 px at max edge 256, and as 4.4 px at 384.
const SCREEN: &str = "--screen 440x956@1";

/// Of 44 pt targets it hits 74% at max edge 512, 87% at 640, 95% at 768 and 99% at 956.
const CLUMSY: Reader = Reader {
    scatter_px: Some(8.0),
    ..SHARP
};

fn calibrating(mock: &Mock, flags: &str) -> String {
    format!("calibrate {} {SCREEN} {flags}", mock.flags("openai/m"))
}

#[track_caller]
fn run(reader: Reader, status: i32, flags: &str) -> (Value, usize) {
    let mock = reader.serve();
    let result = Scratch::new().expect(status, &calibrating(&mock, flags));
    (result, mock.seen().len())
}

#[track_caller]
fn assert_recommends(result: &Value, edges: &[u32], basis: &str) {
    let is_among = edges.iter().any(|&edge| result["recommended"] == edge);
    assert!(is_among, "{}: {}", result["recommended"], result["search"]);
    assert_eq!(result["basis"], basis, "{}", result["search"]);
}

#[track_caller]
fn assert_confirms(result: &Value, edges: &[u32]) {
    assert_recommends(result, edges, "aim");
    assert_eq!(result["provisional"], false);
    let certificate = json!({"above": 0.85, "confidence": 0.95});
    assert_eq!(result["certified"], certificate);
}

#[test]
fn a_sharp_reader_has_a_low_edge_confirmed() {
    let (result, calls) = run(SHARP, 0, "");
    assert_confirms(&result, &[384, 512]);
    assert_eq!(result["findings"], json!([]));
    assert!(calls <= 35, "{calls}");
}

#[track_caller]
fn assert_is_held_back_by_itself(reader: Reader) {
    let (result, _) = run(reader, 0, "");
    assert_recommends(&result, &[384, 512], "best");
    assert!(result["certified"].is_null());
    assert_eq!(codes(&result)[0], "model_ceiling");
    assert_lacks(&result["findings"], "--max-edge");
    let fix = string(&result["findings"][0]["fix"]);
    assert_mentions(fix, "A larger image will not help");
    assert_eq!(result["ceilings"][0]["measure"], "reading");
}

#[test]
fn a_reader_that_fails_some_calls_gets_the_cheapest_edge_at_which_it_does_its_best() {
    assert_is_held_back_by_itself(Reader {
        failed_calls: 0.15,
        ..SHARP
    });
}

const MISSES_A_QUARTER: Reader = Reader {
    missed_strings: 0.25,
    ..SHARP
};

#[test]
fn a_reader_that_misses_a_quarter_gets_the_cheapest_edge_at_which_it_does_its_best() {
    assert_is_held_back_by_itself(MISSES_A_QUARTER);
}

#[test]
fn a_ceiling_under_the_aim_fails_a_need_and_does_not_send_the_user_larger() {
    let flags = "--need 11 --measure reading --max-edge 384,768";
    let (result, _) = run(MISSES_A_QUARTER, 1, flags);
    assert_recommends(&result, &[384], "best");
    assert_finds(&result, "need_not_met");
    assert_lacks(&result["findings"], "--max-edge");
}

#[test]
fn a_clumsy_pointer_is_sent_to_an_edge_at_which_its_clicks_hit() {
    assert_confirms(&run(CLUMSY, 0, "").0, &[768, 896]);
}

#[test]
fn a_sweep_passes_over_an_edge_at_which_clicks_miss() {
    assert_confirms(&run(CLUMSY, 0, "--max-edge 512,896").0, &[896]);
    let (fixed, _) = run(CLUMSY, 0, "--max-edge 512,896 --charts 3");
    assert_recommends(&fixed, &[896], "aim");
}

#[test]
fn a_listed_sweep_goes_on_at_its_pick_unless_its_size_is_fixed() {
    let sweep = "--max-edge 256,512 --measure reading";
    let (result, _) = run(SHARP, 0, sweep);
    assert_confirms(&result, &[512]);
    let strings = |setting: usize| number(&result["settings"][setting]["reading"]["strings"]);
    assert!(strings(1) > 5.0 * strings(0));

    let (fixed, calls) = run(SHARP, 0, &format!("{sweep} --charts 3"));
    assert_eq!((&fixed["recommended"], calls), (&json!(512), 6 + 2));
    assert_eq!(fixed["provisional"], true);
    assert!(fixed["certified"].is_null());
}

#[test]
fn the_edges_run_from_256_to_the_largest_that_the_provider_leaves_alone() {
    let edges_for = |model: &str| {
        let line = format!("calibrate --dry-run --screen 1920x1080@1 --model {model}");
        let plan = Scratch::new().expect(0, &line);
        let edges = list(&plan["settings"]).iter();
        Vec::from_iter(edges.map(|setting| number(&setting["max_edge"]) as u32))
    };
    let usual = [256, 384, 512, 640, 768, 896, 1024, 1280];
    assert_eq!(edges_for("openai/m"), [&usual[..], &[1536, 1920]].concat());
    // 1456x819 is 52 by 30 patches of 28 px, and one more column would pass 1,568 of them.
    let for_claude = edges_for("anthropic/claude-opus-4-6");
    assert_eq!(for_claude, [&usual[..], &[1456]].concat());
}

#[test]
fn an_edge_that_the_provider_would_shrink_is_never_recommended() {
    // This rule shrinks to 512, and the reader, which is not behind it, needs 609.
    let rule = "--provider-rule openai-patches-low --measure reading";
    let reader = Reader {
        readable_px: 7.0,
        ..SHARP
    };
    for edges in ["", "--max-edge 512,956", "--max-edge 512,956 --charts 3"] {
        let (result, _) = run(reader, 0, &format!("{rule} {edges}"));
        assert!(result["recommended"].is_null(), "{edges}");
        assert_finds(&result, "need_not_met");
        assert_lacks(&result["findings"], "larger --max-edge");
    }
}

#[test]
fn a_sweep_that_meets_no_need_is_sent_to_a_larger_edge_only_if_one_could_help() {
    let reader = Reader {
        readable_px: 12.0,
        ..SHARP
    };
    let fix_after = |flags: &str| {
        let (result, _) = run(reader, 0, &format!("--measure reading {flags}"));
        assert_eq!(codes(&result)[0], "need_not_met");
        string(&result["findings"][0]["fix"]).to_owned()
    };
    assert_mentions(fix_after("--max-edge 512"), "larger --max-edge");
    assert_mentions(fix_after("--max-edge 512 --confirm"), "larger --max-edge");
    assert_lacks(fix_after("--max-edge 956"), "--max-edge");
    let only_shrunk = fix_after("--max-edge 956 --provider-rule openai-patches-low");
    assert_eq!(only_shrunk, "Try --max-edge 512.");
}

#[test]
fn a_baseline_passes_the_stack_that_it_was_saved_from() {
    for edges in ["", "--max-edge 512"] {
        let scratch = Scratch::new();
        let mock = SHARP.serve();
        let line = calibrating(&mock, edges);
        let saved = scratch.expect(0, &format!("{line} --save-baseline good.json"));
        let held = scratch.expect(0, &format!("{line} --baseline good.json"));
        assert_eq!(held["recommended"], 512);
        assert_eq!(held["certified"], saved["certified"]);
        assert_eq!(held["certified"].is_null(), edges.is_empty());
    }
}

#[test]
fn a_model_that_cannot_point_is_told_so_and_is_not_kept_trying() {
    let reader = Reader {
        scatter_px: None,
        ..SHARP
    };
    let (result, calls) = run(reader, 1, "");
    assert_eq!(codes(&result), ["cannot_point"]);
    assert_recommends(&result, &[384, 512], "best");
    assert!(calls <= 45, "{calls}");
}

#[test]
fn a_model_that_reads_nothing_is_told_so_after_a_few_calls() {
    let reader = Reader {
        readable_px: f64::INFINITY,
        ..SHARP
    };
    let (result, calls) = run(reader, 0, "");
    assert_eq!(codes(&result), ["need_not_met"]);
    assert!(result["recommended"].is_null());
    assert!(result["basis"].is_null());
    assert!(calls <= 15, "{calls}");
}

#[test]
fn a_users_command_is_searched_if_it_takes_an_edge_and_confirmed_if_it_has_its_own() {
    let optotype = env!("CARGO_BIN_EXE_optotype");
    let through =
        |edge| format!("--through '{optotype} shrink {{in}} --out {{out}} --max-edge {edge}'");
    assert_confirms(&run(SHARP, 0, &through("{edge}")).0, &[384, 512]);

    let (fixed, _) = run(SHARP, 0, &through("400"));
    assert_eq!(fixed["recommended_setting"], 0);
    assert_eq!(fixed["provisional"], false);
}

#[test]
#[ignore = "needs Chromium and .ci/tools"]
fn a_real_server_is_searched() {
    let server = format!("--mcp chrome-devtools -- {}", devtools(13));
    assert_confirms(&run(SHARP, 0, &server).0, &[384, 512]);
}
