//! How a run's settings are named in its tables.

use optotype_image::{ImagePath, PathInternals};

use crate::calibrate::analysis::{Calibration, Setting};
use crate::render::summary::Summary;

/// The shortest name that tells a setting from the run's others.
pub fn setting_name(calibration: &Calibration, path: ImagePath) -> String {
    let mut name = path.size_rule();
    if path.max_width.is_none() && path.max_area.is_none() {
        name = name.replace("max edge ", "");
    }
    if !all_share(calibration, |path| path.encoding()) {
        name += &format!(", {}", path.encoding());
    }
    if !all_share(calibration, |path| path.chroma) {
        name += &format!(", {}", path.chroma);
    }
    if !all_share(calibration, |path| path.filter) {
        name += &format!(", {}", path.filter);
    }
    name
}

/// Whether every setting's path is alike in this respect.
pub fn all_share<T: PartialEq>(calibration: &Calibration, part: fn(&ImagePath) -> T) -> bool {
    let mut neighbours = calibration.settings.windows(2);
    neighbours.all(|two| part(&two[0].path) == part(&two[1].path))
}

/// Adds a table whose first column names the setting that each row is about.
pub fn add_table<Rows: IntoIterator<Item = Vec<String>>>(
    summary: &mut Summary,
    calibration: &Calibration,
    title: impl Into<String>,
    columns: &[&str],
    rows_of: impl Fn(&Setting) -> Rows,
) {
    let all_by_edge = calibration
        .settings
        .iter()
        .all(|setting| setting.path.max_edge.is_some());
    let first_column = if all_by_edge { "max edge" } else { "setting" };
    let mut rows = Vec::new();
    for setting in &calibration.settings {
        for mut row in rows_of(setting) {
            row.insert(0, setting_name(calibration, setting.path));
            rows.push(row);
        }
    }
    summary.table(title, &[&[first_column], columns].concat(), rows);
}
