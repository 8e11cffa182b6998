//! What a user's pages hold, and hits on their own images by size and by kind.

use std::cmp::Reverse;

use super::figures::{AGAINST_THE_LARGEST, Figures};
use super::settings::setting_name;
use crate::calibrate::analysis::Calibration;
use crate::calibrate::analysis::hits::{Group, Hits};
use crate::calibrate::rows::census::{Census, MeasuredPage, TextSize};
use crate::render::summary::Summary;
use crate::render::words::count;

/// The JSON has them all.
const MOST_SIZES: usize = 8;
const MOST_PAGES: usize = 12;
const MOST_NAMES: usize = 3;

/// As in `a.html, b.html, c.html and 2 other pages`.
pub fn named_pages(census: &Census) -> String {
    let names = Vec::from_iter(census.measured.iter().map(|it| it.page.as_str()));
    let (named, others) = names.split_at(names.len().min(MOST_NAMES));
    match others.len() {
        0 => named.join(", "),
        more => format!(
            "{} and {}",
            named.join(", "),
            count(more, &format!("other {}", census.noun()))
        ),
    }
}

/// How much of the text is smaller than the need, and whether that size is an estimate.
pub fn about_the_need(census: &Census, need_pt: f64) -> Option<String> {
    let unit = census.unit();
    let mut sentences = Vec::new();
    let smaller = census.share_of(|size| size.pt < need_pt)?;
    if smaller > 0.0 {
        let least = census.text_sizes[0].pt;
        sentences.push(format!(
            "Smaller than {need_pt} {unit}: {} of your text, down to {least} {unit}.",
            percent(smaller)
        ));
    }
    if census
        .text_sizes
        .iter()
        .any(|size| size.pt == need_pt && size.is_estimate)
    {
        sentences.push(format!(
            "The size {need_pt} {unit} is estimated from the pixels."
        ));
    }
    if census.is_in_pixels {
        sentences.push("For sizes in points, give --screen.".into());
    }
    (!sentences.is_empty()).then(|| sentences.join(" "))
}

fn percent(share: f64) -> String {
    match 100.0 * share {
        0.0..1.0 => "under 1%".into(),
        percent => format!("{percent:.0}%"),
    }
}

fn add_sizes(summary: &mut Summary, census: &Census) {
    let mut sizes = census.text_sizes.clone();
    sizes.sort_by_key(|size| Reverse(size.characters));
    let others = sizes.split_off(sizes.len().min(MOST_SIZES));
    sizes.sort_by(|one, other| one.pt.total_cmp(&other.pt));
    let mut rows = Vec::from_iter(sizes.iter().map(|size| size_row(census, size)));
    if !others.is_empty() {
        rows.push(vec![
            count(others.len(), "other size"),
            amount(census, &others),
        ]);
    }
    let mut header = vec!["size", "amount", "least contrast", "fonts", "example"];
    if sizes.iter().all(|size| size.is_estimate) {
        // Pixels give neither a font nor words.
        header.truncate(3);
        rows.iter_mut().for_each(|row| row.truncate(3));
    }
    let pages = match &census.measured[..] {
        [only] => only.page.clone(),
        pages => count(pages.len(), census.noun()),
    };
    summary.table(format!("Text on {pages}"), &header, rows);
}

/// A share of the characters, if the run counted them.
fn amount(census: &Census, sizes: &[TextSize]) -> String {
    let share = census.share_of(|size| sizes.iter().any(|it| it.pt == size.pt));
    share.map_or_else(
        || count(sizes.iter().map(|it| it.texts).sum(), "text"),
        percent,
    )
}

/// Those with the smallest text first.
fn add_pages(summary: &mut Summary, census: &Census) {
    let need_of = |page: &MeasuredPage| {
        page.text
            .as_ref()
            .map_or(page.smallest_text_pt, |it| it.need_pt)
    };
    let mut pages = Vec::from_iter(&census.measured);
    pages.sort_by(|one, other| need_of(one).total_cmp(&need_of(other)));
    let title = match pages.len() {
        1 => return,
        ..=MOST_PAGES => format!("Each {}", census.noun()),
        _ => format!("The {MOST_PAGES} {}s with the smallest text", census.noun()),
    };
    let row = |page: &&MeasuredPage| {
        let is_estimate = census
            .size_near(need_of(page))
            .is_some_and(|it| it.is_estimate);
        vec![
            page.page.clone(),
            written_size(census, need_of(page), is_estimate),
        ]
    };
    summary.table(
        title,
        &[census.noun(), "its own need"],
        pages.iter().take(MOST_PAGES).map(row),
    );
}

fn written_size(census: &Census, pt: f64, is_estimate: bool) -> String {
    let label = if is_estimate { " (estimated)" } else { "" };
    format!("{pt} {}{label}", census.unit())
}

pub fn add_census(summary: &mut Summary, census: Option<&Census>) {
    let Some(census) = census else { return };
    add_sizes(summary, census);
    add_pages(summary, census);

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

fn size_row(census: &Census, size: &TextSize) -> Vec<String> {
    let fonts = Vec::from_iter(size.fonts.iter().map(String::as_str)).join(", ");
    vec![
        written_size(census, size.pt, size.is_estimate),
        amount(census, std::slice::from_ref(size)),
        size.least_contrast
            .map_or("on a picture".into(), |ratio| format!("{ratio:.1}")),
        format!("{fonts:.36}"),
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
    if groups.iter().all(|(it, _)| it.share.hits == it.share.items) {
        return;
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
