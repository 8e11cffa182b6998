//! `optotype presets`

use optotype_chart::screen::Screen;
use optotype_chart::target::Spec;
use serde_json::json;

use crate::report::summary::Summary;
use crate::report::{Output, Status};
use crate::schema::provider::ProviderRules;

pub fn run() -> anyhow::Result<Output> {
    let (screens, paths, specs, rules) = (
        Screen::presets(),
        crate::editions::Edition::newest().path_presets(),
        Spec::built_in_names(),
        ProviderRules::load(None)?.rule,
    );
    let mut summary = Summary::default();
    let rows = screens.iter().map(|(name, geometry)| {
        Ok(vec![
            name.clone(),
            geometry.clone(),
            geometry.parse::<Screen>()?.pixels().to_string(),
        ])
    });
    summary.table(
        "Screens (add -landscape or -portrait to turn one)",
        &["--screen", "points", "pixels"],
        rows.collect::<anyhow::Result<Vec<_>>>()?,
    );
    summary.table(
        "Paths",
        &["--path", "filter", "encoding"],
        paths
            .iter()
            .map(|(name, path)| vec![name.clone(), path.filter.to_string(), path.encoding()]),
    );
    summary.table(
        "Provider rules",
        &["--provider-rule", "date", "source"],
        rules
            .iter()
            .map(|rule| vec![rule.name.clone(), rule.date.clone(), rule.source.clone()]),
    );
    let (suites, servers) = (
        crate::editions::names(crate::editions::Edition::newest().presets.task_suites),
        crate::editions::names(crate::editions::Edition::newest().presets.servers),
    );
    summary.text(format!(
        "Chart specs (--spec): {}\nTask suites: {}\nMCP servers (--mcp): {}",
        specs.join(", "),
        suites.join(", "),
        servers.join(", ")
    ));
    Ok(Output::new(
        &json!({"screens": screens, "paths": paths, "specs": specs, "task_suites": suites, "servers": servers, "provider_rules": rules}),
        summary.terminal(),
        Status::Clean,
    ))
}
