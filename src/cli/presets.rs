//! `presets`: what is built in.

use std::collections::BTreeMap;

use optotype_base::error::Result;
use optotype_chart::screen::Screen;
use optotype_chart::target::Spec;
use optotype_image::ImagePath;
use serde::Serialize;

use crate::editions::{AboutPath, Edition, names};
use crate::model::provider::{ProviderRules, Rule};

#[derive(Serialize)]
pub struct Presets {
    pub edition: Edition,
    /// Each one's points and scale.
    pub screens: BTreeMap<String, String>,
    pub paths: BTreeMap<String, ImagePath>,
    pub about_paths: BTreeMap<String, AboutPath>,
    pub specs: Vec<String>,
    pub task_suites: Vec<&'static str>,
    pub servers: Vec<&'static str>,
    pub provider_rules: Vec<Rule>,
}

pub fn presets() -> Result<Presets> {
    let edition = Edition::newest();
    let paths = edition.path_presets();
    Ok(Presets {
        edition,
        screens: Screen::presets(),
        paths: paths.paths,
        about_paths: paths.about,
        specs: Spec::built_in_names(),
        task_suites: names(edition.presets.task_suites),
        servers: names(edition.presets.servers),
        provider_rules: ProviderRules::load(None)?.rule,
    })
}
