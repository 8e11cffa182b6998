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

use super::definition::{Check, Definition, Step};
use super::runnable::Task;
use crate::device::{SITE, Site};
use crate::editions::Edition;

const MOST_INSTANCES: usize = 190;

/// An `[[app]]` table of a task file.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct AppTasks {
    /// Of each kind of task.
    instances: usize,
    #[serde(default)]
    seed: u64,
    /// All kinds, if empty.
    #[serde(default)]
    only: Vec<String>,
}

/// Names of contacts, notes and the like, by the name of their list.
type Lists = BTreeMap<String, Vec<String>>;

#[derive(Deserialize)]
struct Catalogue {
    lists: Lists,
    #[serde(rename = "kind")]
    kinds: Vec<TaskKind>,
}

/// Its texts hold blanks: `<list>` and `<list2>` for two items of a list, or else four digits.
#[derive(Deserialize)]
struct TaskKind {
    id: String,
    instruction: String,
    #[serde(default)]
    start: Value,
    goal: Value,
    /// Steps that solve it, which show that it can be solved.
    #[cfg(test)]
    solution: Vec<String>,
}

/// One task of a kind, with all that was drawn for it.
struct Instance<'a> {
    kind: &'a TaskKind,
    id: String,
    /// Seeds the app's state outside the task.
    background: usize,
    digits: usize,
    shuffled: Lists,
}

impl AppTasks {
    pub fn tasks(&self, edition: Edition) -> Result<Vec<Task>> {
        let catalogue = Catalogue::of(edition);
        let instances = self.instances(&catalogue)?;
        let page: Arc<str> = page(&catalogue.lists, edition).into();
        let page_hash = sha256(&*page);
        let task = |instance: &Instance<'_>| {
            let site = Site::Page(Arc::clone(&page));
            Task::new(instance.definition(&page_hash), site)
        };
        Ok(instances.iter().map(task).collect())
    }

    fn instances<'a>(&self, catalogue: &'a Catalogue) -> Result<Vec<Instance<'a>>> {
        let ids: Vec<&str> = catalogue.kinds.iter().map(|kind| &*kind.id).collect();
        let are_known = self.only.iter().all(|id| ids.contains(&id.as_str()));
        if !are_known || !(1..=MOST_INSTANCES).contains(&self.instances) {
            reject!(
                "[[app]] needs `instances` from 1 to {MOST_INSTANCES}, and `only` can name: {}",
                ids.join(", ")
            );
        }
        let mut instances = Vec::new();
        for kind in &catalogue.kinds {
            if self.only.is_empty() || self.only.contains(&kind.id) {
                let draw = |number| Instance::draw(kind, number, self.seed, &catalogue.lists);
                instances.extend((1..=self.instances).map(draw));
            }
        }
        Ok(instances)
    }
}

impl Catalogue {
    fn of(edition: Edition) -> Self {
        toml::from_str(edition.pages.app.tasks).expect("the app's tasks parse")
    }
}

impl<'a> Instance<'a> {
    fn draw(kind: &'a TaskKind, number: usize, seed: u64, lists: &Lists) -> Self {
        let id = format!("app.{}.{number}", kind.id);
        let mut draws = Draws::new(seed, &id);
        let background = draws.below(1 << 30);
        let digits = 1000 + draws.below(9000);
        let mut shuffled = lists.clone();
        for list in shuffled.values_mut() {
            draws.shuffle(list);
        }
        Self {
            kind,
            id,
            background,
            digits,
            shuffled,
        }
    }

    fn filled(&self, text: &str) -> String {
        let value = |blank: &Captures<'_>| match self.shuffled.get(&blank["list"]) {
            Some(list) if blank.name("second").is_some() => list[1].clone(),
            Some(list) => list[0].clone(),
            None => self.digits.to_string(),
        };
        let blank = pattern!(r"<(?<list>[a-z]+)(?<second>2)?>");
        blank.replace_all(text, value).into_owned()
    }

    fn definition(&self, page_hash: &str) -> Definition {
        let state = self.filled(&self.kind.start.to_string());
        let start = format!("{}, {state}", self.background);
        let goal = self.filled(&self.kind.goal.to_string());
        let is_untouched = format!("app.isAtHome() && app.holds({start})");
        Definition {
            id: self.id.clone(),
            stratum: "app".into(),
            instruction: self.filled(&self.kind.instruction),
            url: Some(format!("{SITE}/")),
            setup: vec![Step::Script(format!("app.load({start})"))],
            ready: vec![Check::Script(is_untouched)],
            checks: vec![Check::Script(format!("app.holds({start}, {goal})"))],
            pages: [("app".into(), page_hash.into())].into(),
            ..Definition::default()
        }
    }
}

fn page(lists: &Lists, edition: Edition) -> String {
    let app = edition.pages.app;
    let fonts = font_face("page", 400, &Font::inter(Weight::Regular));
    let page = app.frame.fill(&[
        ("fonts", &fonts),
        ("style", app.style),
        ("lists", &json!(lists).to_string()),
        ("scripts", &app.scripts.concat()),
    ]);
    // A checkout may change line ends, and the page's hash must not.
    page.replace("\r\n", "\n")
}

