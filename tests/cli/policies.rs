//! Each mechanism, through the real loop and browser. The models are scripts that act only on what they are sent, so
//! nothing here is a finding about any model.

use serde_json::{Value, json};

use crate::mock::{Answer, Mock, Seen, VENDORS};
use crate::support::Scratch;

/// The first button works once, and then is dead beside the one that finishes.
pub const TRAP: &str = "<style>button { all: unset; display: block }</style><button onclick=\"f.style.display = 'block'\">Next</button>\
    <button id=f style='display: none' onclick=\"document.body.innerText = 'Finished'\">Finish</button>";

fn id_of(request: &Seen, words: &str) -> Option<usize> {
    let text = request.text();
    let row = text
        .lines()
        .find(|line| line.starts_with('[') && line.contains(words))?;
    row[1..row.find(']')?].parse().ok()
}

pub fn tap(request: &Seen, words: &str) -> Option<Answer> {
    id_of(request, words).map(|id| Answer::Call("tap", json!({"id": id})))
}

/// With no history it taps the last button. With any, it does as it did before, whatever it is told.
pub fn creature_of_habit(request: &Seen) -> Answer {
    let fresh_look = tap(request, "\"Finish\"").filter(|_| request.earlier_calls() == 0);
    fresh_look
        .or(tap(request, "\"Next\""))
        .unwrap_or(Answer::Text("ok".into()))
}

struct Played {
    result: Value,
    trial: Value,
    seen: Vec<Seen>,
}

impl Played {
    /// Each intervention, as `step kind`.
    fn log(&self) -> Vec<String> {
        let made = self.result["interventions"].as_array().unwrap();
        made.iter()
            .map(|made| format!("{} {}", made["step"], made["kind"].as_str().unwrap()))
            .collect()
    }

    fn history_lengths(&self) -> Vec<usize> {
        self.seen.iter().map(Seen::earlier_calls).collect()
    }
}

fn play(vendor: &str, html: &str, flags: &str, script: fn(&Seen) -> Answer) -> Played {
    let (scratch, mock) = (Scratch::new(), Mock::start(script));
    scratch.write(
        "task.toml",
        format!(
            "[[task]]\nid = 't'\ninstruction = 'Go.'\nchecks = [{{ page_contains = 'Finished' }}]\nhtml = '''{html}'''"
        ),
    );
    let task = if html.is_empty() { "app" } else { "task.toml" };
    let result = scratch
        .run(&format!(
            "agent {task} --out run --screen 440x956@1 {flags} {}",
            mock.flags(&format!("{vendor}/m"))
        ))
        .json;
    assert!(result["error"].is_null(), "{result}");
    Played {
        result,
        trial: scratch.rows("run/trials.jsonl").remove(0),
        seen: mock.seen(),
    }
}

#[test]
#[ignore = "needs Chromium"]
fn each_reset_edits_the_history_as_it_says_in_every_api() {
    for vendor in VENDORS {
        let with = |policy: &str| {
            play(
                vendor,
                TRAP,
                &format!("--max-steps 5 --policy {policy}"),
                creature_of_habit,
            )
        };
        let notice = with("notice");
        assert_eq!(
            (notice.log(), notice.history_lengths()),
            (
                vec!["3 notice".into(), "4 notice".into(), "5 notice".into()],
                vec![0, 1, 2, 3, 4]
            )
        );
        assert!(
            notice.seen[2]
                .text()
                .contains("did not change the screen. Try")
                && notice.result["outcome"] == "step_limit"
        );

        let selective = with("selective-reset");
        assert_eq!(selective.history_lengths(), [0, 1, 2, 2, 2]);
        assert!(
            selective.seen[3]
                .text()
                .contains("Repeating tap(1) on button \"Next\" got nowhere")
        );

        for (policy, lengths, log) in [
            ("reset", [0, 1, 2, 0, 1], &["4 reset"][..]),
            ("r3", [0, 1, 2, 0, 4], &["4 attempt", "5 recovered"]),
        ] {
            let played = with(policy);
            assert!(
                played.history_lengths() == lengths
                    && played.log() == log
                    && played.result["outcome"] == "passed",
                "{}",
                played.result
            );
        }
    }
}

