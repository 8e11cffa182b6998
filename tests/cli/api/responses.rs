//! Which of OpenAI's two APIs is used.

use crate::mock::{Answer, Mock, Seen, answer_in_pixels};
use crate::scripted::{tap_next_until_it_goes, twelve_step_task};
use crate::support::{Scratch, assert_mentions};

const CHAT: &str = "/v1/chat/completions";
const RESPONSES: &str = "/v1/responses";
const ONE_CALL: &str = "calibrate --screen iphone-se --max-edge 600 --charts 1 --measure reading";

fn refuses_tools_on_chat(request: &Seen) -> Answer {
    if request.is_to(CHAT) && request.body.get("tools").is_some() {
        let said = "Function tools with reasoning_effort are not supported for this model in \
            /v1/chat/completions. To use function tools, use /v1/responses.";
        return Answer::error(400, said);
    }
    tap_next_until_it_goes(request)
}

fn speaks_only_chat(request: &Seen) -> Answer {
    if request.is_to(CHAT) {
        answer_in_pixels(request)
    } else {
        Answer::Raw(404, "Not Found".into())
    }
}

fn paths(mock: &Mock) -> Vec<String> {
    mock.seen().into_iter().map(|seen| seen.path).collect()
}

#[test]
#[ignore = "needs Chromium"]
fn twelve_steps_pass_with_a_model_that_refuses_tools_on_chat_completions() {
    for (model, refused) in [("gpt-6.1-sol", 0), ("our-deployment", 1)] {
        let scratch = Scratch::new();
        scratch.write("task.toml", twelve_step_task());
        let mock = Mock::start(refuses_tools_on_chat);
        let model = mock.flags(&format!("openai/{model}"));
        let line = format!("agent task.toml --screen 440x956@1 --keep-images 3 {model}");
        assert_eq!(scratch.expect(0, &line)["outcome"], "passed");
        let expected = [vec![CHAT; refused], vec![RESPONSES; 12]].concat();
        assert_eq!(paths(&mock), expected);
        let last = mock.seen().pop().unwrap();
        assert_eq!(last.images().len(), 3);
        assert_eq!(last.earlier_calls(), 11);
        assert_eq!(last.body["store"], false);
    }
}

#[test]
fn a_server_that_speaks_only_chat_completions_keeps_working_under_any_name() {
    for (model, expected) in [("qwen3-vl", &[CHAT][..]), ("gpt-6-sol", &[RESPONSES, CHAT])] {
        let mock = Mock::start(speaks_only_chat);
        let model = mock.flags(&format!("openai/{model}"));
        Scratch::new().expect(0, &format!("{ONE_CALL} {model}"));
        assert_eq!(paths(&mock), expected);
    }
}

#[test]
fn either_api_can_be_forced_and_is_then_never_left() {
    for (flags, path) in [
        ("openai/gpt-6-sol --api chat", CHAT),
        ("openai/qwen3-vl --api responses", RESPONSES),
    ] {
        let mock = Mock::start(answer_in_pixels);
        Scratch::new().expect(0, &format!("{ONE_CALL} {}", mock.flags(flags)));
        assert_eq!(paths(&mock), [path]);
    }
    let mock = Mock::start(speaks_only_chat);
    let line = format!("{ONE_CALL} {}", mock.flags("openai/m --api responses"));
    assert_mentions(Scratch::new().expect(3, &line), "change or remove --api");
    assert_eq!(paths(&mock), [RESPONSES]);
}
