//! The stand-in points in the image that the named model sees.

use std::collections::BTreeSet;

use serde_json::json;

use super::{Agent, SOUND, resized};
use crate::support::{Scratch, assert_mentions, assert_near, codes, list, string};

/// Anthropic's guide gives 1456x819 for this page.
const CLAUDE: Agent = Agent {
    model: "claude-sonnet-4-6",
    page: [1920.0, 1080.0],
    ..SOUND
};
/// Its grid of 28 px makes 812x588 of 800x600.
const UNDOES_A_GRID: Agent = Agent {
    model: "ui-tars-1.5-7b",
    convert: |x, y| [x * 800.0 / 812.0, y * 600.0 / 588.0],
    ..SOUND
};

#[test]
fn an_agent_that_ignores_the_providers_resize_fails_until_either_fix_is_followed() {
    let scratch = Scratch::new();
    let ended = CLAUDE.run(&scratch, "--clicks 2 --markdown m.md");
    let summary = ended.summary(1);
    assert_eq!(codes(summary), ["click_scale"]);
    assert_near(&summary["round_trip"][0], 0.758, 0.002);
    assert_mentions(&summary["findings"][0]["fix"], "by 1.31");
    assert_mentions(&summary["findings"][0]["fix"], "a page of 1456x819");
    assert_mentions(
        scratch.read("m.md"),
        "stood for claude-sonnet-4-6, which sees 1920x1080 as 1456x819 by the provider's published",
    );

    let multiplies = Agent {
        convert: |x, y| [x * 1.319, y * 1.319],
        ..CLAUDE
    };
    let smaller = Agent {
        page: [1456.0, 819.0],
        ..CLAUDE
    };
    for mended in [multiplies, smaller] {
        assert!(codes(mended.run(&scratch, "--clicks 2").summary(0)).is_empty());
    }
}

#[test]
fn an_agent_that_maps_from_what_it_sends_is_told_what_the_model_sees() {
    let agent = Agent {
        page: [960.0, 540.0],
        scale: 2,
        convert: |x, y| [x / 2.0, y / 2.0],
        ..CLAUDE
    };
    let scratch = Scratch::new();
    let ended = agent.run(&scratch, "--clicks 2");
    assert_mentions(ended.summary(1), "send screenshots at 1456x819 and map");
    let mended = Agent {
        deliver: |file, _| resized(&file, 1456, 819),
        convert: |x, y| [x * 960.0 / 1456.0, y * 540.0 / 819.0],
        ..agent
    };
    mended.run(&scratch, "--clicks 2").summary(0);
}

#[test]
fn an_agent_that_undoes_the_resize_is_clean_and_an_unknown_model_can_be_given_its_rule() {
    let scratch = Scratch::new();
    assert!(codes(UNDOES_A_GRID.run(&scratch, "--clicks 3").summary(0)).is_empty());

    let unnamed = Agent {
        model: "tgi",
        ..UNDOES_A_GRID
    };
    let ended = unnamed.run(&scratch, "--clicks 4 --markdown m.md");
    assert_mentions(ended.summary(1), "--provider-rule ui-tars-1.5.");
    assert_mentions(scratch.read("m.md"), "assumed that the model sees 800x600");
    let flags = "--clicks 3 --provider-rule ui-tars-1.5";
    unnamed.run(&scratch, flags).summary(0);
    scratch.refuses("listen --provider-rule nope", "unknown provider rule");
}

#[test]
fn a_baseline_of_the_older_stand_in_is_not_held_against_the_agent() {
    let scratch = Scratch::new();
    let agent = Agent {
        convert: SOUND.convert,
        ..UNDOES_A_GRID
    };
    let flags = "--clicks 3 --provider-rule none --save-baseline new.json";
    agent.run(&scratch, flags).summary(0);
    let mut older: serde_json::Value = scratch.read("new.json").parse().unwrap();
    older.as_object_mut().unwrap().remove("stood_for");
    scratch.write("old.json", older.to_string());

    let ended = agent.run(&scratch, "--clicks 3 --baseline old.json");
    assert_eq!(list(&ended.summary(0)["not_held"]), ["click_scale"]);
    let changed = Agent {
        convert: |x, y| [x * 0.9, y * 0.9],
        ..agent
    };
    let ended = changed.run(&scratch, "--clicks 3 --baseline old.json");
    assert_eq!(codes(ended.summary(1)), ["click_scale", "regression"]);
}

#[test]
fn a_miss_on_one_axis_is_not_rounded_to_a_hit() {
    let agent = Agent {
        page: [1280.0, 800.0],
        convert: |x, y| [x, y * 1.016],
        ..SOUND
    };
    let ended = agent.run(&Scratch::new(), "--clicks 4");
    let message = string(&ended.summary(1)["findings"][0]["message"]);
    assert!(message.starts_with("Clicks land at 101."), "{message}");
}

#[test]
fn several_calls_for_each_click_lose_none_and_each_is_drawn_on_its_own_chart() {
    let agent = Agent {
        calls_a_click: 2,
        ..SOUND
    };
    let scratch = Scratch::new();
    let ended = agent.run(&scratch, "--clicks 3");
    let summary = ended.summary(0);
    assert_eq!(list(&summary["clicks"]).len(), 3);
    assert_eq!(summary["models"], json!(["m"]));

    let report = scratch.report(string(&summary["report"]));
    assert_mentions(&report, "until [ -e over ]");
    let figures = Vec::from_iter(report.split("<figure>").skip(1));
    assert!(figures.iter().all(|it| it.matches("<circle").count() == 1));
    let charts = figures.iter().map(|it| it.split("base64,").nth(1).unwrap());
    let charts = BTreeSet::from_iter(charts.map(|rest| rest.split('"').next()));
    assert_eq!(charts.len(), 3);
}