#[test]
#[ignore = "needs Chromium"]
fn r3_ends_a_run_after_three_misses_and_a_cycle_counts_as_stuck() {
    let dead = play(
        "openai",
        "<button>Next</button>",
        "--policy r3,notice:after=9",
        creature_of_habit,
    );
    assert_eq!(
        (dead.history_lengths(), &dead.result["outcome"]),
        (vec![0, 1, 0, 0, 0], &json!("ended_early"))
    );
    assert_eq!(
        dead.log(),
        ["3 attempt", "4 attempt", "5 attempt", "6 ended"]
    );

    let page = "<p id=p>A</p><button style='all: unset' onclick=\"p.innerText = p.innerText == 'A' ? 'B' : 'A'\">Next</button>";
    let cycling = play(
        "openai",
        page,
        "--policy notice --max-steps 6",
        creature_of_habit,
    );
    assert!(
        cycling.log() == ["6 notice"] && cycling.seen[5].text().contains("back and forth"),
        "{:?}",
        cycling.log()
    );
}

#[test]
#[ignore = "needs Chromium"]
fn the_budget_refuses_a_useless_repeat_and_a_tool_past_its_cap() {
    let heeds_refusals =
        |request: &Seen| match request.body.to_string().contains("so it is refused") {
            true => tap(request, "\"Finish\"").unwrap_or(Answer::Text("ok".into())),
            false => creature_of_habit(request),
        };
    let played = play("anthropic", TRAP, "--policy budget", heeds_refusals);
    assert!(
        played.log() == ["3 refused"] && played.result["outcome"] == "passed",
        "{}",
        played.result
    );
    let capped = play(
        "openai",
        TRAP,
        "--policy budget:tap=2 --max-steps 5",
        heeds_refusals,
    );
    assert!(
        capped.trial["steps"][3]["effect"]
            .as_str()
            .unwrap()
            .contains("tap has been used 2 times")
            && capped.result["outcome"] == "step_limit"
    );
}

/// The app's `switch` task, done right.
fn turn_it_on(request: &Seen) -> Answer {
    let text = request.text();
    let setting = text
        .split("Task: Turn on ")
        .nth(1)
        .unwrap()
        .split(" in Settings")
        .next()
        .unwrap();
    tap(request, "button \"Settings\"")
        .or(tap(request, &format!("\"{setting}\" unchecked")))
        .unwrap_or(Answer::Text("ok".into()))
}

/// It takes a wrong turn unless `lesson` is in front of it, and as reviewer it finds that turn in the steps.
fn blunders(request: &Seen, lesson: &str, asks: bool) -> Answer {
    let text = request.text();
    if request.body.to_string().contains("You review") {
        let step = text
            .lines()
            .find(|line| line.contains("Airplane mode") && line.contains("Tapped"));
        return Answer::Text(step.map_or("continue".into(), |step| {
            format!(
                "I see.\nrollback({}, \"Leave flight mode alone\")",
                &step[..1]
            )
        }));
    }
    let ask = id_of(request, "\"Airplane mode\" checked")
        .filter(|_| asks)
        .map(|_| Answer::Call("rollback", json!({"reason": "wrong switch"})));
    ask.or(tap(request, "\"Airplane mode\" unchecked").filter(|_| !text.contains(lesson)))
        .unwrap_or_else(|| turn_it_on(request))
}

