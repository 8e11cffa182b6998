//! A plan in a folder of its own, with a scripted model and device to run it on.

use std::path::PathBuf;
use std::process::Command;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use optotype_base::error::Result;
use optotype_chart::screen::Screen;
use serde_json::Value;

use super::{options_for, register_plan};
use crate::agent::runner::connector::Connector;
use crate::device::Device;
use crate::device::scripted::{Scene, ScriptedDevice};
use crate::device::spec::DeviceSpec;
use crate::editions::Edition;
use crate::experiment::report;
use crate::experiment::run::{ExperimentOptions, run_with};
use crate::model::reply::Reply;
use crate::model::spec::ModelSpec;
use crate::model::{Failure, Model, Request};
use crate::render::output::Status;

const PLAN: &str = r#"
hypothesis = "Larger is better."
tasks = ["tasks.toml"]
screen = "200x400@1"
incomplete_pairs = "exclude"
model = { name = "openai/m" }
primary = { arms = ["small", "large"] }
arm = [{ name = "small", path = { max_edge = 200 } }, { name = "large", path = { max_edge = 400 } }]
gate = [{ name = "large passes", when = [{ arm = "large", rate_at_least = 0.6 }] }]
decision = [{ name = "larger wins", when = [{ better = "large", than = "small" }] }]
"#;

pub type Script = fn(&Request) -> Result<Reply, Failure>;

#[derive(Clone)]
pub struct ScriptedModel {
    pub script: Script,
    calls: Arc<AtomicUsize>,
}

impl Model for ScriptedModel {
    fn ask(&self, request: &Request) -> Result<Reply, Failure> {
        self.calls.fetch_add(1, Ordering::Relaxed);
        (self.script)(request)
    }
}

pub struct Study {
    folder: tempfile::TempDir,
    pub model: ScriptedModel,
    /// What every task shows.
    pub scene: Scene,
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

impl Study {
    pub fn new(tasks: usize, script: Script) -> Self {
        let study = Self {
            folder: tempfile::tempdir().unwrap(),
            model: ScriptedModel {
                script,
                calls: Arc::default(),
            },
            scene: Scene::page("/"),
        };
        let tasks: String = (0..tasks).map(task_with_a_secret).collect();
        std::fs::write(study.path("tasks.toml"), tasks).unwrap();
        std::fs::write(study.path("plan.toml"), PLAN).unwrap();
        study
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.folder.path().join(name)
    }

    pub fn register(&self) {
        register_plan(&self.path("plan.toml"));
    }

    pub fn commit(&self) {
        for arguments in ["init", "add .", "commit -m Register"] {
            let output = Command::new("git")
                .env_clear()
                .env("PATH", std::env::var_os("PATH").unwrap())
                .args(["-c", "user.name=Test", "-c", "user.email=test@example.com"])
                .args(arguments.split(' '))
                .current_dir(&self.folder)
                .output()
                .unwrap();
            assert!(output.status.success(), "{output:?}");
        }
    }

    pub fn options(&self, out: &str, max_calls: Option<u64>) -> ExperimentOptions {
        options_for(&self.path("plan.toml"), out, max_calls)
    }

    /// The JSON of a run into the folder `run`, once it has ended with this status.
    #[track_caller]
    pub fn expect(&self, status: Status) -> Value {
        self.expect_with(status, &self.options("run", None))
    }

    #[track_caller]
    pub fn expect_with(&self, status: Status, options: &ExperimentOptions) -> Value {
        let result = run_with(options, self).unwrap();
        let output = report::verdict::output(&result).unwrap();
        assert!(output.status == status, "{:#}", output.json);
        output.json
    }

    pub fn calls(&self) -> usize {
        self.model.calls.load(Ordering::Relaxed)
    }
}

impl Connector for Study {
    fn model(&self, _: &ModelSpec, _: Edition) -> Result<Box<dyn Model>> {
        Ok(Box::new(self.model.clone()))
    }

    fn device(&self, _: &DeviceSpec, _: Option<Screen>, _: Option<u32>) -> Result<Box<dyn Device>> {
        Ok(Box::new(ScriptedDevice::new(vec![self.scene.clone()])))
    }
}
