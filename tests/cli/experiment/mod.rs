//! `experiment`: power, registration, runs and verdicts.

mod confirmatory;
mod crashes;
mod examinees;
mod gates;
mod own_agents;
mod own_app;
#[cfg(unix)]
mod phoneshell;
mod plans;
mod registration;
mod stopping;

use crate::mock::{Answer, Seen};
use crate::scripted::say;
use crate::support::{Scratch, assert_near, codes};

pub const PLAN: &str = r#"
hypothesis = "Larger is better."
tasks = ["tasks.toml"]
screen = "iphone-se"
incomplete_pairs = "exclude"
model = { name = "openai/m" }
primary = { arms = ["small", "large"] }
arm = [
    { name = "small", path = { max_edge = 400 } },
    { name = "large", path = { max_edge = 800 } },
]
gate = [{ name = "large passes", when = [{ arm = "large", rate_at_least = 0.6 }] }]
decision = [{ name = "larger wins", when = [{ better = "large", than = "small" }] }]
"#;

/// [`PLAN`] with a rule that even one task can meet, so that it can be registered.
pub fn plan_for_few_tasks() -> String {
    PLAN.replace(
        r#"better = "large", than = "small""#,
        r#"arm = "small", at_most = 0"#,
    )
}

/// The plan with a command for each arm, so that it needs no browser. Only the large one passes.
pub fn with_commands(plan: &str) -> String {
    let command = |answer| format!(r#"command = ["echo", '{{"answer": "{answer}"}}']"#);
    plan.replace("path = { max_edge = 400 }", &command("no idea"))
        .replace("path = { max_edge = 800 }", &command("secret"))
}

fn task_with_a_secret(id: usize) -> String {
    format!(
        "[[task]]\n\
         id = 't{id}'\n\
         instruction = 'Say {id}.'\n\
         html = '<p>Page'\n\
         pixels_only = ['secret']\n\
         checks = [{{ answer_word = 'secret' }}]\n"
    )
}

pub fn with_plan(plan: &str, tasks: usize) -> Scratch {
    let scratch = Scratch::new();
    let tasks: String = (0..tasks).map(task_with_a_secret).collect();
    scratch.write("tasks.toml", tasks);
    scratch.write("plan.toml", plan);
    scratch
}

fn is_large(request: &Seen) -> bool {
    let image = image::load_from_memory(&request.images()[0]).unwrap();
    image.height() > 400
}

pub fn needs_a_large_image(request: &Seen) -> Answer {
    if is_large(request) {
        say("secret")
    } else {
        say("no idea")
    }
}

#[test]
fn power_is_exact() {
    let scratch = Scratch::new();
    for (pairs, power) in [(10, 0.358), (20, 0.832)] {
        let line = format!("experiment power --rates 0.3,0.8 --pairs {pairs}");
        assert_near(&scratch.expect(0, &line)["power"], power, 0.0005);
    }
    scratch.refuses("experiment power --rates 30,80 --pairs 10", "0.3,0.8");
}

#[test]
fn a_registration_ignores_comments_and_names_every_real_change() {
    let scratch = with_plan(PLAN, 6);
    let register = "experiment register plan.toml";
    let first = scratch.expect(0, register);
    assert_eq!(codes(&first), ["underpowered"]);
    // Only six wins of six would do.
    assert_near(&first["power"], 0.56_f64.powi(6) + 0.06_f64.powi(6), 1e-9);

    let saved_on_windows = PLAN.replace('\n', "\r\n");
    scratch.write(
        "plan.toml",
        format!("\u{feff}# a comment{saved_on_windows}"),
    );
    assert_eq!(scratch.expect(0, register)["hash"], first["hash"]);
    let replication = scratch.expect(0, &format!("{register} --model gemini/other"));
    assert_eq!(replication["replicates"], first["hash"]);

    let tasks = scratch.read("tasks.toml");
    scratch.write("tasks.toml", tasks.replacen("<p>Page", "<p>Other", 1));
    scratch.refuses("experiment run plan.toml", "tasks[0].pages");
    scratch.write("tasks.toml", tasks);

    scratch.write("plan.toml", PLAN.replace("800", "900"));
    for command in [
        "run plan.toml",
        "register plan.toml",
        "run plan.toml --model openai/third",
        "register plan.toml --model openai/third",
    ] {
        scratch.refuses(&format!("experiment {command}"), "max_edge: 800 -> 900");
    }
    let amended = scratch.expect(0, &format!("{register} --amend"));
    assert_ne!(amended["hash"], first["hash"]);

    scratch.edit("plan.registration.json", "900", "800");
    scratch.refuses("experiment run plan.toml", "edited");
}

#[test]
fn a_plan_that_cannot_mean_anything_is_refused() {
    let two_uncapped_arms = "max_edge = 4000 } }, { name = 'same', path = { max_edge = 5000";
    for (from, to, naming) in [
        (
            "better = \"large\"",
            "better = \"huge\"",
            "`huge` is not an arm",
        ),
        ("rate_at_least = 0.6", "rate_at_least = 60", "large passes"),
        (", rate_at_least = 0.6", "", "large passes"),
        ("primary = {", "primary = { stratum = 'pixels',", "main"),
        ("max_edge = 400", two_uncapped_arms, "same image"),
        ("hypothesis", "hypotesis", "hypotesis"),
    ] {
        let scratch = with_plan(PLAN, 2);
        scratch.edit("plan.toml", from, to);
        scratch.refuses("experiment register plan.toml", naming);
    }
}

#[test]
fn a_rule_that_no_result_could_meet_is_refused_and_its_neighbour_is_not() {
    let better = r#"better = "large", than = "small""#;
    let and = |other: &str| format!("{better} }}, {{ {other}");
    for (tasks, rule, refusal) in [
        (5, better, Some("p = 0.0625")),
        (6, better, None),
        // Holm doubles the 1/32 of six wins.
        (
            6,
            &and("better = 'large', than = 'small', endpoint = 'steps'"),
            Some("p = 0.0625"),
        ),
        (
            9,
            &and("better = 'small', than = 'large'"),
            Some("each be better"),
        ),
        (
            9,
            &and("arm = 'large', at_most = 5"),
            Some("at most 5 of the tasks"),
        ),
        (9, &and("arm = 'large', at_most = 6"), None),
        (
            9,
            &and("better = 'large', than = 'small', endpoint = 'steps', by_at_least = 1"),
            Some("all of it"),
        ),
        (4, "arm = 'small', at_least = 5", Some("0 to 4")),
        (4, "arm = 'small', at_least = 4", None),
        (
            4,
            "arm = 'small', at_least = 3, of_first = 2",
            Some("0 to 2"),
        ),
        (
            4,
            "arm = 'small', rate_at_least = 0.3, rate_at_most = 0.4",
            Some("0 to 4"),
        ),
        (
            4,
            "arm = 'small', at_least = 3 }, { arm = 'small', at_most = 2",
            Some("0 to 4"),
        ),
        // Wilson's interval for 10 of 10 starts at 0.722.
        (10, "arm = 'small', above = 0.73", Some("narrow enough")),
        (10, "arm = 'small', above = 0.72", None),
        (
            10,
            "arm = 'small', endpoint = 'steps', above = 5, below = 3",
            Some("no level"),
        ),
        (
            10,
            "same = ['small', 'large'], within = 0.03",
            Some("narrow enough"),
        ),
        (10, "same = ['small', 'large'], within = 0.3", None),
    ] {
        let scratch = with_plan(&PLAN.replace(better, rule), tasks);
        let register = "experiment register plan.toml";
        match refusal {
            Some(naming) => scratch.refuses(register, naming),
            None => drop(scratch.expect(0, register)),
        }
        let is_registered = scratch.path("plan.registration.json").exists();
        assert_eq!(is_registered, refusal.is_none(), "{rule}");
    }
}