#[test]
#[ignore = "needs Chromium"]
fn a_rollback_restores_the_chosen_checkpoint_and_carries_its_reflection() {
    let with = |vendor, flags: &str, script| {
        play(vendor, "", &format!("--task app.switch.1 {flags}"), script)
    };
    assert_eq!(
        with("openai", "", |request| blunders(
            request,
            "flight mode",
            false
        ))
        .result["outcome"],
        "failed"
    );
    for vendor in VENDORS {
        let asked = with(vendor, "--policy rollback", |request| {
            blunders(request, "flight mode", true)
        });
        assert!(
            asked.log() == ["3 asked", "4 rollback"] && asked.result["outcome"] == "passed",
            "{}",
            asked.result
        );
        assert_eq!(
            (
                asked.history_lengths(),
                &asked.result["interventions"][1]["depth"]
            ),
            (vec![0, 1, 2, 0, 1, 2], &json!(1))
        );
        assert!(asked.seen[5].text().contains(
            "It was: tap(3) on switch \"Airplane mode\". The reviewer said: Leave flight mode alone"
        ));
    }
    let periodic = with("openai", "--policy rollback:horizon=3", |request| {
        blunders(request, "flight mode", false)
    });
    assert!(
        periodic.log() == ["4 rollback"]
            && periodic.result["interventions"][0]["depth"] == 2
            && periodic.result["outcome"] == "passed"
    );

    let stubborn = with(
        "openai",
        "--policy rollback:budget=1 --max-steps 6 --price-in 1 --price-out 0",
        |request| blunders(request, "never said", true),
    );
    assert_eq!(
        (stubborn.log(), stubborn.seen.len()),
        (
            ["3 asked", "4 rollback", "5 refused"]
                .map(String::from)
                .into(),
            6
        )
    );
    let tokens = |calls: &str| {
        stubborn.trial[calls]
            .as_array()
            .unwrap()
            .iter()
            .map(|call| call["reply"]["usage"]["input_tokens"].as_f64().unwrap())
            .sum::<f64>()
    };
    assert!(
        tokens("consults") > 0.0
            && (stubborn.result["usd"].as_f64().unwrap() * 1e6
                - tokens("steps")
                - tokens("consults"))
            .abs()
                < 1e-6
    );
}

#[test]
#[ignore = "needs Chromium"]
fn the_subgoal_record_takes_each_of_its_five_routes() {
    let played = play(
        "openai",
        "",
        "--task app.switch.1 --policy subgoal",
        |request| {
            let text = request.text();
            if request.body.to_string().contains("You plan") {
                let next = [
                    ("achieved", "the switch"),
                    ("stalled", "\"Settings\""),
                    ("", "\"Quick settings\""),
                ]
                .into_iter()
                .find(|(seen, _)| text.contains(seen));
                return Answer::Text(format!("subgoal(\"button {}\")", next.unwrap().1));
            }
            match text
                .split("Subgoal now: ")
                .nth(1)
                .unwrap()
                .lines()
                .next()
                .unwrap()
            {
                _ if text.contains("Record: empty") => Answer::Call("tap", json!({"id": 99})),
                "button the switch" => turn_it_on(request),
                subgoal => tap(request, subgoal).unwrap_or(Answer::Call(
                    "advance",
                    json!({"evidence": "the heading says Settings"}),
                )),
            }
        },
    );
    let routes = "1 subgoal, 2 error, 3 continue, 4 stall, 4 subgoal, 5 continue, 6 advance, 6 subgoal, 7 continue, 7 finish";
    assert_eq!(
        (played.log().join(", ").as_str(), &played.result["outcome"]),
        (routes, &json!("passed"))
    );
    assert!(
        played
            .seen
            .last()
            .unwrap()
            .text()
            .contains("achieved; evidence: the heading says Settings")
    );
}

/// It chooses the size and forgets Apply, unless its `done` has been rejected. As verifier it looks for that button.
fn hasty(request: &Seen) -> Answer {
    let (text, whole) = (request.text(), request.body.to_string());
    if whole.contains("says that it has finished") {
        assert_eq!(request.images().len(), 2);
        return Answer::Text(
            if text.contains("\"Apply\"\n") {
                "fail(\"it is not applied\")"
            } else {
                "pass"
            }
            .into(),
        );
    }
    let size = text.split("size to ").nth(1).unwrap().trim_end_matches('.');
    let apply = tap(request, "\"Apply\"").filter(|_| whole.contains("not complete"));
    let way = [
        "button \"Settings\"",
        "button \"Display\"",
        "button \"Text size\"",
        &format!("\"{size}\" unchecked"),
    ]
    .map(|words| tap(request, words));
    apply
        .or(way
            .into_iter()
            .flatten()
            .next()
            .filter(|_| !whole.contains("not complete")))
        .unwrap_or(Answer::Call("done", json!({"answer": "ok"})))
}