#[cfg(test)]
mod tests {
    use image::RgbImage;

    use super::*;
    use crate::device::{Chromium, Device, Element};

    fn browser() -> Chromium {
        Chromium::launch("440x956@1".parse().unwrap(), None).unwrap()
    }

    /// Looks where the page is, and then from its top downwards.
    fn scroll_to_control(device: &mut dyn Device, name: &str) -> Element {
        let is_wanted = |element: &Element| {
            element.name == name && !matches!(&*element.role, "text" | "heading")
        };
        let mut scrolls = [-9000.0].into_iter().chain([500.0; 8]);
        loop {
            let elements = device.view().unwrap().elements;
            if let Some(element) = elements.into_iter().find(is_wanted) {
                return element;
            }
            let Some(down) = scrolls.next() else {
                panic!("no control is named `{name}`");
            };
            device.scroll([0.0, down]).unwrap().unwrap();
        }
    }

    /// Does `tap NAME` or `type NAME=TEXT` from the element table alone.
    fn follow(device: &mut dyn Device, step: &str) {
        let (_verb, object) = step.split_once(' ').unwrap();
        let (name, text) = match object.split_once('=') {
            Some((name, text)) => (name, Some(text)),
            None => (object, None),
        };
        let control = scroll_to_control(device, name);
        device.tap(&control).unwrap().unwrap();
        if let Some(text) = text {
            assert_eq!(device.fill(text).unwrap(), Ok(Some(text.into())));
        }
    }

    fn look(device: &mut dyn Device) -> (Vec<Element>, RgbImage) {
        let elements = device.view().unwrap().elements;
        (elements, device.screenshot().unwrap().pixels().unwrap())
    }

    #[test]
    #[ignore = "needs Chromium"]
    fn each_task_passes_by_its_solution_and_at_no_step_before() {
        let mut browser = browser();
        let app = AppTasks {
            instances: 2,
            seed: 7,
            only: Vec::new(),
        };
        let catalogue = Catalogue::of(Edition::newest());
        let tasks = app.tasks(Edition::newest()).unwrap();
        assert!(tasks.len() >= 2 * 24);
        for (task, instance) in tasks.iter().zip(app.instances(&catalogue).unwrap()) {
            let id = &task.definition.id;
            let passes = |browser: &mut Chromium| task.check(browser, 0, "").unwrap()[0].passed;
            task.prepare(&mut browser, 0, true).unwrap();
            assert!(instance.kind.solution.len() >= 2, "{id}");
            for step in &instance.kind.solution {
                assert!(!passes(&mut browser), "{id} passes before `{step}`");
                follow(&mut browser, &instance.filled(step));
            }
            assert!(passes(&mut browser), "{:?}", task.definition);
        }
    }

    #[test]
    #[ignore = "needs Chromium"]
    fn the_profile_shows_the_name_that_is_stored() {
        let mut browser = browser();
        let app = AppTasks {
            instances: 1,
            seed: 1,
            only: vec!["rename".into()],
        };
        let task = app.tasks(Edition::newest()).unwrap().remove(0);
        task.prepare(&mut browser, 0, true).unwrap();
        follow(&mut browser, "tap Settings");
        for (typing, name) in [("City=Oslo", "Guest"), ("Display name=Ada", "Ada")] {
            let typing = format!("type {typing}");
            for step in ["tap Profile", &typing, "tap Save", "tap Profile"] {
                follow(&mut browser, step);
            }
            let field = scroll_to_control(&mut browser, "Display name");
            assert_eq!(field.state, format!("value=\"{name}\""));
            follow(&mut browser, "tap Back");
        }
    }

    #[test]
    #[ignore = "needs Chromium"]
    fn a_checkpoint_restores_state_scroll_fields_and_the_way_back() {
        let mut browser = browser();
        let app = AppTasks {
            instances: 1,
            seed: 1,
            only: vec!["favourite".into()],
        };
        let task = app.tasks(Edition::newest()).unwrap().remove(0);
        task.prepare(&mut browser, 0, true).unwrap();
        follow(&mut browser, "tap Contacts");
        follow(&mut browser, "type Search=e");
        let typed = (look(&mut browser), browser.checkpoint().unwrap());
        browser.scroll([0.0, 400.0]).unwrap().unwrap();
        let scrolled = (look(&mut browser), browser.checkpoint().unwrap());

        for (before, checkpoint) in [scrolled, typed] {
            for step in ["tap Harbour Dental", "tap Delete", "tap Yes"] {
                follow(&mut browser, step);
            }
            assert!(browser.restore(&checkpoint).unwrap());
            assert!(look(&mut browser) == before);
        }
        browser.back().unwrap().unwrap();
        let is_untouched = task.definition.ready[0].text();
        assert_eq!(browser.evaluate(&is_untouched).unwrap(), Ok(true.into()));
    }
}
