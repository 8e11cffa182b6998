//! `presets`: what is built in.

use optotype_base::error::Result;
use optotype_chart::screen::{Screen, ScreenInternals};
use optotype_chart::target::Spec;
use optotype_image::PathInternals;
use serde_json::json;

use crate::editions::{Edition, names};
use crate::model::provider::ProviderRules;
use crate::render::output::{Output, Status};
use crate::render::summary::Summary;

pub fn run() -> Result<Output> {
    let edition = Edition::newest();
    let screens = Screen::presets();
    let presets = edition.path_presets();
    let specs = Spec::built_in_names();
    let task_suites = names(edition.presets.task_suites);
    let servers = names(edition.presets.servers);
    let rules = ProviderRules::load(None)?.rule;

    let mut summary = Summary::default();
    let rows = screens.iter().map(|(name, geometry)| {
        let screen: Screen = geometry.parse().expect("built-in screens parse");
        vec![name.clone(), geometry.clone(), screen.pixels().to_string()]
    });
    let title = "Screens (add -landscape or -portrait to turn one)";
    summary.table(title, &["--screen", "points", "pixels"], rows);
    let rows = presets.about.iter().map(|(name, about)| {
        let path = presets.paths[name];
        vec![
            name.clone(),
            format!("{}, {}", path.filter, path.encoding()),
            about.exact.to_string(),
            about.stack.clone(),
        ]
    });
    summary.table("Paths", &["--path", "makes", "exact in", "as"], rows);
    let rows = rules
        .iter()
        .map(|rule| vec![rule.name.clone(), rule.date.clone(), rule.source.clone()]);
    let header = ["--provider-rule", "date", "source"];
    summary.table("Provider rules", &header, rows);
    summary.lines([
        format!("Chart specs (--spec): {}", specs.join(", ")),
        format!("Task suites: {}", task_suites.join(", ")),
        format!("MCP servers (--mcp): {}", servers.join(", ")),
    ]);
    let json = json!({
        "edition": edition,
        "screens": screens,
        "paths": presets.paths,
        "about_paths": presets.about,
        "specs": specs,
        "task_suites": task_suites,
        "servers": servers,
        "provider_rules": rules,
    });
    Ok(Output::new(&json, summary.terminal(), Status::Clean))
}
