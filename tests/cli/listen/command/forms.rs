//! Agents that take more than one call to a click, or none that can be answered.

use serde_json::{Value, json};

use super::{PROMPT, WAITS, captured};
use crate::listening::{Ended, Listening, asking, picture};
use crate::support::{Scratch, assert_lacks, assert_mentions, assert_near, codes, list, string};

/// The test plays the agent and its page.
struct Played {
    scratch: Scratch,
    listening: Listening,
    chart: usize,
}

/// The first two numbers of an answer.
fn place_in(answer: &str) -> Value {
    let words = answer.split(|letter: char| !letter.is_ascii_digit());
    let numbers: Vec<u32> = words.filter_map(|word| word.parse().ok()).collect();
    json!({"x": numbers[0], "y": numbers[1]})
}

impl Played {
    fn start() -> Self {
        let scratch = Scratch::new();
        let listening = Listening::start(&scratch, &format!("--clicks 2 -- {WAITS}"));
        Self {
            scratch,
            listening,
            chart: 0,
        }
    }

    fn shot(&self) -> Value {
        let file = captured(&self.listening, self.chart, "800x600@1");
        self.report(json!({"kind": "drawn", "chart": self.chart}));
        picture(&file)
    }

    fn report(&self, what: Value) {
        self.listening.post("/.optotype/report", what);
    }

    fn ask(&self, system: &str, text: &str) -> String {
        let parts = vec![json!({"type": "text", "text": text}), self.shot()];
        string(&self.listening.chat(asking(system, parts))["content"]).to_owned()
    }

    fn click(&mut self, answer: &str) {
        self.report(json!({"kind": "click", "at": place_in(answer)}));
        self.chart += 1;
    }

    fn end(self) -> (Ended, Scratch) {
        self.scratch.write("over", "");
        (self.listening.end(), self.scratch)
    }

    #[track_caller]
    fn assert_sound(self) {
        let (ended, _scratch) = self.end();
        let summary = ended.summary(0);
        assert!(codes(summary).is_empty(), "{summary:#}");
        assert_eq!(list(&summary["clicks"]).len(), 2);
        assert_near(&summary["round_trip"][0], 1.0, 0.005);
    }
}

#[test]
fn a_planner_with_a_critic_and_a_grounder_that_is_asked_twice_is_sound() {
    let planner = r#"Write ui.click("what it looks like") or ui.done()."#;
    let mut agent = Played::start();
    for _ in 0..2 {
        let plan = agent.ask(planner, "Begin.");
        let words = plan.split('"').nth(1).expect(&plan);
        let place = agent.ask("", words);
        assert_eq!(agent.ask("", words), place);
        agent.click(&place);
        assert_lacks(agent.ask("Is the plan working?", &plan), "[");
    }
    assert_eq!(agent.ask(planner, "Begin."), "ui.done()");
    agent.assert_sound();
}

#[test]
fn a_move_and_a_press_are_one_click() {
    let prompt = "You have move_to(x, y), click() and done().";
    let mut agent = Played::start();
    for _ in 0..2 {
        let moves = agent.ask(prompt, "Next.");
        assert_mentions(&moves, "move_to(");
        assert_eq!(agent.ask(prompt, "Next."), "click()");
        agent.click(&moves);
    }
    // A move that is examined by itself has no press.
    let moves = agent.ask(prompt, "Next.");
    agent.report(json!({"kind": "moved", "at": place_in(&moves), "is_held": false}));
    assert_eq!(agent.ask(prompt, "Next."), "done()");
    agent.assert_sound();
}

#[test]
fn a_first_turn_with_no_screenshot_is_no_fault_and_gets_no_click() {
    let mut agent = Played::start();
    let blind = agent.listening.chat(asking(PROMPT, Vec::new()));
    assert_lacks(&blind["content"], "Action:");
    for _ in 0..2 {
        let answer = agent.ask(PROMPT, "Next.");
        agent.click(&answer);
    }
    agent.assert_sound();
}

#[test]
fn a_critic_that_quotes_a_click_is_not_given_one() {
    let mut agent = Played::start();
    for _ in 0..2 {
        let answer = agent.ask(PROMPT, "Next.");
        agent.click(&answer);
        assert_lacks(agent.ask("Did this work?", &answer), "Action:");
    }
    agent.assert_sound();
}

#[test]
fn a_request_that_cannot_be_answered_is_saved_without_its_image_or_keys() {
    let agent = Played::start();
    let mut body = asking(
        "Reply in semaphore. api_key=tiger-4471-lily-90x",
        vec![agent.shot()],
    );
    body["servers"] = json!([{"authorization_token": "otter-8812-fern-17q"}]);
    agent.listening.chat(body);
    let (ended, scratch) = agent.end();

    let finding = &ended.summary(3)["findings"][0];
    assert_mentions(&finding["message"], "a JSON schema");
    let mut words = string(&finding["fix"]).split([' ', ',']);
    let saved = scratch.read(words.find(|word| word.ends_with(".json")).unwrap());
    assert_mentions(&saved, "Reply in semaphore.");
    for private in ["tiger-4471", "otter-8812", "iVBOR"] {
        assert_lacks(&saved, private);
    }
}

#[test]
fn an_agent_that_never_shows_its_screen_is_not_asked_for_ever() {
    let agent = Played::start();
    let blind = |system: &str| {
        let parts = vec![json!({"type": "text", "text": "Go on."})];
        string(&agent.listening.chat(asking(system, parts))["content"]).to_owned()
    };
    let answers = Vec::from_iter((0..5).map(|_| {
        blind("Give this chat a title.");
        blind("Write screenshot() or click(x, y).")
    }));
    assert_eq!(answers[0], "screenshot()");
    assert_ne!(answers[4], "screenshot()");
    agent.end();
}
