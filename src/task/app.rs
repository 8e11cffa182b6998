//! Seeded tasks in the small phone-like app of targets/app.

use std::collections::BTreeMap;
use std::sync::Arc;

use optotype_base::error::{Result, reject};
use optotype_base::files::sha256;
use optotype_base::pattern;
use optotype_base::seeded::Draws;
use optotype_chart::target::font::{Font, Weight};
use optotype_chart::target::page::font_face;
use regex::Captures;
use serde::Deserialize;
use serde_json::{Value, json};

use crate::device::{SITE, Site};
use crate::editions::Edition;
use crate::schema::task::{Check, Definition, Step};
use crate::task::Task;

const MOST_INSTANCES: usize = 190;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct App {
    /// Of each kind of task.
    instances: usize,
    #[serde(default)]
    seed: u64,
    /// All kinds, if empty.
    #[serde(default)]
    only: Vec<String>,
}

#[derive(Deserialize)]
struct Suite {
    lists: BTreeMap<String, Vec<String>>,
    kind: Vec<Kind>,
}

#[derive(Deserialize)]
struct Kind {
    id: String,
    instruction: String,
    #[serde(default)]
    start: Value,
    goal: Value,
    solution: Vec<String>,
}

impl App {
    /// Each task, with the steps of its reference solution.
    pub fn tasks(&self, edition: Edition) -> Result<Vec<(Task, Vec<String>)>> {
        let Suite { lists, kind: kinds } =
            toml::from_str(edition.pages.app.tasks).expect("the app's tasks parse");
        if !(1..=MOST_INSTANCES).contains(&self.instances)
            || self
                .only
                .iter()
                .any(|id| kinds.iter().all(|kind| kind.id != *id))
        {
            let ids: Vec<&str> = kinds.iter().map(|kind| kind.id.as_str()).collect();
            reject!(
                "[[app]] needs `instances` from 1 to {MOST_INSTANCES}, and `only` can name: {}",
                ids.join(", ")
            );
        }
        let page: Arc<str> = page(&lists, edition).into();
        let pages = BTreeMap::from([("app".to_owned(), sha256(&*page))]);
        let instance = |kind: &Kind, number: usize| {
            let id = format!("app.{}.{number}", kind.id);
            let mut draws = Draws::new(self.seed, &id);
            let (background, digits) = (draws.below(1 << 30), 1000 + draws.below(9000));
            let mut lists = lists.clone();
            lists.values_mut().for_each(|list| draws.shuffle(list));
            let value = |found: &Captures<'_>| {
                lists
                    .get(&found[1])
                    .map_or(digits.to_string(), |list| list[found[2].len()].clone())
            };
            let filled = |text: &str| {
                pattern!(r"<([a-z]+)(2?)>")
                    .replace_all(text, value)
                    .into_owned()
            };
            let (start, goal) = (
                format!("{background}, {}", filled(&kind.start.to_string())),
                filled(&kind.goal.to_string()),
            );
            let definition = Definition {
                stratum: "app".into(),
                instruction: filled(&kind.instruction),
                url: Some(format!("{SITE}/")),
                setup: vec![Step::Script(format!("app.load({start})"))],
                ready: vec![Check::Script(format!(
                    "app.isAtHome() && app.holds({start})"
                ))],
                checks: vec![Check::Script(format!("app.holds({start}, {goal})"))],
                pages: pages.clone(),
                id,
                ..Definition::default()
            };
            (
                Task {
                    definition,
                    site: Site::Page(Arc::clone(&page)),
                },
                kind.solution.iter().map(|step| filled(step)).collect(),
            )
        };
        let wanted = kinds
            .iter()
            .filter(|kind| self.only.is_empty() || self.only.contains(&kind.id));
        Ok(wanted
            .flat_map(|kind| (1..=self.instances).map(move |number| (kind, number)))
            .map(|(kind, number)| instance(kind, number))
            .collect())
    }
}

