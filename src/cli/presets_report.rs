//! What `presets` prints.

use optotype_chart::screen::Screen;

use super::presets::Presets;
use crate::render::output::{Output, Status};
use crate::render::summary::Summary;

pub fn output(presets: &Presets) -> Output {
    let mut summary = Summary::default();
    let screens = presets.screens.iter().map(|(name, geometry)| {
        let screen: Screen = geometry.parse().expect("built-in screens parse");
        vec![name.clone(), geometry.clone(), screen.pixels().to_string()]
    });
    summary.table(
        "Screens (add -landscape or -portrait to turn one)",
        &["--screen", "points", "pixels"],
        screens,
    );
    let paths = presets.about_paths.iter().map(|(name, about)| {
        let path = presets.paths[name];
        vec![
            name.clone(),
            format!("{}, {}", path.filter, path.encoding()),
            about.exact.to_string(),
            about.stack.clone(),
        ]
    });
    summary.table("Paths", &["--path", "makes", "exact in", "as"], paths);
    let rules = presets
        .provider_rules
        .iter()
        .map(|rule| vec![rule.name.clone(), rule.date.clone(), rule.source.clone()]);
    summary.table(
        "Provider rules",
        &["--provider-rule", "date", "source"],
        rules,
    );
    summary.lines([
        format!("Chart specs (--spec): {}", presets.specs.join(", ")),
        format!("Task suites: {}", presets.task_suites.join(", ")),
        format!("MCP servers (--mcp): {}", presets.servers.join(", ")),
    ]);
    Output::new(presets, summary.terminal(), Status::Clean)
}
