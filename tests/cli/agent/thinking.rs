//! Claude's newer models take a thinking block back only while all that came before it is
//! unchanged. The server here enforces that as Anthropic documents it.

use std::hash::{DefaultHasher, Hash, Hasher};

use serde_json::{Value, json};

use super::policies::rollback::owns_up;
use crate::mock::{Answer, Mock, Seen};
use crate::scripted::{
    PAGE_SAYS_FINISHED, TRAP, creature_of_habit, tap_next_until_it_goes, task, twelve_step_task,
};
use crate::support::{Scratch, assert_finds, codes, list, number};
use crate::wire::{SIGNATURE, Turn};

const BETA: &str = "thinking-binding-controls-2026-08-01";
const STALE: &str =
    "Invalid `signature` in `thinking` block. The block is bound to a different conversation.";

type Script = fn(&Seen) -> Answer;

#[derive(Clone, Copy, PartialEq)]
enum Route {
    Direct,
    /// A gateway that does not pass the beta header on.
    StripsTheBeta,
}

fn signature_after(request: &Seen, messages: usize) -> String {
    let mut hasher = DefaultHasher::new();
    let before = &request.messages()[..messages];
    let prefix = json!([request.body["system"], request.body["tools"], before]);
    prefix.to_string().hash(&mut hasher);
    format!("{SIGNATURE}-{}", hasher.finish())
}

/// The first block that does not fit, and every one after it.
fn stale_blocks(request: &Seen) -> usize {
    let messages = request.messages().iter().enumerate();
    let signatures = messages
        .filter_map(|(place, message)| Some((place, message["content"][0]["signature"].as_str()?)));
    signatures
        .skip_while(|&(place, signature)| signature == signature_after(request, place))
        .count()
}

fn enforce(request: &Seen, route: Route, script: Script) -> Answer {
    let behaviour = &request.body["thinking"]["block_binding"]["prefix_mismatch_behavior"];
    let has_beta = route == Route::Direct && request.header("anthropic-beta").contains(BETA);
    if !behaviour.is_null() && !has_beta {
        return Answer::error(
            400,
            "thinking.block_binding: Extra inputs are not permitted",
        );
    }
    let stale = stale_blocks(request);
    if stale > 0 && behaviour != "drop_block" {
        return Answer::error(400, STALE);
    }
    let mut reply = request.reply(match script(request) {
        Answer::Text(text) => Turn::Text(text),
        Answer::Call(name, arguments) => Turn::Call(name, arguments),
        raw => return raw,
    });
    reply["content"][0]["signature"] = signature_after(request, request.messages().len()).into();
    reply["input_transformations"] = json!(vec![json!({"type": "thinking_dropped"}); stale]);
    Answer::Raw(200, reply.to_string())
}

struct Played {
    result: Value,
    /// At each step.
    dropped: Vec<usize>,
    seen: Vec<Seen>,
}

fn play(task_file: &str, arguments: &str, model: &str, route: Route, script: Script) -> Played {
    let scratch = Scratch::new();
    scratch.write("task.toml", task_file);
    let mock = Mock::taking_any_history(move |request| enforce(request, route, script));
    let model = mock.flags(&format!("anthropic/{model}"));
    let line = format!("agent {arguments} --screen 440x956@1 --out run {model}");
    let result = scratch.expect(0, &line);
    assert_eq!(result["outcome"], "passed");
    let trial = scratch.rows("run/trials.jsonl").remove(0);
    let dropped_at = |step: &Value| step["reply"].get("thinking_dropped").map_or(0.0, number);
    let dropped = list(&trial["steps"]).iter().map(dropped_at);
    Played {
        result,
        dropped: dropped.map(|count| count as usize).collect(),
        seen: mock.seen(),
    }
}

fn twelve_steps(keep_images: usize, model: &str, route: Route) -> Played {
    let arguments = format!("task.toml --keep-images {keep_images}");
    let script = tap_next_until_it_goes;
    play(&twelve_step_task(), &arguments, model, route, script)
}

/// From the fourth request on, the first message has lost its image, and no block fits.
const DROPPED_WITH_THREE_IMAGES: [usize; 12] = [0, 0, 0, 3, 4, 5, 6, 7, 8, 9, 10, 11];

#[test]
#[ignore = "needs Chromium"]
fn twelve_steps_with_three_images_kept_pass_and_record_what_was_dropped() {
    let played = twelve_steps(3, "claude-opus-5-5", Route::Direct);
    assert_eq!(played.seen.len(), 12, "no request was refused");
    assert_eq!(played.seen[11].images().len(), 3);
    assert_eq!(played.dropped, DROPPED_WITH_THREE_IMAGES);
    assert_finds(&played.result, "thinking_dropped");
}

#[test]
#[ignore = "needs Chromium"]
fn keeping_every_image_keeps_the_thinking_as_the_finding_says() {
    let played = twelve_steps(12, "claude-opus-5-5", Route::Direct);
    assert_eq!(played.dropped, [0; 12]);
    assert_eq!(codes(&played.result), [""; 0]);
}

#[test]
#[ignore = "needs Chromium"]
fn a_model_behind_an_alias_is_known_by_its_first_refusal() {
    let played = twelve_steps(3, "our-best", Route::Direct);
    assert_eq!(played.seen.len(), 13);
    assert_eq!(played.dropped, DROPPED_WITH_THREE_IMAGES);
}

#[test]
#[ignore = "needs Chromium"]
fn behind_a_gateway_that_strips_the_beta_no_thinking_is_sent_back() {
    let played = twelve_steps(3, "claude-opus-5-5", Route::StripsTheBeta);
    assert_eq!(played.dropped, Vec::from_iter(0..12));
    assert!(!played.seen.last().unwrap().holds(SIGNATURE));
}

#[test]
#[ignore = "needs Chromium"]
fn resets_and_rollbacks_are_never_refused() {
    let trap = task("t", TRAP, PAGE_SAYS_FINISHED);
    let rollback = "app --task app.switch.1 --policy rollback";
    for (arguments, script) in [
        ("task.toml --policy reset", creature_of_habit as Script),
        ("task.toml --policy r3", creature_of_habit),
        (rollback, owns_up),
    ] {
        let played = play(&trap, arguments, "claude-fable-5-2", Route::Direct, script);
        assert!(!list(&played.result["interventions"]).is_empty());
        let mut bodies: Vec<&Value> = played.seen.iter().map(|seen| &seen.body).collect();
        bodies.dedup();
        assert_eq!(bodies.len(), played.seen.len(), "{arguments}");
    }
}