fn page(lists: &BTreeMap<String, Vec<String>>, edition: Edition) -> String {
    let app = edition.pages.app;
    let page = app.frame.fill(&[
        (
            "fonts",
            &font_face("page", 400, &Font::inter(Weight::Regular)),
        ),
        ("style", app.style),
        ("lists", &json!(lists).to_string()),
        ("scripts", &app.scripts.concat()),
    ]);
    // A checkout may change line ends, and the page's hash must not.
    page.replace("\r\n", "\n")
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::device::{Chromium, Device};

    /// Does `tap NAME` or `type NAME=TEXT` from the element table alone, scrolling to find the element.
    fn follow(device: &mut dyn Device, step: &str) {
        let (name, text) = step
            .split_once(' ')
            .unwrap()
            .1
            .split_once('=')
            .map_or((&step[4..], None), |(name, text)| (name, Some(text)));
        let mut moves = [-9000.0].into_iter().chain([500.0; 8]);
        let element = loop {
            let is_control = |element: &crate::device::Element| {
                element.name == name && !matches!(&*element.role, "text" | "heading")
            };
            match device.view().unwrap().elements.into_iter().find(is_control) {
                Some(element) => break element,
                None => device
                    .scroll([
                        0.0,
                        moves
                            .next()
                            .unwrap_or_else(|| panic!("no element for `{step}`")),
                    ])
                    .unwrap()
                    .unwrap(),
            }
        };
        device.tap(&element).unwrap().unwrap();
        text.into_iter()
            .for_each(|text| assert_eq!(device.fill(text).unwrap(), Ok(Some(text.into()))));
    }

    #[test]
    #[ignore = "needs Chromium"]
    fn each_task_passes_by_its_solution_and_at_no_step_before() {
        let mut browser = Chromium::launch("440x956@1".parse().unwrap(), None).unwrap();
        let tasks = App {
            instances: 2,
            seed: 7,
            only: Vec::new(),
        }
        .tasks(Edition::newest())
        .unwrap();
        assert!(tasks.len() >= 2 * 24);
        for (task, solution) in tasks {
            task.prepare(&mut browser, true).unwrap();
            let passes = |browser: &mut Chromium| task.check(browser, "").unwrap()[0].passed;
            for step in &solution {
                assert!(
                    !passes(&mut browser),
                    "{} passes before `{step}`",
                    task.definition.id
                );
                follow(&mut browser, step);
            }
            assert!(
                solution.len() >= 2 && passes(&mut browser),
                "{:?}",
                task.definition
            );
        }
    }

    #[test]
    #[ignore = "needs Chromium"]
    fn a_checkpoint_restores_state_scroll_fields_and_the_way_back() {
        let mut browser = Chromium::launch("440x956@1".parse().unwrap(), None).unwrap();
        let (task, _) = App {
            instances: 1,
            seed: 1,
            only: vec!["favourite".into()],
        }
        .tasks(Edition::newest())
        .unwrap()
        .remove(0);
        task.prepare(&mut browser, true).unwrap();
        let look = |browser: &mut Chromium| {
            (
                browser.view().unwrap().elements,
                browser.screenshot().unwrap().pixels().unwrap(),
            )
        };
        ["tap Contacts", "type Search=e"]
            .iter()
            .for_each(|step| follow(&mut browser, step));
        let typed = (look(&mut browser), browser.checkpoint().unwrap());
        browser.scroll([0.0, 400.0]).unwrap().unwrap();
        let scrolled = (look(&mut browser), browser.checkpoint().unwrap());
        for (before, checkpoint) in [scrolled, typed] {
            ["tap Harbour Dental", "tap Delete", "tap Yes"]
                .iter()
                .for_each(|step| follow(&mut browser, step));
            assert!(browser.restore(&checkpoint).unwrap() && look(&mut browser) == before);
        }
        browser.back().unwrap().unwrap();
        let Check::Script(untouched) = &task.definition.ready[0] else {
            panic!("it is a script")
        };
        assert_eq!(browser.evaluate(untouched).unwrap(), Ok(true.into()));
    }
}
