//! What a user's pages hold, and hits on their own images by size and by kind.

use super::figures::{AGAINST_THE_LARGEST, Figures};
use super::settings::setting_name;
use crate::calibrate::analysis::Calibration;
use crate::calibrate::analysis::hits::{Group, Hits};
use crate::calibrate::rows::census::{Census, TextSize};
use crate::render::summary::Summary;
use crate::render::words::count;

/// The JSON has them all.
const MOST_SIZES: usize = 8;

pub fn add_census(summary: &mut Summary, census: Option<&Census>) {
    let Some(census) = census else { return };
    let sizes = &census.text_sizes;
    let (shown, larger) = sizes.split_at(sizes.len().min(MOST_SIZES));
    let mut rows: Vec<Vec<String>> = shown.iter().map(size_row).collect();
    if let [least, ..] = larger {
        let texts: usize = larger.iter().map(|size| size.texts).sum();
        rows.push(vec![format!("{} pt or more", least.pt), texts.to_string()]);
    }
    let title = format!("Text on {}", count(census.measured.len(), "page"));
    summary.table(
        title,
        &["size", "texts", "fonts", "least contrast", "example"],
        rows,
    );

    let mut lines = Vec::new();
    let classes = census
        .target_sizes
        .iter()
        .map(|it| format!("{} of {}", it.targets, it.size));
    if let Some(smallest) = census.smallest_target_pt {
        let classes = Vec::from_iter(classes)
            .join(", ")
            .replace("of under", "under");
        lines.push(format!(
            "Targets, by their shorter side: {classes}. The smallest is {smallest} pt."
        ));
    }
    let testable = census.testable_near(0.0);
    if testable > census.smallest_text_pt {
        lines.push(format!(
            "No string fits in place of the text that is under {testable} pt."
        ));
    }
    for page in census.measured.iter().filter(|page| page.is_longer) {
        let screens = page.screens.len();
        lines.push(format!(
            "Only the first {screens} screens of {} were looked at.",
            page.page
        ));
    }
    if !lines.is_empty() {
        summary.lines(lines);
    }
}

fn size_row(size: &TextSize) -> Vec<String> {
    let fonts = Vec::from_iter(size.fonts.iter().map(String::as_str)).join(", ");
    vec![
        format!("{} pt", size.pt),
        size.texts.to_string(),
        format!("{fonts:.36}"),
        size.least_contrast
            .map_or("on a picture".into(), |ratio| format!("{ratio:.1}")),
        format!("{:.30}", size.example),
    ]
}

pub fn add_breakdowns(summary: &mut Summary, calibration: &Calibration, figures: Figures) {
    add_groups(
        summary,
        calibration,
        figures,
        "Hits by target size",
        "shorter side",
        |hits| &hits.by_size,
    );
    add_groups(
        summary,
        calibration,
        figures,
        "Hits by kind",
        "kind",
        |hits| &hits.by_kind,
    );
}

fn add_groups(
    summary: &mut Summary,
    calibration: &Calibration,
    figures: Figures,
    title: &str,
    heading: &str,
    groups_of: fn(&Hits) -> &Vec<Group>,
) {
    let mut groups = Vec::new();
    for setting in &calibration.settings {
        let of_setting = setting.clicks().into_iter().flat_map(groups_of);
        groups.extend(of_setting.map(|group| (group, setting.path)));
    }
    // Each group's settings stand together, and the groups keep their order.
    let names: Vec<&String> = groups.iter().map(|(group, _)| &group.name).collect();
    groups.sort_by_cached_key(|(group, _)| names.iter().position(|name| **name == group.name));
    let rows = groups.into_iter().map(|(Group { name, share }, path)| {
        let gap = share.less_largest.map(|gap| figures.gap(gap));
        vec![
            name.clone(),
            setting_name(calibration, path),
            figures.share(&share.rate()),
            gap.unwrap_or("-".into()),
        ]
    });
    summary.table(
        title,
        &[heading, "setting", "hits", AGAINST_THE_LARGEST],
        rows,
    );
}