#[test]
#[ignore = "needs Chromium"]
fn a_stop_check_rejects_a_false_done_a_set_number_of_times_and_shows_no_check() {
    let with = |policy: &str, script| {
        play(
            "anthropic",
            "",
            &format!("--task app.text-size.1 --policy {policy}"),
            script,
        )
    };
    for policy in [
        "verify-stop:rejections=2",
        "verify-stop:by=device:rejections=2",
    ] {
        let played = with(policy, hasty);
        assert!(
            played.log() == ["5 rejected", "7 accepted"] && played.result["outcome"] == "passed",
            "{}",
            played.result
        );
        assert_eq!(
            (
                &played.trial["steps"][4]["claim_held"],
                &played.trial["steps"][6]["claim_held"]
            ),
            (&json!(false), &json!(true))
        );
        assert!(
            played
                .seen
                .iter()
                .all(|request| !request.body.to_string().contains("holds"))
        );
    }
    let idle = with("verify-stop:by=device:rejections=2", |_| {
        Answer::Text("ok".into())
    });
    assert!(
        idle.log() == ["1 rejected", "2 rejected", "3 unchecked"]
            && idle.result["outcome"] == "failed"
    );
}

#[test]
#[ignore = "needs Chromium"]
fn each_noise_really_happens_at_its_rate_and_is_logged() {
    let page = "<button style='all: unset' onclick='p.innerText++'>Count</button><p id=p>0</p>";
    let counts = |request: &Seen| {
        tap(request, "\"Close\"")
            .or(tap(request, "\"Count\""))
            .unwrap_or(Answer::Call("swipe", json!({"direction": "down"})))
    };
    for kind in ["repeat", "unexecuted", "delay", "popup"] {
        let played = play(
            "openai",
            page,
            &format!("--no-image --max-steps 151 --noise {kind} --seed 3"),
            counts,
        );
        let count = |request: &Seen| {
            request
                .text()
                .split("text \"")
                .nth(1)?
                .split('"')
                .next()?
                .parse::<i32>()
                .ok()
        };
        let showed_it = |two: &[Seen]| match kind {
            "repeat" => count(&two[1]).unwrap() - count(&two[0]).unwrap() == 2,
            "unexecuted" => count(&two[1]) == count(&two[0]),
            "delay" => two[1].text().contains("Loading") && !two[1].text().contains("Count"),
            _ => two[1].text().contains("Close") && !two[1].text().contains("Count"),
        };
        let seen: Vec<Value> = (1..)
            .zip(played.seen.windows(2))
            .filter(|(_, two)| showed_it(two))
            .map(|(step, _)| json!({"step": step, "kind": kind}))
            .collect();
        let logged: Vec<Value> = played.result["noise"]
            .as_array()
            .unwrap()
            .iter()
            .filter(|noise| noise["step"] != 151)
            .cloned()
            .collect();
        // A fifth of 150 is 30, with a standard deviation of 4.9.
        assert!(
            seen == logged && (18..=42).contains(&seen.len()),
            "{kind}: {seen:?}\n{logged:?}"
        );
    }
}

#[test]
#[ignore = "needs Chromium"]
fn a_reset_that_did_not_take_is_no_result() {
    let (scratch, mock) = (Scratch::new(), Mock::start(creature_of_habit));
    scratch.write("task.toml", "[[task]]\nid = 't'\ninstruction = 'Go.'\nhtml = '<p>Used'\nready = [{ page_contains = 'New' }]\nchecks = [{ answer_word = 'ok' }]");
    let result = scratch.expect(3, &format!("agent task.toml {}", mock.flags("openai/m")));
    assert!(
        result["error"]
            .to_string()
            .contains("not in its starting state")
            && mock.seen().is_empty()
    );
}

#[test]
fn a_wrong_policy_or_noise_is_refused_by_name() {
    let scratch = Scratch::new();
    for (flags, words) in [
        ("--policy r3:tries=2", "r3:after=2:cycles=3:attempts=3"),
        ("--policy notice:after=0", "from 1 to 1000"),
        ("--policy reset,reset", "given twice"),
        ("--noise delay=20", "from 0 to 1"),
    ] {
        scratch.refuses(&format!("agent app --task app.sync.1 {flags}"), words);
    }
}
