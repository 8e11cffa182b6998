//! A registered run keeps its edition through an upgrade.

use std::cell::RefCell;
use std::path::Path;
use std::rc::Rc;
use std::sync::{Arc, Mutex};

use optotype_base::error::Result;
use optotype_chart::screen::Screen;

use super::{options_for, register_plan};
use crate::agent::runner::connector::Connector;
use crate::device::scripted::{Log, Scene, ScriptedDevice};
use crate::device::spec::DeviceSpec;
use crate::device::{Device, Site};
use crate::editions::{Edition, Template, added_by_test};
use crate::experiment::run::run_with;
use crate::model::reply::Reply;
use crate::model::spec::ModelSpec;
use crate::model::{Failure, Model, Request};

const PLAN: &str = r#"
hypothesis = "The image matters."
tasks = ["tasks.toml"]
screen = "200x400@1"
incomplete_pairs = "exclude"
model = { name = "openai/scripted" }
primary = { arms = ["small", "large"], stratum = "pixels" }
arm = [{ name = "small", path = { max_edge = 100 } }, { name = "large", path = { max_edge = 200 } }]
decision = [{ name = "it does", when = [{ arm = "small", at_most = 0 }] }]
"#;
const TASKS: &str = r#"
[[probes]]
name = "probe"
pt = 20
weight = "regular"
words = ["MARROW"]
controls = ["EGRET"]
picture_instruction = "Read the picture."
control_instruction = "Read the text."
"#;
/// Two tasks in two arms, of one step each.
const CALLS: usize = 4;

/// Keeps each request that the model is sent, and each page that the device is served.
#[derive(Default)]
struct Recorder {
    requests: Arc<Mutex<Vec<String>>>,
    device_log: Rc<RefCell<Log>>,
}

struct RecordingModel(Arc<Mutex<Vec<String>>>);

impl Model for RecordingModel {
    fn ask(&self, request: &Request) -> Result<Reply, Failure> {
        self.0.lock().unwrap().push(format!("{request:?}"));
        Ok(Reply {
            text: "I cannot tell.".into(),
            ..Reply::default()
        })
    }
}

impl Connector for Recorder {
    fn model(&self, _: &ModelSpec, _: Edition) -> Result<Box<dyn Model>> {
        Ok(Box::new(RecordingModel(Arc::clone(&self.requests))))
    }

    fn device(&self, _: &DeviceSpec, _: Option<Screen>, _: Option<u32>) -> Result<Box<dyn Device>> {
        let mut device = ScriptedDevice::new(vec![Scene::page("/probe")]);
        device.log = Rc::clone(&self.device_log);
        Ok(Box::new(device))
    }
}

impl Recorder {
    fn run(&self, plan: &Path, out: &str, max_calls: Option<u64>) {
        run_with(&options_for(plan, out, max_calls), self).unwrap();
    }

    fn requests(&self) -> Vec<String> {
        self.requests.lock().unwrap().clone()
    }

    fn pages(&self) -> Vec<Arc<str>> {
        let log = self.device_log.borrow();
        let html = |site: &Site| match site {
            Site::Page(html) => Arc::clone(html),
            _ => panic!("a probe is one page"),
        };
        log.sites.iter().map(html).collect()
    }
}

fn write_and_register(plan: &Path) -> Edition {
    std::fs::write(plan, PLAN).unwrap();
    std::fs::write(plan.with_file_name("tasks.toml"), TASKS).unwrap();
    register_plan(plan).edition
}

fn upgrade() -> Edition {
    let mut contents = *Edition::newest().contents();
    contents.wording.prompts.task = Template("Later goal: {instruction}");
    contents.pages.probe = Template("<p>Later word: {control}</p><img src={panel}>");
    contents.defaults.plan.repeats = 2;
    added_by_test::add(contents)
}

#[test]
fn a_registered_run_resumes_with_its_own_editions_bytes_and_a_new_one_gets_the_newest() {
    let folder = tempfile::tempdir().unwrap();
    let old_plan = folder.path().join("old.toml");
    let old_edition = write_and_register(&old_plan);
    let unbroken = Recorder::default();
    unbroken.run(&old_plan, "unbroken", None);
    assert_eq!(unbroken.requests().len(), CALLS);
    let before = Recorder::default();
    before.run(&old_plan, "resumed", Some(1));

    let new_edition = upgrade();

    let after = Recorder::default();
    after.run(&old_plan, "resumed", None);
    assert_eq!(
        [before.requests(), after.requests()].concat(),
        unbroken.requests()
    );
    assert!(after.pages() == unbroken.pages()[1..]);
    assert_eq!(write_and_register(&old_plan), old_edition);

    let new_plan = folder.path().join("new.toml");
    assert_eq!(write_and_register(&new_plan), new_edition);
    let new = Recorder::default();
    new.run(&new_plan, "new", None);
    assert_eq!(new.requests().len(), 2 * CALLS);
    assert!(
        new.requests()
            .iter()
            .all(|request| request.contains("Later goal: Read the"))
    );
    assert!(
        new.pages()
            .iter()
            .all(|page| page.starts_with("<p>Later word: EGRET"))
    );
}
