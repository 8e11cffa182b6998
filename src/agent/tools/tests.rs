use optotype_base::grammar::Fit;
use proptest::prelude::*;

use super::action::{Action, ToolName};
use super::offered::Offer;
use super::*;
use crate::editions::Edition;

fn parse(reply: &str) -> Option<Result<Action, String>> {
    let offer = Offer::of(&ToolName::ALL);
    let call = call_in_text(reply, &offer)?;
    Some(action_of_call(&call, &offer, &Edition::FIRST.wording.tools))
}

#[test]
fn calls_are_read_as_models_write_them() {
    for (reply, action) in [
        ("I will tap it.\n```\ntap(3)\n```", "tap(3)"),
        ("Action: tap(id=3)", "tap(3)"),
        ("type('a, b', submit=True)", r#"type("a, b", null, true)"#),
        ("swipe(Down)", r#"swipe("down")"#),
        ("back", "back()"),
        ("done(007)", r#"done("007")"#),
        ("done(Paris, France)", r#"done("Paris, France")"#),
        (
            "open_url(http://a.test/?q=1)",
            r#"open_url("http://a.test/?q=1")"#,
        ),
    ] {
        assert_eq!(parse(reply).unwrap().unwrap().to_string(), action);
    }
}

#[test]
fn prose_is_an_answer_and_a_broken_call_is_an_error() {
    assert_eq!(parse("The type (serif) is bold, so I am done."), None);
    assert_eq!(parse("Done."), None);
    for broken in [
        "tap(first)",
        "click(3)",
        "type(\"ab",
        "swipe(\"sideways\")",
        "tap(-1)",
    ] {
        let problem = parse(broken).unwrap().unwrap_err();
        assert!(problem.contains("the form is"), "{broken}");
    }
}

/// Calls, well and badly formed.
const NEARLY_CALLS: &str =
    r#"(tap|click|type|swipe|done|back)\((([0-9]{1,2}|"[a-z),' ]{0,3}"|"up"|true)(, )?){0,3}\)"#;

proptest! {
    #[test]
    fn any_text_survives_the_plain_protocol(text in r"\PC*", id in 0..500usize, submit: bool) {
        let action = Action::Type { text, id: Some(id), submit };
        prop_assert_eq!(parse(&action.to_string()), Some(Ok(action)));
    }

    #[test]
    fn whatever_the_grammar_completes_is_an_action(reply in NEARLY_CALLS) {
        let grammar = grammar(&Offer::of(&ToolName::ALL));
        if grammar.fit(&reply) == Fit::Complete {
            prop_assert!(matches!(parse(&reply), Some(Ok(_))));
            for end in 0..reply.len() {
                prop_assert_eq!(grammar.fit(&reply[..end]), Fit::Unfinished);
            }
        }
    }
}

#[test]
fn the_text_protocol_shows_a_way_to_write_submit_that_it_understands() {
    let words = &Edition::newest().contents().wording.tools;
    let offer = Offer::of(&ToolName::ALL);
    let shown = usage(ToolName::Type, &offer, words);
    assert!(shown.starts_with(r#"type("...", id, submit=true or false): "#));

    for submit in [true, false] {
        let call = call_in_text(&format!(r#"type("tea", 3, submit={submit})"#), &offer).unwrap();
        let text = "tea".into();
        let typed = Action::Type {
            text,
            id: Some(3),
            submit,
        };
        assert_eq!(action_of_call(&call, &offer, words), Ok(typed));
    }
}
